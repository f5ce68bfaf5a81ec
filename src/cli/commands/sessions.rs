//! `codexa sessions`: listing, reading, searching and deleting stored conversations.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::context::{Context, lines_or};
use crate::config::Config;
use crate::error::Result;
use crate::event::Event;
use crate::session::Frontend;
use crate::store::sessions::{Sessions, Summary};
use crate::store::{checkpoint, export, search};
use crate::term::style::Role;
use crate::{files, text};

#[derive(Args)]
pub struct SessionsArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// How many to list
    #[arg(long, global = true, value_name = "N", default_value_t = 20)]
    limit: usize,
}

#[derive(Subcommand)]
enum Action {
    /// List the newest; this is the default
    List,
    /// Print a conversation as it appeared
    Show {
        /// Any unique start of the id [default: the newest]
        id: Option<String>,
    },
    /// Find the conversations with a turn that holds all of these words
    Search {
        #[arg(required = true, value_name = "WORD")]
        words: Vec<String>,
    },
    /// Print a conversation as Markdown
    Export {
        /// Any unique start of the id [default: the newest]
        id: Option<String>,
        /// Write it to this file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Delete old sessions and checkpoints of this folder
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
    let config = cx.config()?;
    let store = Sessions::new(&config.paths);
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            let listed = store.list(None, args.limit);
            cx.console.out.report(
                &listed,
                lines_or(listed.iter().map(line), "There is no session in this folder yet."),
            )?;
        }
        Action::Show { id } => show(&store, &store.find(id.as_deref())?, cx)?,
        Action::Search { words } => {
            let hits = search::search(&config.paths, &words.join(" "), args.limit)?;
            let lines = hits.iter().map(|hit| format!("{}\n  {}", line(&hit.session), hit.snippet));
            cx.console.out.report(&hits, lines_or(lines, "No session matches."))?;
        }
        Action::Export { id, output } => {
            let id = store.find(id.as_deref())?;
            let mut parts = export::markdown(store.records(&id)?);
            match output {
                Some(file) => {
                    files::write_for_user(&file, parts.collect::<String>().as_bytes())?;
                    cx.console.out.report(
                        &json!({"id": id, "file": file.to_string_lossy()}),
                        format!("Wrote {}.", file.display()),
                    )?;
                }
                None if cx.console.out.json() => cx
                    .console
                    .out
                    .print_json(&json!({"id": id, "markdown": parts.collect::<String>()}))?,
                None => parts.try_for_each(|part| cx.console.out.print(&part))?,
            }
        }
        Action::Prune { older_than, keep, dry_run } => {
            prune(&config, older_than, keep, dry_run, cx).await?
        }
    }
    Ok(0)
}

fn line(session: &Summary) -> String {
    format!("{}  {}", session.id, session.describe())
}

fn show(store: &Sessions, id: &str, cx: &mut Context) -> Result<()> {
    let summary = store.summary(id)?;
    if cx.console.out.json() {
        let mut whole = json!(summary);
        whole["events"] = store.records(id)?.map(|record| json!(record)).collect();
        return cx.console.out.print_json(&whole);
    }
    cx.console.out.print(&line(&summary))?;
    for record in store.records(id)? {
        if let Event::TurnStarted { provider, prompt, .. } = &record.event {
            cx.console.out.print_styled(&format!(
                "\n{}",
                cx.console.out.paint(Role::Prompt, &format!("{provider}> {prompt}"))
            ))?;
        }
        cx.console.show(&record.event)?;
    }
    Ok(())
}

async fn prune(
    config: &Config,
    days: u16,
    keep: usize,
    dry_run: bool,
    cx: &mut Context,
) -> Result<()> {
    let store = Sessions::new(&config.paths);
    let cutoff = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(i64::from(days) * 24);
    let is_old = |session: &Summary| {
        store.has_log(&session.id)
            && session.updated_at.parse().is_ok_and(|used: jiff::Timestamp| used < cutoff)
    };
    let mut deleted = Vec::new();
    for session in store.list(None, usize::MAX).into_iter().skip(keep).filter(is_old) {
        if dry_run || store.remove(&session.id)? {
            deleted.push(session);
        }
    }
    let (sessions, age) = (text::count(deleted.len(), "session"), text::count(days.into(), "day"));
    let (total, checkpoints) = if dry_run {
        (
            format!("Would delete {sessions} not used for {age}, and the checkpoints of that age."),
            None,
        )
    } else {
        search::forget(&config.paths)?;
        let pruned = checkpoint::Store::new(config).prune(cutoff).await?;
        (
            format!(
                "Deleted {sessions} and {} not used for {age}.",
                text::count(pruned.checkpoints, "checkpoint")
            ),
            Some(pruned),
        )
    };
    let report = json!({"dry_run": dry_run, "deleted": deleted, "checkpoints": checkpoints});
    cx.console.out.report(&report, lines_or(deleted.iter().map(line).chain([total]), ""))
}
