//! What on a command line is a command, a flag or a prompt, and the limits of a prompt.

use crate::exec::exec;
use crate::shell::last_prompt;
use crate::support::World;

#[test]
fn a_quoted_sentence_is_a_prompt_whatever_it_starts_with() {
    let world = World::new();
    for prompt in [
        "- fix the list",
        "--json output is broken",
        "-m is ignored",
        "--- a/file",
        "--tint=auto does nothing",
        "-src/a.rs is broken",
        "-修复列表",
    ] {
        for before in [&["exec"][..], &["run"], &["plan"], &[]] {
            let command = world.codexa(before).args(&[prompt, "--provider", "local", "--no-stdin"]);
            command.run().success();
            assert!(last_prompt(&world).ends_with(prompt), "{before:?} {prompt}");
        }
    }
    exec(&world)
        .args(&["--instructions=be brief", "-m", "scripted", "first", "- second part"])
        .run()
        .success();
    assert_eq!(last_prompt(&world), "first - second part");
    assert!(world.model.last_request().text().contains("be brief"));
    world.codexa(&["memory", "add", "- keep it short"]).run().success();
    exec(&world).args(&["--nonsense", "- a prompt"]).run().exits(2).warns("--nonsense");
}

#[test]
fn a_word_that_means_a_command_never_starts_a_turn() {
    let world = World::new();
    let codexa = |words: &[&str]| world.codexa(&["--provider", "local"]).args(words).run();
    assert_eq!(codexa(&["help"]).success().stdout, world.codexa(&["--help"]).run().stdout);
    codexa(&["help", "sessions", "prune"]).success().says("--older-than");
    codexa(&["version"]).success().says(env!("CARGO_PKG_VERSION"));
    codexa(&["login"]).exits(2).warns("/login");
    codexa(&["logout", "codex"]).exits(2).warns("/logout");
    codexa(&["auth", "login", "claude"]).exits(2).warns("codexa doctor");
    codexa(&["provider", "claude"]).exits(2).warns("--provider");
    codexa(&["mcp", "list"]).exits(2).warns("MCP servers");
    codexa(&["compact"]).exits(2).warns("/compact");
    for (words, meant) in [
        (&["stauts"][..], "status"),
        (&["Undo"], "undo"),
        (&["sesions", "show"], "sessions"),
        (&["hlep"], "help"),
        (&["upgrade"], "update"),
    ] {
        codexa(words).exits(2).warns(&format!("`codexa {meant}`")).warns("codexa exec");
    }
    codexa(&["help", "me", "with", "this"]).exits(2).warns("codexa exec");
    world.codexa(&["status", "of", "the", "build"]).run().exits(2).warns("codexa exec");
    assert_eq!(world.model.request_count(), 0);

    for words in [
        &["--", "stauts"][..],
        &["rename", "a", "to", "b"],
        &["login", "page", "is", "broken"],
        &["status of it"],
    ] {
        codexa(words).success();
        assert_eq!(last_prompt(&world), words.join(" ").trim_start_matches("-- "));
    }
}

#[test]
fn a_command_line_of_codexus_or_ralph_names_ours_and_starts_no_turn() {
    let world = World::new();
    world.write(world.codexa_config(), "[codexa]\nprovider = 'local'\n");
    for (line, hint) in [
        ("session status", "`codexa status`"),
        ("session checkpoint 'before the refactor'", "`codexa checkpoint LABEL`"),
        ("slop check --scope 'src/**' --gate", "`codexa check slop`"),
        ("--cwd . slop check", "`codexa --cd DIR`"),
        ("run --verify true --run-timeout-ms 500 task", "--timeout SECONDS"),
        ("run --prd prd.json --agent codex --headless", "`codexa run --prd FILE`"),
        ("app-server experiment --dry-run", "nothing like it"),
    ] {
        world.sh(&format!("codexa {line}")).run().exits(2).warns(hint);
    }
    let error = world.codexa(&["schema", "check", "--json"]).run().exits(2).json();
    assert_eq!(error["code"], "unknown_command");
    assert_eq!(world.model.request_count(), 0);

    for words in [&["slop check"][..], &["schema", "check", "is", "slow"]] {
        world.codexa(words).run().success();
        assert_eq!(last_prompt(&world), words.join(" "));
    }
}

#[test]
fn the_limit_on_images_counts_flags_and_mentions_together() {
    let world = World::new();
    let names: Vec<String> = (0..21).map(|number| format!("{number}.png")).collect();
    for name in &names {
        world.write(name, b"\x89PNG\r\n\x1a\n");
    }
    let with_flags = |count: usize| {
        let flags: Vec<&str> = names[..count].iter().flat_map(|name| ["-i", name]).collect();
        exec(&world).args(&flags)
    };
    with_flags(21).args(&["look"]).run().exits(2).warns("up to 20 images");
    with_flags(20).args(&["look at @20.png"]).run().exits(2).warns("up to 20 images");
    assert_eq!(world.model.request_count(), 0);
    with_flags(20).args(&["look at @0.png"]).run().success();
}

#[test]
fn stdin_that_is_not_utf8_gets_a_warning() {
    let world = World::new();
    exec(&world).stdin(b"caf\xe9").run().success().warns("not UTF-8");
    assert_eq!(last_prompt(&world), "caf\u{fffd}");
    world
        .codexa(&["--script", "--provider", "local"])
        .stdin(b"caf\xe9\n")
        .run()
        .success()
        .warns("not UTF-8");
    assert!(!exec(&world).stdin("\u{feff}café").run().success().stderr.contains("UTF-8"));
}

#[test]
fn a_saved_provider_is_named_as_the_source_and_can_be_cleared() {
    let world = World::new();
    world.write(
        world.codexa_config(),
        "[codexa]\nprovider = 'local'\n[[agents]]\nname = 'twin'\nplugin = 'local'\n",
    );
    let script = |lines: &str| world.codexa(&["--script"]).stdin(lines).run().success();
    let provider =
        || world.codexa(&["exec", "--json", "hi"]).run().success().result()["provider"].clone();

    script("/provider twin\n");
    world
        .codexa(&["exec", "hi"])
        .run()
        .success()
        .warns("twin is used")
        .warns("`/provider inherit`");
    world.codexa(&["config", "show"]).run().success().says("`/provider inherit`");
    script("/route\n").says("from the choice saved for this folder");
    script("/status\n").says("`/provider inherit`");
    assert_eq!(provider(), "twin");
    script("/provider inherit\n/route\n").says("Now on local").says("config.toml");
    assert_eq!(provider(), "local");

    script("/provider default twin\n");
    script("/route\n").says("`/provider default inherit`");
    script("/provider default inherit\n");
    assert_eq!(provider(), "local");
}

#[test]
fn the_help_groups_its_commands_and_ends_with_examples() {
    let help = World::new().codexa(&["--help"]).run().success().stdout;
    let headings: Vec<&str> = help.lines().filter(|line| line.ends_with(':')).collect();
    assert!(headings.contains(&"See and undo changes:") && headings.contains(&"Turns:"), "{help}");
    assert_eq!(headings.last(), Some(&"Examples:"));
    assert_eq!(help.matches("\n  bisect ").count(), 1);
}
