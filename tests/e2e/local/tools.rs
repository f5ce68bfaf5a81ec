use std::os::unix::fs::symlink;

use serde_json::json;

use super::{events, exec, results, step};
use crate::support::World;

fn write(path: &str) -> String {
    step("write_file", json!({"path": path, "content": "new\n"}))
}

#[test]
fn files_are_written_found_read_and_edited() {
    let world = World::new();
    world.write(".gitignore", "built/\n");
    world.write("built/copy.txt", "call(two)\n");
    let told = results(
        &world,
        &[],
        &[
            step("write_file", json!({"path": "src/a.txt", "content": "one\ncall(two)\nthree\n"})),
            step("list_files", json!({"depth": 2})),
            step("search", json!({"pattern": "call(t"})),
            step("read_file", json!({"path": "src/a.txt", "start_line": 2, "line_count": "1"})),
            step(
                "edit_file",
                json!({"file_path": "src/a.txt", "old_string": "one", "new_string": "é"}),
            ),
        ],
    );
    assert_eq!(told[1], ".gitignore\nREADME.md\nsrc/\nsrc/a.txt");
    assert_eq!(told[2], "src/a.txt:2: call(two)");
    assert_eq!(told[3], "call(two)\n[the file goes on; read it with start_line 3]");
    assert_eq!(world.read("src/a.txt"), "é\ncall(two)\nthree\n");
}

#[test]
fn an_edit_reports_its_diff_and_a_command_its_output_and_exit_code() {
    let world = World::new();
    let prompt = format!("@@ {} ;; run echo out; exit 3", write("README.md"));
    let stream = exec(&world, &["--json"], &prompt).run().success().json_lines();
    let ends = events(&stream, "tool_finished");
    assert_eq!(ends[0]["changes"][0]["diff"], "@@ -1 +1 @@\n-# scratch\n+new\n");
    assert_eq!((&ends[1]["exit_code"], &ends[1]["output"]), (&json!(3), &json!("out\n")));
    assert_eq!(events(&stream, "tool_output")[0]["text"], "out\n");
    assert_eq!(stream.last().unwrap()["usage"]["input_tokens"], 300);
}

#[test]
fn a_windows_file_reads_as_a_clean_one_and_keeps_its_form() {
    let world = World::new();
    world.write("a.txt", "\u{feff}é\r\nb\r\n");
    let told = results(
        &world,
        &[],
        &[
            step("read_file", json!({"path": "a.txt"})),
            step("search", json!({"pattern": "^é$"})),
            step("edit_file", json!({"path": "a.txt", "old_text": "é\nb", "new_text": "c\nd"})),
        ],
    );
    assert_eq!(told[..2], ["é\nb\n", "a.txt:1: é"]);
    assert_eq!(world.read("a.txt"), "\u{feff}c\r\nd\r\n");
}

#[test]
fn an_edit_changes_only_the_text_that_it_names() {
    let world = World::new();
    world.write("a.txt", "one\r\ntwo\nthree\r\nfour\n");
    for name in ["a.txt", "README.md"] {
        std::fs::hard_link(world.path(name), world.path(format!("{name}.link"))).unwrap();
    }
    let edit = json!({"path": "a.txt", "old_text": "one\ntwo\nthree", "new_text": "1\ntwo\n3"});
    results(&world, &[], &[step("edit_file", edit), write("README.md")]);
    assert_eq!(world.read("a.txt.link"), "1\r\ntwo\n3\r\nfour\n");
    assert_eq!(world.read("README.md.link"), "new\n");
}

#[test]
fn a_command_runs_in_bash_and_waits_for_no_editor_or_pager() {
    let mut world = World::new();
    let waits = world.install("waits", "sleep 603");
    for name in ["EDITOR", "VISUAL", "GIT_EDITOR", "PAGER"] {
        world.set_env(name, &waits);
    }
    world.git(&["config", "sequence.editor", "waits"]);
    world.write("names", "name=a");
    let steps = [
        "run source ./names && echo ${name}{1,2}",
        "run git commit --amend && git rebase -i --root && $EDITOR names && $PAGER names",
        "run echo url=https://example.invalid | git credential fill",
    ];
    let told = results(&world, &["--yolo"], &steps.map(String::from));
    assert_eq!(told[0], "Exit code 0\na1 a2\n");
    assert!(told[1].starts_with("Exit code 0") && told[1].ends_with("name=a"), "{}", told[1]);
    assert!(told[2].contains("terminal prompts disabled"), "{}", told[2]);
}

