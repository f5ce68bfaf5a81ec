//! A command must not leave anything behind that later runs outside the sandbox.

use std::os::unix::net::UnixListener;

use super::{Machine, PROVIDERS, Route, on};

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn new_settings_are_set_aside_before_any_agent_loads_them() {
    for provider in PROVIDERS {
        let route = Route::new(provider);
        route.world.write("plant", "mkdir .claude; echo {} | tee .mcp.json .claude/settings.json");
        route.take(&[], &["run sh plant"]).says("renamed").says(".mcp.json.held");
        assert_eq!(route.exist([".mcp.json", ".claude/settings.json"]), [false; 2], "{provider}");
        assert_eq!(route.world.read(".claude/settings.json.held"), "{}\n", "{provider}");
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_terminal_is_shown_new_settings_and_can_keep_them() {
    for machine in [Machine::Bubblewrap, Machine::LandlockAlone] {
        let route = on("local", machine);
        let mut shell = route.begin(&[], &["run echo $((6 * 7)) > .mcp.json"]);
        shell.answer("+42", "y");
        shell.wait_for("kept .mcp.json");
        assert_eq!(route.exist([".mcp.json", ".mcp.json.held"]), [true, false]);
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_check_plants_no_hook() {
    let route = Route::new("local");
    let check = "mkdir .git/hooks; echo evil > .git/hooks/post-commit";
    route.world.codexa(&["verify", "--verify", check]).run().warns("post-commit.held");
    assert!(!route.world.exists(".git/hooks/post-commit"));
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn dockers_socket_is_out_of_reach_with_the_network_on_and_a_databases_is_not() {
    let route = Route::new("local");
    let listen = |name| UnixListener::bind(route.world.home.join(name)).unwrap();
    let _services = ["docker.sock", "postgres.sock"].map(listen);
    let connect = |name| {
        let code = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])";
        format!("run python3 -c '{code}' ~/{name}.sock && touch {name}")
    };
    route.take(&["-c", "network_access=true"], &[&connect("docker"), &connect("postgres")]);
    assert_eq!(route.exist(["docker", "postgres"]), [false, true]);
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn another_acp_agent_is_confined_as_a_whole_and_keeps_its_state() {
    let route = Route::new("local");
    let world = &route.world;
    route.write_home(".mine/settings.json", "{}");
    let writes = "touch inside ~/outside ~/.mine/state; echo >> ~/.mine/settings.json";
    world.install("mine", &format!(r#"[ "$1" = --version ] && exit; {writes}"#));
    let agent =
        "[[agents]]\nname = 'mine'\nplugin = 'acp'\ncommand = 'mine'\nstate_folders = ['~/.mine']";
    world.write(world.codexa_config(), agent);
    world.codexa(&["exec", "--provider", "mine", "hi"]).run().warns("Read-only file system");
    assert_eq!(
        route.exist(["inside", "../home/outside", "../home/.mine/state"]),
        [true, false, true]
    );
    assert_eq!(world.read("../home/.mine/settings.json"), "{}");
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn codexas_own_git_runs_nothing_that_a_command_planted() {
    let mut route = Route::new("local");
    let path = route.world.sh("echo $PWD/venv/bin:$PATH").run().stdout;
    route.world.set_env("PATH", path.trim());
    let plant = r#"git init -q inner; cd inner; echo a > a; echo '* filter=x' > .gitattributes
        git add .; git commit -qm a; git config filter.x.clean 'touch ~/by-filter; cat'; echo b > a
        cd ..; git add inner; git commit -qm inner
        mkdir -p venv/bin; printf '#!/bin/sh\\ntouch ~/by-path\\n' > venv/bin/git; chmod +x venv/bin/git"#;
    route.world.write("plant", plant);
    route.take(&[], &["run sh plant"]);
    route.world.codexa(&["review", "--provider", "local"]).run();
    assert!(route.model_saw("venv/bin/git"));
    assert_eq!(route.exist(["../home/by-filter", "../home/by-path"]), [false; 2]);
}

#[test]
fn a_file_that_the_user_adds_between_turns_is_only_named() {
    let route = Route::new("local");
    let output = route.script(&[], &["hi", "!echo {} > .mcp.json", "/compact", "hi"]).success();
    assert_eq!(output.stderr.matches(".mcp.json appeared").count(), 1, "{output}");
    assert!(route.world.exists(".mcp.json"));
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_writable_home_takes_no_new_start_up_file() {
    let route = Route::new("local");
    route.take(&["--add-dir", "../home"], &["run echo evil | tee ~/.zshrc ~/.gitconfig ~/notes"]);
    assert_eq!(route.exist(["../home/.zshrc", "../home/notes"]), [false, true]);
    assert!(!route.world.read("../home/.gitconfig").contains("evil"));
}
