//! `codexa plan`.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::context::{Context, conclude, errors_only_in_json};
use crate::cli::flags::TurnArgs;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::harness::plan::Draft;
use crate::harness::stories::Outline;
use crate::session::{Access, Request, Session, Sieve};
use crate::term::Console;
use crate::{files, paths, text};

#[derive(Args)]
pub struct PlanArgs {
    /// The task. With none, or with `-`, stdin is the task; otherwise piped stdin is its context
    #[arg(value_name = "TASK")]
    words: Vec<String>,
    /// Write the plan as stories for `codexa run --prd`
    #[arg(long, value_name = "FILE")]
    prd: Option<PathBuf>,
    /// Replace the --prd file if it exists
    #[arg(long, requires = "prd")]
    force: bool,
    #[command(flatten)]
    turn: TurnArgs,
}

pub async fn run(args: PlanArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.turn_config(&args.turn)?;
    let mut session = cx.session_for_one_value(config)?;
    let file = args.prd.as_ref().map(|file| session.config().workspace.join(file));
    if let Some(file) = &file {
        args.check_target(file)?;
    }
    let task = cx.task(&args.words, &args.turn).await?;
    let request = task
        .into_request(Access::ReadOnly, &mut session, &mut errors_only_in_json(&mut cx.console))
        .await?;
    if file.is_some() || cx.console.out.json() {
        as_outline(&args, file.as_deref(), session, request, &mut cx.console).await
    } else {
        in_markdown(session, request, &mut cx.console).await
    }
}

impl PlanArgs {
    fn check_target(&self, file: &Path) -> Result<()> {
        paths::existing_folder(file.parent().unwrap_or(file), "--prd")?;
        if file.is_dir() {
            let message = format!("{} is a folder", file.display());
            return Err(
                Error::usage(Code::Usage, message).hint("give --prd a file, such as prd.json")
            );
        }
        if file.exists() && !self.force {
            let message = format!("{} exists", file.display());
            return Err(Error::usage(Code::FileExists, message)
                .hint("name another file, or add --force to replace it"));
        }
        Ok(())
    }
}

async fn as_outline(
    args: &PlanArgs,
    file: Option<&Path>,
    mut session: Session,
    request: Request,
    console: &mut Console,
) -> Result<u8> {
    let mut planned = None;
    let finished = session
        .work(&mut errors_only_in_json(console), async |work, ui| {
            let outline = Outline::new(work, request, ui).await?;
            work.text = outline.to_string();
            if let Some(file) = file {
                // The file may have appeared while the agent planned.
                args.check_target(file)?;
                files::write_for_user(file, format!("{:#}\n", outline.to_prd()).as_bytes())?;
            }
            planned = Some(outline);
            Ok(Outcome::Complete)
        })
        .await;
    let code = conclude(session, &finished, console).await;
    let Some(outline) = planned else { return Ok(code) };
    if console.out.json() {
        console.out.print_json(&outline)?;
        return Ok(code);
    }
    console.out.print_markdown(&outline.to_string())?;
    if let Some(typed) = &args.prd {
        let steps = text::count(outline.step_count(), "step");
        console
            .out
            .note(&format!("{} holds {steps} as stories, for `codexa run --prd`", typed.display()));
    }
    Ok(code)
}

/// A terminal sees the agent's messages as they come. A file or pipe gets the plan alone.
async fn in_markdown(mut session: Session, request: Request, console: &mut Console) -> Result<u8> {
    let streams = console.out.prints_to_terminal();
    let mut ui = Sieve::new(console, |event| {
        streams || !matches!(event, Event::TextDelta { .. } | Event::Message { .. })
    });
    let mut draft = None;
    let finished = session
        .work(&mut ui, async |work, ui| {
            draft = Some(Draft::new(work, request, ui).await?);
            Ok(Outcome::Complete)
        })
        .await;
    let code = conclude(session, &finished, console).await;
    if !streams && let Some(draft) = draft {
        console.out.print_markdown(draft.text())?;
    }
    Ok(code)
}