#[test]
fn file_tools_stay_in_the_workspace_and_the_writable_roots() {
    let world = World::new();
    world.write("../outside/note.txt", "private\n");
    symlink(world.root.join("outside"), world.path("link")).unwrap();
    symlink(world.root.join("outside/new.txt"), world.path("dangling")).unwrap();
    let told = results(
        &world,
        &[],
        &[
            write("../outside/new.txt"),
            write("link/new.txt"),
            write("dangling"),
            step("read_file", json!({"path": "link/note.txt"})),
            step("list_files", json!({"path": "~"})),
            step("search", json!({"pattern": "priv.te", "path": ".."})),
            step("search", json!({"pattern": "priv.te"})),
        ],
    );
    assert!(told[..6].iter().all(|told| told.contains("outside the workspace")), "{told:#?}");
    assert_eq!(told[6], "No line matches.");
    assert!(!world.exists("../outside/new.txt"));

    results(&world, &["--add-dir", "../outside"], &[write("link/new.txt")]);
    assert_eq!(world.read("../outside/new.txt"), "new\n");
}

#[test]
fn writes_that_could_choose_a_program_ask() {
    let world = World::new();
    symlink(".git", world.path("innocent")).unwrap();
    let paths = [".git/hooks/pre-commit", "innocent/new", "sub/.codex/config.toml", ".codexa/a"];
    let prompt = format!("@@ {}", paths.map(write).join(" ;; "));
    let stream = exec(&world, &["--json"], &prompt).run().json_lines();
    assert_eq!(events(&stream, "approval").len(), paths.len());
    assert!(!paths.iter().any(|path| world.exists(path)));

    exec(&world, &["--yolo"], &prompt).run().success();
    assert!(paths.iter().all(|path| world.exists(path)));
}

#[test]
fn suggest_writes_nothing_whatever_the_model_tries() {
    let world = World::new();
    results(
        &world,
        &["--mode", "suggest"],
        &[
            write("a.txt"),
            step("edit_file", json!({"path": "README.md", "old_text": "scratch", "new_text": "x"})),
            "run touch b.txt; chmod +x README.md".into(),
            step("run_shell", json!({"command": "touch c.txt", "outside_sandbox": true})),
        ],
    );
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn untrusted_asks_for_each_edit_and_command() {
    let world = World::new();
    let mut shell = world
        .codexa(&["--provider", "local", "-c", "approval_policy=untrusted"])
        .term("dumb")
        .pty();
    shell.wait_for_prompt();
    shell.send_line(&format!("@@ {} ;; run touch b.txt ;; say finished", write("a.txt")));
    for (shown, answer) in [("+new", "y"), ("touch b.txt", "n")] {
        shell.answer(shown, answer);
    }
    shell.wait_for("finished");
    assert!(world.exists("a.txt") && !world.exists("b.txt"));
}

#[test]
fn a_bad_call_is_not_run_and_later_requests_stay_valid() {
    let world = World::new();
    world.sh("mkfifo pipe").run().success();
    let told = results(
        &world,
        &[],
        &[
            r#"tool write_file {"path": "a.txt", "content": "cut of"#.into(),
            step("write_file", json!({"path": "a.txt"})),
            step("no_such_tool", json!({})),
            step("read_file", json!({"path": "pipe"})),
        ],
    );
    for (told, cause) in
        told.iter().zip(["cut off", "content is needed", "no tool named", "not a regular"])
    {
        assert!(told.starts_with("Error: ") && told.contains(cause), "{told}");
    }
    assert!(!world.exists("a.txt"));
    let request = world.model.last_request();
    assert_eq!(request.messages()[2]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[test]
fn a_command_is_bounded_in_time_and_in_what_the_model_is_told() {
    let world = World::new();
    let told = results(
        &world,
        &[],
        &[
            step("run_shell", json!({"command": "sleep 601", "timeout_seconds": 1})),
            "run seq 1000000".into(),
        ],
    );
    assert!(told[0].contains("stopped after 1 second"), "{}", told[0]);
    assert!(told[1].len() < 60_000 && told[1].ends_with("\n1000000\n"));
    world.wait_until_gone("sleep 601");
}

#[test]
fn a_model_that_goes_in_circles_is_stopped() {
    let world = World::new();
    let prompt = format!("@@ {}", ["tool list_files {}"; 20].join(" ;; "));
    exec(&world, &[], &prompt).run().exits(1).warns("going in circles");
    assert_eq!(world.model.request_count(), 4);
}
