use std::fs;

use super::*;
use crate::config::keys::{self, Key};
use crate::error::Code;

struct Project {
    _top: tempfile::TempDir,
    store: Store,
}

impl Project {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(limits: &[(&'static Key, i64)]) -> Self {
        let top = tempfile::tempdir().unwrap();
        let mut config = Config::under(top.path());
        config.workspace = top.path().join("work");
        config.project_root = top.path().join("work");
        fs::create_dir(&config.workspace).unwrap();
        for (key, limit) in limits {
            config.set(key, *limit, "a test").unwrap();
        }
        Self { store: Store::new(&config), _top: top }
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

    /// The names of the files that a snapshot saves as the project's, and of those that it saves as ignored.
    async fn saved(&self) -> (Vec<String>, Vec<String>) {
        let tree = self.store.snapshot().await.unwrap();
        let all = tree::differences(&self.store.objects, None, Some(tree)).unwrap();
        let mut files: Vec<Change> = all.into_iter().filter_map(Change::of_files).collect();
        files.sort_by_key(Change::name);
        let (ignored, own): (Vec<&Change>, Vec<&Change>) =
            files.iter().partition(|one| one.is_ignored());
        (
            own.into_iter().map(Change::name).collect(),
            ignored.into_iter().map(Change::name).collect(),
        )
    }

    fn text_at(&self, tree: ObjectId, path: &str) -> Option<String> {
        let store = self.reopened();
        let content = store.content(store.node_at(tree, Path::new(path)).ok()?).ok()?;
        Some(content.text().unwrap_or_default().into_owned())
    }

    /// As another process has it.
    fn reopened(&self) -> Store {
        Store { objects: Objects::new(&self.store.folder), ..self.store.clone() }
    }

    async fn checkpoint(&self, kind: CheckpointKind, at: &str) -> ObjectId {
        let store = self.reopened();
        let mut checkpoint = Checkpoint::new(kind, "", None, store.snapshot().await.unwrap());
        checkpoint.at = at.to_owned();
        store.save(&checkpoint).unwrap();
        checkpoint.before
    }

    fn packs(&self) -> Vec<PathBuf> {
        fs::read_dir(self.store.folder.join("packs"))
            .unwrap()
            .map(|one| one.unwrap().path())
            .collect()
    }

    /// Takes snapshots until the cache holds a stamp, which it does once a file is old enough.
    async fn snapshot_with_stamp(&self) -> ObjectId {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        loop {
            let store = self.reopened();
            let tree = store.snapshot().await.unwrap();
            let stamps = fs::read(store.folder.join("stamps")).unwrap();
            if !stamps.ends_with(&tree.0) {
                return tree;
            }
            assert!(std::time::Instant::now() < deadline, "the stamp was never saved");
        }
    }
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

#[tokio::test]
async fn a_file_is_ignored_exactly_when_git_ignores_it() {
    let project = Project::new();
    project.git(&["init", "--quiet"]);
    let rules = "\u{feff}*.log\r\nbuild/\r\n!keep.log\r\n/top\r\n*.{js,map}\n[[:digit:]]x\nodd[\nend\\ \na**z\n";
    project.write(".gitignore", rules);
    project.write("sub/.gitignore", "!wanted.log\nlocal\n");
    project.write(".git/info/exclude", "private\n");
    project.write(".git/mine", "own\nUPPER\n");
    project.write(".git/included", "[core]\nexcludesFile = .git/mine\nignoreCase = true\n");
    project.git(&["config", "include.path", "included"]);
    let files = "a.log|keep.log|top|sub/top|sub/wanted.log|sub/local|build/out|build/tracked|private|é.txt|\
                 a.js|a.{js,map}|1x|odd[|end |end|abz|a/z|own|upper";
    for path in files.split('|') {
        project.write(path, "x");
    }
    project.git(&["add", "--force", "build/tracked"]);
    let by_git = |flags: &[&str]| {
        let listed =
            project.git(&[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat());
        let mut names: Vec<String> = listed.split_terminator('\0').map(str::to_owned).collect();
        names.sort_unstable();
        names
    };
    let (own, ignored) = project.saved().await;
    assert_eq!((&own, &ignored), (&by_git(&["--cached"]), &by_git(&["--ignored"])));
    assert!(own.contains(&"a.js".to_owned()) && ignored.contains(&"own".to_owned()));
    let is_ignored = project.store.ignored_files();
    assert!(
        ignored.iter().all(|name| is_ignored(name.as_ref()))
            && !own.iter().any(|name| is_ignored(name.as_ref()))
    );
}

#[tokio::test]
async fn only_the_largest_things_are_left_out() {
    let project = Project::with(&[(keys::CHECKPOINT_MAX_FILES, 50), (keys::CHECKPOINT_MAX_MIB, 1)]);
    project.write(".gitignore", "cache/\nvar/\n");
    project.write("src/main.rs", "x");
    project.write("src/dump", vec![0; 2 << 20]);
    project.write("data/README", "x");
    project.write("var/app.db", "x");
    for n in 0..1001 {
        project.write(&format!("data/raw/{}/{n}", n % 9), "x");
        project.write(&format!("cache/{n}"), "x");
    }
    // The second time, the cache says what is large.
    for _ in 0..2 {
        let (own, ignored) = project.saved().await;
        assert_eq!(own, [".gitignore", "data/README", "src/main.rs"]);
        assert_eq!(ignored, ["var/app.db"]);
        let tree = project.snapshot_with_stamp().await;
        assert_eq!(project.store.notes(tree).unwrap().left_out, ["data/raw/", "src/dump"]);
    }
}

#[tokio::test]
async fn what_was_covered_stays_covered_when_its_folder_grows_too_large() {
    let project = Project::with(&[(keys::CHECKPOINT_MAX_FILES, 20)]);
    project.write("src/main.rs", "old");
    let before = project.store.snapshot().await.unwrap();
    project.write("src/main.rs", "new");
    for n in 0..100 {
        project.write(&format!("src/{n}"), "x");
    }
    let after = project.store.snapshot_after(&[before]).await.unwrap();
    let effects = project.store.effects(before, after).unwrap();
    assert_eq!(Vec::from_iter(effects.changes.iter().map(Change::name)), ["src/main.rs"]);
    assert_eq!(effects.unsaved.len(), 100);
}

#[tokio::test]
async fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::new();
    project.write("a", "one");
    let path = project.store.workspace.join("a");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    project.snapshot_with_stamp().await;
    project.write("a", "two");
    File::open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.text_at(project.snapshot_with_stamp().await, "a").unwrap(), "two");
}

#[tokio::test]
async fn an_edit_to_a_large_file_stores_only_what_is_near_it() {
    let project = Project::new();
    let mut content = noise(1, 3 << 20);
    project.write("a", &content);
    project.store.snapshot().await.unwrap();
    content.splice(1 << 20..1 << 20, *b"inserted");
    project.write("a", &content);
    let tree = project.store.snapshot().await.unwrap();
    let stored: u64 = project.packs().iter().map(|pack| fs::metadata(pack).unwrap().len()).sum();
    assert!(stored < 4 << 20, "{stored}");
    let node = project.store.node_at(tree, Path::new("a")).unwrap().unwrap();
    assert!(project.reopened().objects.get(node.id).unwrap() == content);
}

#[tokio::test]
async fn damage_is_noticed_and_the_next_snapshot_stores_the_file_again() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|pack| pack.truncate(pack.len() / 2), |pack| pack.fill(0), |pack| pack[8] ^= 1];
    for damage in damages {
        let project = Project::new();
        project.write("a", "the only content");
        let first = project.snapshot_with_stamp().await;
        let [pack] = &project.packs()[..] else { panic!() };
        let mut bytes = fs::read(pack).unwrap();
        damage(&mut bytes);
        fs::write(pack, bytes).unwrap();
        assert_eq!(project.text_at(first, "a"), None);
        assert_eq!(
            project.text_at(project.snapshot_with_stamp().await, "a").unwrap(),
            "the only content"
        );
    }
}

#[tokio::test]
async fn pruning_frees_only_what_nothing_else_holds() {
    let project = Project::new();
    let mut trees = Vec::new();
    for (content, year) in [("old", 2020), ("recent", 2030), ("latest", 2020)] {
        project.write("a", content);
        trees.push(
            project.checkpoint(CheckpointKind::Named, &format!("{year}-01-01T00:00:00Z")).await,
        );
    }
    let cutoff = "2025-01-01T00:00:00Z".parse().unwrap();
    let in_use = project.reopened();
    in_use.notes(trees[0]).unwrap();
    assert_eq!(project.store.prune(cutoff).unwrap(), Freed::default());
    drop(in_use);
    let pruned = project.store.prune(cutoff).unwrap();
    assert!(pruned.checkpoints == 2 && pruned.bytes > 0);
    let texts: Vec<_> = trees.iter().map(|tree| project.text_at(*tree, "a")).collect();
    assert_eq!(texts, [None, Some("recent".to_owned()), Some("latest".to_owned())]);
}

#[tokio::test]
async fn unasked_the_old_go_but_for_the_newest_and_the_named() {
    let project = Project::new();
    let mut trees = Vec::new();
    for n in 0..40 {
        project.write("a", n.to_string());
        let kind = if n == 0 { CheckpointKind::Named } else { CheckpointKind::Turn };
        trees.push(project.checkpoint(kind, "2020-01-01T00:00:00Z").await);
    }
    let retention = Retention { cutoff: jiff::Timestamp::now(), max_bytes: u64::MAX };
    assert_eq!(project.store.tidy(retention).unwrap().checkpoints, 19);
    let kept: Vec<usize> =
        (0..40).filter(|n| project.text_at(trees[*n], "a") == Some(n.to_string())).collect();
    assert_eq!(kept, Vec::from_iter([0].into_iter().chain(20..40)));
    assert_eq!(project.packs().len(), 1);
}

#[tokio::test]
async fn unasked_the_oldest_go_past_the_size_limit() {
    let project = Project::new();
    let mut trees = Vec::new();
    for n in 0..8 {
        project.write("a", noise(n, 300 << 10));
        trees.push(project.checkpoint(CheckpointKind::Turn, "2030-01-01T00:00:00Z").await);
    }
    project.store.tidy(Retention { cutoff: jiff::Timestamp::MIN, max_bytes: 1 << 20 }).unwrap();
    let store = project.reopened();
    let kept: Vec<ObjectId> = store.history().unwrap().iter().map(|one| one.before).collect();
    assert_eq!(kept, trees[6..]);
    store.check(kept[0], kept[1]).unwrap();
    assert!(fs::metadata(&project.packs()[0]).unwrap().len() < 1 << 20);
}

#[test]
fn each_stored_version_opens_and_a_newer_one_is_refused() {
    let project = Project::new();
    for version in ["v1", "v2"] {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/checkpoints").join(version);
        let stored = Store { objects: Objects::new(&folder), folder, ..project.store.clone() };
        let history = stored.history().unwrap();
        assert_eq!(
            in_effect(&history).map(|checkpoint| checkpoint.kind).collect::<Vec<_>>(),
            [CheckpointKind::Undo, CheckpointKind::Named]
        );
        let changes = stored.changes(history[1].before, history[1].after.unwrap()).unwrap();
        assert!(stored.patch(&changes).unwrap().ends_with("-old\n+new\n"));

        let line = fs::read_to_string(stored.journal()).unwrap();
        let newer = line.replace(&format!(r#""version":{}"#, &version[1..]), r#""version":3"#);
        files::create_private_folder(&project.store.folder).unwrap();
        fs::write(project.store.journal(), newer).unwrap();
        assert_eq!(project.store.history().unwrap_err().code, Code::NewerFormat);
    }
}
