//! Tab completion of slash commands, their arguments, and `@path`.

use std::sync::Arc;

use super::commands::{self, Typed};
use super::find_files;
use crate::agent::Setup;
use crate::config::Config;
use crate::harness::commands::Catalog;
use crate::session::Announced;
use crate::term::{Candidate, Complete, Completions, Order};

pub fn completer(setup: Setup, announced: Announced) -> Complete {
    Arc::new(move |line| completions(line, &setup, &announced))
}

fn completions(line: &str, setup: &Setup, announced: &Announced) -> Completions {
    let Setup { config, provider, .. } = setup;
    let start = open_quote(line)
        .unwrap_or_else(|| line.trim_end_matches(|c: char| !c.is_whitespace()).len());
    let words: Vec<&str> = line[..start].split_whitespace().collect();
    let word = &line[start..];
    if let Some(path) = word.strip_prefix('@') {
        return mentions(config, start, path.trim_start_matches('"'));
    }
    let as_candidates = |words: Vec<String>| words.into_iter().map(Candidate::from).collect();
    let mut candidates: Vec<Candidate> = match words.split_first() {
        None if word.starts_with('/') => command_names(setup, announced),
        None => Vec::new(),
        Some((first, _)) if first.starts_with('!') => {
            as_candidates(find_files::in_folder(config, word))
        }
        Some((first, before)) => {
            let command =
                first.strip_prefix('/').and_then(|name| commands::find(&name.to_lowercase()));
            let typed = Typed { config, provider, before, word };
            as_candidates(command.map(|command| (command.complete)(&typed)).unwrap_or_default())
        }
    };
    candidates.retain(|candidate| candidate.text.starts_with(word));
    candidates.sort_by(|one, other| one.text.cmp(&other.text));
    candidates.dedup_by(|one, other| one.text == other.text);
    Completions { start, candidates, order: Order::Alphabetical }
}

/// Where an `@"path` starts that has not been closed.
fn open_quote(line: &str) -> Option<usize> {
    line.rfind("@\"").filter(|at| !line[at + 2..].contains(['"', '\n']))
}

fn command_names(setup: &Setup, announced: &Announced) -> Vec<Candidate> {
    let announced = announced.get().unwrap_or_default();
    let theirs = Catalog::load(setup).list(&announced, &setup.provider.name, commands::is_ours);
    let theirs =
        theirs.into_iter().map(|command| (crate::text::escape(&command.name), command.about));
    let ours = commands::all().flat_map(|command| {
        command.names().map(|name| (name.to_owned(), command.about.to_owned()))
    });
    ours.chain(theirs).map(|(name, about)| Candidate { text: format!("/{name}"), about }).collect()
}

/// A folder that is being walked into completes as in a shell. Anything else is looked for everywhere.
fn mentions(config: &Config, start: usize, typed: &str) -> Completions {
    let mut paths = find_files::in_folder(config, typed);
    let is_walking = typed.is_empty()
        || typed.ends_with('/')
        || ["/", "~", "./", "../"].iter().any(|outside| typed.starts_with(outside))
        || paths.iter().any(|path| path.ends_with('/'));
    if !is_walking {
        let mut elsewhere = find_files::matching(&config.workspace, typed);
        elsewhere.retain(|path| !paths.contains(path));
        paths.append(&mut elsewhere);
    }
    let mention = |path: String| match (path.contains(char::is_whitespace), path.ends_with('/')) {
        (false, _) => format!("@{path}"),
        (true, true) => format!("@\"{path}"),
        (true, false) => format!("@\"{path}\""),
    };
    Completions {
        start,
        candidates: paths.into_iter().map(|path| mention(path).into()).collect(),
        order: if is_walking { Order::Alphabetical } else { Order::BestFirst },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_arguments_and_paths_complete() {
        let top = tempfile::tempdir().unwrap();
        for (name, content) in [
            ("src/é.rs", ""),
            ("src/deep/parser.rs", ""),
            ("lib/parser/mod.rs", ""),
            ("build/parser.o", ""),
            ("My Shots/Screen Shot 1.png", ""),
            (".gitignore", "build/\n"),
        ] {
            let file = top.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, content).unwrap();
        }
        let config = Arc::new(Config::under(top.path()));
        let setup = Setup::new(&config, &crate::config::Plugin::Codex.into());
        let shot = "@\"My Shots/Screen Shot 1.png\"";
        for (line, start, expected) in [
            ("/reas", 0, &["/reasoning"][..]),
            ("/mode su", 6, &["suggest"]),
            ("/permissions sandbox r", 21, &["read-only"]),
            ("see @sr", 4, &["@src/"]),
            ("see @src/", 4, &["@src/deep/", "@src/é.rs"]),
            ("see @parser", 4, &["@src/deep/parser.rs", "@lib/parser/mod.rs"]),
            ("see @dpprs", 4, &["@src/deep/parser.rs"]),
            ("see @build/p", 4, &["@build/parser.o"]),
            ("see @My", 4, &["@\"My Shots/"]),
            ("see @\"My Shots/", 4, &[shot]),
            ("see @screen", 4, &[shot]),
        ] {
            let found = completions(line, &setup, &Announced::default());
            let words: Vec<&str> = found.candidates.iter().map(|one| one.text.as_str()).collect();
            assert_eq!((found.start, &words[..]), (start, expected), "{line}");
        }
    }
}
