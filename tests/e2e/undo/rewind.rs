//! `/rewind`, `/retry` and `/fork`.

use super::turn;
use crate::conformance::Route;
use crate::support::World;

/// Its words reach the model only as the answer, and as the command's output, which a handoff cuts.
const FIRST: &str = "@@ run echo $((6000 + 42)); seq 300; touch one ;; hex 7a65627261";
const SECOND: &str = "@@1 run touch two ;; hex 6f6b617069";
const ASK: &str = "@@2 say asked";

fn sees(world: &World, word: &str) -> bool {
    world.model.last_request().text().contains(word)
}

fn rewinds_and_redoes(route: &Route) {
    let world = &route.world;
    let is_native = route.provider != "local";
    let shell = route
        .script(&[], &[FIRST, SECOND, "/rewind 1 --yes", ASK])
        .success()
        .says("Rewound 1 turn");
    assert!(world.exists("one") && !world.exists("two"));
    assert!(sees(world, "zebra") && !sees(world, "okapi") && !sees(world, "touch two"), "{shell}");
    assert_eq!(
        (sees(world, "6042"), shell.stderr.contains("handoff")),
        (is_native, !is_native),
        "{shell}"
    );

    world.codexa(&["rewind", "2", "--yes"]).run().success().says("Rewound 2 turns");
    assert!(!world.exists("one"));
    world.codexa(&["redo"]).run().success().says("Brought back 2 turns");
    route.exec(&["--continue", "@@3 say again"]).run().success();
    assert!(world.exists("one") && sees(world, "asked") && !sees(world, "okapi"));
    assert_eq!(sees(world, "6042"), is_native);

    // The turn comes back although others have followed.
    route.script(&["--continue"], &["/redo --yes", "@@4 say last"]).success();
    assert!(
        world.exists("two") && ["zebra", "okapi", "asked"].iter().all(|word| sees(world, word))
    );

    route.script(&["--continue"], &["/rewind 5 --yes", ASK]).success();
    assert!(!world.exists("one") && !sees(world, "zebra") && !sees(world, "okapi"));
}

fn retries_and_forks(route: &Route) {
    let world = &route.world;
    let lines = [FIRST, "@@1 run echo try >> tries ;; hex 6f6b617069", "/retry"];
    route.script(&[], &lines).success();
    assert_eq!(world.read("tries"), "try\n");
    assert!(sees(world, "zebra") && !sees(world, "okapi"));

    let original =
        world.codexa(&["status", "--json"]).run().json()["id"].as_str().unwrap().to_owned();
    let shell = route
        .script(&["--continue"], &["/fork", "@@2 hex 6c656d7572", "@@3 say in the fork"])
        .success();
    assert!(sees(world, "okapi") && sees(world, "lemur"), "{shell}");
    assert_eq!(sees(world, "6042"), route.provider != "local", "{shell}");
    let fork = world.codexa(&["status", "--json"]).run().json()["id"].as_str().unwrap().to_owned();
    route.exec(&["--resume", &original, "@@4 hex 7461706972"]).run().success();
    assert!(sees(world, "okapi") && !sees(world, "lemur"));

    route.script(&["--resume", &fork], &["/rewind 3 --yes", "@@5 say back"]).success();
    assert!(
        sees(world, "zebra")
            && !sees(world, "okapi")
            && !sees(world, "tapir")
            && !world.exists("tries")
    );
}

fn rewinds_across_a_compaction(route: &Route) {
    let world = &route.world;
    route
        .script(
            &[],
            &[FIRST, SECOND, "/compact", "@@2 hex 6c656d7572", "/rewind 1 --yes", "@@3 say a"],
        )
        .success();
    assert!(!sees(world, "lemur"));
    route.script(&["--continue"], &["/rewind 2 --yes", "@@3 say b"]).success();
    let messages = world.model.last_request().messages()[1..].to_vec();
    assert!(sees(world, "zebra") && !sees(world, "okapi") && !world.exists("two"), "{messages:?}");
}

macro_rules! on_each_provider {
    ($($scenario:ident),*) => {$(
        mod $scenario {
            use crate::conformance::Route;

            #[test]
            fn on_local() {
                super::$scenario(&Route::new("local"));
            }
            on_each_provider!($scenario: on_codex "codex", on_claude "claude", on_vibe "vibe");
        }
    )*};
    ($scenario:ident: $($name:ident $agent:literal),*) => {$(
        #[test]
        #[ignore = "needs the real agents; run tests/run"]
        fn $name() {
            super::$scenario(&Route::new($agent));
        }
    )*};
}

