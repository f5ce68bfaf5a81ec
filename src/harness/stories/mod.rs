//! The story loop: one supervised run for each story of a `prd.json`, until all of them pass.

mod brief;
mod outline;
mod prd;
mod progress;
mod ralph;
mod work;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

pub use self::outline::Outline;
use self::prd::{Prd, Story};
use self::progress::Progress;
use self::ralph::LoopSettings;
pub use self::ralph::apply as apply_ralph_config;
use self::work::Worker;
use crate::config::Config;
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::run::Rules;
use crate::event::{Event, OnError, StoryStatus, Usage};
use crate::git;
use crate::harness::run;
use crate::session::{Frontend, Report, Session, frontend};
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

    /// An `Err` means that nothing began. Otherwise the caller owes a `finish`.
    pub async fn run(
        self,
        session: &mut Session,
        rules: &Rules,
        ui: &mut dyn Frontend,
    ) -> Result<Report> {
        let Self { file, prd, settings, is_disputed } = self;
        let mut progress = Progress::open(session.config(), &file, &prd.name)?;
        progress.since = progress.since.or(progress.reported.filter(|_| is_disputed));
        let mut run = Loop {
            worker: Worker::new(rules, &settings),
            session,
            ui,
            rules,
            settings: &settings,
            file,
            prd,
            progress,
            skipped: HashSet::new(),
            failures: HashMap::new(),
        };
        let ended = run.work().await;
        let mut report = Report {
            outcome: Outcome::Failed,
            text: run.summary(),
            usage: Usage::default(),
            error: None,
        };
        // Each run has named the tests that it changed, so the next loop starts from the tree as the user leaves it.
        run.progress.reported = run.progress.since.take();
        let told = run.progress.save().and_then(|()| run.record(Event::info(&report.text)));
        match ended.and_then(|ending| told.map(|()| ending)) {
            Ok(Ending::With(outcome)) => report.outcome = outcome,
            Ok(Ending::As(turn)) => (report.outcome, report.error) = (turn.outcome, turn.error),
            Err(error) => run.session.fail(&mut report, error, run.ui),
        }
        Ok(report)
    }
}

enum Ending {
    With(Outcome),
    /// As a run ended, which has been logged and shown.
    As(Report),
}

struct Loop<'a> {
    session: &'a mut Session,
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

