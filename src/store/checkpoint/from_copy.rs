//! Work from a scratch copy, which must not lead back to that copy once it is in the workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::node::Node;
use super::tree::{self, Edit};
use super::{Content, ObjectId, Store, platform};
use crate::error::Result;

pub struct Returned {
    /// With each new link into the copy pointed at the workspace.
    pub tree: ObjectId,
    /// The files that have gained the copy's path in their text.
    pub naming_the_copy: Vec<PathBuf>,
}

impl Store {
    /// In the workspace's store, for the change from `base` to `result` in `copy`.
    pub fn bring_back(&self, base: ObjectId, result: ObjectId, copy: &Path) -> Result<Returned> {
        self.objects.prepare()?;
        let copys_name = copy.to_string_lossy();
        let mut edits = BTreeMap::new();
        let mut naming_the_copy = Vec::new();
        for change in self.changes(base, result)? {
            let Some(node) = change.new else { continue };
            match self.content(change.new)? {
                Content::Link { target } => {
                    if let Ok(inside) = Path::new(&platform::name_from(&target)).strip_prefix(copy)
                    {
                        let target = self.workspace.join(inside).into_os_string();
                        let id = self.objects.put(target.as_encoded_bytes())?;
                        let link = Node { id, size: target.len() as u64, ..node };
                        edits.insert(change.path, Edit::Put(Some(link)));
                    }
                }
                content if content.text().is_some_and(|text| text.contains(&*copys_name)) => {
                    naming_the_copy.push(change.path);
                }
                _ => {}
            }
        }
        Ok(Returned { tree: tree::edit(&self.objects, result, &edits)?, naming_the_copy })
    }
}
