//! `codexa run`, `resume` and `verify`.

use super::Stored;
use super::detach::DetachArgs;
use super::rules::{CheckArgs, RepairArgs};
use crate::cli::context::Task;
use crate::cli::structured::StoryArgs;
use crate::cli::{Context, TurnArgs};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::SessionKind;
use crate::event::run::Rules;
use crate::harness::run::{self, Race, Standing};
use crate::session::{Report, Request, Session, attachments};
use crate::store::log;
use crate::store::sessions::{Sessions, Summary};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The task. With none, or with `-`, stdin is the task; otherwise piped stdin is its context
    #[arg(value_name = "PROMPT", conflicts_with = "StoryArgs")]
    words: Vec<String>,
    /// Give the task to these agents at once, each in a copy, and apply the first clean pass
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["provider", "model", "fallback", "StoryArgs"])]
    race: Vec<String>,
    /// Prepare each copy with this command, and copy no ignored file
    #[arg(long, value_name = "CMD", requires = "race")]
    setup: Option<String>,
    #[command(flatten)]
    detach: DetachArgs,
    #[command(flatten)]
    checks: CheckArgs,
    #[command(flatten)]
    repairs: RepairArgs,
    #[command(flatten)]
    stories: StoryArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

impl RunArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let (config, stories) = self.stories.load(cx, &self.turn)?;
        let rules = self.checks.rules(&self.repairs, None, &config)?;
        let providers =
            if self.race.is_empty() { None } else { Some(Race::entrants(&config, &self.race)?) };
        if providers.is_some() && rules.checks.is_empty() {
            return Err(run::no_checks("a race"));
        }
        let mut session = self.detach.adopt(cx.new_session(config, SessionKind::Run)?);
        if providers.is_none() {
            self.detach.meet_agent(&mut session, cx).await?;
        }
        if let Some(stories) = stories {
            if self.detach.detach {
                return super::detach::start(session.config(), None, None, cx).await;
            }
            let report = stories.run(&mut session, &rules, &mut cx.console).await?;
            return conclude(session, &report, cx).await;
        }
        if providers.is_none() && !self.detach.detach {
            session.warm();
        }
        let task = cx.task(&self.words, &self.turn).await?;
        if self.detach.detach {
            let stdin = if self.words.is_empty() || self.words == ["-"] {
                Some(task.prompt)
            } else {
                task.piped
            };
            return super::detach::start(session.config(), None, stdin.as_deref(), cx).await;
        }
        let report = match providers {
            Some(providers) => {
                let images = attachments::mentioned(&task.prompt, session.config())?;
                let request = Request { images, ..Request::new(task.prompt) };
                let race = Race { providers, request, piped: task.piped, setup: self.setup };
                run::race(&mut session, race, &rules, &mut cx.console).await
            }
            None => {
                let request = task.into_request(&mut session)?;
                run::supervise(&mut session, request, &rules, &mut cx.console).await
            }
        };
        conclude(session, &report, cx).await
    }
}

async fn conclude(mut session: Session, report: &Report, cx: &mut Context) -> Result<u8> {
    // A race's winner, or none if only checks have run.
    let provider = session.conversation.provider.clone().unwrap_or_default();
    let finished = session.finish_as(provider, report.outcome, &report.text, &mut cx.console);
    session.close().await;
    if report.error.is_some() {
        Ok(report.exit_code())
    } else {
        finished.map(|()| report.exit_code())
    }
}

