//! Chooses what an undo or a redo takes back.

use super::paths::PathFilter;
use super::report::{Restored, listed};
use super::restore::Restorer;
use super::reversal::{Direction, Reversal};
use super::target::{History, Span, Target, principal};
use crate::error::{Code, Error, Result};
use crate::session::frontend;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, in_effect, name_of};
use crate::store::workspaces;

impl Restorer<'_> {
    pub async fn undo(mut self, target: Target, paths: PathFilter) -> Result<Restored> {
        let store = self.store.clone();
        let history = History::of(&store)?;
        if let Some(reversal) = Reversal::unfinished(&history, CheckpointKind::Undo, &paths) {
            return self.run(reversal, &history).await;
        }
        let target = match &self.shell {
            Some(shell) => target.in_session(shell.id()),
            None => target,
        };
        let mut spans =
            frontend::interruptible(self.ui, target.find(self.config, &history)).await??;
        let Some(named) = principal(&spans).map(|span| span.checkpoint.clone()) else {
            return Err(match target.job(self.config)? {
                Some(job) if job.is_apart() => job.refusal(),
                _ => self.nothing(Code::NothingToUndo, "there is nothing to undo"),
            });
        };
        if paths.only.is_empty() {
            let in_effect = history.ids_in_effect();
            spans.retain(|span| in_effect.contains(span.checkpoint.id.as_str()));
        }
        if spans.is_empty() {
            return Err(self.nothing(
                Code::NothingToUndo,
                &format!("checkpoint {} is undone already", named.id),
            ));
        }
        if !paths.skips("".as_ref()) {
            spans.iter().try_for_each(Span::refuse_if_unsaved)?;
        }
        let is_partial = self.check_paths(&spans, &paths)?;
        let mut reversal = Reversal::new(Direction::Undo, spans, paths);
        if named.kind == CheckpointKind::Named {
            let later = in_effect(&history.all).take_while(|one| one.id != named.id);
            reversal.reverts =
                later.filter(|one| one.kind.is_work()).map(|one| one.id.clone()).collect();
        }
        if is_partial {
            reversal.reverts.clear();
        }
        if !(target.is_named() && named.kind == CheckpointKind::Background) {
            self.ask_about_background(&mut reversal).await?;
        }
        self.run(reversal, &history).await
    }

    pub async fn redo(mut self, paths: PathFilter) -> Result<Restored> {
        let store = self.store.clone();
        let history = History::of(&store)?;
        if let Some(reversal) = Reversal::unfinished(&history, CheckpointKind::Redo, &paths) {
            return self.run(reversal, &history).await;
        }
        let is_undo = |one: &&Checkpoint| {
            one.kind == CheckpointKind::Undo && one.after.or(one.restoring).is_some()
        };
        let Some(undo) = in_effect(&history.all).find(is_undo) else {
            return Err(self.nothing(Code::NothingToRedo, "there is nothing to redo"));
        };
        let spans = history.spans([undo]).await?;
        let reversal = Reversal {
            turns: undo.turns.clone(),
            steps: undo.turns.len(),
            ..Reversal::new(Direction::Redo, spans, paths)
        };
        self.run(reversal, &history).await
    }

    fn nothing(&self, code: Code, message: &str) -> Error {
        let hint = workspaces::elsewhere(&self.config.paths, &self.config.workspace);
        Error::failed(code, message).hint(hint.unwrap_or_else(|| {
            "/checkpoints or `codexa checkpoints` lists the checkpoints".to_owned()
        }))
    }

    /// Refuses a path that the turn did not change, as a slip. Returns whether `--only` leaves a part of the turn for later.
    fn check_paths(&self, spans: &[Span], paths: &PathFilter) -> Result<bool> {
        if paths.is_empty() {
            return Ok(false);
        }
        let mut changed = Vec::new();
        for span in spans {
            changed.extend(self.store.effects(span.checkpoint.before, span.after)?.into_paths());
        }
        if let Some(stray) =
            paths.only.iter().find(|only| !changed.iter().any(|path| path.starts_with(only)))
        {
            let message = format!(
                "{} is not among what would be undone:{}",
                name_of(stray),
                listed(&changed)
            );
            return Err(Error::usage(Code::BadPath, message)
                .hint("for an earlier turn, give its checkpoint's id too"));
        }
        Ok(changed.iter().any(|path| !paths.includes(path) && !paths.skips(path)))
    }
}
