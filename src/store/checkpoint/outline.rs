//! A tree of what lies in a folder that is too large to save, from which a later one can tell what was lost.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::node::{Class, Kind, Node};
use super::objects::ObjectId;
use super::scan::{Scan, is_cache};
use super::stamps::Stamp;
use super::tree;
use crate::error::Result;

/// How many entries get their size and time noted. Of the folders beside them, only the names in each are.
const MAX_DETAILED: usize = 3000;
/// A folder with more entries is not listed.
const MAX_NAMED: usize = 20_000;

pub struct Outline<'a> {
    scan: &'a Scan<'a>,
    class: Class,
    room: usize,
    /// For the cache.
    pub learnt: Vec<(Stamp, ObjectId)>,
}

impl<'a> Outline<'a> {
    pub fn new(scan: &'a Scan, class: Class) -> Self {
        Self { scan, class, room: MAX_DETAILED, learnt: Vec::new() }
    }

    pub fn of(&mut self, folder: &Path) -> Result<ObjectId> {
        // Tools replace what is in their caches all the time.
        if is_cache(folder) { Ok(ObjectId::NONE) } else { self.list(folder, None) }
    }

    fn list(&mut self, folder: &Path, stamp: Option<Stamp>) -> Result<ObjectId> {
        let cached = if self.room == 0 { self.scan.stamps.get(stamp) } else { None };
        let id = match cached {
            Some(id) => id,
            None => match names_in(folder) {
                Some(names) if names.len() < self.room => return self.detail(folder, &names),
                Some(names) => {
                    self.room = 0;
                    let entries = names
                        .iter()
                        .map(|name| (name.as_os_str(), Node::bare(Kind::Unknown, self.class)));
                    tree::write(&self.scan.store.objects, entries.collect())?
                }
                None => ObjectId::NONE,
            },
        };
        self.learnt.extend(stamp.map(|stamp| (stamp, id)));
        Ok(id)
    }

    fn detail(&mut self, folder: &Path, names: &[OsString]) -> Result<ObjectId> {
        self.room -= names.len();
        let mut entries = Vec::with_capacity(names.len());
        for name in names {
            let path = folder.join(name);
            let Ok(found) = fs::symlink_metadata(&path) else { continue };
            let Some(mut node) = Node::of(&found, self.class) else { continue };
            // Such as `node_modules/.cache`, whose content comes and goes.
            if name.as_encoded_bytes().starts_with(b".") {
                node = Node::bare(Kind::Unknown, self.class);
            } else if found.is_dir() {
                node.kind = Kind::LargeFolder;
                node.id = self.list(&path, Stamp::of(name, &found, self.scan.started))?;
            } else {
                node.kind = Kind::LargeFile;
            }
            entries.push((name.as_os_str(), node));
        }
        tree::write(&self.scan.store.objects, entries)
    }
}

/// Sorted, so that each snapshot spends its room on the same entries.
fn names_in(folder: &Path) -> Option<Vec<OsString>> {
    let entries = fs::read_dir(folder).ok()?.flatten().take(MAX_NAMED + 1);
    let mut names: Vec<OsString> =
        entries.map(|entry| entry.file_name()).filter(|name| name != "__pycache__").collect();
    names.sort_unstable();
    (names.len() < MAX_NAMED).then_some(names)
}
