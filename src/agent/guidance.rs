//! Text for the model that the agent would otherwise drop or misread.

use std::path::{Path, PathBuf};

use crate::agent::Setup;
use crate::event::Event;
use crate::files;

const MAX_NOTES: u64 = 256 << 10;
/// Past these, mentions are not checked, and count as outside.
const MAX_MENTIONS: usize = 200;
const MAX_MENTION: usize = 4096;

/// Keeps an agent from running text as one of its own slash commands.
pub fn as_prose(text: &str) -> String {
    if text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with('/') {
        format!("The user writes:\n{text}")
    } else {
        text.to_owned()
    }
}

/// Whether `text` has an `@path` that could be a denied file, or one outside the workspace and the writable roots.
pub fn mentions_outside(setup: &Setup, text: &str) -> bool {
    let is_outside = |name: &str| {
        name.len() > MAX_MENTION
            || name.starts_with('~')
            || !setup.policy.covers(setup.workspace(), Path::new(name))
            || setup.denies_reading(Path::new(name))
    };
    let starts = text.match_indices('@').map(|(at, _)| at);
    let mut mentions =
        starts.filter(|at| !text[..*at].ends_with(|last: char| last.is_ascii_alphanumeric()));
    let reaches_outside = |at: usize| {
        let rest = &text[at + 1..];
        let word = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(char::is_whitespace).next(),
        };
        let word = word.unwrap_or_default();
        // `#L3` selects lines, and the sentence's punctuation is not part of the name.
        let file = word.split('#').next().unwrap_or_default();
        let bare = file.trim_end_matches(|last: char| !last.is_ascii_alphanumeric() && last != '_');
        [word, file, bare].into_iter().any(is_outside)
    };
    mentions.by_ref().take(MAX_MENTIONS).any(reaches_outside) || mentions.next().is_some()
}

/// The project's files of those `names`, for an agent that ignores an untrusted project, then the user's instructions.
///
/// A file that is left out adds to `warnings`.
pub fn instructions(setup: &Setup, names: &[&str], warnings: &mut Vec<Event>) -> Option<String> {
    let mut parts = Vec::new();
    let mut seen: Vec<PathBuf> = Vec::new();
    let root = &setup.config.project_root;
    for folder in setup.config.project_folders() {
        for path in names.iter().map(|name| folder.join(name)).filter(|path| path.is_file()) {
            let Some(target) = path.canonicalize().ok().filter(|file| !seen.contains(file)) else {
                continue;
            };
            let name = files::relative(root, &path);
            // A link could send any of the user's files to the model.
            let text = if setup.denies_reading(&path) {
                Err("codexa.deny_read names it".to_owned())
            } else if setup.config.is_in_project(&target) {
                files::read_text_up_to(&path, MAX_NOTES).map_err(|error| error.to_string())
            } else {
                Err("it links to a file outside the untrusted project".to_owned())
            };
            match text {
                Ok(text) => parts.extend(
                    text.map(|text| format!("The project's instructions in {name}:\n\n{text}")),
                ),
                Err(why) => warnings.push(Event::warning(format!("{name} is left out: {why}"))),
            }
            seen.push(target);
        }
    }
    parts.extend(setup.instructions.clone());
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::config::{Config, Plugin};

    #[test]
    fn only_a_leading_slash_changes_a_prompt() {
        assert_eq!(as_prose(" /clear"), "The user writes:\n /clear");
        assert_eq!(as_prose("see /clear"), "see /clear");
    }

    #[cfg(unix)]
    #[test]
    fn a_mention_is_outside_however_it_gets_there() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        std::os::unix::fs::symlink("/", top.join("link")).unwrap();
        let setup = Setup::new(&Arc::new(Config::under(&top)), &Plugin::Claude.into());
        for text in ["see @src/a.rs#L3.", "me@/etc", "@@ -1 +1 @@", "@\"two words\"", "@"] {
            assert!(!mentions_outside(&setup, text), "{text}");
        }
        let many = "@a ".repeat(MAX_MENTIONS + 1);
        for text in ["@/etc", "a\n@../b", "@~/b", "@\"/a b\"", "(@link).", "@link#L1", &many] {
            assert!(mentions_outside(&setup, text), "{text}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn notes_come_once_and_never_from_outside_the_project() {
        let top = tempfile::tempdir().unwrap();
        let outside = tempfile::NamedTempFile::new().unwrap();
        let top = top.path().canonicalize().unwrap();
        std::fs::write(top.join("A.md"), "\u{feff}Use tabs.").unwrap();
        std::os::unix::fs::symlink("A.md", top.join("B.md")).unwrap();
        std::os::unix::fs::symlink(outside.path(), top.join("C.md")).unwrap();
        let setup = Setup::new(&Arc::new(Config::under(&top)), &Plugin::Claude.into());
        let mut warnings = Vec::new();
        let text = instructions(&setup, &["A.md", "B.md", "C.md", "D.md"], &mut warnings);
        assert_eq!(text.unwrap(), "The project's instructions in A.md:\n\nUse tabs.");
        let left_out = "C.md is left out: it links to a file outside the untrusted project";
        assert_eq!(warnings, [Event::warning(left_out)]);
    }
}
