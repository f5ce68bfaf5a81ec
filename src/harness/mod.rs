//! Features that span several turns or need none. They reach agents only through `session`, and never use the terminal.

pub mod bisect;
pub mod commands;
pub mod commit;
pub mod detach;
pub mod gates;
pub mod integration;
pub mod jobs;
pub mod memory;
pub mod plan;
pub mod prune;
pub mod review;
pub mod run;
pub mod schema;
pub mod scratch;
pub mod shelf;
pub mod skills;
pub mod stories;
pub mod undo;
