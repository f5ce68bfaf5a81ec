//! Deletes the objects that are no longer wanted, and merges small packs.

use std::collections::{HashMap, HashSet};
use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use super::pack::{Encoding, Pack};
use super::{ObjectId, Objects, loose, packs, split_chunk_list};
use crate::error::{IoContext, Result};
use crate::files;

const SMALL_PACK: u64 = 16 << 20;

/// What the packs take on disk.
pub struct Footprint {
    pub bytes: u64,
    pub small_packs: usize,
}

impl Footprint {
    pub fn of(store: &Path) -> Self {
        let packs = fs::read_dir(store.join(packs::FOLDER)).into_iter().flatten().flatten();
        let sizes: Vec<u64> = packs.map(|pack| size(&pack)).collect();
        let small_packs = sizes.iter().filter(|size| **size < SMALL_PACK).count();
        Self { bytes: sizes.iter().sum(), small_packs }
    }
}

/// Holds the objects alone, and gathers those to keep.
pub struct Collector {
    pub objects: Objects,
    loose: HashMap<ObjectId, u64>,
    kept: HashSet<ObjectId>,
    /// What the kept objects take on disk.
    pub bytes: u64,
}

impl Collector {
    /// `None` while anyone else uses the objects.
    pub fn new(store: &Path) -> Result<Option<Self>> {
        let lock = files::open_append(&store.join(packs::LOCK_FILE))?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        let objects = Objects::new(store);
        objects.packs().lock = Some(lock);
        objects.prepare()?;
        let loose =
            loose::files(store).into_iter().filter_map(|(id, file)| Some((id?, size(&file))));
        Ok(Some(Self { objects, loose: loose.collect(), kept: HashSet::new(), bytes: 0 }))
    }

    /// Keeps the object, with its chunks.
    pub fn keep(&mut self, id: ObjectId) -> Result<()> {
        if !self.kept.insert(id) {
            return Ok(());
        }
        let mut packs = self.objects.packs();
        let Some(place) = packs.open.iter().find_map(|pack| pack.find(id)) else {
            self.bytes += self.loose.get(&id).copied().unwrap_or(0);
            return Ok(());
        };
        self.bytes += u64::from(place.length);
        if place.encoding == Encoding::Whole {
            return Ok(());
        }
        let list = packs.read(id).at("read", &self.objects.store)?;
        drop(packs);
        let (_, chunks) = list.and_then(|list| split_chunk_list(&list.bytes)).unwrap_or_default();
        chunks.into_iter().try_for_each(|chunk| self.keep(chunk))
    }

    /// For merging packs and no more.
    pub fn keeping_all(mut self) -> Self {
        self.kept.extend(self.loose.keys());
        self.kept
            .extend(self.objects.packs().open.iter().flat_map(Pack::entries).map(|(id, _)| id));
        self
    }

    pub fn forget_all(&mut self) {
        self.kept.clear();
        self.bytes = 0;
    }

    /// Returns the bytes freed. A pack goes only once what it keeps is safe in another.
    pub fn delete_the_rest(&self) -> Result<u64> {
        let store = &self.objects.store;
        let before = Footprint::of(store).bytes;
        self.repack().at("write to", store)?;
        let mut freed = before.saturating_sub(Footprint::of(store).bytes);
        for (id, file) in loose::files(store) {
            if id.is_none_or(|id| !self.kept.contains(&id)) {
                let length = size(&file);
                freed += fs::remove_file(file.path()).map_or(0, |()| length);
            }
        }
        Ok(freed)
    }

    fn repack(&self) -> io::Result<()> {
        let mut packs = self.objects.packs();
        let stays = |pack: &Pack| {
            let is_kept = |(id, _): (ObjectId, _)| self.kept.contains(&id);
            if !pack.is_trusted() {
                // A copy would make its bad objects trusted again.
                return pack.entries().any(is_kept);
            }
            let length: u64 = pack.entries().map(|(_, place)| u64::from(place.length)).sum();
            length >= SMALL_PACK && pack.entries().all(is_kept)
        };
        let (staying, going): (Vec<Pack>, Vec<Pack>) =
            std::mem::take(&mut packs.open).into_iter().partition(stays);
        packs.open = staying;
        for pack in going {
            for (id, place) in pack.entries().filter(|(id, _)| self.kept.contains(id)) {
                if !packs.has(id)
                    && let Some(full) = packs.add(id, place.encoding, &pack.read(place)?)?
                {
                    packs.open.push(full.finish()?);
                }
            }
        }
        packs.commit()?;
        // Windows cannot open a folder.
        #[cfg(unix)]
        fs::File::open(packs.folder())?.sync_all()?;
        for file in fs::read_dir(packs.folder())?.flatten().map(|entry| entry.path()) {
            if !packs.open.iter().any(|pack| pack.path == file) {
                fs::remove_file(file)?;
            }
        }
        Ok(())
    }
}

fn size(file: &DirEntry) -> u64 {
    file.metadata().map_or(0, |found| found.len())
}
