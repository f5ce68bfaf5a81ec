//! Follows Codex's transcript of a resumed thread, for which the server sends no raw model items.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;

use super::calls::ModelItem;

#[derive(Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
enum RolloutRecord {
    ResponseItem(ModelItem),
}

pub struct Rollout {
    file: BufReader<File>,
    /// The start of a line that Codex is still writing.
    line: Vec<u8>,
}

impl Rollout {
    /// Skips what the file already holds.
    pub fn open(path: &Path) -> std::io::Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Self { file: BufReader::new(file), line: Vec::new() })
    }

    /// The items written since the last call.
    pub fn read(&mut self) -> Vec<ModelItem> {
        let mut items = Vec::new();
        while self.file.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            if let Ok(RolloutRecord::ResponseItem(item)) = serde_json::from_slice(&self.line) {
                items.push(item);
            }
            self.line.clear();
        }
        items
    }
}
