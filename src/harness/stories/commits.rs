//! Keeps each story's work apart from the rest, so that its commit holds nothing else.

use std::path::Path;

use super::prd::Story;
use super::progress::StoryWork;
use super::story_loop::Loop;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::event::run::CheckResult;
use crate::event::tree::ObjectId;
use crate::git::{self, Refs};
use crate::harness::run::{self, Checker, Commit, OwnWork, Span};
use crate::harness::undo;
use crate::store::checkpoint::{Change, Checkpoint, CheckpointKind, Store};
use crate::store::log;
use crate::text;

impl Loop<'_, '_> {
    /// The working tree. `None` if no snapshots are taken.
    async fn snapshot(&mut self) -> Result<Option<(Store, ObjectId)>> {
        let Some(store) = self.work.session.checkpoint_store() else { return Ok(None) };
        let last = self.progress.work.as_ref().and_then(|work| work.spans.last());
        let earlier = Vec::from_iter(self.progress.since.or(last.map(|span| span.after)));
        let now = self.work.stop().with_grace(store.snapshot_after(&earlier)).await?;
        Ok(Some((store, now)))
    }

    /// Ends the work that is under way, so that what changes from here on is the user's.
    pub(super) async fn close_span(&mut self) -> Result<()> {
        let Some(before) = self.progress.since else { return Ok(()) };
        if let Some((store, after)) = self.snapshot().await?
            && let Some(work) = &mut self.progress.work
        {
            let session = Some(self.work.session.id());
            store.save(&Checkpoint::new(CheckpointKind::Kept, "", session, after))?;
            work.spans.push(Span { before, after });
        }
        self.progress.since = None;
        self.progress.save()
    }

    /// Runs `step` as a part of the latest story's checkpoint.
    pub(super) async fn as_sequel(
        &mut self,
        label: &str,
        step: impl AsyncFnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((store, before)) = self.snapshot().await? else { return step(self).await };
        let session = Some(self.work.session.id());
        let sequel = Checkpoint::new(CheckpointKind::Sequel, label, session, before);
        store.save(&sequel)?;
        let done = step(self).await;
        store.save(&sequel.ending_at(store.snapshot_after(&[before]).await?))?;
        done
    }

    /// The user's edits since the kill cannot be told from the agent's.
    pub(super) fn name_what_a_killed_loop_left(&mut self) -> Result<()> {
        let store = self.work.session.checkpoint_store();
        let Some((store, work)) = store.zip(self.progress.work.as_ref()) else { return Ok(()) };
        let Some(span) = work.spans.last() else { return Ok(()) };
        let changes = store.changes(span.before, span.after)?;
        if changes.is_empty() {
            return Ok(());
        }
        let warning = format!(
            "a loop was cut short, and all that has changed since counts as work on {}:{}",
            work.story,
            undo::listed(&Vec::from_iter(changes.into_iter().map(|change| change.path)))
        );
        self.record(Event::warning(warning))
    }

    pub(super) fn warn_of_another_branch(&mut self) -> Result<()> {
        let refs = Refs::of(&self.work.config().project_root);
        let current = refs.as_ref().and_then(Refs::branch).unwrap_or("a detached HEAD");
        let Some(wanted) = self.prd.branch.as_deref().filter(|wanted| *wanted != current) else {
            return Ok(());
        };
        let word = shlex::try_quote(wanted).unwrap_or_default();
        let warning = format!(
            "{} names the branch {wanted}, and the commits go to {current}; `git switch -c {word}` makes that branch",
            self.file_name()
        );
        self.record(Event::warning(warning))
    }

    /// For a story that passed in a loop which was killed, or whose hook failed.
    pub(super) async fn make_owed_commit(&mut self) -> Result<()> {
        let Some(work) = self.progress.work.as_mut().filter(|work| work.has_passed) else {
            return Ok(());
        };
        match self.prd.stories.iter().find(|story| story.id == work.story && story.passes).cloned()
        {
            Some(story) => {
                self.as_sequel(&story.heading(), async |this| this.commit(&story).await).await
            }
            None => {
                work.has_passed = false;
                self.progress.save()
            }
        }
    }

