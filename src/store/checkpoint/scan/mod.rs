//! Lists the working tree without reading a file, and decides what is too large to save.

mod ignores;
mod limits;
mod parallel;
mod skipped;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use self::ignores::{EntryKind, IgnoreRules};
pub use self::limits::{Limits, is_cache};
pub use self::parallel::in_parallel;
pub use self::skipped::Skipped;
use self::skipped::SkippedHere;
use super::node::{Class, Kind, Node};
use super::stamps::{Stamp, Stamps};
use super::unlock::Unlocked;
use super::{Store, apply};
use crate::error::{IoContext, Result};
use crate::git;

/// How many folders are listed between two looks at the limits.
const BATCH: usize = 1024;

pub struct Entry {
    pub name: OsString,
    /// Its id is set if the cache knows it.
    pub node: Node,
    pub stamp: Option<Stamp>,
    /// A folder's place in the scan.
    pub folder: Option<usize>,
    zone: Zone,
}

pub struct Folder {
    /// Relative to the workspace.
    pub path: PathBuf,
    pub state: FolderState,
    pub entries: Vec<Entry>,
    pub is_repository: bool,
    rules: IgnoreRules,
    zone: Zone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FolderState {
    Waiting,
    Listed,
    Unreadable,
    /// A cache or a virtual environment whose own `.gitignore` ignores all of it.
    Generated,
    /// It lies in a folder that turned out to be too large.
    LeftOut,
}

/// What a folder means for its entries.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Project,
    /// It is ignored, but holds tracked files.
    Mixed,
    /// It is ignored or a `.git`, and small enough to save whole.
    Small(Class),
    /// It is too large, so only what an earlier snapshot covered is saved.
    Partial(Class),
}

/// What an earlier snapshot covered and a plain one would now miss.
#[derive(Default)]
pub struct StillCovered {
    pub paths: HashSet<PathBuf>,
    /// The folders above them that have grown too large.
    pub large_folders: HashSet<PathBuf>,
}

pub struct Scan<'a> {
    pub store: &'a Store,
    pub stamps: &'a Stamps,
    pub still_covered: &'a StillCovered,
    pub unlocked: &'a Unlocked,
    /// In nanoseconds since the epoch.
    pub started: i128,
}

impl Scan<'_> {
    /// Every folder, each before those that it holds.
    pub fn run(&self) -> Result<Vec<Folder>> {
        let store = self.store;
        fs::read_dir(&store.workspace).at("read", &store.workspace)?;
        let skipped = store.skipped.resolve(&store.workspace, &store.project_root);
        let mut folders =
            vec![Folder::new(PathBuf::new(), IgnoreRules::above(store), Zone::Project)];
        let mut next = 0;
        let mut tally = limits::Tally::default();
        while next < folders.len() {
            let batch = next..folders.len().min(next + BATCH);
            next = batch.end;
            let listed =
                in_parallel(&folders[batch.clone()], |folder| self.list(folder, &skipped))?;
            for (at, mut folder) in batch.zip(listed) {
                for entry in
                    folder.entries.iter_mut().filter(|entry| entry.node.kind == Kind::Folder)
                {
                    entry.folder = Some(folders.len());
                    let path = folder.path.join(&entry.name);
                    folders.push(Folder::new(path, folder.rules.clone(), entry.zone));
                }
                tally.add(&folder);
                folders[at] = folder;
            }
            store.limits.trim_early(&mut folders, &mut tally, self.still_covered)?;
        }
        store.limits.trim(&mut folders, &tally, self.still_covered)?;
        leave_out_generated(&mut folders);
        Ok(folders)
    }

    fn list(&self, waiting: &Folder, skipped: &SkippedHere) -> Result<Folder> {
        self.store.stop_if_abandoned()?;
        let mut folder = Folder::new(waiting.path.clone(), waiting.rules.clone(), waiting.zone);
        if waiting.state == FolderState::LeftOut {
            return Ok(Folder { state: FolderState::LeftOut, ..folder });
        }
        let full = self.store.workspace.join(&folder.path);
        let listing = self.opening(&folder.path, || self.store.limits.read_folder(&full));
        let Ok(listing) = listing else {
            return Ok(Folder { state: FolderState::Unreadable, ..folder });
        };
        folder.state = FolderState::Listed;
        let has = |wanted: &str| listing.iter().any(|(name, _)| name == wanted);
        let in_git = folder.zone == Zone::Small(Class::Git);
        folder.is_repository = !in_git && has(".git") && git::Folders::of(&full).is_some();
        if matches!(folder.zone, Zone::Project | Zone::Mixed | Zone::Partial(_)) {
            if folder.is_repository && full != self.store.project_root {
                folder.rules = folder.rules.in_repository(self.store, &full);
            }
            if has(".gitignore") {
                folder.rules = folder.rules.and(&full, &full.join(".gitignore"));
            }
        }
        let may_skip = skipped.concerns(&full);
        let mut key = ignores::key(&full);
        let key_length = key.len();
        let may_be_generated =
            full != self.store.workspace && !self.still_covered.paths.contains(&folder.path);
        if may_be_generated && folder.ignores_itself(&key, has) {
            return Ok(Folder { state: FolderState::Generated, ..folder });
        }
        let mut entries = Vec::with_capacity(listing.len());
        for (name, found) in listing {
            if name == apply::DRAFT || (may_skip && skipped.includes(&full.join(&name))) {
                continue;
            }
            key.truncate(key_length);
            key.extend_from_slice(name.as_encoded_bytes());
            entries.extend(self.entry(&folder, name, &found, &key));
        }
        Ok(Folder { entries, ..folder })
    }

    /// Runs `open`. If the turn has locked the user out of what was covered, it runs again with the path unlocked.
    pub fn opening<T>(&self, path: &Path, open: impl Fn() -> io::Result<T>) -> io::Result<T> {
        match open() {
            Err(cause)
                if cause.kind() == ErrorKind::PermissionDenied
                    && self.still_covered.paths.contains(path)
                    && self.store.objects.is_writable() =>
            {
                self.unlocked.for_reading(&self.store.workspace.join(path))?;
                open()
            }
            opened => opened,
        }
    }

    /// Whether the folder `name` is nobody's work, and so is not even named in the snapshot.
    fn is_by_product(&self, parent: &Folder, name: &OsStr, class: Class) -> bool {
        let is_empty = || {
            fs::read_dir(self.store.workspace.join(name)).is_ok_and(|mut all| all.next().is_none())
        };
        match name.to_str() {
            // The sandbox keeps a few files of a `.git` from being deleted, and those are no repository.
            Some(".git") => !parent.is_repository,
            // Python trusts these by their source's time and size, so an old copy could hide an edit.
            Some("__pycache__") => class == Class::Ignored,
            // While a command runs, Codex's sandbox has an empty folder for each of these that the workspace lacks.
            Some(".agents" | ".aws" | ".codex") => parent.path.as_os_str().is_empty() && is_empty(),
            _ => false,
        }
    }

    fn entry(
        &self,
        folder: &Folder,
        name: OsString,
        found: &Metadata,
        key: &[u8],
    ) -> Option<Entry> {
        let path = || folder.path.join(&name);
        let is_git = name == ".git" && folder.zone != Zone::Small(Class::Git);
        let (class, mut zone) = match folder.zone {
            _ if is_git => (Class::Git, Zone::Small(Class::Git)),
            Zone::Small(class) => (class, folder.zone),
            _ => folder.classify(key, found),
        };
        let mut node = Node::of(found, class)?;
        if found.is_dir() && self.is_by_product(folder, &name, class) {
            return None;
        }
        let stamp = Stamp::of(&name, found, self.started);
        let StillCovered { paths, large_folders } = self.still_covered;
        let was_covered = !paths.is_empty() && paths.contains(&path());
        let is_partial = matches!(folder.zone, Zone::Partial(_));
        let limits = &self.store.limits;
        if is_partial && !was_covered {
            node = Node::bare(Kind::Unknown, class);
        } else if node.kind != Kind::Folder {
            let limit = limits.for_file(if was_covered { Class::Project } else { class });
            if node.size > limit {
                node.kind = Kind::LargeFile;
            } else if let Some(id) = self.stamps.get(stamp) {
                node.id = id;
            }
        } else if was_covered {
            if is_partial || large_folders.contains(&path()) {
                zone = Zone::Partial(class);
            }
        } else if folder.zone != zone || zone == Zone::Project {
            let full = || self.store.workspace.join(path());
            let was_large = self.stamps.get(limits.mark_as_large(stamp, class)).is_some();
            if was_large || (matches!(zone, Zone::Small(_)) && !limits.is_small(&full(), class)) {
                node.kind = Kind::LargeFolder;
            }
        }
        if is_git && found.is_dir() {
            // The sandbox keeps `.git` itself from being removed, so its objects say which repository it is.
            let objects = fs::metadata(self.store.workspace.join(path()).join("objects")).ok()?;
            node.identity = Node::of(&objects, class)?.identity;
        }
        Some(Entry { name, node, stamp, folder: None, zone })
    }
}

