//! A repository's HEAD, branches and stashes, and the commands that put them back.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folders::read;
use super::{Folders, ask_now};
use crate::text;

const BRANCHES: &str = "refs/heads/";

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
}

/// Something that happened to a repository, and that no undo reverses.
#[derive(Clone, PartialEq)]
pub struct RefChange {
    /// Whether a branch or stash is gone. If not, HEAD has moved.
    pub is_loss: bool,
    what: String,
    /// A command line that touches no file.
    pub way_back: String,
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
        Some(Self {
            head,
            branches,
            stashes: stashes.unwrap_or_default().lines().filter_map(short).collect(),
        })
    }

    /// `folder` is empty for the project's own repository.
    pub fn changes_to(&self, later: &Self, folder: &str) -> Vec<RefChange> {
        let (git, place) = match folder {
            "" => ("git".to_owned(), String::new()),
            _ => (format!("git -C {}", quote(folder)), format!(" in {folder}")),
        };
        let mut changes = Vec::new();
        for (name, commit) in
            self.branches.iter().filter(|(name, _)| !later.branches.contains_key(*name))
        {
            let what = format!("branch {name}{place} was deleted. To bring it back");
            let way_back = format!("{git} branch -- {} {commit}", quote(name));
            changes.push(RefChange { is_loss: true, what, way_back });
        }
        for stash in self.stashes.iter().filter(|stash| !later.stashes.contains(stash)) {
            let what = format!("a stash{place} was popped or dropped. To have it again");
            changes.push(RefChange {
                is_loss: true,
                what,
                way_back: format!("{git} stash store {stash}"),
            });
        }
        if self.head != later.head {
            let [from, to] = [&self.head, &later.head];
            let what = format!(
                "HEAD{place} has moved from {from} to {to}, and only files go back. To move it back too"
            );
            changes.push(RefChange { is_loss: false, what, way_back: from.way_back(to, &git) });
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
        let [what, way_back] =
            [&self.what, &self.way_back].map(|line| text::escape(line).replace('\n', "\\n"));
        write!(f, "{what}:\n  {way_back}")
    }
}
