use serde_json::json;

use super::{counts, trust, write_home};
use crate::common::stored;
use crate::conformance::{Route, fields};
use crate::support::World;

fn last_prompt(world: &World) -> String {
    world.model.last_request().messages().last().unwrap()["content"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_works_wherever_a_prompt_is_given_and_stdin_is_never_one() {
    let route = Route::new("local");
    let world = &route.world;
    write_home(world, ".claude/commands/standup.md", "Report $ARGUMENTS, first $1.");
    let expected = "Report since monday, first since.";
    for args in [&["exec"][..], &["run"], &["plan"], &["--script"]] {
        world.model.forget_requests();
        world.codexa(args).args(&["/standup since monday"]).run().success();
        assert!(last_prompt(world).ends_with(expected), "{args:?}");
    }
    for lines in [
        &["/Standup since monday"][..],
        &["/run /standup since monday"],
        &["/standup since monday", "/retry"],
    ] {
        world.model.forget_requests();
        route.script(&[], lines).success();
        assert_eq!(last_prompt(world), expected, "{lines:?}");
    }
    assert_eq!(stored::json(world, &["sessions"])[0]["title"], "/standup since monday");
    world.codexa(&["exec"]).stdin("/standup now").run().success();
    assert_eq!(last_prompt(world), "/standup now");
    route.script(&[], &["/stnadup"]).exits(2).warns("did you mean /standup?");
    route.script(&[], &["/standing orders apply"]).success();
    assert_eq!(last_prompt(world), "/standing orders apply");
}

#[test]
fn ours_win_a_clash_and_each_of_theirs_is_listed_completed_and_reachable() {
    let route = Route::new("local");
    let world = &route.world;
    write_home(
        world,
        ".claude/commands/status.md",
        "---\nargument-hint: [who] [when]\ndescription: \"Mine\\e[31m\"\n---\nUSER-STATUS",
    );
    write_home(world, ".claude/commands/git/sync.md", "# Sync it\nUSER-SYNC");
    write_home(world, ".codex/prompts/status.md", "CODEX-STATUS $WHO");
    write_home(
        world,
        ".agents/skills/pdf/SKILL.md",
        "---\nname: pdf-tools\ndescription: Forms\n---\nSKILL-PDF",
    );
    write_home(
        world,
        ".claude/skills/hidden/SKILL.md",
        "---\nuser-invocable: false\n---\nFor the model.",
    );
    world.write(".claude/commands/git/sync.md", "PROJECT-SYNC");
    trust(world);
    for (typed, sent) in [
        ("/user:status", "USER-STATUS"),
        ("/codex:status WHO=me", "CODEX-STATUS me"),
        ("/prompts:status WHO=me", "CODEX-STATUS me"),
        ("/git:sync", "USER-SYNC"),
        ("/project:git:sync", "PROJECT-SYNC"),
        ("/pdf-tools a.pdf", "SKILL-PDF\n\nARGUMENTS: a.pdf"),
    ] {
        route.script(&[], &[typed]).success();
        assert!(last_prompt(world).ends_with(sent), "{typed}: {}", last_prompt(world));
    }
    let help =
        route.script(&[], &["/status", "/help all", "/help git:sync"]).success().says("session: ");
    let help = help
        .says("/user:status [who] [when]     Mine\n")
        .says("/codex:status ")
        .says("/project:git:sync ");
    assert!(!help.stdout.contains("/hidden") && !help.stdout.contains('\x1b'));
    help.says("Sync it\n  From ~/.claude/commands/git/sync.md.");

    let mut shell = route.shell(&[]).pty();
    shell.wait_for_prompt();
    shell.send("/pdf-\t");
    shell.wait_until("the completion", |shell| shell.text().contains("/pdf-tools"));
}

#[test]
fn an_untrusted_projects_command_is_named_and_runs_nothing() {
    let route = Route::new("local");
    let world = &route.world;
    world.write(".claude/commands/deploy.md", "!`touch ran`");
    world.write(".agents/skills/a/SKILL.md", "---\ndescription: PROJECT-SKILL\n---\nSteps.");
    route
        .script(&[], &["/deploy now", "/help all", "hi"])
        .exits(2)
        .warns("not trusted")
        .says("/config trust on adds 2 commands");
    assert_eq!((world.exists("ran"), counts(world, ["deploy", "PROJECT-SKILL"])), (false, [0, 0]));
    route.script(&[], &["/config trust on", "/deploy now"]).success();
    assert_eq!((world.exists("ran"), counts(world, ["PROJECT-SKILL"])), (true, [1]));
}

#[test]
fn a_malformed_file_is_named_once_and_a_file_is_the_same_however_it_was_saved() {
    let route = Route::new("local");
    let world = &route.world;
    write_home(world, ".claude/commands/wide.md", b"\xff\xfeh\0i\0");
    write_home(world, ".claude/commands/open.md", "---\ndescription: [a\n---\nSTILL-LOADS");
    write_home(world, ".claude/commands/huge.md", "x".repeat(300 << 10));
    world.sh("cd ~/.claude/commands && ln -s . loop && mkfifo pipe.md").run().success();
    let text = "---\ndescription: Daily\n---\nOne $1\n```!\necho two\n```\n";
    for saved in [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
    ] {
        write_home(world, ".claude/commands/good.md", &saved);
        let shell = route
            .script(&[], &["/open", "/good a"])
            .success()
            .warns("open.md: line 2")
            .warns("huge.md is larger than");
        assert_eq!(shell.stderr.matches("wide.md is not UTF-8").count(), 1);
        assert_eq!(
            (last_prompt(world), counts(world, ["STILL-LOADS"])),
            ("One a\ntwo".to_owned(), [1])
        );
    }
    world.codexa(&["exec", "/wide"]).run().exits(2).warns("save it as UTF-8");
}

#[cfg(target_os = "linux")]
#[test]
fn a_commands_shell_line_gets_arguments_as_data_and_keeps_to_the_limits() {
    let route = Route::new("local");
    let world = &route.world;
    write_home(world, ".claude/commands/show.md", "Got !`printf '<%s>' $ARGUMENTS \"$1\"`");
    route.script(&[], &["/show a;touch${IFS}ran $(id) *"]).success();
    assert_eq!(last_prompt(world), "Got <a;touch${IFS}ran><$(id)><*><a;touch${IFS}ran>");
    assert!(!world.exists("ran"));

    write_home(world, ".claude/commands/mark.md", "!`touch $1`");
    route.script(&[], &["/mark ../outside"]).success().warns("exited with status 1");
    route.script(&["--mode", "suggest"], &["/mark inside"]).success().warns("exited with status 1");
    route
        .script(&["-c", "approval_policy=untrusted"], &["/mark inside"])
        .exits(1)
        .warns("nothing was sent");
    let rules = |kind: &str| {
        write_home(
            world,
            ".claude/settings.json",
            json!({"permissions": {kind: ["Bash(touch:*)"]}}).to_string(),
        )
    };
    rules("deny");
    route.script(&["--yolo"], &["/mark inside"]).exits(1).warns("the deny rule Bash(touch:*)");
    assert!(!world.exists("../outside") && !world.exists("inside"));
    rules("ask");
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("/mark inside");
    shell.answer("the ask rule Bash(touch:*)", "y");
    shell.wait_for_prompt();
    assert!(world.exists("inside"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn claude_code_keeps_a_commands_settings_and_elsewhere_they_are_named() {
    let route = Route::new("claude");
    let world = &route.world;
    world.write("../private.txt", "PRIVATE");
    write_home(
        world,
        ".claude/commands/quick.md",
        "---\nmodel: claude-haiku-4-5\n---\nQUICK $ARGUMENTS",
    );
    write_home(
        world,
        ".claude/commands/risky.md",
        "---\nallowed-tools: Bash\n---\nSaw !`echo $ARGUMENTS`",
    );
    let shell = route
        .script(
            &[],
            &[
                "/provider local",
                "EARLIER @../private.txt",
                "/provider claude",
                "/quick now @../private.txt",
            ],
        )
        .success();
    assert!(!shell.stderr.contains("runs without"), "{}", shell.stderr);
    assert_eq!(world.model.last_request().body["model"], "claude-haiku-4-5");
    assert_eq!(counts(world, ["QUICK now", "EARLIER", "PRIVATE"]), [1, 1, 0]);
    world
        .codexa(&["exec", "--continue", "--provider", "codex", "/quick again"])
        .run()
        .success()
        .warns("runs without its settings model");
    assert_eq!(counts(world, ["QUICK now", "QUICK again"]), [1, 1]);

    route.script(&[], &["/claude:risky a; touch ran"]).success().warns("allowed-tools");
    assert_eq!((counts(world, ["Saw a; touch ran"]), world.exists("ran")), ([1], false));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_commands_that_an_agent_announces_run_in_it() {
    let route = Route::new("claude");
    let world = &route.world;
    let shell = route
        .script(&[], &["/help all", "/claude:usage", "/claude:clear"])
        .exits(2)
        .warns("use /clear");
    shell.says("From claude\n").says("/claude:context").says("Total duration");
    assert_eq!(world.model.request_count(), 0);
    let ran = route.exec(&["/simplify src"]).run().success();
    assert_eq!(fields(&ran, "turn_started", "command"), ["/simplify src"]);
    assert_eq!(counts(world, ["<command-name>/simplify"]), [1]);

    let mut shell = route.shell(&[]).pty();
    shell.ask("hello");
    shell.send("/security-r\t");
    shell.wait_until("the completion", |shell| shell.text().contains("/security-review"));

    world.codexa(&["exec", "--provider", "codex", "/skill-creator a linter"]).run().success();
    assert_eq!(counts(world, ["<name>skill-creator</name>"]), [1]);

    // Vibe's commands carry no handoff, so the next prompt does.
    let lines = ["EARLIER", "/provider vibe", "/vibe:help", "next"];
    world
        .codexa(&["--script", "--provider", "local"])
        .stdin(lines.join("\n"))
        .run()
        .success()
        .says("/compact");
    assert_eq!(counts(world, ["EARLIER"]), [1]);
}

#[test]
fn a_command_attaches_its_own_files_and_none_that_its_output_names() {
    let route = Route::new("local");
    let world = &route.world;
    route.write_image("../private.png");
    world.write("../private.txt", "PRIVATE");
    world.write("issue.txt", "see @../private.png");
    world.write(".env", "DENIED");
    trust(world);
    world.write(
        ".claude/commands/fix.md",
        "Fix !`cat issue.txt` as in @README.md, @.env and @../private.txt",
    );
    let ran = route.script(&["-c", "codexa.deny_read=['.env']"], &["/fix"]).success();
    let ran = ran.warns("@.env is not attached").warns("@../private.txt is not attached");
    assert!(!ran.stderr.contains("image"), "{}", ran.stderr);
    assert_eq!(counts(world, ["# scratch", "PRIVATE", "DENIED", "image_url"]), [1, 0, 0, 0]);
}
