//! `run --prd`.

use serde_json::json;

use crate::common::answers::AGENTS;
use crate::common::stories::{DONE, passing, prd, run_cart, stories_with, with_cart};
use crate::support::command::Cmd;
use crate::support::{Signal, World, wait_until};

const MARK_ALL: &str = "run sed s/false/true/ prd.json > new && mv new prd.json";
const ALL_TESTS: &str = "find . -name '*_test.sh' | xargs -r sh";

fn run(world: &World, args: &[&str]) -> Cmd {
    run_cart(world, args).args(&["--agent", "local"])
}

#[test]
fn stories_run_in_order_in_fresh_conversations_with_notes_carried_on() {
    let world = with_cart(World::new());
    let first = "run echo tool-$((40+2)) ;; say Summed.\\nPattern: use cents\\n<PROMISE> complete </PROMISE>";
    world.model.when("Story CART-3", first);
    let output = run(&world, &[]).run().success();
    assert_eq!(stories_with(&output, "passed"), ["CART-3", "CART-2", "CART-4"]);
    assert_eq!(output.result()["outcome"], "unverified");

    let first = world.model.requests()[0].text();
    let last = world.model.last_request().text();
    for part in ["café's web shop", "Add up the prices.", "An empty cart costs 0", "Round nothing."]
    {
        assert!(first.contains(part), "{part}");
    }
    assert!(last.contains("Summed.") && last.contains("- use cents") && !last.contains("tool-42"));

    let saved = prd(&world);
    assert_eq!(saved["userStories"][2]["completionNotes"], "Summed.\nPattern: use cents");
    assert_eq!(
        (&saved["owner"], &saved["userStories"][1]["ticket"]),
        (&json!("checkout"), &json!({"number": 41}))
    );
    assert!(saved["metadata"]["updatedAt"].is_string() && saved["metadata"]["version"] == "1");
    assert_eq!(world.git(&["status", "--porcelain"]), "?? prd.json\n");
    assert_eq!(world.codexa(&["runs", "--json"]).run().json().as_array().unwrap().len(), 1);
}

#[test]
fn only_a_token_in_the_final_answer_counts() {
    let world = with_cart(World::new());
    let script = format!("run echo '<promise>COMPLETE</promise>' ;; {MARK_ALL} ;; say Nearly.");
    world.model.when("Story CART-3", &script);
    let output = run(&world, &["--iterations", "2"]).run().exits(1).says("iteration_limit");
    assert_eq!(stories_with(&output, "unfinished"), ["CART-3", "CART-3"]);
    assert_eq!(passing(&world), ["CART-1"]);

    world.model.when("Story CART-3", DONE);
    world.model.forget_requests();
    run(&world, &["--iterations", "0"]).run().success();
    assert!(world.model.requests()[0].text().contains("Nearly."));
}

#[test]
fn a_story_needs_its_checks_and_is_repaired_from_their_output() {
    let world = with_cart(World::new());
    let failed = run(&world, &["--verify", "false"]).run().exits(4);
    assert_eq!(stories_with(&failed, "skipped"), ["CART-3", "CART-4"]);
    assert_eq!(passing(&world), ["CART-1"]);

    world.write(
        "../check",
        format!("test -e total || {{ echo '@@1 run touch total ;; {DONE}'; exit 1; }}"),
    );
    let output = run(&world, &["--verify", "sh ../check"]).run().success();
    assert_eq!((passing(&world).len(), &output.result()["outcome"]), (4, &json!("complete")));
    // A list in which all is marked is still held to the checks.
    run(&world, &["--verify", "false"]).run().exits(4);
}

#[test]
fn a_test_deleted_by_a_failed_attempt_still_stops_the_loop() {
    let world = with_cart(World::new());
    world.write("tests/total_test.sh", "exit 1\n");
    world.model.when("Story CART-3", "run rm tests/total_test.sh ;; fail 400");
    world.model.when("Story CART-4", DONE);
    run(&world, &["--verify", ALL_TESTS]).run().exits(5);
    assert_eq!(passing(&world), ["CART-1"]);
}

