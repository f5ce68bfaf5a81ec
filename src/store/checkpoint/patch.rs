//! Changes as text: their two sides, their size and their patch.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use sha1::{Digest, Sha1};
use similar::{Algorithm, DiffOp, DiffTag};

use super::node::{Change, Kind, Node};
use super::{ObjectId, Store, objects};
use crate::error::{Code, Result};
use crate::event::tree::{ChangeSummary, FileStat};
use crate::text;

/// A larger file is treated as binary.
const MAX_TEXT: u64 = 4 << 20;
const MAX_SUMMARY: usize = 500;
const BASE_85: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Binary files are only named.
    Readable,
    Exact,
    /// Exact, with what is not UTF-8 treated as binary.
    Unicode,
}

impl Store {
    /// A file's bytes. They are empty if the file is absent, and `None` if it is binary or too large.
    pub(super) fn text_bytes(&self, node: Option<Node>) -> Result<Option<Vec<u8>>> {
        let Some(node) = node else { return Ok(Some(Vec::new())) };
        if !node.is_leaf() {
            return Ok(None);
        }
        let (length, mut reader) = self.objects.open(node.id)?;
        if length > MAX_TEXT {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|cause| self.objects.unreadable(node.id, &cause))?;
        Ok(Some(bytes).filter(|bytes| !text::is_binary(bytes)))
    }

    fn both_sides(&self, change: &Change) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        self.stop_if_abandoned()?;
        Ok(self.text_bytes(change.old)?.zip(self.text_bytes(change.new)?))
    }

    /// Lines are counted in the first `MAX_SUMMARY` files.
    pub fn summary(&self, changes: &[Change]) -> Result<ChangeSummary> {
        let files = changes.iter().take(MAX_SUMMARY).map(|change| self.stat(change));
        Ok(ChangeSummary { file_count: changes.len(), files: files.collect::<Result<_>>()? })
    }

    fn stat(&self, change: &Change) -> Result<FileStat> {
        // A damaged file has no lines to count. Whoever needs its content reports it.
        let (old, new) = match self.both_sides(change) {
            Err(error) if error.code == Code::CheckpointDamaged => Default::default(),
            sides => sides?.unwrap_or_default(),
        };
        let mut stat = FileStat {
            path: change.shown_name(),
            kind: change.kind(),
            added: 0,
            removed: 0,
            ignored: change.is_ignored(),
        };
        for edit in compare(&lines(&old), &lines(&new)) {
            if edit.tag() != DiffTag::Equal {
                stat.added += edit.new_range().len();
                stat.removed += edit.old_range().len();
            }
        }
        Ok(stat)
    }

    /// In the form of `git diff`, for a person or a model. A byte that is not UTF-8 is written as `\xNN`.
    pub fn patch(&self, changes: &[Change]) -> Result<String> {
        let bytes = self.write_patch(changes, Form::Readable, Path::new(""))?;
        let mut patch = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            patch.push_str(chunk.valid());
            patch.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        Ok(patch)
    }

    /// For a model, or a file that is shared. It has nothing that an ignored file held.
    pub fn shareable_patch(&self, from: ObjectId, to: ObjectId) -> Result<String> {
        let mut changes = self.changes(from, to)?;
        self.take_copies_of_ignored(from, &mut changes)?;
        self.patch(&changes)
    }

    /// What `git apply` takes. As with `git diff`, its paths start at the top of the repository.
    pub fn exact_patch(&self, changes: &[Change]) -> Result<Vec<u8>> {
        let folder = self.workspace.strip_prefix(&self.project_root).unwrap_or(Path::new(""));
        self.write_patch(changes, Form::Exact, folder)
    }

    /// Like `exact_patch`, for JSON. Its paths start at the workspace.
    pub fn unicode_patch(&self, changes: &[Change]) -> Result<String> {
        let bytes = self.write_patch(changes, Form::Unicode, Path::new(""))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn write_patch(&self, changes: &[Change], form: Form, folder: &Path) -> Result<Vec<u8>> {
        let mut patch = Vec::new();
        for change in changes.iter().cloned().filter_map(Change::of_files) {
            let change = Change { path: folder.join(&change.path), ..change };
            if change.old.zip(change.new).is_some_and(|(old, new)| old.kind != new.kind) {
                self.write_file(&Change { new: None, ..change.clone() }, form, &mut patch)?;
                self.write_file(&Change { old: None, ..change }, form, &mut patch)?;
            } else {
                self.write_file(&change, form, &mut patch)?;
            }
        }
        Ok(patch)
    }

    fn write_file(&self, change: &Change, form: Form, patch: &mut Vec<u8>) -> Result<()> {
        let [old_name, new_name] = ["a", "b"].map(|side| quoted(side, &change.path));
        let modes = match [change.old, change.new].map(|side| side.map(git_mode)) {
            [None, Some(mode)] => format!("new file mode {mode:o}\n"),
            [Some(mode), None] => format!("deleted file mode {mode:o}\n"),
            [Some(old), Some(new)] if old != new => format!("old mode {old:o}\nnew mode {new:o}\n"),
            _ => String::new(),
        };
        let is_same_content = change.old.map(|node| node.id) == change.new.map(|node| node.id);
        // Git knows only whether a file is executable, and refuses an entry that changes nothing.
        if is_same_content && modes.is_empty() {
            return Ok(());
        }
        let _ = write!(patch, "diff --git {old_name} {new_name}\n{modes}");
        if is_same_content {
            return Ok(());
        }
        let from = if change.old.is_some() { &old_name } else { "/dev/null" };
        let to = if change.new.is_some() { &new_name } else { "/dev/null" };
        let fits = |bytes: &[u8]| form != Form::Unicode || str::from_utf8(bytes).is_ok();
        match self.both_sides(change)?.filter(|(old, new)| fits(old) && fits(new)) {
            Some((old, new)) if old == new => {}
            Some((old, new)) => {
                // As git does, a tab marks the end of a name that has a space.
                let [from, to] = [from, to]
                    .map(|name| format!("{name}{}", if name.contains(' ') { "\t" } else { "" }));
                let _ = write!(patch, "--- {from}\n+++ {to}\n");
                write_hunks(&lines(&old), &lines(&new), patch);
            }
            None if form == Form::Readable => {
                let _ = writeln!(patch, "Binary files {from} and {to} differ");
            }
            None => {
                let content =
                    |side: Option<Node>| side.map(|node| self.objects.get(node.id)).transpose();
                write_binary([content(change.old)?, content(change.new)?], patch);
            }
        }
        Ok(())
    }
}

