//! The packs of one store, opened, and the draft that new objects go into.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::ObjectId;
use super::pack::{Draft, Encoding, Pack};

pub const FOLDER: &str = "packs";
/// Whoever uses the objects shares this lock, and pruning needs it alone.
pub const LOCK_FILE: &str = "objects.lock";
/// Pruning rewrites whole packs, so they stay small.
const FULL: u32 = 32 << 20;

pub struct Packs {
    store: PathBuf,
    pub open: Vec<Pack>,
    draft: Option<Draft>,
    pub lock: Option<File>,
}

pub struct Record {
    pub encoding: Encoding,
    pub bytes: Vec<u8>,
    /// `None` in the draft.
    pub pack: Option<usize>,
}

impl Packs {
    pub fn new(store: &Path) -> Self {
        Self { store: store.to_owned(), open: Vec::new(), draft: None, lock: None }
    }

    pub fn folder(&self) -> PathBuf {
        self.store.join(FOLDER)
    }

    /// Opens the packs that are new since the last call.
    pub fn refresh(&mut self) -> io::Result<()> {
        if self.lock.is_none()
            && let Ok(lock) = File::open(self.store.join(LOCK_FILE))
        {
            lock.lock_shared()?;
            self.lock = Some(lock);
        }
        for path in
            fs::read_dir(self.folder()).into_iter().flatten().flatten().map(|one| one.path())
        {
            if path.extension().is_none() || self.open.iter().any(|pack| pack.path == path) {
                continue;
            }
            match Pack::open(&path) {
                Ok(pack) => self.open.push(pack),
                // What a torn pack held is missing, which each reader reports.
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.draft.as_ref().is_some_and(|draft| draft.find(id).is_some())
            || self.open.iter().any(|pack| pack.find(id).is_some() && pack.is_trusted())
    }

    pub fn read(&mut self, id: ObjectId) -> io::Result<Option<Record>> {
        if let Some(draft) = &mut self.draft
            && let Some(place) = draft.find(id)
        {
            let bytes = draft.read(place)?;
            return Ok(Some(Record { encoding: place.encoding, bytes, pack: None }));
        }
        let found =
            self.open.iter().enumerate().filter_map(|(at, pack)| Some((at, pack.find(id)?)));
        let Some((at, place)) = found.max_by_key(|(at, _)| self.open[*at].is_trusted()) else {
            return Ok(None);
        };
        let bytes = self.open[at].read(place)?;
        Ok(Some(Record { encoding: place.encoding, bytes, pack: Some(at) }))
    }

    /// Returns the draft once it is full, for the caller to finish while others go on.
    pub fn add(
        &mut self,
        id: ObjectId,
        encoding: Encoding,
        record: &[u8],
    ) -> io::Result<Option<Draft>> {
        let mut draft = match self.draft.take() {
            Some(draft) => draft,
            None => Draft::new(&self.folder())?,
        };
        draft.add(id, encoding, record)?;
        if draft.length >= FULL {
            return Ok(Some(draft));
        }
        self.draft = Some(draft);
        Ok(None)
    }

    pub fn commit(&mut self) -> io::Result<()> {
        if let Some(draft) = self.draft.take() {
            self.open.push(draft.finish()?);
        }
        Ok(())
    }
}
