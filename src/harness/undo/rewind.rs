//! Takes a session's last turns back: their files, and their part of the conversation.

use super::list::short;
use super::paths::PathFilter;
use super::report::Restored;
use super::restore::Restorer;
use super::reversal::{Direction, Reversal};
use super::target::History;
use super::timeline::{self, Step};
use crate::error::{Code, Error, Result};
use crate::session::{frontend, undo_notes};
use crate::store::checkpoint::CheckpointKind;
use crate::text;

/// What a rewind does with the files.
pub enum Files {
    Restore(PathFilter),
    Keep,
}

impl Restorer<'_> {
    /// `steps` are all of the session's, and the last `count` go.
    pub async fn rewind(
        mut self,
        session: &str,
        steps: &[Step],
        count: usize,
        files: Files,
    ) -> Result<Restored> {
        let store = self.store.clone();
        let mut history = History::of(&store)?;
        let (paths, keeps_files) = match files {
            Files::Restore(paths) => (paths, false),
            Files::Keep => (PathFilter::default(), true),
        };
        if let Some(reversal) = Reversal::unfinished(&history, CheckpointKind::Undo, &paths) {
            let is_rewind = reversal.direction == Direction::Rewind;
            let finished = self.run(reversal, &history).await?;
            if is_rewind || !finished.is_done() {
                return Ok(finished);
            }
            history = History::of(&store)?;
        }
        let last_turn = |steps: &[Step]| steps.last().map(|step| step.turns.clone());
        if !steps.is_empty()
            && last_turn(&timeline::steps(self.config, session)?) != last_turn(steps)
        {
            return Err(Error::failed(
                Code::WorkspaceBusy,
                "nothing was changed, because the session has changed meanwhile",
            )
            .hint("look at its turns again, with no number"));
        }
        let Some(going) = steps
            .len()
            .checked_sub(count)
            .map(|first| &steps[first..])
            .filter(|going| !going.is_empty())
        else {
            return Err(too_few(steps.len()));
        };
        let in_effect = history.ids_in_effect();
        let was_undone = going
            .iter()
            .flat_map(|step| &step.checkpoints)
            .any(|id| !in_effect.contains(id.as_str()));
        let mut spans = Vec::new();
        if !keeps_files {
            refuse_without_checkpoints(going, &history)?;
            let mut found = history
                .with_sequels(&Vec::from_iter(going.iter().flat_map(|step| &step.checkpoints)));
            found.retain(|one| in_effect.contains(one.id.as_str()));
            spans = frontend::interruptible(self.ui, history.spans(found)).await??;
        }
        let mut reversal = Reversal {
            heading: format!(
                "rewind of {}, to before ({})",
                text::count(count, "turn"),
                going[0].title()
            ),
            label: going[0].prompt.clone(),
            session: Some(session.to_owned()),
            turns: going.iter().flat_map(|step| step.turns.iter().copied()).collect(),
            steps: count,
            ..Reversal::new(Direction::Rewind, spans, paths)
        };
        self.ask_about_background(&mut reversal).await?;
        let rewound = self.run(reversal, &history).await?;
        if was_undone && rewound.is_done() {
            // It would tell of a turn that the agent no longer knows.
            undo_notes::discard(&self.config.paths, session);
        }
        Ok(rewound)
    }
}

impl Step {
    /// The start of its prompt, on one line.
    pub fn title(&self) -> String {
        let start = short(self.command.as_ref().unwrap_or(&self.prompt));
        let words: Vec<&str> = start.split_whitespace().collect();
        text::clean(&words.join(" "))
    }
}

fn too_few(steps: usize) -> Error {
    if steps == 0 {
        return Error::failed(Code::NothingToUndo, "this session has no turn to rewind")
            .hint("/undo or `codexa undo` takes back the files of an earlier session");
    }
    Error::usage(Code::Usage, format!("this session has only {}", text::count(steps, "turn")))
        .hint(format!("give a number from 1 to {steps}, or none to pick from a list"))
}

fn refuse_without_checkpoints(going: &[Step], history: &History) -> Result<()> {
    let is_stored = |id: &String| history.all.iter().any(|one| one.id == *id);
    for step in going {
        let why = if step.is_unsaved() {
            "ran with checkpoints off"
        } else if step.files > 0 && !step.checkpoints.iter().all(is_stored) {
            "has lost its checkpoint to pruning"
        } else {
            continue;
        };
        let message = format!("the turn ({}) {why}, so its files cannot go back", step.title());
        return Err(Error::failed(Code::NotSaved, message)
            .hint("`--keep-files` rewinds only the conversation"));
    }
    Ok(())
}
