//! A repository's HEAD, branches and stashes, and the commands that put them back.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folders::read;
use super::{Folders, ask_now};
use crate::text;

const BRANCHES: &str = "refs/heads/";
/// What git keeps while a command waits for conflicts to be resolved.
const OPERATIONS: [(&str, &str); 4] = [
    ("rebase-merge", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Head {
    /// `None` when it is detached.
    branch: Option<String>,
    /// `None` before the first commit.
    commit: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Refs {
    head: Head,
    /// Each one's commit, by name.
    branches: BTreeMap<String, String>,
    stashes: Vec<String>,
    /// The git command that has stopped halfway.
    operation: Option<String>,
}

/// Something that happened to a repository, and that no undo reverses.
#[derive(Clone, PartialEq)]
pub struct RefChange {
    pub kind: RefChangeKind,
    what: String,
    /// A command line that touches no file. `None` if it would take the user's own work along.
    pub way_back: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RefChangeKind {
    /// A branch or stash is gone.
    Loss,
    Head,
    /// A merge, rebase or the like has begun and not ended.
    Operation,
}

impl Refs {
    /// It reads git's files, which is quicker than a run of git, unless they are in the reftable format.
    pub fn of(root: &Path) -> Option<Self> {
        let Folders { own, common } = Folders::of(root)?;
        let ask = |args: &[&str]| Some(text::decode(&ask_now(root, args)?).trim().to_owned());
        let (head, listed, stashes) = if common.join("reftable").is_dir() {
            let head = ask(&["symbolic-ref", "--quiet", "HEAD"])
                .or_else(|| ask(&["rev-parse", "HEAD"]))?;
            (
                head,
                ask(&["show-ref", "--heads"]),
                ask(&["rev-list", "--walk-reflogs", "refs/stash"]),
            )
        } else {
            let log = read(&common.join("logs/refs/stash")).unwrap_or_default();
            let stashes: Vec<&str> =
                log.lines().filter_map(|line| line.split(' ').nth(1)).collect();
            (read(&own.join("HEAD"))?, read(&common.join("packed-refs")), Some(stashes.join("\n")))
        };
        let branch_in = |line: &str| {
            let (commit, name) = line.split_once(' ')?;
            Some((name.strip_prefix(BRANCHES)?.to_owned(), short(commit)?))
        };
        let mut branches: BTreeMap<_, _> =
            listed.unwrap_or_default().lines().filter_map(branch_in).collect();
        add_loose_branches(&common.join(BRANCHES), "", &mut branches);
        let head = match head.trim_start_matches("ref:").trim().strip_prefix(BRANCHES) {
            Some(branch) => {
                Head { commit: branches.get(branch).cloned(), branch: Some(branch.to_owned()) }
            }
            None => Head { branch: None, commit: short(&head) },
        };
        let operation = OPERATIONS.iter().find(|(file, _)| own.join(file).exists());
        Some(Self {
            operation: operation.map(|(_, command)| (*command).to_owned()),
            head,
            branches,
            stashes: stashes.unwrap_or_default().lines().filter_map(short).collect(),
        })
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Option<&str> {
        self.head.branch.as_deref()
    }

    pub fn operation(&self) -> Option<&str> {
        self.operation.as_deref()
    }

    /// `folder` is empty for the project's own repository.
    pub fn changes_to(&self, later: &Self, folder: &str) -> Vec<RefChange> {
        let (git, place) = match folder {
            "" => ("git".to_owned(), String::new()),
            _ => (format!("git -C {}", quote(folder)), format!(" in {folder}")),
        };
        let mut changes = Vec::new();
        let mut add =
            |kind, what, way_back| changes.push(RefChange { kind, what, way_back: Some(way_back) });
        for (name, commit) in
            self.branches.iter().filter(|(name, _)| !later.branches.contains_key(*name))
        {
            let way_back = format!("{git} branch -- {} {commit}", quote(name));
            add(RefChangeKind::Loss, format!("branch {name}{place} was deleted"), way_back);
        }
        for stash in self.stashes.iter().filter(|stash| !later.stashes.contains(stash)) {
            let way_back = format!("{git} stash store {stash}");
            add(RefChangeKind::Loss, format!("a stash{place} was popped or dropped"), way_back);
        }
        if let Some(command) = later.operation.as_ref().filter(|_| self.operation.is_none()) {
            let way_back = format!("{git} {command} --quit && {git} reset -q");
            add(
                RefChangeKind::Operation,
                format!("git{place} is in the middle of a {command}"),
                way_back,
            );
        }
        if self.head != later.head {
            let [from, to] = [&self.head, &later.head];
            let what = format!("HEAD{place} has moved from {from} to {to}, and only files go back");
            add(RefChangeKind::Head, what, from.way_back(to, &git));
        }
        changes
    }
}

fn add_loose_branches(folder: &Path, prefix: &str, branches: &mut BTreeMap<String, String>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_loose_branches(&entry.path(), &format!("{name}/"), branches);
        } else if let Some(commit) = read(&entry.path()).as_deref().and_then(short)
            && !name.ends_with(".lock")
        {
            branches.insert(name, commit);
        }
    }
}

/// `None` if it is no commit's name.
fn short(commit: &str) -> Option<String> {
    commit
        .get(..12)
        .filter(|start| start.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .map(str::to_owned)
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

impl Head {
    fn way_back(&self, now: &Self, git: &str) -> String {
        let reset = match &self.commit {
            Some(commit) => format!("{git} reset -q {commit}"),
            None => format!("{git} update-ref -d HEAD && {git} reset -q"),
        };
        match &self.branch {
            _ if self.branch == now.branch => reset,
            Some(branch) => format!(
                "{git} symbolic-ref HEAD {} && {reset}",
                quote(&format!("{BRANCHES}{branch}"))
            ),
            None => format!("{git} update-ref --no-deref HEAD HEAD && {reset}"),
        }
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit = self.commit.as_deref().unwrap_or("no commit");
        match &self.branch {
            Some(branch) => write!(f, "{branch} ({commit})"),
            None => f.write_str(commit),
        }
    }
}

impl fmt::Display for RefChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |words: &str| text::escape(words).replace('\n', "\\n");
        match &self.way_back {
            Some(command) => {
                write!(f, "{}. To reverse that:\n  {}", line(&self.what), line(command))
            }
            None => write!(
                f,
                "{}. Not all of that move is the turn's; `git reflog` shows it",
                line(&self.what)
            ),
        }
    }
}
