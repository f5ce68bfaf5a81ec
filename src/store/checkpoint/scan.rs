//! Lists the working tree without reading a file, and gives up as soon as it is past the limits.

use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::ignores::{EntryKind, Exceptions, IgnoreRules};
use super::tree::{FILE, FOLDER, Node, SYMLINK};
use super::{Store, apply, platform};
use crate::config::keys;
use crate::error::{Code, Error, IoContext, Result};

pub enum Found {
    /// A file or symlink. An unchanged `stamp` means unchanged content. A file that was just written has no stamp.
    Leaf {
        mode: u32,
        stamp: Option<u64>,
    },
    Folder {
        mode: u32,
        ignored: bool,
    },
    Uncovered(Node),
}

pub struct Folder {
    /// Relative to the workspace.
    pub path: PathBuf,
    /// `None` for a nested repository, or a folder that cannot be read.
    pub entries: Option<Vec<(OsString, Found)>>,
    rules: IgnoreRules,
}

struct Scan<'a> {
    store: &'a Store,
    exceptions: &'a Exceptions<'a>,
    data: PathBuf,
    started: i128,
    files: AtomicU64,
    bytes: AtomicU64,
}

/// Every covered folder, each before those that it holds.
pub fn scan<'a>(store: &'a Store, exceptions: &'a Exceptions<'a>) -> Result<Vec<Folder>> {
    let scan = Scan {
        store,
        exceptions,
        data: store.data.canonicalize().unwrap_or_default(),
        started: jiff::Timestamp::now().as_nanosecond(),
        files: AtomicU64::new(0),
        bytes: AtomicU64::new(0),
    };
    fs::read_dir(&store.workspace).at("read", &store.workspace)?;
    let mut folders = Vec::new();
    let mut level = vec![(PathBuf::new(), IgnoreRules::above(store), false)];
    while !level.is_empty() {
        let listed =
            in_parallel(&level, |(path, rules, ignored)| scan.list(path, rules, *ignored))?;
        level.clear();
        for folder in &listed {
            for (name, found) in folder.entries.iter().flatten() {
                if let Found::Folder { ignored, .. } = found {
                    level.push((folder.path.join(name), folder.rules.clone(), *ignored));
                }
            }
        }
        folders.extend(listed);
    }
    Ok(folders)
}

impl Scan<'_> {
    fn list(&self, path: &Path, rules: &IgnoreRules, ignored: bool) -> Result<Folder> {
        self.store.stop_if_abandoned()?;
        let mut folder = Folder { path: path.to_owned(), entries: None, rules: rules.clone() };
        let full = self.store.workspace.join(path);
        let Ok(listing) = fs::read_dir(&full) else { return Ok(folder) };
        let room = usize::try_from(self.store.max_files).unwrap_or(usize::MAX).saturating_add(2);
        let named = listing.flatten().map(|entry| (entry.file_name(), entry));
        let listing: Vec<(OsString, DirEntry)> = named.take(room.max(1 << 20)).collect();
        let has = |wanted: &str| listing.iter().any(|(name, _)| name == wanted);
        if has(".git")
            && !path.as_os_str().is_empty()
            && !self.exceptions.include(path, EntryKind::Folder)
        {
            return Ok(folder);
        }
        if has(".gitignore") {
            folder.rules = folder.rules.and(&full, &full.join(".gitignore"));
        }
        let data = if self.data.parent() == Some(&full) { self.data.file_name() } else { None };
        let mut entries = Vec::with_capacity(listing.len());
        let mut bytes = 0u64;
        let mut covered = 0;
        for (name, entry) in listing {
            if name == ".git" || name == apply::DRAFT || Some(&*name) == data {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::File };
            let ignored =
                ignored || (!folder.rules.is_empty() && folder.rules.ignore(&entry.path(), kind));
            if ignored && !self.exceptions.include(&path.join(&name), kind) {
                entries.push((name, Found::Uncovered(Node::IGNORED)));
                continue;
            }
            let found = match entry.metadata() {
                Ok(found) if found.is_dir() => {
                    Found::Folder { mode: FOLDER | platform::permissions(&found), ignored }
                }
                Ok(found) if found.is_file() || found.is_symlink() => {
                    bytes = bytes.saturating_add(found.len());
                    covered += 1;
                    self.leaf(&name, &found)
                }
                _ => Found::Uncovered(Node::FOREIGN),
            };
            entries.push((name, found));
        }
        self.count(covered.max(1), bytes)?;
        Ok(Folder { entries: Some(entries), ..folder })
    }

    fn leaf(&self, name: &OsString, found: &Metadata) -> Found {
        let changed = platform::changed_at(found);
        // A second write within one tick of the file system's clock would leave the same stamp.
        let tick = if changed % 1_000_000_000 == 0 { 2_000_000_000 } else { 50_000_000 };
        let mut stamp = DefaultHasher::new();
        (name, found.len(), changed, platform::identity(found)).hash(&mut stamp);
        Found::Leaf {
            mode: if found.is_symlink() { SYMLINK } else { FILE | platform::permissions(found) },
            stamp: (changed + tick < self.started).then(|| stamp.finish()),
        }
    }

    fn count(&self, files: u64, bytes: u64) -> Result<()> {
        let add = |total: &AtomicU64, more: u64| {
            total.fetch_add(more, Ordering::Relaxed).saturating_add(more)
        };
        let (limit, key) = if add(&self.files, files) > self.store.max_files {
            (format!("{} files", self.store.max_files), keys::CHECKPOINT_MAX_FILES)
        } else if add(&self.bytes, bytes) > self.store.max_mib.saturating_mul(1 << 20) {
            (format!("{} MiB", self.store.max_mib), keys::CHECKPOINT_MAX_MIB)
        } else {
            return Ok(());
        };
        Err(Error::failed(Code::WorkspaceTooLarge, format!("this folder holds more than {limit}"))
            .hint(format!(
                "start in a project's folder, list more in .gitignore, or raise {}",
                key.name
            )))
    }
}

/// Maps `items` on every core, in order, and stops at the first failure.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    if items.len() < 8 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, Result<U>)> {
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let done = work(items.get(index)?);
            if done.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            Some((index, done))
        };
        std::iter::from_fn(take).collect()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut done = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..cores).filter_map(spawn).collect();
        let mut done = worker();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, done)| done).collect()
}
