//! The story loop: one supervised run for each story of a `prd.json`, until all of them pass.

mod brief;
mod outline;
mod prd;
mod progress;
mod ralph;
mod worker;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

pub use self::outline::Outline;
use self::prd::{Prd, Story};
use self::progress::Progress;
use self::ralph::LoopSettings;
pub use self::ralph::apply as apply_ralph_config;
use self::worker::Worker;
use crate::config::Config;
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::run::Rules;
use crate::event::{Event, OnError, StoryStatus};
use crate::git;
use crate::harness::run::{self, OnFailure};
use crate::session::{Finished, Frontend, Session, Work};
use crate::{files, text};

const MAX_COMPLETION_NOTES: usize = 1000;
const NAMED_IN_SUMMARY: usize = 20;

/// A list of stories that has been read and found sound.
pub struct Stories {
    file: PathBuf,
    prd: Prd,
    settings: LoopSettings,
    is_disputed: bool,
}

impl Stories {
    /// Changes nothing.
    pub fn load(config: &Config, file: PathBuf, settings: LoopSettings) -> Result<Self> {
        let prd = Prd::read(&file)?;
        brief::background(config, &file, &prd)?;
        if settings.options.commit && !git::is_repository(&config.project_root) {
            let message = "commits are asked for, but this folder is not in a git repository";
            return Err(Error::usage(Code::NoRepository, message)
                .hint("run `git init`, or add --no-commit"));
        }
        Ok(Self { file, prd, settings, is_disputed: false })
    }

    /// Makes the loop answer for the tests that the last one changed.
    #[must_use]
    pub fn under_dispute(self) -> Self {
        Self { is_disputed: true, ..self }
    }

    /// An `Err` means that nothing began.
    pub async fn run(
        self,
        session: &mut Session,
        rules: &Rules,
        ui: &mut dyn Frontend,
    ) -> Result<Finished> {
        let Self { file, prd, settings, is_disputed } = self;
        let mut progress = Progress::open(session.config(), &file, &prd.name)?;
        if is_disputed {
            progress.since = progress.since.or(progress.reported);
        }
        let finished = session.work(ui, async |work, ui| {
            let mut run = Loop {
                worker: Worker::new(rules, &settings),
                work,
                ui,
                rules,
                settings: &settings,
                file,
                prd,
                progress,
                skipped: HashSet::new(),
                failures: HashMap::new(),
            };
            let ended = run.until_done().await;
            let told = run.sum_up();
            ended.and_then(|outcome| told.map(|()| outcome))
        });
        Ok(finished.await)
    }
}

struct Loop<'a, 'w> {
    work: &'a mut Work<'w>,
    ui: &'a mut dyn Frontend,
    worker: Worker<'a>,
    rules: &'a Rules,
    settings: &'a LoopSettings,
    file: PathBuf,
    /// The file as it was last read.
    prd: Prd,
    progress: Progress,
    skipped: HashSet<String>,
    failures: HashMap<String, u64>,
}

impl Loop<'_, '_> {
    fn record(&mut self, event: Event) -> Result<()> {
        self.work.record(event, self.ui)
    }

    fn tell(&mut self, story: &Story, status: StoryStatus) -> Result<()> {
        self.record(Event::Story { id: story.id.clone(), title: story.title.clone(), status })
    }

    fn file_name(&self) -> String {
        files::relative(&self.work.config().workspace, &self.file)
    }

