//! Commits an agent's work, and leaves the user's own edits as they are.

use std::path::{Path, PathBuf};

use super::confinement::CheckConfinement;
use super::file_names::is_cache;
use super::own_work::{OwnWork, Span, Versions, Without};
use super::rounds::Run;
use super::supervise::needs_snapshots;
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{CheckResult, Rules};
use crate::event::tree::ObjectId;
use crate::git::{self, Committer, Preview, Refs, Staged};
use crate::harness::undo;
use crate::session::{Frontend, Work};
use crate::store::checkpoint::{Change, Content};
use crate::text;

const MAX_SUBJECT: usize = 72;

pub struct Commit<'a> {
    pub own: OwnWork<'a>,
    /// The list of stories, which goes in whole.
    pub list: Option<&'a Path>,
    /// Files that hold what git ignored before some work. They stay out, and this adds to them.
    pub private: &'a mut Vec<PathBuf>,
}

/// The files of a commit that has yet to be made.
pub struct Chosen {
    confinement: CheckConfinement,
    files: Vec<Staged>,
    /// What the user must know of them.
    pub warnings: Vec<String>,
}

pub fn refuse_if_unable_to_commit(config: &Config) -> Result<()> {
    if !git::is_repository(&config.project_root) {
        let message = "a commit needs a git repository, and this folder is not in one";
        return Err(Error::usage(Code::NoRepository, message)
            .hint("run `git init`, or leave the commit out; for stories, add --no-commit"));
    }
    match Refs::of(&config.project_root).as_ref().and_then(Refs::operation) {
        Some(command) => {
            let message =
                format!("git is in the middle of a {command}, so nothing can be committed");
            Err(Error::usage(Code::Git, message).hint(format!("finish or abort the {command}")))
        }
        None => Ok(()),
    }
}

/// The task's first line.
fn subject(task: &str) -> String {
    let task = text::redact(&text::clean(task));
    let line = task.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(MAX_SUBJECT) {
        Some((end, _)) => {
            format!("{}...", line[..end].rsplit_once(' ').map_or(&line[..end], |cut| cut.0))
        }
        None => line.to_owned(),
    }
}

impl Run<'_, '_> {
    /// `outcome` is that of the work, which has passed.
    pub(super) async fn commit(&mut self, outcome: Outcome) -> Result<Outcome> {
        let trees = self.checkpoint.trees().ok_or_else(|| needs_snapshots("--commit"))?;
        let checked = trees.latest;
        let mut spans = self.earlier_spans()?;
        spans.push(Span { before: trees.start(), after: checked });
        let own = OwnWork { store: &trees.store, spans: &spans, now: checked };
        let subject = subject(&self.brief.task);
        let commit = Commit { own, list: None, private: &mut Vec::new() };
        let made = commit.make(&subject, self.work, self.brief.rules, self.ui).await;
        let made = made.map_err(|error| {
            let again = self.verify_command();
            error.hint(format!(
                "the work is in the files: commit it yourself, or fix the cause and run `{again}`"
            ))
        })?;
        self.account.summary += &match made {
            Some(name) => format!("; it is commit {name}"),
            None => "; there was nothing to commit".to_owned(),
        };
        if !self.brief.rules.checks.is_empty() {
            self.warn_of_uncommitted_files().await?;
        }
        let Some(failure) = self.check_after_hooks(checked).await? else { return Ok(outcome) };
        let check = text::redact(&failure.command);
        self.account.summary += &format!(", but a git hook changed files, and `{check}` fails now");
        Ok(Outcome::ChecksFailed)
    }

    /// The commit may need them, as when an earlier run wrote one.
    async fn warn_of_uncommitted_files(&mut self) -> Result<()> {
        let workspace = self.work.config().workspace.clone();
        let mut left =
            Vec::from_iter(self.work.wait_for(self.ui, git::uncommitted(&workspace)).await?);
        left.retain(|path| !is_cache(path));
        if left.is_empty() {
            return Ok(());
        }
        left.sort();
        let warning = "the checks ran with changes that are not this run's, and are not committed";
        self.record(Event::warning(format!("{warning}:{}", undo::listed(&left))))
    }

