//! Trees: a folder's nodes as one object. Reading, comparing and editing them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::node::{Change, Class, Identity, Kind, Node, same};
use super::objects::{ObjectId, Objects};
use super::platform;
use crate::error::Result;

/// A tree of version 1 starts with a digit, or is empty.
const VERSION: u8 = 2;

pub fn write(objects: &Objects, mut entries: Vec<(&OsStr, Node)>) -> Result<ObjectId> {
    entries.sort_unstable_by_key(|(name, _)| name.as_encoded_bytes());
    let mut bytes = Vec::with_capacity(1 + entries.len() * 96);
    bytes.push(VERSION);
    for (name, node) in entries {
        bytes.extend_from_slice(&[node.kind as u8, node.class as u8]);
        bytes.extend_from_slice(&(node.permissions as u16).to_le_bytes());
        bytes.extend_from_slice(&node.id.0);
        bytes.extend_from_slice(&node.size.to_le_bytes());
        bytes.extend_from_slice(&node.modified.to_le_bytes());
        bytes.extend_from_slice(&node.identity.inode.to_le_bytes());
        bytes.extend_from_slice(&node.identity.born.to_le_bytes());
        bytes.extend_from_slice(name.as_encoded_bytes());
        bytes.push(0);
    }
    objects.put(&bytes)
}

/// With no tree, there are no entries.
pub fn read(objects: &Objects, tree: Option<ObjectId>) -> Result<Vec<(OsString, Node)>> {
    let Some(tree) = tree else { return Ok(Vec::new()) };
    let bytes = objects.get(tree)?;
    let (mut rest, is_current) = match bytes.strip_prefix(&[VERSION]) {
        Some(entries) => (entries, true),
        None => (bytes.as_slice(), false),
    };
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let entry = if is_current { take_entry(&mut rest) } else { take_git_entry(&mut rest) };
        let damaged = || objects.unreadable(tree, &std::io::ErrorKind::InvalidData.into());
        entries.push(entry.ok_or_else(damaged)?);
    }
    Ok(entries)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_until<'a>(rest: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let taken = rest.split_off(..rest.iter().position(|byte| *byte == end)?);
    rest.split_off_first();
    taken
}

fn take_entry(rest: &mut &[u8]) -> Option<(OsString, Node)> {
    use Kind::{File, Folder, LargeFile, LargeFolder, Notes, Symlink, Unknown};
    let [kind, class] = take(rest)?.map(usize::from);
    let node = Node {
        kind: *[File, Symlink, Folder, LargeFile, LargeFolder, Unknown, Notes].get(kind)?,
        class: *[Class::Project, Class::Ignored, Class::Git].get(class)?,
        permissions: u16::from_le_bytes(take(rest)?).into(),
        id: ObjectId(take(rest)?),
        size: u64::from_le_bytes(take(rest)?),
        modified: i64::from_le_bytes(take(rest)?),
        identity: Identity {
            inode: u64::from_le_bytes(take(rest)?),
            born: i64::from_le_bytes(take(rest)?),
        },
    };
    Some((platform::name_from(take_until(rest, 0)?), node))
}

/// Version 1 is git's format, with gitlinks for what it did not cover.
fn take_git_entry(rest: &mut &[u8]) -> Option<(OsString, Node)> {
    let mode = u32::from_str_radix(str::from_utf8(take_until(rest, b' ')?).ok()?, 8).ok()?;
    let name = platform::name_from(take_until(rest, 0)?);
    let id = ObjectId(take(rest)?);
    let kind = match mode & 0o170_000 {
        0o100_000 => Kind::File,
        0o120_000 => Kind::Symlink,
        0o040_000 => Kind::Folder,
        _ => return Some((name, Node::bare(Kind::Unknown, Class::Ignored))),
    };
    Some((name, Node { permissions: mode & 0o7777, id, ..Node::bare(kind, Class::Project) }))
}

