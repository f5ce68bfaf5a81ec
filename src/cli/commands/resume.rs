//! `codexa resume`.

use crate::cli::context::{Context, Task, conclude};
use crate::cli::detach::{self, DetachArgs};
use crate::cli::flags::TurnArgs;
use crate::cli::place::Needs;
use crate::cli::story_args::StoryArgs;
use crate::error::{Code, Error, Outcome, Result};
use crate::harness::jobs;
use crate::harness::run::{self, Standing};
use crate::repl::args::{RepairArgs, RuleArgs};
use crate::session::Access;
use crate::store::sessions::Sessions;

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// The run's id, or a unique prefix [default: the newest run in this folder]
    id: Option<String>,
    /// What to tell the agent [default: to finish the task]
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    detach: DetachArgs,
    #[command(flatten)]
    checks: RuleArgs,
    #[command(flatten)]
    repairs: RepairArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

pub async fn run(mut args: ResumeArgs, cx: &mut Context) -> Result<u8> {
    // No id has a space in it.
    if let Some(text) = args.id.take_if(|id| id.trim().contains(char::is_whitespace)) {
        args.words.insert(0, text);
    }
    cx.go_to_session(args.id.as_deref(), Needs::Files)?;
    let config = cx.config()?;
    let sessions = Sessions::new(&config.paths);
    let earlier = match &args.id {
        Some(prefix) => run::standing(&config, &find(&sessions, prefix)?)?,
        None => run::newest_to_resume(&config)?,
    };
    let id = earlier.summary.id.clone();
    if args.words.is_empty()
        && let Some(stories) = StoryArgs::of_run(&sessions, &id)?
    {
        return resume_stories(args, &stories, earlier, cx).await;
    }
    let config = cx.turn_config(&args.turn)?;
    let rules = args.checks.rules(&args.repairs, earlier.rules.clone(), &config)?;
    let task = match &args.words[..] {
        [] => cx.piped(&args.turn).await?.map(|prompt| Task {
            prompt,
            piped: None,
            is_from_stdin: true,
        }),
        words => Some(cx.task(words, &args.turn).await?),
    };
    if task.is_none() && earlier.is_task_withdrawn {
        let message =
            format!("the task of {id} was refused or rewound, so Codexa sends it to no agent");
        let hint = format!("give the task again, as in `codexa resume {id} TEXT`");
        return Err(Error::usage(Code::NoPrompt, message).hint(hint));
    }
    let outcome = earlier.summary.outcome;
    if task.is_none() && matches!(outcome, Outcome::Complete | Outcome::Unverified) {
        let message = format!("{id} ended as {outcome}, so there is nothing to finish");
        let hint = format!(
            "say what comes next, as in `codexa resume {id} TEXT`, \
             or open it in the shell with `codexa --resume {id}`"
        );
        return Err(Error::usage(Code::NoPrompt, message).hint(hint));
    }
    if args.detach.detach {
        let stdin = task.as_ref().and_then(|task| task.stdin());
        return detach::start(&config, Some(id), stdin, cx).await;
    }
    let config = args.detach.marked(jobs::enter(config, &id)?);
    let mut session = cx.resume_session(config, &id)?;
    args.detach.start_agent_early(&mut session, cx).await?;
    session.warm();
    let request = match task {
        Some(task) => {
            Some(task.into_request(Access::AsConfigured, &mut session, &mut cx.console).await?)
        }
        None => None,
    };
    let finished = session
        .work(&mut cx.console, async |work, ui| {
            run::resume(work, &earlier, request, &rules, ui).await
        })
        .await;
    Ok(conclude(session, &finished, &mut cx.console).await)
}

fn find(sessions: &Sessions, prefix: &str) -> Result<String> {
    sessions.find(Some(prefix)).map_err(|error| match error.code {
        Code::UnknownSession => error.hint(
            "the id comes before the text, as in `codexa resume ID TEXT`; `codexa runs` lists them",
        ),
        _ => error,
    })
}

/// A story loop goes on with its next story, on the provider that it had last.
async fn resume_stories(
    mut args: ResumeArgs,
    stories: &StoryArgs,
    earlier: Standing,
    cx: &mut Context,
) -> Result<u8> {
    let id = earlier.summary.id;
    if !earlier.summary.provider.is_empty() {
        args.turn.provider.get_or_insert(earlier.summary.provider);
    }
    let (config, stories) = stories.load(cx, &args.turn, args.repairs.commit)?;
    // Without the stored rules, stories would pass unchecked.
    let (stories, rules) = stories.zip(earlier.rules).ok_or_else(|| {
        Error::usage(Code::NotBegun, format!("{id} ended before its first story"))
            .hint("run its `codexa run --prd` command again")
    })?;
    let rules = args.checks.rules(&args.repairs, Some(rules), &config)?;
    if args.detach.detach {
        return detach::start(&config, Some(id), None, cx).await;
    }
    let mut session = cx.resume_session(args.detach.marked(config), &id)?;
    let finished = stories.run(&mut session, &rules, &mut cx.console).await?;
    Ok(conclude(session, &finished, &mut cx.console).await)
}
