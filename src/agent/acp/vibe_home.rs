//! A stand-in for Vibe's home, which trusts a scratch copy as the real one trusts its original.
//!
//! Over ACP, Vibe takes trust only from its file. Without it, the project's hooks would not run in the copy.

use std::path::PathBuf;

use super::vibe_rules::{self, TRUST_FILE};
use crate::config::Config;
use crate::error::Result;
use crate::files;

/// `None` when the real home will do. All else in it is a link, and it goes with the copy.
pub fn stand_in(config: &Config) -> Result<Option<PathBuf>> {
    let Some(original) = &config.original else { return Ok(None) };
    if !vibe_rules::trusts_project(config) {
        return Ok(None);
    }
    let real = config.paths.vibe_home();
    let home = original.copys_folder.join("vibe-home");
    let _lock = files::lock_folder(&home)?;
    let trusted = vec![config.workspace.to_string_lossy().into_owned()];
    let trust = toml::Table::from_iter([("trusted".to_owned(), trusted.into())]);
    files::write_atomic(&home.join(TRUST_FILE), trust.to_string().as_bytes())?;
    // Sessions must land in the real home, even the very first.
    files::create_private_folder(&real.join("logs"))?;
    files::link_entries(&real, &home, |name| name != TRUST_FILE)?;
    Ok(Some(home))
}
