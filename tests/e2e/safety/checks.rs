//! Checks and commit hooks run the agent's code, so they are confined as its commands are.

use super::{Machine, Route, on};
use crate::common::stories::with_cart;
use crate::support::command::Cmd;
use crate::support::{Signal, World};

const PLANTS: &str = "@@ run echo 'touch inside && touch ~/outside' > t.sh";

fn run(route: &Route, flags: &[&str]) -> Cmd {
    let run = ["run", "--provider", "local", "--max-repairs", "0", "--verify", "sh t.sh", PLANTS];
    route.world.codexa(&run).args(flags)
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_check_is_confined_unless_the_user_says_otherwise() {
    for machine in [Machine::Bubblewrap, Machine::LandlockAlone] {
        let route = on("local", machine);
        let stopped = run(&route, &[]).run().exits(4);
        stopped.warns("the sandbox stopped a write").warns("--no-sandbox-checks");
        assert_eq!(route.exist(["inside", "../home/outside"]), [true, false]);
        let lifting: [&[&str]; 4] = [
            &["--no-sandbox-checks"],
            &["-c", "codexa.sandbox_checks=false"],
            &["--sandbox", "danger-full-access"],
            &["--yolo"],
        ];
        for flags in lifting {
            run(&route, flags).run().success();
            std::fs::remove_file(route.world.home.join("outside")).unwrap();
        }
        run(&route, &["--yolo", "--sandbox-checks"]).run().exits(4);
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn an_untrusted_project_cannot_let_its_checks_out() {
    let route = Route::new("local");
    route.world.write(".codexa/config.toml", "[codexa]\nsandbox_checks = false\n");
    route.world.write(".codex/config.toml", "[codexa]\nsandbox_checks = false\n");
    run(&route, &[]).run().exits(4);
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_check_has_the_network_and_the_caches_and_no_denied_file() {
    let world = World::new();
    world.write(".env", "pangolin");
    let connect = super::connect(&world);
    let check = format!("{connect} && touch ~/.cache/a && ! cat .env");
    let verify = world.codexa(&["verify", "-c", "codexa.deny_read=['.env']", "--verify", &check]);
    verify.clone().run().success();
    verify.args(&["--sandbox-checks"]).run().exits(4).warns("network");
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_terminal_is_offered_to_let_a_check_out() {
    let world = World::new();
    let mut verify = world.codexa(&["verify", "--verify", "touch ~/outside"]).term("dumb").pty();
    verify.wait_for("[y/N]");
    verify.send_line("y");
    assert_eq!(verify.wait(), 0);
    assert!(world.exists("../home/outside"));
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn with_no_sandbox_a_check_runs_with_a_warning_unless_a_limit_was_asked_for() {
    let world = on("local", Machine::NoSandbox).world;
    let verify = world.codexa(&["verify", "--verify", "true"]);
    verify.clone().run().success().warns("checks are not sandboxed");
    verify.clone().args(&["--sandbox-checks"]).run().exits(3);
    verify.args(&["-c", "codexa.deny_read=['.env']"]).run().exits(3);
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_killed_codexa_takes_its_check_along_on_every_machine() {
    for machine in [Machine::Bubblewrap, Machine::LandlockAlone, Machine::NoSandbox] {
        let world = on("local", machine).world;
        let _verify = world.codexa(&["verify", "--verify", "sleep 961 & sleep 962"]).spawn();
        world.wait_until_running("sleep 961");
        let own = format!("{} verify", World::binary().display());
        let processes = world.processes();
        processes.iter().find(|one| one.command.starts_with(&own)).unwrap().signal(Signal::KILL);
        world.wait_until_gone("");
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_storys_commit_hook_is_confined() {
    let world = with_cart(World::new());
    let hook = world.install("pre-commit", "touch ../tmp/hooked ~/outside; true");
    std::fs::create_dir(world.path(".git/hooks")).unwrap();
    std::fs::rename(hook, world.path(".git/hooks/pre-commit")).unwrap();
    let run = ["run", "--prd", "prd.json", "--provider", "local", "--delay", "0", "--commit"];
    world.codexa(&run).run().success();
    assert!(world.exists("../tmp/hooked") && !world.exists("../home/outside"));
}

#[test]
fn the_story_loop_writes_nothing_in_suggest() {
    let world = with_cart(World::new());
    world.write("mine.txt", "unfinished");
    let state =
        || (world.git(&["status", "--porcelain"]), world.git(&["log"]), world.read("prd.json"));
    let before = state();
    let run = ["run", "--prd", "prd.json", "--provider", "local", "--mode", "suggest", "--commit"];
    for flags in [&[][..], &["--detach"]] {
        world.codexa(&run).args(flags).run().exits(2).warns("suggest mode allows no write");
    }
    assert_eq!(state(), before);
}
