//! The local provider, where Codexa is the agent.

mod conversation;
mod failures;
mod hosted;
mod network;
mod recorded;
#[cfg(target_os = "linux")]
mod sandbox;
mod servers;
mod tools;

use serde_json::{Value, json};

use crate::support::World;
use crate::support::command::Cmd;

fn exec(world: &World, flags: &[&str], prompt: &str) -> Cmd {
    world.codexa(&["exec", "--provider", "local"]).args(flags).args(&[prompt])
}

/// The shell, with one input on each line.
fn script(world: &World, lines: &[&str]) -> Cmd {
    world.codexa(&["--script", "--provider", "local"]).stdin(lines.join("\n") + "\n")
}

/// Sets the provider's entry in `providers.json`.
fn configure(world: &World, entry: Value) {
    let content = json!({"providers": {"local": entry}});
    world.write(world.workspace_data().join("providers.json"), content.to_string());
}

fn step(tool: &str, arguments: Value) -> String {
    format!("tool {tool} {arguments}")
}

/// Runs the steps as one turn, and returns what the model was told of each.
#[track_caller]
fn results(world: &World, flags: &[&str], steps: &[String]) -> Vec<String> {
    exec(world, flags, &format!("@@ {}", steps.join(" ;; "))).run().success();
    let request = world.model.last_request();
    let results = request.messages().iter().filter(|message| message["role"] == "tool");
    let told: Vec<String> =
        results.map(|message| message["content"].as_str().unwrap().into()).collect();
    assert_eq!(told.len(), steps.len(), "{told:#?}");
    told
}

fn events(stream: &[Value], kind: &str) -> Vec<Value> {
    stream.iter().filter(|event| event["type"] == kind).cloned().collect()
}
