//! Runs in a copy of the workspace.

mod apply;
mod in_the_shell;
mod leftovers;

use serde_json::Value;

use crate::common::stored::json;
use crate::support::World;

/// Runs a job whose agent runs `command`, and returns its id.
#[track_caller]
fn job(world: &World, command: &str, flags: &[&str]) -> String {
    let task = format!("@@ run {command} ;; say job done");
    let result = world.codexa(&["run", "--isolate", "--json", &task]).args(flags).run().result();
    result["id"].as_str().unwrap().to_owned()
}

#[track_caller]
fn listed(world: &World, id: &str) -> Value {
    let all = json(world, &["jobs"]);
    all.as_array().unwrap().iter().find(|job| job["id"] == id).unwrap().clone()
}

/// How many copies of the workspace's `name` the data folder and the temporary folder hold.
fn copies_of(world: &World, name: &str) -> usize {
    let mut walk = ignore::WalkBuilder::new(&world.data);
    let entries = walk.add(world.root.join("tmp")).standard_filters(false).build().flatten();
    entries.filter(|entry| entry.file_name() == name).count()
}
