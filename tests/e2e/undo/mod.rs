//! Checkpoints, diff, undo and redo; rewind, retry and fork; bisect.

mod background;
pub mod basics;
mod bisect;
mod coverage;
mod crashes;
mod git_state;
mod guard;
mod overlap;
mod patches;
mod places;
mod rewind;
mod selection;

use crate::support::{Output, World};

/// A turn in which the agent runs `command`.
#[track_caller]
fn turn(world: &World, command: &str) -> Output {
    world.codexa(&["exec", &format!("@@ run {command}")]).run().success()
}

fn undo(world: &World, args: &[&str]) -> Output {
    world.codexa(&["undo"]).args(args).run()
}

/// A world whose git ignores `.env`, `node_modules`, `data/` and logs, and which has a `.env`.
fn with_ignored_files(world: World) -> World {
    world.write(".gitignore", ".env\nnode_modules\ndata/\n*.log\n*.db*\n");
    world.write(".env", "COLOUR=heliotrope\n");
    world
}
