//! Forgets old checkpoints, and deletes the objects that only they held.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

use super::node::Kind;
use super::objects::{Collector, Footprint};
use super::stamps::Stamps;
use super::{Checkpoint, CheckpointKind, ObjectId, Store, tree};
use crate::config::{Config, keys};
use crate::error::{Code, IoContext, Result};
use crate::store::log;
use crate::{files, text};

/// Its time is that of the last look at the checkpoints' age.
const MARK_FILE: &str = "pruned";
const BETWEEN_LOOKS: Duration = Duration::from_secs(24 * 3600);
/// Each turn adds one or two, and each snapshot opens them all.
const MAX_SMALL_PACKS: usize = 32;
/// This many of the newest turns outlast any age, so that a project that has rested still has its undo.
const TURNS_OF_ANY_AGE: usize = 20;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Freed {
    pub checkpoints: usize,
    pub bytes: u64,
}

/// How much the store keeps when nobody prunes it.
#[derive(Clone, Copy)]
pub struct Retention {
    pub cutoff: Timestamp,
    pub max_bytes: u64,
}

impl Retention {
    pub fn of(config: &Config) -> Self {
        let hours = i64::try_from(config.number(keys::CHECKPOINT_KEEP_DAYS).min(1 << 20) * 24);
        let cutoff = match hours {
            Ok(0) | Err(_) => Timestamp::MIN,
            Ok(hours) => Timestamp::now() - SignedDuration::from_hours(hours),
        };
        let max_bytes = match config.number(keys::CHECKPOINT_STORE_MIB) {
            0 => u64::MAX,
            mib => mib.saturating_mul(1 << 20),
        };
        Self { cutoff, max_bytes }
    }
}

impl Store {
    /// Forgets the checkpoints from before `cutoff`, except those of a session that is still stored.
    /// It does nothing while the store is in use.
    pub fn prune(&self, cutoff: Timestamp) -> Result<Freed> {
        if !self.folder.is_dir() {
            return Ok(Freed::default());
        }
        let Some(collector) = Collector::new(&self.folder)? else { return Ok(Freed::default()) };
        let sessions = self.folder.with_file_name("sessions");
        let has_log = |id: &String| sessions.join(id).join(log::FILE).is_file();
        self.keep_only(collector, u64::MAX, |all| {
            let is_kept =
                |one: &Checkpoint| one.is_since(cutoff) || one.session.iter().any(has_log);
            all.iter().map(is_kept).collect()
        })
    }

    /// Like `prune`, with every checkpoint kept.
    pub fn drop_unused_objects(&self) -> Result<Freed> {
        self.prune(Timestamp::MIN)
    }

    /// Keeps the store within `retention`. It is quick when nothing is due, and does nothing while the store is in use.
    pub fn tidy(&self, retention: Retention) -> Result<Freed> {
        let footprint = Footprint::of(&self.folder);
        let is_due = footprint.bytes > retention.max_bytes || self.has_expired(retention.cutoff)?;
        if !is_due && footprint.small_packs <= MAX_SMALL_PACKS {
            return Ok(Freed::default());
        }
        let Some(collector) = Collector::new(&self.folder)? else { return Ok(Freed::default()) };
        if !is_due {
            return self
                .collect(collector.keeping_all())
                .map(|bytes| Freed { checkpoints: 0, bytes });
        }
        // Room is left, so that the next turn does not prune again.
        let room = retention.max_bytes / 4 * 3;
        let freed = self.keep_only(collector, room, |all| young_enough(all, retention.cutoff))?;
        self.mark_as_pruned().map(|()| freed)
    }

