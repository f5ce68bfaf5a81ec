//! `list_files`, `read_file` and `search`. None follows a symlink that it comes across.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use regex::Regex;
use tokio_util::sync::CancellationToken;

use super::{Arguments, ToolContext, ToolOutcome, done};
use crate::files;
use crate::text;

/// Room for the note that says where a result stops.
pub const NOTE_BYTES: usize = 200;
const MAX_NAMES: usize = 500;
const MAX_MATCHES: usize = 200;
const MAX_MATCH_BYTES: usize = 300;

/// What git would not ignore, in order.
fn walk(top: &Path, depth: Option<usize>) -> impl Iterator<Item = DirEntry> + use<> {
    let mut builder = WalkBuilder::new(top);
    builder.hidden(false).require_git(false).max_depth(depth).sort_by_file_name(Ord::cmp);
    builder.filter_entry(|entry| entry.file_name() != ".git").build().flatten()
}

/// Relative to `folder`, with a slash after each folder.
pub fn names_in(folder: &Path, depth: usize) -> impl Iterator<Item = String> {
    walk(folder, Some(depth)).filter(|entry| entry.depth() > 0).map(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        files::relative(folder, entry.path()) + if is_folder { "/" } else { "" }
    })
}

/// Runs `work` off the event loop. The token tells it that the turn was interrupted.
async fn blocking(
    work: impl FnOnce(&CancellationToken) -> ToolOutcome + Send + 'static,
) -> ToolOutcome {
    let abandoned = CancellationToken::new();
    let _when_dropped = abandoned.clone().drop_guard();
    tokio::task::spawn_blocking(move || work(&abandoned))
        .await
        .map_err(|cause| cause.to_string())?
}

fn listing(lines: impl Iterator<Item = String>, limit: usize, when_empty: &str) -> ToolOutcome {
    let mut lines: Vec<String> = lines.take(limit + 1).collect();
    if lines.len() > limit {
        lines[limit] = format!("[there are more than {limit}; ask for less]");
    }
    done(if lines.is_empty() { when_empty.to_owned() } else { lines.join("\n") })
}

pub async fn list_files(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let typed = arguments.text("path").unwrap_or(".");
    let folder = context.locate_to_read(typed)?;
    let depth = arguments.number("depth").unwrap_or(1);
    folder.read_dir().map_err(|cause| format!("cannot list {typed}: {cause}"))?;
    blocking(move |_| listing(names_in(&folder, depth), MAX_NAMES, "The folder is empty.")).await
}

pub async fn read_file(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let typed = arguments.text("path")?.to_owned();
    let path = context.locate_to_read(&typed)?;
    let room = context.room;
    let first = arguments.number("start_line").unwrap_or(1);
    let count = arguments.number("line_count").unwrap_or(usize::MAX);
    blocking(move |_| {
        let lines = read_lines(&path, first, count, room);
        done(lines.map_err(|cause| format!("cannot read {typed}: {cause}"))?)
    })
    .await
}

fn read_lines(path: &Path, first: usize, count: usize, room: usize) -> std::io::Result<String> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    let mut reader = BufReader::new(File::open(path)?);
    if text::is_binary(reader.fill_buf()?) {
        return Err(std::io::Error::other("it is binary, or UTF-16 text"));
    }
    for _ in 1..first {
        if reader.skip_until(b'\n')? == 0 {
            break;
        }
    }
    let mut bytes = Vec::new();
    reader.take(room as u64 + 1).read_to_end(&mut bytes)?;
    let text = text::decode(&bytes);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let more = bytes.len() > room || lines.len() > count;
    if bytes.len() > room && lines.len() > 1 {
        lines.pop();
    }
    lines.truncate(count);
    let mut shown = lines.concat().replace("\r\n", "\n");
    if more {
        let cut =
            if shown.ends_with('\n') { "" } else { "\n[the rest of this line is left out]\n" };
        shown += &format!(
            "{cut}[the file goes on; read it with start_line {}]",
            first.saturating_add(lines.len())
        );
    } else if shown.is_empty() {
        shown = format!("[the file has no line {first}]");
    }
    Ok(shown)
}

pub async fn search(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let pattern = arguments.text("pattern")?;
    // Models often send plain code, such as `run(`.
    let pattern = Regex::new(pattern).or_else(|_| Regex::new(&regex::escape(pattern)));
    let pattern = pattern.map_err(|cause| cause.to_string())?;
    let typed = arguments.text("path").unwrap_or(".");
    let top = context.locate_to_read(typed)?;
    let workspace = context.setup.workspace().to_owned();
    top.metadata().map_err(|cause| format!("cannot search {typed}: {cause}"))?;
    let hidden = context.setup.sandbox_rules().map_err(|error| error.message)?.hidden.clone();
    blocking(move |abandoned| {
        let is_hidden = |entry: &DirEntry| hidden.iter().any(|path| entry.path().starts_with(path));
        let entries = walk(&top, None)
            .take_while(|_| !abandoned.is_cancelled())
            .filter(|entry| !is_hidden(entry));
        let found = entries.flat_map(|entry| matches_in(&entry, &pattern, &workspace));
        listing(found, MAX_MATCHES, "No line matches.")
    })
    .await
}

fn matches_in(entry: &DirEntry, pattern: &Regex, workspace: &Path) -> Vec<String> {
    let name = files::relative(workspace, entry.path());
    let Some(metadata) = entry.metadata().ok().filter(|found| found.is_file()) else {
        return Vec::new();
    };
    if metadata.len() > files::MAX_TEXT_FILE {
        return vec![format!("{name}: [too large to search]")];
    }
    let bytes = std::fs::read(entry.path()).unwrap_or_default();
    if text::is_binary(&bytes) {
        return Vec::new();
    }
    let show = |(index, line): (usize, &str)| {
        format!("{name}:{}: {}", index + 1, &line[..line.floor_char_boundary(MAX_MATCH_BYTES)])
    };
    text::decode(&bytes)
        .lines()
        .enumerate()
        .filter(|(_, line)| pattern.is_match(line))
        .take(MAX_MATCHES + 1)
        .map(show)
        .collect()
}
