//! What agents and their MCP servers ask the user.

use serde_json::json;

use super::begin;
use crate::common::runs::events;
use crate::conformance::Route;
use crate::own_setup::install_server;
use crate::support::{Pty, wait_until};

fn reply(shell: &mut Pty, shown: &str, answer: &str) {
    shell.wait_until(shown, |shell| {
        let recent = shell.recent();
        recent.contains(shown) && recent.trim_end().ends_with("Your answer:")
    });
    shell.send_line(answer);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn claudes_question_is_shown_whole_and_takes_several_answers() {
    let route = Route::new("claude");
    let option = |label: &str| json!({"label": label, "description": format!("all about {label}")});
    let options = ["Red", "Teal", "Blue"].map(option);
    let question =
        json!({"question": "Which?", "header": "Hue", "multiSelect": true, "options": options});
    let mut shell = route.shell(&[]).pty();
    begin(
        &mut shell,
        &format!("@@ tool AskUserQuestion {} ;; say over", json!({"questions": [question]})),
    );
    reply(&mut shell, "2. Teal: all about Teal", "1,3");
    shell.wait_for("over");
    assert!(route.world.model.last_request().text().contains(r#""Which?"="Red, Blue""#));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_mcp_servers_form_is_filled_in_field_by_field() {
    for (provider, tool) in [("codex", "mcp__notes.order"), ("claude", "mcp__notes__order")] {
        let route = Route::new(provider);
        let world = &route.world;
        let [python, script] = install_server(world);
        world.append(
            world.codex_config(),
            &format!("[mcp_servers.notes]\ncommand = '{python}'\nargs = ['{script}']\n"),
        );
        let servers = json!({"mcpServers": {"notes": {"command": python, "args": [script]}}});
        world.write(world.home.join(".claude.json"), servers.to_string());
        world.write(
            world.home.join(".claude/settings.json"),
            r#"{"permissions": {"allow": ["mcp__notes"]}}"#,
        );
        let prompt = format!("@@ tool {tool} {{}} ;; say over");

        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.ask("/mcp");
        begin(&mut shell, &prompt);
        let mut left = vec![
            ("Count", "many"),
            ("does not fit", "3"),
            ("Gift", "yes"),
            ("Name: Who it is for", "Ada"),
            ("Note", ""),
        ];
        while !left.is_empty() {
            shell.wait_until("a question", |shell| {
                shell.recent().trim_end().ends_with("Your answer:")
                    && shell.recent().contains("question")
            });
            let asked = shell.recent();
            let at = left
                .iter()
                .position(|(shown, _)| asked.contains(shown))
                .unwrap_or_else(|| panic!("{asked}"));
            shell.send_line(left.remove(at).1);
        }
        shell.wait_for("over");
        assert!(shell.text().contains("notes: What shall we send?"), "{}", shell.text());
        assert!(world.model.last_request().text().contains("accept Ada 3 True none"), "{provider}");

        let unattended = route.exec(&[&prompt]).run().success();
        assert!(unattended.stdout.contains("nobody is here to answer"), "{}", unattended.stdout);
        assert!(world.model.last_request().text().contains("decline"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_commands_time_leaves_out_the_wait_for_its_approval() {
    for provider in ["codex", "claude", "vibe", "local"] {
        let route = Route::new(provider);
        let world = &route.world;
        let mut shell = route.shell(&["-c", "approval_policy=untrusted"]).pty();
        begin(&mut shell, "@@ run touch made");
        shell.answer("touch made", "y");
        shell.wait_for_prompt();
        wait_until("the command", || world.exists("made"));
        let at = |kind: &str| {
            events(world, kind)[0]["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap()
        };
        let span = |from: &str, to: &str| at(to).duration_since(at(from)).as_millis();
        let waited = span("approval_requested", "approval");
        let took = i128::from(events(world, "tool_finished")[0]["duration_ms"].as_u64().unwrap());
        assert!(took + waited / 2 < span("tool_started", "tool_finished"), "{provider}: {took} ms");
    }
}
