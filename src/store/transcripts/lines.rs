//! A file with one JSON record on each line, which another program may have left half written.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{IoContext, Result};
use crate::text;

/// A longer line counts as damage.
const MAX_LINE: u64 = 128 << 20;

pub struct Lines {
    file: BufReader<File>,
    line: Vec<u8>,
    pub is_damaged: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(path).at("read", path)?);
        Ok(Self { file, line: Vec::new(), is_damaged: false })
    }

    /// The next few kilobytes, which stay to be read.
    pub fn peek(&mut self) -> std::borrow::Cow<'_, str> {
        text::decode(self.file.fill_buf().unwrap_or_default())
    }

    /// The next line that is not blank.
    pub fn next_text(&mut self) -> Option<std::borrow::Cow<'_, str>> {
        loop {
            self.line.clear();
            if self.file.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.line).ok()? == 0 {
                return None;
            }
            if !self.line.trim_ascii().is_empty() {
                return Some(text::decode(&self.line));
            }
        }
    }

    /// The next record of that shape. One of another shape may be of a newer kind, and is no damage.
    pub fn next<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            let parsed = text::parse_json(&self.next_text()?);
            match parsed {
                Ok(record) => return Some(record),
                Err(cause) => self.is_damaged |= !cause.is_data(),
            }
        }
    }

    /// Goes to the first whole line of the last `bytes`.
    pub fn seek_to_last(&mut self, bytes: u64) {
        let start = self.file.seek(SeekFrom::End(0)).unwrap_or(0).saturating_sub(bytes);
        let _ = self.file.seek(SeekFrom::Start(start));
        if start > 0 {
            let _ = self.file.skip_until(b'\n');
        }
    }

    /// Notes a last line that was not finished.
    pub fn check_end(&mut self) {
        let mut end = Vec::new();
        let _ = self.file.seek(SeekFrom::End(-1)).and_then(|_| self.file.read_to_end(&mut end));
        self.is_damaged |= !matches!(end[..], [] | [b'\n' | b'}']);
    }
}
