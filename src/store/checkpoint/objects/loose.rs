//! Reads the objects of version 1, which are git's loose objects in its SHA-256 format.

use std::fs::{self, DirEntry, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::ZlibDecoder;

use super::{ObjectId, Verified};

const FOLDER: &str = "objects";

/// The object's length, and a reader of it.
pub fn open(store: &Path, id: ObjectId) -> io::Result<(u64, impl Read + use<>)> {
    let hex = id.to_string();
    let file = File::open(store.join(FOLDER).join(&hex[..2]).join(&hex[2..]))?;
    let mut reader = BufReader::new(ZlibDecoder::new(file));
    let mut header = Vec::new();
    reader.by_ref().take(32).read_until(0, &mut header)?;
    let header = String::from_utf8_lossy(&header);
    let length = header.trim_end_matches('\0').split(' ').nth(1);
    let length = length.and_then(|length| length.parse().ok());
    Ok((length.ok_or(io::ErrorKind::InvalidData)?, Verified::new(&header, reader, id)))
}

/// Every file, with its id unless it is a draft that a killed process left.
pub fn files(store: &Path) -> Vec<(Option<ObjectId>, DirEntry)> {
    let list = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found = Vec::new();
    for group in list(store.join(FOLDER)) {
        for object in list(group.path()) {
            let hex = format!("{}{}", group.file_name().display(), object.file_name().display());
            found.push((ObjectId::try_from(hex).ok(), object));
        }
        if group.path().is_file() {
            found.push((None, group));
        }
    }
    found
}
