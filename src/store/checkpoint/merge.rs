//! What one path should hold, when it has been edited since the change that is to be repeated on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::node::{Change, Kind, Node, same};
use super::{ObjectId, Store};
use crate::error::Result;

/// The files that SQLite keeps beside a database. They are of use only all together.
const DATABASE_PARTS: [&str; 2] = ["-wal", "-journal"];

impl Store {
    /// What the path should hold, or `None` on a conflict.
    pub(super) fn resolve(
        &self,
        change: &Change,
        current: Option<Node>,
    ) -> Result<Option<Option<Node>>> {
        let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
        if current.is_some_and(Node::is_unsaved) {
            return Ok(None);
        }
        // A restore that was killed has removed one kind and not made the other, or the user has cleared the way.
        let is_cleared = current.is_none()
            && change.old.zip(change.new).is_some_and(|(old, new)| old.kind != new.kind);
        if same(current, change.old) || same(current, change.new) || is_cleared {
            return Ok(Some(change.new));
        }
        if (is_folder(current) && is_folder(change.new))
            || (is_folder(change.old) && change.new.is_none())
        {
            return Ok(Some(current));
        }
        let [Some(base), Some(ours), Some(theirs)] = [change.old, current, change.new]
            .map(|node| node.filter(|node| node.kind == Kind::File))
        else {
            return Ok(None);
        };
        let id = match either(base.id, ours.id, theirs.id) {
            Some(id) => Some(id),
            None => self.merge([base, ours, theirs])?,
        };
        let permissions = either(base.permissions, ours.permissions, theirs.permissions);
        Ok(id.zip(permissions).map(|(id, permissions)| Some(Node { id, permissions, ..ours })))
    }

    fn merge(&self, sides: [Node; 3]) -> Result<Option<ObjectId>> {
        let [base, ours, theirs] = sides.map(|node| self.text_bytes(Some(node)));
        let (Some(base), Some(ours), Some(theirs)) = (base?, ours?, theirs?) else {
            return Ok(None);
        };
        let Some(bytes) = merge_lines(&base, &ours, &theirs) else { return Ok(None) };
        self.objects.put_file(bytes.len() as u64, bytes.as_slice())
    }
}

/// `None` on a conflict.
pub fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    // One character for each byte, so that text in any encoding merges.
    let [base, ours, theirs] =
        [base, ours, theirs].map(|bytes| bytes.iter().copied().map(char::from).collect::<String>());
    let merge = similar::TextMerge::from_lines(&base, &ours, &theirs);
    let mut merged = Vec::new();
    if merge.is_conflicted() || merge.to_writer(&mut merged).is_err() {
        return None;
    }
    Some(String::from_utf8_lossy(&merged).chars().map(|c| c as u8).collect())
}

/// Whether this is a part of a database, another part of which has changed since.
pub fn is_database_in_use(
    change: &Change,
    current: Option<Node>,
    drift: &BTreeMap<PathBuf, Option<Node>>,
) -> bool {
    if drift.is_empty() || same(current, change.new) {
        return false;
    }
    let Some(path) = change.path.to_str() else { return false };
    let database = DATABASE_PARTS.iter().find_map(|part| path.strip_suffix(part)).unwrap_or(path);
    let parts = DATABASE_PARTS.iter().chain(&[""]).map(|part| format!("{database}{part}"));
    parts.filter(|part| part != path).any(|part| drift.contains_key(Path::new(&part)))
}

/// A three-way merge of one value.
fn either<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == base {
        Some(theirs)
    } else if theirs == base || theirs == ours {
        Some(ours)
    } else {
        None
    }
}
