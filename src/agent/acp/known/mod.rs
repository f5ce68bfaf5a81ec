//! The ACP agents that we know, apart from Vibe: a row of data each, and the code that its quirks need.

pub mod antigravity;
pub mod copilot;
pub mod gemini;
pub mod kimi;
pub mod opencode;
mod opencode_rules;
mod opencode_store;
pub mod qwen;
mod trusted_folders;

use std::path::{Path, PathBuf};

use crate::agent::Setup;
use crate::error::{Code, Error, Result};
use crate::files;

/// Refuses an agent that cannot be kept from running `file`.
fn would_run_untrusted(setup: &Setup, file: &Path) -> Error {
    let message = format!(
        "{} would run what {} names, and this project is not trusted",
        setup.provider.name,
        files::relative(setup.workspace(), file)
    );
    Error::unavailable(Code::Untrusted, message)
        .hint("read it, then run `codexa config trust on`; or choose another provider")
}

/// Refuses an agent's own interface where that would run an untrusted project's settings.
pub fn check_interface(setup: &Setup) -> Result<()> {
    let names = super::flavor::of(setup.provider.plugin).unguarded_settings;
    let folders = setup.config.project_folders().into_iter();
    let folders = folders.filter(|folder| *folder != setup.config.paths.home);
    let mut files = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
    match files.find(|file| file.exists()) {
        Some(file) if !setup.trusts_project() => Err(would_run_untrusted(setup, &file)),
        _ => Ok(()),
    }
}

/// Whether a model request that failed like this is tried again. With no status, it had no reply at all.
fn is_retried(status: Option<u16>) -> bool {
    status.is_none_or(|status| matches!(status, 408 | 429 | 500..))
}

/// The first entry of `folder` that is not a Markdown file, such as its README.
fn first_in(folder: &Path) -> Option<PathBuf> {
    let entries = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    entries
        .filter(|path| path.is_dir() || path.extension().is_none_or(|ending| ending != "md"))
        .min()
}
