//! The cache that spares a snapshot from reading a file again: each stamp of the latest one, and its id.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use super::objects::{ObjectId, Objects};
use super::{Store, platform};

/// Then come a line that names the packs, the snapshot's id, and the pairs.
const HEADER: &[u8] = b"codexa-stamps 2\n";
const FILE: &str = "stamps";

/// An unchanged stamp means unchanged content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    /// `None` if the file was written just before `now`: a second write within
    /// one tick of the file system's clock would leave the same stamp.
    pub fn of(name: &OsStr, found: &Metadata, now: i128) -> Option<Self> {
        let changed = platform::changed_at(found);
        let tick = if changed % 1_000_000_000 == 0 { 2_000_000_000 } else { 50_000_000 };
        let mut hasher = DefaultHasher::new();
        (name, found.len(), changed, platform::inode(found), found.modified().ok())
            .hash(&mut hasher);
        (changed + tick < now).then(|| Self(hasher.finish()))
    }

    /// For another fact about the same file.
    pub fn with(self, fact: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (self.0, fact).hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub struct Stamps {
    /// The snapshot that holds every object which the cache names.
    pub latest: Option<ObjectId>,
    ids: HashMap<Stamp, ObjectId>,
}

impl Stamps {
    /// Empty if one of the packs that it relies on is gone or damaged.
    pub fn load(folder: &Path, objects: &Objects) -> Self {
        let saved = fs::read(folder.join(FILE)).unwrap_or_default();
        Self::parse(&saved, &objects.sound_packs()).unwrap_or_default()
    }

    fn parse(saved: &[u8], sound_packs: &[String]) -> Option<Self> {
        let saved = saved.strip_prefix(HEADER)?;
        let (packs, rest) = saved.split_at(saved.iter().position(|byte| *byte == b'\n')?);
        let mut packs = str::from_utf8(packs).ok()?.split_whitespace();
        if !packs.all(|pack| sound_packs.iter().any(|sound| sound == pack)) {
            return None;
        }
        let (latest, pairs) = rest[1..].split_first_chunk()?;
        let pairs = pairs.as_chunks::<40>().0;
        let mut ids = HashMap::with_capacity(pairs.len());
        for pair in pairs {
            let (stamp, id) = pair.split_first_chunk()?;
            ids.insert(Stamp(u64::from_le_bytes(*stamp)), ObjectId(id.try_into().ok()?));
        }
        Some(Self { latest: Some(ObjectId(*latest)), ids })
    }

    pub fn get(&self, stamp: Option<Stamp>) -> Option<ObjectId> {
        self.ids.get(&stamp?).copied()
    }

    /// Saves the stamps of a new snapshot, unless they are these.
    pub fn update(&self, store: &Store, latest: ObjectId, pairs: &[(Stamp, ObjectId)]) {
        if self.latest != Some(latest) || self.ids.len() != pairs.len() {
            save(store, latest, pairs);
        }
    }

    /// For after pruning, when the same objects are in other packs.
    pub fn save_again(self, store: &Store) {
        if let Some(latest) = self.latest {
            save(store, latest, &Vec::from_iter(self.ids));
        }
    }
}

fn save(store: &Store, latest: ObjectId, pairs: &[(Stamp, ObjectId)]) {
    let packs = store.objects.sound_packs().join(" ");
    let mut content = [HEADER, packs.as_bytes(), b"\n", &latest.0].concat();
    for (stamp, id) in pairs {
        content.extend_from_slice(&stamp.0.to_le_bytes());
        content.extend_from_slice(&id.0);
    }
    save_cache(store, FILE, &content);
}

/// A cache only saves time, so it is not synced, and a failure to write it is ignored.
pub fn save_cache(store: &Store, name: &str, content: &[u8]) {
    if store.objects.is_writable()
        && let Ok(mut draft) = tempfile::NamedTempFile::new_in(&store.folder)
        && draft.write_all(content).is_ok()
    {
        let _ = draft.persist(store.folder.join(name));
    }
}
