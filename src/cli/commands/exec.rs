//! `codexa exec`: one turn, for scripts.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::cli::context::{Context, conclude};
use crate::cli::flags::{ContinueArgs, TurnArgs};
use crate::cli::place::Needs;
use crate::cli::timing::Phases;
use crate::error::{Outcome, Result};
use crate::event::Event;
use crate::harness::schema::{self, Schema};
use crate::paths::{self, env_text};
use crate::policy::{Mode, Policy};
use crate::session::{Access, Sieve, attachments};
use crate::{files, text};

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
    /// Send the prompt as it is (raw), or after a short list of working rules (wrapped)
    #[arg(long, value_name = "POLICY", default_value = "raw")]
    pub codexa_prompt_policy: PromptPolicy,
    /// Accepted for scripts written for Codex; no repository is needed
    #[arg(long, hide = true)]
    pub skip_git_repo_check: bool,
    #[command(flatten)]
    pub resume: ContinueArgs,
    #[command(flatten)]
    pub turn: TurnArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PromptPolicy {
    #[default]
    Raw,
    Wrapped,
}

pub async fn run(args: ExecArgs, cx: &mut Context) -> Result<u8> {
    let mut phases = Phases::since(cx.launched);
    phases.mark("args_parsed");
    cx.go_to_session(args.resume.id(), Needs::Files)?;
    let config = cx.turn_config(&args.turn)?;
    phases.mark("layered_config_loaded");
    let schema = args.output_schema.as_deref().map(Schema::load).transpose()?;
    if schema.is_some() {
        cx.console.out.print_answers_verbatim();
    }
    // Check the paths before waiting for stdin.
    attachments::collect("", &args.image, &config)?;
    if let Some(folder) = args.output_last_message.as_deref().and_then(Path::parent)
        && !folder.as_os_str().is_empty()
    {
        paths::existing_folder(folder, "--output-last-message")?;
    }
    let mut session = cx.chat(config, &args.resume).await?;
    session.warm();
    phases.mark("provider_created");
    let words = args.prompt.map_or(args.words, |prompt| vec![prompt]);
    let task = cx.task(&words, &args.turn).await?;
    let mut request =
        task.into_request(Access::AsConfigured, &mut session, &mut cx.console).await?;
    let mentioned = request.images.iter().map(|image| image.path.clone());
    let files: Vec<PathBuf> = mentioned.chain(args.image).collect();
    request.images = attachments::collect("", &files, session.config())?;
    if args.codexa_prompt_policy == PromptPolicy::Wrapped {
        request.framing = Some(working_rules(&session.route().setup().policy));
    }
    phases.mark("provider_prompt_prepared");

    let mut watched = Sieve::new(&mut cx.console, |event: &Event| {
        phases.note(event);
        true
    });
    let finished = session.work(&mut watched, async |work, ui| {
        match &schema {
            Some(schema) => schema::answer(work, request, schema, ui).await?,
            None => work.turn(request, ui).await?,
        }
        if let Some(file) = &args.output_last_message {
            files::write_for_user(file, text::clean(&work.text).as_bytes())?;
        }
        Ok(Outcome::Complete)
    });
    let finished = finished.await;
    let code = conclude(session, &finished, &mut cx.console).await;
    if args.timing || env_text("CODEXA_EXEC_TIMING").as_deref() == Some("1") {
        phases.mark("codexa_exec_process_exit");
        phases.print(&mut cx.console);
    }
    Ok(code)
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
