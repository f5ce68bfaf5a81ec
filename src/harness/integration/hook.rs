//! Our entry in the `notify` key of Codex's config, and the program that it names.
//!
//! The key becomes `[codexa, SUBCOMMAND]`, or `[codexa, SUBCOMMAND, "--", the user's own hook...]`, so the original
//! can be restored from it. The parser only gives positions: printing the document again would change its line endings.

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Value};

use super::line_ending;
use crate::error::Result;
use crate::process::{Command, foreground};
use crate::store::activity;

pub const SUBCOMMAND: &str = "record-codex-turn";

type Edited<T> = std::result::Result<T, String>;

struct Notify {
    key: Range<usize>,
    array: Range<usize>,
    words: Vec<(String, Range<usize>)>,
}

impl Notify {
    fn find(text: &str) -> Edited<Option<Self>> {
        let document = Document::parse(text).map_err(|cause| cause.message().trim().to_owned())?;
        let Some((key, item)) = document.get_key_value("notify") else { return Ok(None) };
        let read = || {
            let word = |value: &Value| Some((value.as_str()?.to_owned(), value.span()?));
            let words = item.as_array()?.iter().map(word).collect::<Option<_>>()?;
            Some(Self { key: key.span()?, array: item.span()?, words })
        };
        read().map(Some).ok_or_else(|| "notify is not a list of text".to_owned())
    }

    fn has(&self, index: usize, word: &str) -> bool {
        self.words.get(index).is_some_and(|(found, _)| found == word)
    }
}

fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

pub(super) fn add(text: &str, program: &str) -> Edited<String> {
    let program = Value::from(program).to_string();
    Ok(match Notify::find(text)? {
        Some(ours) if ours.has(1, SUBCOMMAND) => splice(text, ours.words[0].1.clone(), &program),
        Some(theirs) => {
            let at = theirs.array.start + 1;
            splice(text, at..at, &format!("{program}, \"{SUBCOMMAND}\", \"--\", "))
        }
        None => {
            // An editor's `#:schema` line has to stay first.
            let at = match text.find('\n') {
                Some(end) if text.starts_with("#:") => end + 1,
                _ => 0,
            };
            let line = format!("notify = [{program}, \"{SUBCOMMAND}\"]{}", line_ending(text));
            splice(text, at..at, &line)
        }
    })
}

/// `None` if nothing is left of the file.
pub(super) fn remove(text: &str) -> Edited<Option<String>> {
    let Some(ours) = Notify::find(text)?.filter(|found| found.has(1, SUBCOMMAND)) else {
        return Ok(Some(text.to_owned()));
    };
    let past =
        |end: usize, next: &str| if text[end..].starts_with(next) { end + next.len() } else { end };
    let cut = if ours.has(2, "--") {
        ours.words[0].1.start..past(past(ours.words[2].1.end, ","), " ")
    } else {
        ours.key.start..past(past(ours.array.end, "\r"), "\n")
    };
    let left = splice(text, cut, "");
    Notify::find(&left)
        .map_err(|_| "notify has been edited; remove Codexa's entries from it by hand")?;
    Ok(Some(left).filter(|left| !left.is_empty()))
}

/// `arguments` are the user's own hook, if any, and then Codex's payload. That hook runs even if recording fails.
pub async fn run(arguments: &[OsString], started_in: &Path) -> Result<i32> {
    let recorded = match arguments.last() {
        Some(payload) => activity::record_turn_end(&payload.to_string_lossy(), started_in),
        None => Ok(()),
    };
    let code = match arguments {
        [program, rest @ ..] if !rest.is_empty() => {
            foreground::run(Command::new(program).args(rest)).await?
        }
        _ => 0,
    };
    recorded.map(|()| code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_key_changes_and_removing_undoes_it() {
        let program = r"C:\Zoë's\codexa";
        for (text, chained) in [
            ("model = 'a' # mine\r\n[tui]\r\nnotify = 1\r\n", vec![]),
            ("#:schema x\n[a]", vec![]),
            ("notify = []", vec!["--"]),
            (
                "# why\n\"notify\"=[ # first\n  'say',\n  \"é\", # last\n] # end\n",
                vec!["--", "say", "é"],
            ),
        ] {
            let added = add(text, program).unwrap();
            let mut table: toml::Table = added.parse().unwrap();
            let words: Vec<String> = table.remove("notify").unwrap().try_into().unwrap();
            assert_eq!(words, [vec![program, SUBCOMMAND], chained].concat());
            let mut others: toml::Table = text.parse().unwrap();
            others.remove("notify");
            assert_eq!(table, others);
            assert_eq!(add(&added, program).unwrap(), added);
            assert_eq!(remove(&added).unwrap().as_deref(), Some(text));
        }
    }

    #[test]
    fn a_file_that_we_cannot_read_is_refused() {
        assert!(add("notify = 'say'", "codexa").is_err());
        assert!(add("model = ", "codexa").is_err());
    }
}
