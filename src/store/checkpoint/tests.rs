use crate::error::Code;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::*;

struct Project {
    top: tempfile::TempDir,
    store: Store,
}

impl Project {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let mut config = Config::under(top.path());
        config.workspace = top.path().join("work");
        config.project_root = top.path().join("work");
        fs::create_dir(&config.workspace).unwrap();
        Self { store: Store::new(&config), top }
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.store.workspace.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = crate::git::without_hooks(&self.store.workspace);
        let output = git.as_std_mut().args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    async fn covered(&self) -> Vec<String> {
        let all = tree::differences(
            &self.store.objects,
            None,
            Some(self.store.snapshot().await.unwrap()),
        )
        .unwrap();
        let mut names: Vec<String> =
            all.into_iter().filter_map(Change::of_files).map(|change| change.name()).collect();
        names.sort();
        names
    }

    /// Takes back `before` to `after`, and returns the conflicts, which stop it.
    async fn undo(&self, before: ObjectId, after: ObjectId) -> Vec<PathBuf> {
        let plan = self
            .store
            .plan(after, before, self.store.snapshot_after(after).await.unwrap())
            .unwrap();
        if plan.conflicts.is_empty() {
            self.store.apply(&plan).unwrap();
        }
        plan.conflicts
    }

    /// Makes, replaces or removes something, over so few names that kinds collide.
    fn disturb(&self, random: &mut fastrand::Rng) {
        let mut path = self.store.workspace.clone();
        for _ in 0..random.usize(1..4) {
            if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                let _ = fs::remove_file(&path);
                fs::create_dir(&path).unwrap();
            }
            path.push(platform::name_from(
                random.choice([&b"a"[..], b"a.b", "é \n".as_bytes()]).unwrap(),
            ));
        }
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        match random.u8(0..5) {
            0 => {}
            1 => fs::create_dir(&path).unwrap(),
            2 => symlink(
                random.choice([self.top.path().join("outside"), "a".into()]).unwrap(),
                &path,
            )
            .unwrap(),
            _ => {
                fs::write(&path, random.choice(["", "x\r\n", "x\n", "\0"]).unwrap()).unwrap();
                let mode = random.choice([0o644, 0o755, 0o400]).unwrap();
                fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            }
        }
    }
}

/// Each path's mode, and its content or link target, read without the store.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build().skip(1);
    let read = |entry: ignore::DirEntry| {
        let link =
            fs::read_link(entry.path()).map(|target| target.into_os_string().into_encoded_bytes());
        let content = link.or_else(|_| fs::read(entry.path())).unwrap_or_default();
        (
            entry.path().strip_prefix(folder).unwrap().to_owned(),
            (entry.metadata().unwrap().mode(), content),
        )
    };
    walk.map(|entry| read(entry.unwrap())).collect()
}

#[tokio::test]
async fn any_change_is_undone_exactly_and_no_later_edit_is_lost() {
    for seed in 0..150 {
        let project = Project::new();
        let random = &mut fastrand::Rng::with_seed(seed);
        let work = &project.store.workspace;
        let outside = project.top.path().join("outside");
        fs::create_dir(&outside).unwrap();
        for _ in 0..6 {
            project.disturb(random);
        }
        let original = contents(work);
        let before = project.store.snapshot().await.unwrap();
        for _ in 0..3 {
            project.disturb(random);
        }
        let changed = contents(work);
        let after = project.store.snapshot().await.unwrap();

        assert!(project.undo(before, after).await.is_empty(), "seed {seed}");
        assert_eq!(contents(work), original, "seed {seed}");
        assert!(project.undo(after, before).await.is_empty(), "seed {seed}");
        assert_eq!(contents(work), changed, "seed {seed}");

        project.disturb(random);
        let edited = contents(work);
        project.undo(before, after).await;
        let now = contents(work);
        for (path, (_, content)) in edited
            .iter()
            .filter(|(path, (_, content))| changed.get(*path).is_none_or(|was| was.1 != *content))
        {
            assert_eq!(now.get(path).map(|kept| &kept.1), Some(content), "seed {seed}: {path:?}");
        }
        assert!(contents(&outside).is_empty(), "seed {seed} wrote through a link");
    }
}

