//! `codexa run`.

use crate::cli::context::{Context, conclude};
use crate::cli::detach::{self, DetachArgs};
use crate::cli::flags::TurnArgs;
use crate::cli::story_args::StoryArgs;
use crate::error::Result;
use crate::event::SessionKind;
use crate::harness::run::{self, Race};
use crate::repl::args::{RepairArgs, RuleArgs};
use crate::session::{Request, Session, attachments};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The task. With none, or with `-`, stdin is the task; otherwise piped stdin is its context
    #[arg(value_name = "PROMPT", conflicts_with = "StoryArgs")]
    words: Vec<String>,
    /// Give the task to these providers at once, each in its own copy, and apply the first complete result
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["provider", "model", "fallback", "StoryArgs"])]
    race: Vec<String>,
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

pub async fn run(args: RunArgs, cx: &mut Context) -> Result<u8> {
    let (config, stories) = args.stories.load(cx, &args.turn)?;
    let rules = args.checks.rules(&args.repairs, None, &config)?;
    let entrants =
        if args.race.is_empty() { None } else { Some(Race::entrants(&config, &args.race)?) };
    if entrants.is_some() && rules.checks.is_empty() {
        return Err(run::no_checks("a race"));
    }
    let id = args.detach.id_for_new_run(&config);
    let mut session = cx.announce(Session::with_id(config, SessionKind::Run, id)?)?;
    if entrants.is_none() {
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
        return detach::start(session.config(), None, task.stdin(&args.words), cx).await;
    }
    let console = &mut cx.console;
    let finished = match entrants {
        Some(providers) => {
            let images = attachments::collect(&task.prompt, &[], session.config())?;
            let request = Request { images, ..Request::new(task.prompt) };
            let race = Race { providers, request, piped: task.piped, setup: args.setup };
            session.work(console, async |work, ui| run::race(work, race, &rules, ui).await).await
        }
        None => {
            let request = task.into_request(&[], &mut session)?;
            session
                .work(console, async |work, ui| run::supervise(work, request, &rules, ui).await)
                .await
        }
    };
    Ok(conclude(session, &finished).await)
}
