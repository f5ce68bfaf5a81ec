//! Turns a scan into objects, reading only the files whose stamp is new.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::node::{Class, Kind, Node, name_of};
use super::notes::Notes;
use super::objects::ObjectId;
use super::outline::Outline;
use super::scan::{Entry, Folder, FolderState, Scan, StillCovered, in_parallel};
use super::stamps::{Stamp, Stamps};
use super::unlock::Unlocked;
use super::{Store, tree};
use crate::error::{Error, Result};
use crate::{files, git};

type Learnt = Vec<(Stamp, ObjectId)>;

pub fn capture(store: &Store, still_covered: &StillCovered) -> Result<ObjectId> {
    store.objects.prepare()?;
    if store.objects.is_writable() {
        files::create_private_folder(&store.folder)?;
    }
    let stamps = Stamps::load(&store.folder, &store.objects);
    let unlocked = Unlocked::default();
    let started = jiff::Timestamp::now().as_nanosecond();
    let scan = Scan { store, stamps: &stamps, still_covered, unlocked: &unlocked, started };
    let mut folders = scan.run()?;
    let mut learnt = fill_in(&scan, &mut folders)?;
    store.stop_if_abandoned()?;
    let root = save_trees(store, &folders, &mut learnt)?;
    store.objects.commit()?;
    stamps.update(store, root, &learnt);
    Ok(root)
}

/// Saves the files that the cache does not know, and the outlines of large folders.
fn fill_in(scan: &Scan, folders: &mut [Folder]) -> Result<Learnt> {
    let mut wanted = Vec::new();
    for (at, folder) in folders.iter().enumerate() {
        for (place, Entry { node, .. }) in folder.entries.iter().enumerate() {
            let is_outlined = node.kind == Kind::LargeFolder && node.class != Class::Git;
            if is_outlined || (node.is_leaf() && node.id == ObjectId::NONE) {
                wanted.push((at, place));
            }
        }
    }
    let saved = in_parallel(&wanted, |&(at, place)| {
        scan.store.stop_if_abandoned()?;
        let Entry { name, node, .. } = &folders[at].entries[place];
        let path = folders[at].path.join(name);
        if node.is_leaf() {
            return Ok((save_leaf(scan, &path, *node)?, Learnt::new()));
        }
        let mut outline = Outline::new(scan, node.class);
        Ok((Some(outline.of(&scan.store.workspace.join(path))?), outline.learnt))
    })?;
    let mut all = Learnt::new();
    for ((at, place), (id, learnt)) in wanted.into_iter().zip(saved) {
        let node = &mut folders[at].entries[place].node;
        match id {
            Some(id) => node.id = id,
            None => node.kind = Kind::Unknown,
        }
        all.extend(learnt);
    }
    Ok(all)
}

/// `None` if it cannot be read, or has gone or shrunk since the scan.
fn save_leaf(scan: &Scan, path: &Path, node: Node) -> Result<Option<ObjectId>> {
    let store = scan.store;
    let full = store.workspace.join(path);
    if node.kind == Kind::Symlink {
        let Ok(target) = fs::read_link(full) else { return Ok(None) };
        return store.objects.put(target.as_os_str().as_encoded_bytes()).map(Some);
    }
    let Ok(file) = scan.opening(path, || File::open(&full)) else { return Ok(None) };
    store.objects.put_file(node.size, UntilAbandoned { file, store })
}

/// Walks the folders backwards, so that a tree's subtrees exist.
fn save_trees(store: &Store, folders: &[Folder], learnt: &mut Learnt) -> Result<ObjectId> {
    let mut trees = vec![None; folders.len()];
    for (at, folder) in folders.iter().enumerate().rev() {
        if folder.state != FolderState::Listed {
            continue;
        }
        let mut entries = Vec::with_capacity(folder.entries.len() + 1);
        for Entry { name, node, stamp, folder: inner, .. } in &folder.entries {
            let node = match inner.map(|inner| trees[inner]) {
                Some(Some(id)) => Node { id, ..*node },
                Some(None) => Node { kind: Kind::Unknown, ..*node },
                None => *node,
            };
            let stamp = match node.kind {
                Kind::File | Kind::Symlink => *stamp,
                Kind::LargeFolder => store.limits.mark_as_large(*stamp, node.class),
                _ => None,
            };
            learnt.extend(stamp.map(|stamp| (stamp, node.id)));
            entries.push((name.as_os_str(), node));
        }
        if at == 0 {
            entries.push(notes(store, folders).save(&store.objects)?);
        }
        trees[at] = Some(tree::write(&store.objects, entries)?);
    }
    let unreadable = || Error::io("read", &store.workspace, &ErrorKind::NotFound.into());
    trees[0].ok_or_else(unreadable)
}

fn notes(store: &Store, folders: &[Folder]) -> Notes {
    let mut notes = Notes::default();
    notes.repositories.extend(git::Refs::of(&store.project_root).map(|refs| (String::new(), refs)));
    for folder in folders {
        if folder.is_repository && !folder.path.as_os_str().is_empty() {
            let refs = git::Refs::of(&store.workspace.join(&folder.path));
            notes.repositories.extend(refs.map(|refs| (name_of(&folder.path), refs)));
        }
        if folder.is_partial() {
            notes.left_out.push(name_of(&folder.path) + "/");
        }
        for entry in folder.entries.iter().filter(|entry| entry.node.class == Class::Project) {
            let name = || name_of(&folder.path.join(&entry.name));
            match entry.node.kind {
                Kind::LargeFile => notes.left_out.push(name()),
                Kind::LargeFolder => notes.left_out.push(name() + "/"),
                _ => {}
            }
        }
    }
    notes.left_out.sort();
    notes
}

/// Ends early once the snapshot is abandoned.
struct UntilAbandoned<'a> {
    file: File,
    store: &'a Store,
}

impl Read for UntilAbandoned<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.store.abandoned.is_cancelled() { Ok(0) } else { self.file.read(buffer) }
    }
}