    async fn until_done(&mut self) -> Result<Outcome> {
        self.begin().await?;
        let mut iterations = 0;
        let mut pause = None;
        let mut failed_as = None;
        while self.prd.next(&self.skipped).is_some() {
            if iterations == self.settings.options.iterations && iterations > 0 {
                let used = text::count(iterations as usize, "iteration");
                return Err(Error::failed(Code::IterationLimit, format!("stopped after {used}"))
                    .hint("run the same command to go on, or raise --iterations"));
            }
            if let Some(pause) = pause {
                self.work.pause(pause, self.ui).await?;
                self.prd = Prd::read(&self.file)?;
            }
            let Some(story) = self.prd.next(&self.skipped).cloned() else { break };
            iterations += 1;
            pause = Some(Duration::from_millis(self.settings.options.delay_ms));
            let (ended, status) = self.iterate(&story).await?;
            let outcome = outcome_of(&ended);
            match status {
                StoryStatus::Passed | StoryStatus::Unfinished => {}
                StoryStatus::Failed if self.goes_on_after(outcome) => {
                    self.work.stop().forget_timeout();
                    failed_as = Some(outcome);
                    if self.gets_another_try(&story, &ended) {
                        pause = Some(self.settings.retry_delay);
                    } else {
                        self.skipped.insert(story.id.clone());
                        self.tell(&story, StoryStatus::Skipped)?;
                    }
                }
                _ => return ended,
            }
        }
        match failed_as {
            _ if self.prd.open().next().is_none() => self.confirm().await,
            Some(Outcome::ChecksFailed) => Ok(Outcome::ChecksFailed),
            _ => Err(Error::failed(
                Code::StoriesLeft,
                "the stories that are left failed, or wait for one that did",
            )
            .hint("fix the cause, then run the same command to go on")),
        }
    }

    /// Marking a story changes the tree, and a commit hook may, so the checks have not seen it as it is now.
    async fn confirm(&mut self) -> Result<Outcome> {
        if self.rules.checks.is_empty() {
            return Ok(Outcome::Unverified);
        }
        run::verify(self.work, self.rules, OnFailure::Stop, self.ui).await
    }

    fn sum_up(&mut self) -> Result<()> {
        self.work.text = self.summary();
        // Each run has named the tests that it changed, so the next loop starts from the tree as the user leaves it.
        self.progress.reported = self.progress.since.take();
        self.progress.save()?;
        self.record(Event::info(self.summary()))
    }

    async fn begin(&mut self) -> Result<()> {
        let warning = self.take_back_passes(None)?;
        let open = self.prd.open().count();
        self.record(Event::StoriesStarted {
            name: self.prd.name.clone(),
            file: self.file_name(),
            total: self.prd.stories.len(),
            open,
            options: self.settings.options,
        })?;
        let unknown = self.prd.unknown_dependencies();
        let unknown = unknown.iter().map(|sentence| format!("{sentence}; it counts as met"));
        unknown.chain(warning).try_for_each(|warning| self.record(Event::warning(warning)))?;
        let root = &self.work.config().project_root;
        if self.settings.options.commit && open > 0 && git::has_changes(root).await? {
            self.record(Event::warning(
                "the uncommitted changes go into the first story's commit",
            ))?;
        }
        Ok(())
    }

    /// Gives one story to a fresh conversation, and writes down how that ended.
    async fn iterate(&mut self, story: &Story) -> Result<(Result<Outcome>, StoryStatus)> {
        let background = brief::background(self.work.config(), &self.file, &self.prd)?;
        let context = background + &self.progress.notes();
        let open: Vec<String> = self.prd.open().map(|story| story.id.clone()).collect();
        self.progress.unearned.clone_from(&open);
        self.progress.save()?;
        self.tell(story, StoryStatus::Started)?;
        let taken = self.worker.take(story, &context, &mut self.progress, self.work, self.ui).await;
        let mut ended = taken.map_err(|error| self.work.report(error, self.ui));

        let (claims_done, answer) = brief::read_answer(&self.work.text);
        let is_sound = matches!(ended, Ok(Outcome::Complete | Outcome::Unverified));
        let earned = (is_sound && claims_done).then_some(story.id.as_str());
        if let Some(warning) = self.take_back_passes(earned)? {
            self.record(Event::warning(warning))?;
        }
        let listed: HashSet<&String> = self.prd.stories.iter().map(|story| &story.id).collect();
        let removed = open.iter().find(|id| !listed.contains(id));
        let status = match removed {
            _ if ended.as_ref().is_err_and(|error| !is_the_storys_fault(error)) => {
                StoryStatus::Stopped
            }
            Some(id) => {
                let message = format!("story {id} was taken out of {}", self.file_name());
                self.record(Event::Error(
                    Error::failed(Code::StoryRemoved, message)
                        .hint("`codexa undo` brings it back; if you removed it, run again"),
                ))?;
                ended = Ok(Outcome::NeedsReview);
                StoryStatus::Failed
            }
            _ if !is_sound => StoryStatus::Failed,
            _ if claims_done => StoryStatus::Passed,
            _ => StoryStatus::Unfinished,
        };
        if status == StoryStatus::Passed {
            self.progress.since = None;
        }
        if status != StoryStatus::Stopped {
            self.progress.add(&format!("### {}: {} ({status})\n{answer}", story.id, story.title));
            self.progress.save()?;
        }
        if status == StoryStatus::Passed {
            self.pass(story, &answer).await?;
        } else {
            self.tell(story, status)?;
        }
        Ok((ended, status))
    }

