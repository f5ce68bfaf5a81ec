//! Finds the images that a prompt names, however a terminal or a file manager has spelt their paths.

use std::path::PathBuf;

use crate::config::Config;
use crate::text;

const ENDINGS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
/// How far before its ending a path is looked for.
const MAX_PATH: usize = 1024;
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Debug, PartialEq)]
pub enum Named {
    /// After an `@`.
    Mentioned(PathBuf),
    /// A whole path with no `@`, as a file that is dropped on a terminal leaves it.
    Dropped(PathBuf),
    /// An `@word` with an image's ending that names no file.
    Missing(String),
}

pub fn is_image_name(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.contains(&ending.to_lowercase().as_str()))
}

pub fn named_in(prompt: &str, config: &Config) -> Vec<Named> {
    let mut found = Vec::new();
    let mut used = 0;
    for (dot, _) in prompt.match_indices('.') {
        let letters = prompt[dot + 1..].split(|c: char| !c.is_ascii_alphanumeric()).next();
        let end = dot + 1 + letters.unwrap_or_default().len();
        if !is_image_name(&prompt[dot..end]) || goes_on(&prompt[end..]) {
            continue;
        }
        let line = text::tail(&prompt[used..end], MAX_PATH).rsplit('\n').next().unwrap_or_default();
        found.extend(ending_line(line, config));
        used = end;
    }
    found
}

/// As `logo.png.bak` and `shots.png/notes` do.
fn goes_on(rest: &str) -> bool {
    let rest = rest.strip_prefix(['.', '/', '-', '_']);
    rest.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// The image whose path ends `line`. A path can have spaces, so each earlier word may be its start.
fn ending_line(line: &str, config: &Config) -> Option<Named> {
    let existing = |typed: &str| {
        let mut paths =
            spellings(typed).into_iter().map(|one| config.paths.expand(&one, &config.workspace));
        paths.find(|path| path.is_file())
    };
    let gaps = line.rmatch_indices(|c: char| c.is_whitespace() || c == '(');
    let starts = gaps.map(|(at, gap)| at + gap.len()).chain([0]);
    let mut missing = None;
    for (words, typed) in starts.map(|start| &line[start..]).enumerate() {
        if let Some(typed) = typed.strip_prefix('@') {
            if let Some(path) = existing(typed) {
                return Some(Named::Mentioned(path));
            }
            // `@dana, see logo.png` mentions a person.
            if words == 0 || typed.starts_with(QUOTES) || typed.contains("\\ ") {
                missing.get_or_insert(Named::Missing(typed.trim_start_matches(QUOTES).to_owned()));
            }
        } else if is_whole_path(typed)
            && let Some(path) = existing(typed)
        {
            return Some(Named::Dropped(path));
        }
    }
    missing
}

fn is_whole_path(typed: &str) -> bool {
    let typed = typed.trim_start_matches(QUOTES);
    ["~/", "file://"].iter().any(|start| typed.starts_with(start))
        || std::path::Path::new(typed).is_absolute()
}

/// What `typed` may mean. It lacks the quote that closes it.
fn spellings(typed: &str) -> Vec<String> {
    let bare = typed.trim_start_matches(QUOTES);
    let opening = &typed[..typed.len() - bare.len()];
    let as_a_shell_reads =
        shlex::split(&format!("{typed}{opening}")).filter(|words| words.len() == 1);
    let address = bare.strip_prefix("file://").map(|rest| rest.trim_start_matches("localhost"));
    let decoded = address
        .map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned());
    [bare.to_owned()]
        .into_iter()
        .chain(as_a_shell_reads.into_iter().flatten())
        .chain(decoded)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_names_the_same_image() {
        let top = tempfile::tempdir().unwrap();
        let config = Config::under(top.path());
        let folder = config.workspace.display().to_string();
        let name = "Bo's Shot (1) at 9.41\u{202f}AM.PNG";
        let image = config.workspace.join(name);
        std::fs::write(&image, "").unwrap();
        let escaped = "Bo\\'s\\ Shot\\ \\(1\\)\\ at\\ 9.41\u{202f}AM.PNG";
        for typed in [name.to_owned(), format!("\"{name}\""), escaped.to_owned()] {
            let found = named_in(&format!("@dana, see (@{typed})."), &config);
            assert_eq!(found, [Named::Mentioned(image.clone())], "{typed}");
        }
        for typed in [
            format!("{folder}/{name}"),
            format!("{folder}/{escaped}"),
            format!("'{folder}/{}'", name.replace('\'', "'\\''")),
            format!("\"{folder}/{name}\""),
            format!("file://{folder}/Bo's%20Shot%20(1)%20at%209.41%E2%80%AFAM.PNG"),
        ] {
            let found = named_in(&format!("what is {typed} of?"), &config);
            assert_eq!(found, [Named::Dropped(image.clone())], "{typed}");
        }
        for prose in
            [format!("delete {name}"), format!("@{name}.bak"), "@dana, see a.png".to_owned()]
        {
            assert_eq!(named_in(&prose, &config), [], "{prose}");
        }
        assert_eq!(named_in("@gone.png", &config), [Named::Missing("gone.png".to_owned())]);
    }
}
