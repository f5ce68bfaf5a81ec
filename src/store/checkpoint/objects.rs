//! Git's loose objects, in its SHA-256 format.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use sha2::{Digest, Sha256};

use crate::error::{Code, Error, IoContext, Result};
pub use crate::event::tree::ObjectId;
use crate::files;

const GIT_CONFIG: &str = "[core]\n\trepositoryformatversion = 1\n\tbare = true\n\
                          [extensions]\n\tobjectformat = sha256\n\tpreciousObjects = true\n";

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectKind {
    Blob,
    Tree,
}

type Unsaved = Arc<Mutex<HashMap<ObjectId, Vec<u8>>>>;

#[derive(Clone)]
pub struct Objects {
    repository: PathBuf,
    /// When set, new trees are kept here and new blobs are only hashed.
    unsaved: Option<Unsaved>,
}

impl Objects {
    pub fn new(repository: &Path) -> Self {
        Self { repository: repository.to_owned(), unsaved: None }
    }

    pub fn in_memory(self) -> Self {
        Self { unsaved: Some(Unsaved::default()), ..self }
    }

    pub fn is_writable(&self) -> bool {
        self.unsaved.is_none()
    }

    pub fn folder(&self) -> PathBuf {
        self.repository.join("objects")
    }

    pub fn create(&self) -> Result<()> {
        if self.folder().is_dir() {
            return Ok(());
        }
        files::create_private_folder(&self.repository.join("refs"))?;
        for (name, text) in [("config", GIT_CONFIG), ("HEAD", "ref: refs/heads/main\n")] {
            let path = self.repository.join(name);
            fs::write(&path, text).at("write", &path)?;
        }
        files::create_private_folder(&self.folder())
    }

    fn path(&self, id: ObjectId) -> PathBuf {
        let hex = id.to_string();
        self.folder().join(&hex[..2]).join(&hex[2..])
    }

    /// A power cut can leave an empty file.
    fn has(&self, id: ObjectId) -> bool {
        fs::metadata(self.path(id)).is_ok_and(|found| found.len() > 0)
    }

    pub fn put(&self, kind: ObjectKind, content: &[u8]) -> Result<ObjectId> {
        let header = header(kind, content.len() as u64);
        let id =
            ObjectId(Sha256::new().chain_update(header).chain_update(content).finalize().into());
        match &self.unsaved {
            Some(unsaved) if kind == ObjectKind::Tree => {
                unsaved.lock().unwrap_or_else(PoisonError::into_inner).insert(id, content.to_vec());
            }
            None if !self.has(id) => _ = self.put_stream(kind, content.len() as u64, content)?,
            _ => {}
        }
        Ok(id)
    }

    /// For content too large to hold. `None` if it ended before `length`.
    pub fn put_stream(
        &self,
        kind: ObjectKind,
        length: u64,
        content: impl Read,
    ) -> Result<Option<ObjectId>> {
        let header = header(kind, length);
        let mut source = Hashing::new(header.as_bytes().chain(content.take(length)));
        let whole = header.len() as u64 + length;
        let mut save = || {
            if !self.is_writable() {
                return Ok((io::copy(&mut source, &mut io::sink())? == whole).then(|| source.id()));
            }
            let draft = tempfile::Builder::new().prefix("tmp_obj_").tempfile_in(self.folder())?;
            let mut encoder = ZlibEncoder::new(draft, Compression::fast());
            if io::copy(&mut source, &mut encoder)? != whole {
                return Ok(None);
            }
            let draft = encoder.finish()?;
            let id = source.id();
            let path = self.path(id);
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            draft.persist(path).map(|_| Some(id)).map_err(|failure| failure.error)
        };
        save().at("write to", &self.folder())
    }

    /// An object's length, and a reader of it that fails at the end if it is damaged.
    pub fn open(&self, id: ObjectId) -> Result<(u64, impl Read + use<>)> {
        let open = || {
            let inflated = ZlibDecoder::new(File::open(self.path(id))?);
            let mut reader =
                BufReader::new(Hashing { expected: Some(id), ..Hashing::new(inflated) });
            let mut header = Vec::new();
            reader.by_ref().take(32).read_until(0, &mut header)?;
            let header = String::from_utf8_lossy(&header);
            let length = header.trim_end_matches('\0').split(' ').nth(1);
            let length = length.and_then(|length| length.parse().ok());
            io::Result::Ok((length.ok_or(io::ErrorKind::InvalidData)?, reader))
        };
        open().map_err(|cause| self.unreadable(id, &cause))
    }

    pub fn get(&self, id: ObjectId) -> Result<Vec<u8>> {
        let held = |unsaved: &Unsaved| unsaved.lock().ok()?.get(&id).cloned();
        if let Some(content) = self.unsaved.as_ref().and_then(held) {
            return Ok(content);
        }
        let mut content = Vec::new();
        self.copy(id, &mut content).map(|()| content)
    }

    fn copy(&self, id: ObjectId, to: &mut impl Write) -> Result<()> {
        let (_, mut content) = self.open(id)?;
        io::copy(&mut content, to).map(drop).map_err(|cause| self.unreadable(id, &cause))
    }

    pub fn unreadable(&self, id: ObjectId, cause: &io::Error) -> Error {
        let message =
            format!("a checkpoint is pruned or damaged: {}: {cause}", self.path(id).display());
        Error::failed(Code::CheckpointDamaged, message)
            .hint("/checkpoints or `codexa checkpoints` lists the others")
    }
}

fn header(kind: ObjectKind, length: u64) -> String {
    match kind {
        ObjectKind::Blob => format!("blob {length}\0"),
        ObjectKind::Tree => format!("tree {length}\0"),
    }
}

struct Hashing<R> {
    inner: R,
    hash: Sha256,
    expected: Option<ObjectId>,
}

impl<R> Hashing<R> {
    fn new(inner: R) -> Self {
        Self { inner, hash: Sha256::new(), expected: None }
    }

    fn id(&self) -> ObjectId {
        ObjectId(self.hash.clone().finalize().into())
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.hash.update(&buffer[..length]);
        if length == 0 && !buffer.is_empty() && self.expected.is_some_and(|id| id != self.id()) {
            return Err(io::Error::other("the checkpoint's copy is damaged"));
        }
        Ok(length)
    }
}