    fn has_expired(&self, cutoff: Timestamp) -> Result<bool> {
        let looked = fs::metadata(self.folder.join(MARK_FILE)).and_then(|found| found.modified());
        if looked.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < BETWEEN_LOOKS)) {
            return Ok(false);
        }
        let has_expired = young_enough(&self.list()?, cutoff).contains(&false);
        if !has_expired {
            self.mark_as_pruned()?;
        }
        Ok(has_expired)
    }

    fn mark_as_pruned(&self) -> Result<()> {
        let path = self.folder.join(MARK_FILE);
        fs::write(&path, log::now()).at("write", &path)
    }

    /// Of the checkpoints that `choose` keeps, the oldest go too once the newer ones take `room` bytes.
    fn keep_only(
        &self,
        mut collector: Collector,
        room: u64,
        choose: impl FnOnce(&[Checkpoint]) -> Vec<bool>,
    ) -> Result<Freed> {
        let journal_lock = files::lock_folder(&self.folder)?;
        let all = self.list()?;
        let mut is_kept = choose(&all);
        let last_turn = all.iter().rposition(|one| one.kind == CheckpointKind::Turn).unwrap_or(0);
        let must_stay = |at: usize| at >= last_turn || all[at].kind == CheckpointKind::Named;
        let mut order: Vec<usize> = (0..all.len()).rev().filter(|at| is_kept[*at]).collect();
        order.sort_by_key(|at| !must_stay(*at));
        let latest = Stamps::load(&self.folder, &collector.objects).latest;
        let mut roots: Vec<ObjectId> = latest.into_iter().chain(self.starts_of_skills()).collect();
        roots.extend(self.trees_of_jobs(&all)?);
        loop {
            let mut seen = HashSet::new();
            reach(&mut collector, &mut seen, roots.clone())?;
            let mut overflow = None;
            for (place, at) in order.iter().enumerate() {
                reach(&mut collector, &mut seen, all[*at].trees().collect())?;
                if collector.bytes > room && !must_stay(*at) {
                    overflow = Some(place);
                    break;
                }
            }
            let Some(place) = overflow else { break };
            for at in order.drain(place..) {
                is_kept[at] = false;
            }
            collector.forget_all();
        }
        let kept = all.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        let lines: String = kept.map(|(checkpoint, _)| text::to_json(checkpoint) + "\n").collect();
        files::write_atomic(&self.journal(), lines.as_bytes())?;
        drop(journal_lock);
        Ok(Freed { checkpoints: all.len() - order.len(), bytes: self.collect(collector)? })
    }

    fn collect(&self, collector: Collector) -> Result<u64> {
        let stamps = Stamps::load(&self.folder, &collector.objects);
        let freed = collector.delete_the_rest()?;
        stamps.save_again(&Self { objects: collector.objects, ..self.clone() });
        Ok(freed)
    }

    /// A skill is replayed from the tree that its run began with.
    fn starts_of_skills(&self) -> Vec<ObjectId> {
        let start = |skill: fs::DirEntry| {
            let record: Value = files::read_json(&skill.path().join("skill.json")).ok()??;
            ObjectId::try_from(record["origin"]["start"].as_str()?.to_owned()).ok()
        };
        let skills = fs::read_dir(self.folder.with_file_name("skills"));
        skills.into_iter().flatten().flatten().filter_map(start).collect()
    }
}

fn young_enough(all: &[Checkpoint], cutoff: Timestamp) -> Vec<bool> {
    let mut turns =
        all.iter().enumerate().rev().filter(|(_, one)| one.kind == CheckpointKind::Turn);
    let newest = turns.nth(TURNS_OF_ANY_AGE - 1).map_or(0, |(at, _)| at);
    let is_young = |(at, one): (usize, &Checkpoint)| {
        at >= newest || one.kind == CheckpointKind::Named || one.is_since(cutoff)
    };
    all.iter().enumerate().map(is_young).collect()
}

/// Keeps the `trees`, and all that they hold.
fn reach(
    collector: &mut Collector,
    seen: &mut HashSet<ObjectId>,
    mut trees: Vec<ObjectId>,
) -> Result<()> {
    while let Some(id) = trees.pop() {
        if !seen.insert(id) {
            continue;
        }
        collector.keep(id)?;
        // What a damaged tree held cannot be found again, and must not stop the rest from being pruned.
        let entries = match tree::read(&collector.objects, Some(id)) {
            Err(error) if error.code == Code::CheckpointDamaged => continue,
            entries => entries?,
        };
        for (_, node) in entries {
            trees.extend(node.listing());
            if node.is_leaf() || node.kind == Kind::Notes {
                collector.keep(node.id)?;
            }
        }
    }
    Ok(())
}
