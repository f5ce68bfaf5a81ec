//! Copies the entries of a Codexus folder, which is only read.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::store::memory::{Memory, Note};
use crate::{files, paths, text};

const FOLDERS: [&str; 2] = [".codexus", ".codex-harness"];
const ENTRIES: &str = "memory/entries.jsonl";
const MAX_FILE: u64 = 64 << 20;

#[derive(Default, Serialize)]
pub struct Import {
    pub files: Vec<PathBuf>,
    pub imported: usize,
    pub already_present: usize,
    /// Each line that could not be read, with its place and the reason.
    pub skipped: Vec<String>,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for why in &self.skipped {
            writeln!(f, "Skipped {why}")?;
        }
        write!(
            f,
            "Imported {}; {} already here, {} skipped.",
            super::count(self.imported),
            self.already_present,
            self.skipped.len()
        )
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CodexusEntry {
    text: String,
    id: Option<String>,
    created_at: Option<String>,
    source_run_id: Option<String>,
    kind: Option<String>,
    tags: Option<Vec<String>>,
}

/// `folder` is a Codexus folder or the project that holds one.
pub fn import(config: &Config, folder: &Path) -> Result<Import> {
    let mut done = Import::default();
    let mut notes = Vec::new();
    for path in FOLDERS.iter().chain(&[""]).map(|name| folder.join(name).join(ENTRIES)) {
        let Some(content) = files::read_text_up_to(&path, MAX_FILE)? else { continue };
        let name = files::relative(&config.workspace, &path);
        for (number, line) in (1..).zip(content.lines()).filter(|(_, line)| !line.trim().is_empty())
        {
            match note_of(line) {
                Ok(note) => notes.push(note),
                Err(why) => done.skipped.push(format!("{name}, line {number}: {why}")),
            }
        }
        done.files.push(path);
    }
    if done.files.is_empty() {
        let message = format!(
            "there is no {ENTRIES} in {}, or in its {}",
            folder.display(),
            FOLDERS.join(" or ")
        );
        return Err(Error::usage(Code::NothingToImport, message)
            .hint("name the Codexus folder, as in `codexa memory import ../old/.codexus`"));
    }
    let found = notes.len();
    done.imported = Memory::open(&config.paths)?.add(notes)?.len();
    done.already_present = found - done.imported;
    Ok(done)
}

fn note_of(line: &str) -> std::result::Result<Note, String> {
    let entry: CodexusEntry = text::parse_json(line).map_err(|cause| {
        let said = cause.to_string();
        text::redact(said.split(" at line ").next().unwrap_or_default())
    })?;
    let source = format!("codexus {}", entry.source_run_id.unwrap_or_default());
    let tags = entry.tags.unwrap_or_default();
    let mut note = Note::new(&entry.text, entry.kind.as_deref(), &tags, Some(&source))
        .map_err(|error| error.message)?;
    if let Some(time) = entry.created_at {
        note.created_at = time.parse().map_err(|_| "createdAt is not an RFC 3339 time")?;
    }
    let identity = format!("{}\n{}", entry.id.unwrap_or_default(), note.text);
    note.origin = Some(paths::short_hash(identity.as_bytes()));
    Ok(note)
}
