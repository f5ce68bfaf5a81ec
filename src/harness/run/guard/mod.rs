//! Keeps what agents have done to the checks' own files, so that their work can be checked with those as they were.

mod edit;
mod intake;
mod moves;
mod parts;
mod pending;
mod protected;
mod recheck;
mod unnamed;
mod unsaved;
mod verdict;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::edit::{Edit, Role};
use self::pending::{OpenTurn, Pending, TurnFile, Unreviewed};
pub use self::pending::{copy_unreviewed, has_lost_turns, merge_unreviewed};
pub use self::protected::Protected;
pub use self::recheck::Recheck;
use self::unsaved::Unsaved;
pub use self::verdict::Objection;
use super::reach::Reach;
use super::standing::Standing;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::run::{Acceptance, Concern, Rules};
use crate::event::tree::ObjectId;
use crate::session::Trees;
use crate::store::checkpoint::{Change, CheckpointKind, Content, Store, name_of};

const MAX_CONCERNS: usize = 200;

pub struct Guard {
    config: Arc<Config>,
    /// Empty when tests may change.
    checks: Vec<String>,
    protect: Vec<String>,
    protected: Protected,
    /// As the checks were defined before any agent's edit.
    reach: Reach,
    /// The checks that should end with a runner's summary.
    counted: BTreeSet<String>,
    unreviewed: Unreviewed,
    /// `None` in a throwaway copy, and for a run with no rules.
    pending: Option<Pending>,
    /// Why an ephemeral run could not store its edits.
    pub save_failure: Option<Error>,
}

/// Held while an agent works.
pub struct Watch {
    tree: Option<ObjectId>,
    unsaved: Unsaved,
    turn_file: Option<TurnFile>,
}

/// Changes that an agent made with no guard beside it, oldest first.
struct Unwatched {
    store: Store,
    changes: Vec<Change>,
    checks: Vec<String>,
    protect: Vec<String>,
}

impl Guard {
    /// With an `earlier` standing, the session's turns since its last clean pass count too.
    pub async fn new(
        config: &Arc<Config>,
        rules: &Rules,
        earlier: Option<&Standing>,
    ) -> Result<Self> {
        let has_rules = !rules.checks.is_empty() || !rules.protect.is_empty();
        let is_throwaway = config.original.is_some() && config.job.is_none();
        let mut pending = (has_rules && !is_throwaway).then(|| Pending::new(config));
        let mut guard = Self {
            config: Arc::clone(config),
            checks: if rules.allow_test_changes { Vec::new() } else { rules.checks.clone() },
            protect: rules.protect.clone(),
            protected: Protected::new(&rules.protect, &config.workspace)?,
            reach: Reach::default(),
            counted: BTreeSet::new(),
            unreviewed: pending.as_mut().map(Pending::load).transpose()?.unwrap_or_default(),
            pending,
            save_failure: None,
        };
        let mut unwatched = Vec::new();
        let mut turn_files = Vec::new();
        let lost = guard.pending.as_ref().map(Pending::lost_turns).transpose()?;
        for (turn, turn_file) in lost.into_iter().flatten() {
            if let Some(turn) = turn {
                unwatched.extend(guard.recover(turn).await);
            }
            turn_files.push(turn_file);
        }
        if turn_files.is_empty() {
            unwatched.extend(guard.later_turns()?);
        }
        if let Some(earlier) = earlier {
            unwatched.push(guard.earlier_turns(earlier).await?);
        }
        let earlier_checks = earlier.iter().flat_map(|earlier| &earlier.judged_by);
        guard.find_reach(rules.checks.iter().chain(earlier_checks), &rules.checks, &unwatched);
        for Unwatched { store, changes, checks, protect } in &unwatched {
            let protected = Protected::new(protect, &config.workspace)?;
            guard.unreviewed.add(store, changes, checks, &protected, &guard.reach)?;
        }
        guard.follow_the_disk();
        guard.save()?;
        turn_files.into_iter().for_each(TurnFile::remove);
        Ok(guard)
    }

    /// All that has changed since a killed turn began is taken to be its work.
    async fn recover(&mut self, turn: OpenTurn) -> Option<Unwatched> {
        let found = async {
            let store = match &turn.temporary_store {
                Some(top) => Store::left_behind(&self.config, top)?,
                None => Store::new(&self.config),
            };
            let now = store.snapshot_after(&[turn.tree?]).await.ok()?;
            let changes = store.changes_with_large(turn.tree?, now).ok()?;
            Some(Unwatched { store, changes, checks: turn.checks, protect: turn.protect })
        };
        let found = found.await;
        if found.is_none() {
            self.doubt("a run was cut short, and no checkpoint shows what it did to the tests");
        }
        found
    }

