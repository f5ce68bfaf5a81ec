//! Changes that may be a background command's, or the user's own.

use super::job::Job;
use super::report::listed;
use super::restore::{Confirm, Restorer};
use super::target::History;
use crate::error::Result;
use crate::event::Event;
use crate::session::frontend;
use crate::store::checkpoint::CheckpointKind;

impl Restorer<'_> {
    /// What changed while a server ran may be its work or the user's, so the user decides.
    pub(super) async fn ask_about_background(
        &mut self,
        job: &mut Job,
        history: &History<'_>,
    ) -> Result<()> {
        let mut doubtful = Vec::new();
        let mut ids = Vec::new();
        let mut has_other_changes = false;
        for span in &job.spans {
            let mut effects = span.effects(&self.store)?;
            effects.retain(|path| job.paths.includes(path));
            if !span.is_doubtful() {
                has_other_changes |= !effects.changes.is_empty();
            } else if !effects.changes.is_empty() {
                doubtful.extend(effects.changes.into_iter().map(|change| change.path));
                ids.push(span.checkpoint.id.clone());
            }
        }
        let Some(id) = ids.first() else { return Ok(()) };
        let notice = "these changed after the turn, while its background command ran. They may be your own edits";
        self.ui.show(&Event::info(format!("{notice}:{}", listed(&doubtful))))?;
        let answer = match self.confirm {
            Confirm::Skip => None,
            _ => frontend::confirm(self.ui, "They can go back too.").await?,
        };
        // A turn that did nothing but start the command has no other work that the user could mean.
        let is_all_it_did =
            || !has_other_changes && ids.len() == 1 && !ran_before_its_turn(history, id);
        if !answer.unwrap_or_else(is_all_it_did) {
            self.ui.show(&Event::info(format!("they stay; `undo {id}` takes them back")))?;
            job.spans.retain(|span| !span.is_doubtful());
            job.reverts.retain(|id| !ids.contains(id));
        }
        Ok(())
    }
}

/// Whether a command of the session was running already when the turn before this checkpoint began.
fn ran_before_its_turn(history: &History, background: &str) -> bool {
    let mut earlier = history.all.iter().rev().skip_while(|one| one.id != background);
    let session = earlier.next().map(|one| &one.session);
    let mut own = earlier.filter(|one| Some(&one.session) == session && one.kind.is_work());
    own.nth(1).is_some_and(|one| one.kind == CheckpointKind::Background)
}
