//! The user's own repository: its changes as a diff to review, and a finished story as a commit.

use std::fmt::Write;
use std::path::Path;

use crate::error::{Code, Error, Result};
use crate::event::FileChange;
use crate::process;
use crate::{files, text};

pub const MAX_DIFF: usize = 1 << 20;
/// A larger untracked file is named, and the reviewer can open it.
const MAX_NEW_FILE: u64 = 128 << 10;

async fn git(root: &Path, args: &[&str], input: &str) -> Result<String> {
    let mut command = process::installed("git");
    command.args([
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.quotePath=false",
    ]);
    let output =
        process::output_with_input(command.args(args).current_dir(root), input.as_bytes()).await?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.code == 0 {
        return Ok(printed);
    }
    let said = text::abridge(format!("{printed}{}", output.stderr).trim(), 2000);
    Err(Error::failed(Code::Git, format!("git {} failed: {said}", args[0]))
        .hint("mend what it reports, then try again"))
}

pub fn is_repository(root: &Path) -> bool {
    root.join(".git").exists()
}

/// The working tree, untracked files included, against HEAD or against where HEAD left `base`.
pub async fn changes(root: &Path, base: Option<&str>) -> Result<String> {
    if !is_repository(root) {
        let message = format!("{} is not in a git repository", root.display());
        return Err(Error::usage(Code::NoRepository, message)
            .hint("pipe a diff in, as in `codexa diff | codexa review`"));
    }
    let start = match base {
        Some(base) => {
            git(root, &["merge-base", "--end-of-options", base, "HEAD"], "").await.map_err(|_| {
                Error::usage(Code::UnknownBase, format!("no branch or commit named {base} shares history with HEAD"))
                    .hint("`git branch --all` lists the branches; a shallow clone may need `git fetch --unshallow`")
            })?
        }
        None => match git(root, &["rev-parse", "--verify", "HEAD"], "").await {
            Ok(head) => head,
            // Before the first commit, everything is a change from the empty tree.
            Err(_) => git(root, &["hash-object", "-t", "tree", "--stdin"], "").await?,
        },
    };
    // Unlike `git diff`, this never rewrites the index and runs no diff program that the repository names.
    let mut diff = git(root, &["diff-index", "--patch", "-M", start.trim(), "--"], "").await?;
    let untracked = git(root, &["ls-files", "--others", "--exclude-standard", "-z"], "").await?;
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

pub async fn has_changes(root: &Path) -> Result<bool> {
    Ok(!git(root, &["status", "--porcelain", "--untracked-files=normal"], "").await?.is_empty())
}

/// Stages everything and commits it. Returns the commit's short name, or `None` if nothing had changed.
pub async fn commit_all(root: &Path, message: &str) -> Result<Option<String>> {
    git(root, &["add", "--all"], "").await?;
    if git(root, &["diff", "--cached", "--name-only"], "").await?.is_empty() {
        return Ok(None);
    }
    git(root, &["commit", "--quiet", "--cleanup=whitespace", "--file=-"], message).await?;
    Ok(Some(git(root, &["rev-parse", "--short", "HEAD"], "").await?.trim().to_owned()))
}
