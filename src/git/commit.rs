//! Commits some files through an index of its own, so that what the user has staged stays out.

use std::path::{Path, PathBuf};

use super::{Folders, command, output, printed, without_hooks};
use crate::error::{Code, Error, Result};
use crate::process::sandbox::Restarts;
use crate::process::{self, Command};
use crate::text;

pub struct Staged {
    /// From the top of the repository.
    pub path: PathBuf,
    /// What to commit in place of the file on disk.
    pub part: Option<Vec<u8>>,
}

/// What a commit would change.
pub struct Preview {
    pub patch: String,
    pub stat: String,
}

pub struct Committer<'a> {
    root: &'a Path,
    index: PathBuf,
    confine: Box<dyn Fn(Command) -> Command + 'a>,
}

impl<'a> Committer<'a> {
    pub fn new(root: &'a Path, confine: impl Fn(Command) -> Command + 'a) -> Result<Self> {
        let folders = Folders::of(root).ok_or_else(|| {
            Error::usage(Code::NoRepository, format!("{} is no git repository", root.display()))
                .hint("run `git init`")
        })?;
        let index = folders.own.join(format!("codexa-index-{}", std::process::id()));
        Ok(Self { root, index, confine: Box::new(confine) })
    }

    /// For a command that may run the project's filters or hooks.
    async fn confined(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut restarts = Restarts::default();
        loop {
            let mut git = command(self.root);
            // Hooks need the project's own tools.
            git.env("PATH", process::search_path(None)).env("GIT_INDEX_FILE", &self.index);
            let mut git = (self.confine)(git);
            let ended = process::output_with_input(git.args(args), input).await?;
            if !restarts.is_due(&git, &ended.stderr) {
                return printed(args[0], ended);
            }
        }
    }

    async fn line(&self, args: &[&str]) -> Result<String> {
        let mut git = without_hooks(self.root);
        git.env("GIT_INDEX_FILE", &self.index);
        Ok(text::decode(&output(git, args, b"").await?).trim().to_owned())
    }

    /// The file of HEAD, as it would be checked out.
    pub async fn committed(&self, path: &Path) -> Option<Vec<u8>> {
        self.confined(&["cat-file", "--filters", &format!("HEAD:{}", path.to_str()?)], b"")
            .await
            .ok()
    }

    pub async fn preview(&self, files: &[Staged]) -> Result<Preview> {
        let before = self.start_from_head().await?;
        let staged = self.stage(files).await?;
        let diff = async |form| self.line(&["diff-tree", "-M", form, &before, &staged]).await;
        Ok(Preview { patch: diff("--patch").await?, stat: format!(" {}", diff("--stat").await?) })
    }

    /// Returns the tree of the index.
    async fn start_from_head(&self) -> Result<String> {
        // A killed process of the same number may have left one.
        let _ = std::fs::remove_file(&self.index);
        let index = format!("--index-output={}", self.index.display());
        let has_head = self.line(&["rev-parse", "--verify", "--quiet", "HEAD"]).await.is_ok();
        if has_head {
            output(without_hooks(self.root), &["read-tree", "--reset", &index, "HEAD"], b"")
                .await?;
        }
        self.line(&["write-tree"]).await
    }

    /// Returns the commit's short name, or `None` if HEAD has it all.
    pub async fn commit(&self, files: &[Staged], message: &str) -> Result<Option<String>> {
        let before = self.start_from_head().await?;
        let staged = self.stage(files).await?;
        let is_due = staged != before;
        if is_due {
            self.commit_with_hooks(files, message, &staged).await?;
        }
        self.update_users_index(files).await?;
        if !is_due {
            return Ok(None);
        }
        self.line(&["rev-parse", "--short", "HEAD"]).await.map(Some)
    }

    /// A hook that formats files either fails, or leaves its changes out of the commit.
    async fn commit_with_hooks(&self, files: &[Staged], message: &str, staged: &str) -> Result<()> {
        let commit = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];
        if let Err(error) = self.confined(&commit, message.as_bytes()).await {
            if self.stage(files).await? == staged {
                return Err(error);
            }
            self.confined(&commit, message.as_bytes()).await?;
        }
        if self.stage(files).await? != self.line(&["rev-parse", "HEAD^{tree}"]).await? {
            let amend =
                ["commit", "--quiet", "--amend", "--no-edit", "--no-verify", "--allow-empty"];
            self.confined(&amend, b"").await?;
        }
        Ok(())
    }

    /// Returns the tree of the index.
    async fn stage(&self, files: &[Staged]) -> Result<String> {
        let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.confined(&update, &listed(files)).await?;
        for Staged { path, part } in files {
            let Some((bytes, name)) = part.as_ref().zip(path.to_str()) else { continue };
            let blob =
                self.confined(&["hash-object", "-w", "--stdin", "--path", name], bytes).await?;
            let blob = text::decode(&blob).trim().to_owned();
            let literal = format!(":(literal){name}");
            let entry = self.line(&["ls-files", "--stage", "--", &literal]).await?;
            let mode = entry.split(' ').next().unwrap_or_default();
            self.confined(&["update-index", "--cacheinfo", &format!("{mode},{blob},{name}")], b"")
                .await?;
        }
        self.line(&["write-tree"]).await
    }

    async fn update_users_index(&self, files: &[Staged]) -> Result<()> {
        // With no path, git would reset them all.
        if files.is_empty() {
            return Ok(());
        }
        let mut git = without_hooks(self.root);
        git.arg("--literal-pathspecs");
        let reset = ["reset", "--quiet", "--pathspec-file-nul", "--pathspec-from-file=-"];
        output(git, &reset, &listed(files)).await.map(drop)
    }
}

impl Drop for Committer<'_> {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.index);
    }
}

fn listed(files: &[Staged]) -> Vec<u8> {
    let names = files.iter().map(|file| file.path.as_os_str().as_encoded_bytes());
    names.flat_map(|name| [name, b"\0"]).flatten().copied().collect()
}
