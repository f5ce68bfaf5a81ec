//! Agents that are missing or broken. Stand-ins show the faults that a real one cannot be made to.

use crate::support::pty::CTRL_C;
use crate::support::{World, wait_until};

fn world_with_no_agent() -> World {
    let world = World::new();
    world.write(
        world.workspace_data().join("providers.json"),
        r#"{"providers": {"local": {"enabled": false}}}"#,
    );
    world
}

fn install_codex(world: &World, script: &str) {
    world.install(
        "codex",
        &format!(
            "[ \"$1\" = --version ] && exec echo codex-cli 9.9.9\necho \"$*\" >> ../calls\n{script}"
        ),
    );
}

#[test]
fn an_agent_that_exits_0_in_silence_is_a_failure_with_its_stderr() {
    let world = World::new();
    install_codex(&world, "printf 'no \\033[2Jlicence\\n' >&2");
    let output =
        world.codexa(&["exec", "--provider", "codex", "hi"]).run().exits(3).warns("no licence");
    assert_eq!(output.stdout, "");
}

#[test]
fn a_rejected_flag_shows_the_version_and_is_not_tried_without() {
    let world = World::new();
    install_codex(&world, "echo \"error: unexpected argument 'app-server'\" >&2; exit 2");
    world
        .codexa(&["exec", "hi"])
        .run()
        .exits(3)
        .warns("codex-cli 9.9.9")
        .warns("unexpected argument")
        .warns("npm install -g @openai/codex");
    assert!(world.read("../calls").lines().all(|call| call == "app-server"));
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn a_line_past_the_limit_ends_the_turn_with_a_message() {
    let world = World::new();
    install_codex(&world, "head -c 70000000 /dev/zero | tr '\\0' x; sleep 600");
    world.codexa(&["exec", "--provider", "codex", "hi"]).run().exits(1).warns("64 MiB");
    world.wait_until_gone("");
}

#[test]
fn with_no_agent_and_no_terminal_it_prints_the_commands() {
    let world = world_with_no_agent();
    for args in [&["exec", "hi"][..], &[]] {
        let output = world.codexa(args).env_remove("CODEXA_LOCAL_BASE_URL").run().exits(3);
        output
            .warns("claude: ")
            .warns("vibe: ")
            .warns("npm install -g @openai/codex")
            .warns("codex login");
    }
    let missing = world.codexa(&["exec", "hi"]).env("CODEX_EXECUTABLE", "/absent/codex").run();
    missing.exits(3).warns("CODEX_EXECUTABLE names /absent/codex");
}

#[test]
fn the_first_start_installs_nothing_until_the_user_agrees() {
    let world = world_with_no_agent();
    world.install("npm", "echo \"$*\" > \"$HOME/npm-ran\"; exit 9");
    for (answer, result) in [("", "Nothing was run"), ("y", "exited with status 9")] {
        assert!(!world.home.join("npm-ran").exists());
        let mut shell = world.codexa(&["-c", "codexa.update_check=false"]).term("dumb").pty();
        shell.wait_for("[y/N]");
        shell.send_line(answer);
        shell.wait_for(result);
    }
    assert_eq!(world.read(world.home.join("npm-ran")), "install -g @openai/codex\n");
}

#[test]
fn the_banner_names_no_agent_when_there_is_none() {
    let world = world_with_no_agent();
    world.install("npm", "exit 9");
    let mut shell = world.codexa(&["-c", "codexa.update_check=false"]).term("dumb").pty();
    shell.wait_for("[y/N]");
    let shown = shell.text();
    let banner = shown.lines().find(|line| line.starts_with("Codexa ")).unwrap();
    assert!(!banner.contains("| codex |"), "{banner}");
    assert_eq!(banner.split(" | ").count(), 3, "{banner}");
}

#[test]
fn a_stalled_agent_ends_the_turn_and_the_conversation_survives() {
    let world = World::new();
    let shell = world.codexa(&["--script", "--provider", "local", "-c", "codexa.stall_timeout=2"]);
    shell
        .stdin("@@ hex 7a65627261\n@@ stall\n@@ count z[e]bra\n")
        .run()
        .exits(1)
        .warns("has sent nothing for")
        .says("count=1");
}

/// Plays an app-server that runs `on_turn` once a turn has started, and accepts every other request.
fn install_app_server(world: &World, on_turn: &str) {
    let script = r#"notify() { echo "{\"method\": \"$1\", \"params\": $2}"; }
        while read -r line; do
            echo "$line" >> ../received
            id=${line#*:}
            reply() { echo "{\"id\": ${id%%,*}, \"result\": $1}"; }
            case "$line" in
                *account/read*) reply '{"requiresOpenaiAuth": false}' ;;
                *thread/start*) reply '{"thread": {"id": "T"}, "model": "big"}' ;;
                *turn/start*) notify turn/started '{"turn": {"id": "U"}}'; ON_TURN ;;
                *turn/steer*) notify turn/completed '{"turn": {"id": "U"}}'
                    echo "{\"id\": ${id%%,*}, \"error\": {\"message\": \"no active turn to steer\"}}" ;;
                *turn/interrupt*) notify turn/completed '{"turn": {"id": "U", "status": "interrupted"}}' ;;
                *'"error"'*) notify turn/completed '{"turn": 7}' ;;
                *) reply '{}' ;;
            esac
        done"#;
    install_codex(world, &script.replace("ON_TURN", on_turn));
}

