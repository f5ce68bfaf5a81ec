//! `codexa exec`: one turn, for scripts.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::args::ResumeArgs;
use super::timing::Timed;
use super::{Context, TurnArgs};
use crate::error::Result;
use crate::event::Event;
use crate::files;
use crate::harness::schema::{self, Schema};
use crate::paths::env_text;
use crate::policy::{Mode, Policy};
use crate::session::{Session, attachments};

#[derive(Args, Default)]
pub struct ExecArgs {
    /// The prompt. With none, or with `-`, stdin is the prompt; otherwise piped stdin is its context
    #[arg(value_name = "PROMPT")]
    pub words: Vec<String>,
    /// The prompt, as a flag
    #[arg(long, value_name = "TEXT", conflicts_with = "words", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Attach an image; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub image: Vec<PathBuf>,
    /// Answer with JSON that this JSON Schema accepts
    #[arg(long, value_name = "FILE")]
    pub output_schema: Option<PathBuf>,
    /// Also write the last message to this file
    #[arg(short, long, value_name = "FILE")]
    pub output_last_message: Option<PathBuf>,
    /// Print how long each phase took, on stderr
    #[arg(long, visible_alias = "benchmark-diagnostics")]
    pub timing: bool,
    /// Whether working rules go ahead of the prompt
    #[arg(long, value_name = "POLICY", default_value = "raw")]
    pub codexa_prompt_policy: PromptPolicy,
    /// Accepted for scripts written for Codex; no repository is needed
    #[arg(long, hide = true)]
    pub skip_git_repo_check: bool,
    #[command(flatten)]
    pub resume: ResumeArgs,
    #[command(flatten)]
    pub turn: TurnArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PromptPolicy {
    #[default]
    Raw,
    Wrapped,
}

impl ExecArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let mut timed = (self.timing || env_text("CODEXA_EXEC_TIMING").as_deref() == Some("1"))
            .then(|| Timed::since(cx.launched));
        let mut mark = |phase| timed.iter_mut().for_each(|timed| timed.mark(phase));
        mark("args_parsed");
        let config = cx.turn_config(&self.turn)?;
        mark("layered_config_loaded");
        let schema = self.output_schema.as_deref().map(Schema::load).transpose()?;
        cx.console.verbatim = schema.is_some();
        let images =
            self.image.iter().map(|path| attachments::load(path)).collect::<Result<Vec<_>>>()?;
        if let Some(folder) = self
            .output_last_message
            .as_deref()
            .and_then(|file| file.parent())
            .filter(|folder| !folder.as_os_str().is_empty())
        {
            crate::paths::existing_folder(folder, "--output-last-message")?;
        }
        let mut session = cx.chat(config, &self.resume)?;
        session.warm();
        mark("provider_created");
        let words = self.prompt.map_or(self.words, |prompt| vec![prompt]);
        let mut request = cx.task(&words, &self.turn).await?.into_request(&mut session)?;
        request.images.extend(images);
        request.framing = (self.codexa_prompt_policy == PromptPolicy::Wrapped)
            .then(|| working_rules(&session.setup().policy));
        mark("provider_prompt_prepared");

        let ui = &mut Timed::watch(timed.as_mut(), &mut cx.console);
        let mut report = match &schema {
            Some(schema) => schema::answer(&mut session, request, schema, ui).await.0,
            None => session.turn(request, ui).await,
        };
        if let Some(file) = self.output_last_message.filter(|_| report.error.is_none())
            && let Err(error) =
                files::write_for_user(&file, crate::text::clean(&report.text).as_bytes())
        {
            session.record(Event::Error(error.clone()), ui)?;
            (report.outcome, report.error) = (error.outcome(), Some(error));
        }
        let finished = session.finish(report.outcome, &report.text, ui);
        close(session, timed, cx).await;
        if report.error.is_some() { Ok(report.exit_code()) } else { finished.map(|()| 0) }
    }
}

async fn close(session: Session, timed: Option<Timed>, cx: &mut Context) {
    session.close().await;
    if let Some(mut timed) = timed {
        timed.mark("codexa_exec_process_exit");
        timed.print(&mut cx.console);
    }
}

fn working_rules(policy: &Policy) -> String {
    let permissions = match policy.mode {
        Mode::Suggest => {
            "You may read the project but change nothing. Describe or show any edit that you recommend."
        }
        Mode::AutoEdit => {
            "Make the edits that the task needs yourself, and finish with a summary of what changed."
        }
        Mode::FullAuto => {
            "Make the edits that the task needs yourself, run the checks that bear on them, and finish with a summary of what changed."
        }
    };
    format!(
        "Working rules:\n\
         - Start on the task now. Where a detail is missing, make a sensible assumption and say so. \
         Only if you cannot go on, end with one line that begins `[QUESTION]:`.\n\
         - {permissions}\n\
         - Follow the project's own instructions. Before you delete files, make sure that they are generated or unused.\n\
         - Keep the answer short, with plain section labels. Name files by relative path, not by link.\n\nTask:"
    )
}
