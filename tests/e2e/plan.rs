//! `codexa plan`, and plan review in the shell.

use serde_json::{Value, json};

use crate::common::answers::{SECOND_TRY, local, says};
use crate::common::stories::{DONE, passing};
use crate::support::World;

pub const PLANNING: &str = "Plan the task below";
pub const IMPLEMENTING: &str = "Implement it now";
const WRITE: &str = r#"tool write_file {"path": "made", "content": "x"}"#;

fn outline(first_needs: &[&str]) -> Value {
    let step = |id: &str, needs: &[&str]| {
        json!({"id": id, "title": format!("Do {id}"), "description": "", "files": ["a.sh"],
            "acceptance_criteria": ["It runs"], "depends_on": needs})
    };
    json!({"title": "Greeter", "summary": "Says hello.", "assumptions": [], "risks": ["Locale"],
        "steps": [step("S1", first_needs), step("S2", &["S1"])]})
}

/// The model tries to write while it plans, and writes again when it implements.
fn with_planner() -> World {
    let mut world = World::new();
    world.set_env("CODEXA_PLAN_DIR", world.root.join("plans"));
    world.model.when(PLANNING, &format!("{WRITE} ;; say Steps: first draft"));
    world.model.when("Revise the plan", "say Steps: second draft");
    world.model.when(IMPLEMENTING, &format!("{WRITE} ;; say built"));
    world
}

fn saved_plans(world: &World) -> String {
    world.sh(r#"cat "$CODEXA_PLAN_DIR"/plan-*Z-????????.md"#).run().success().stdout
}

#[test]
fn a_plan_is_read_only_printed_and_saved() {
    let world = with_planner();
    let output = local(&world, &["plan", "greet", "people", "--yolo"]).run().success();
    assert_eq!(output.stdout, "Steps: first draft\n");
    assert_eq!(saved_plans(&world), output.stdout);
    assert!(!world.exists("made"));
    local(&world, &["plan"]).run().exits(2);
}

#[test]
fn an_outline_with_a_cycle_is_sent_back() {
    let world = World::new();
    world.model.when(PLANNING, &says(&outline(&["S2"])));
    world.model.when(SECOND_TRY, &says(&outline(&[])));
    let json = local(&world, &["plan", "greet", "--json"]).run().success().json();
    assert_eq!(json["steps"], outline(&[])["steps"]);
    assert!(world.model.last_request().text().contains("cycle: S1 -> S2 -> S1"));
}

#[test]
fn a_plan_becomes_stories_that_run_and_is_not_overwritten_unasked() {
    let world = World::new();
    world.model.when(PLANNING, &says(&outline(&[])));
    world.model.otherwise(DONE);
    let plan = local(&world, &["plan", "greet", "--prd", "prd.json"]);
    plan.clone().run().success().says("S2: Do S2 (after S1)");
    local(&world, &["run", "--prd", "prd.json", "--delay", "0"]).run().success();
    world.model.forget_requests();
    plan.clone().run().exits(2).warns("--force");
    local(&world, &["plan", "greet", "--prd", "absent/prd.json"]).run().exits(2);
    assert_eq!((passing(&world), world.model.request_count()), (vec!["S1".into(), "S2".into()], 0));
    plan.args(&["--force"]).run().success();
    assert!(passing(&world).is_empty());
}

#[test]
fn a_script_implements_nothing_until_it_says_so() {
    let world = with_planner();
    let script = |lines: &str| local(&world, &["--script"]).stdin(lines).run();
    script("/plan\n/plan status\ngreet\n").success().says("first draft").says("/plan implement");
    let cancelled = script("/mode plan\ngreet\n/plan cancel\n/plan implement\n");
    assert_ne!(cancelled.warns("no plan").code, 0);
    assert!(!world.exists("made"));

    script("/plan on\ngreet\n/plan revise be brief\n/plan implement\n").success().says("built");
    assert!(world.exists("made"));
    assert!(
        world
            .model
            .last_request()
            .text()
            .contains("<task>\ngreet\n</task>\n\n<plan>\nSteps: second draft")
    );
    assert!(saved_plans(&world).ends_with("first draft\nSteps: second draft\n"));
}

#[test]
fn a_bare_plan_command_toggles() {
    let world = with_planner();
    let output = local(&world, &["--script"]).stdin("/plan\n/plan\n@@ say direct\n").run();
    output.success().says("review is on").says("review is off").says("direct");
}

#[test]
fn suggest_mode_keeps_the_plan_instead_of_pretending_to_implement_it() {
    let world = with_planner();
    let lines = "/plan on\ngreet\n/plan implement\n/mode full-auto\n/plan implement\n";
    local(&world, &["--script", "--mode", "suggest"])
        .stdin(lines)
        .run()
        .warns("suggest mode")
        .says("built");
    assert!(world.exists("made"));
}

#[test]
fn a_dumb_terminal_can_revise_edit_and_implement_by_number_or_name() {
    let world = with_planner();
    let editor = world.install("editor", r#"echo "and my own step" >> "$1""#);
    let mut shell = local(&world, &["--mode", "plan"]).term("dumb").env("EDITOR", editor).pty();
    assert!(shell.ask("greet").contains("1. implement"));
    assert!(shell.ask("9").contains("not in the list"));
    shell.ask("revise");
    assert!(shell.ask("be brief").contains("second draft"));
    assert!(shell.ask("3").contains("and my own step"));
    assert!(!world.exists("made"));
    assert!(shell.ask("1").contains("built"));
    assert!(world.model.last_request().text().contains("second draft\nand my own step\n</plan>"));
    assert!(saved_plans(&world).ends_with("and my own step\n"));
    assert!(shell.ask("/plan status").contains("review is on"));
    assert!(!shell.raw().contains(&0x1b));
}

#[test]
fn a_line_typed_while_the_agent_plans_approves_nothing() {
    let world = with_planner();
    world.model.when(PLANNING, "after ../go say Steps: first draft");
    let mut shell = local(&world, &["--mode", "plan"]).pty();
    shell.wait_for_prompt();
    shell.send_line("greet");
    crate::support::wait_until("the planning turn", || world.model.request_count() == 1);
    shell.send_line("1");
    world.write("../go", "");
    shell.wait_for("1. implement");
    shell.wait_for_prompt();
    assert!(!world.model.requests().iter().any(|request| request.text().contains(IMPLEMENTING)));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn one_agent_plans_and_the_same_or_another_builds() {
    let world = World::with_agents();
    world.model.when(PLANNING, "run touch early ;; say Steps: make it");
    for (planner, builder) in
        [("codex", "claude"), ("claude", "claude"), ("vibe", "codex"), ("vibe", "vibe")]
    {
        let made = format!("{planner}-{builder}");
        world.model.when(IMPLEMENTING, &format!("run touch {made} ;; say built"));
        let lines = format!("/plan on\ngreet\n/provider {builder}\n/plan implement\n");
        world
            .codexa(&["--script", "--provider", planner])
            .stdin(lines)
            .run()
            .success()
            .says("built");
        assert!(world.exists(&made) && !world.exists("early"), "{made}");
    }
}
