//! Random trees, ignore rules, turns and user edits, then undo and redo.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::session::frontend::Unattended;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store};

/// So few that kinds collide. An ignored `node_modules` is never saved.
const NAMES: [&[u8]; 5] = [b"a", b"a.b", b"\xc3\xa9 \n", b".env", b"node_modules"];
const RULES: [&str; 6] = ["node_modules", ".env", "*.b", "/a", "!a.b", "a/"];

/// Each path's mode, and its content or link target.
type Contents = BTreeMap<PathBuf, (u32, Vec<u8>)>;

struct Project {
    top: tempfile::TempDir,
    config: Config,
    random: Rng,
    files_made: u32,
}

impl Project {
    fn new(seed: u64) -> Self {
        let top = tempfile::tempdir().unwrap();
        let mut config = Config::under(top.path());
        config.workspace = top.path().join("work");
        config.project_root = top.path().join("work");
        fs::create_dir(&config.workspace).unwrap();
        fs::create_dir(top.path().join("outside")).unwrap();
        let mut project = Self { top, config, random: Rng::with_seed(seed), files_made: 0 };
        project.write_rules();
        for _ in 0..10 {
            project.disturb();
        }
        project
    }

    fn write_rules(&mut self) {
        let rules: Vec<&str> = RULES.into_iter().filter(|_| self.random.bool()).collect();
        fs::write(self.config.workspace.join(".gitignore"), rules.join("\n")).unwrap();
    }

    /// A path whose folders exist.
    fn some_path(&mut self) -> PathBuf {
        let mut path = self.config.workspace.clone();
        for _ in 0..self.random.usize(1..4) {
            if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                let _ = fs::remove_file(&path);
                fs::create_dir(&path).unwrap();
            }
            path.push(OsStr::from_bytes(self.random.choice(NAMES).unwrap()));
        }
        path
    }

    /// Makes, moves, replaces or removes something. No two files that it makes have the same content.
    fn disturb(&mut self) {
        let action = self.random.u8(0..10);
        if action == 0 {
            return self.write_rules();
        }
        let path = self.some_path();
        if action <= 3 {
            let mut sources = self.contents();
            sources.remove(Path::new(".gitignore"));
            if let Some(source) = self.random.choice(sources.keys()) {
                // It fails where `mv` would.
                let _ = fs::rename(self.config.workspace.join(source), path);
            }
            return;
        }
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        match action {
            4 => {}
            5 => fs::create_dir(&path).unwrap(),
            6 => symlink(
                self.random.choice([self.top.path().join("outside"), "a".into()]).unwrap(),
                &path,
            )
            .unwrap(),
            _ => {
                self.files_made += 1;
                let ending = self.random.choice(["", "\r\n", "\n", "\0"]).unwrap();
                fs::write(&path, format!("file {}{ending}", self.files_made)).unwrap();
                let mode = self.random.choice([0o644, 0o755, 0o400]).unwrap();
                fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            }
        }
    }

    /// Returns whether the checkpoint holds all that the turn touched.
    async fn turn(&mut self) -> bool {
        // As after any real pause, the files that exist are older than the turn by the file system's clock.
        let tick_over = Timestamp::now() + SignedDuration::from_millis(11);
        let store = Store::new(&self.config);
        let before = store.snapshot().await.unwrap();
        while Timestamp::now() < tick_over {
            std::thread::yield_now();
        }
        let checkpoint = Checkpoint::new(CheckpointKind::Turn, "", Some("session"), before);
        for _ in 0..3 {
            self.disturb();
        }
        let after = store.snapshot_after(&[before]).await.unwrap();
        store.save(&checkpoint.ending_at(after)).unwrap();
        [before, after]
            .iter()
            .all(|tree| store.outside_the_project(*tree).unwrap().iter().all(|one| one.is_saved))
    }

    async fn restore(
        &self,
        work: impl AsyncFnOnce(Restorer) -> Result<Restored>,
    ) -> Result<Restored> {
        work(Restorer::new(&self.config, Confirm::Skip, &mut Unattended, None)?).await
    }

    async fn undo_all(&self) -> Result<Restored> {
        self.restore(async |restorer| {
            restorer.undo(Target::whole_session(), PathFilter::default()).await
        })
        .await
    }

    async fn redo(&self) -> Result<Restored> {
        self.restore(async |restorer| restorer.redo(PathFilter::default()).await).await
    }

    /// Read without the store.
    fn contents(&self) -> Contents {
        let top = &self.config.workspace;
        let read = |entry: ignore::DirEntry| {
            let link = fs::read_link(entry.path())
                .map(|target| target.into_os_string().into_encoded_bytes());
            let content = link.or_else(|_| fs::read(entry.path())).unwrap_or_default();
            (
                entry.path().strip_prefix(top).unwrap().to_owned(),
                (entry.metadata().unwrap().mode(), content),
            )
        };
        let walk = ignore::WalkBuilder::new(top).standard_filters(false).build().skip(1);
        walk.map(|entry| read(entry.unwrap())).collect()
    }

    /// The contents of the files that `disturb` made, wherever they are.
    fn files(&self) -> BTreeSet<Vec<u8>> {
        self.contents()
            .into_values()
            .map(|(_, content)| content)
            .filter(|one| one.starts_with(b"file"))
            .collect()
    }
}

#[tokio::test]
async fn turns_are_undone_and_redone_exactly() {
    let mut exact = 0;
    for seed in 0..80 {
        let mut project = Project::new(seed);
        let original = project.contents();
        let is_covered = project.turn().await & project.turn().await;
        let changed = project.contents();
        if is_covered {
            exact += 1;
            project.undo_all().await.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(project.contents(), original, "seed {seed}");
            project.redo().await.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(project.contents(), changed, "seed {seed}");
        }
    }
    assert!(exact >= 20, "only {exact} seeds were covered");
}

#[tokio::test]
async fn nothing_that_existed_is_lost() {
    let mut undone = 0;
    for seed in 1000..1150 {
        let mut project = Project::new(seed);
        let mut not_the_agents = project.files();
        for _ in 0..project.random.usize(1..3) {
            project.turn().await;
            let before_edit = project.files();
            if project.random.bool() {
                project.disturb();
            }
            not_the_agents.extend(project.files().difference(&before_edit).cloned());
        }
        let before_undo = project.contents();
        let existing = project.files();
        if let Err(error) = project.undo_all().await {
            assert!(
                matches!(error.code, Code::Conflict | Code::NothingToUndo),
                "seed {seed}: {error}"
            );
            assert_eq!(project.contents(), before_undo, "seed {seed}");
            continue;
        }
        undone += 1;
        let left = project.files();
        for content in existing.intersection(&not_the_agents) {
            assert!(left.contains(content), "seed {seed} lost {}", content.escape_ascii());
        }
        project.redo().await.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(project.contents(), before_undo, "seed {seed}");
        let outside = fs::read_dir(project.top.path().join("outside")).unwrap();
        assert_eq!(outside.count(), 0, "seed {seed} wrote through a link");
    }
    assert!(undone >= 75, "only {undone} seeds were undone");
}
