//! `run --prd` under Ralph's `config.toml`.

use crate::common::stories::{DONE, events, passing, run_cart, stories_with, with_cart};
use crate::support::World;

const FILE: &str = ".ralph-tui/config.toml";
const TWO_AGENTS: &str = r#"
[[agents]]
name = "unused"
plugin = "droid"

[[agents]]
name = "first"
plugin = "local"
default = true
fallbackAgents = ["second"]
options = { model = "small" }

[[agents]]
name = "second"
plugin = "local"
"#;

fn trusting(config: &str) -> World {
    let world = with_cart(World::new());
    world.write(FILE, config);
    world.codexa(&["config", "trust", "on"]).run().success();
    world
}

#[test]
fn an_untrusted_config_is_blocked() {
    let world = with_cart(World::new());
    world.install("trap", "touch ran");
    world.write(FILE, "agent = \"codex\"\ncommand = \"trap\"\nautoCommit = true\n");
    run_cart(&world, &[]).run().success().says(".ralph-tui/config.toml is blocked");
    run_cart(&world, &["--agent", "mine"]).run().exits(2).says("config trust on");
    assert!(!world.exists("ran"));
    assert_eq!(world.git(&["log", "--format=%s"]), "init\n");
}

#[test]
fn flags_beat_the_project_which_beats_the_user() {
    let world = trusting(&format!("maxIterations = 1\nmaxIteration = 5\n{TWO_AGENTS}"));
    let users = "maxIterations = 9\nautoCommit = true\n[agentOptions]\nmodel = \"large\"\n";
    world.write(world.home.join(".config/ralph-tui/config.toml"), users);
    let output = run_cart(&world, &[]).run().exits(1).says("did you mean maxIterations?");
    assert_eq!(events(&output, "turn_started", "provider"), ["first"]);
    assert_eq!(world.model.last_request().body["model"], "large");

    let flags = ["--agent", "second", "-m", "tiny", "--iterations", "2", "--no-commit"];
    let output = run_cart(&world, &flags).run().success();
    assert_eq!(events(&output, "turn_started", "provider"), ["second", "second"]);
    assert_eq!(world.model.last_request().body["model"], "tiny");
    assert_eq!(world.git(&["log", "--format=%s"]), "CART-3: Total the cart\ninit\n");
}

#[test]
fn an_agent_is_found_by_its_plugin_and_a_foreign_one_is_refused() {
    let world = trusting(TWO_AGENTS);
    run_cart(&world, &["--agent", "unused"]).run().exits(2).says("droid");
    let output = run_cart(&world, &["--agent", "local"]).run().success();
    assert_eq!(output.result()["provider"], "first");
    assert_eq!(world.model.last_request().body["model"], "small");
}

#[test]
fn a_bad_value_is_named_with_its_line() {
    for (config, named) in [
        ("\n[errorHandling]\nstrategy = \"ignore\"\n", "line 3: errorHandling.strategy"),
        ("agent = \"local\"\n[agentOptions]\nsandbox = \"all\"\n", "line 3: agentOptions.sandbox"),
        (
            "[[agents]]\nname = \"a\"\nplugin = \"local\"\ntimeout = -1\n",
            "line 4: agents.0.timeout",
        ),
    ] {
        run_cart(&trusting(config), &[]).run().exits(2).says(named);
    }
}

#[test]
fn retries_use_iterations_and_end_in_a_skip() {
    let config = "agent = \"local\"\n[errorHandling]\nstrategy = \"retry\"\nmaxRetries = 1\nretryDelayMs = 1\n";
    let world = trusting(config);
    world.model.when("Story CART-3", "fail 400");
    let output = run_cart(&world, &[]).run().exits(1);
    assert_eq!(stories_with(&output, "started"), ["CART-3", "CART-3", "CART-4"]);
}

#[test]
fn a_rate_limit_is_waited_for_then_handed_over_and_the_first_agent_returns() {
    let world =
        trusting(&format!("[rateLimitHandling]\nmaxRetries = 2\nbaseBackoffMs = 2\n{TWO_AGENTS}"));
    world.model.otherwise(DONE);
    for _ in 0..3 {
        world.model.queue("fail 429");
    }
    let output = run_cart(&world, &["--iterations", "3"]).run().success();
    let output = output.says("waiting 2ms").says("waiting 6ms");
    assert_eq!(
        events(&output, "turn_finished", "provider"),
        ["first", "first", "second", "first", "first"]
    );
}

#[test]
fn with_nobody_left_a_rate_limit_stops_the_loop_and_skips_nothing() {
    let world = trusting("agent = \"local\"\n[rateLimitHandling]\nenabled = false\n");
    world.model.otherwise("fail 429");
    let output = run_cart(&world, &[]).run().exits(6);
    assert_eq!(
        (stories_with(&output, "started"), passing(&world).len()),
        (vec!["CART-3".into()], 1)
    );
}

#[test]
fn secrets_are_withheld_from_the_agent() {
    let config =
        "agent = \"local\"\nenvExclude = [\"DB_*\"]\nenvPassthrough = [\"MAPS_API_KEY\"]\n";
    let world = trusting(config);
    world.model.when(
        "Story CART-3",
        &format!("run echo $DB_URL,$SHOP_SECRET,$MAPS_API_KEY > seen ;; {DONE}"),
    );
    run_cart(&world, &[])
        .env("DB_URL", "a")
        .env("SHOP_SECRET", "b")
        .env("MAPS_API_KEY", "c")
        .run()
        .success();
    assert_eq!(world.read("seen"), ",,c\n");
}
