//! `codexa sessions`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::context::Context;
use crate::text::lines_or;

use crate::cli::place::Needs;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::files;
use crate::harness::{jobs, prune};
use crate::session::{Frontend, frontend};
use crate::store::resumable::{Found, Resumable};
use crate::store::sessions::{Sessions, Summary};
use crate::store::{export, search, workspaces};
use crate::term::style::Role;

#[derive(Args)]
pub struct SessionsArgs {
    #[command(subcommand)]
    action: Option<SessionsCommand>,
    #[command(flatten)]
    listing: ListingArgs,
}

#[derive(Args)]
pub struct ListingArgs {
    /// How many to list
    #[arg(long, global = true, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// List those of every folder
    #[arg(long, global = true)]
    all: bool,
}

#[derive(Subcommand)]
enum SessionsCommand {
    /// List the newest sessions; this is the default
    List,
    /// Print a session as it appeared
    Show {
        /// The session's id, or a unique prefix [default: the newest]
        id: Option<String>,
    },
    /// Find the sessions with a turn that contains all of these words
    Search {
        #[arg(required = true, value_name = "WORD")]
        words: Vec<String>,
    },
    /// Print a session as Markdown
    Export {
        /// The session's id, or a unique prefix [default: the newest]
        id: Option<String>,
        /// Write it to this file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Delete sessions; with no id, pick one and confirm
    Rm {
        /// A session's id, or a unique prefix
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Delete old sessions and checkpoints of this folder, and copies that were left over
    Prune {
        /// Delete what has not been used for this many days
        #[arg(long, value_name = "DAYS", default_value_t = 30)]
        older_than: u16,
        /// Keep at least this many of the newest sessions
        #[arg(long, value_name = "N", default_value_t = 0)]
        keep: usize,
        /// Only say what would be deleted
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(args: SessionsArgs, cx: &mut Context) -> Result<u8> {
    let action = args.action.unwrap_or(SessionsCommand::List);
    let named = match &action {
        SessionsCommand::Show { id } | SessionsCommand::Export { id, .. } => id.as_ref(),
        SessionsCommand::Rm { ids } => ids.first(),
        _ => None,
    };
    cx.go_to_session(named.map(String::as_str), Needs::Log)?;
    let config = cx.config()?;
    let store = Sessions::new(&config.paths);
    if args.listing.all && !matches!(action, SessionsCommand::List) {
        return Err(Error::usage(Code::Usage, "--all only lists sessions")
            .hint("name another folder with --cd"));
    }
    match action {
        SessionsCommand::List => list(&config, &args.listing, "session", cx)?,
        SessionsCommand::Rm { ids } => remove(&config, &ids, cx).await?,
        SessionsCommand::Show { id } => show(&store, &store.find(id.as_deref())?, cx)?,
        SessionsCommand::Search { words } => {
            let hits = search::search(&config.paths, &words.join(" "), args.listing.limit)?;
            let lines = hits.iter().map(|hit| format!("{}\n  {}", hit.session.line(), hit.snippet));
            cx.console.out.report(&hits, lines_or(lines, "No session matches."))?;
        }
        SessionsCommand::Export { id, output } => {
            export(&config, &store.find(id.as_deref())?, output.as_deref(), cx)?
        }
        SessionsCommand::Prune { older_than, keep, dry_run } => {
            let pruned = prune::prune(&config, older_than, keep, dry_run).await?;
            cx.console.out.report(&pruned, &pruned)?;
        }
    }
    Ok(0)
}

/// `noun` is what the command calls a session.
pub fn list(config: &Config, args: &ListingArgs, noun: &str, cx: &mut Context) -> Result<()> {
    if args.all {
        let listed = workspaces::newest_sessions(&config.paths, args.limit);
        let lines =
            listed.iter().map(|one| format!("{}\n  in {}", one.session.line(), one.workspace));
        return cx
            .console
            .out
            .report(&listed, lines_or(lines, &format!("There is no {noun} yet.")));
    }
    let listed = Sessions::new(&config.paths).list(None, args.limit);
    let text = lines_or(
        listed.iter().map(Summary::line),
        &format!("There is no {noun} in this folder yet."),
    );
    cx.console.out.report(&listed, text)?;
    cx.point_elsewhere(config);
    if listed.is_empty() && !Resumable::new(config).newest(1).is_empty() {
        cx.console.out.note(
            "`codexa --resume` lists the conversations that Codex and Claude Code have had here",
        );
    }
    Ok(())
}

async fn remove(config: &Config, prefixes: &[String], cx: &mut Context) -> Result<()> {
    let mut found = Vec::new();
    for prefix in prefixes {
        found.push(Resumable::new(config).find(prefix)?);
    }
    if prefixes.is_empty() {
        let picked = cx.pick(config, |entry| !entry.is_foreign).await?;
        let question = format!("Delete session {} for good?", picked.id());
        if frontend::confirm(&mut cx.console, &question).await? != Some(true) {
            return cx.console.out.print("Nothing was deleted.");
        }
        found.push(picked);
    }
    let store = Sessions::new(&config.paths);
    let mut deleted: Vec<Summary> = Vec::new();
    for one in found {
        let Found::Ours(id) = one else {
            let message =
                format!("{} is the agent's own session, which Codexa only reads", one.id());
            return Err(Error::usage(Code::Refused, message).hint("delete it in that agent"));
        };
        jobs::refuse_if_undecided(config, &id)?;
        if deleted.iter().all(|other| other.id != id) {
            deleted.push(store.summary(&id)?);
        }
    }
    for session in &deleted {
        store.remove_one(&session.id)?;
        search::forget(&config.paths)?;
    }
    let lines = deleted.iter().map(|session| format!("Deleted {}", session.line()));
    cx.console.out.report(&json!({"deleted": deleted}), lines_or(lines, ""))
}

fn show(store: &Sessions, id: &str, cx: &mut Context) -> Result<()> {
    let summary = store.summary(id)?;
    if cx.console.out.json() {
        let mut whole = json!(summary);
        whole["events"] = store.records(id)?.map(|record| json!(record)).collect();
        return cx.console.out.print_json(&whole);
    }
    cx.console.out.print(&summary.line())?;
    cx.console.print_transcript(|console| {
        for record in store.records(id)? {
            if let Event::TurnStarted { provider, prompt, command, .. } = &record.event {
                let prompt = command.as_ref().unwrap_or(prompt);
                let prompt = console.out.paint(Role::Prompt, &format!("{provider}> {prompt}"));
                console.out.print_styled(&format!("\n{prompt}"))?;
            }
            console.show(&record.event)?;
        }
        Ok(())
    })
}

fn export(config: &Config, id: &str, file: Option<&Path>, cx: &mut Context) -> Result<()> {
    let out = &mut cx.console.out;
    let parts = export::markdown(config, id)?;
    if let Some(file) = file {
        files::write_for_user(file, parts.collect::<String>().as_bytes())?;
        let value = json!({"id": id, "file": file.to_string_lossy()});
        return out.report(&value, format!("Wrote {}.", file.display()));
    }
    if out.json() {
        return out.print_json(&json!({"id": id, "markdown": parts.collect::<String>()}));
    }
    for part in parts {
        out.print(&part)?;
    }
    Ok(())
}
