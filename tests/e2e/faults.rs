//! Agents that are missing or broken. Stand-ins show the faults that a real one cannot be made to.

use crate::support::World;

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
    let world = World::new();
    world.write(
        world.workspace_data().join("providers.json"),
        r#"{"providers": {"local": {"enabled": false}}}"#,
    );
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
    let world = World::new();
    world.write(
        world.workspace_data().join("providers.json"),
        r#"{"providers": {"local": {"enabled": false}}}"#,
    );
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
