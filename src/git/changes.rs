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

/// The working tree, untracked files included, against HEAD or against where HEAD left `base`.
pub async fn changes(root: &Path, base: Option<&str>) -> Result<String> {
    if !is_repository(root) {
        let message = format!("{} is not in a git repository", root.display());
        return Err(Error::usage(Code::NoRepository, message)
            .hint("on the command line, pipe a diff in: `codexa diff | codexa review`"));
    }
    let start = match base {
        Some(base) => {
            let found = run(root, &["merge-base", "--end-of-options", base, "HEAD"]).await;
            found.map_err(|_| unknown_base(base))?
        }
        None => match run(root, &["rev-parse", "--verify", "HEAD"]).await {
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
