use std::path::PathBuf;

use serde_json::{Value, json};

use super::{counts, write_home};
use crate::common::stored::{self, each};
use crate::conformance::{Route, fields};
use crate::support::World;

const CLAUDE_ID: &str = "aaaaaaaa-0000-4000-8000-000000000001";
const CODEX_ID: &str = "bbbbbbbb-0000-7000-8000-000000000001";

/// Returns the id of the conversation.
pub fn begin_in_claude(world: &World, prompt: &str) -> String {
    let args = ["-p", "--output-format", "json", "--allowedTools=Bash", prompt];
    world.command("claude", &args).run().success().json()["session_id"].as_str().unwrap().to_owned()
}

fn begin_in_codex(world: &World, prompt: &str) -> String {
    let ran = world
        .command("codex", &["exec", "--json", "-s", "danger-full-access", prompt])
        .run()
        .success();
    ran.json_lines()[0]["thread_id"].as_str().unwrap().to_owned()
}

fn picker(world: &World, typed: &str) -> crate::support::Output {
    world.codexa(&["--script", "--provider", "local"]).stdin(format!("/resume {typed}\n")).run()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// With a title, and a second turn that was rewound.
fn write_claude_transcript(world: &World) -> PathBuf {
    let row = |id: &str, parent: Option<&str>, kind: &str, text: &str| {
        json!({"type": kind, "uuid": id, "parentUuid": parent, "cwd": world.workspace, "timestamp": "2026-01-01T00:00:00Z",
            "message": {"content": [{"type": "text", "text": text}]}})
    };
    let rows = [
        row("1", None, "user", "tidy the parser"),
        row("2", Some("1"), "assistant", "CLAUDE-FIRST"),
        row("3", Some("2"), "user", "TAKEN-BACK"),
        row("4", Some("3"), "assistant", "TAKEN-BACK"),
        row("5", Some("2"), "user", "<local-command-stdout>NOT-TYPED</local-command-stdout>"),
        row("6", Some("5"), "user", "go on"),
        row("7", Some("6"), "assistant", "CLAUDE-LAST"),
        json!({"type": "custom-title", "customTitle": "Parser \u{1b}[31mwork"}),
    ];
    let folder =
        world.workspace.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let path = world.home.join(format!(".claude/projects/{folder}/{CLAUDE_ID}.jsonl"));
    world.write(&path, lines(&rows));
    path
}

/// In the form of versions that have no items.
fn write_codex_transcript(world: &World, id: &str, folder: &std::path::Path) -> PathBuf {
    let event = |payload: Value| json!({"timestamp": "2026-01-01T00:00:00Z", "type": "event_msg", "payload": payload});
    let said = |kind: &str, text: &str| event(json!({"type": kind, "message": text}));
    let rows = [
        json!({"type": "session_meta", "payload": {"id": id, "cwd": folder, "source": "cli"}}),
        said("user_message", "speed up the lexer"),
        said("agent_message", "CODEX-FIRST"),
        said("user_message", "TAKEN-BACK"),
        event(json!({"type": "thread_rolled_back", "num_turns": 1})),
    ];
    let path = world
        .home
        .join(format!(".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{id}.jsonl"));
    world.write(&path, lines(&rows));
    path
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_conversation_begun_in_a_bare_agent_goes_on_in_it_and_in_any_other() {
    for (agent, other) in [("codex", "claude"), ("claude", "codex")] {
        let world = World::with_agents();
        let begin = if agent == "codex" { begin_in_codex } else { begin_in_claude };
        let id = begin(
            &world,
            "OLD-QUESTION\n@@ run printf 'OLD-%s' OUTPUT ;; hex 4f4c442d414e53574552",
        );
        picker(&world, "").success().says(&format!("{agent} alone  OLD-QUESTION"));
        let marks = ["OLD-QUESTION", "OLD-OUTPUT", "OLD-ANSWER"];

        let resumed = world
            .codexa(&["exec", "--json", "--resume", &id[..13], "@@ say SECOND"])
            .run()
            .success();
        assert_eq!(
            (&resumed.result()["provider"], &resumed.result()["id"]),
            (&json!(agent), &json!(id))
        );
        assert!(fields(&resumed, "handoff", "to").is_empty());
        assert_eq!(counts(&world, marks), [1; 3]);

        let alone: &[&str] =
            if agent == "codex" { &["exec", "resume", &id] } else { &["-p", "--resume", &id] };
        world.command(agent, alone).args(&["SAID-OUTSIDE\n@@ say fine"]).run().success();
        world
            .codexa(&["exec", "--resume", &id, "--provider", other, "@@ say third"])
            .run()
            .success()
            .warns("1 turn came back");
        assert_eq!(
            counts(&world, ["OLD-QUESTION", "OLD-ANSWER", "SAID-OUTSIDE", "say SECOND"]),
            [1; 4]
        );

        // Neither thread is listed beside the session that has it, nor once that is deleted.
        let listed = picker(&world, "").success();
        assert_eq!(
            (listed.stdout.lines().count(), listed.stdout.contains("alone")),
            (1, false),
            "{}",
            listed.stdout
        );
        world.codexa(&["sessions", "rm", &id]).run().success();
        picker(&world, "").success().says("There is no other session");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_fork_made_in_codex_has_the_turns_before_it() {
    let world = World::with_agents();
    let first = begin_in_codex(&world, "BEFORE-FORK");
    let forked =
        world.command("codex", &["exec", "--json", "fork", &first, "IN-FORK"]).run().success();
    world.command("codex", &["exec", "resume", &first, "AFTER-FORK"]).run().success();
    let fork = forked.json_lines()[0]["thread_id"].as_str().unwrap().to_owned();
    world.codexa(&["exec", "--resume", &fork, "--provider", "local", "next"]).run().success();
    assert_eq!(counts(&world, ["BEFORE-FORK", "IN-FORK", "AFTER-FORK"]), [1, 1, 0]);
}

#[test]
fn a_transcript_is_only_read_and_a_torn_one_is_named_while_the_rest_load() {
    let world = World::new();
    let claude = write_claude_transcript(&world);
    let codex = write_codex_transcript(&world, CODEX_ID, &world.workspace);
    let elsewhere = CODEX_ID.replace('b', "c");
    write_codex_transcript(&world, &elsewhere, &world.home);
    let broken = write_codex_transcript(&world, &CODEX_ID.replace('b', "d"), &world.workspace);
    world.write(&broken, &world.read(&broken)[..30]);
    world.append(&claude, "{\"type\":\"user\",\"mess");
    let before = [&claude, &codex].map(|path| world.read(path));

    let listed = picker(&world, "")
        .success()
        .says("claude alone  Parser work")
        .says("codex alone   speed up the lexer");
    assert_eq!(listed.stdout.lines().count(), 2);
    listed.warns(claude.to_str().unwrap()).warns(broken.to_str().unwrap());
    let resume = |id: &str, more: &[&str]| {
        world.codexa(&["exec", "--provider", "local", "--resume", id, "next"]).args(more).run()
    };
    resume(&elsewhere, &[]).exits(2);
    resume("bbbb", &["--ephemeral"]).success();
    assert_eq!(counts(&world, ["CODEX-FIRST", "TAKEN-BACK"]), [1, 0]);
    assert_eq!(stored::json(&world, &["sessions"]), json!([]));
    world.codexa(&["sessions", "rm", CODEX_ID]).run().exits(2).warns("the agent's own session");
    resume("aaaa", &[]).success().warns("cut short or damaged");
    assert_eq!(
        counts(&world, ["CLAUDE-FIRST", "CLAUDE-LAST", "TAKEN-BACK", "NOT-TYPED"]),
        [1, 1, 0, 0]
    );
    assert_eq!(stored::json(&world, &["sessions"])[0]["title"], "Parser work");
    assert_eq!([&claude, &codex].map(|path| world.read(path)), before);
}

#[test]
fn the_picker_searches_and_opens_from_the_command_line() {
    let world = World::new();
    write_claude_transcript(&world);
    write_codex_transcript(&world, CODEX_ID, &world.workspace);
    write_home(
        &world,
        ".codex/session_index.jsonl",
        lines(&[json!({"id": CODEX_ID, "thread_name": "Fast tokens"})]),
    );
    world.converse("hello\n@@ say a quokka\n/rename Zoo notes\n");
    for (words, found) in
        [("quokka", "now  local  Zoo notes"), ("ZOO", "Zoo notes"), ("lexer speed", "Fast tokens")]
    {
        let listed = picker(&world, words).success().says(found);
        assert_eq!(listed.stdout.lines().count(), 1, "{}", listed.stdout);
    }
    picker(&world, "nothing-like-it").exits(2);
    world.codexa(&["exec", "hi", "--resume"]).run().exits(2).warns("only a terminal");

    for term in ["xterm-256color", "dumb"] {
        let mut shell = world.codexa(&["--resume", "--provider", "local"]).term(term).pty();
        assert!(shell.ask("zebra").contains("No session matches"));
        assert!(!shell.ask("parser").contains("Zoo"));
        assert!(shell.ask("1").contains(&format!("Resumed {CLAUDE_ID} (2 turns)")));
        assert!(term != "dumb" || !shell.raw().contains(&0x1b));
        shell.send_line("/exit");
        assert_eq!(shell.wait(), 0);
    }
}

#[test]
fn the_shell_continues_the_last_shell_session_and_exec_the_last_of_any_kind() {
    let world = World::new();
    let marks = ["IN-SHELL", "IN-EXEC"];
    world.codexa(&["exec", "IN-EXEC"]).run().success();
    world.codexa(&["--script", "--continue", "--ephemeral"]).stdin("next\n").run().success();
    assert_eq!(counts(&world, marks), [0, 1]);
    world.converse("IN-SHELL\n");
    world.codexa(&["run", "a run"]).run().success();
    world.codexa(&["exec", "IN-EXEC"]).run().success();
    world.codexa(&["exec", "--continue", "next"]).run().success();
    assert_eq!(counts(&world, marks), [0, 1]);
    world.codexa(&["--continue"]).pty().ask("next");
    assert_eq!(counts(&world, marks), [1, 0]);
}

#[test]
fn version_1_of_a_sessions_title_opens() {
    let world = World::new();
    stored::restore(&world, "sessions/v1.jsonl", "sessions/old/events.jsonl");
    stored::restore(&world, "sessions/about-v1.json", "sessions/old/about.json");
    world.codexa(&["exec", "newer"]).run().success();
    assert_eq!(each(&stored::json(&world, &["sessions"]), "title"), ["newer", "Login page"]);
    assert!(
        world
            .codexa(&["--continue", "--provider", "local"])
            .pty()
            .ask("/status")
            .contains("session: old")
    );
}

#[test]
fn a_deleted_session_leaves_no_index_entry_and_an_open_one_is_kept() {
    let world = World::new();
    world.converse("a quokka\n/clear\na wombat\n/clear\na numbat\n");
    let ids = each(&stored::json(&world, &["sessions"]), "id");
    let id = |at: usize| ids[at].as_str().unwrap();
    world.codexa(&["sessions", "search", "quokka"]).run().success().says(id(2));
    world.codexa(&["sessions", "rm", id(2), "nothing"]).run().exits(2);
    assert_eq!(stored::json(&world, &["sessions", "rm", id(2)])["deleted"][0]["title"], "a quokka");
    let left = world
        .command("grep", &["-rla", "-e", "quokka", "-e", id(2), world.data.to_str().unwrap()])
        .run();
    assert_eq!(left.stdout, "");

    let mut open = world.codexa(&["--resume", id(0)]).pty();
    open.wait_for_prompt();
    world.codexa(&["sessions", "rm", id(0)]).run().exits(1).warns("open in another process");
    world.codexa(&["sessions", "rm"]).run().exits(2);
    let mut asking = world.codexa(&["sessions", "rm"]).pty();
    asking.wait_for_prompt();
    asking.send_line(id(1));
    asking.answer("for good?", "y");
    assert_eq!(asking.wait(), 0);
    assert_eq!(each(&stored::json(&world, &["sessions"]), "title"), ["a numbat"]);
}

#[test]
fn all_lists_the_sessions_of_every_folder() {
    let world = World::new();
    world.converse("here\n");
    world.codexa(&["exec", "there"]).cwd(&world.home).run().success();
    let listed = stored::json(&world, &["sessions", "--all"]);
    assert_eq!(each(&listed, "title"), ["there", "here"]);
    assert_eq!(each(&listed, "workspace"), [json!(world.home), json!(world.workspace)]);
    let shown = world
        .codexa(&["runs", "--all", "--limit", "1"])
        .run()
        .success()
        .says(world.home.to_str().unwrap());
    assert_eq!(shown.stdout.lines().count(), 2);
}

/// Each agent's one-turn form stands in for its interface, and gets the arguments that the interface would.
#[test]
#[ignore = "needs the real agents; run tests/run"]
fn discuss_lends_the_conversation_to_the_agent_and_takes_its_turns_and_edits_back() {
    let prompt = r#""SAID-THERE
@@ run echo new > made.txt ;; say fine""#;
    for (provider, line) in [
        ("codex", format!("codex exec -s danger-full-access \"$@\" {prompt}")),
        ("claude", format!("claude \"$@\" --allowedTools=Bash -p {prompt}")),
        ("vibe", format!("vibe \"$@\" --trust --auto-approve -p {prompt}")),
    ] {
        let route = Route::new(provider);
        let world = &route.world;
        let interface = world.install("interface", &line);
        let entry = json!({"command": interface});
        let saved = json!({"providers": {"openai": entry, "anthropic": entry, "mistral": entry}});
        world.write(world.workspace_data().join("providers.json"), saved.to_string());
        world.converse("SAID-HERE\n");
        let mut terminal = world.codexa(&["discuss", "--continue", "--provider", provider]).pty();
        assert_eq!(terminal.wait(), 0, "{}", terminal.text());
        assert!(terminal.text().contains("1 turn came back"), "{}", terminal.text());
        assert_eq!(counts(world, ["SAID-HERE", "SAID-THERE"]), [1, 1], "{provider}");
        for next in [provider, "local"] {
            world
                .codexa(&["exec", "--continue", "--provider", next, "@@ say next"])
                .run()
                .success();
            assert_eq!(
                counts(world, ["SAID-HERE", "SAID-THERE"]),
                [1, 1],
                "{provider}, then {next}"
            );
        }
        world.codexa(&["undo"]).run().success();
        assert!(!world.exists("made.txt"));

        let mut shell = route.shell(&["--continue"]).pty();
        assert!(shell.ask("/discuss").contains("Back in Codexa (exit 0)"));
        shell.ask("@@ say one two three");
        assert!(shell.ask("/save last answer.txt").contains("answer.txt"));
        assert_eq!(world.read("answer.txt").trim(), "one two three");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_turn_made_in_the_agent_comes_back_after_a_crash_and_passes_no_check() {
    let world = World::with_agents();
    let run = ["run", "--provider", "claude", "--max-repairs", "0", "--verify", "false", "a task"];
    world.codexa(&run).run().exits(4);
    let mut shell = world.codexa(&["--continue"]).pty();
    shell.wait_for_prompt();
    shell.send_line("CUT-OFF \\");
    shell.send_line("@@ run sleep 600");
    world.wait_until_running("sleep 600");
    shell.signal(crate::support::Signal::KILL);
    world.wait_until_gone("");
    world.command("claude", &["-p", "--continue", "SAID-OUTSIDE\n@@ say fine"]).run().success();

    world.codexa(&["--script", "--continue"]).run().success().warns("1 turn came back");
    assert_ne!(stored::json(&world, &["status"])["outcome"], "complete");
    world.codexa(&["exec", "--continue", "--provider", "local", "@@ say next"]).run().success();
    assert_eq!(counts(&world, ["CUT-OFF", "SAID-OUTSIDE"]), [1, 1]);
}

/// Codex as its own interface drives it.
struct BareCodex(crate::support::command::Running, u32);

impl BareCodex {
    fn resume(world: &World, thread: &str) -> Self {
        let mut codex = Self(world.command("codex", &["app-server"]).open_stdin().spawn(), 0);
        let client = json!({"name": "test", "version": "1"});
        codex.call(
            "initialize",
            json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}),
        );
        codex.call("thread/resume", json!({"threadId": thread}));
        codex
    }

    fn call(&mut self, method: &str, params: Value) {
        self.1 += 1;
        self.0.write(&format!("{}\n", json!({"id": self.1, "method": method, "params": params})));
        self.0.wait_for_stdout(&format!("{{\"id\":{},\"result\"", self.1));
    }
}

/// The id of the newest session's thread, and the mark of each turn.
fn thread_and_marks(world: &World) -> (String, Vec<String>) {
    let events = world.codexa(&["events", "--json"]).run().success();
    let texts = |field| {
        fields(&events, "thread", field)
            .into_iter()
            .filter_map(|one| one.as_str().map(str::to_owned))
    };
    (texts("id").next().unwrap(), texts("mark").collect())
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_rewind_in_the_agent_is_followed_and_a_thread_that_codex_holds_is_forked() {
    let marks = ["KEPT", "TAKEN-BACK", "IN-ITS-PLACE"];
    for provider in ["claude", "codex"] {
        let route = Route::new(provider);
        let world = &route.world;
        route.script(&[], &["KEPT", "TAKEN-BACK"]).success();
        let (thread, ends) = thread_and_marks(world);
        let mut holder = None;
        if provider == "claude" {
            let args = ["-p", "--resume", &thread, "--resume-session-at", &ends[0], "IN-ITS-PLACE"];
            world.command("claude", &args).run().success();
        } else {
            let codex = holder.insert(BareCodex::resume(world, &thread));
            codex.call("thread/revert", json!({"threadId": thread, "beforeTurnId": ends[1]}));
            codex.call(
                "turn/start",
                json!({"threadId": thread, "input": [{"type": "text", "text": "IN-ITS-PLACE"}]}),
            );
            codex.0.wait_for_stdout("turn/completed");
        }
        let resumed = world
            .codexa(&["exec", "--continue", "next"])
            .run()
            .success()
            .warns("you rewound 1 turn");
        assert!(!resumed.stderr.contains("handoff"), "{}", resumed.stderr);
        assert_eq!(counts(world, marks), [1, 0, 1], "{provider}");
        world.codexa(&["exec", "--continue", "--provider", "local", "next"]).run().success();
        assert_eq!(counts(world, marks), [1, 0, 1], "{provider}");
        assert!(!picker(world, "").success().stdout.contains("alone"));
    }
}
