//! Contents, named by their SHA-256. A large file is stored in chunks, so an edit stores only the chunks that it changed.

mod collect;
mod loose;
mod pack;
mod packs;

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fastcdc::v2020::StreamCDC;
use sha2::{Digest, Sha256};

pub use self::collect::{Collector, Footprint};
use self::pack::Encoding;
use self::packs::{Packs, Record};
use crate::error::{Code, Error, IoContext, Result};
pub use crate::event::tree::ObjectId;
use crate::files;

const MIN_CHUNK: usize = 16 << 10;
const USUAL_CHUNK: usize = 64 << 10;
const MAX_CHUNK: usize = 256 << 10;

type Unsaved = Arc<Mutex<HashMap<ObjectId, Vec<u8>>>>;

#[derive(Clone)]
pub struct Objects {
    store: PathBuf,
    packs: Arc<Mutex<Packs>>,
    /// When set, new trees are kept here and new files are only hashed.
    unsaved: Option<Unsaved>,
}

impl Objects {
    pub fn new(store: &Path) -> Self {
        Self {
            store: store.to_owned(),
            packs: Arc::new(Mutex::new(Packs::new(store))),
            unsaved: None,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// Whether a process has used the objects in `store`, and none does now.
    pub fn are_abandoned(store: &Path) -> bool {
        std::fs::File::open(store.join(packs::LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok())
    }

    pub fn in_memory(self) -> Self {
        Self { unsaved: Some(Arc::default()), ..self }
    }

    pub fn is_writable(&self) -> bool {
        self.unsaved.is_none()
    }

    fn packs(&self) -> MutexGuard<'_, Packs> {
        self.packs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Comes before any `put`. From here on nothing is pruned, until the last clone is dropped.
    pub fn prepare(&self) -> Result<()> {
        if self.is_writable() {
            files::create_private_folder(&self.store.join(packs::FOLDER))?;
            files::open_append(&self.store.join(packs::LOCK_FILE))?;
        }
        self.packs().refresh().at("read", &self.store)
    }

    /// The names of the packs in which no damage has been found.
    pub fn sound_packs(&self) -> Vec<String> {
        let packs = self.packs();
        let sound = packs.open.iter().filter(|pack| pack.is_trusted());
        sound.filter_map(|pack| Some(pack.path.file_stem()?.to_str()?.to_owned())).collect()
    }

    /// For trees, link targets and other small things.
    pub fn put(&self, content: &[u8]) -> Result<ObjectId> {
        let id = id_of(content);
        match &self.unsaved {
            Some(unsaved) => {
                unsaved.lock().unwrap_or_else(PoisonError::into_inner).insert(id, content.to_vec());
            }
            None => self.save_whole(id, content)?,
        }
        Ok(id)
    }

    /// Saves the first `length` bytes of `file`. `None` if it cannot be read that far.
    pub fn put_file(&self, length: u64, file: impl Read) -> Result<Option<ObjectId>> {
        let mut file = file.take(length);
        if length <= MAX_CHUNK as u64 {
            let mut content = vec![0; length as usize];
            if file.read_exact(&mut content).is_err() {
                return Ok(None);
            }
            let id = id_of(&content);
            self.save_whole(id, &content)?;
            return Ok(Some(id));
        }
        let mut whole = Sha256::new_with_prefix(header(length));
        let mut list = length.to_le_bytes().to_vec();
        for chunk in StreamCDC::new(&mut file, MIN_CHUNK, USUAL_CHUNK, MAX_CHUNK) {
            let Ok(chunk) = chunk else { return Ok(None) };
            whole.update(&chunk.data);
            let id = id_of(&chunk.data);
            self.save_whole(id, &chunk.data)?;
            list.extend_from_slice(&id.0);
        }
        if file.limit() > 0 {
            return Ok(None);
        }
        let id = ObjectId(whole.finalize().into());
        if self.lacks(id) {
            self.save(id, Encoding::Chunks, &list)?;
        }
        Ok(Some(id))
    }

    fn lacks(&self, id: ObjectId) -> bool {
        self.is_writable() && !self.packs().has(id)
    }

    fn save_whole(&self, id: ObjectId, content: &[u8]) -> Result<()> {
        if self.lacks(id) {
            self.save(id, Encoding::Whole, &lz4_flex::block::compress_prepend_size(content))?;
        }
        Ok(())
    }

    fn save(&self, id: ObjectId, encoding: Encoding, record: &[u8]) -> Result<()> {
        let full = self.packs().add(id, encoding, record).at("write to", &self.store)?;
        if let Some(draft) = full {
            let pack = draft.finish().at("write to", &self.store)?;
            self.packs().open.push(pack);
        }
        Ok(())
    }

    /// Puts what has been saved on disk, where a power cut cannot tear it.
    pub fn commit(&self) -> Result<()> {
        self.packs().commit().at("write to", &self.store)
    }

    /// An object's length, and a reader of it that fails if it is damaged.
    pub fn open(&self, id: ObjectId) -> Result<(u64, Box<dyn Read + '_>)> {
        self.find(id).map_err(|cause| self.unreadable(id, &cause))
    }

    fn find(&self, id: ObjectId) -> io::Result<(u64, Box<dyn Read + '_>)> {
        let whole = |content: Vec<u8>| (content.len() as u64, Box::new(Cursor::new(content)) as _);
        let unsaved = self.unsaved.as_ref().and_then(|all| all.lock().ok()?.get(&id).cloned());
        if let Some(content) = unsaved {
            return Ok(whole(content));
        }
        let Some(record) = self.record(id)? else {
            let (length, reader) = loose::open(&self.store, id)?;
            return Ok((length, Box::new(reader)));
        };
        if record.encoding == Encoding::Whole {
            return self.unpack(id, &record).map(whole);
        }
        let (length, ids) = split_chunk_list(&record.bytes).ok_or_else(damage)?;
        let chunks = Chunks { objects: self, ids: ids.into_iter(), current: Cursor::default() };
        Ok((length, Box::new(Verified::new(&header(length), chunks, id))))
    }

    fn record(&self, id: ObjectId) -> io::Result<Option<Record>> {
        let mut packs = self.packs();
        if let Some(record) = packs.read(id)? {
            return Ok(Some(record));
        }
        packs.refresh()?;
        packs.read(id)
    }

    fn unpack(&self, id: ObjectId, record: &Record) -> io::Result<Vec<u8>> {
        // LZ4 shrinks nothing by more than 255 to 1, so a larger length is damage and gets no memory.
        let block = lz4_flex::block::uncompressed_size(&record.bytes).ok();
        let block = block.filter(|(length, block)| *length <= block.len().saturating_mul(255));
        match block.and_then(|(length, block)| lz4_flex::block::decompress(block, length).ok()) {
            Some(content) if id_of(&content) == id => Ok(content),
            _ => {
                if let Some(at) = record.pack {
                    self.packs().open[at].distrust();
                }
                Err(damage())
            }
        }
    }

    pub fn get(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(id)?.1.read_to_end(&mut content).map_err(|cause| self.unreadable(id, &cause))?;
        Ok(content)
    }

    /// Fails unless the object is there and whole.
    pub fn check(&self, id: ObjectId) -> Result<()> {
        let copied = io::copy(&mut self.open(id)?.1, &mut io::sink());
        copied.map(drop).map_err(|cause| self.unreadable(id, &cause))
    }

    pub fn unreadable(&self, id: ObjectId, cause: &io::Error) -> Error {
        if cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::NotFound {
            return Error::io("read", &self.store, cause);
        }
        let object = &id.to_string()[..12];
        let message = format!(
            "a checkpoint is pruned or damaged: object {object} in {}",
            self.store.display()
        );
        Error::failed(Code::CheckpointDamaged, message)
            .hint("/checkpoints or `codexa checkpoints` lists the others")
    }
}

/// As git's, so that a file has the id that version 1 gave it.
pub fn header(length: u64) -> String {
    format!("blob {length}\0")
}

fn id_of(content: &[u8]) -> ObjectId {
    let hash = Sha256::new_with_prefix(header(content.len() as u64)).chain_update(content);
    ObjectId(hash.finalize().into())
}

fn damage() -> io::Error {
    io::Error::other("the checkpoint's copy is damaged")
}

fn split_chunk_list(list: &[u8]) -> Option<(u64, Vec<ObjectId>)> {
    let (length, ids) = list.split_first_chunk()?;
    Some((u64::from_le_bytes(*length), ids.as_chunks().0.iter().copied().map(ObjectId).collect()))
}

struct Chunks<'a> {
    objects: &'a Objects,
    ids: std::vec::IntoIter<ObjectId>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Some(id) = self.ids.next()
        {
            let record = self.objects.record(id)?.ok_or_else(damage)?;
            self.current = Cursor::new(self.objects.unpack(id, &record)?);
        }
        self.current.read(buffer)
    }
}

/// Fails at the end if what it read is not the `expected` object.
struct Verified<R> {
    inner: R,
    hash: Sha256,
    expected: ObjectId,
}

impl<R> Verified<R> {
    fn new(header: &str, inner: R, expected: ObjectId) -> Self {
        Self { inner, hash: Sha256::new_with_prefix(header), expected }
    }
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.hash.update(&buffer[..length]);
        let is_at_end = length == 0 && !buffer.is_empty();
        if is_at_end && ObjectId(self.hash.clone().finalize().into()) != self.expected {
            return Err(damage());
        }
        Ok(length)
    }
}
