//! What is too large to save. The largest things are left out, and the rest stays covered.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::ops::{Add, Sub};
use std::path::Path;

use super::{Entry, Folder, FolderState, StillCovered};
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::store::checkpoint::node::{Class, Kind};
use crate::store::checkpoint::stamps::Stamp;

/// Cargo, pytest, mypy and many other tools mark their caches so.
const CACHE_MARK: &str = "CACHEDIR.TAG";
/// An ignored folder with one of these is never saved.
pub const GENERATED_MARKS: [&str; 2] = [CACHE_MARK, "pyvenv.cfg"];
const MAX_FILE: u64 = 256 << 20;
/// For one ignored file or folder, or one `.git`.
const ONE_IGNORED: Weight = Weight { files: 1000, bytes: 64 << 20 };
const ALL_IGNORED: Weight = Weight { files: 5000, bytes: 256 << 20 };
/// A scan goes this many times past a limit before it leaves something out, so that it can tell what is largest.
const OVERSHOOT: u64 = 4;

#[derive(Clone, Copy, Default, Hash)]
struct Weight {
    files: u64,
    bytes: u64,
}

impl Weight {
    fn exceeds(self, limit: Self) -> bool {
        self.files > limit.files || self.bytes > limit.bytes
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { files: self.files + other.files, bytes: self.bytes + other.bytes }
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { files: self.files - other.files, bytes: self.bytes - other.bytes }
    }
}

/// The two budgets. Ignored files cannot push a project's file out.
#[derive(Clone, Copy, PartialEq)]
enum Budget {
    Project,
    Ignored,
}

impl Budget {
    fn of(entry: &Entry) -> Self {
        if entry.node.class == Class::Project { Self::Project } else { Self::Ignored }
    }

    /// An entry's weight in this budget, without what it holds.
    fn weight(self, entry: &Entry) -> Weight {
        if Self::of(entry) == self && entry.node.is_leaf() {
            Weight { files: 1, bytes: entry.node.size }
        } else {
            Weight::default()
        }
    }
}

/// What the listed folders weigh, by budget.
#[derive(Default)]
pub struct Tally([Weight; 2]);

impl Tally {
    pub fn add(&mut self, folder: &Folder) {
        for entry in &folder.entries {
            let budget = Budget::of(entry);
            self.0[budget as usize] = self.0[budget as usize] + budget.weight(entry);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    project: Weight,
}

impl Limits {
    pub fn of(config: &Config) -> Self {
        let files = config.number(keys::CHECKPOINT_MAX_FILES);
        let bytes = config.number(keys::CHECKPOINT_MAX_MIB).saturating_mul(1 << 20);
        Self { project: Weight { files, bytes } }
    }

    pub fn for_file(&self, class: Class) -> u64 {
        let limit = if class == Class::Project { MAX_FILE } else { ONE_IGNORED.bytes };
        limit.min(self.project.bytes)
    }

    /// The cache remembers a large folder under this stamp, so that it is not measured each time.
    pub fn mark_as_large(&self, stamp: Option<Stamp>, class: Class) -> Option<Stamp> {
        stamp.map(|stamp| stamp.with((self.project, class as u8)))
    }

    fn early(&self, budget: Budget) -> Weight {
        let Weight { files, bytes } = self.of_budget(budget);
        Weight { files: files.saturating_mul(OVERSHOOT), bytes: bytes.saturating_mul(OVERSHOOT) }
    }

    fn of_budget(&self, budget: Budget) -> Weight {
        if budget == Budget::Project { self.project } else { ALL_IGNORED }
    }

    /// A folder's entries, up to more than can be saved.
    pub fn read_folder(&self, folder: &Path) -> io::Result<Vec<(OsString, Metadata)>> {
        let room = self.early(Budget::Project).files.max(1 << 18);
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)?.take(room.try_into().unwrap_or(usize::MAX)) {
            let entry = entry?;
            match entry.metadata() {
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                found => entries.push((entry.file_name(), found?)),
            }
        }
        Ok(entries)
    }

    /// Whether an ignored folder, or a `.git`, is saved.
    pub fn is_small(&self, folder: &Path, class: Class) -> bool {
        if folder.ends_with("node_modules")
            || GENERATED_MARKS.iter().any(|mark| folder.join(mark).exists())
        {
            return false;
        }
        let mut weight = Weight::default();
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let Ok(found) = entry.metadata() else { continue };
                if found.is_dir() {
                    pending.push(entry.path());
                }
                // A huge file is left out by itself, but half of a repository is of no use.
                let is_left_out = found.len() > self.for_file(class);
                let bytes = if is_left_out || found.is_dir() { 0 } else { found.len() };
                weight = weight + Weight { files: 1, bytes };
                if weight.exceeds(ONE_IGNORED) || (is_left_out && class == Class::Git) {
                    return false;
                }
            }
        }
        true
    }

    /// Keeps a scan of a huge tree short.
    pub fn trim_early(
        &self,
        folders: &mut [Folder],
        tally: &mut Tally,
        kept: &StillCovered,
    ) -> Result<()> {
        for budget in [Budget::Project, Budget::Ignored] {
            if tally.0[budget as usize].exceeds(self.early(budget)) {
                self.check_top(folders)?;
                tally.0[budget as usize] = shed(folders, budget, self.early(budget), kept);
            }
        }
        Ok(())
    }

    pub fn trim(&self, folders: &mut [Folder], tally: &Tally, kept: &StillCovered) -> Result<()> {
        for budget in [Budget::Project, Budget::Ignored] {
            if tally.0[budget as usize].exceeds(self.of_budget(budget)) {
                self.check_top(folders)?;
                shed(folders, budget, self.of_budget(budget), kept);
            }
        }
        Ok(())
    }

    /// No one thing is too large when the workspace's own folder holds too many files.
    fn check_top(&self, folders: &[Folder]) -> Result<()> {
        let files = folders[0].entries.iter().map(|entry| Budget::Project.weight(entry).files);
        if files.sum::<u64>() <= self.project.files {
            return Ok(());
        }
        let message = format!("this folder holds more than {} files", self.project.files);
        let key = keys::CHECKPOINT_MAX_FILES.name;
        Err(Error::failed(Code::WorkspaceTooLarge, message)
            .hint(format!("start in a project's folder, list more in .gitignore, or raise {key}")))
    }
}

