//! `write_file` and `edit_file`. The model sees plain newlines; a file keeps its own, and its byte-order mark.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::{Arguments, ToolContext, ToolOutcome, declined, explain, line_endings};
use crate::agent::consent;
use crate::event::{Approval, ApprovalKind, FileChange, ToolEnd};
use crate::files;
use crate::policy::{ApprovalPolicy, Sandbox};

struct EditedFile<'a> {
    typed: &'a str,
    path: PathBuf,
    /// `None` for a new file.
    old: Option<String>,
}

impl<'a> EditedFile<'a> {
    fn open(context: &ToolContext<'_>, typed: &'a str) -> Result<Self, String> {
        let path = context.locate(typed)?;
        let old = match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            Ok(found) if !found.is_file() => return Err(format!("{typed} is not a regular file.")),
            Ok(found) if found.len() > files::MAX_TEXT_FILE => {
                return Err(format!("{typed} is larger than {} MiB.", files::MAX_TEXT_FILE >> 20));
            }
            Ok(found) if found.permissions().readonly() => {
                return Err(format!("{typed} is read-only."));
            }
            _ => Some(
                std::fs::read_to_string(&path)
                    .map_err(|cause| format!("cannot read {typed}: {cause}"))?,
            ),
        };
        Ok(Self { typed, path, old })
    }
}

pub async fn write_file(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let content = arguments.text("content")?;
    let target = EditedFile::open(context, arguments.text("path")?)?;
    let old = target.old.as_deref().unwrap_or_default();
    let mark = files::byte_order_mark(&target.path);
    let content = content.trim_start_matches(mark);
    let new = line_endings::restore(old, &format!("{mark}{content}"));
    save(context, target, new).await
}

pub async fn edit_file(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let from = arguments.text("old_text")?;
    let to = arguments.text("new_text")?;
    let target = EditedFile::open(context, arguments.text("path")?)?;
    let old = target.old.as_deref().ok_or_else(|| format!("{} does not exist.", target.typed))?;
    let places = if arguments.switch("replace_all") { Places::All } else { Places::One };
    let new = replace(old, from, to, places)?;
    save(context, target, new).await
}

#[derive(PartialEq)]
enum Places {
    One,
    All,
}

fn replace(text: &str, from: &str, to: &str, places: Places) -> Result<String, String> {
    if from.is_empty() {
        return Err("old_text is empty. Use write_file to make a file.".to_owned());
    }
    let plain = line_endings::plain(text);
    let [from, to] = [from, to]
        .map(|part| if plain == text { part.to_owned() } else { line_endings::plain(part) });
    let count = plain.matches(&from).count();
    match count {
        0 => {
            Err("old_text is not in the file. Read the file, and copy the text exactly.".to_owned())
        }
        2.. if places == Places::One => Err(format!(
            "old_text occurs {count} times. Add the lines around it, or set replace_all."
        )),
        _ if count.saturating_mul(to.len()) as u64 > files::MAX_TEXT_FILE => {
            Err(format!("the file would be larger than {} MiB.", files::MAX_TEXT_FILE >> 20))
        }
        _ => Ok(line_endings::restore(text, &plain.replace(&from, &to))),
    }
}

async fn save(context: &ToolContext<'_>, target: EditedFile<'_>, new: String) -> ToolOutcome {
    let policy = &context.setup.policy;
    let workspace = context.setup.workspace();
    let name = files::relative(workspace, &target.path);
    let changes = vec![FileChange::between(name.clone(), target.old.as_deref(), Some(&new))];
    let reason = if policy.sandbox == Sandbox::ReadOnly {
        Some("the sandbox is read-only")
    } else {
        consent::runs_commands(context.setup, &target.path).then_some(consent::RUNS_COMMANDS)
    };
    let reason = reason
        .or((policy.approval == ApprovalPolicy::Untrusted).then_some(consent::EVERYTHING_ASKS));
    if !policy.yolo && reason.is_some() {
        let approval = Approval {
            changes: changes.clone(),
            reason: reason.map(str::to_owned),
            ..Approval::new(ApprovalKind::Edit, name.clone())
        };
        if !context.is_allowed(approval).await {
            return Ok(declined());
        }
        let now = EditedFile::open(context, target.typed)?;
        if (&now.path, &now.old) != (&target.path, &target.old) {
            return Err(format!("{name} changed while the user was asked. Read it again."));
        }
    }
    files::write_in_place(&target.path, new.as_bytes()).map_err(explain)?;
    Ok(ToolEnd { output: format!("Saved {name}."), changes, ..ToolEnd::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_line_endings_around_it() {
        for (text, from, to, edited) in [
            ("a\nb\n", "a\nb", "c\nd", "c\nd\n"),
            ("\u{feff}é\r\nb\r\n", "é\nb", "c\nd", "\u{feff}c\r\nd\r\n"),
            ("a\r\nb\r\n", "a", "c\nd", "c\r\nd\r\nb\r\n"),
            ("a\r\nb\r\nc\nd\n", "c\nd", "e\nf", "a\r\nb\r\ne\nf\n"),
            ("a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\nd\n"),
            ("a\nb\r\nc\n", "a\nb\nc", "a\nb\nnew\nc", "a\nb\r\nnew\r\nc\n"),
            ("a\nb\r\nc\r\nd", "a\nb\n", "", "c\r\nd"),
            ("a\nb\r\nc", "b\r\nc", "b\r\nc\r\nd", "a\nb\r\nc\r\nd"),
            ("a\nb\n", "a", "a\r\nc", "a\r\nc\nb\n"),
        ] {
            assert_eq!(replace(text, from, to, Places::One).as_deref(), Ok(edited));
        }
    }

    #[test]
    fn an_edit_must_name_one_place() {
        assert!(replace("a a", "a", "b", Places::One).unwrap_err().contains("2 times"));
        assert!(replace("a\nb a\r\nb", "a\nb", "c", Places::One).unwrap_err().contains("2 times"));
        assert!(replace("a a", "c", "b", Places::One).unwrap_err().contains("not in the file"));
        assert!(replace("a a", "", "b", Places::All).unwrap_err().contains("empty"));
        assert_eq!(replace("a a", "a", "b", Places::All).as_deref(), Ok("b b"));
    }
}
