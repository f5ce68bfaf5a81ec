//! MCP servers that Codexa itself connects to.

mod client;
mod settings;

pub use self::client::{Client, Tool};
pub use self::settings::{ApprovalMode, ServerSettings, in_codex_config, in_vibe_config};