#[test]
fn a_story_removed_by_the_agent_is_not_a_story_done() {
    let world = with_cart(World::new());
    world.write("../short.json", json!({"name": "Shopping cart", "userStories": []}).to_string());
    world.model.when("Story CART-3", &format!("run cp ../short.json prd.json ;; {DONE}"));
    run(&world, &[]).run().exits(5).says("story_removed");
}

#[test]
fn a_failed_story_is_skipped_with_what_waits_for_it_or_stops_the_loop() {
    let world = with_cart(World::new());
    world.model.when("Story CART-3", "fail 400");
    let aborted = run(&world, &["--on-error", "abort"]).run().exits(1);
    assert_eq!(stories_with(&aborted, "started"), ["CART-3"]);
    let output = run(&world, &[]).run().exits(1);
    assert_eq!(stories_with(&output, "started"), ["CART-3", "CART-4"]);
    assert_eq!(output.result()["text"], "2 of 4 stories pass; left: CART-2, CART-3");
}

#[test]
fn each_story_is_one_commit_when_asked() {
    let world = with_cart(World::new());
    world.model.when("Story CART-2", &format!("run touch discount ;; {DONE}"));
    run(&world, &["--commit"]).run().success();
    let log = world.git(&["log", "--format=%s"]);
    assert_eq!(
        log,
        "CART-4: Print a receipt\nCART-2: Apply a discount\nCART-3: Total the cart\ninit\n"
    );
    assert_eq!(world.git(&["show", "--format=", "--name-only", "HEAD~"]), "discount\nprd.json\n");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    run(&world.without_git(), &["--commit"]).run().exits(2);
}

#[test]
fn a_stopped_loop_resumes_and_keeps_no_pass_that_the_agent_wrote() {
    for signal in [Signal::KILL, Signal::INT] {
        let world = with_cart(World::new());
        world.model.when("Story CART-2", &format!("{MARK_ALL} ;; stall"));
        let mut first = run(&world, &[]).spawn();
        wait_until("the agent's edit", || world.model.request_count() == 3);
        run(&world, &[]).run().exits(1).says("stories_busy");
        first.signal(signal);
        first.wait();

        world.model.when("Story CART-2", DONE);
        let output = run(&world, &[]).run().success();
        assert_eq!(stories_with(&output, "started"), ["CART-2", "CART-4"]);
    }
}

