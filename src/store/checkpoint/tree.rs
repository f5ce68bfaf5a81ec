//! Git trees, which here also hold exact modes, empty folders and marks for what is not covered.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::objects::{ObjectId, ObjectKind, Objects};
use super::platform;
use crate::error::Result;
use crate::event::ChangeKind;

pub const FILE: u32 = 0o100_000;
pub const FOLDER: u32 = 0o040_000;
pub const SYMLINK: u32 = 0o120_000;
/// Git's mode for a submodule, whose id it does not look up.
const UNCOVERED: u32 = 0o160_000;
const TYPE_BITS: u32 = 0o170_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub(super) mode: u32,
    pub(super) id: ObjectId,
}

impl Node {
    pub(super) const IGNORED: Self = Self { mode: UNCOVERED, id: ObjectId([0x11; 32]) };
    /// A nested repository, a device or something unreadable.
    pub(super) const FOREIGN: Self = Self { mode: UNCOVERED, id: ObjectId([0x22; 32]) };

    pub(super) fn is(self, kind: u32) -> bool {
        self.mode & TYPE_BITS == kind
    }

    pub(super) fn is_uncovered(self) -> bool {
        self.is(UNCOVERED)
    }

    pub(super) fn permissions(self) -> u32 {
        self.mode & !TYPE_BITS
    }

    fn subtree(self) -> Option<ObjectId> {
        self.is(FOLDER).then_some(self.id)
    }
}

/// Equality that ignores the contents of folders.
pub fn same(one: Option<Node>, other: Option<Node>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) if one.is(FOLDER) => one.mode == other.mode,
        _ => one == other,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// Relative to the workspace.
    pub path: PathBuf,
    pub old: Option<Node>,
    pub new: Option<Node>,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (self.old, self.new) {
            (None, _) => ChangeKind::Add,
            (_, None) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        }
    }

    /// The path as text, with `/` between its parts.
    pub fn name(&self) -> String {
        self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub(super) fn is_uncovered(&self) -> bool {
        [self.old, self.new].into_iter().flatten().any(Node::is_uncovered)
    }

    /// The change as far as it concerns a covered file or symlink.
    pub fn of_files(self) -> Option<Self> {
        let [old, new] = [self.old, self.new].map(|side| side.filter(|node| !node.is(FOLDER)));
        (old != new && !self.is_uncovered()).then_some(Self { path: self.path, old, new })
    }
}

pub fn write(objects: &Objects, mut entries: Vec<(&OsStr, Node)>) -> Result<ObjectId> {
    // Git sorts a folder as if its name ended in a slash.
    entries.sort_unstable_by(|(one, one_node), (other, other_node)| {
        let one = one.as_encoded_bytes();
        let other = other.as_encoded_bytes();
        let shared = one.len().min(other.len());
        let next = |name: &[u8], node: &Node| {
            name.get(shared).copied().or(node.is(FOLDER).then_some(b'/'))
        };
        one[..shared]
            .cmp(&other[..shared])
            .then_with(|| next(one, one_node).cmp(&next(other, other_node)))
    });
    let mut bytes = Vec::with_capacity(entries.len() * 64);
    for (name, node) in entries {
        let _ = write!(bytes, "{:o} ", node.mode);
        bytes.extend_from_slice(name.as_encoded_bytes());
        bytes.push(0);
        bytes.extend_from_slice(&node.id.0);
    }
    objects.put(ObjectKind::Tree, &bytes)
}

pub fn read(objects: &Objects, tree: ObjectId) -> Result<Vec<(OsString, Node)>> {
    let bytes = objects.get(tree)?;
    let mut rest = bytes.as_slice();
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let damaged = || objects.unreadable(tree, &std::io::ErrorKind::InvalidData.into());
        entries.push(take_entry(&mut rest).ok_or_else(damaged)?);
    }
    Ok(entries)
}

fn take_entry(rest: &mut &[u8]) -> Option<(OsString, Node)> {
    let (text, after) = rest.split_at(rest.iter().position(|byte| *byte == 0)?);
    let (mode, name) = text.split_at(text.iter().position(|byte| *byte == b' ')?);
    let (id, after) = after[1..].split_first_chunk()?;
    *rest = after;
    let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
    Some((platform::name_from(&name[1..]), Node { mode, id: ObjectId(*id) }))
}

/// Every path that differs, a folder before what it holds. Nothing is listed below an uncovered path.
pub fn differences(
    objects: &Objects,
    from: Option<ObjectId>,
    to: Option<ObjectId>,
) -> Result<Vec<Change>> {
    let [old, new] = [from, to].map(|tree| tree.map(|id| Node { mode: FOLDER, id }));
    let mut found = Vec::new();
    let mut pending = vec![Change { path: PathBuf::new(), old, new }];
    while let Some(change) = pending.pop() {
        let mut children = BTreeMap::<OsString, [Option<Node>; 2]>::new();
        for (side, node) in [change.old, change.new].into_iter().enumerate() {
            if let Some(tree) = node.and_then(Node::subtree)
                && !change.is_uncovered()
            {
                for (name, child) in read(objects, tree)? {
                    children.entry(name).or_default()[side] = Some(child);
                }
            }
        }
        let differing = children.into_iter().rev().filter(|(_, [old, new])| old != new);
        pending.extend(differing.map(|(name, [old, new])| Change {
            path: change.path.join(name),
            old,
            new,
        }));
        if !same(change.old, change.new) && !change.path.as_os_str().is_empty() {
            found.push(change);
        }
    }
    Ok(found)
}

/// What `earlier` covers, and `later` ignores or takes for another repository.
pub fn newly_hidden(objects: &Objects, earlier: ObjectId, later: ObjectId) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for Change { path, old, new } in differences(objects, Some(earlier), Some(later))? {
        if let Some(old) =
            old.filter(|old| !old.is_uncovered() && new.is_some_and(Node::is_uncovered))
        {
            let inside = differences(objects, None, old.subtree())?;
            let covered = inside.iter().filter(|inner| !inner.is_uncovered());
            paths.extend(covered.map(|inner| path.join(&inner.path)));
            paths.push(path);
        }
    }
    Ok(paths)
}

pub fn lookup(objects: &Objects, tree: ObjectId, path: &Path) -> Result<Option<Node>> {
    let mut found = Some(Node { mode: FOLDER, id: tree });
    for part in path {
        let Some(tree) = found.and_then(Node::subtree) else { return Ok(None) };
        found =
            read(objects, tree)?.into_iter().find(|(name, _)| name == part).map(|entry| entry.1);
    }
    Ok(found.filter(|node| !node.is_uncovered()))
}
