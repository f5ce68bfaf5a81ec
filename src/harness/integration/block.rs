//! The marked block in `AGENTS.md` or `CLAUDE.md`. Adding and then removing it gives back the same bytes.

use std::ops::Range;

use super::line_ending;

const START: &str = "<!-- CODEXA:START -->";
const END: &str = "<!-- CODEXA:END -->";
const ADVICE: &str = "\
## Codexa
Follow the `codexa` skill in every task that changes files:
- First, run `codexa memory search \"WORDS\"` for the task's subject, and `codexa checkpoint \"LABEL\"`.
- Last, run `codexa verify --verify \"COMMAND\"`. Call the work done only if it passes.";

fn find(text: &str) -> Result<Option<Range<usize>>, String> {
    let places = |mark| text.match_indices(mark).map(|(at, _)| at).collect::<Vec<_>>();
    match (places(START).as_slice(), places(END).as_slice()) {
        ([], []) => Ok(None),
        ([start], [end]) if start < end => Ok(Some(*start..end + END.len())),
        _ => Err(format!("it should contain {START} and then {END}, once each")),
    }
}

/// `None` means that the file does not exist. Only a new file starts with the block.
pub fn add(text: Option<&str>) -> Result<String, String> {
    let newline = line_ending(text.unwrap_or_default());
    let block = format!("{START}\n{ADVICE}\n{END}").replace('\n', newline);
    let Some(text) = text else { return Ok(block + newline) };
    Ok(match find(text)? {
        Some(old) => [&text[..old.start], &block, &text[old.end..]].concat(),
        None => [text, newline, &block, newline].concat(),
    })
}

/// `None` if `add` made the file and nothing else has been put in it.
pub fn remove(text: &str) -> Result<Option<String>, String> {
    let Some(block) = find(text)? else { return Ok(Some(text.to_owned())) };
    let newline = line_ending(text);
    let before = &text[..block.start];
    let after = &text[block.end..];
    let after = after.strip_prefix(newline).unwrap_or(after);
    let would_join_lines = |rest: &str| !after.is_empty() && !rest.ends_with('\n');
    let kept = before.strip_suffix(newline).filter(|rest| !would_join_lines(rest));
    if before.is_empty() && after.is_empty() {
        return Ok(None);
    }
    Ok(Some([kept.unwrap_or(before), after].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_undoes_adding() {
        for text in [None, Some(""), Some("a"), Some("a\n"), Some("é\r\nb\r\n"), Some("a\n\n\n")] {
            let added = add(text).unwrap();
            assert_eq!(add(Some(&added)).unwrap(), added);
            assert_eq!(remove(&added).unwrap().as_deref(), text);
        }
    }

    #[test]
    fn what_the_user_wrote_after_the_block_keeps_its_own_line() {
        for text in ["before", "before\n"] {
            let edited = add(Some(text)).unwrap() + "after\n";
            assert_eq!(remove(&edited).unwrap().unwrap(), "before\nafter\n");
        }
    }

    #[test]
    fn a_block_with_no_end_is_refused() {
        assert!(remove(&format!("{START}\nthe user's text")).is_err());
    }
}