impl Loop<'_> {
    fn record(&mut self, event: Event) -> Result<()> {
        self.session.record(event, self.ui)
    }

    fn tell(&mut self, story: &Story, status: StoryStatus) -> Result<()> {
        self.record(Event::Story { id: story.id.clone(), title: story.title.clone(), status })
    }

    fn file_name(&self) -> String {
        files::relative(&self.session.config().workspace, &self.file)
    }

    async fn work(&mut self) -> Result<Ending> {
        self.begin().await?;
        let (mut iterations, mut pause, mut failed_as) = (0, None, None);
        while self.prd.next(&self.skipped).is_some() {
            if iterations == self.settings.options.iterations && iterations > 0 {
                let used = text::count(iterations as usize, "iteration");
                return Err(Error::failed(Code::IterationLimit, format!("stopped after {used}"))
                    .hint("run the same command to go on, or raise --iterations"));
            }
            if let Some(pause) = pause {
                self.session.pause(pause, self.ui).await?;
                self.prd = Prd::read(&self.file)?;
            }
            let Some(story) = self.prd.next(&self.skipped).cloned() else { break };
            (iterations, pause) =
                (iterations + 1, Some(Duration::from_millis(self.settings.options.delay_ms)));
            let (report, status) = self.iterate(&story).await?;
            match status {
                StoryStatus::Passed | StoryStatus::Unfinished => {}
                StoryStatus::Failed if self.goes_on_after(&report) => {
                    failed_as = Some(report.outcome);
                    if self.retry_or_skip(&story)? {
                        pause = Some(self.settings.retry_delay);
                    }
                }
                _ => return Ok(Ending::As(report)),
            }
        }
        match failed_as {
            _ if self.prd.open().next().is_none() => Ok(self.confirm().await),
            Some(Outcome::ChecksFailed) => Ok(Ending::With(Outcome::ChecksFailed)),
            _ => Err(Error::failed(
                Code::StoriesLeft,
                "the stories that are left failed, or wait for one that did",
            )
            .hint("mend the cause, then run the same command to go on")),
        }
    }

    /// Marking a story changes the tree, and a commit hook may, so the checks have not seen it as it is now.
    async fn confirm(&mut self) -> Ending {
        if self.rules.checks.is_empty() {
            return Ending::With(Outcome::Unverified);
        }
        Ending::As(run::verify(self.session, self.rules, self.ui).await)
    }

    async fn begin(&mut self) -> Result<()> {
        let warning = self.take_back_passes(None)?;
        let (name, file) = (self.prd.name.clone(), self.file_name());
        let (total, open) = (self.prd.stories.len(), self.prd.open().count());
        self.record(Event::StoriesStarted {
            name,
            file,
            total,
            open,
            options: self.settings.options,
        })?;
        let unknown = self.prd.unknown_dependencies();
        let unknown = unknown.iter().map(|sentence| format!("{sentence}; it counts as met"));
        unknown.chain(warning).try_for_each(|warning| self.record(Event::warning(warning)))?;
        let root = &self.session.config().project_root;
        if self.settings.options.commit && open > 0 && git::has_changes(root).await? {
            self.record(Event::warning(
                "the uncommitted changes go into the first story's commit",
            ))?;
        }
        Ok(())
    }

    /// Gives one story to a fresh conversation, and writes down how that ended.
    async fn iterate(&mut self, story: &Story) -> Result<(Report, StoryStatus)> {
        let background = brief::background(self.session.config(), &self.file, &self.prd)?;
        let context = background + &self.progress.notes();
        let open: Vec<String> = self.prd.open().map(|story| story.id.clone()).collect();
        self.progress.unearned.clone_from(&open);
        self.progress.save()?;
        self.tell(story, StoryStatus::Started)?;
        let mut report =
            self.worker.take(story, &context, &mut self.progress, self.session, self.ui).await;

        let (claims_done, answer) = brief::read_answer(&report.text);
        let is_sound = matches!(report.outcome, Outcome::Complete | Outcome::Unverified);
        let earned = (is_sound && claims_done).then_some(story.id.as_str());
        if let Some(warning) = self.take_back_passes(earned)? {
            self.record(Event::warning(warning))?;
        }
        let listed: HashSet<&String> = self.prd.stories.iter().map(|story| &story.id).collect();
        let removed = open.iter().find(|id| !listed.contains(id));
        let status = match removed {
            _ if !report.error.as_ref().is_none_or(is_the_storys_fault) => StoryStatus::Stopped,
            Some(id) => {
                let message = format!("story {id} was taken out of {}", self.file_name());
                self.record(Event::Error(
                    Error::failed(Code::StoryRemoved, message)
                        .hint("`codexa undo` brings it back; if you removed it, run again"),
                ))?;
                (report.outcome, report.error) = (Outcome::NeedsReview, None);
                StoryStatus::Failed
            }
            _ if !is_sound => StoryStatus::Failed,
            _ if claims_done => StoryStatus::Passed,
            _ => StoryStatus::Unfinished,
        };
        self.progress.since.take_if(|_| status == StoryStatus::Passed);
        if status != StoryStatus::Stopped {
            self.progress.add(&format!("### {}: {} ({status})\n{answer}", story.id, story.title));
            self.progress.save()?;
        }
        if status == StoryStatus::Passed {
            self.pass(story, &answer).await?;
        } else {
            self.tell(story, status)?;
        }
        Ok((report, status))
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
        let committing = git::commit_all(&self.session.config().project_root, &message);
        match frontend::interruptible(self.ui, committing).await?? {
            Some(commit) => self.record(Event::info(format!("{} is commit {commit}", story.id))),
            None => Ok(()),
        }
    }

    fn goes_on_after(&self, failure: &Report) -> bool {
        self.settings.options.on_error != OnError::Abort && failure.outcome != Outcome::NeedsReview
    }

    /// Returns whether the story gets another try.
    fn retry_or_skip(&mut self, story: &Story) -> Result<bool> {
        let failures = self.failures.entry(story.id.clone()).or_default();
        *failures += 1;
        if self.settings.options.on_error == OnError::Retry && *failures <= self.settings.retries {
            return Ok(true);
        }
        self.skipped.insert(story.id.clone());
        self.tell(story, StoryStatus::Skipped).map(|()| false)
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

/// Any other error would meet the next story too, or is the user's wish to stop.
fn is_the_storys_fault(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Failed | ErrorKind::TimedOut | ErrorKind::Outage)
        && error.code != Code::Io
}
