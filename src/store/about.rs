//! `about.json`: what a listing needs to know of a session, and would have to read its whole log for.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::files;

const FILE: &str = "about.json";
const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    version: u32,
    /// The name that the user gave it.
    pub title: Option<String>,
    /// Whether a shell has had it open.
    pub shell: bool,
}

impl About {
    pub fn read(folder: &Path) -> Self {
        files::read_json(&folder.join(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn set_title(folder: &Path, title: &str) -> Result<()> {
        set(folder, "title", title.into())
    }

    pub fn mark_shell(folder: &Path) -> Result<()> {
        if Self::read(folder).shell { Ok(()) } else { set(folder, "shell", true.into()) }
    }
}

fn set(folder: &Path, key: &str, value: Value) -> Result<()> {
    let path = folder.join(FILE);
    if About::read(folder).version > VERSION {
        return Err(Error::newer_format(&path));
    }
    files::update_json(&path, |about| {
        about.insert("version".to_owned(), VERSION.into());
        about.insert(key.to_owned(), value);
    })
}