/// The entries of two trees that are not identical, last name first.
pub fn compare(objects: &Objects, at: &Path, trees: [Option<ObjectId>; 2]) -> Result<Vec<Change>> {
    if trees[0] == trees[1] {
        return Ok(Vec::new());
    }
    let mut children = BTreeMap::<OsString, [Option<Node>; 2]>::new();
    let mut notes = 0;
    for (side, tree) in trees.into_iter().enumerate() {
        for (name, child) in read(objects, tree)? {
            if child.kind == Kind::Notes {
                notes += 1;
            } else {
                children.entry(name).or_default()[side] = Some(child);
            }
        }
    }
    // The other is a snapshot of version 1, which has no notes and does not say whether there was a `.git`.
    if notes == 1 && trees.iter().all(Option::is_some) {
        children.remove(OsStr::new(".git"));
    }
    let differing = children.into_iter().rev().filter(|(_, [old, new])| old != new);
    Ok(differing.map(|(name, [old, new])| Change { path: at.join(name), old, new }).collect())
}

/// Every path whose node is not identical, a folder before what it holds.
/// Nothing is listed below an unsaved path or a `.git`.
pub fn walk(
    objects: &Objects,
    from: Option<ObjectId>,
    to: Option<ObjectId>,
) -> Result<Vec<Change>> {
    let mut found = Vec::new();
    let mut pending = compare(objects, Path::new(""), [from, to])?;
    while let Some(change) = pending.pop() {
        if !change.is_unsaved() {
            let trees = [change.old, change.new].map(subtree);
            pending.extend(compare(objects, &change.path, trees)?);
        }
        found.push(change);
    }
    Ok(found)
}

/// Like `walk`, without the paths that are the `same`.
pub fn differences(
    objects: &Objects,
    from: Option<ObjectId>,
    to: Option<ObjectId>,
) -> Result<Vec<Change>> {
    let mut found = walk(objects, from, to)?;
    found.retain(|change| !same(change.old, change.new));
    Ok(found)
}

fn subtree(node: Option<Node>) -> Option<ObjectId> {
    node.filter(|node| node.is_folder())?.listing()
}

pub fn lookup(objects: &Objects, tree: ObjectId, path: &Path) -> Result<Option<Node>> {
    let mut found = Some(Node { id: tree, ..Node::bare(Kind::Folder, Class::Project) });
    for part in path {
        let entries = read(objects, subtree(found))?;
        found = entries.into_iter().find(|(name, _)| name == part).map(|(_, node)| node);
    }
    Ok(found)
}

pub enum Edit {
    /// Sets the node, with all that it holds.
    Put(Option<Node>),
    /// Makes a folder, or sets its mode. What is in it stays.
    Folder(Node),
    RemoveIfEmpty,
}

/// The tree that `edits` make of `tree`.
pub fn edit(
    objects: &Objects,
    tree: ObjectId,
    edits: &BTreeMap<PathBuf, Edit>,
) -> Result<ObjectId> {
    let edits: Vec<(Vec<&OsStr>, &Edit)> =
        edits.iter().map(|(path, edit)| (path.iter().collect(), edit)).collect();
    Ok(edit_level(objects, Some(tree), &edits, 0)?.0)
}

/// Also returns whether the new tree is empty. `edits` are sorted, and agree in their first `depth` parts.
fn edit_level(
    objects: &Objects,
    tree: Option<ObjectId>,
    edits: &[(Vec<&OsStr>, &Edit)],
    depth: usize,
) -> Result<(ObjectId, bool)> {
    let mut entries: BTreeMap<OsString, Node> = read(objects, tree)?.into_iter().collect();
    for group in edits.chunk_by(|(one, _), (other, _)| one[depth] == other[depth]) {
        let (parts, first) = &group[0];
        let name = parts[depth];
        let (own, inner) =
            if parts.len() == depth + 1 { (Some(*first), &group[1..]) } else { (None, group) };
        let old = entries.remove(name);
        let folder = match own {
            Some(Edit::Put(node)) => {
                entries.extend(node.map(|node| (name.to_owned(), node)));
                continue;
            }
            Some(Edit::Folder(folder)) => *folder,
            // The user has deleted the folder that a file goes back into.
            Some(Edit::RemoveIfEmpty) | None => old
                .unwrap_or(Node { permissions: 0o755, ..Node::bare(Kind::Folder, Class::Project) }),
        };
        let (id, is_empty) = edit_level(objects, subtree(old), inner, depth + 1)?;
        if !(is_empty && matches!(own, Some(Edit::RemoveIfEmpty))) {
            entries.insert(name.to_owned(), Node { id, ..folder });
        }
    }
    let listed = entries.iter().map(|(name, node)| (name.as_os_str(), *node)).collect();
    Ok((write(objects, listed)?, entries.is_empty()))
}
