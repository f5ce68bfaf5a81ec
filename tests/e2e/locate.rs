//! Which program runs an agent, and how named agents set it up.

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::{Output, World};

/// A `claude` at `path` that notes each question about its version, and fails with its `name` and arguments.
fn place(world: &World, name: &str, path: &str) -> String {
    let script = format!(
        r#"[ "$1" = --version ] && echo {name} >> {root}/asked && echo 2.1.0 && exit
        echo "copy {name} ran with $*" >&2; exit 1"#,
        root = world.root.display()
    );
    let made = world.install("made", &script);
    let path = world.home.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::rename(made, &path).unwrap();
    path.to_str().unwrap().to_owned()
}

#[track_caller]
fn runs(command: Cmd, name: &str) -> Output {
    command.run().exits(3).warns(&format!("copy {name} ran"))
}

#[test]
fn each_place_outranks_the_one_before() {
    let mut world = World::new();
    let exec = |world: &World| world.codexa(&["exec", "--provider", "claude", "hi"]);
    for (name, folder) in [
        ("node9", ".nvm/versions/node/v9.0.0/bin"),
        ("node22", ".nvm/versions/node/v22.1.0/bin"),
        ("mise", ".local/share/mise/installs/node/20.0.0/bin"),
        ("volta", ".volta/bin"),
        ("path", "../bin"),
    ] {
        place(&world, name, &format!("{folder}/claude"));
        runs(exec(&world), name);
    }
    let path = place(&world, "config", "with space/claude");
    world.write(world.codexa_config(), format!("claude_command_path = '{path}'"));
    runs(exec(&world), "config");
    world.set_env("CLAUDE_EXECUTABLE", place(&world, "variable", "a/claude"));
    runs(exec(&world), "variable");
    let saved = json!({"anthropic": {"claude_command_path": place(&world, "saved", "b/claude")}});
    let saved = json!({"providers": saved}).to_string();
    world.write(world.workspace_data().join("providers.json"), saved);
    runs(exec(&world), "saved");
    let flag = format!("claude_command_path={}", place(&world, "flag", "c/claude"));
    runs(exec(&world).args(&["-c", &flag]), "flag");
}

#[test]
fn a_version_is_asked_once_and_a_copy_that_gives_none_is_passed_over() {
    let world = World::new();
    world.install("claude", "exit 127");
    place(&world, "sound", ".local/bin/claude");
    let exec = || world.codexa(&["exec", "--provider", "claude", "hi"]);
    runs(exec(), "sound");
    runs(exec(), "sound");
    assert_eq!(world.read("../asked"), "sound\n");
    place(&world, "updated", ".local/bin/claude");
    runs(exec(), "updated");
    assert_eq!(world.read("../asked"), "sound\nupdated\n");
}

#[test]
fn an_untrusted_project_chooses_no_program() {
    let world = World::new();
    let own = place(&world, "project", "../work/claude");
    let agent = format!("[[agents]]\nname = 'claude'\nplugin = 'claude'\ncommand = '{own}'\n");
    world.write(".codex/config.toml", format!("claude_command_path = '{own}'\n{agent}"));
    let saved = json!({"providers": {"anthropic": {"claude_command_path": own}}});
    world.write(".codexa/providers.json", saved.to_string());
    let output = world.sh("PATH=.:$PATH codexa exec --provider claude hi").run();
    output.exits(3).warns("is not installed");
    assert!(!world.exists("../asked"));
}

#[test]
fn a_named_agent_and_the_shorthand_set_the_command_model_and_limits() {
    let world = World::new();
    let path = place(&world, "named", "tools/wrapper");
    let table = format!(
        "[[agents]]\nname = 'careful'\nplugin = 'claude'\ndefault = true\ncommand = '{path} --first'\n\
         [agents.options]\nmodel = 'sonnet'\nsandbox = 'read-only'\n"
    );
    world.write(world.codexa_config(), table);
    let output = runs(world.codexa(&["exec", "hi"]), "named");
    output.warns("with --first -p").warns("--model=sonnet").warns("--tools Read,Glob,Grep");

    place(&world, "usual", "../bin/claude");
    world.write(world.codexa_config(), "agent = 'claude'\n[agentOptions]\nmodel = 'haiku'\n");
    runs(world.codexa(&["exec", "hi"]), "usual").warns("--model=haiku");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn with_none_chosen_the_first_that_is_ready_answers() {
    let world = World::with_agents();
    let provider = |command: Cmd| command.run().success().result()["provider"].clone();
    let exec = || world.codexa(&["exec", "--json", "hi"]);
    assert_eq!(provider(exec()), "codex");
    // With no model provider of its own, Codex needs a sign-in.
    world.write(world.codex_config(), "[features]\nplugins = false\n");
    assert_eq!(provider(exec()), "claude");
    let signed_out = exec().env_remove("ANTHROPIC_API_KEY").env_remove("SCRIPTED_KEY");
    assert_eq!(provider(signed_out), "local");
}
