//! Which folder a command is about: the one that it runs in, or that of the session which it names.

use super::context::Context;
use crate::error::{Code, Error, Result};
use crate::paths::{self, Paths};
use crate::store::sessions::Sessions;
use crate::store::workspaces::{self, Place, Rename};

/// A shorter one could name another project's session by a slip.
const SHORTEST_FOREIGN_PREFIX: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// Only what is stored, so the folder itself may be gone.
    Log,
    Files,
}

impl Context {
    pub(super) fn place(&mut self) -> Result<Place> {
        if let Some(place) = &self.place {
            return Ok(place.clone());
        }
        let workspace = paths::existing_folder(self.folder(), "--cd")?;
        let mut paths = Paths::new(&workspace)?;
        match workspaces::follow_rename(&paths, &workspace) {
            Some(Rename::Followed { from }) => self.console.out.note(&format!(
                "this folder was {}; its sessions, memory and checkpoints came along",
                from.display()
            )),
            Some(Rename::InUse { data }) => paths.workspace_data = data,
            None => {}
        }
        Ok(self.place.insert(Place { workspace, paths }).clone())
    }

    /// Call it before the config is loaded. If `prefix` names a session of another folder, the command runs there.
    pub fn go_to_session(&mut self, prefix: Option<&str>, needs: Needs) -> Result<()> {
        let Some(prefix) = prefix.filter(|prefix| prefix.len() >= SHORTEST_FOREIGN_PREFIX) else {
            return Ok(());
        };
        let paths = self.place()?.paths;
        let found_here = Sessions::new(&paths).find(Some(prefix));
        if !found_here.is_err_and(|error| error.code == Code::UnknownSession) {
            return Ok(());
        }
        let Some(place) = workspaces::place_of_session(&paths, prefix) else { return Ok(()) };
        let folder = place.workspace.display();
        if needs == Needs::Files && !place.workspace.is_dir() {
            let message = format!("session {prefix} belongs to {folder}, which is gone");
            return Err(Error::usage(Code::NoSuchFolder, message)
                .hint("if that folder was renamed, run this in it, or name it with --cd"));
        }
        self.console.out.note(&format!("session {prefix} belongs to {folder}"));
        self.place = Some(place);
        Ok(())
    }
}
