//! The home folder as a workspace, a renamed folder and a subfolder.

use super::{turn, undo};
use crate::common::answers::AGENTS;
use crate::common::stored::{json, run};
use crate::conformance::Route;
use crate::support::World;

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn in_the_home_folder_the_agents_own_state_is_left_out() {
    for agent in AGENTS {
        let route = Route::new(agent);
        let world = &route.world;
        route.exec(&["@@ run touch one"]).cwd(&world.home).run().success();
        route.exec(&["@@ run touch two"]).cwd(&world.home).run().success();
        for name in ["two", "one"] {
            let undone = world.codexa(&["undo", "--json"]).cwd(&world.home).run().success().json();
            assert_eq!(undone["changes"]["files"][0]["path"], name, "{agent}: {undone}");
            assert_eq!(undone["changes"]["file_count"], 1, "{agent}: {undone}");
        }
    }
}

#[test]
fn a_renamed_folder_keeps_its_sessions_memory_and_undo() {
    let world = World::new();
    world.write("old/a", "a");
    world.codexa(&["-C", "old", "memory", "add", "tabs, not spaces"]).run().success();
    world.codexa(&["-C", "old", "exec", "@@ run touch made"]).run().success();
    world.sh("mv old new && mkdir old").run().success();
    world.codexa(&["-C", "new", "memory", "list"]).run().success().says("tabs").warns("came along");
    world.codexa(&["-C", "new", "exec", "--continue", "@@1 say on"]).run().success();
    assert!(world.model.last_request().text().contains("touch made"));
    undo(&world, &["-C", "new"]).success();
    assert!(!world.exists("new/made"));
    world.codexa(&["-C", "old", "sessions"]).run().success().says("no session");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn after_a_rename_each_agent_works_in_the_new_folder() {
    for agent in AGENTS {
        let route = Route::new(agent);
        let world = &route.world;
        world.write("old/a", "a");
        route.exec(&["-C", "old", "@@ hex 7a65627261"]).run().success();
        world.sh("mv old new").run().success();
        route.exec(&["-C", "new", "--continue", "@@1 run touch made"]).run().success();
        assert!(
            world.exists("new/made") && world.model.last_request().text().contains("zebra"),
            "{agent}"
        );
    }
}

#[test]
fn a_subfolder_or_a_copy_is_told_where_the_data_is() {
    let world = World::new();
    world.write("sub/a", "a");
    turn(&world, "touch made");
    let flag = format!("--cd {}", world.path("sub").parent().unwrap().display());
    for command in [
        &["undo"][..],
        &["sessions"],
        &["memory", "list"],
        &["exec", "--continue", "hi"],
        &["diff"],
    ] {
        world.codexa(&["-C", "sub"]).args(command).run().warns(&flag);
    }
    let mut shell = world.codexa(&["-C", "sub"]).size(24, 400).pty();
    shell.wait_for(&flag);

    world.write("../tmp/first/a", "a");
    world.codexa(&["-C", "../tmp/first", "exec", "hi"]).run().success();
    world.sh("cd ../tmp && cp -r first second && rm -r first").run().success();
    world.codexa(&["-C", "../tmp/second", "sessions"]).run().success().warns("if this folder was");
}

#[test]
fn an_id_works_from_any_folder() {
    let world = World::new();
    let id = run(&world, "true", "@@ run touch made ;; say zebra", 0);
    let elsewhere = |args: &[&str]| world.codexa(args).args(&[&id]).cwd(&world.home).run();
    elsewhere(&["status"]).success().says("evidence  passed").warns("belongs to");
    for command in [&["events"][..], &["attach"], &["sessions", "show"], &["sessions", "export"]] {
        elsewhere(command).success().says("zebra");
    }
    elsewhere(&["diff"]).success().says("made");
    elsewhere(&["verify"]).success();
    elsewhere(&["exec", "@@1 run touch more", "--resume"]).success();
    assert!(world.exists("more"));
    elsewhere(&["undo"]).success();
    assert!(!world.exists("made") && !world.exists("more"));
    world.codexa(&["undo", &id[..4]]).cwd(&world.home).run().exits(2);
    elsewhere(&["sessions", "rm"]).success();
    world.codexa(&["status", &id]).run().exits(2);
}

#[test]
fn a_detached_run_can_be_cancelled_after_its_folder_is_renamed() {
    for from in ["new", "."] {
        let world = World::new();
        world.write("old/a", "a");
        let start = ["-C", "old", "run", "--detach", "@@ run sleep 981"];
        let id = json(&world, &start)["id"].as_str().unwrap().to_owned();
        world.wait_until_running("sleep 981");
        world.sh("mv old new").run().success();
        assert_eq!(json(&world, &["-C", from, "status", &id])["outcome"], "running");
        assert_eq!(json(&world, &["-C", from, "cancel", &id])["outcome"], "cancelled");
        world.wait_until_gone("");
        assert!(!world.exists("old"));
        assert_eq!(json(&world, &["-C", "new", "runs"])[0]["id"], id);
        assert_eq!(std::fs::read_dir(world.data.join("workspaces")).unwrap().count(), 1);
    }
}
