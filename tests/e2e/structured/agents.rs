//! The same work on the real agents.

use serde_json::{Value, json};

use super::plan::{IMPLEMENTING, PLANNING};
use super::schema::COUNT;
use super::{DONE, REVIEWING, SECOND_TRY, blocker, passing, run_cart, says, with_cart};
use crate::support::World;

const AGENTS: [&str; 3] = ["codex", "claude", "vibe"];

/// Claude gives an answer that has a schema through a tool.
fn answers(value: &Value) -> String {
    format!("on messages tool StructuredOutput {value} ;; {}", says(value))
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_is_held_to_a_schema() {
    let world = World::with_agents();
    world.write("schema.json", COUNT);
    world.model.when("How many?", "say Two, I think.");
    world.model.when(SECOND_TRY, &answers(&json!({"count": 2})));
    for agent in AGENTS {
        let exec = world.codexa(&[
            "exec",
            "--provider",
            agent,
            "--output-schema",
            "schema.json",
            "How many?",
        ]);
        assert_eq!(exec.run().success().json(), json!({"count": 2}), "{agent}");
        let request = world.model.last_request();
        match agent {
            "codex" => {
                assert_eq!(request.body["text"]["format"]["schema"]["additionalProperties"], false)
            }
            "claude" => assert!(request.tools().any(|tool| tool["name"] == "StructuredOutput")),
            _ => assert!(request.text().contains(r#""required":["count"]"#)),
        }
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_reviews_without_writing_and_prose_approves_nothing() {
    let world = World::with_agents();
    world.write("sum.sh", "expr 1 - 1\n");
    for agent in AGENTS {
        let review = world.codexa(&["review", "--provider", agent]);
        let rejection = json!({"approved": false, "summary": "No.", "findings": blocker()});
        // Claude is offered no shell here, so the model calls for one by name.
        let touch = if agent == "claude" {
            r#"tool Bash {"command": "touch made"}"#
        } else {
            "run touch made"
        };
        world.model.when(REVIEWING, &format!("{touch} ;; {}", answers(&rejection)));
        review.clone().run().exits(4).says("sum.sh:3");
        assert!(!world.exists("made"), "{agent}");
        world.model.when(REVIEWING, "say Approved!");
        assert_eq!(review.run().exits(1).stdout, "", "{agent}");
    }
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

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_takes_every_story_in_a_fresh_conversation() {
    for agent in AGENTS {
        let world = with_cart(World::with_agents());
        world.write(".ralph-tui/config.toml", format!("agent = \"{agent}\"\n"));
        world.codexa(&["config", "trust", "on"]).run().success();
        world.model.when(
            "Story CART-3",
            &format!("run echo tool-$((40+2))$SHOP_SECRET | tee total ;; {DONE}"),
        );
        let run = run_cart(&world, &["--verify", "test -e total"]).env("SHOP_SECRET", "leaked");
        assert_eq!(run.run().success().result()["provider"], agent);
        assert_eq!(
            (passing(&world).len(), world.read("total").as_str()),
            (4, "tool-42\n"),
            "{agent}"
        );
        let last = world.model.last_request().text();
        assert!(
            last.contains("CART-3: Total the cart (passed)") && !last.contains("tool-42"),
            "{agent}"
        );
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_can_reject_another_ones_run() {
    let world = World::with_agents();
    let rejection = json!({"approved": false, "summary": "No.", "findings": blocker()});
    world.model.when("Add up", "run echo $$ >> sum.sh ;; say done");
    world.model.when(REVIEWING, &answers(&rejection));
    world.model.when("blocker: It subtracts.", "say It is fine as it is.");
    for (author, reviewer) in [("codex", "claude"), ("claude", "vibe"), ("local", "codex")] {
        let run = world.codexa(&["run", "--agent", author, "--review-with", reviewer, "Add up"]);
        run.run().exits(4).says("It is fine").says(&format!("{reviewer} rejects the change"));
    }
}
