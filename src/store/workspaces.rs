//! Data is stored by the workspace's path. This finds it again after a rename, and from a folder nearby.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::log::Reader;
use super::sessions::{Sessions, Summary};
use crate::event::Event;
use crate::paths::Paths;
use crate::{files, text};

const FILE: &str = "folder.json";
const VERSION: u32 = 1;
const NAMED: usize = 3;

#[derive(PartialEq, Serialize, Deserialize)]
struct Record {
    version: u32,
    path: PathBuf,
    /// What stays the same when the folder is renamed. `None` where the system does not say.
    identity: Option<String>,
}

impl Record {
    fn of(workspace: &Path) -> Self {
        Self { version: VERSION, path: workspace.to_owned(), identity: identity(workspace) }
    }

    /// 0.1.0 wrote none, but each log names its workspace.
    fn read(data: &Path) -> Option<Self> {
        files::read_json(&data.join(FILE)).ok().flatten().or_else(|| {
            let session = fs::read_dir(data.join("sessions")).ok()?.next()?.ok()?;
            match Reader::open(&session.path()).ok()?.next()?.event {
                Event::Session { workspace, .. } => {
                    Some(Self { version: VERSION, path: workspace.into(), identity: None })
                }
                _ => None,
            }
        })
    }
}

#[derive(Serialize)]
pub struct Located {
    #[serde(flatten)]
    pub session: Summary,
    pub workspace: String,
}

/// A workspace, and where its data is.
#[derive(Clone)]
pub struct Place {
    pub workspace: PathBuf,
    pub paths: Paths,
}

pub enum Rename {
    Followed {
        from: PathBuf,
    },
    /// A process knows the data by its old path, so it stays there for now.
    InUse {
        data: PathBuf,
    },
}

fn identity(folder: &Path) -> Option<String> {
    let found = fs::metadata(folder).ok()?;
    // A new folder often gets the inode of one that was just deleted.
    let born = found.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let inode = 0;
    Some(format!("{inode}-{born}"))
}

/// Notes which folder the stored data belongs to. It is only a help, so a failure is ignored.
pub fn remember(paths: &Paths, workspace: &Path) {
    let record = Record::of(workspace);
    let file = paths.workspace_data.join(FILE);
    let known: Option<Record> = files::read_json(&file).ok().flatten();
    if paths.workspace_data.is_dir()
        && workspace.is_dir()
        && known.as_ref() != Some(&record)
        && workspace.to_str().is_some()
    {
        let _ = fs::write(file, text::to_json(&record));
    }
}

/// If the workspace has no data because it was renamed, moves its data here.
pub fn follow_rename(paths: &Paths, workspace: &Path) -> Option<Rename> {
    if paths.workspace_data.exists() {
        return None;
    }
    let own = identity(workspace)?;
    let is_ours = |record: &Record| {
        record.identity.as_ref() == Some(&own)
            && (record.path == workspace || identity(&record.path).as_ref() != Some(&own))
    };
    let (data, record) = all(paths).find(|(_, record)| is_ours(record))?;
    if Sessions::in_folder(&data).are_in_use() {
        return Some(Rename::InUse { data });
    }
    fs::rename(data, &paths.workspace_data).ok()?;
    remember(paths, workspace);
    (record.path != workspace).then_some(Rename::Followed { from: record.path })
}

/// The one workspace that has a session whose id starts with `prefix`.
pub fn place_of_session(paths: &Paths, prefix: &str) -> Option<Place> {
    let mut found =
        all(paths).filter(|(data, _)| Sessions::in_folder(data).find(Some(prefix)).is_ok());
    let (workspace_data, record) = found.next()?;
    let place = Place { workspace: record.path, paths: Paths { workspace_data, ..paths.clone() } };
    found.next().is_none().then_some(place)
}

/// A hint for a folder that has nothing stored, if one above or below it has, or one that may have been moved here.
pub fn elsewhere(paths: &Paths, workspace: &Path) -> Option<String> {
    if has_work(&paths.workspace_data) {
        return None;
    }
    let others: Vec<_> = all(paths).filter(|(data, _)| has_work(data)).collect();
    let mut nearby: Vec<&Path> = others.iter().map(|(_, record)| record.path.as_path()).collect();
    nearby.retain(|path| {
        (workspace.starts_with(path) || path.starts_with(workspace)) && path.is_dir()
    });
    nearby.sort_by_key(|path| path.iter().count().abs_diff(workspace.iter().count()));
    if !nearby.is_empty() {
        let flags: Vec<String> =
            nearby.iter().take(NAMED).map(|path| format!("`--cd {}`", quoted(path))).collect();
        return Some(format!(
            "each folder has its own sessions, memory and checkpoints; {} reaches those of a folder nearby",
            flags.join(" or ")
        ));
    }
    let may_be_ours =
        |old: &Path| old.file_name() == workspace.file_name() || old.parent() == workspace.parent();
    let (data, record) =
        others.iter().find(|(_, record)| may_be_ours(&record.path) && !record.path.exists())?;
    Some(format!(
        "if this folder was {}, its sessions, memory and checkpoints are in {}; they belong in {}",
        record.path.display(),
        data.display(),
        paths.workspace_data.display()
    ))
}

/// The newest sessions of all folders, each with its folder.
pub fn newest_sessions(paths: &Paths, limit: usize) -> Vec<Located> {
    let mut found = Vec::new();
    for (data, record) in all(paths) {
        let workspace = record.path.display().to_string();
        let listed = Sessions::in_folder(&data).list(None, limit).into_iter();
        found.extend(listed.map(|session| Located { session, workspace: workspace.clone() }));
    }
    found.sort_by(|one, other| other.session.updated_at.cmp(&one.session.updated_at));
    found.truncate(limit);
    found
}

fn all(paths: &Paths) -> impl Iterator<Item = (PathBuf, Record)> + use<> {
    let folders = fs::read_dir(paths.data.join("workspaces")).into_iter().flatten().flatten();
    folders.filter_map(|folder| Some((folder.path(), Record::read(&folder.path())?)))
}

fn has_work(data: &Path) -> bool {
    ["sessions", "memory.sqlite", "checkpoints/journal.jsonl"]
        .iter()
        .any(|name| data.join(name).exists())
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}
