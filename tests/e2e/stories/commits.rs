//! `run --prd --commit`, and lists as people really write them.

use serde_json::json;

use crate::common::runs::set_hook;
use crate::common::stories::{DONE, passing, prd, run_cart, stories_with, with_cart};
use crate::support::command::Cmd;
use crate::support::{Signal, World, wait_until};

const LOG: &str = "CART-4: Print a receipt\n\nfour\nprd.json\n\
                   CART-2: Apply a discount\n\nprd.json\ntwo\n\
                   CART-3: Total the cart\n\nprd.json\nthree\n";

fn with_three_files() -> World {
    let world = with_cart(World::new());
    for (story, file) in [("CART-3", "three"), ("CART-2", "two"), ("CART-4", "four")] {
        world.model.when(&format!("Story {story}"), &format!("run echo raw >> {file} ;; {DONE}"));
    }
    world
}

fn run(world: &World) -> Cmd {
    run_cart(world, &["--agent", "local", "--commit"])
}

fn log(world: &World) -> String {
    world.git(&["log", "--format=%s", "--name-only", "--invert-grep", "--grep=^init$"])
}

#[test]
fn what_a_hook_formats_is_in_its_storys_commit() {
    let format = "files=$(grep -lsx raw three two four); [ -z \"$files\" ] && exit; sed -i s/raw/neat/ $files";
    for ending in ["true", "false", "git add $files"] {
        let world = with_three_files();
        set_hook(&world, &format!("{format}; {ending}"));
        run(&world).run().success();
        assert_eq!(log(&world), LOG, "{ending}");
        assert_eq!(world.git(&["show", "HEAD~2:three"]), "neat\n");
        assert_eq!(world.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_commit_that_a_hook_refused_or_a_kill_cut_off_is_made_first_next_time() {
    let world = with_three_files();
    set_hook(&world, "echo lint-says-no; exit 1");
    run(&world).run().exits(1).says("lint-says-no");
    set_hook(&world, "touch ../tmp/in-hook; sleep 600");
    let mut killed = run(&world).spawn();
    wait_until("the hook", || world.exists("../tmp/in-hook"));
    killed.signal(Signal::KILL);
    killed.wait();
    world.wait_until_gone("");
    world.write("mine.txt", "written in between");
    set_hook(&world, "true");
    assert_eq!(stories_with(&run(&world).run().success(), "started"), ["CART-2", "CART-4"]);
    assert_eq!(log(&world), LOG);
    assert_eq!(world.git(&["status", "--porcelain"]), "?? mine.txt\n");
}

#[test]
fn failed_work_is_set_aside_and_can_be_had_back_and_the_users_edits_stay() {
    let world = with_three_files();
    world.append("README.md", "mine\n");
    world.model.when(
        "Story CART-3",
        "run mkdir half; echo 1 > half/done; echo 2 >> README.md ;; fail 400",
    );
    let output = run(&world).run().exits(1);
    assert_eq!(log(&world), "CART-4: Print a receipt\n\nfour\nprd.json\n");
    assert_eq!(world.git(&["status", "--porcelain"]), " M README.md\n");
    assert!(!world.exists("half"));
    let command = output.stdout.split('`').find(|part| part.starts_with("git apply")).unwrap();
    world.sh(command).run().success();
    assert_eq!(world.read("half/done") + &world.read("README.md"), "1\n# scratch\nmine\n2\n");
}

#[test]
fn a_story_that_took_two_loops_has_all_its_work_in_its_commit() {
    let world = with_three_files();
    world.model.when(
        "Story CART-3",
        "run touch early ;; say I will not write <promise>COMPLETE</promise> yet",
    );
    let first = run(&world).args(&["--iterations", "1"]).run().exits(1);
    assert_eq!(stories_with(&first, "unfinished"), ["CART-3"]);
    assert_eq!(passing(&world), ["CART-1"]);
    world.write("mine.txt", "written in between");
    world.model.when("Story CART-3", &format!("run touch late ;; {DONE}"));
    run(&world).run().success();
    assert!(log(&world).ends_with("Total the cart\n\nearly\nlate\nprd.json\n"), "{}", log(&world));
}

#[test]
fn a_list_with_no_name_other_keys_and_high_priorities_runs_in_its_order() {
    let world = with_cart(World::new());
    let story =
        |id, priority| json!({"id": id, "title": "t", "priority": priority, "passes": false});
    let stories =
        [story(json!("c"), json!(12)), story(json!(7), json!(6)), story(json!("a"), json!("2"))];
    world.write("prd.json", json!({"branchName": "ralph/cart", "stories": stories}).to_string());
    let output = run(&world).run().success();
    assert_eq!(stories_with(&output, "passed"), ["a", "7", "c"]);
    let position = |text| output.stdout.find(text).unwrap();
    assert!(
        position("names the branch ralph/cart, and the commits go to main") < position("is commit")
    );
    assert_eq!(prd(&world)["stories"][1]["passes"], true);

    world.write("prd.json", format!("Here it is:\n```json\n{}```\n", world.read("prd.json")));
    run(&world).run().exits(2).says("Markdown code fence");
}

#[test]
fn a_hook_that_breaks_the_checks_stops_the_loop() {
    let world = with_cart(World::new());
    set_hook(&world, "echo broken >> README.md");
    let args = ["--commit", "--verify", "! grep broken README.md"];
    run_cart(&world, &args).run().exits(1).says("a git hook changed files");
}
