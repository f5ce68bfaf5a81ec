//! The Markdown that users write for their agents: instructions, commands and skills. It is only ever read.

pub mod commands;
pub mod document;
mod folders;
pub mod instructions;
mod references;
pub mod template;

pub use self::document::Document;
pub use self::references::mentioned_paths;
