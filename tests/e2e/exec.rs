//! `codexa exec`, pipes and exit codes.

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::conformance::fields;
use crate::shell::last_prompt;
use crate::support::command::Cmd;
use crate::support::{Signal, World, wait_until};

pub fn exec(world: &World) -> Cmd {
    world.codexa(&["exec", "--provider", "local"])
}

#[test]
fn stdout_is_the_answer_as_written_and_stderr_the_activity() {
    let world = World::new();
    let output = exec(&world)
        .args(&["-o", "last.md", "--timing", r"@@ run echo tool ;; say # Title\n\n**a**	b"])
        .run()
        .success();
    assert_eq!(output.stdout, "# Title\n\n**a**\tb\n");
    assert_eq!(world.read("last.md"), "# Title\n\n**a**\tb");
    output.warns("run: echo tool").warns("[codexa exec timing] phase=first_stdout elapsed_ms=");
}

#[test]
fn the_prompt_comes_from_words_a_flag_or_stdin() {
    let world = World::new();
    for (args, stdin) in [
        (&["two", "words"][..], ""),
        (&["--prompt", "two words"], ""),
        (&["-"], "two words\n"),
        (&[], "\u{feff}two words\r\n"),
    ] {
        exec(&world).args(args).stdin(stdin).run().success();
        assert_eq!(last_prompt(&world), "two words");
    }
    world.codexa(&["--provider", "local", "explain"]).stdin("/quit\n!touch x\n").run().success();
    assert!(
        last_prompt(&world).contains("/quit\n!touch x")
            && last_prompt(&world).ends_with("explain")
            && !world.exists("x")
    );
    exec(&world)
        .args(&["--codexa-prompt-policy", "wrapped", "--mode", "suggest", "task"])
        .run()
        .success();
    assert!(
        last_prompt(&world).contains("change nothing") && last_prompt(&world).ends_with("task")
    );
}

#[test]
fn bad_usage_and_input_exit_2_before_any_turn() {
    let world = World::new();
    let huge = "x".repeat((4 << 20) + 1);
    for (args, stdin, says) in [
        (&[][..], "", "no prompt"),
        (&["--modle", "m", "hi"], "", "--modle"),
        (&["hi", "--prompt", "hi"], "", "cannot be used with"),
        (&["--mode", "wild", "hi"], "", "auto-edit"),
        (&["--cd", "absent", "hi"], "", "absent is not a folder"),
        (&["--fallback", "nobody", "hi"], "", "no provider named nobody"),
        (&["--resume", "abc", "hi"], "", "codexa sessions"),
        (&["-o", "absent/out", "hi"], "", "absent is not a folder"),
        (&["-i", "README.md", "hi"], "", "not a PNG"),
        (&["hi"], &huge, "limit of 4 MiB"),
        (&["hi"], "a\0b", "binary"),
    ] {
        assert_eq!(exec(&world).args(args).stdin(stdin).run().exits(2).warns(says).stdout, "");
        let error = exec(&world)
            .args(&["--json"])
            .args(args)
            .stdin(stdin)
            .run()
            .exits(2)
            .json_lines()
            .remove(0);
        assert!(
            error["type"] == "error" && error["code"].is_string() && error["hint"].is_string(),
            "{error}"
        );
    }
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn a_silent_stdin_gets_a_notice_and_no_child_inherits_it() {
    let world = World::new();
    let mut waiting = exec(&world).args(&["hi"]).open_stdin().spawn();
    waiting.wait_for_stderr("--no-stdin");
    waiting.write("late context");
    waiting.close_stdin();
    waiting.wait().success();
    assert!(last_prompt(&world).contains("late context"));
    exec(&world)
        .args(&["--no-stdin", "@@ run cat ;; say over"])
        .open_stdin()
        .spawn()
        .wait()
        .success()
        .says("over");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_closed_pipe_exits_141_and_a_slow_reader_gets_every_byte() {
    let world = World::with_agents();
    let output =
        world.sh("{ codexa exec --json '@@ stream 9000 20'; echo $? >&2; } | head -1").run();
    assert_eq!(output.stderr, "141\n");
    world.wait_until_gone("");
    world.sh("mkfifo ../pipe").run().success();
    let reader = "until test -e ../read; do sleep 0.05; done; cat";
    let slow = world
        .sh(&format!("codexa exec '@@ lines 12000 0' > ../pipe & {{ {reader}; }} < ../pipe; wait"))
        .spawn();
    let pipe = std::fs::File::options().write(true).open(world.path("../pipe")).unwrap();
    wait_until("the pipe to fill", || {
        poll(&mut [PollFd::new(&pipe, PollFlags::OUT)], Some(&Timespec::default())) == Ok(0)
    });
    drop(pipe);
    world.write("../read", "");
    let output = slow.wait();
    assert_eq!(
        output.stdout.trim_end().lines().collect::<Vec<_>>(),
        (1..=12000).map(|n| format!("line {n}.")).collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_interrupt_or_a_timeout_ends_the_command_tree() {
    let world = World::with_agents();
    let prompt = "@@ run sh -c 'sleep $((900 + 1)) & sleep $((900 + 2))'";
    let mut turn = world.codexa(&["exec", "--json", "--yolo", prompt]).spawn();
    world.wait_until_running("sleep 902");
    turn.signal(Signal::INT);
    assert_eq!(turn.wait().exits(130).result()["outcome"], "cancelled");
    world.wait_until_gone("");
    let output = world.codexa(&["exec", "--json", "--timeout", "2", "@@ stall"]).run().exits(124);
    assert_eq!(output.result()["outcome"], "timed_out");
    world.wait_until_gone("");
}

#[test]
fn a_file_gets_only_finished_messages() {
    let world = World::new();
    world
        .sh("codexa exec --provider local '@@ cut half an answer' > out.txt")
        .run()
        .exits(1)
        .warns("abandoned");
    assert_eq!(world.read("out.txt"), "");
    let output = exec(&world).args(&["--json", "@@ cut half an answer"]).run().exits(1);
    assert!(
        !fields(&output, "message_abandoned", "reason").is_empty()
            && fields(&output, "message", "text").is_empty()
    );
}

#[test]
fn an_empty_turn_is_tried_once_more() {
    let world = World::new();
    world.model.otherwise("empty");
    exec(&world).args(&["hi"]).run().exits(1).warns("twice with no answer");
    assert_eq!(world.model.request_count(), 2);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_ephemeral_turn_saves_nothing() {
    let world = World::with_agents();
    world
        .codexa(&["exec", "--ephemeral", "@@ run touch a ;; say over"])
        .run()
        .success()
        .says("over");
    assert!(!world.data.exists() && !world.home.join(".codex/sessions").exists());
}

#[test]
fn context_that_was_refused_does_not_come_back_with_a_resume() {
    let world = World::new();
    exec(&world)
        .args(&["with a prompt"])
        .stdin("x".repeat((4 << 20) - 5))
        .run()
        .exits(2)
        .warns("4 MiB");
    exec(&world).args(&["--continue", "again"]).run().success();
    assert_eq!(last_prompt(&world), "again");
}

#[test]
fn a_secret_from_the_environment_is_masked_in_tool_activity() {
    let world = World::new();
    let output = exec(&world)
        .env("DEPLOY_TOKEN", "Zq81-kx02")
        .args(&["@@ run echo got $DEPLOY_TOKEN"])
        .run();
    assert!(!output.success().warns("got [redacted]").stderr.contains("Zq81"));
}
