//! Schemas, plans, reviews and stories.

mod agents;
mod plan;
mod ralph;
mod review;
mod schema;
mod stories;

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::model::say_exactly;
use crate::support::{Output, World};

const DONE: &str = "say Done. <promise>COMPLETE</promise>";
/// Only the prompt of a second try has these words.
const SECOND_TRY: &str = "was not accepted";
/// Only the prompt of a review has these.
const REVIEWING: &str = "You are reviewing";

fn says(value: &Value) -> String {
    say_exactly(&value.to_string())
}

fn local(world: &World, args: &[&str]) -> Cmd {
    world.codexa(args).args(&["--provider", "local"])
}

fn verdict(approved: bool, findings: Value) -> String {
    says(&json!({"approved": approved, "summary": "Looked at it.", "findings": findings}))
}

fn blocker() -> Value {
    json!([{"file": "sum.sh", "line": 3, "severity": "blocker", "message": "It subtracts."}])
}

/// A world with three stories to do, in the order CART-3, CART-2, CART-4, and a model that finishes each.
fn with_cart(world: World) -> World {
    world.write("prd.json", include_str!("../../fixtures/stories/prd.json"));
    world.model.otherwise(DONE);
    world
}

fn run_cart(world: &World, args: &[&str]) -> Cmd {
    world.codexa(&["run", "--prd", "prd.json", "--delay", "0", "--json"]).args(args)
}

fn prd(world: &World) -> Value {
    serde_json::from_str(&world.read("prd.json")).unwrap()
}

fn passing(world: &World) -> Vec<String> {
    let prd = prd(world);
    let stories = prd["userStories"].as_array().unwrap().iter();
    let passed = stories.filter(|story| story["passes"] == true);
    passed.map(|story| story["id"].as_str().unwrap().to_owned()).collect()
}

/// `field` of each event of this type.
fn events(output: &Output, kind: &str, field: &str) -> Vec<String> {
    let of_kind = output.json_lines().into_iter().filter(|event| event["type"] == kind);
    of_kind.map(|event| event[field].as_str().unwrap().to_owned()).collect()
}

/// The ids of the stories that reached this status, in order.
fn stories_with(output: &Output, status: &str) -> Vec<String> {
    let all = events(output, "story", "id").into_iter().zip(events(output, "story", "status"));
    all.filter(|(_, reached)| reached == status).map(|(id, _)| id).collect()
}
