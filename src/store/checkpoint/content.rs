//! What one path holds, by value, so that it can outlive the store that it came from.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::merge::merge_lines;
use super::node::{Change, Class, Kind, Node, same};
use super::{ObjectId, Store, platform, tree};
use crate::error::Result;
use crate::text;

const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Content {
    /// Nothing, or a folder.
    Absent,
    File {
        #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
        bytes: Vec<u8>,
        is_executable: bool,
    },
    Link {
        #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
        target: Vec<u8>,
    },
    /// Too large to hold, or unreadable.
    Unread { size: u64, modified: i64 },
}

impl Content {
    pub fn on_disk(path: &Path) -> Self {
        Self::on_disk_up_to(path, MAX_BYTES)
    }

    /// What a program that opens `path` would read.
    pub fn through_links(path: &Path) -> Self {
        path.canonicalize().map_or(Self::Absent, |real| Self::on_disk(&real))
    }

    pub fn on_disk_up_to(path: &Path, limit: u64) -> Self {
        let node = path.symlink_metadata().ok().and_then(|found| Node::of(&found, Class::Project));
        let Some(node) = node.filter(|node| node.is_leaf()) else { return Self::Absent };
        let bytes = match node.kind {
            Kind::Symlink => {
                fs::read_link(path).ok().map(|target| target.into_os_string().into_encoded_bytes())
            }
            _ if node.size > limit => None,
            _ => fs::read(path).ok(),
        };
        Self::of(node, bytes)
    }

    fn of(node: Node, bytes: Option<Vec<u8>>) -> Self {
        match bytes {
            Some(target) if node.kind == Kind::Symlink => Self::Link { target },
            Some(bytes) => Self::File { bytes, is_executable: node.permissions & 0o100 != 0 },
            None => Self::Unread { size: node.size, modified: node.modified },
        }
    }

    /// `None` unless it is a file of text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::File { bytes, .. } if !text::is_binary(bytes) => Some(text::decode(bytes)),
            _ => None,
        }
    }

    /// This file, with other text in it.
    #[must_use]
    pub fn with_text(&self, text: String) -> Self {
        let is_executable = matches!(self, Self::File { is_executable: true, .. });
        Self::File { bytes: text.into_bytes(), is_executable }
    }

    /// This, with the change `from` one content `to` another made in it. `None` on a conflict.
    pub fn with_change(&self, from: &Self, to: &Self) -> Option<Self> {
        match (from, self, to) {
            _ if self == from || self == to => Some(to.clone()),
            _ if from == to => Some(self.clone()),
            (
                Self::File { bytes: base, .. },
                Self::File { bytes: ours, .. },
                Self::File { bytes: theirs, is_executable },
            ) if ![base, ours, theirs].iter().any(|bytes| text::is_binary(bytes)) => {
                let bytes = merge_lines(base, ours, theirs)?;
                Some(Self::File { bytes, is_executable: *is_executable })
            }
            _ => None,
        }
    }

    /// Puts it at `path` in the throwaway folder `top`, in place of whatever is in the way. It follows no link.
    pub fn put_in(&self, top: &Path, path: &Path) -> std::io::Result<()> {
        let mut full = top.to_owned();
        for part in path.parent().into_iter().flatten() {
            full.push(part);
            if full.is_symlink() || !full.is_dir() {
                if *self == Self::Absent {
                    return Ok(());
                }
                let _ = fs::remove_file(&full);
                fs::create_dir(&full)?;
            }
        }
        let full = top.join(path);
        let _ = fs::remove_file(&full).or_else(|_| fs::remove_dir_all(&full));
        match self {
            Self::Absent => {
                // Python imports an empty folder as a package.
                for folder in full.ancestors().skip(1).take_while(|folder| *folder != top) {
                    let _ = fs::remove_dir(folder);
                }
                Ok(())
            }
            Self::File { bytes, is_executable } => {
                fs::write(&full, bytes)?;
                // The file system's own clock is coarse, and Make must see this as newer than what was built.
                fs::File::options().write(true).open(&full)?.set_modified(SystemTime::now())?;
                platform::set_permissions(&full, if *is_executable { 0o755 } else { 0o644 })
            }
            Self::Link { target } => platform::symlink(platform::name_from(target), &full),
            Self::Unread { .. } => Err(std::io::ErrorKind::FileTooLarge.into()),
        }
    }
}

impl Store {
    pub fn content(&self, node: Option<Node>) -> Result<Content> {
        let Some(node) = node.filter(|node| node.kind != Kind::Folder) else {
            return Ok(Content::Absent);
        };
        if !node.is_leaf() {
            return Ok(Content::of(node, None));
        }
        let (length, mut reader) = self.objects.open(node.id)?;
        if length > MAX_BYTES {
            return Ok(Content::of(node, None));
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|cause| self.objects.unreadable(node.id, &cause))?;
        Ok(Content::of(node, Some(bytes)))
    }

    /// Like `changes_with_ignored`, with the files that are too large to save or cannot be read.
    pub fn changes_with_large(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        let is_file = |node: &Node| !matches!(node.kind, Kind::Folder | Kind::LargeFolder);
        let all = tree::differences(&self.objects, Some(from), Some(to))?.into_iter();
        let of_files = all.filter(|change| change.class() != Class::Git).map(|change| Change {
            old: change.old.filter(is_file),
            new: change.new.filter(is_file),
            path: change.path,
        });
        Ok(of_files.filter(|change| !same(change.old, change.new)).collect())
    }

    pub fn project_files(&self, tree: ObjectId) -> Result<Vec<PathBuf>> {
        let all = tree::differences(&self.objects, None, Some(tree))?.into_iter();
        let files = all.filter_map(Change::of_files).filter(Change::is_of_project);
        Ok(files.map(|change| change.path).collect())
    }
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> std::result::Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'a, D: Deserializer<'a>>(from: D) -> std::result::Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(from)?).map_err(serde::de::Error::custom)
}
