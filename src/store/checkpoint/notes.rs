//! What a snapshot knows beside its files: where each HEAD was, and what was too large.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use serde::{Deserialize, Serialize};

use super::node::{Class, Kind, Node};
use super::objects::{ObjectId, Objects};
use super::{Store, tree};
use crate::error::Result;
use crate::git::Head;
use crate::text;

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    /// By the repository's folder, which is empty for the project's own.
    pub heads: BTreeMap<String, Head>,
    /// The project's files and folders that were too large to save. A folder's name ends in `/`.
    pub left_out: Vec<String>,
}

impl Notes {
    pub fn left_out_folders(&self) -> impl Iterator<Item = &String> {
        self.left_out.iter().filter(|name| name.ends_with('/'))
    }

    /// Its entry in the top tree, under a name that no file can have.
    pub(super) fn save(&self, objects: &Objects) -> Result<(&'static OsStr, Node)> {
        let id = objects.put(text::to_json(self).as_bytes())?;
        Ok((OsStr::new("/"), Node { id, ..Node::bare(Kind::Notes, Class::Git) }))
    }
}

impl Store {
    /// A snapshot of version 1 has empty ones.
    pub fn notes(&self, snapshot: ObjectId) -> Result<Notes> {
        let entries = tree::read(&self.objects, Some(snapshot))?;
        let Some((_, node)) = entries.iter().find(|(_, node)| node.kind == Kind::Notes) else {
            return Ok(Notes::default());
        };
        serde_json::from_slice(&self.objects.get(node.id)?)
            .map_err(|cause| self.objects.unreadable(node.id, &cause.into()))
    }
}
