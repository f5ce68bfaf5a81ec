//! `codexa sessions`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::context::{Context, lines_or};

use crate::config::Config;
use crate::error::Result;
use crate::event::Event;
use crate::files;
use crate::session::Frontend;
use crate::store::sessions::{Sessions, Summary};
use crate::store::{export, prune, search};
use crate::term::style::Role;

#[derive(Args)]
pub struct SessionsArgs {
    #[command(subcommand)]
    action: Option<SessionsCommand>,
    /// How many to list
    #[arg(long, global = true, value_name = "N", default_value_t = 20)]
    limit: usize,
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
    match args.action.unwrap_or(SessionsCommand::List) {
        SessionsCommand::List => {
            let listed = store.list(None, args.limit);
            let text = lines_or(
                listed.iter().map(Summary::line),
                "There is no session in this folder yet.",
            );
            cx.console.out.report(&listed, text)?;
            cx.point_elsewhere(&config);
        }
        SessionsCommand::Show { id } => show(&store, &store.find(id.as_deref())?, cx)?,
        SessionsCommand::Search { words } => {
            let hits = search::search(&config.paths, &words.join(" "), args.limit)?;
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

fn show(store: &Sessions, id: &str, cx: &mut Context) -> Result<()> {
    let summary = store.summary(id)?;
    if cx.console.out.json() {
        let mut whole = json!(summary);
        whole["events"] = store.records(id)?.map(|record| json!(record)).collect();
        return cx.console.out.print_json(&whole);
    }
    cx.console.out.print(&summary.line())?;
    for record in store.records(id)? {
        if let Event::TurnStarted { provider, prompt, .. } = &record.event {
            let prompt = cx.console.out.paint(Role::Prompt, &format!("{provider}> {prompt}"));
            cx.console.out.print_styled(&format!("\n{prompt}"))?;
        }
        cx.console.show(&record.event)?;
    }
    Ok(())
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
