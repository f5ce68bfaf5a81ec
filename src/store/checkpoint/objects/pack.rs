//! A pack: many objects in one file, which is synced before it gets its name and never changes after.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::ObjectId;
use crate::store::id;

pub const EXTENSION: &str = "pack";
/// For a pack with a bad object. Its others can still be read, but are stored again.
const DAMAGED: &str = "damaged";
const ENDING: &[u8] = b"codexa-pack 2\n";
/// An id, then a `Place`.
const INDEX_ENTRY: usize = 41;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// The content, as an LZ4 block behind its length.
    Whole,
    /// The content's length, and the ids of its chunks.
    Chunks,
}

#[derive(Clone, Copy)]
pub struct Place {
    offset: u32,
    pub length: u32,
    pub encoding: Encoding,
}

impl Place {
    fn of(entry: &[u8; INDEX_ENTRY]) -> Self {
        let [.., a, b, c, d, e, f, g, h, encoding] = *entry;
        Self {
            offset: u32::from_le_bytes([a, b, c, d]),
            length: u32::from_le_bytes([e, f, g, h]),
            encoding: if encoding == 0 { Encoding::Whole } else { Encoding::Chunks },
        }
    }

    fn read_from(self, mut file: &File) -> io::Result<Vec<u8>> {
        let mut record = Vec::new();
        file.seek(SeekFrom::Start(self.offset.into()))?;
        file.take(self.length.into()).read_to_end(&mut record)?;
        Ok(record)
    }
}

pub struct Pack {
    pub path: PathBuf,
    file: File,
    /// Sorted by id.
    index: Vec<u8>,
}

impl Pack {
    /// Fails with `InvalidData` for a draft, and for a pack that has lost its end.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let torn = |_| io::Error::from(io::ErrorKind::InvalidData);
        let mut footer = [0; 4 + ENDING.len()];
        let index_end = file.seek(SeekFrom::End(-(footer.len() as i64))).map_err(torn)?;
        file.read_exact(&mut footer)?;
        let [a, b, c, d, ending @ ..] = footer;
        let length = u64::from(u32::from_le_bytes([a, b, c, d])) * INDEX_ENTRY as u64;
        if ending != ENDING || length > index_end {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut index = vec![0; length as usize];
        file.seek(SeekFrom::Start(index_end - length))?;
        file.read_exact(&mut index)?;
        Ok(Self { path: path.to_owned(), file, index })
    }

    pub fn is_trusted(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == EXTENSION)
    }

    pub fn distrust(&mut self) {
        let path = self.path.with_extension(DAMAGED);
        // In a store that cannot be written, the next reader finds the damage again.
        let _ = std::fs::rename(&self.path, &path);
        self.path = path;
    }

    pub fn find(&self, id: ObjectId) -> Option<Place> {
        let entries = self.index.as_chunks::<INDEX_ENTRY>().0;
        let at = entries.binary_search_by(|entry| entry[..32].cmp(&id.0)).ok()?;
        Some(Place::of(&entries[at]))
    }

    pub fn entries(&self) -> impl Iterator<Item = (ObjectId, Place)> {
        let entries = self.index.as_chunks::<INDEX_ENTRY>().0.iter();
        entries.filter_map(|entry| Some((ObjectId(*entry.first_chunk()?), Place::of(entry))))
    }

    pub fn read(&self, place: Place) -> io::Result<Vec<u8>> {
        place.read_from(&self.file)
    }
}

/// A pack that is being written. It is deleted when dropped.
pub struct Draft {
    file: BufWriter<NamedTempFile>,
    places: HashMap<ObjectId, Place>,
    pub length: u32,
}

impl Draft {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = tempfile::Builder::new().prefix("draft-").append(true).tempfile_in(folder)?;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 18, file),
            places: HashMap::new(),
            length: 0,
        })
    }

    pub fn find(&self, id: ObjectId) -> Option<Place> {
        self.places.get(&id).copied()
    }

    pub fn add(&mut self, id: ObjectId, encoding: Encoding, record: &[u8]) -> io::Result<()> {
        let length = u32::try_from(record.len()).map_err(io::Error::other)?;
        self.file.write_all(record)?;
        self.places.insert(id, Place { offset: self.length, length, encoding });
        self.length += length;
        Ok(())
    }

    pub fn read(&mut self, place: Place) -> io::Result<Vec<u8>> {
        self.file.flush()?;
        place.read_from(self.file.get_ref().as_file())
    }

    pub fn finish(mut self) -> io::Result<Pack> {
        let mut places: Vec<_> = self.places.into_iter().collect();
        places.sort_unstable_by_key(|(id, _)| id.0);
        let mut index = Vec::with_capacity(places.len() * INDEX_ENTRY);
        for (id, place) in &places {
            index.extend_from_slice(&id.0);
            index.extend_from_slice(&place.offset.to_le_bytes());
            index.extend_from_slice(&place.length.to_le_bytes());
            index.push(u8::from(place.encoding == Encoding::Chunks));
        }
        for part in [&index, &(places.len() as u32).to_le_bytes()[..], ENDING] {
            self.file.write_all(part)?;
        }
        let draft = self.file.into_inner()?;
        draft.as_file().sync_data()?;
        let path = draft.path().with_file_name(id::generate()).with_extension(EXTENSION);
        let file = draft.persist(&path)?;
        Ok(Pack { path, file, index })
    }
}
