//! What one turn is asked to do, and how large that may be.

use serde::{Deserialize, Serialize};

use super::attachments;
use crate::agent::Image;
use crate::config::Config;
use crate::error::{Code, Error, Result};

/// In bytes, with its context.
pub const MAX_PROMPT: usize = 4 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// What the log and a handoff keep.
    pub prompt: String,
    /// Instructions for this turn alone. They go before the prompt and are not kept.
    pub framing: Option<String>,
    #[serde(skip)]
    pub images: Vec<Image>,
    /// Passed to agents that take one natively. The caller asks for it in `framing`, and validates the answer.
    pub schema: Option<serde_json::Value>,
    /// Runs in `suggest`, whatever the mode.
    pub read_only: bool,
    /// Set when the prompt comes from a slash command.
    pub command: Option<TypedCommand>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypedCommand {
    pub typed: String,
    pub native: Option<NativeCommand>,
}

/// A command that one provider runs itself. Any other gets the prompt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NativeCommand {
    pub provider: String,
    pub line: String,
    /// Whether the prompt asks for the same work.
    pub has_stand_in: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    AsConfigured,
    ReadOnly,
}

impl Request {
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }

    /// With the images that the prompt mentions.
    pub fn with_images(prompt: &str, config: &Config) -> Result<Self> {
        Ok(Self { images: attachments::collect(prompt, &[], config)?, ..Self::new(prompt) })
    }

    pub(super) fn native_command(&self) -> Option<&NativeCommand> {
        self.command.as_ref()?.native.as_ref()
    }

    pub(super) fn access(&self) -> Access {
        if self.read_only { Access::ReadOnly } else { Access::AsConfigured }
    }
}

/// `limit` completes "larger than".
pub fn too_large(limit: &str) -> Error {
    Error::usage(
        Code::PromptTooLarge,
        format!("the prompt and its context are larger than {limit}"),
    )
    .hint("put the text in a file, and name the file in the prompt")
}
