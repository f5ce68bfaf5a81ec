//! The files that a command names with `@`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agent::{Image, Setup};
use crate::error::Result;
use crate::files;
use crate::guidance::commands::{CommandFile, Scope};
use crate::guidance::mentioned_paths;
use crate::session::attachments;

const MAX_FILE: u64 = 256 << 10;
const MAX_FILES: usize = 20;

pub struct Attachments<'a> {
    setup: &'a Setup,
    /// The user's own command can name any file.
    is_users: bool,
    /// Only Claude Code's files give `@` that meaning.
    is_on: bool,
    seen: HashSet<PathBuf>,
    images: Vec<PathBuf>,
    /// What follows the prompt.
    pub text: String,
    pub warnings: Vec<String>,
}

impl<'a> Attachments<'a> {
    pub fn new(setup: &'a Setup, file: &CommandFile) -> Self {
        Self {
            setup,
            is_users: file.scope == Scope::User,
            is_on: file.is_claudes(),
            seen: HashSet::new(),
            images: Vec::new(),
            text: String::new(),
            warnings: Vec::new(),
        }
    }

    /// Returns `text` with plain paths, so that no agent attaches them again.
    pub fn take_from(&mut self, text: &str) -> String {
        if !self.is_on {
            return text.to_owned();
        }
        let config = &self.setup.config;
        for name in mentioned_paths(text) {
            if let Ok(real) = config.paths.expand(&name, &config.workspace).canonicalize()
                && real.is_file()
                && self.seen.insert(real.clone())
                && let Err(why) = self.add(&name, &real)
            {
                self.warnings.push(format!("@{name} is not attached: {why}"));
            }
        }
        self.setup.without_attachments(text)
    }

    fn add(&mut self, name: &str, real: &Path) -> std::result::Result<(), String> {
        let setup = self.setup;
        if self.seen.len() > MAX_FILES {
            return Err(format!("the limit is {MAX_FILES} files"));
        }
        if setup.denies_reading(real) {
            return Err("a rule denies reading it".to_owned());
        }
        if !self.is_users
            && !setup.policy.covers(setup.workspace(), real)
            && !setup.config.is_in_project(real)
        {
            return Err("it is outside the project; --add-dir allows its folder".to_owned());
        }
        if attachments::is_image_name(name) {
            self.images.push(real.to_owned());
        } else {
            let text = files::read_text_up_to(real, MAX_FILE).map_err(|error| error.message)?;
            self.text += &format!(
                "\n\n<file path={name:?}>\n{}\n</file>",
                text.unwrap_or_default().trim_end()
            );
        }
        Ok(())
    }

    /// With those that the user's `arguments` mention, as in any prompt.
    pub fn images(&self, arguments: &str) -> Result<Vec<Image>> {
        attachments::collect(arguments, &self.images, &self.setup.config)
    }
}
