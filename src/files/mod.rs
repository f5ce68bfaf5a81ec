//! Reading and saving files: bounded, atomic, private, and safe from several processes at once.

mod links;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;

use serde_json::{Map, Value};

pub use self::links::{link, link_entries};
use crate::error::{Code, Error, IoContext, Result};
use crate::text;

/// The largest config, settings, schema or instructions file.
pub const MAX_TEXT_FILE: u64 = 8 << 20;

/// Stands for a folder's lock where the folder itself cannot be locked.
const LOCK_FILE: &str = ".codexa.lock";

pub type Object = Map<String, Value>;

/// The file's text without its byte-order mark, or `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    read_text_up_to(path, MAX_TEXT_FILE)
}

pub fn read_text_up_to(path: &Path, limit: u64) -> Result<Option<String>> {
    let file = match File::open(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened.at("read", path)?,
    };
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).at("read", path)?;
    if bytes.len() as u64 > limit {
        let message = format!("{} is larger than the limit of {} KiB", path.display(), limit >> 10);
        return Err(Error::usage(Code::TooLarge, message).hint("make the file smaller"));
    }
    let text = text::decode_strictly(&bytes).ok_or_else(|| {
        Error::usage(Code::NotUtf8, format!("{} is not UTF-8 text", path.display()))
            .hint("save it as UTF-8")
    })?;
    Ok(Some(text.into_owned()))
}

/// The byte-order mark that the file starts with, or nothing. A rewrite puts it back.
pub fn byte_order_mark(path: &Path) -> &'static str {
    let mut start = [0; 3];
    let _ = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    if encoding_rs::Encoding::for_bom(&start).is_some() { text::BYTE_ORDER_MARK } else { "" }
}

/// `None` if the file is missing or blank.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_parsed(path, |text| serde_json::from_str(text))
}

/// Like `read_json`, for a file that may have comments.
pub fn read_jsonc<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_parsed(path, text::parse_jsonc)
}

fn read_parsed<T, E: std::fmt::Display>(
    path: &Path,
    parse: fn(&str) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    let parse = |text: String| {
        parse(&text).map_err(|cause| {
            Error::usage(Code::BadJson, format!("{}: {cause}", path.display()))
                .hint("correct the file, or move it away")
        })
    };
    read_text(path)?.filter(|text| !text.trim().is_empty()).map(parse).transpose()
}

/// Changes a JSON object on disk under a lock. Other keys stay, and a file that does not parse is left alone.
pub fn update_json(path: &Path, change: impl FnOnce(&mut Object)) -> Result<()> {
    let _lock = lock_folder(folder_of(path))?;
    let mut object: Object = read_json(path)?.unwrap_or_default();
    change(&mut object);
    write_atomic(path, format!("{:#}\n", Value::Object(object)).as_bytes())
}

/// The object under `key`. A missing value, or one of another type, is replaced by an empty object.
pub fn object_at<'a>(parent: &'a mut Object, key: &str) -> &'a mut Object {
    let slot = parent.entry(key).or_insert(Value::Null);
    if !slot.is_object() {
        *slot = Value::Object(Object::new());
    }
    slot.as_object_mut().expect("it was just made an object")
}

/// Replaces a file whole or not at all, through a symlink and with its mode kept. A new file is private.
pub fn write_atomic(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, content, &mut tempfile::Builder::new())
}

/// Like `write_atomic`, for a file that the user asked for. A new file gets the usual mode, and a device is written in place.
pub fn write_for_user(path: &Path, content: &[u8]) -> Result<()> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, content).at("write", path);
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    replace(path, content, &mut builder)
}

/// Saves an agent's edit. A file keeps its hard links, owner and attributes, and its old content if the write fails.
pub fn write_in_place(path: &Path, content: &[u8]) -> Result<()> {
    if !path.is_file() {
        let folder = folder_of(path);
        fs::create_dir_all(folder).at("create", folder)?;
        return write_for_user(path, content);
    }
    let old = fs::read(path).at("read", path)?;
    let mut file = File::options().write(true).open(path).at("write", path)?;
    let mut fill = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    };
    // The file still has the room that the old content took, even on a full disk.
    fill(content).inspect_err(|_| drop(fill(&old))).at("write", path)
}

fn replace(path: &Path, content: &[u8], builder: &mut tempfile::Builder) -> Result<()> {
    let dangling_link = || fs::read_link(path).map(|target| folder_of(path).join(target));
    let target =
        path.canonicalize().or_else(|_| dangling_link()).unwrap_or_else(|_| path.to_owned());
    let mut write = || {
        let mut draft = builder.prefix(".codexa-").tempfile_in(folder_of(&target))?;
        draft.as_file_mut().write_all(content)?;
        if let Ok(existing) = fs::metadata(&target) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.as_file().sync_data()?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    write().at("write", path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates the folder and its parents, readable by the user alone.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at("create", path)
}

/// Opens a private file for reading and appending, and creates it if need be.
pub fn open_append(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path).at("write", path)
}

/// Creates the folder and waits for its lock, which lasts until the result is dropped.
pub fn lock_folder(folder: &Path) -> Result<File> {
    create_private_folder(folder)?;
    // Unix can lock the folder itself, which leaves no file behind.
    let lock = if cfg!(unix) {
        File::open(folder).at("open", folder)?
    } else {
        open_append(&folder.join(LOCK_FILE))?
    };
    lock.lock().at("lock", folder)?;
    Ok(lock)
}

/// Whether another holder keeps `probe` from locking the file.
pub fn is_locked(path: &Path, probe: fn(&File) -> std::result::Result<(), TryLockError>) -> bool {
    File::open(path).is_ok_and(|lock| matches!(probe(&lock), Err(TryLockError::WouldBlock)))
}

/// `path` relative to `workspace` if it lies below it, and otherwise as it is.
pub fn relative(workspace: &Path, path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    path.strip_prefix(workspace)
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .display()
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_save_keeps_the_link_the_mode_and_other_keys() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().join("real.json");
        let link = folder.path().join("link.json");
        fs::write(&real, "\u{feff}{\"z\": \"é\",\r\n\"a\": 1}").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        update_json(&link, |object| object["a"] = 2.into()).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_to_string(&real).unwrap(), "{\n  \"z\": \"é\",\n  \"a\": 2\n}\n");
    }

    #[test]
    fn a_file_that_does_not_parse_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, "{ broken").unwrap();
        assert!(update_json(&path, Object::clear).unwrap_err().message.contains("line 1"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "{ broken");
    }

    #[test]
    fn saves_at_the_same_time_all_land() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("shared.json");
        std::thread::scope(|scope| {
            for n in 0..8 {
                scope.spawn(move || {
                    update_json(path, |object| drop(object.insert(n.to_string(), n.into())))
                        .unwrap()
                });
            }
        });
        assert_eq!(read_json::<Object>(path).unwrap().unwrap().len(), 8);
    }
}
