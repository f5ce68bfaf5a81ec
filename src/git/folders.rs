//! Where a repository keeps its data, and where its HEAD is. A snapshot needs these, so they start no git.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ask_now;
use crate::{files, text};

const BRANCHES: &str = "refs/heads/";
const MAX_PACKED_REFS: u64 = 256 << 20;

pub struct Folders {
    /// Holds HEAD and the index.
    pub own: PathBuf,
    /// Holds what worktrees share.
    pub common: PathBuf,
}

impl Folders {
    /// `None` unless `root` is the top of a repository.
    pub fn of(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        let own = if entry.is_dir() {
            entry
        } else {
            root.join(read_line(&entry)?.strip_prefix("gitdir:")?.trim())
        };
        let common = own.join(read_line(&own.join("commondir")).unwrap_or_default());
        own.join("HEAD").is_file().then_some(Self { own, common })
    }

    fn commit_of(&self, reference: &str) -> Option<String> {
        read_line(&self.common.join(reference)).or_else(|| {
            let file = self.common.join("packed-refs");
            let packed = files::read_text_up_to(&file, MAX_PACKED_REFS).ok()??;
            let mut named = packed.lines().filter_map(|line| line.split_once(' '));
            named.find(|(_, name)| *name == reference).map(|(commit, _)| commit.to_owned())
        })
    }
}

fn read_line(file: &Path) -> Option<String> {
    // A pipe in its place would never end.
    let text = if file.is_file() { files::read_text(file).ok()?? } else { return None };
    Some(text.trim().to_owned())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// `None` when it is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
}

impl Head {
    pub fn of(root: &Path) -> Option<Self> {
        let folders = Folders::of(root)?;
        let (reference, commit) = if folders.common.join("reftable").is_dir() {
            let ask = |args| Some(text::decode(&ask_now(root, args)?).trim().to_owned());
            (ask(&["symbolic-ref", "--quiet", "HEAD"]), ask(&["rev-parse", "--verify", "HEAD"]))
        } else {
            let head = read_line(&folders.own.join("HEAD"))?;
            match head.strip_prefix("ref:").map(str::trim) {
                Some(reference) => (Some(reference.to_owned()), folders.commit_of(reference)),
                None => (None, Some(head)),
            }
        };
        Some(Self {
            branch: reference.and_then(|name| Some(name.strip_prefix(BRANCHES)?.to_owned())),
            commit: commit.filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit())),
        })
    }

    fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().map(|commit| &commit[..commit.len().min(10)])
    }

    /// The command line that puts HEAD here again, from `now`, and touches no file.
    /// `folder` is empty for the project's own repository.
    pub fn way_back(&self, now: &Self, folder: &str) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let git =
            if folder.is_empty() { "git".to_owned() } else { format!("git -C {}", quote(folder)) };
        let mut steps = Vec::new();
        match (&self.branch, self.short_commit()) {
            _ if self.branch == now.branch => {}
            (Some(branch), _) => {
                steps.push(format!(
                    "{git} symbolic-ref HEAD {}",
                    quote(&format!("{BRANCHES}{branch}"))
                ));
            }
            (None, commit) => {
                steps.push(format!(
                    "{git} update-ref --no-deref HEAD {}",
                    commit.unwrap_or_default()
                ));
            }
        }
        steps.push(match self.short_commit() {
            Some(commit) => format!("{git} reset -q {commit}"),
            None => format!("{git} update-ref -d HEAD && {git} reset -q"),
        });
        steps.join(" && ")
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit = self.short_commit().unwrap_or("no commit");
        match &self.branch {
            Some(branch) => write!(f, "{} ({commit})", text::escape(branch)),
            None => f.write_str(commit),
        }
    }
}
