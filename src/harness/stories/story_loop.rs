//! The loop over the stories: choosing the next, judging how it ended, and marking it in the file.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use super::brief;
use super::prd::{self, Mark, Prd, Story};
use super::progress::Progress;
use super::ralph::LoopSettings;
use super::worker::Worker;
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::run::Rules;
use crate::event::{Event, OnError, StoryStatus};
use crate::harness::run::{self, OnFailure};
use crate::session::{Frontend, Work};
use crate::{files, text};

const MAX_COMPLETION_NOTES: usize = 1000;
const NAMED_IN_SUMMARY: usize = 20;

/// Works through the stories, and records a summary however that ends.
pub async fn run(
    file: PathBuf,
    prd: Prd,
    progress: Progress,
    settings: &LoopSettings,
    rules: &Rules,
    work: &mut Work<'_>,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let mut story_loop = Loop {
        worker: Worker::new(rules, settings),
        work,
        ui,
        rules,
        settings,
        file,
        prd,
        progress,
        skipped: HashSet::new(),
        failures: HashMap::new(),
    };
    let ended = story_loop.until_done().await;
    let summarised = story_loop.record_summary();
    let outcome = ended?;
    summarised?;
    Ok(outcome)
}

pub(super) struct Loop<'a, 'w> {
    pub work: &'a mut Work<'w>,
    pub ui: &'a mut dyn Frontend,
    worker: Worker<'a>,
    pub rules: &'a Rules,
    pub settings: &'a LoopSettings,
    pub file: PathBuf,
    /// The file as it was last read.
    pub prd: Prd,
    pub progress: Progress,
    skipped: HashSet<String>,
    failures: HashMap<String, u64>,
}

impl Loop<'_, '_> {
    pub fn record(&mut self, event: Event) -> Result<()> {
        self.work.record(event, self.ui)
    }

    fn record_status(&mut self, story: &Story, status: StoryStatus) -> Result<()> {
        self.record(Event::Story { id: story.id.clone(), title: story.title.clone(), status })
    }

