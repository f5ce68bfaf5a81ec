//! `codexa run`.

use crate::cli::context::{Context, PIPED, Task, conclude};
use crate::cli::detach::{self, DetachArgs};
use crate::cli::flags::TurnArgs;
use crate::cli::story_args::StoryArgs;
use crate::config::Provider;
use crate::error::Result;
use crate::event::SessionKind;
use crate::harness::jobs::NewJob;
use crate::harness::run::{self, Escalation, Race};
use crate::repl::args::{RepairArgs, RuleArgs};
use crate::session::{Access, Frontend, Session, Work};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The task. With none, or with `-`, stdin is the task; otherwise piped stdin is its context
    #[arg(value_name = "PROMPT", conflicts_with = "StoryArgs")]
    words: Vec<String>,
    /// Give the task to these providers at once, each in its own copy, and apply the first complete result
    #[arg(long, group = "copies", value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["provider", "model", "fallback", "StoryArgs"])]
    race: Vec<String>,
    /// Give the task to these providers in turn, each from the original tree, until one completes it
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["race", "StoryArgs"])]
    escalate: Vec<String>,
    /// Work in a copy of the working tree, as a job, which `apply` merges
    #[arg(long, group = "copies", conflicts_with_all = ["StoryArgs", "ephemeral", "commit"])]
    isolate: bool,
    /// Prepare each copy with this command, instead of copying ignored files
    #[arg(long, value_name = "CMD", requires = "copies")]
    setup: Option<String>,
    #[command(flatten)]
    detach: DetachArgs,
    #[command(flatten)]
    checks: RuleArgs,
    #[command(flatten)]
    repairs: RepairArgs,
    #[command(flatten)]
    stories: StoryArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

impl RunArgs {
    fn successors(&self, session: &Session) -> Result<Option<Vec<Provider>>> {
        if self.escalate.is_empty() {
            return Ok(None);
        }
        Escalation::after(session.provider(), session.config(), &self.escalate).map(Some)
    }
}

pub async fn run(mut args: RunArgs, cx: &mut Context) -> Result<u8> {
    if let [first, _, ..] = &args.escalate[..] {
        args.turn.provider.get_or_insert_with(|| first.trim().to_owned());
    }
    let (config, stories) = args.stories.load(cx, &args.turn, args.repairs.commit)?;
    let rules = args.checks.rules(&args.repairs, None, &config)?;
    let entrants =
        if args.race.is_empty() { None } else { Some(Race::entrants(&config, &args.race)?) };
    if entrants.is_some() && rules.checks.is_empty() {
        return Err(run::no_checks("a race"));
    }
    if !args.escalate.is_empty() && rules.checks.is_empty() {
        return Err(run::no_checks("--escalate"));
    }
    if rules.commit {
        run::refuse_if_unable_to_commit(&config)?;
    }
    if args.detach.detach {
        let session = cx.session_for_one_value(config)?;
        args.successors(&session)?;
        let task = match stories {
            Some(_) => None,
            None => Some(cx.task(&args.words, &args.turn).await?),
        };
        return detach::start(session.config(), None, task.as_ref().and_then(Task::stdin), cx)
            .await;
    }
    let id = args.detach.id_for_new_run(&config);
    let mut config = args.detach.marked(config);
    let mut task = None;
    let mut job = None;
    if args.isolate {
        // Bad input is refused before the copy is made.
        args.successors(&Session::new(config.clone(), SessionKind::Run)?)?;
        task = Some(cx.task(&args.words, &args.turn).await?);
        let new = NewJob::create(&config, &id, args.setup.as_deref(), &mut cx.console).await?;
        config = job.insert(new).config.clone();
    }
    let mut session = cx.announce(Session::with_id(config, SessionKind::Run, id)?)?;
    let successors = args.successors(&session)?;
    if entrants.is_none() && successors.is_none() {
        args.detach.start_agent_early(&mut session, cx).await?;
    }
    if let Some(stories) = stories {
        let finished = stories.run(&mut session, &rules, &mut cx.console).await?;
        return Ok(conclude(session, &finished, &mut cx.console).await);
    }
    if entrants.is_none() {
        session.warm();
    }
    let task = match task {
        Some(task) => task,
        None => cx.task(&args.words, &args.turn).await?,
    };
    let request = task.request(Access::AsConfigured, &mut session, &mut cx.console).await?;
    let context = Vec::from_iter(task.piped.map(|text| (PIPED.to_owned(), text)));
    let work = async |work: &mut Work, ui: &mut dyn Frontend| match (entrants, successors) {
        (Some(providers), _) => {
            run::race(work, Race { providers, request, context, setup: args.setup }, &rules, ui)
                .await
        }
        (_, Some(providers)) => {
            run::escalate(work, Escalation { providers, request, context }, &rules, ui).await
        }
        (None, None) => {
            for (label, text) in &context {
                work.session.add_context(label, text)?;
            }
            run::supervise(work, request, &rules, ui).await
        }
    };
    let finished = session.work(&mut cx.console, work).await;
    Ok(conclude(session, &finished, &mut cx.console).await)
}
