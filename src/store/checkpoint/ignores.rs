//! Which paths a snapshot leaves out: those that git would ignore, in or outside a repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{Store, capture, platform};
use crate::{files, git};

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
}

/// The ignore files that apply to one folder, lowest priority first.
#[derive(Clone, Default)]
pub struct IgnoreRules(Vec<Arc<Gitignore>>);

impl IgnoreRules {
    /// The rules that apply in the workspace before its own `.gitignore` is read.
    pub fn above(store: &Store) -> Self {
        let root = &store.project_root;
        let exclude = git_folder(root).map(|git| {
            let common = fs::read_to_string(git.join("commondir")).unwrap_or_default();
            git.join(common.trim()).join("info/exclude")
        });
        let general = [gitconfig_excludes_path(), exclude].into_iter().flatten();
        let mut rules = general.fold(Self::default(), |rules, file| rules.and(root, &file));
        let mut folder = root.clone();
        for part in store.workspace.strip_prefix(root).into_iter().flatten() {
            rules = rules.and(&folder, &folder.join(".gitignore"));
            folder.push(part);
            if rules.ignore(&folder, EntryKind::Folder) {
                // A workspace that its repository ignores is a project of its own.
                return Self::default();
            }
        }
        rules
    }

    /// These rules and then those of `file`, whose patterns start at `folder`.
    pub fn and(mut self, folder: &Path, file: &Path) -> Self {
        type Compiled = HashMap<(PathBuf, String), Arc<Gitignore>>;
        // Compiling a long file takes longer than the rest of a small snapshot.
        static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
        if !file.is_file() {
            return self;
        }
        let Ok(bytes) = fs::read(file) else { return self };
        let text = crate::text::decode(&bytes).into_owned();
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = compiled.entry((folder.to_owned(), text)).or_insert_with_key(|(_, text)| {
            let mut builder = GitignoreBuilder::new(folder);
            // Git skips a bad pattern too.
            for line in text.lines() {
                let _ = builder.add_line(None, line);
            }
            Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
        });
        if !rules.is_empty() {
            self.0.push(Arc::clone(rules));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ignore(&self, path: &Path, kind: EntryKind) -> bool {
        let is_folder = kind == EntryKind::Folder;
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    Some(root.join(files::read_text(&git).ok()??.strip_prefix("gitdir:")?.trim()))
}

/// The paths in the user's index, each ended by a NUL. Git is asked only after the index has changed.
pub async fn tracked_files(store: &Store) -> Vec<u8> {
    let index =
        git_folder(&store.project_root).and_then(|git| fs::metadata(git.join("index")).ok());
    let Some(index) = index else { return Vec::new() };
    let header = format!("codexa-tracked 1 {} {}\n", platform::changed_at(&index), index.len());
    let cache = store.folder.join("tracked");
    if let Some(mut saved) =
        fs::read(&cache).ok().filter(|saved| saved.starts_with(header.as_bytes()))
    {
        saved.drain(..header.len());
        return saved;
    }
    let Ok(listed) = git::tracked_files(&store.workspace).await else { return Vec::new() };
    capture::save_cache(store, &cache, &[header.as_bytes(), &listed].concat());
    listed
}

/// Paths that are covered although a rule ignores them, or a `.git` lies in them.
pub struct Exceptions<'a> {
    tracked: &'a [u8],
    also: Vec<Vec<u8>>,
    sorted: OnceLock<Vec<&'a [u8]>>,
}

impl<'a> Exceptions<'a> {
    pub fn new(tracked: &'a [u8], also: &[PathBuf]) -> Self {
        let mut also: Vec<Vec<u8>> = also.iter().map(|path| with_slashes(path)).collect();
        also.sort_unstable();
        Self { tracked, also, sorted: OnceLock::new() }
    }

    /// Whether `path`, or something in it, is an exception.
    pub fn include(&self, path: &Path, kind: EntryKind) -> bool {
        let is_folder = kind == EntryKind::Folder;
        let tracked = self.sorted.get_or_init(|| self.tracked.split(|byte| *byte == 0).collect());
        let mut wanted = with_slashes(path);
        if self.also.binary_search(&wanted).is_ok() {
            return true;
        }
        if is_folder {
            wanted.push(b'/');
        }
        let next = tracked.get(tracked.partition_point(|one| !one.is_empty() && **one < *wanted));
        next.is_some_and(
            |next| if is_folder { next.starts_with(&wanted) } else { **next == *wanted },
        )
    }
}

fn with_slashes(path: &Path) -> Vec<u8> {
    path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}
