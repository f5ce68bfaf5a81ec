//! Opening a versioned SQLite file, and turning typed text into a full-text query.
//!
//! Files use the rollback journal: unlike a write-ahead log, it can be read inside a sandbox that allows no write.

use std::path::Path;
use std::time::Duration;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::unspaced;
use crate::error::{Code, Error, Result};
use crate::files;

/// How long one process waits for another's write.
const PATIENCE: Duration = Duration::from_secs(30);
pub const MAX_QUERY_WORDS: usize = 64;

/// Opens the file. `schema` is run on one that is new, or of an older version.
pub fn open(path: &Path, version: u32, schema: &str) -> Result<Connection> {
    if !path.exists() {
        if let Some(folder) = path.parent() {
            files::create_private_folder(folder)?;
        }
        // SQLite gives its journal the mode of this file.
        files::open_append(path)?;
    }
    let mut connection = connect(path, PATIENCE)?;
    upgrade(&mut connection, path, version, schema)?;
    Ok(connection)
}

/// `None`, with nothing created, if nothing has been stored yet. Waits `patience` for a writer.
pub fn open_existing(
    path: &Path,
    version: u32,
    schema: &str,
    patience: Option<Duration>,
) -> Result<Option<Connection>> {
    if !path.exists() {
        return Ok(None);
    }
    let mut connection = connect(path, patience.unwrap_or(PATIENCE))?;
    if stored_version(&connection, path, version)? == 0 {
        return Ok(None);
    }
    match upgrade(&mut connection, path, version, schema) {
        // An older file that cannot be written, as in a sandbox, can still be read.
        Err(error) if error.code != Code::Io => Err(error),
        _ => Ok(Some(connection)),
    }
}

fn connect(path: &Path, patience: Duration) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags).in_file(path)?;
    connection.busy_timeout(patience).in_file(path)?;
    // Deleted text is overwritten, and so is that of an index which an upgrade drops.
    connection.pragma_update(None, "secure_delete", true).in_file(path)?;
    let pure = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    connection
        .create_scalar_function("separated", 1, pure, |call| {
            Ok(unspaced::separated(&call.get::<String>(0)?))
        })
        .in_file(path)?;
    Ok(connection)
}

fn upgrade(connection: &mut Connection, path: &Path, version: u32, schema: &str) -> Result<()> {
    if stored_version(connection, path, version)? == version {
        return Ok(());
    }
    let setup =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).in_file(path)?;
    // Another process may have done it while we waited for the lock.
    if stored_version(&setup, path, version)? < version {
        setup.execute_batch(&format!("{schema}; PRAGMA user_version = {version}")).in_file(path)?;
    }
    setup.commit().in_file(path)
}

/// 0 for a file with no tables yet.
fn stored_version(connection: &Connection, path: &Path, newest: u32) -> Result<u32> {
    let found: u32 =
        connection.query_row("PRAGMA user_version", [], |row| row.get(0)).in_file(path)?;
    if found > newest {
        return Err(Error::newer_format(path));
    }
    Ok(found)
}

pub trait SqliteContext<T> {
    /// Names the file and the next step. Damage has the code `DamagedDatabase`.
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T> SqliteContext<T> for rusqlite::Result<T> {
    fn in_file(self, path: &Path) -> Result<T> {
        use std::io::ErrorKind as Io;
        self.map_err(|cause| {
            let io = |kind| Error::io("use", path, &std::io::Error::new(kind, cause.to_string()));
            match cause.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                    Error::failed(Code::Busy, format!("another process holds {}", path.display()))
                        .hint("try again")
                }
                Some(ErrorCode::DiskFull) => io(Io::StorageFull),
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                    io(Io::PermissionDenied)
                }
                Some(ErrorCode::SystemIoFailure) => io(Io::Other),
                _ => Error::failed(
                    Code::DamagedDatabase,
                    format!("{} is damaged: {cause}", path.display()),
                )
                .hint(
                    "it is kept as it is; restore it from a backup, or move it away to start again",
                ),
            }
        })
    }
}

/// An FTS5 string that matches `text` as a phrase, whatever it holds.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", unspaced::separated(text).replace('"', "\"\"").replace('\0', " "))
}

/// Each word of `typed`, quoted. Joined with spaces they all must match, and with ` OR ` any.
pub fn quoted_words(typed: &str) -> Vec<String> {
    let words = typed.split_whitespace().filter(|word| word.chars().any(char::is_alphanumeric));
    words.take(MAX_QUERY_WORDS).map(quote).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: &str = "CREATE VIRTUAL TABLE notes USING fts5(text)";

    #[test]
    fn typed_text_is_never_query_syntax() {
        let folder = tempfile::tempdir().unwrap();
        let connection = open(&folder.path().join("notes"), 1, SCHEMA).unwrap();
        connection.execute("INSERT INTO notes VALUES ('needle')", []).unwrap();
        let pieces =
            ["\"", "'", "*", "(", ")", "NOT", "NEAR", "text:", "^", "-", "+", "\0", " ", "é", "{"];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let noise: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let query = quoted_words(&format!("{noise} needle")).join(" OR ");
            let found =
                connection.query_row("SELECT count(*) FROM notes(?)", [&query], |row| row.get(0));
            assert_eq!(found, Ok(1), "{query:?}");
        }
    }

    #[test]
    fn a_damaged_or_newer_file_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let damaged = folder.path().join("damaged");
        let newer = folder.path().join("newer");
        std::fs::write(&damaged, "not a database").unwrap();
        assert_eq!(open(&damaged, 1, SCHEMA).unwrap_err().code, Code::DamagedDatabase);
        assert_eq!(std::fs::read(&damaged).unwrap(), b"not a database");
        open(&newer, 2, SCHEMA).unwrap();
        assert_eq!(open(&newer, 1, SCHEMA).unwrap_err().code, Code::NewerFormat);
    }
}
