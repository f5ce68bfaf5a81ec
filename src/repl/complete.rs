//! Tab completion of slash commands, their arguments, and `@path`.

use std::rc::Rc;

use super::commands::{self, SlashCommand};
use crate::agent::Setup;
use crate::config::{Config, Provider};
use crate::harness::commands::Catalog;
use crate::session::{Announced, Session};
use crate::term::Complete;

const MAX_PATHS: usize = 500;

/// What a command's completer may look at.
pub struct Typed<'a> {
    pub config: &'a Config,
    pub provider: &'a Provider,
    /// The finished arguments before the cursor.
    pub before: &'a [&'a str],
    pub word: &'a str,
}

pub async fn completer(session: &mut Session) -> Complete {
    let announced = session.announced().await;
    let setup = session.route().setup();
    Rc::new(move |line| candidates(line, &setup, &announced))
}

fn candidates(line: &str, setup: &Setup, announced: &Announced) -> (usize, Vec<String>) {
    let Setup { config, provider, .. } = setup;
    let start = line.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let words: Vec<&str> = line[..start].split_whitespace().collect();
    let word = &line[start..];
    let mut found = match (words.split_first(), word.strip_prefix('@')) {
        (_, Some(path)) => paths(config, path).into_iter().map(|path| format!("@{path}")).collect(),
        (None, _) if word.starts_with('/') => {
            let announced = announced.get().unwrap_or_default();
            let theirs = Catalog::load(setup).list(&announced, &provider.name, commands::is_ours);
            let ours = commands::all().flat_map(SlashCommand::names).map(str::to_owned);
            let names =
                ours.chain(theirs.into_iter().map(|command| crate::text::escape(&command.name)));
            names.map(|name| format!("/{name}")).collect()
        }
        (Some((first, _)), _) if first.starts_with('!') => paths(config, word),
        (Some((first, before)), _) => {
            let command =
                first.strip_prefix('/').and_then(|name| commands::find(&name.to_lowercase()));
            command
                .map(|command| (command.complete)(&Typed { config, provider, before, word }))
                .unwrap_or_default()
        }
        (None, _) => Vec::new(),
    };
    found.retain(|candidate| candidate.starts_with(word));
    found.sort();
    found.dedup();
    (start, found)
}

/// The entries of the folder that `typed` is in. Hidden ones are listed only once a dot is typed.
pub fn paths(config: &Config, typed: &str) -> Vec<String> {
    let (folder, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries = std::fs::read_dir(config.paths.expand(folder, &config.workspace))
        .into_iter()
        .flatten()
        .flatten();
    let complete = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| {
            name.starts_with(begun) && (!name.starts_with('.') || !begun.is_empty())
        })?;
        Some(format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    entries.filter_map(complete).take(MAX_PATHS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_arguments_and_paths_complete() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("src")).unwrap();
        std::fs::write(top.path().join("src/é.rs"), "").unwrap();
        let config = std::sync::Arc::new(Config::under(top.path()));
        let setup = Setup::new(&config, &crate::config::Plugin::Codex.into());
        let complete = |line| candidates(line, &setup, &Announced::default());
        assert_eq!(complete("/reas"), (0, vec!["/reasoning".to_owned()]));
        assert_eq!(complete("/mode su"), (6, vec!["suggest".to_owned()]));
        assert_eq!(complete("/permissions sandbox r").1, ["read-only"]);
        assert_eq!(complete("look at @sr").1, ["@src/"]);
        assert_eq!(complete("look at @src/").1, ["@src/é.rs"]);
    }
}
