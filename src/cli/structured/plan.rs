//! `codexa plan`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{close, open, progress};
use crate::cli::{Context, TurnArgs};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::harness::plan::Draft;
use crate::harness::stories::Outline;
use crate::session::{Report, Request, Session, Sieve};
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

impl PlanArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let mut session = open(cx, &self.turn)?;
        let file = self.prd.as_ref().map(|file| session.config().workspace.join(file));
        file.iter().try_for_each(|file| self.check_target(file))?;
        let request = cx.task(&self.words, &self.turn).await?.into_request(&mut session)?;
        let console = &mut cx.console;
        let (mut report, delivered) = if file.is_some() || console.json() {
            let (mut report, outline) =
                Outline::new(&mut session, request, &mut progress(console)).await;
            let delivered = outline.map_or(Ok(()), |outline| {
                report.text = outline.to_string();
                self.deliver(&outline, file.as_deref(), console)
            });
            (report, delivered)
        } else {
            in_markdown(&mut session, request, console).await
        };
        if let Err(error) = delivered {
            session.fail(&mut report, error, console);
        }
        close(session, &report, console).await
    }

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

    fn deliver(&self, outline: &Outline, file: Option<&Path>, console: &mut Console) -> Result<()> {
        if let Some(file) = file {
            // The file may have appeared while the agent planned.
            self.check_target(file)?;
            files::write_for_user(file, format!("{:#}\n", outline.to_prd()).as_bytes())?;
        }
        if console.json() {
            return console.print_json(outline);
        }
        console.print_markdown(&outline.to_string())?;
        if let Some(typed) = &self.prd {
            let (steps, typed) = (text::count(outline.step_count(), "step"), typed.display());
            console.note(&format!("{typed} holds {steps} as stories, for `codexa run --prd`"));
        }
        Ok(())
    }
}

/// A terminal sees the agent's messages as they come. A file or pipe gets the plan alone.
async fn in_markdown(
    session: &mut Session,
    request: Request,
    console: &mut Console,
) -> (Report, Result<()>) {
    let streams = console.prints_to_terminal();
    let mut ui = Sieve::new(console, |event| {
        streams || !matches!(event, Event::TextDelta { .. } | Event::Message { .. })
    });
    let (report, draft) = Draft::new(session, request, &mut ui).await;
    let unseen = draft.filter(|_| !streams);
    (report, unseen.map_or(Ok(()), |draft| console.print_markdown(draft.text())))
}