#[derive(clap::Args)]
pub struct ResumeArgs {
    #[command(flatten)]
    stored: Stored,
    /// What to tell the agent [default: to finish the task]
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    detach: DetachArgs,
    #[command(flatten)]
    checks: CheckArgs,
    #[command(flatten)]
    repairs: RepairArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

impl ResumeArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let config = cx.config()?;
        let (sessions, id) = self.stored.find(&config).map_err(|error| match error.code {
    Code::UnknownSession => error.hint("the id comes before the text, as in `codexa resume ID TEXT`; `codexa runs` lists them"),
    _ => error,
})?;
        let earlier = run::standing(&config, &id)?;
        if let Some(stories) = StoryArgs::of_run(&sessions, &id)?.filter(|_| self.words.is_empty())
        {
            return self.go_on_with(&stories, earlier, cx).await;
        }
        let config = cx.turn_config(&self.turn)?;
        let rules = self.checks.rules(&self.repairs, earlier.rules.clone(), &config)?;
        let task = match &self.words[..] {
            [] => cx.piped(&self.turn).await?.map(|prompt| Task { prompt, piped: None }),
            words => Some(cx.task(words, &self.turn).await?),
        };
        let outcome = earlier.summary.outcome;
        if task.is_none() && matches!(outcome, Outcome::Complete | Outcome::Unverified) {
            return Err(Error::usage(Code::NoPrompt, format!("{id} ended as {outcome}, so there is nothing to finish"))
                .hint(format!("say what comes next, as in `codexa resume {id} TEXT`, or talk on with `codexa --resume {id}`")));
        }
        if self.detach.detach {
            let stdin = task.and_then(|task| {
                if self.words.is_empty() || self.words == ["-"] {
                    Some(task.prompt)
                } else {
                    task.piped
                }
            });
            return super::detach::start(&config, Some(id), stdin.as_deref(), cx).await;
        }
        let mut session = cx.resume_session(config, Some(&id))?;
        self.detach.meet_agent(&mut session, cx).await?;
        session.warm();
        let request = task.map(|task| task.into_request(&mut session)).transpose()?;
        let report = run::resume(&mut session, &earlier, request, &rules, &mut cx.console).await;
        conclude(session, &report, cx).await
    }

    /// A story loop goes on with its next story, on the agent that it had last.
    async fn go_on_with(
        mut self,
        args: &StoryArgs,
        earlier: Standing,
        cx: &mut Context,
    ) -> Result<u8> {
        let id = earlier.summary.id;
        let agent = Some(earlier.summary.provider).filter(|name| !name.is_empty());
        self.turn.provider = self.turn.provider.or(agent);
        let (config, stories) = args.load(cx, &self.turn)?;
        // Going on with no record of the checks would pass stories without them.
        let (stories, rules) = stories.zip(earlier.rules).ok_or_else(|| {
            Error::usage(Code::NotBegun, format!("{id} ended before its first story"))
                .hint("give its `codexa run --prd` command again")
        })?;
        let stories = if earlier.concerns.is_empty() { stories } else { stories.under_dispute() };
        let rules = self.checks.rules(&self.repairs, Some(rules), &config)?;
        if self.detach.detach {
            return super::detach::start(&config, Some(id), None, cx).await;
        }
        let mut session = cx.resume_session(config, Some(&id))?;
        let report = stories.run(&mut session, &rules, &mut cx.console).await?;
        conclude(session, &report, cx).await
    }
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    stored: Stored,
    /// Save nothing
    #[arg(long)]
    ephemeral: bool,
    #[command(flatten)]
    checks: CheckArgs,
}

impl VerifyArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let config =
            cx.turn_config(&TurnArgs { ephemeral: self.ephemeral, ..TurnArgs::default() })?;
        let is_named = self.stored.id.is_some();
        let found = self
            .stored
            .find(&config)
            .map(Some)
            .or_else(|error| if is_named { Err(error) } else { Ok(None) })?;
        let stored = found.as_ref().map(|(_, id)| run::standing(&config, id)).transpose()?;
        let rules = self.checks.rules(
            &RepairArgs::default(),
            stored.as_ref().and_then(|stored| stored.rules.clone()),
            &config,
        )?;
        if rules.checks.is_empty() {
            return Err(run::no_checks("verify"));
        }
        if !self.ephemeral {
            crate::harness::integration::require_writable(&config.paths)?;
        }
        let mut session = match found.zip(stored) {
            Some(((sessions, id), stored)) if is_named || settles(&rules, &stored, &sessions)? => {
                cx.resume_session(config, Some(&id))?
            }
            _ => cx.new_session(config, SessionKind::Run)?,
        };
        let report = run::verify(&mut session, &rules, &mut cx.console).await;
        conclude(session, &report, cx).await
    }
}

/// Whether these checks may decide the outcome of a session that the user has not named.
fn settles(rules: &Rules, newest: &Standing, sessions: &Sessions) -> Result<bool> {
    let Summary { id, outcome, .. } = &newest.summary;
    // It may be a shell that is still open, or the very run whose agent calls this.
    if log::has_owner(&sessions.folder(id)) {
        return Ok(false);
    }
    let has_stories_left = !matches!(outcome, Outcome::Complete | Outcome::Unverified)
        && StoryArgs::of_run(sessions, id)?.is_some();
    let covers_its_checks = newest.judged_by.iter().all(|check| rules.checks.contains(check));
    Ok(!newest.concerns.is_empty() || (covers_its_checks && !has_stories_left))
}
