//! The user's uncommitted work, or a whole branch, as a diff to review.

use std::fmt::Write;
use std::path::Path;

use super::{is_repository, run};
use crate::error::{Code, Error, Result};
use crate::event::FileChange;
use crate::{files, text};

pub const MAX_DIFF: usize = 1 << 20;
/// A larger untracked file is named, and the reviewer can open it.
const MAX_NEW_FILE: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope<'a> {
    /// The working tree, untracked files included, against HEAD.
    Uncommitted,
    /// The same, against where HEAD left this base.
    Branch(&'a str),
    Commit(&'a str),
}

pub async fn changes(root: &Path, scope: Scope<'_>) -> Result<String> {
    if !is_repository(root) {
        let message = format!("{} is not in a git repository", root.display());
        return Err(Error::usage(Code::NoRepository, message)
            .hint("on the command line, pipe a diff in: `codexa diff | codexa review`"));
    }
    let start = match scope {
        Scope::Commit(name) => return of_commit(root, name).await,
        Scope::Branch(base) => {
            let found = run(root, &["merge-base", "--end-of-options", base, "HEAD"]).await;
            found.map_err(|_| unknown_base(base))?
        }
        Scope::Uncommitted => match run(root, &["rev-parse", "--verify", "HEAD"]).await {
            Ok(head) => head,
            // Before the first commit, everything is a change from the empty tree.
            Err(_) => run(root, &["hash-object", "-t", "tree", "--stdin"]).await?,
        },
    };
    // Unlike `git diff`, this never rewrites the index and runs no diff program that the repository names.
    let diff_index =
        ["diff-index", "--patch", "-M", super::STAY_OUT_OF_SUBMODULES, start.trim(), "--"];
    let mut diff = run(root, &diff_index).await?;
    let untracked = run(root, &["ls-files", "--others", "--exclude-standard", "-z"]).await?;
    for name in untracked.split_terminator('\0') {
        if diff.len() > MAX_DIFF {
            break;
        }
        let shown = name.replace('\n', "\\n");
        let _ = write!(diff, "diff --git a/{shown} b/{shown}\n--- /dev/null\n+++ b/{shown}\n");
        let _ = writeln!(diff, "{}", new_file(&root.join(name)).trim_end());
    }
    Ok(diff)
}

/// What a review of `word` means, if git knows it: the work since a branch, or else one commit.
pub async fn scope_named<'a>(root: &Path, word: &'a str) -> Option<Scope<'a>> {
    if word.is_empty() {
        return None;
    }
    let asking = ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", word];
    let full = run(root, &asking).await.ok()?;
    let is_branch = full.starts_with("refs/heads/") || full.starts_with("refs/remotes/");
    Some(if is_branch && !["HEAD", "@"].contains(&word) {
        Scope::Branch(word)
    } else {
        Scope::Commit(word)
    })
}

/// A merge is compared with its first parent.
async fn of_commit(root: &Path, name: &str) -> Result<String> {
    let resolve = async |revision: String| {
        run(root, &["rev-parse", "--verify", "--end-of-options", &revision]).await
    };
    let commit = resolve(format!("{name}^{{commit}}")).await.map_err(|_| {
        Error::usage(Code::UnknownBase, format!("there is no commit named {name}"))
            .hint("`git log --oneline` lists them")
    })?;
    let parent =
        resolve(format!("{}^", commit.trim())).await.unwrap_or_else(|_| "--root".to_owned());
    run(root, &["diff-tree", "--patch", "-M", "--no-commit-id", parent.trim(), commit.trim()]).await
}

/// One to a line, newest first. There are none before the first commit.
pub async fn recent_subjects(root: &Path) -> String {
    let listed = run(root, &["log", "-10", "--no-show-signature", "--format=%s"]).await;
    listed.unwrap_or_default().trim_end().to_owned()
}

fn unknown_base(base: &str) -> Error {
    let message = format!("no branch or commit named {base} shares history with HEAD");
    Error::usage(Code::UnknownBase, message).hint(
        "`git branch --all` lists the branches; a shallow clone may need `git fetch --unshallow`",
    )
}

fn new_file(path: &Path) -> String {
    if let Ok(target) = std::fs::read_link(path) {
        return format!("(a symbolic link to {})", target.display());
    }
    match files::read_text_up_to(path, MAX_NEW_FILE) {
        Ok(Some(content)) if !text::is_binary(content.as_bytes()) => {
            FileChange::between(String::new(), None, Some(&content)).diff
        }
        _ => "(not shown: too large, or not a text file)".to_owned(),
    }
}