    pub(super) async fn commit(&mut self, story: &Story) -> Result<()> {
        if self.settings.options.commit {
            self.close_span().await?;
            let spans = self.progress.work.as_ref().map(|work| work.spans.clone());
            let told = match spans.filter(|spans| !spans.is_empty()) {
                Some(spans) => self.commit_spans(story, &spans).await?,
                None => Some(Event::warning(format!(
                    "no checkpoint shows the work on {}, so it is left for you to commit",
                    story.id
                ))),
            };
            if let Some(told) = told {
                self.record(told)?;
            }
        }
        self.progress.work = None;
        self.progress.since = None;
        self.progress.save()
    }

    async fn commit_spans(&mut self, story: &Story, spans: &[Span]) -> Result<Option<Event>> {
        let (store, now) =
            self.snapshot().await?.ok_or_else(|| run::needs_snapshots("--commit"))?;
        let commit = Commit {
            own: OwnWork { store: &store, spans, now },
            list: Some(&self.file),
            private: &mut self.progress.private,
        };
        let subject = text::clean(&story.heading());
        let name =
            commit.make(&subject, self.work, self.rules, self.ui).await.map_err(|error| {
                error.hint("fix the cause, then run the same command: the commit comes first")
            })?;
        let Some(name) = name else { return Ok(None) };
        let told = format!("{} is commit {name}", story.id);
        let hooked = self.snapshot().await?.map_or(now, |(_, tree)| tree);
        if !store.changes(now, hooked)?.is_empty() {
            let mut checker = Checker::new(self.work.config(), self.rules);
            if !checker.run_all(self.work, self.ui).await?.iter().all(CheckResult::has_passed) {
                let message =
                    format!("{told}, but a git hook changed files, and a check fails now");
                return Err(Error::failed(Code::Git, message)
                    .hint("fix the files or the hook, then run the same command"));
            }
        }
        Ok(Some(Event::info(told)))
    }

    /// Begins or goes on with the work on `story`.
    pub(super) async fn turn_to(&mut self, story: &Story) -> Result<()> {
        if self.progress.work.as_ref().is_some_and(|work| work.story == story.id) {
            return Ok(());
        }
        // If the other story passes now, the user has finished it.
        let is_open = |work: &StoryWork| self.prd.open().any(|open| open.id == work.story);
        if let Some(other) = self.progress.work.clone().filter(is_open)
            && self.settings.options.commit
        {
            let label = format!("set aside: {}", other.story);
            self.as_sequel(&label, async |this| this.set_aside(&other).await).await?;
        }
        self.progress.work = Some(StoryWork {
            story: story.id.clone(),
            began: log::now(),
            spans: Vec::new(),
            has_passed: false,
        });
        Ok(())
    }

    /// What the user has committed meanwhile stays.
    async fn set_aside(&mut self, other: &StoryWork) -> Result<()> {
        let Some((store, now)) = self.snapshot().await? else { return Ok(()) };
        let workspace = self.work.config().workspace.clone();
        let uncommitted = self.work.wait_for(self.ui, git::uncommitted(&workspace)).await?;
        let is_selected = |change: &Change| {
            let is_folder = change.shown_name().ends_with('/');
            change.is_of_project()
                && (is_folder || uncommitted.contains(&change.path))
                && workspace.join(&change.path) != self.file
        };
        let own = OwnWork { store: &store, spans: &other.spans, now };
        let name = Path::new("set-aside").join(run::as_file_name(&other.story) + ".patch");
        let began = other.began.parse().unwrap_or_else(|_| jiff::Timestamp::now());
        let Some(aside) = own.set_aside(&name, &is_selected, began, self.work, self.ui)? else {
            return Ok(());
        };
        let patch = aside.patch.to_string_lossy();
        let patch = shlex::try_quote(&patch).unwrap_or_default();
        self.record(Event::warning(format!(
            "the work on {} ({}) is set aside; `git apply {patch}` brings it back",
            other.story, aside.changes
        )))
    }
}
