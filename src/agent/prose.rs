//! Keeps an agent from misreading text as a command or an attachment.

use std::path::Path;

use crate::agent::Setup;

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

impl Setup {
    /// Keeps an agent from attaching the files that `text` names with `@`.
    pub fn without_attachments(&self, text: &str) -> String {
        let mut parts = text.split('@');
        let mut plain = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let word = part.split(char::is_whitespace).next().unwrap_or_default();
            let name = word.trim_end_matches(|last: char| !last.is_alphanumeric());
            let starts_a_word = !plain.ends_with(|last: char| last.is_alphanumeric());
            if !starts_a_word || !self.config.paths.expand(name, self.workspace()).is_file() {
                plain.push('@');
            }
            plain += part;
        }
        plain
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
}
