//! What the command line and the shell have set, in a form that another process can take over.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{Config, Invocation, Rank, Source, keys};
use crate::error::Result;

const SET_BY: &str = "the shell";

#[derive(Serialize, Deserialize)]
pub struct Choices {
    profile: Option<String>,
    overrides: Vec<String>,
    flags: Vec<(String, Value)>,
    add_dirs: Vec<PathBuf>,
    yolo: bool,
    instructions: Option<String>,
    timeout: Option<Duration>,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    key: String,
    value: Value,
    source: Source,
    owner: Option<String>,
}

impl Config {
    pub fn choices(&self) -> Choices {
        let Invocation { profile, overrides, flags, add_dirs, yolo, instructions, timeout, .. } =
            self.invocation.clone();
        let chosen = self.entries.iter().filter(|entry| entry.source.rank >= Rank::CommandLine);
        let entries = chosen.map(|entry| Entry {
            key: entry.key.to_owned(),
            value: entry.value.clone(),
            source: entry.source.clone(),
            owner: entry.owner.clone(),
        });
        let flags = flags.into_iter().map(|(_, key, value)| (key.name.to_owned(), value)).collect();
        let entries = entries.collect();
        Choices { profile, overrides, flags, add_dirs, yolo, instructions, timeout, entries }
    }

    /// Reads the files again, as the process that made the `choices` would.
    pub fn with_choices(&self, choices: Choices) -> Result<Self> {
        let Choices { profile, overrides, flags, add_dirs, yolo, instructions, timeout, entries } =
            choices;
        let flag = |(name, value): (String, Value)| Some((SET_BY, keys::find(&name)?, value));
        let flags = flags.into_iter().filter_map(flag).collect();
        let mut config = self.clone();
        config.invocation = Invocation {
            profile,
            overrides,
            flags,
            add_dirs,
            yolo,
            instructions,
            timeout,
            ..Invocation::default()
        };
        config.entries.clear();
        for Entry { key, value, source, owner } in entries {
            if let Some(key) = keys::find(&key) {
                config.push(key, value, source, owner.as_deref());
            }
        }
        config.reload().map(|()| config)
    }
}
