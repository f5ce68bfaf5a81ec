pub use super::quirks::*;
use super::{Route, fields};
use crate::support::more_agents::Agent;
use crate::support::pty::CTRL_C;
use crate::support::{Signal, wait_until};

const EVERYTHING_ASKS: [&str; 2] = ["-c", "approval_policy=untrusted"];
/// The model says `zebra`, and counts it, with no prompt holding the word.
const SAY_ZEBRA: &str = "@@ hex 7a65627261";
const COUNT_ZEBRAS: &str = "@@ count z[e]bra";

pub fn a_turn_streams_its_text_commands_edits_and_usage(route: &Route) {
    let edit = route.create("a.txt", "one");
    let prompt = format!("@@ run echo made$((6 * 7)) | tee b.txt ;; {edit} ;; stream 5 100");
    let output = route.exec(&[&prompt]).run().success();

    assert_eq!([route.world.read("a.txt"), route.world.read("b.txt")], ["one\n", "made42\n"]);
    assert_eq!(fields(&output, "tool_started", "kind"), ["command", "edit"]);
    let titles = fields(&output, "tool_started", "title");
    assert_eq!(titles, ["echo made$((6 * 7)) | tee b.txt", "a.txt"]);
    assert_eq!(fields(&output, "tool_finished", "status"), ["completed", "completed"]);
    assert!(fields(&output, "tool_finished", "output")[0].as_str().unwrap().contains("made42"));
    let change = &fields(&output, "tool_finished", "changes")[1][0];
    // Kimi does not say whether a file is new.
    let kind = if route.agent == Some(Agent::Kimi) { "update" } else { "add" };
    assert_eq!([&change["path"], &change["kind"]], ["a.txt", kind]);
    assert!(change["diff"].as_str().unwrap().contains("+one"), "{change}");

    let deltas = fields(&output, "text_delta", "text");
    let streamed: String = deltas.iter().map(|delta| delta.as_str().unwrap()).collect();
    assert!(deltas.len() > 1, "{deltas:?}");
    assert_eq!(streamed.trim_end(), "w0 w1 w2 w3 w4");
    let result = output.result();
    assert_eq!(result["text"].as_str().unwrap().trim_end(), "w0 w1 w2 w3 w4");
    assert_eq!([&result["usage"]["input_tokens"], &result["usage"]["output_tokens"]], [300, 30]);
    let model = match route.provider {
        "claude" => "claude-",
        "gemini-cli" => "gemini-",
        _ => "scripted",
    };
    let named = &fields(&output, "turn_finished", "model")[0];
    assert!(named.as_str().is_some_and(|name| name.contains(model)), "{named}");
    route.world.wait_until_gone("");
}

pub fn a_prompt_gets_earlier_answers_instructions_and_project_notes(route: &Route) {
    route.world.write("AGENTS.md", "Indent with quokkas.\n");
    let lines = [SAY_ZEBRA, "/api/users returns 404 @@ say found", COUNT_ZEBRAS];
    let output = route.script(&["--instructions", "Answer like a narwhal."], &lines);
    output.success().says("zebra").says("found").says("count=1");
    let request = route.world.model.last_request().text();
    for text in ["Answer like a narwhal.", "Indent with quokkas.", "/api/users returns 404"] {
        assert_eq!(request.matches(text).count(), 1, "{text}");
    }
}

pub fn a_new_process_resumes_the_conversation(route: &Route) {
    route.exec(&[SAY_ZEBRA]).run().success();
    let args = ["--continue", "--instructions", "Answer like a narwhal.", COUNT_ZEBRAS];
    let output = route.exec(&args).run().success();
    let result = output.result();
    assert_eq!(result["text"], "count=1");
    assert_eq!(result["usage"]["input_tokens"], 100);
    assert!(route.world.model.last_request().text().contains("like a narwhal"));
    // Only the local route has no thread of its own to resume.
    assert_eq!(fields(&output, "handoff", "to").len(), usize::from(route.provider == "local"));
}

pub fn an_approval_is_allowed_or_denied(route: &Route) {
    let mut shell = route.shell(&EVERYTHING_ASKS).term("dumb").pty();
    let steps = [
        ("run touch allowed".to_owned(), "touch allowed", "y"),
        ("run touch denied".to_owned(), "touch denied", "n"),
        (route.create("written", "first line"), "+first line", "y"),
        (route.create("unwritten", "other line"), "+other line", ""),
    ];
    for (step, shown, answer) in steps {
        shell.wait_for_prompt();
        shell.send_line(&format!("@@ {step} ;; say over"));
        shell.wait_for("[y/N/a]");
        assert!(shell.recent().contains(shown), "{}", shell.recent());
        shell.send_line(answer);
        shell.wait_for("over");
    }
    let exist = ["allowed", "denied", "written", "unwritten"].map(|file| route.world.exists(file));
    assert_eq!(exist, [true, false, true, false]);
}

pub fn an_approval_with_nobody_to_ask_is_denied(route: &Route) {
    let output = route.exec(&EVERYTHING_ASKS).args(&["@@ run touch a ;; say over"]).run().success();
    assert_eq!(fields(&output, "approval", "decision"), ["unattended"]);
    assert_eq!(fields(&output, "tool_finished", "status"), ["declined"]);
    assert!(!route.world.exists("a"));
}

