//! One session's append-only log, `events.jsonl`, and the lock that shows its owner to be alive.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, IoContext, Result};
use crate::event::Event;
use crate::{files, text};

pub const VERSION: u32 = 1;
pub const FILE: &str = "events.jsonl";
pub const OUTPUTS: &str = "outputs";
const LOCK_FILE: &str = "owner.lock";
const MAX_SIDE_FILE: usize = 1 << 20;
/// No record that we write is longer, so a longer line is damage.
const MAX_RECORD: u64 = 128 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub event: Event,
    /// RFC 3339, in UTC.
    #[serde(default)]
    pub at: String,
}

#[derive(Serialize)]
struct Borrowed<'a> {
    #[serde(flatten)]
    event: &'a Event,
    at: &'a str,
}

pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// In bytes. 0 if there is no log.
pub fn length(folder: &Path) -> u64 {
    std::fs::metadata(folder.join(FILE)).map_or(0, |found| found.len())
}

pub fn line_of(event: &Event, at: &str) -> String {
    text::to_json(&Borrowed { event, at }) + "\n"
}

/// Makes a log of `records`, whole or not at all.
pub fn write_whole(folder: &Path, records: impl Iterator<Item = Record>) -> Result<()> {
    let path = folder.join(FILE);
    let write = || {
        let mut draft = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
        for record in records {
            draft.write_all(line_of(&record.event, &record.at).as_bytes())?;
        }
        let draft = draft.into_inner()?;
        draft.as_file().sync_data()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().at("write", &path)
}

/// The writing end. Only one process holds it.
pub struct Log {
    folder: PathBuf,
    file: File,
    /// The last line was cut short, by a crash or a full disk.
    torn: bool,
    _owner: File,
}

impl Log {
    pub fn open(folder: &Path) -> Result<Self> {
        let owner = take_ownership(folder)?;
        let path = folder.join(FILE);
        let mut file = files::open_append(&path)?;
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last).at("read", &path)?;
        }
        Ok(Self { folder: folder.to_owned(), file, torn: last != [b'\n'], _owner: owner })
    }

    pub fn append(&mut self, event: &Event) -> Result<()> {
        let line = format!("{}{}", if self.torn { "\n" } else { "" }, line_of(event, &now()));
        let mut written = self.file.write_all(line.as_bytes());
        self.torn = written.is_err();
        if matches!(
            event,
            Event::TurnFinished { .. }
                | Event::Result { .. }
                | Event::Rewound { .. }
                | Event::Redone { .. }
        ) {
            written = written.and_then(|()| self.file.sync_data());
        }
        written.at("write", &self.folder.join(FILE))
    }

    /// Saves a long output, capped, and returns its path relative to the session's folder.
    pub fn save_output(&self, output: &str) -> Result<String> {
        let name = format!("{OUTPUTS}/{}.txt", super::id::generate());
        files::create_private_folder(&self.folder.join(OUTPUTS))?;
        files::write_atomic(
            &self.folder.join(&name),
            text::abridge(output, MAX_SIDE_FILE).as_bytes(),
        )?;
        Ok(name)
    }
}

fn take_ownership(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK_FILE);
    let lock = files::open_append(&path)?;
    // `has_owner` holds the lock for an instant.
    for _ in 0..25 {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path, &cause)),
        }
    }
    let id = folder.file_name().unwrap_or_default().display();
    Err(Error::failed(Code::SessionInUse, format!("session {id} is open in another process"))
        .hint(format!("close it there, or run `codexa attach {id}` in a terminal to watch it")))
}

/// Whether a live process holds the log. The OS drops the lock with the process, so this is never stale.
pub fn has_owner(folder: &Path) -> bool {
    files::is_locked(&folder.join(LOCK_FILE), File::try_lock_shared)
}

/// Streams the lines of a log, or of another file of JSON lines. Damaged lines and unknown types are skipped.
/// After `None`, a later call yields what has been appended since.
pub struct Reader<T = Record> {
    file: BufReader<File>,
    line: Vec<u8>,
    /// Where `line` begins.
    offset: u64,
    item: PhantomData<fn() -> T>,
}

impl Reader {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let mut reader = Self::of_file(&path)?;
        if let Some(Record { event: Event::Session { version, .. }, .. }) = reader.next()
            && version > VERSION
        {
            return Err(Error::newer_format(&path));
        }
        reader.seek_to(0);
        Ok(reader)
    }
}

impl<T> Reader<T> {
    pub fn of_file(path: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(path).at("read", path)?);
        Ok(Self { file, line: Vec::new(), offset: 0, item: PhantomData })
    }

    /// How many bytes lie before the next item.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn seek_to(&mut self, offset: u64) {
        self.line.clear();
        self.offset = self.file.seek(SeekFrom::Start(offset)).unwrap_or(0);
    }

    /// Goes to the last `bytes` of the file, and returns whether that is all of it.
    pub fn seek_to_last(&mut self, bytes: u64) -> bool {
        let start = self.file.seek(SeekFrom::End(0)).unwrap_or(0).saturating_sub(bytes);
        self.seek_to(start);
        start == 0
    }
}

impl<T: DeserializeOwned> Iterator for Reader<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        loop {
            let room = MAX_RECORD - self.line.len() as u64;
            self.file.by_ref().take(room).read_until(b'\n', &mut self.line).ok()?;
            if self.line.last() != Some(&b'\n') && (self.line.len() as u64) < MAX_RECORD {
                return None;
            }
            let item = serde_json::from_slice(&self.line).ok();
            self.offset += self.line.len() as u64;
            self.line.clear();
            if item.is_some() {
                return item;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let whole = line_of(&Event::info("before"), "");
        std::fs::write(
            folder.path().join(FILE),
            format!("{whole}{{\"type\":\"from_the_future\"}}\n{}", &whole[..20]),
        )
        .unwrap();
        let mut reader = Reader::open(folder.path()).unwrap();
        assert_eq!(
            reader.by_ref().map(|record| record.event).collect::<Vec<_>>(),
            [Event::info("before")]
        );
        Log::open(folder.path()).unwrap().append(&Event::info("after")).unwrap();
        assert_eq!(reader.map(|record| record.event).collect::<Vec<_>>(), [Event::info("after")]);
    }

    #[test]
    fn a_log_has_one_owner_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!has_owner(folder.path()));
        let _log = Log::open(folder.path()).unwrap();
        assert!(has_owner(folder.path()));
        assert_eq!(Log::open(folder.path()).err().unwrap().code, Code::SessionInUse);
    }
}
