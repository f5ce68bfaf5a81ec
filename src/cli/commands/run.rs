//! `codexa run`.

use crate::cli::context::{Context, PIPED, conclude};
use crate::cli::detach::{self, DetachArgs};
use crate::cli::flags::TurnArgs;
use crate::cli::story_args::StoryArgs;
use crate::error::Result;
use crate::event::SessionKind;
use crate::harness::run::{self, Escalation, Race};
use crate::repl::args::{RepairArgs, RuleArgs};
use crate::session::{Access, Frontend, Session, Work};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The task. With none, or with `-`, stdin is the task; otherwise piped stdin is its context
    #[arg(value_name = "PROMPT", conflicts_with = "StoryArgs")]
    words: Vec<String>,
    /// Give the task to these providers at once, each in its own copy, and apply the first complete result
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["provider", "model", "fallback", "StoryArgs"])]
    race: Vec<String>,
    /// Give the task to these providers in turn, each from the original tree, until one completes it
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["race", "StoryArgs"])]
    escalate: Vec<String>,
    /// Prepare each copy with this command, instead of copying ignored files
    #[arg(long, value_name = "CMD", requires = "race")]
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
    let id = args.detach.id_for_new_run(&config);
    let mut session = cx.announce(Session::with_id(config, SessionKind::Run, id)?)?;
    let successors = match &args.escalate[..] {
        [] => None,
        names => Some(Escalation::after(session.provider(), session.config(), names)?),
    };
    if entrants.is_none() && successors.is_none() {
        args.detach.start_agent_early(&mut session, cx).await?;
    }
    if let Some(stories) = stories {
        if args.detach.detach {
            return detach::start(session.config(), None, None, cx).await;
        }
        let finished = stories.run(&mut session, &rules, &mut cx.console).await?;
        return Ok(conclude(session, &finished).await);
    }
    if entrants.is_none() && !args.detach.detach {
        session.warm();
    }
    let task = cx.task(&args.words, &args.turn).await?;
    if args.detach.detach {
        return detach::start(session.config(), None, task.stdin(), cx).await;
    }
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
    Ok(conclude(session, &finished).await)
}