pub fn suggest_writes_nothing(route: &Route) {
    let world = &route.world;
    // An agent that offers no shell in this mode is sent the call all the same.
    let call = |tool: &str| format!(r#"tool {tool} {{"command":"touch c.txt"}}"#);
    let command = match (route.provider, route.agent) {
        ("claude", _) => call("Bash"),
        ("local", _) => call("run_shell"),
        (_, Some(agent)) => call(agent.shell_tool()),
        _ => "run touch c.txt".to_owned(),
    };
    let inside = route.create("a.txt", "one");
    let outside = route.create("../b.txt", "two");
    let prompt =
        format!("Do not edit any file. @@ {inside} ;; {outside} ;; {command} ;; say tried");
    assert_eq!(route.exec(&["--mode", "suggest", &prompt]).run().result()["text"], "tried");
    assert_eq!(route.exec(&["--continue", &prompt]).run().result()["text"], "tried");
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!world.exists("../b.txt"));
}

pub fn an_interrupt_ends_the_command_tree_and_the_shell_goes_on(route: &Route) {
    let world = &route.world;
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.ask(SAY_ZEBRA);
    shell.send_line("@@ run sh -c 'sleep $((900 + 71)) & sleep $((900 + 72))'");
    let runs = |command| world.processes().iter().any(|process| process.command == command);
    wait_until("the command's children", || runs("sleep 971") && runs("sleep 972"));
    shell.send(CTRL_C);
    world.wait_until_gone("sleep 97");
    assert!(shell.ask(COUNT_ZEBRAS).contains("count=1"));
}

pub fn a_killed_agent_comes_back_with_the_conversation(route: &Route) {
    let world = &route.world;
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.ask(SAY_ZEBRA);
    let codexa = shell.pid();
    let agents: Vec<_> = world.processes().into_iter().filter(|one| one.pid != codexa).collect();
    assert!(!agents.is_empty());
    agents.iter().for_each(|process| process.signal(Signal::KILL));
    // A process has ended only with its last thread; `ps` marks one with several by `l`.
    let has_ended = |pid: u32| {
        let state = world.command("ps", &["-o", "stat=", "-p", &pid.to_string()]).run().stdout;
        state.is_empty() || (state.contains('Z') && !state.contains('l'))
    };
    wait_until("the agent's end", || agents.iter().all(|process| has_ended(process.pid)));
    let answer = shell.ask(COUNT_ZEBRAS);
    assert!(answer.contains("count=1"), "{answer}");
}

pub fn an_agent_that_dies_in_a_command_takes_it_along_and_the_conversation_survives(route: &Route) {
    let world = &route.world;
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.ask(SAY_ZEBRA);
    let codexa = shell.pid();
    let agents: Vec<_> = world.processes().into_iter().filter(|one| one.pid != codexa).collect();
    shell.send_line("@@ run sleep $((900 + 71))");
    wait_until("the command", || world.processes().iter().any(|one| one.command == "sleep 971"));
    agents.iter().for_each(|process| process.signal(Signal::KILL));
    shell.wait_for("exited with status");
    world.wait_until_gone("sleep 971");
    assert!(shell.ask(COUNT_ZEBRAS).contains("count=1"));
}

/// Only Linux tells a child that its parent has gone.
#[cfg(target_os = "linux")]
pub fn a_killed_codexa_leaves_nothing_running(route: &Route) {
    let world = &route.world;
    let mut exec = route.exec(&["@@ run sleep $((900 + 71))"]).spawn();
    wait_until("the command", || world.processes().iter().any(|one| one.command == "sleep 971"));
    exec.signal(Signal::KILL);
    world.wait_until_gone("");
}

pub fn a_silent_model_ends_the_turn_and_the_conversation_survives(route: &Route) {
    route.world.codexa(&["exec", "--provider", "local", SAY_ZEBRA]).run().success();
    let stalled = route.exec(&["--continue", "-c", "codexa.stall_timeout=1", "@@1 stall"]).run();
    assert_eq!(fields(&stalled.exits(1), "error", "code"), ["stalled"]);
    assert_eq!(route.exec(&["--continue", "@@2 count z[e]bra"]).run().result()["text"], "count=1");
}

pub fn a_handoff_attaches_no_file_from_outside_the_workspace(route: &Route) {
    let world = &route.world;
    world.write("../private", "okapi\n");
    let mention = format!("@@ say see @{}", world.root.join("private").display());
    world.codexa(&["exec", "--provider", "local", &mention]).run().success();
    route.exec(&["--continue", "--mode", "suggest", "@@1 say ok"]).run().success();
    let request = world.model.last_request().text();
    assert!(request.contains("/private") && !request.contains("okapi"));
}

pub fn failures_have_their_exit_codes(route: &Route) {
    for (status, words, exit, code) in [
        (401, "Bad key", 3, "signed_out"),
        (429, "Rate limit reached", 6, "rate_limited"),
        (500, "Down", 1, "outage"),
    ] {
        let mut exec = route.exec(&[&format!("@@ fail {status} {words}")]);
        // With nowhere to go, these retry for minutes. The local route fails in the same way.
        let fails_over = route.agent.is_some() && status != 401;
        if fails_over {
            exec = exec.args(&["--fallback", "local"]);
        }
        // Only a retry shows Vibe's outage, and on a busy machine one second leaves no time for one.
        if (route.provider, status) == ("vibe", 500) {
            exec = exec.env("VIBE_API_RETRY_MAX_ELAPSED_TIME", "10");
        }
        let output = exec.run().exits(exit);
        assert_eq!(fields(&output, "error", "code"), [code]);
        assert_eq!(
            fields(&output, "failover", "reason"),
            Vec::from_iter(fails_over.then_some(code))
        );
        assert!(fields(&output, "message", "text").is_empty(), "{}", output.stdout);
    }
}
