//! Which paths git would ignore, in or outside a repository.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use gix_glob::pattern::Case;
use gix_glob::{Pattern, wildmatch};

use crate::git::{self, IgnoreSettings};
use crate::paths::short_hash;
use crate::store::checkpoint::{Store, platform, stamps};

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
}

/// An ignore file.
struct Patterns {
    /// How much of a `key` is the folder that they start at.
    base: usize,
    patterns: Vec<Pattern>,
}

struct Repository {
    base: usize,
    case: Case,
    /// The paths in the index, sorted.
    tracked: Vec<u8>,
    starts: Vec<usize>,
}

/// The rules that apply in one folder.
#[derive(Clone)]
pub struct IgnoreRules {
    /// Lowest priority first.
    files: Vec<Arc<Patterns>>,
    repository: Arc<Repository>,
}

/// A folder as the rules see it: with `/` after each part. A file's key is this and its name.
pub fn key(folder: &Path) -> Vec<u8> {
    folder.iter().flat_map(|part| part.as_encoded_bytes().iter().chain(b"/")).copied().collect()
}

impl IgnoreRules {
    /// The rules that apply in the workspace before its own `.gitignore` is read.
    pub fn above(store: &Store) -> Self {
        let mut folder = store.project_root.clone();
        let mut rules = Self::of_repository(store, &folder, Vec::new());
        for part in store.workspace.strip_prefix(&store.project_root).into_iter().flatten() {
            rules = rules.and(&folder, &folder.join(".gitignore"));
            let path = [&key(&folder), part.as_encoded_bytes()].concat();
            if rules.matches(&path, EntryKind::Folder) {
                // A workspace that its repository ignores is a project of its own.
                return Self { files: Vec::new(), ..rules };
            }
            folder.push(part);
        }
        rules
    }

    /// For a nested repository. The rules around it still hold, where its own say nothing.
    pub fn in_repository(self, store: &Store, root: &Path) -> Self {
        Self::of_repository(store, root, self.files)
    }

    fn of_repository(store: &Store, root: &Path, files: Vec<Arc<Patterns>>) -> Self {
        let IgnoreSettings { excludes_file, folds_case, tracked } = settings(store, root);
        let ends = tracked.iter().enumerate().filter(|(_, byte)| **byte == 0);
        let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        let case = if folds_case { Case::Fold } else { Case::Sensitive };
        let repository = Arc::new(Repository { base: key(root).len(), case, tracked, starts });
        let exclude = git::Folders::of(root).map(|git| git.common.join("info/exclude"));
        let general = [excludes_file, exclude].into_iter().flatten();
        general.fold(Self { files, repository }, |rules, file| rules.and(root, &file))
    }

    /// These rules and then those of `file`, whose patterns start at `folder`.
    pub fn and(mut self, folder: &Path, file: &Path) -> Self {
        let bytes = if file.is_file() { fs::read(file).unwrap_or_default() } else { Vec::new() };
        let patterns: Vec<Pattern> =
            gix_ignore::parse(&bytes, false).map(|(pattern, ..)| pattern).collect();
        if !patterns.is_empty() {
            self.files.push(Arc::new(Patterns { base: key(folder).len(), patterns }));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether a pattern ignores the path with this `key`.
    pub fn matches(&self, key: &[u8], kind: EntryKind) -> bool {
        let verdict = |file: &Arc<Patterns>| {
            let path = &key[file.base..];
            let name = path.iter().rposition(|byte| *byte == b'/').map(|slash| slash + 1);
            let matches = |pattern: &&Pattern| {
                let is_folder = Some(kind == EntryKind::Folder);
                let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(
                    path.into(),
                    name,
                    is_folder,
                    self.repository.case,
                    mode,
                )
            };
            file.patterns.iter().rev().find(matches).map(|pattern| !pattern.is_negative())
        };
        self.files.iter().rev().find_map(verdict).unwrap_or(false)
    }

    /// Whether the index has the path with this `key`, or something in it. No pattern ignores those.
    pub fn is_tracked(&self, key: &[u8], kind: EntryKind) -> bool {
        let Repository { base, tracked, starts, .. } = &*self.repository;
        let path = &key[*base..];
        let has = |end: u8| {
            let wanted = [path, &[end]].concat();
            let entry = |start: usize| &tracked[start..tracked.len().min(start + wanted.len())];
            let entries = &starts[..starts.len() - 1];
            entries.binary_search_by(|start| entry(*start).cmp(&wanted)).is_ok()
        };
        // A submodule is one entry.
        has(0) || (kind == EntryKind::Folder && has(b'/'))
    }
}

/// Git is asked only after its index or a config file has changed.
fn settings(store: &Store, root: &Path) -> IgnoreSettings {
    let stamp =
        |path| fs::metadata(path).map(|found| (platform::changed_at(&found), found.len())).ok();
    let stamps: Vec<_> =
        IgnoreSettings::sources(root, &store.home).into_iter().map(stamp).collect();
    let header = format!("codexa-ignores 2 {stamps:?}\n");
    let name = format!("ignores-{}", short_hash(root.as_os_str().as_encoded_bytes()));
    let saved = fs::read(store.folder.join(&name)).unwrap_or_default();
    if let Some(settings) = saved.strip_prefix(header.as_bytes()).and_then(parse) {
        return settings;
    }
    let settings = IgnoreSettings::ask(root, &store.home);
    let file = settings.excludes_file.clone().unwrap_or_default().into_os_string();
    let flags = [0, u8::from(settings.folds_case)];
    let parts = [header.as_bytes(), file.as_encoded_bytes(), &flags, &settings.tracked];
    stamps::save_cache(store, &name, &parts.concat());
    settings
}

fn parse(saved: &[u8]) -> Option<IgnoreSettings> {
    let (file, rest) = saved.split_at(saved.iter().position(|byte| *byte == 0)?);
    let [_, folds_case, tracked @ ..] = rest else { return None };
    Some(IgnoreSettings {
        excludes_file: (!file.is_empty()).then(|| platform::name_from(file).into()),
        folds_case: *folds_case == 1,
        tracked: tracked.to_vec(),
    })
}

impl Store {
    /// Returns a test of whether git would ignore a file of the workspace, which need not exist.
    pub fn ignored_files(&self) -> impl Fn(&Path) -> bool + use<> {
        let store = self.clone().read_only();
        let above = std::cell::LazyCell::new({
            let store = store.clone();
            move || IgnoreRules::above(&store)
        });
        move |path| {
            let full = store.workspace.join(path);
            let Ok(path) = full.strip_prefix(&store.workspace) else { return false };
            let mut rules = above.clone();
            let mut at = store.workspace.clone();
            let mut is_ignored = false;
            let mut entry = Vec::new();
            for part in path {
                if at != store.workspace && git::Folders::of(&at).is_some() {
                    rules = rules.in_repository(&store, &at);
                }
                rules = rules.and(&at, &at.join(".gitignore"));
                entry = [&key(&at), part.as_encoded_bytes()].concat();
                at.push(part);
                let kind = if at == full { EntryKind::File } else { EntryKind::Folder };
                is_ignored |= rules.matches(&entry, kind);
            }
            is_ignored && !rules.is_tracked(&entry, EntryKind::File)
        }
    }
}