    /// What turns with no guard, in any session, have done to the stored edits' files since.
    fn later_turns(&self) -> Result<Option<Unwatched>> {
        if self.unreviewed.edits.is_empty() {
            return Ok(None);
        }
        let store = Store::new(&self.config);
        let mut changes = Vec::new();
        for turn in store.history()? {
            if let Some(after) = turn.after
                && turn.kind == CheckpointKind::Turn
                && turn.time() > self.unreviewed.saved_at.parse().ok()
            {
                changes.extend(store.changes_with_large(turn.before, after)?);
            }
        }
        changes.retain(|change| self.unreviewed.edits.contains_key(&change.name()));
        Ok(Some(Unwatched { store, changes, checks: Vec::new(), protect: Vec::new() }))
    }

    async fn earlier_turns(&self, earlier: &Standing) -> Result<Unwatched> {
        let store = Store::new(&self.config);
        let mut all = Vec::new();
        for turn in earlier.unsettled_turns(&store)? {
            let after = match turn.after {
                Some(after) => after,
                // This run's own checkpoint has ended any turn that was killed.
                None if self.config.saves_checkpoints() => continue,
                None => store.snapshot_after(&[turn.before]).await?,
            };
            let mut changes = store.changes_with_large(turn.before, after)?;
            // A run's checkpoint includes edits made by its checks, so keep only the files that its verdict named.
            if earlier.judged.contains(&(turn.before, after)) {
                changes.retain(|change| {
                    earlier.concerns.iter().any(|concern| concern.path == change.name())
                });
            }
            all.extend(changes);
        }
        all.retain(|change| !self.unreviewed.edits.contains_key(&change.name()));
        Ok(Unwatched {
            store,
            changes: all,
            checks: self.checks.clone(),
            protect: self.protect.clone(),
        })
    }