/// Only a line feed ends a line, as in git.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let deadline = Instant::now() + Duration::from_millis(500);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

fn write_hunks(old: &[&[u8]], new: &[&[u8]], patch: &mut Vec<u8>) {
    for hunk in similar::group_diff_ops(compare(old, new), 3) {
        let _ = writeln!(patch, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for edit in hunk {
            let parts: &[(u8, &[&[u8]])] = match edit.tag() {
                DiffTag::Equal => &[(b' ', &old[edit.old_range()])],
                _ => &[(b'-', &old[edit.old_range()]), (b'+', &new[edit.new_range()])],
            };
            for (sign, lines) in parts {
                for line in *lines {
                    patch.push(*sign);
                    patch.extend_from_slice(line);
                    if !line.ends_with(b"\n") {
                        patch.extend_from_slice(b"\n\\ No newline at end of file\n");
                    }
                }
            }
        }
    }
}

/// Git's binary patch: the ids of both sides, then the new content and the old, deflated and in base 85.
fn write_binary([old, new]: [Option<Vec<u8>>; 2], patch: &mut Vec<u8>) {
    let git_id = |side: &Option<Vec<u8>>| -> String {
        let Some(content) = side else { return "0".repeat(40) };
        let hash =
            Sha1::new_with_prefix(objects::header(content.len() as u64)).chain_update(content);
        hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let _ = write!(patch, "index {}..{}\nGIT binary patch\n", git_id(&old), git_id(&new));
    for content in [new, old].map(Option::unwrap_or_default) {
        let _ = writeln!(patch, "literal {}", content.len());
        let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
        let _ = deflated.write_all(&content);
        for line in deflated.finish().unwrap_or_default().chunks(52) {
            let length = line.len() as u8;
            patch.push(if length <= 26 { b'A' + length - 1 } else { b'a' + length - 27 });
            for group in line.chunks(4) {
                let mut word = [0; 4];
                word[..group.len()].copy_from_slice(group);
                let word = u32::from_be_bytes(word);
                patch.extend(
                    [4, 3, 2, 1, 0].map(|place| BASE_85[(word / 85u32.pow(place) % 85) as usize]),
                );
            }
            patch.push(b'\n');
        }
        patch.push(b'\n');
    }
}

fn git_mode(node: Node) -> u32 {
    match node.permissions & 0o100 {
        _ if node.kind == Kind::Symlink => 0o120_000,
        0 => 0o100_644,
        _ => 0o100_755,
    }
}

/// A name that could pass for more lines of the patch, or is not UTF-8, is quoted as git does it.
fn quoted(side: &str, path: &Path) -> String {
    let parts: Vec<&[u8]> = path.iter().map(|part| part.as_encoded_bytes()).collect();
    let name = [side.as_bytes(), &parts.join(&b'/')].join(&b'/');
    match str::from_utf8(&name) {
        Ok(name) if !name.contains(|c: char| c.is_control() || "\"\\".contains(c)) => {
            name.to_owned()
        }
        _ => {
            let escape = |byte: &u8| match byte {
                b'"' | b'\\' => format!("\\{}", char::from(*byte)),
                b' '..=b'~' => char::from(*byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{}\"", name.iter().map(escape).collect::<String>())
        }
    }
}
