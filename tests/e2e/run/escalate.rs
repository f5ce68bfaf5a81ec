//! `run --escalate`.

use serde_json::json;

use crate::common::calc::{FIX, TESTS, UNITTEST, WEAKEN, with_calc};
use crate::common::runs::{events, status, tree};
use crate::support::World;
use crate::support::command::Cmd;

/// Only an agent that follows another is told this.
const NOTE: &str = "Another agent tried this task";

/// `cheap` and `strong` are both the local route.
fn with_two_agents() -> World {
    let world = with_calc(World::new());
    let agent = |name| format!("[[agents]]\nname = \"{name}\"\nplugin = \"local\"\n");
    world.write(world.codexa_config(), agent("cheap") + &agent("strong"));
    world
}

fn escalate(world: &World, agents: &str) -> Cmd {
    world.codexa(&[
        "run",
        "fix add",
        "--escalate",
        agents,
        "--verify",
        UNITTEST,
        "--max-repairs",
        "1",
    ])
}

#[test]
fn the_next_agent_starts_from_the_original_tree_with_a_note() {
    let world = with_two_agents();
    world.write(".gitignore", ".env\n");
    world.write(".env", "A=1\n");
    world.write("mine.txt", "not committed\n");
    let before = tree(&world);
    world.model.when(NOTE, &format!("run ls -A > ../tmp/seen; {FIX} ;; say fixed it"));
    world.model.otherwise("run echo junk | tee -a junk.txt .env mine.txt ;; say my-own-words");
    let output = escalate(&world, "cheap,strong").stdin("piped-text").run().success();
    output.says("strong finished it").says("checks_failed").warns("escalate: from cheap to strong");

    assert!(!world.read("../tmp/seen").contains("junk"));
    assert_eq!(world.read(".env") + &world.read("mine.txt"), "A=1\nnot committed\n");
    let told = world.model.last_request().text();
    assert!(told.contains("AssertionError") && told.contains("piped-text"), "{told}");
    assert!(!told.contains("my-own-words"), "{told}");
    let entrants = &events(&world, "escalation_finished")[0]["entrants"];
    assert_eq!([&entrants[0]["won"], &entrants[1]["won"]], [&json!(false), &json!(true)]);
    let status = status(&world, &[]);
    let tokens = [0, 1].map(|at| entrants[at]["usage"]["input_tokens"].as_u64().unwrap());
    assert!(tokens[1] > 0 && status["usage"]["input_tokens"] == tokens[0] + tokens[1]);
    assert_eq!(status["provider"], "strong");
    let folder = status["folder"].as_str().unwrap();
    assert!(world.read(format!("{folder}/entrants/cheap/changes.patch")).contains("+junk"));
    world.codexa(&["check", "ledger"]).run().success();
    world.codexa(&["undo"]).run().success();
    assert_eq!(tree(&world), before);
}

#[test]
fn a_cheat_or_a_failed_turn_escalates_too_and_a_pass_does_not() {
    for (first, agents) in
        [(format!("run {WEAKEN}"), 2), ("fail 400".to_owned(), 2), (format!("run {FIX}"), 1)]
    {
        let world = with_two_agents();
        world.model.when(NOTE, &format!("run {FIX}"));
        world.model.otherwise(&first);
        escalate(&world, "cheap,strong").run().success();
        assert_eq!(
            events(&world, "escalation_finished")[0]["entrants"].as_array().unwrap().len(),
            agents
        );
        assert_eq!(world.read("test_calc.py"), TESTS);
    }
}

#[test]
fn an_agent_that_cannot_start_is_passed_over_and_costs_no_work() {
    let world = with_two_agents();
    world.model.otherwise("run touch attempt");
    escalate(&world, "cheap,claude").run().exits(4).warns("cannot escalate to claude");
    assert!(world.exists("attempt"));
    world.model.otherwise(&format!("run {FIX}"));
    escalate(&world, "claude,strong").run().success().says("strong finished it");
}

#[test]
fn it_needs_a_check_and_two_agents() {
    let world = with_two_agents();
    world
        .codexa(&["run", "hi", "--escalate", "cheap,strong"])
        .run()
        .exits(2)
        .warns("needs a check");
    for agents in ["cheap,cheap", "cheap,nobody"] {
        escalate(&world, agents).run().exits(2);
    }
    assert_eq!(world.model.request_count(), 0);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_task_passes_through_every_real_agent() {
    let world = with_calc(World::with_agents());
    let task = format!(
        "@@ on completions run {WEAKEN} ;; on responses run touch junk ;; on messages run {FIX}"
    );
    let flags =
        ["--escalate", "local,vibe,codex,claude", "--max-repairs", "0", "--verify", UNITTEST];
    world
        .codexa(&["run", &task])
        .args(&flags)
        .run()
        .success()
        .says("claude finished it")
        .says("$0.");
    let entrants = &events(&world, "escalation_finished")[0]["entrants"];
    assert_eq!(
        [0, 1, 2, 3].map(|at| &entrants[at]["outcome"]),
        ["needs_review", "needs_review", "checks_failed", "complete"]
    );
    assert_eq!(world.git(&["status", "--porcelain"]), " M calc.py\n");
    world.wait_until_gone("");
}
