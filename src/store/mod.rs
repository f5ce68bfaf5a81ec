//! What Codexa keeps in its data folder. `docs/formats.md` describes each format.

pub mod about;
pub mod activity;
pub mod checkpoint;
pub mod export;
pub mod id;
pub mod jobs;
pub mod legacy;
pub mod live;
pub mod log;
pub mod memory;
pub mod outputs;
mod recent;
pub mod resumable;
pub mod rewinds;
pub mod search;
pub mod sessions;
pub mod threads;
pub mod transcripts;
pub mod workspaces;
