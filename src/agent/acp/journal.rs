//! Follows the files in which an agent records what it does not send: retries, failures and tokens.
//!
//! Their formats are no public interface. If one changes, we learn less, and the turn still ends with the reply.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::dialect::Aside;
use crate::paths::Paths;
use crate::text;

pub struct Journal {
    /// It takes the session's id.
    pub find: fn(&Paths, &str) -> Option<PathBuf>,
    /// It takes a line, and the session's id.
    pub read: fn(&str, &str) -> Option<Aside>,
}

/// Reads what a journal gains during one turn.
pub struct Follower {
    journal: &'static Journal,
    /// `None` until the agent has made the file.
    path: Option<PathBuf>,
    offset: u64,
}

impl Follower {
    pub fn new(journal: &'static Journal, paths: &Paths, session: &str) -> Self {
        let path = (journal.find)(paths, session).filter(|path| path.is_file());
        let length = path.as_ref().and_then(|path| path.metadata().ok()).map(|found| found.len());
        Self { journal, path, offset: length.unwrap_or(0) }
    }

    pub fn news(&mut self, paths: &Paths, session: &str) -> Vec<Aside> {
        if self.path.is_none() {
            self.path = (self.journal.find)(paths, session).filter(|path| path.is_file());
        }
        let Some(mut file) = self.path.as_ref().and_then(|path| File::open(path).ok()) else {
            return Vec::new();
        };
        if file.seek(SeekFrom::Start(self.offset)).is_err() {
            return Vec::new();
        }
        let mut reader = BufReader::new(file);
        let mut news = Vec::new();
        let mut line = Vec::new();
        // A line with no end is still being written.
        while reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            self.offset += line.len() as u64;
            news.extend((self.journal.read)(&text::decode(&line), session));
            line.clear();
        }
        news
    }
}

/// Agents keep a folder for each project, under a name of their own making.
pub fn in_any_folder(top: &Path, rest: &str) -> Option<PathBuf> {
    let folders = std::fs::read_dir(top).ok()?.flatten();
    folders.map(|folder| folder.path().join(rest)).find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    static MODES: Journal = Journal {
        find: |paths, session| Some(paths.home.join(session)),
        read: |line, _| Some(Aside::Mode(line.trim().to_owned())),
    };

    #[test]
    fn each_whole_line_since_the_start_is_read_once() {
        let top = tempfile::tempdir().unwrap();
        let paths = Paths::under(top.path());
        let mode = |name: &str| Aside::Mode(name.to_owned());
        let mut from_nothing = Follower::new(&MODES, &paths, "s");
        let mut file = File::create(top.path().join("s")).unwrap();
        writeln!(file, "old").unwrap();
        let mut follower = Follower::new(&MODES, &paths, "s");
        write!(file, "one\ntw").unwrap();
        assert_eq!(follower.news(&paths, "s"), [mode("one")]);
        writeln!(file, "o").unwrap();
        assert_eq!(follower.news(&paths, "s"), [mode("two")]);
        assert_eq!(from_nothing.news(&paths, "s").len(), 3);
    }
}