fn leave_out_generated(folders: &mut [Folder]) {
    let states: Vec<FolderState> = folders.iter().map(|folder| folder.state).collect();
    for entry in folders.iter_mut().flat_map(|folder| &mut folder.entries) {
        if entry.folder.take_if(|inner| states[*inner] == FolderState::Generated).is_some() {
            entry.node = Node { kind: Kind::LargeFolder, class: Class::Ignored, ..entry.node };
        }
    }
}

impl Folder {
    fn new(path: PathBuf, rules: IgnoreRules, zone: Zone) -> Self {
        let state = FolderState::Waiting;
        Self { path, state, entries: Vec::new(), is_repository: false, rules, zone }
    }

    /// Whether some of it was too large to save.
    pub fn is_partial(&self) -> bool {
        self.zone == Zone::Partial(Class::Project)
    }

    /// `has` says whether it has an entry of that name.
    fn ignores_itself(&self, key: &[u8], has: impl Fn(&str) -> bool) -> bool {
        let is_ignored_mark = |mark: &&str| {
            has(mark) && self.rules.matches(&[key, mark.as_bytes()].concat(), EntryKind::File)
        };
        self.zone == Zone::Project
            && !self.is_repository
            && limits::GENERATED_MARKS.iter().any(is_ignored_mark)
            && !self.rules.is_tracked(&key[..key.len() - 1], EntryKind::Folder)
    }

    /// An entry's class, and its zone if it is a folder.
    fn classify(&self, key: &[u8], found: &Metadata) -> (Class, Zone) {
        let is_in_ignored = matches!(self.zone, Zone::Mixed | Zone::Partial(Class::Ignored));
        if self.rules.is_empty() {
            return (Class::Project, Zone::Project);
        }
        let kind = if found.is_dir() { EntryKind::Folder } else { EntryKind::File };
        let is_tracked = self.rules.is_tracked(key, kind);
        if is_tracked && kind == EntryKind::File {
            return (Class::Project, Zone::Project);
        }
        match (is_in_ignored || self.rules.matches(key, kind), is_tracked) {
            (false, _) => (Class::Project, Zone::Project),
            (true, true) => (Class::Project, Zone::Mixed),
            (true, false) => (Class::Ignored, Zone::Small(Class::Ignored)),
        }
    }
}