    /// Reads the file again, and resets each pass that appeared during a turn. Returns what to warn of.
    fn take_back_passes(&mut self, earned: Option<&str>) -> Result<Option<String>> {
        self.prd = Prd::read(&self.file)?;
        let was_open: HashSet<&String> = self.progress.unearned.iter().collect();
        let mut ids = Vec::new();
        for story in self.prd.stories.iter_mut().filter(|story| was_open.contains(&story.id)) {
            ids.extend(std::mem::take(&mut story.passes).then(|| story.id.clone()));
        }
        if !ids.is_empty() {
            prd::mark(&self.file, &ids, false, None)?;
        }
        self.progress.unearned.clear();
        self.progress.save()?;
        ids.retain(|id| Some(id.as_str()) != earned);
        let ids = ids.join(", ");
        Ok((!ids.is_empty())
            .then(|| format!("passes was set during a turn, and is reset for {ids}")))
    }

    async fn pass(&mut self, story: &Story, answer: &str) -> Result<()> {
        let notes = text::abridge(&text::redact(answer), MAX_COMPLETION_NOTES);
        prd::mark(&self.file, std::slice::from_ref(&story.id), true, Some(&notes))?;
        self.prd = Prd::read(&self.file)?;
        self.tell(story, StoryStatus::Passed)?;
        if !self.settings.options.commit {
            return Ok(());
        }
        let message = text::clean(&format!("{}: {}", story.id, story.title));
        let committing = git::commit_all(&self.work.config().project_root, &message);
        match self.work.wait_for(self.ui, committing).await? {
            Some(commit) => self.record(Event::info(format!("{} is commit {commit}", story.id))),
            None => Ok(()),
        }
    }

    fn goes_on_after(&self, failure: Outcome) -> bool {
        self.settings.options.on_error != OnError::Abort && failure != Outcome::NeedsReview
    }

    fn gets_another_try(&mut self, story: &Story, ended: &Result<Outcome>) -> bool {
        let failures = self.failures.entry(story.id.clone()).or_default();
        *failures += 1;
        let was_blocked = ended.as_ref().is_err_and(|error| error.code == Code::PromptBlocked);
        self.settings.options.on_error == OnError::Retry
            && *failures <= self.settings.retries
            && !was_blocked
    }

    fn summary(&self) -> String {
        let mut left: Vec<&str> = self.prd.open().map(|story| story.id.as_str()).collect();
        let total = self.prd.stories.len();
        let passing = format!("{} of {total} stories pass", total - left.len());
        if left.len() > NAMED_IN_SUMMARY {
            left.splice(NAMED_IN_SUMMARY.., ["..."]);
        }
        if left.is_empty() { passing } else { format!("{passing}; left: {}", left.join(", ")) }
    }
}

fn outcome_of(ended: &Result<Outcome>) -> Outcome {
    ended.as_ref().map_or_else(Error::outcome, |outcome| *outcome)
}

/// Any other error would meet the next story too, or is the user's wish to stop.
fn is_the_storys_fault(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Failed | ErrorKind::TimedOut | ErrorKind::Outage)
        && error.code != Code::Io
}
