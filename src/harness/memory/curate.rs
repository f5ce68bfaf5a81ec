//! Merges duplicate entries, and reports stale and conflicting ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use crate::config::Config;
use crate::error::Result;
use crate::store::memory::{Entry, Memory, words};

const STALE_DAYS: i64 = 180;
/// `t` is what is left of "don't" and the like.
const NEGATIONS: &[&str] =
    &["never", "not", "no", "t", "cannot", "avoid", "disable", "disabled", "off", "false"];
const AFFIRMATIONS: &[&str] = &["enable", "enabled", "true"];

#[derive(Default, Serialize)]
pub struct Curation {
    #[serde(skip)]
    dry_run: bool,
    pub merged: Vec<Merge>,
    pub stale: Vec<Stale>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Serialize)]
pub struct Merge {
    pub kept: Entry,
    pub removed: Vec<i64>,
}

#[derive(Serialize)]
pub struct Stale {
    pub entry: Entry,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Conflict {
    pub entries: Vec<Entry>,
}

impl fmt::Display for Curation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.dry_run { "Would merge" } else { "Merged" };
        let mut lines = Vec::new();
        for Merge { kept, removed } in &self.merged {
            let removed: Vec<String> = removed.iter().map(i64::to_string).collect();
            lines.push(format!("{verb} {} into:\n  {kept}", removed.join(", ")));
        }
        for Stale { entry, reason } in &self.stale {
            lines.push(format!("Stale, since {reason}:\n  {entry}"));
        }
        for Conflict { entries } in &self.conflicts {
            lines.push("In conflict:".to_owned());
            lines.extend(entries.iter().map(|entry| format!("  {entry}")));
        }
        if lines.is_empty() {
            return f.write_str("No entry is a duplicate, stale or in conflict.");
        }
        f.write_str(&lines.join("\n"))
    }
}

pub fn curate(config: &Config, dry_run: bool) -> Result<Curation> {
    let Some(mut memory) = Memory::existing(&config.paths)? else { return Ok(Curation::default()) };
    let (entries, merged) = merge(memory.list(usize::MAX)?);
    if !dry_run && !merged.is_empty() {
        let removed: Vec<i64> = merged.iter().flat_map(|merge| merge.removed.clone()).collect();
        let kept: Vec<Entry> = merged.iter().map(|merge| merge.kept.clone()).collect();
        memory.revise(&removed, &kept)?;
    }
    let stale = entries.iter().filter_map(|entry| {
        Some(Stale { reason: staleness(entry, &config.workspace)?, entry: entry.clone() })
    });
    Ok(Curation { dry_run, merged, stale: stale.collect(), conflicts: conflicts(&entries) })
}

/// Of entries that differ only in case, spacing or a full stop, the first stays and gets the tags of all.
fn merge(entries: Vec<Entry>) -> (Vec<Entry>, Vec<Merge>) {
    let mut groups: BTreeMap<String, Merge> = BTreeMap::new();
    for entry in entries {
        let folded = entry.note.text.trim_end_matches('.').to_lowercase();
        let key = folded.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(Merge { kept, removed }) = groups.get_mut(&key) {
            removed.push(entry.id);
            let tags: BTreeSet<String> = kept.note.tags.drain(..).chain(entry.note.tags).collect();
            kept.note.tags.extend(tags);
        } else {
            groups.insert(key, Merge { kept: entry, removed: Vec::new() });
        }
    }
    let mut kept: Vec<Entry> = groups.values().map(|group| group.kept.clone()).collect();
    kept.sort_by_key(|entry| entry.id);
    (kept, groups.into_values().filter(|group| !group.removed.is_empty()).collect())
}

fn staleness(entry: &Entry, workspace: &Path) -> Option<String> {
    let days = Timestamp::now().duration_since(entry.note.created_at).as_hours() / 24;
    if let Some(path) = files_named(&entry.note.text).find(|path| !workspace.join(path).exists()) {
        return Some(format!("it names {path}, which does not exist"));
    }
    (days > STALE_DAYS).then(|| format!("it is {days} days old"))
}

/// Words like `src/main.rs`. A bare `main.rs` could be in any folder, and `example.com/a.js` is an address.
fn files_named(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c));
    words.map(|word| word.trim_end_matches(['.', ':', '!', '?'])).filter(|word| {
        let Some((top, _)) = word.split_once('/') else { return false };
        let extension = Path::new(word).extension().and_then(|end| end.to_str());
        !top.is_empty()
            && !top.trim_start_matches('.').contains('.')
            && word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
            && extension.is_some_and(|end| end.starts_with(char::is_alphabetic))
    })
}

/// Entries with the same significant words, where one denies what another says or they give different numbers.
fn conflicts(entries: &[Entry]) -> Vec<Conflict> {
    let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
    let mut by_subject: BTreeMap<BTreeSet<String>, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        let is_stance = |word: &str| NEGATIONS.contains(&word) || AFFIRMATIONS.contains(&word);
        let subject = words::significant(&entry.note.text)
            .filter(|word| !is_number(word) && !is_stance(word))
            .map(|word| word.trim_end_matches('s').to_owned());
        by_subject.entry(subject.collect()).or_default().push(entry);
    }
    let stance = |entry: &&Entry| {
        let all: Vec<String> = words::all(&entry.note.text).collect();
        let negations = all.iter().filter(|word| NEGATIONS.contains(&word.as_str())).count();
        (negations % 2, all.into_iter().filter(is_number).collect::<Vec<_>>())
    };
    by_subject
        .into_iter()
        .filter(|(subject, group)| {
            !subject.is_empty() && group.iter().map(stance).collect::<BTreeSet<_>>().len() > 1
        })
        .map(|(_, group)| Conflict { entries: group.into_iter().cloned().collect() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::memory::Note;

    #[test]
    fn a_conflict_needs_one_subject_and_two_stances() {
        for (first, second, expected) in [
            ("Always use tabs for indentation", "Never use tabs for indentation", true),
            ("Commit the lockfile", "Don't commit lockfiles", true),
            ("The cache is enabled", "The cache is disabled", true),
            ("Staging listens on port 80", "Staging listens on port 8080", true),
            ("Always use tabs in Makefiles", "Never use tabs in YAML", false),
            ("Never disable the cache", "The cache is enabled", false),
        ] {
            let entry = |text| Entry { id: 0, note: Note::new(text, None, &[], None).unwrap() };
            assert_eq!(!conflicts(&[entry(first), entry(second)]).is_empty(), expected, "{first}");
        }
    }

    #[test]
    fn only_paths_in_the_workspace_count_as_named_files() {
        let text = "See `src/a.rs`, .ci/b.yml. Not and/or, c.rs, /etc/d.conf, https://e.io/f.js, e.io/g.js or HTTP/1.1";
        assert_eq!(files_named(text).collect::<Vec<_>>(), ["src/a.rs", ".ci/b.yml"]);
    }
}