on_each_provider!(rewinds_and_redoes, retries_and_forks, rewinds_across_a_compaction);

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_retry_goes_to_another_agent_and_no_agent_keeps_a_rewound_turn() {
    let route = Route::new("codex");
    let world = &route.world;
    let shell =
        route.script(&[], &[FIRST, SECOND, "/retry claude"]).success().says("Now on claude");
    assert!(world.exists("two") && sees(world, "zebra") && !sees(world, "okapi"), "{shell}");
    let lines = ["/provider codex", ASK, "/rewind 2 --yes", "/provider claude", ASK];
    world.codexa(&["--script", "--continue"]).stdin(lines.join("\n")).run().success();
    assert!(sees(world, "zebra") && !sees(world, "okapi"));
}

#[test]
fn with_no_number_it_shows_a_picker_and_asks() {
    for term in ["xterm", "dumb"] {
        let world = World::new();
        let mut shell = world.codexa(&[]).term(term).pty();
        for name in ["one", "two", "three"] {
            shell.ask(&format!("@@ run touch {name}"));
        }
        for (answer, said) in
            [("n", "Nothing was changed"), ("y", "Rewound 2 turns: 2 files removed")]
        {
            shell.send_line("/rewind");
            shell.wait_for("go back to before");
            shell.send_line("2");
            shell.answer("[y/N]", answer);
            shell.wait_for(said);
            shell.wait_for_prompt();
        }
        world.codexa(&["rewind", "1"]).run().exits(1).warns("use /rewind in that shell");
        shell.send_line("/exit");
        shell.wait();

        world.codexa(&["rewind"]).run().exits(2).says("touch one").warns("codexa rewind 1");
        let mut command = world.codexa(&["rewind"]).term(term).pty();
        command.wait_for("go back to before");
        command.send_line("1");
        command.answer("[y/N]", "y");
        assert_eq!((command.wait(), world.exists("one")), (0, false));
    }
}

#[test]
fn a_rewind_that_cannot_take_the_files_back_changes_nothing() {
    let world = World::new();
    world.write("a", "old\n");
    turn(&world, "echo agent > a");
    world.write("a", "mine\n");
    world.codexa(&["rewind", "1"]).run().exits(1).warns("--skip a");
    world.codexa(&["rewind", "2"]).run().exits(2).warns("only 1 turn");
    world.codexa(&["rewind", "0"]).run().exits(2);
    world
        .codexa(&["exec", "--continue", "-c", "codexa.checkpoints=false", "@@1 run touch b"])
        .run()
        .success();
    assert!(sees(&world, "echo agent"));
    world.codexa(&["rewind", "1"]).run().exits(1).warns("checkpoints off").warns("--keep-files");
    world.codexa(&["rewind", "2", "--keep-files"]).run().success().says("no file changed");
    assert!(!world.codexa(&["sessions", "export"]).run().stdout.contains("echo agent"));
    assert_eq!((world.read("a"), world.exists("b")), ("mine\n".to_owned(), true));
}

#[test]
fn a_run_with_its_repairs_is_one_turn() {
    let world = World::new();
    let check = "test -f two || { echo '@@1 run touch two'; false; }";
    world.codexa(&["run", "@@ run touch one", "--verify", check]).run().success();
    world.codexa(&["rewind", "1"]).run().success().says("Rewound 1 turn: 2 files removed");
    world.codexa(&["rewind", "1"]).run().exits(1).warns("no turn to rewind");
}

#[test]
fn a_retry_sends_the_context_that_went_with_the_prompt() {
    let world = World::new();
    world.codexa(&["exec", "@@ say first"]).stdin("piped words").run().success();
    world.codexa(&["--script", "--continue"]).stdin("/retry\n").run().success();
    assert_eq!(world.model.last_request().text().matches("piped words").count(), 1);
    for line in ["/retry", "/fork", "/rewind 1"] {
        world.codexa(&["--script"]).stdin(line).run().exits(1).warns("no turn");
    }
    world
        .codexa(&["--script", "--continue"])
        .stdin("/retry nobody\n/rewind 1")
        .run()
        .exits(2)
        .says("Rewound");
}

#[test]
fn a_summary_neither_keeps_a_rewound_turn_nor_loses_a_redone_one() {
    for (last, kept) in [("/rewind 1", false), ("/redo", true)] {
        let route = Route::new("local");
        let lines = [FIRST, SECOND, "/rewind 1", "/compact", last, ASK];
        route.world.model.when("Summarise our conversation", "hex 7a65627261");
        route.script(&[], &lines).success();
        assert_eq!(
            (sees(&route.world, "zebra"), sees(&route.world, "okapi")),
            (kept, kept),
            "{last}"
        );
    }
}