    fn find_reach<'a>(
        &mut self,
        checks: impl Iterator<Item = &'a String>,
        current: &[String],
        unwatched: &[Unwatched],
    ) {
        let mut first_seen = HashMap::new();
        for Unwatched { store, changes, .. } in unwatched {
            for change in changes {
                first_seen.entry(change.path.as_path()).or_insert((store, change.old));
            }
        }
        let workspace = &self.config.workspace;
        let read = |path: &Path| {
            let content = match (self.unreviewed.edits.get(&name_of(path)), first_seen.get(path)) {
                (Some(edit), _) => edit.before.clone(),
                (None, Some((store, node))) => store.content(*node).ok()?,
                (None, None) => Content::through_links(&workspace.join(path)),
            };
            Some(content.text()?.into_owned())
        };
        let mut all: BTreeSet<&String> = checks.map(|check| check as &String).collect();
        all.extend(self.unreviewed.edits.values().flat_map(|edit| &edit.checks));
        all.extend(unwatched.iter().flat_map(|work| &work.checks));
        let is_counted = |check: &&String| Reach::of([*check], workspace, &read).prints_counts;
        self.counted = current.iter().filter(is_counted).cloned().collect();
        self.reach = Reach::of(all, workspace, &read);
    }

    /// Takes in the user's own edits, and forgets the files that are back.
    fn follow_the_disk(&mut self) {
        for (name, edit) in &mut self.unreviewed.edits {
            let path = self.config.workspace.join(name);
            edit.follow(match edit.before {
                Content::Unread { size, .. } => {
                    Content::on_disk_up_to(&path, size.saturating_sub(1))
                }
                _ => Content::on_disk(&path),
            });
        }
        self.unreviewed.edits.retain(|name, edit| edit.matters(Path::new(name), &self.reach));
    }

    fn save(&mut self) -> Result<()> {
        let Some(pending) = &mut self.pending else { return Ok(()) };
        let saved = pending.save(&self.unreviewed);
        self.unless_ephemeral(saved).map(drop)
    }

    /// `--ephemeral` is the way to work where the data folder cannot be written.
    fn unless_ephemeral<T>(&mut self, written: Result<T>) -> Result<Option<T>> {
        match written {
            Err(error) if self.config.invocation.ephemeral => {
                self.save_failure = Some(error);
                Ok(None)
            }
            written => written.map(Some),
        }
    }

    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    /// Notes that there may be edits which cannot be seen. Only the user can clear that.
    pub fn doubt(&mut self, why: &str) {
        if !self.checks.is_empty() || !self.protect.is_empty() {
            self.unreviewed.doubt = Some(why.to_owned());
        }
    }

    /// Returns the paths of the concerns that are gone.
    pub fn accept(&mut self, acceptance: Acceptance) -> Result<Vec<String>> {
        let concerns = self.concerns();
        let edits = &mut self.unreviewed.edits;
        edits.retain(|name, _| {
            acceptance == Acceptance::AllButProtectedPaths
                && self.protected.covers(Path::new(name), false)
        });
        let accepted = concerns.into_iter().map(|concern| concern.path);
        let accepted = accepted.filter(|name| !edits.contains_key(name)).collect();
        self.unreviewed.doubt = None;
        self.save().map(|()| accepted)
    }

    /// Call it before an agent may write.
    pub fn watch(&mut self, trees: Option<&Trees>) -> Result<Watch> {
        let workspace = &self.config.workspace;
        let mut named = self.protected.named.clone();
        let mut folders = Vec::new();
        if !self.checks.is_empty() {
            named.extend(self.reach.drivers.iter().cloned());
            folders = match trees {
                Some(trees) => {
                    trees.store.notes(trees.latest)?.left_out_folders().map(PathBuf::from).collect()
                }
                None => vec![PathBuf::new()],
            };
        }
        if let Some(Trees { store, latest, .. }) = trees {
            let is_saved = |path: &Path| store.node_at(*latest, path).is_ok_and(|at| at.is_some());
            named.retain(|path| workspace.join(path).is_file() && !is_saved(path));
        }
        if !self.checks.is_empty() {
            named.extend(unsaved::launchers(&self.reach));
        }
        let tree = trees.map(|trees| trees.latest);
        let turn = OpenTurn {
            tree: tree.filter(|_| folders.is_empty()),
            temporary_store: trees.and_then(|trees| trees.store.temporary_folder()).map(Into::into),
            checks: self.checks.clone(),
            protect: self.protect.clone(),
        };
        let unsaved = Unsaved::new(workspace, named, folders, &self.reach);
        let turn_file = self.pending.as_ref().map(|pending| pending.open_turn(&turn)).transpose();
        Ok(Watch { tree, unsaved, turn_file: self.unless_ephemeral(turn_file)?.flatten() })
    }

    /// Counts all that has changed under `watch` as an agent's. A watch that is dropped instead is left to the next run.
    pub fn attribute(&mut self, watch: Watch, trees: Option<&Trees>) -> Result<()> {
        if let Some(before) = watch.tree {
            if let Some(Trees { store, latest, .. }) = trees {
                let changes = store.changes_with_large(before, *latest)?;
                self.unreviewed.add(store, &changes, &self.checks, &self.protected, &self.reach)?;
            }
            if has_lost_a_folder(before, trees)? {
                self.doubt(
                    "the folder grew too large for checkpoints, so changes to tests cannot be seen",
                );
            }
        }
        for (path, old, new) in watch.unsaved.changes(&self.config.workspace, &self.reach) {
            let role =
                if self.protected.covers(&path, true) { Role::Protected } else { Role::Unsaved };
            self.unreviewed.put(&path, role, [old, new], &self.checks, &self.reach);
        }
        self.save()?;
        watch.turn_file.into_iter().for_each(TurnFile::remove);
        Ok(())
    }

    /// A check that the agent has edited may rewrite the tests for it, as `jest -u` does.
    pub fn note_rewrites(&mut self, store: &Store, by_checks: &[Change]) -> Result<()> {
        if self.checks.is_empty() || self.unreviewed.edits.is_empty() {
            return Ok(());
        }
        let is_test =
            |change: &&Change| Role::by_name(&change.path, false, &self.reach) == Some(Role::Test);
        let tests: Vec<Change> = by_checks.iter().filter(is_test).cloned().collect();
        self.unreviewed.add(store, &tests, &self.checks, &self.protected, &self.reach)?;
        self.save()
    }

    /// Whether an agent has changed a script or a definition that a check needs in order to start.
    pub fn has_edited_definitions(&self) -> bool {
        self.unreviewed.edits.values().any(|edit| match edit.role {
            Role::Driver | Role::Settings | Role::Unsaved => true,
            Role::Mixed(layout) => !layout.holds_tests(),
            _ => false,
        })
    }

    pub fn concerns(&self) -> Vec<Concern> {
        let Unreviewed { edits, doubt, .. } = &self.unreviewed;
        let unseen = doubt.iter().map(|why| Concern { path: ".".to_owned(), reason: why.clone() });
        let seen = edits
            .iter()
            .filter(|(_, edit)| edit.is_concern || edit.role.is_off_limits())
            .map(|(name, edit)| Concern { path: name.clone(), reason: edit.describe() });
        unseen.chain(seen).take(MAX_CONCERNS).collect()
    }

    /// For work that is complete. What was edited under other checks waits for those, unless it only adds tests.
    pub fn settle(&mut self) -> Result<()> {
        self.unreviewed.edits.retain(|name, edit| {
            !edit.is_judged_by(&self.checks) && !edit.adds_first_tests(Path::new(name))
        });
        self.save()
    }
}

impl Edit {
    fn is_judged_by(&self, checks: &[String]) -> bool {
        self.checks.iter().all(|check| checks.contains(check))
    }
}

fn has_lost_a_folder(before: ObjectId, trees: Option<&Trees>) -> Result<bool> {
    let Some(Trees { store, latest, .. }) = trees else { return Ok(true) };
    let known = store.notes(before)?.left_out;
    Ok(store.notes(*latest)?.left_out_folders().any(|name| !known.contains(name)))
}