#[tokio::test]
async fn a_snapshot_covers_what_git_would() {
    let project = Project::new();
    project.git(&["init", "--quiet"]);
    project.write(".gitignore", "\u{feff}*.log\r\nbuild/\r\n!keep.log\r\n/top\r\n");
    project.write("sub/.gitignore", "!wanted.log\nlocal\n");
    project.write(".git/info/exclude", "private\n");
    let files =
        "a.log keep.log top sub/top sub/wanted.log sub/local build/out build/tracked private é.txt";
    for path in files.split(' ') {
        project.write(path, "x");
    }
    project.git(&["add", "--force", "build/tracked"]);
    let listed = project.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let mut expected: Vec<&str> = listed.split_terminator('\0').collect();
    expected.sort_unstable();
    assert_eq!(project.covered().await, expected);
    assert!(expected.contains(&"build/tracked") && !expected.contains(&"a.log"));
}

#[tokio::test]
async fn git_can_read_the_store() {
    let project = Project::new();
    project.write("a/b.txt", "kept\r\n");
    let tree = project.store.snapshot().await.unwrap();
    let store = format!("--git-dir={}", project.store.folder.display());
    assert_eq!(project.git(&[&store, "cat-file", "blob", &format!("{tree}:a/b.txt")]), "kept\r\n");
}

#[tokio::test]
async fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::new();
    project.write("a", "one");
    let path = project.store.workspace.join("a");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    // Only a stamp that is old enough is saved, and only then could it hide an edit.
    let stamps = project.store.folder.join("stamps");
    let snapshot_with_stamp = async || {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        loop {
            let tree = project.store.snapshot().await.unwrap();
            if fs::read(&stamps).unwrap().len() > "codexa-stamps 1\n".len() + tree.0.len() {
                return tree;
            }
            assert!(std::time::Instant::now() < deadline, "the stamp was never saved");
        }
    };
    let before = snapshot_with_stamp().await;
    project.write("a", "two");
    File::open(&path).unwrap().set_modified(modified).unwrap();
    assert_ne!(snapshot_with_stamp().await, before);
}

#[tokio::test]
async fn a_damaged_object_never_replaces_a_file() {
    let project = Project::new();
    project.write("a", "old");
    let before = project.store.snapshot().await.unwrap();
    project.write("a", "new");
    let after = project.store.snapshot().await.unwrap();
    let [old, new] = [before, after].map(|tree| {
        let id = project.store.node_at(tree, Path::new("a")).unwrap().unwrap().id.to_string();
        project.store.objects.folder().join(&id[..2]).join(&id[2..])
    });
    fs::copy(new, old).unwrap();
    let plan = project.store.plan(after, before, after).unwrap();
    assert!(project.store.apply(&plan).unwrap_err().message.contains("damaged"));
    assert_eq!(
        contents(&project.store.workspace).into_values().map(|file| file.1).collect::<Vec<_>>(),
        [b"new"]
    );
}

#[tokio::test]
async fn pruning_frees_only_what_nothing_else_holds() {
    let project = Project::new();
    let mut trees = Vec::new();
    for (content, at) in [
        ("old", "2020-01-01T00:00:00Z"),
        ("recent", "2030-01-01T00:00:00Z"),
        ("latest", "2020-01-01T00:00:00Z"),
    ] {
        project.write("a", content);
        let mut checkpoint = Checkpoint::new(
            CheckpointKind::Named,
            content,
            None,
            project.store.snapshot().await.unwrap(),
        );
        checkpoint.at = at.to_owned();
        project.store.save(&checkpoint).unwrap();
        trees.push(checkpoint.before);
    }
    let pruned = project.store.prune("2025-01-01T00:00:00Z".parse().unwrap()).await.unwrap();
    assert!(pruned.checkpoints == 2 && pruned.bytes > 0);
    let text = |tree: &ObjectId| {
        project.store.text(project.store.node_at(*tree, Path::new("a")).ok()?).ok()?
    };
    assert_eq!(
        trees.iter().map(text).collect::<Vec<_>>(),
        [None, Some("recent".to_owned()), Some("latest".to_owned())]
    );
}

#[test]
fn version_1_opens_and_a_newer_one_is_refused() {
    let project = Project::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/checkpoints/v1");
    let stored = Store { objects: Objects::new(&folder), folder, ..project.store.clone() };
    let history = stored.history().unwrap();
    assert_eq!(
        in_effect(&history).map(|checkpoint| checkpoint.kind).collect::<Vec<_>>(),
        [CheckpointKind::Undo, CheckpointKind::Named]
    );
    let changes = stored.changes(history[1].before, history[1].after.unwrap()).unwrap();
    assert!(stored.patch(&changes).unwrap().ends_with("-old\n+new\n"));

    let newer =
        fs::read_to_string(stored.journal()).unwrap().replace(r#""version":1"#, r#""version":2"#);
    files::create_private_folder(&project.store.folder).unwrap();
    fs::write(project.store.journal(), newer).unwrap();
    assert_eq!(project.store.history().unwrap_err().code, Code::NewerFormat);
}
