//! What a snapshot knows of one path, and how two snapshots differ there.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::objects::ObjectId;
use super::platform;
use crate::event::ChangeKind;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File = 0,
    Symlink = 1,
    Folder = 2,
    /// Too large to save.
    LargeFile = 3,
    /// Too large to save. Its id is a tree of what lies at its top.
    LargeFolder = 4,
    /// Only its name is known: it is unreadable, or lies in a large folder.
    Unknown = 5,
    /// Not a path: the snapshot's `Notes`.
    Notes = 6,
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Project = 0,
    /// Git ignores it, so its content may be secret.
    Ignored = 1,
    /// A repository's `.git`, which is restored whole when it is gone and is never edited.
    Git = 2,
}

/// Tells one file from another across a rename. Either part is 0 where the system does not give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub inode: u64,
    /// In nanoseconds since the epoch.
    pub born: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub(super) kind: Kind,
    pub(super) class: Class,
    pub(super) permissions: u32,
    pub(super) id: ObjectId,
    /// 0 for a folder, as is `modified`.
    pub(super) size: u64,
    pub(super) modified: i64,
    pub(super) identity: Identity,
}

impl Node {
    pub(super) fn bare(kind: Kind, class: Class) -> Self {
        Self {
            kind,
            class,
            permissions: 0,
            id: ObjectId::NONE,
            size: 0,
            modified: 0,
            identity: Identity::default(),
        }
    }

    /// With no content yet. `None` for a socket, pipe or device, which holds nothing to lose.
    pub(super) fn of(found: &Metadata, class: Class) -> Option<Self> {
        let identity = Identity {
            inode: platform::inode(found),
            born: platform::nanoseconds(found.created()),
        };
        let permissions = platform::permissions(found);
        if found.is_dir() {
            return Some(Self { permissions, identity, ..Self::bare(Kind::Folder, class) });
        }
        let size = found.len();
        let modified = platform::nanoseconds(found.modified());
        let file = Self { size, modified, identity, ..Self::bare(Kind::File, class) };
        if found.is_symlink() {
            return Some(Self { kind: Kind::Symlink, ..file });
        }
        found.is_file().then_some(Self { permissions, ..file })
    }

    pub(super) fn is_unsaved(self) -> bool {
        matches!(self.kind, Kind::LargeFile | Kind::LargeFolder | Kind::Unknown)
    }

    /// A folder whose entries are compared and restored one by one.
    pub(super) fn is_folder(self) -> bool {
        self.kind == Kind::Folder && self.class != Class::Git
    }

    /// An ignored folder of which not even an outline is kept.
    pub(super) fn is_cache(self) -> bool {
        self.kind == Kind::LargeFolder && self.class == Class::Ignored && self.listing().is_none()
    }

    /// A saved file or symlink.
    pub(super) fn is_leaf(self) -> bool {
        matches!(self.kind, Kind::File | Kind::Symlink)
    }

    /// The tree of its entries, whether they are saved or only named.
    pub(super) fn listing(self) -> Option<ObjectId> {
        let is_listed = matches!(self.kind, Kind::Folder | Kind::LargeFolder);
        (is_listed && self.id != ObjectId::NONE).then_some(self.id)
    }

    /// Whether both are one file or folder on disk, and a file was not written to between them.
    pub(super) fn is_itself(self, other: Self) -> bool {
        (self.identity, self.size, self.modified) == (other.identity, other.size, other.modified)
    }
}

/// Equality that ignores times, ignore rules and the contents of folders.
pub fn same(one: Option<Node>, other: Option<Node>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one == other };
    if one.is_leaf() || other.is_leaf() {
        return (one.kind, one.permissions, one.id) == (other.kind, other.permissions, other.id);
    }
    if one.is_folder() && other.is_folder() {
        return one.permissions == other.permissions;
    }
    // A `.git` that has grown too large is still the same repository.
    (one.kind == other.kind || one.class == Class::Git) && one.is_itself(other)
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

    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// With a `/` at the end of a folder's.
    pub fn shown_name(&self) -> String {
        let is_folder =
            self.sides().all(|node| matches!(node.kind, Kind::Folder | Kind::LargeFolder));
        if is_folder { self.name() + "/" } else { self.name() }
    }

    /// Whether it ends where it began.
    pub fn is_void(&self) -> bool {
        same(self.old, self.new)
    }

    /// The change back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), old: self.new, new: self.old }
    }

    /// A file that the turn itself began to ignore, or stopped ignoring, is what it was before.
    pub(super) fn class(&self) -> Class {
        self.old.or(self.new).map_or(Class::Project, |node| node.class)
    }

    pub fn is_ignored(&self) -> bool {
        self.class() == Class::Ignored
    }

    pub fn is_of_project(&self) -> bool {
        self.class() == Class::Project
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = Node> + use<> {
        [self.old, self.new].into_iter().flatten()
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.sides().any(Node::is_unsaved)
    }

    /// The change as far as it concerns a saved file or symlink.
    pub(super) fn of_files(self) -> Option<Self> {
        if self.is_unsaved() || self.class() == Class::Git {
            return None;
        }
        let [old, new] = [self.old, self.new].map(|side| side.filter(|node| node.is_leaf()));
        (!same(old, new)).then_some(Self { path: self.path, old, new })
    }
}

/// The path as text, with `/` between its parts.
pub fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
