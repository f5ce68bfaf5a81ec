//! `codexa memory`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};
use jiff::{SignedDuration, Timestamp};

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::memory::curate::curate;
use crate::harness::memory::import::import;
use crate::harness::memory::{forget, list, prune, remember, search};
use crate::store::memory::{Entry, Note};
use crate::text::lines_or;

const LISTED: usize = 50;

#[derive(Args)]
pub struct MemoryArgs {
    #[command(subcommand)]
    action: Option<MemoryCommand>,
}

#[derive(Subcommand)]
enum MemoryCommand {
    /// Store one fact, with its secrets removed
    Add {
        /// The fact; `-` reads it from stdin
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// A one-word category of your choice
        #[arg(long)]
        kind: Option<String>,
        /// More words to find it by
        #[arg(long, visible_alias = "tag", value_name = "A,B")]
        tags: Vec<String>,
        /// Where it comes from
        #[arg(long, value_name = "TEXT")]
        source: Option<String>,
    },
    /// List the newest entries; this is the default
    List {
        /// How many to list [default: 50, and all with --json]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// List the entries that contain any of these words, best match first
    Search {
        #[arg(required = true, value_name = "WORD")]
        words: Vec<String>,
        /// How many to list
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// Delete entries
    Forget {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<i64>,
    },
    /// Merge duplicates, and report stale and conflicting entries
    Curate {
        /// Only say what would be merged
        #[arg(long)]
        dry_run: bool,
    },
    /// Delete old entries
    #[command(group = ArgGroup::new("age").required(true))]
    Prune {
        /// Delete entries from before this date or RFC 3339 time
        #[arg(long, group = "age", value_name = "DATE", value_parser = parse_time)]
        before: Option<Timestamp>,
        /// Delete entries older than this many days
        #[arg(long, alias = "older-than-days", group = "age", value_name = "DAYS")]
        older_than: Option<u16>,
        /// Only say what would be deleted
        #[arg(long)]
        dry_run: bool,
    },
    /// Import the memory of Codexus, without changing its folder
    Import {
        /// A .codexus or .codex-harness folder, or the project that holds one [default: here]
        folder: Option<PathBuf>,
    },
}

/// A date begins at midnight in the user's zone.
fn parse_time(typed: &str) -> std::result::Result<Timestamp, &'static str> {
    if let Ok(time) = typed.parse() {
        return Ok(time);
    }
    let midnight = typed
        .parse::<jiff::civil::Date>()
        .ok()
        .and_then(|date| date.to_zoned_datetime(jiff::tz::TimeZone::system()).ok());
    midnight.map(|time| time.timestamp()).ok_or("expected a date such as 2026-01-31")
}

pub async fn run(args: MemoryArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let paths = &config.paths;

    match args.action.unwrap_or(MemoryCommand::List { limit: None }) {
        MemoryCommand::Add { words, kind, tags, source } => {
            let text = cx.text_of(&words).await?;
            let note = Note::new(&text, kind.as_deref(), &tags, source.as_deref())?;
            let entry = remember(paths, note)?;
            cx.console.out.report(&entry, format!("Remembered as {entry}"))?;
        }
        MemoryCommand::List { limit } => {
            let limit = limit.unwrap_or(if cx.console.out.json() { usize::MAX } else { LISTED });
            let mut entries = list(paths, limit.saturating_add(1))?;
            let more = (entries.len() > limit).then(|| "--limit N lists more.".to_owned());
            entries.truncate(limit);
            let empty = "Nothing is remembered in this folder yet.";
            cx.console.out.report(&entries, lines_or(lines(&entries).chain(more), empty))?;
            cx.point_elsewhere(&config);
        }
        MemoryCommand::Search { words, limit } => {
            let entries = search(paths, &words.join(" "), limit)?;
            cx.console.out.report(&entries, lines_or(lines(&entries), "No entry matches."))?;
            cx.point_elsewhere(&config);
        }
        MemoryCommand::Forget { ids } => {
            let entries = forget(paths, &ids)?;
            let lines = entries.iter().map(|entry| format!("Forgot {entry}"));
            cx.console.out.report(&entries, lines_or(lines, ""))?;
        }
        MemoryCommand::Curate { dry_run } => {
            let curation = curate(&config, dry_run)?;
            cx.console.out.report(&curation, &curation)?;
        }
        MemoryCommand::Prune { before, older_than, dry_run } => {
            let age = SignedDuration::from_hours(i64::from(older_than.unwrap_or(0)) * 24);
            let pruned = prune(paths, before.unwrap_or(Timestamp::now() - age), dry_run)?;
            cx.console.out.report(&pruned, &pruned)?;
        }
        MemoryCommand::Import { folder } => {
            let imported = import(&config, folder.as_deref().unwrap_or(&config.workspace))?;
            cx.console.out.report(&imported, &imported)?;
        }
    }
    Ok(0)
}

fn lines(entries: &[Entry]) -> impl Iterator<Item = String> {
    entries.iter().map(Entry::to_string)
}
