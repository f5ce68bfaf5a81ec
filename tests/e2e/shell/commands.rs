//! Slash commands, in a script and through their pickers.

use serde_json::Value;

use super::{begin, last_prompt, local};
use crate::support::{Output, World};

fn script(world: &World, lines: &[&str]) -> Output {
    local(world).args(&["--script"]).stdin(lines.join("\n")).run()
}

#[test]
fn every_command_prints_a_line_and_reads_nothing_from_a_script() {
    let world = World::new();
    let help = script(&world, &["/help all"]).success().stdout;
    let names = help.lines().filter(|line| line.starts_with("  /")).flat_map(|line| {
        line.split([' ', ',']).skip(2).take_while(|word| word.is_empty() || word.starts_with('/'))
    });
    let names: Vec<&str> = names.filter(|name| !["", "/exit", "/quit"].contains(name)).collect();
    assert!(names.contains(&"/backends"), "{names:?}");
    let lines: String = names.iter().map(|name| format!("!echo BEGIN {name}\n{name}\n")).collect();
    let output = world.sh("codexa --provider local --script 2>&1").stdin(lines).run().stdout;
    let parts: Vec<&str> = output.split("BEGIN ").skip(1).collect();
    assert_eq!(parts.len(), names.len());
    // The first two lines are the marker and its exit status.
    for part in parts {
        assert!(part.lines().count() > 2, "{part}");
    }
}

#[test]
fn a_script_goes_on_after_a_failure_and_exits_non_zero() {
    let world = World::new();
    let lines =
        ["\u{feff}/mdoe\r", "/api/users returns 404 @@ say found\r", "/exit\r", "@@ say never"];
    let output = script(&world, &lines).exits(2).warns("did you mean /mode?");
    assert_eq!(output.stdout, "found\n");
    script(&world, &["!false"]).exits(1);
}

#[test]
fn clear_starts_anew_and_resume_brings_the_conversation_back() {
    let world = World::new();
    let mut shell = local(&world).term("dumb").pty();
    shell.ask("@@ hex 7a65627261");
    shell.ask("/clear");
    assert!(shell.ask("@@ count z[e]bra").contains("count=0"));
    assert!(shell.ask("/resume").contains(" 1. "));
    assert!(shell.ask("1").contains("Last answer: zebra"));
    assert!(shell.ask("@@ count z[e]bra").contains("count=1"));
}

#[test]
fn preferences_are_saved_through_a_link_with_other_keys_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let world = World::new();
    let real = world.root.join("dotfiles.json");
    let link = world.home.join(".codexa-settings.json");
    world.write(
        &real,
        "\u{feff}{\"ui\": {\"showBusyLoader\": true, \"mine\": \"é\"},\r\n\"other\": 1}",
    );
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    let mut shell = local(&world).term("dumb").pty();
    for line in [
        "/themes",
        "nordic",
        "/settings",
        "busy-loader",
        "2",
        "/setting terminal name",
        "/setting directory simple",
    ] {
        assert!(!shell.ask(line).contains("error"), "{}", shell.text());
    }
    let expected = serde_json::json!({"ui": {
        "mine": "é", "theme": "nordic", "show_busy_loader": false, "terminal_title_mode": "name", "workspace_display_mode": "simple",
    }, "other": 1});
    assert_eq!(serde_json::from_str::<Value>(&world.read(&real)).unwrap(), expected);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    world.write(&real, r#"{"ui": {"theme": " Nordic "}}"#);
    assert!(
        script(&world, &["/themes"])
            .stdout
            .lines()
            .any(|line| line.contains("nordic") && line.ends_with("(current)"))
    );
    world.write(&real, r#"{"ui": {"theme": "nordik"}}"#);
    script(&world, &["/mouse"]).success().warns("no theme named nordik");

    world.write(&real, "{ broken");
    script(&world, &["/theme amber"]).exits(2).warns("line 1");
    assert_eq!(world.read(&real), "{ broken");
}

#[test]
fn save_writes_the_part_that_is_named_and_replaces_nothing_unasked() {
    let world = World::new();
    let lines = [
        r"@@ say Try:\n```sh\nls\n```",
        "/save all of it.md",
        "/save last last.md",
        "/save code 1 'a b.sh'",
        "/save README.md",
    ];
    script(&world, &lines).exits(2).warns("README.md exists");
    assert!(world.read("of it.md").contains("## You\n\n@@ say Try"));
    assert_eq!(
        [world.read("last.md"), world.read("a b.sh"), world.read("README.md")],
        ["Try:\n```sh\nls\n```\n", "ls\n", "# scratch\n"]
    );
}

#[test]
fn verbose_has_four_levels() {
    let world = World::new();
    let shown = |level: &str| {
        let activity = script(
            &world,
            &[&format!("/verbose {level}"), "@@ run seq 101 $((100 + 20)) ;; say over"],
        )
        .success()
        .stderr;
        ["run: seq", "120\n", "101\n"].map(|text| activity.contains(text))
    };
    assert_eq!(
        ["off", "minimal", "moderate", "full"].map(shown),
        [[false; 3], [true, false, false], [true, true, false], [true; 3]]
    );
}

#[test]
fn relaunch_moves_to_another_folder_and_its_instructions() {
    let world = World::new();
    world.write("../other place/AGENTS.md", "Indent with quokkas.");
    script(
        &world,
        &[
            "before",
            "/workspace relaunch ../other place",
            "@@ run touch here",
            "/workspace relaunch absent",
        ],
    )
    .exits(2)
    .warns("is not a folder");
    assert!(world.exists("../other place/here"));
    let request = world.model.last_request().text();
    assert!(request.contains("quokkas") && !request.contains("\nbefore\n"));
}

#[test]
fn shift_tab_cycles_the_mode_and_keeps_the_draft() {
    let world = World::new();
    let mut shell = local(&world).args(&["--mode", "ask"]).pty();
    shell.wait_for_prompt();
    shell.send("half \x1b[Z");
    shell.wait_until("the next mode", |shell| shell.text().contains("local auto-edit> half"));
    shell.send_line("done");
    shell.wait_for("(local");
    assert_eq!(last_prompt(&world), "half done");
    begin(&mut shell, "/mode sideways");
    shell.wait_for("suggest | auto-edit | full-auto");
}

#[test]
fn limits_set_in_the_shell_survive_a_relaunch_a_resume_and_a_summary() {
    let world = World::new();
    let write = r#"@@ tool write_file {"path":"made","content":"x"} ;; say tried"#;
    let resumed =
        |args: &[&str]| world.codexa(&["exec", "--continue", write]).args(args).run().success();
    script(
        &world,
        &["/mode suggest", "/workspace relaunch .", write, "/mode full-auto", "/compact"],
    )
    .success();
    assert!(!world.exists("made"));
    for limit in [
        "/mode suggest",
        "/permissions approval-policy untrusted",
        "/permissions sandbox read-only",
    ] {
        script(&world, &["hi", limit]).success();
        resumed(&[]);
        assert!(!world.exists("made"), "{limit}");
    }
    world.codexa(&["exec", "--mode", "plan", write]).run().exits(2).warns("codexa plan");
    resumed(&["--mode", "full-auto"]);
    assert!(world.exists("made"));
}

#[test]
fn prose_is_not_saved_as_a_model() {
    let world = World::new();
    script(&world, &["/model the data as a graph", "hi"]).exits(2).warns("not a model's name");
    assert_eq!(world.model.last_request().body["model"], "scripted");
}
