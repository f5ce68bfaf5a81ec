//! Changes that may be a background command's, or the user's own.

use std::collections::HashSet;
use std::path::PathBuf;

use super::report::listed;
use super::restore::{Confirm, Restorer};
use super::reversal::Reversal;
use super::target::Span;
use crate::error::Result;
use crate::event::Event;
use crate::session::frontend;
use crate::store::checkpoint::Change;
use crate::store::sessions::Sessions;

impl Restorer<'_> {
    /// What changed while a server ran may be its work or the user's, so the user decides.
    /// A new file that the agent's own commands name is the agent's.
    pub(super) async fn ask_about_background(&mut self, reversal: &mut Reversal) -> Result<()> {
        let mut doubtful: Vec<PathBuf> = Vec::new();
        let mut ids = Vec::new();
        let mut words = None;
        for span in reversal.spans.iter_mut().filter(|span| span.is_doubtful()) {
            let mut changes = span.effects(&self.store)?.changes;
            changes.retain(|change| reversal.paths.includes(&change.path));
            if changes.is_empty() {
                continue;
            }
            let words = words.get_or_insert_with(|| self.words_of_commands(span));
            let is_named = |change: &Change| {
                change.old.is_none()
                    && change
                        .path
                        .file_name()
                        .is_some_and(|name| words.contains(&*name.to_string_lossy()))
            };
            span.left_alone = changes
                .into_iter()
                .filter(|change| !is_named(change))
                .map(|change| change.path)
                .collect();
            if !span.left_alone.is_empty() {
                doubtful.extend(span.left_alone.iter().cloned());
                ids.push(span.checkpoint.id.clone());
            }
        }
        let Some(id) = ids.first() else { return Ok(()) };
        let notice = "these changed after the turn, while its background command ran. They may be your own edits";
        self.ui.show(&Event::info(format!("{notice}:{}", listed(&doubtful))))?;
        if self.confirm != Confirm::Skip
            && frontend::confirm(self.ui, "They can go back too.").await? == Some(true)
        {
            for span in &mut reversal.spans {
                span.left_alone.clear();
            }
            return Ok(());
        }
        reversal.reverts.retain(|id| !ids.contains(id));
        self.ui.show(&Event::info(format!("they stay; `undo {id}` takes them back")))
    }

    fn words_of_commands(&self, span: &Span) -> HashSet<String> {
        let session = span.checkpoint.session.as_deref().unwrap_or_default();
        let mut words = HashSet::new();
        for record in Sessions::new(&self.config.paths).records(session).into_iter().flatten() {
            if let Event::ToolStarted { title, .. } = record.event {
                let is_gap = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
                words.extend(title.split(is_gap).map(str::to_owned));
            }
        }
        words
    }
}