    /// The check that fails on what a hook has made of the `checked` tree.
    async fn check_after_hooks(&mut self, checked: ObjectId) -> Result<Option<CheckResult>> {
        self.work.refresh(self.checkpoint, self.ui).await?;
        if !self.changes_since(Some(checked))?.unwrap_or_default().iter().any(Change::is_of_project)
        {
            return Ok(None);
        }
        Ok(self.run_checks().await?.into_iter().find(|check| !check.has_passed()))
    }
}

impl Commit<'_> {
    /// Returns the commit's short name, or `None` if there was nothing to commit.
    pub async fn make(
        self,
        message: &str,
        work: &mut Work<'_>,
        rules: &Rules,
        ui: &mut dyn Frontend,
    ) -> Result<Option<String>> {
        let chosen = self.choose(work, rules, ui).await?;
        chosen.warn(work, ui)?;
        chosen.commit(work, message, ui).await
    }

    pub async fn choose(
        mut self,
        work: &mut Work<'_>,
        rules: &Rules,
        ui: &mut dyn Frontend,
    ) -> Result<Chosen> {
        let config = work.config().clone();
        refuse_if_unable_to_commit(&config)?;
        // Commit hooks run the agent's code as checks do, and may format any file of the repository.
        let mut whole = Config::clone(&config);
        whole.workspace.clone_from(&whole.project_root);
        let confinement = CheckConfinement::of(work.session, &whole, rules).await?;
        let git = Committer::new(&config.project_root, |git| confinement.apply(git))?;
        let (files, warnings) = work.wait_for(ui, self.choose_files(&config, &git)).await?;
        drop(git);
        Ok(Chosen { confinement, files, warnings })
    }

    /// `is_entangled` if later edits keep the work from being taken out of the file. `committed` is HEAD's file.
    fn part_of(
        &self,
        change: &Change,
        is_entangled: bool,
        committed: Option<Vec<u8>>,
    ) -> Result<Part> {
        let store = self.own.store;
        let now = store.content(change.new)?;
        let Versions { contents, are_all } = self.own.latest_versions(&change.path)?;
        let is_committed =
            |content: &Content| committed.is_some() && bytes_of(content) == committed.as_ref();
        let part = match &contents[..] {
            [earlier @ .., latest] if earlier.iter().any(is_committed) => as_left(latest, &now),
            [.., latest] if is_committed(latest) => Part::Nothing,
            [Content::Absent, .., latest] if committed.is_none() => as_left(latest, &now),
            [first, .., latest] if is_entangled && are_all => {
                match own_part(committed.clone(), first, latest) {
                    Part::Whole => as_left(latest, &now),
                    part => part,
                }
            }
            _ if is_entangled => Part::Inseparable,
            _ => own_part(committed.clone(), &store.content(change.old)?, &now),
        };
        Ok(match part {
            Part::Only(bytes) if Some(&bytes) == committed.as_ref() => Part::Nothing,
            part => part,
        })
    }

    async fn choose_files(
        &mut self,
        config: &Config,
        git: &Committer<'_>,
    ) -> Result<(Vec<Staged>, Vec<String>)> {
        let OwnWork { store, now, .. } = self.own;
        let Without { tree, kept } = self.own.without(&|_| true, None)?;
        for span in self.own.spans {
            self.private.extend(store.no_longer_ignored(span.before, span.after)?);
        }
        let folder = config.workspace.strip_prefix(&config.project_root).unwrap_or(Path::new(""));
        let is_nested = |path: &Path| {
            let mut folders = path.ancestors().skip(1).filter(|one| !one.as_os_str().is_empty());
            folders.any(|one| git::is_repository(&config.workspace.join(one)))
        };
        let mut changes = store.changes_with_large(tree, now)?;
        for path in kept.iter().cloned() {
            let [old, new] = [self.own.spans[0].before, now].map(|at| store.node_at(at, &path));
            changes.retain(|change| change.path != path);
            changes.push(Change { old: old?, new: new?, path });
        }
        changes.retain(|one| !is_cache(&one.path) && !is_nested(&one.path));
        let (private, mut changes): (Vec<Change>, Vec<Change>) = changes
            .into_iter()
            .partition(|one| self.private.iter().any(|path| one.path.starts_with(path)));
        changes.retain(Change::is_of_project);

        let mut files = Vec::new();
        let mut mixed = Vec::new();
        let staged = git::staged(&config.workspace).await.unwrap_or_default();
        let mut unstaged = Vec::new();
        for change in changes {
            let path = folder.join(&change.path);
            let is_list = self.list.is_some_and(|list| config.workspace.join(&change.path) == list);
            let is_entangled = kept.contains(&change.path);
            let part = if !is_list && change.new.is_some() && (change.old.is_some() || is_entangled)
            {
                self.part_of(&change, is_entangled, git.committed(&path).await)?
            } else {
                Part::Whole
            };
            let part = match part {
                Part::Nothing => continue,
                Part::Whole => None,
                Part::Only(bytes) => {
                    unstaged.extend(staged.get(&change.path).cloned());
                    Some(bytes)
                }
                Part::Inseparable => {
                    mixed.push(change.path);
                    None
                }
            };
            files.push(Staged { path, part });
        }
        let private: Vec<PathBuf> = private.into_iter().map(|change| change.path).collect();
        let warnings = [
            ("these hold what git ignored before, so they stay out of the commit", private),
            ("these go into the commit whole, with what you had not committed in them", mixed),
            ("your own edits to these stay in the files, and are no longer staged", unstaged),
        ];
        let warnings = warnings.into_iter().filter(|(_, paths)| !paths.is_empty());
        Ok((
            files,
            warnings.map(|(what, paths)| format!("{what}:{}", undo::listed(&paths))).collect(),
        ))
    }
}

