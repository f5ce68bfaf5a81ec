//! A project with stories, and ways to see which have passed.

use serde_json::Value;

use crate::support::command::Cmd;
use crate::support::{Output, World};

pub const DONE: &str = "say Done. <promise>COMPLETE</promise>";

/// A world with three stories to do, in the order CART-3, CART-2, CART-4, and a model that finishes each.
pub fn with_cart(world: World) -> World {
    world.write("prd.json", include_str!("../../fixtures/stories/prd.json"));
    world.model.otherwise(DONE);
    world
}

pub fn run_cart(world: &World, args: &[&str]) -> Cmd {
    world.codexa(&["run", "--prd", "prd.json", "--delay", "0", "--json"]).args(args)
}

pub fn prd(world: &World) -> Value {
    serde_json::from_str(&world.read("prd.json")).unwrap()
}

pub fn passing(world: &World) -> Vec<String> {
    let prd = prd(world);
    let stories = prd["userStories"].as_array().unwrap().iter();
    let passed = stories.filter(|story| story["passes"] == true);
    passed.map(|story| story["id"].as_str().unwrap().to_owned()).collect()
}

/// `field` of each event of this type.
pub fn events(output: &Output, kind: &str, field: &str) -> Vec<String> {
    let of_kind = output.json_lines().into_iter().filter(|event| event["type"] == kind);
    of_kind.map(|event| event[field].as_str().unwrap().to_owned()).collect()
}

/// The ids of the stories that reached this status, in order.
pub fn stories_with(output: &Output, status: &str) -> Vec<String> {
    let all = events(output, "story", "id").into_iter().zip(events(output, "story", "status"));
    all.filter(|(_, reached)| reached == status).map(|(id, _)| id).collect()
}