/// The real Codex does this only if the interrupt lands within a few milliseconds of the command's start.
#[test]
fn a_command_that_codex_loses_track_of_ends_with_the_interrupt() {
    let world = World::new();
    let call = r#"{"item": {"type": "function_call", "call_id": "1", "name": "exec_command", "arguments": "{\"cmd\": \"nap\"}"}}"#;
    let start = format!("notify rawResponseItem/completed '{call}'; sleep 973 > /dev/null & true");
    install_app_server(&world, &start);
    let mut shell = world.codexa(&["--provider", "codex"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("hi");
    wait_until("the command", || world.processes().iter().any(|one| one.command == "sleep 973"));
    shell.send(CTRL_C);
    shell.wait_for("run: nap");
    shell.wait_for_prompt();
    world.wait_until_gone("sleep 973");
}

#[test]
fn an_unreadable_request_gets_a_reply_and_an_unreadable_end_fails_the_turn() {
    let world = World::new();
    let request =
        r#"{"id": 0, "method": "item/fileChange/requestApproval", "params": {"itemId": []}}"#;
    install_app_server(&world, &format!("echo '{request}'"));
    let output = world.codexa(&["exec", "--provider", "codex", "hi"]).run().exits(1);
    output.warns("`item/fileChange/requestApproval` message").warns("`turn/completed` message");
    assert!(world.read("../received").contains(r#"{"id":0,"error":{"code":-32602"#));
}

#[test]
fn a_rerouted_turn_is_logged_under_the_model_that_answered() {
    let world = World::new();
    let turn = r#"notify model/rerouted '{"fromModel": "big", "toModel": "small"}'
        notify item/completed '{"item": {"type": "agentMessage", "text": "hello"}}'
        notify turn/completed '{"turn": {"id": "U"}}'"#;
    install_app_server(&world, turn);
    let output = world.codexa(&["exec", "--json", "--provider", "codex", "hi"]).run().success();
    let output = output.says("switched from big to small");
    assert_eq!(crate::conformance::fields(&output, "turn_finished", "model"), ["small"]);
}

#[test]
fn a_line_that_is_no_message_is_reported_and_the_turn_goes_on() {
    let world = World::new();
    let turn = r#"echo a newer version is out
        notify item/completed '{"item": {"type": "agentMessage", "text": "hello"}}'
        notify turn/completed '{"turn": {"id": "U"}}'"#;
    install_app_server(&world, turn);
    let output = world.codexa(&["exec", "--provider", "codex", "hi"]).run().success();
    assert_eq!(output.warns("a newer version is out").stdout, "hello\n");
}

#[test]
fn steering_that_comes_just_as_codexs_turn_ends_starts_another() {
    let world = World::new();
    install_app_server(
        &world,
        r#"notify item/agentMessage/delta '{"itemId": "1", "delta": "half\\n"}'"#,
    );
    let mut shell = world.codexa(&["--provider", "codex"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("hi");
    shell.wait_for("half");
    shell.send_line("/steer use tabs");
    wait_until("a turn for the steering", || {
        let received = world.read("../received");
        received.lines().any(|line| line.contains("turn/start") && line.contains("use tabs"))
    });
}