pub fn is_cache(folder: &Path) -> bool {
    folder.join(CACHE_MARK).exists()
}

/// Leaves out the heaviest entries until the rest is within `limit`, and returns what that weighs.
fn shed(folders: &mut [Folder], budget: Budget, limit: Weight, kept: &StillCovered) -> Weight {
    let mut totals = vec![Weight::default(); folders.len()];
    let weigh = |entry: &Entry, totals: &[Weight]| match entry.folder {
        Some(inner) => totals[inner],
        None => budget.weight(entry),
    };
    for (at, folder) in folders.iter().enumerate().rev() {
        let weights = folder.entries.iter().map(|entry| weigh(entry, &totals));
        totals[at] = weights.fold(Weight::default(), Weight::add);
    }
    let mut total = totals[0];
    let is_too_many = total.files > limit.files;
    let is_too_big = total.bytes > limit.bytes;
    // Its share of the limits that are passed.
    let share = |weight: Weight| {
        let part = |is_passed, own: u64, limit: u64| {
            if is_passed { own as f64 / limit.max(1) as f64 } else { 0.0 }
        };
        part(is_too_many, weight.files, limit.files) + part(is_too_big, weight.bytes, limit.bytes)
    };
    let mut candidates = Vec::new();
    let mut pending = vec![0];
    while let Some(at) = pending.pop() {
        for (place, entry) in folders[at].entries.iter().enumerate() {
            let weight = weigh(entry, &totals);
            let is_kept = kept.paths.contains(&folders[at].path.join(&entry.name));
            // A folder that is heavy because of one entry loses only that.
            let has_culprit = |inner: usize| {
                let is_culprit = |one| share(weigh(one, &totals)) * 2.0 >= share(weight);
                entry.node.class == Class::Project && folders[inner].entries.iter().any(is_culprit)
            };
            match entry.folder {
                Some(inner) if is_kept || Budget::of(entry) != budget || has_culprit(inner) => {
                    pending.push(inner);
                }
                _ if !is_kept && weight.files > 0 => candidates.push((weight, at, place)),
                _ => {}
            }
        }
    }
    // Of equal ones, the deepest go first.
    candidates.sort_by(|(one, one_at, _), (other, other_at, _)| {
        share(*other).total_cmp(&share(*one)).then(other_at.cmp(one_at))
    });
    for (weight, at, place) in candidates {
        if !total.exceeds(limit) {
            break;
        }
        total = total - weight;
        leave_out(folders, at, place);
    }
    total
}

fn leave_out(folders: &mut [Folder], at: usize, place: usize) {
    let entry = &mut folders[at].entries[place];
    entry.node.kind = if entry.folder.is_some() { Kind::LargeFolder } else { Kind::LargeFile };
    let mut inside = Vec::from_iter(entry.folder.take());
    while let Some(at) = inside.pop() {
        folders[at].state = FolderState::LeftOut;
        inside.extend(
            std::mem::take(&mut folders[at].entries).iter().filter_map(|entry| entry.folder),
        );
    }
}
