//! `codexa memory`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::cli::context::{Context, lines_or};
use crate::error::Result;
use crate::harness::memory::curate::{Curation, curate};
use crate::harness::memory::import::import;
use crate::harness::memory::{forget, prune, remember};
use crate::store::memory::{Entry, Memory, Note};

const LISTED: usize = 50;

#[derive(Args)]
pub struct MemoryArgs {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Store one fact, with its secrets removed
    Add {
        /// The fact; `-` reads it from stdin
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// What sort of fact it is, in a word of your own
        #[arg(long)]
        kind: Option<String>,
        /// More words to find it by
        #[arg(long, visible_alias = "tag", value_name = "A,B")]
        tags: Vec<String>,
        /// Where it comes from
        #[arg(long, value_name = "TEXT")]
        source: Option<String>,
    },
    /// List the newest; this is the default
    List {
        /// How many to list [default: 50, and all with --json]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// List the entries that hold any of these words, best first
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
        /// Delete those from before this date or RFC 3339 time
        #[arg(long, group = "age", value_name = "DATE", value_parser = moment)]
        before: Option<Timestamp>,
        /// Delete those older than this many days
        #[arg(long, alias = "older-than-days", group = "age", value_name = "DAYS")]
        older_than: Option<u16>,
        /// Only say what would be deleted
        #[arg(long)]
        dry_run: bool,
    },
    /// Copy the memory of Codexus, and leave its folder as it is
    Import {
        /// A .codexus or .codex-harness folder, or the project that holds one [default: here]
        folder: Option<PathBuf>,
    },
}

/// A date begins at midnight in the user's zone.
fn moment(typed: &str) -> std::result::Result<Timestamp, &'static str> {
    let local = |_| {
        let date: jiff::civil::Date = typed.parse().ok()?;
        date.to_zoned_datetime(jiff::tz::TimeZone::system()).ok().map(|time| time.timestamp())
    };
    typed.parse().map_or_else(local, Some).ok_or("expected a date such as 2026-01-31")
}

pub async fn run(args: MemoryArgs, cx: &mut Context) -> Result<()> {
    let config = cx.config()?;
    let paths = &config.paths;
    let read = |select: &dyn Fn(Memory) -> Result<Vec<Entry>>| {
        Memory::existing(paths)?.map_or(Ok(Vec::new()), select)
    };
    match args.action.unwrap_or(Action::List { limit: None }) {
        Action::Add { words, kind, tags, source } => {
            let text = cx.text_of(&words).await?;
            let note = Note::new(&text, kind.as_deref(), &tags, source.as_deref())?;
            let entry = remember(paths, note)?;
            cx.console.out.report(&entry, format!("Remembered as {entry}"))
        }
        Action::List { limit } => {
            let limit = limit.unwrap_or(if cx.console.out.json() { usize::MAX } else { LISTED });
            let mut entries = read(&|memory| memory.list(limit.saturating_add(1)))?;
            let more = (entries.len() > limit).then(|| "--limit N lists more.".to_owned());
            entries.truncate(limit);
            let empty = "Nothing is remembered in this folder yet.";
            cx.console.out.report(&entries, lines_or(lines(&entries).chain(more), empty))
        }
        Action::Search { words, limit } => {
            let entries = read(&|memory| memory.search(&words.join(" "), limit))?;
            cx.console.out.report(&entries, lines_or(lines(&entries), "No entry matches."))
        }
        Action::Forget { ids } => {
            let entries = forget(paths, &ids)?;
            let told = entries.iter().map(|entry| format!("Forgot {entry}"));
            cx.console.out.report(&entries, lines_or(told, ""))
        }
        Action::Curate { dry_run } => {
            let found = curate(&config, dry_run)?;
            cx.console.out.report(&found, describe(&found, dry_run))
        }
        Action::Prune { before, older_than, dry_run } => {
            let age = SignedDuration::from_hours(i64::from(older_than.unwrap_or(0)) * 24);
            let old = prune(paths, before.unwrap_or(Timestamp::now() - age), dry_run)?;
            let verb = if dry_run { "Would delete" } else { "Deleted" };
            let total = format!("{verb} {}.", count(old.len()));
            let text = lines_or(lines(&old).chain([total]), "");
            cx.console.out.report(&json!({"dry_run": dry_run, "deleted": old}), text)
        }
        Action::Import { folder } => {
            let done = import(&config, folder.as_deref().unwrap_or(&config.workspace))?;
            let total = format!(
                "Imported {}; {} already here, {} skipped.",
                count(done.imported),
                done.already_present,
                done.skipped.len()
            );
            let skipped = done.skipped.iter().map(|why| format!("Skipped {why}"));
            cx.console.out.report(&done, lines_or(skipped.chain([total]), ""))
        }
    }
}

fn count(entries: usize) -> String {
    format!("{entries} {}", if entries == 1 { "entry" } else { "entries" })
}

fn lines(entries: &[Entry]) -> impl Iterator<Item = String> {
    entries.iter().map(Entry::to_string)
}

fn describe(found: &Curation, dry_run: bool) -> String {
    let verb = if dry_run { "Would merge" } else { "Merged" };
    let merged = found.merged.iter().map(|merge| {
        let removed: Vec<String> = merge.removed.iter().map(i64::to_string).collect();
        format!("{verb} {} into:\n  {}", removed.join(", "), merge.kept)
    });
    let stale =
        found.stale.iter().map(|old| format!("Stale, since {}:\n  {}", old.reason, old.entry));
    let conflicts = found.conflicts.iter().map(|conflict| {
        format!("In conflict:\n  {}", lines(&conflict.entries).collect::<Vec<_>>().join("\n  "))
    });
    lines_or(merged.chain(stale).chain(conflicts), "No entry is a duplicate, stale or in conflict.")
}