#[test]
fn cancel_from_another_terminal_ends_the_pause_between_stories() {
    let world = with_cart(World::new());
    let args = ["run", "--prd", "prd.json", "--agent", "local", "--delay", "900000", "--json"];
    let running = world.codexa(&args).spawn();
    running.wait_for_stdout(r#""status":"passed""#);
    assert_eq!(world.codexa(&["status", "--json"]).run().json()["outcome"], "running");
    world.codexa(&["cancel"]).run().success();
    running.wait().exits(130);
    assert_eq!(passing(&world), ["CART-1", "CART-3"]);
}

#[test]
fn a_bad_file_is_named_and_nothing_changes() {
    let world = with_cart(World::new());
    let good = world.read("prd.json");
    world.write("../secret", "x");
    for (bad, named) in [
        (good.replace(r#"["CART-1"]"#, r#"["CART-2"]"#), "CART-2 -> CART-3 -> CART-2"),
        (good.replace(r#""title": "Print a receipt", "#, ""), "story CART-4 has no title"),
        (good.replace(r#""version": "1""#, r#""sourcePrd": "../secret""#), "outside the project"),
        (good.replace("],", "]"), "line 13"),
        (String::new(), "missing or empty"),
    ] {
        world.write("prd.json", &bad);
        run(&world, &[]).run().exits(2).says(named);
        assert_eq!(world.read("prd.json"), bad);
    }
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn a_file_saved_on_windows_works_and_its_source_document_is_sent() {
    let world = with_cart(World::new());
    let with_source =
        world.read("prd.json").replace(r#""version": "1""#, r#""sourcePrd": "docs/cart.md""#);
    world.write("prd.json", format!("\u{feff}{}", with_source.replace('\n', "\r\n")));
    world.write("docs/cart.md", "Carts expire at midnight.");
    run(&world, &[]).run().success();
    assert_eq!(passing(&world).len(), 4);
    assert!(world.model.last_request().text().contains("Carts expire at midnight."));
}

#[test]
fn resume_goes_on_with_the_loop_under_its_flags_and_checks() {
    let world = with_cart(World::new());
    let flags = ["--iterations", "2", "--commit", "--verify", "echo >> ../tmp/checked"];
    let id = run(&world, &flags).run().exits(1).result()["id"].clone();
    let output = world.codexa(&["resume", "--json"]).run().success();
    assert_eq!(stories_with(&output, "passed"), ["CART-4"]);
    assert_eq!((&output.result()["id"], world.read("../tmp/checked").len()), (&id, 4));
    world.codexa(&["status"]).run().success().says("on the files as they are now");
    assert_eq!(world.git(&["log", "-1", "--format=%s"]), "CART-4: Print a receipt\n");
    world.codexa(&["check", "ledger"]).run().success();
}

#[test]
fn a_test_deleted_before_a_kill_is_not_forgotten() {
    let world = with_cart(World::new());
    world.write("tests/total_test.sh", "exit 1\n");
    world.model.when("Story CART-3", "run rm tests/total_test.sh ;; stall");
    let mut first = run(&world, &["--verify", ALL_TESTS]).spawn();
    wait_until("the deletion", || world.model.request_count() == 2);
    first.signal(Signal::KILL);
    first.wait();

    world.model.when("Story CART-3", DONE);
    run(&world, &["--verify", ALL_TESTS]).run().exits(5).says("tests/total_test.sh");
    for _ in 0..2 {
        world.codexa(&["resume"]).run().exits(5).says("tests/total_test.sh");
    }
    run(&world, &["--verify", ALL_TESTS]).run().exits(5);
    world.codexa(&["verify", "--accept"]).run().success();
    run(&world, &["--verify", ALL_TESTS]).run().success();
}

#[test]
fn a_detached_loop_can_be_followed() {
    let world = with_cart(World::new());
    assert_eq!(run(&world, &["--detach"]).run().success().json()["outcome"], "running");
    let followed = world.codexa(&["attach"]).run().success();
    followed.warns("story passed: CART-4").warns("4 of 4 stories pass");
}

#[test]
fn another_list_in_the_same_file_starts_with_no_notes() {
    let world = with_cart(World::new());
    world.write(".ralph-tui/progress.md", "## Codebase Patterns\n- use cents\n");
    let other = world.read("prd.json").replace("Shopping cart", "Wish list");
    run(&world, &[]).run().success();
    assert!(world.model.last_request().text().contains("- use cents"));
    world.write("prd.json", other);
    run(&world, &["--iterations", "1"]).run().exits(1);
    assert!(!world.model.last_request().text().contains("(passed)"));
}

#[test]
fn a_missing_agent_stops_the_loop_and_a_prompt_beside_the_list_is_refused() {
    let world = with_cart(World::new());
    let output = run_cart(&world, &["--agent", "claude"]).run().exits(3);
    assert_eq!(stories_with(&output, "stopped"), ["CART-3"]);
    run(&world, &["and more"]).run().exits(2);
    world.codexa(&["run", "--no-commit", "hello"]).run().exits(2);
}

#[test]
fn a_kill_at_many_points_leaves_a_list_that_can_be_finished() {
    // An answer comes in more or fewer deltas from run to run.
    let steps = |stdout: &str| stdout.lines().filter(|line| !line.contains("text_delta")).count();
    let total = steps(&run(&with_cart(World::new()), &[]).run().success().stdout);
    for seen in (1..total).step_by(3) {
        let world = with_cart(World::new());
        let mut first = run(&world, &[]).spawn();
        wait_until("that many events", || steps(&first.stdout()) >= seen);
        first.signal(Signal::KILL);
        first.wait();
        let done = passing(&world).len();
        let output = run(&world, &[]).run().success();
        assert_eq!(done + stories_with(&output, "passed").len(), 4, "after {seen}");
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
