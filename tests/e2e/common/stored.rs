//! Ways to fill a workspace's data folder, and to read it back as JSON.

use serde_json::Value;

use crate::support::World;

/// The JSON of a command that succeeds.
#[track_caller]
pub fn json(world: &World, args: &[&str]) -> Value {
    world.codexa(&["--json"]).args(args).run().success().json()
}

/// A run on the local route that is held to `check` and exits with `code`. Returns its id.
#[track_caller]
pub fn run(world: &World, check: &str, task: &str, code: i32) -> String {
    let command = world.codexa(&["run", "--json", "--provider", "local", "--verify", check, task]);
    command.run().exits(code).result()["id"].as_str().unwrap().to_owned()
}

/// One field of each element.
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|element| element[field].clone()).collect()
}

/// Copies a file of `tests/fixtures` into the workspace's data folder.
pub fn restore(world: &World, fixture: &str, name: &str) {
    let path =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture);
    world.write(world.workspace_data().join(name), std::fs::read(path).unwrap());
}

/// Has the form of a GitHub token. It is put together here so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("ghp_{}", "a1".repeat(18))
}