    pub fn file_name(&self) -> String {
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
                        self.record_status(&story, StoryStatus::Skipped)?;
                    }
                }
                _ => return ended,
            }
        }
        match failed_as {
            _ if self.prd.open().next().is_none() => self.verify_final_tree().await,
            Some(Outcome::ChecksFailed) => Ok(Outcome::ChecksFailed),
            _ => Err(Error::failed(
                Code::StoriesLeft,
                "the stories that are left failed, or depend on one that did",
            )
            .hint("fix the cause, then run the same command to go on")),
        }
    }

    /// Marking a story changes the tree, and so may a commit hook, so the checks run once more at the end.
    async fn verify_final_tree(&mut self) -> Result<Outcome> {
        if self.rules.checks.is_empty() {
            return Ok(Outcome::Unverified);
        }
        run::verify(self.work, self.rules, OnFailure::Stop, self.ui).await
    }

    fn record_summary(&mut self) -> Result<()> {
        self.work.text = self.summary();
        self.record(Event::info(self.work.text.clone()))
    }

    async fn begin(&mut self) -> Result<()> {
        let warning = self.reset_passes(None)?;
        let open = self.prd.open().count();
        self.record(Event::StoriesStarted {
            name: self.prd.name.clone(),
            file: self.file_name(),
            total: self.prd.stories.len(),
            open,
            options: self.settings.options,
        })?;
        for unknown in self.prd.unknown_dependencies() {
            self.record(Event::warning(format!("{unknown}; it counts as met")))?;
        }
        if let Some(warning) = warning {
            self.record(Event::warning(warning))?;
        }
        let was_killed = self.progress.since.is_some();
        self.close_span().await?;
        if self.settings.options.commit {
            if was_killed {
                self.name_what_a_killed_loop_left()?;
            }
            self.warn_of_another_branch()?;
        }
        self.make_owed_commit().await
    }

    /// Runs one story in a fresh conversation, and records how it ended.
    async fn iterate(&mut self, story: &Story) -> Result<(Result<Outcome>, StoryStatus)> {
        let background = brief::background(self.work.config(), &self.file, &self.prd)?;
        self.turn_to(story).await?;
        let context = background + &self.progress.notes();
        let open: Vec<String> = self.prd.open().map(|story| story.id.clone()).collect();
        self.progress.open_at_turn_start.clone_from(&open);
        self.progress.save()?;
        self.record_status(story, StoryStatus::Started)?;
        let taken = self.worker.take(story, &context, &mut self.progress, self.work, self.ui).await;
        let mut ended = taken.map_err(|error| self.work.report(error, self.ui));

        let (claims_done, answer) = brief::read_answer(&self.work.text);
        let succeeded = matches!(ended, Ok(Outcome::Complete | Outcome::Unverified));
        let passed = (succeeded && claims_done).then_some(story.id.as_str());
        if let Some(warning) = self.reset_passes(passed)? {
            self.record(Event::warning(warning))?;
        }
        let listed: HashSet<&String> = self.prd.stories.iter().map(|story| &story.id).collect();
        let removed = open.iter().find(|id| !listed.contains(id));
        let status = match removed {
            _ if ended.as_ref().is_err_and(|error| !is_specific_to_story(error)) => {
                StoryStatus::Stopped
            }
            Some(id) => {
                let message = format!("story {id} was removed from {}", self.file_name());
                let error = Error::failed(Code::StoryRemoved, message)
                    .hint("`codexa undo` brings it back; if you removed it, run again");
                self.record(Event::Error(error))?;
                ended = Ok(Outcome::NeedsReview);
                StoryStatus::Failed
            }
            _ if !succeeded => StoryStatus::Failed,
            _ if claims_done => StoryStatus::Passed,
            _ => StoryStatus::Unfinished,
        };
        if status != StoryStatus::Stopped {
            self.progress.add(&format!("### {} ({status})\n{answer}", story.heading()));
            self.progress.save()?;
        }
        if status == StoryStatus::Passed {
            self.pass(story, &answer).await?;
        } else {
            // If this is stopped, the next loop closes it.
            let _ = self.close_span().await;
            self.record_status(story, status)?;
        }
        Ok((ended, status))
    }

    /// Reads the file again, and resets each `passes` that was set during a turn.
    /// Returns a warning that names those stories, except the one that really `passed`.
    fn reset_passes(&mut self, passed: Option<&str>) -> Result<Option<String>> {
        self.prd = Prd::read(&self.file)?;
        let was_open: HashSet<&String> = self.progress.open_at_turn_start.iter().collect();
        let mut ids = Vec::new();
        for story in self.prd.stories.iter_mut().filter(|story| was_open.contains(&story.id)) {
            if story.passes {
                story.passes = false;
                ids.push(story.id.clone());
            }
        }
        if !ids.is_empty() {
            prd::mark(&self.file, &ids, Mark::Open)?;
        }
        self.progress.open_at_turn_start.clear();
        self.progress.save()?;
        ids.retain(|id| Some(id.as_str()) != passed);
        if ids.is_empty() {
            return Ok(None);
        }
        Ok(Some(format!("`passes` was set during a turn; Codexa reset it for {}", ids.join(", "))))
    }

    /// Marks and commits the story as a part of its checkpoint, so that an undo opens it again.
    async fn pass(&mut self, story: &Story, answer: &str) -> Result<()> {
        if let Some(work) = &mut self.progress.work {
            work.has_passed = true;
        }
        self.progress.save()?;
        self.as_sequel(&story.heading(), async |this| {
            let notes = text::abridge(&text::redact(answer), MAX_COMPLETION_NOTES);
            prd::mark(&this.file, std::slice::from_ref(&story.id), Mark::Passed { notes: &notes })?;
            this.prd = Prd::read(&this.file)?;
            this.record_status(story, StoryStatus::Passed)?;
            this.commit(story).await
        })
        .await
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

/// Any other error would hit the next story too, or means that the user stopped the loop.
fn is_specific_to_story(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Failed | ErrorKind::TimedOut | ErrorKind::Outage)
        && error.code != Code::Io
}