impl Chosen {
    pub fn warn(&self, work: &mut Work<'_>, ui: &mut dyn Frontend) -> Result<()> {
        for warning in &self.warnings {
            work.record(Event::warning(warning), ui)?;
        }
        Ok(())
    }

    pub async fn preview(&self, work: &mut Work<'_>, ui: &mut dyn Frontend) -> Result<Preview> {
        let root = work.config().project_root.clone();
        let git = Committer::new(&root, |git| self.confinement.apply(git))?;
        self.confinement.wait_for(work, ui, git.preview(&self.files)).await
    }

    /// Returns the commit's short name, or `None` if there was nothing to commit.
    pub async fn commit(
        &self,
        work: &mut Work<'_>,
        message: &str,
        ui: &mut dyn Frontend,
    ) -> Result<Option<String>> {
        let root = work.config().project_root.clone();
        let git = Committer::new(&root, |git| self.confinement.apply(git))?;
        self.confinement.wait_for(work, ui, git.commit(&self.files, message)).await
    }
}

/// The file as the work left it, without the user's edits since.
fn as_left(latest: &Content, now: &Content) -> Part {
    match (bytes_of(latest), bytes_of(now)) {
        _ if latest == now => Part::Whole,
        (Some(bytes), Some(_)) => Part::Only(bytes.clone()),
        _ => Part::Inseparable,
    }
}

fn bytes_of(content: &Content) -> Option<&Vec<u8>> {
    match content {
        Content::File { bytes, .. } => Some(bytes),
        _ => None,
    }
}

enum Part {
    /// HEAD has the work already.
    Nothing,
    Whole,
    Only(Vec<u8>),
    Inseparable,
}

/// How the change from `before` to `after` goes into a file that HEAD has as `committed`.
fn own_part(committed: Option<Vec<u8>>, before: &Content, after: &Content) -> Part {
    let Some(committed) = committed else { return Part::Inseparable };
    let Content::File { bytes, is_executable } = before else { return Part::Whole };
    if *bytes == committed {
        return Part::Whole;
    }
    let committed = Content::File { bytes: committed, is_executable: *is_executable };
    match committed.with_change(before, after) {
        Some(merged) if merged == *after => Part::Whole,
        Some(Content::File { bytes, .. }) => Part::Only(bytes),
        _ => Part::Inseparable,
    }
}
