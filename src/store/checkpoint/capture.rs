//! Turns a scan into objects, reading only the files whose stamp is new.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::Store;
use super::ignores::Exceptions;
use super::objects::{ObjectId, ObjectKind};
use super::scan::{self, Folder, Found, in_parallel};
use super::tree::{self, Node, SYMLINK};
use crate::error::{Error, Result};
use crate::files;

/// After this header come the latest snapshot's id, and each of its files' stamp and id.
const HEADER: &[u8] = b"codexa-stamps 1\n";
const CACHE_FILE: &str = "stamps";
const STREAMED_FROM: u64 = 4 << 20;

pub fn capture(store: &Store, tracked: &[u8], also: &[PathBuf]) -> Result<ObjectId> {
    let folders = scan::scan(store, &Exceptions::new(tracked, also))?;
    let _no_pruning =
        if store.objects.is_writable() { Some(files::lock_folder(&store.folder)?) } else { None };
    let saved = fs::read(store.folder.join(CACHE_FILE)).unwrap_or_default();
    let (latest, pairs) = split_cache(&saved).unzip();
    let pairs = pairs.unwrap_or_default();
    let pair = |pair: &[u8; 40]| {
        let (stamp, id) = pair.split_first_chunk()?;
        Some((u64::from_le_bytes(*stamp), ObjectId(id.try_into().ok()?)))
    };
    let mut known = HashMap::with_capacity(pairs.len());
    known.extend(pairs.iter().filter_map(pair));

    let mut cached = Vec::with_capacity(pairs.len());
    let mut unread = Vec::new();
    for folder in &folders {
        for (name, found) in folder.entries.iter().flatten() {
            if let Found::Leaf { mode, stamp } = *found {
                let node = stamp.and_then(|stamp| known.get(&stamp)).map(|&id| Node { mode, id });
                if node.is_none() {
                    unread.push((folder.path.join(name), mode));
                }
                cached.push(node);
            }
        }
    }
    let read = in_parallel(&unread, |(path, mode)| save_leaf(store, path, *mode))?;
    store.stop_if_abandoned()?;
    let mut read = read.into_iter();
    let leaves: Vec<Option<Node>> =
        cached.into_iter().map(|node| node.or_else(|| read.next()?)).collect();

    let mut stamps = Vec::with_capacity(saved.len());
    let root = save_trees(store, &folders, leaves, &mut stamps)?;
    let cache = [HEADER, &root.0, &stamps].concat();
    if latest != Some(root) || cache != saved {
        save_cache(store, &store.folder.join(CACHE_FILE), &cache);
    }
    Ok(root)
}

/// `leaves` are in the order of `folders`, which is walked backwards so that a tree's subtrees exist.
fn save_trees(
    store: &Store,
    folders: &[Folder],
    mut leaves: Vec<Option<Node>>,
    stamps: &mut Vec<u8>,
) -> Result<ObjectId> {
    let mut trees: HashMap<&OsStr, ObjectId> = HashMap::new();
    for folder in folders.iter().rev() {
        let Some(found) = &folder.entries else { continue };
        let mut entries = Vec::with_capacity(found.len());
        for (name, found) in found.iter().rev() {
            let node = match *found {
                Found::Uncovered(node) => node,
                Found::Folder { mode, .. } => trees
                    .remove(folder.path.join(name).as_os_str())
                    .map_or(Node::FOREIGN, |id| Node { mode, id }),
                Found::Leaf { stamp, .. } => {
                    let Some(node) = leaves.pop().flatten() else { continue };
                    if let Some(stamp) = stamp
                        && !node.is_uncovered()
                    {
                        stamps.extend_from_slice(&stamp.to_le_bytes());
                        stamps.extend_from_slice(&node.id.0);
                    }
                    node
                }
            };
            entries.push((name.as_os_str(), node));
        }
        trees.insert(folder.path.as_os_str(), tree::write(&store.objects, entries)?);
    }
    let unreadable = || Error::io("read", &store.workspace, &ErrorKind::NotFound.into());
    trees.remove(OsStr::new("")).ok_or_else(unreadable)
}

/// `None` if the file has gone since the scan.
fn save_leaf(store: &Store, path: &Path, mode: u32) -> Result<Option<Node>> {
    store.stop_if_abandoned()?;
    let path = store.workspace.join(path);
    let objects = &store.objects;
    let save = || -> std::io::Result<Result<Option<ObjectId>>> {
        if mode == SYMLINK {
            let target = fs::read_link(&path)?;
            return Ok(objects
                .put(ObjectKind::Blob, target.as_os_str().as_encoded_bytes())
                .map(Some));
        }
        let file = File::open(&path)?;
        let length = file.metadata()?.len();
        if length >= STREAMED_FROM {
            return Ok(objects.put_stream(
                ObjectKind::Blob,
                length,
                UntilAbandoned { file, store },
            ));
        }
        let mut content = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut content)?;
        Ok(objects.put(ObjectKind::Blob, &content).map(Some))
    };
    match save() {
        Ok(saved) => Ok(Some(saved?.map_or(Node::FOREIGN, |id| Node { mode, id }))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(_) => Ok(Some(Node::FOREIGN)),
    }
}

/// Ends early once the snapshot is abandoned.
struct UntilAbandoned<'a> {
    file: File,
    store: &'a Store,
}

impl Read for UntilAbandoned<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.store.abandoned.is_cancelled() { Ok(0) } else { self.file.read(buffer) }
    }
}

fn split_cache(saved: &[u8]) -> Option<(ObjectId, &[[u8; 40]])> {
    let (latest, pairs) = saved.strip_prefix(HEADER)?.split_first_chunk()?;
    Some((ObjectId(*latest), pairs.as_chunks().0))
}

/// The snapshot that holds every object which the cache names.
pub fn latest(store: &Store) -> Option<ObjectId> {
    Some(split_cache(&fs::read(store.folder.join(CACHE_FILE)).ok()?)?.0)
}

/// A cache only saves time, so it is not synced, and a failure to write it is ignored.
pub fn save_cache(store: &Store, path: &Path, content: &[u8]) {
    if store.objects.is_writable()
        && let Ok(mut draft) = tempfile::NamedTempFile::new_in(&store.folder)
        && draft.write_all(content).is_ok()
    {
        let _ = draft.persist(path);
    }
}
