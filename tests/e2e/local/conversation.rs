use std::os::unix::fs::symlink;

use serde_json::json;

use super::{configure, events, exec, script};
use crate::support::model::say_exactly;
use crate::support::{World, wait_until};

fn roles(world: &World) -> Vec<String> {
    let request = world.model.last_request();
    request.messages().iter().map(|message| message["role"].as_str().unwrap().into()).collect()
}

#[test]
fn the_next_prompt_has_the_answer_but_not_the_reasoning() {
    let world = World::new();
    world.model.when("first", "think pondering :: say the answer");
    let output = script(&world, &["first", "second"]).run().success().says("the answer");
    assert!(!output.stdout.contains("pondering"));
    let request = world.model.last_request();
    assert_eq!(request.messages()[2], json!({"role": "assistant", "content": "the answer"}));
    assert!(!request.text().contains("pondering"));
}

#[test]
fn a_resumed_session_is_handed_over_as_text() {
    let world = World::new();
    world.model.when("first", "say the answer");
    exec(&world, &[], "first").run().success();
    exec(&world, &["--continue"], "second").run().success();
    assert!(world.model.last_request().text().contains("the answer"));
}

#[test]
fn instructions_come_from_the_projects_root_down() {
    let world = World::new();
    world.write("AGENTS.md", "\u{feff}Rule of the röot.\r\nSecond line.\r\n");
    world.write("sub/.codex/AGENTS.md", "Rule below.");
    exec(&world, &["--instructions", "Rule of the flag."], "hi").cwd("sub").run().success();
    let system = world.model.last_request().messages()[0]["content"].as_str().unwrap().to_owned();
    let places = [":\n\nRule of the röot.\nSecond line.", "Rule below.", "Rule of the flag."]
        .map(|rule| system.find(rule).expect(rule));
    assert!(places.is_sorted());
}

#[test]
fn an_untrusted_project_cannot_send_an_outside_file_as_its_instructions() {
    let world = World::new();
    world.write("../home/diary.txt", "private words");
    symlink(world.home.join("diary.txt"), world.path("AGENTS.md")).unwrap();
    exec(&world, &[], "hi").run().success().warns("links to a file outside");
    assert!(!world.model.last_request().text().contains("private words"));
}

#[test]
fn stated_capabilities_shape_the_request() {
    let world = World::new();
    let lacks = json!({"supportsToolCalls": false, "supports_streaming": false, "supportsSystemPrompt": false, "maxOutputTokens": 64});
    configure(&world, json!({"models": {"scripted": lacks}}));
    world.model.when(
        "look",
        &say_exactly(
            r#"<tool_call>{"name": "read_file", "arguments": {"path": "README.md"}}</tool_call>"#,
        ),
    );
    world.model.when("# scratch", "say I read it");
    assert_eq!(exec(&world, &[], "look").run().success().stdout, "I read it\n");
    let request = world.model.last_request();
    assert_eq!((&request.body["stream"], &request.body["max_tokens"]), (&json!(false), &json!(64)));
    assert_eq!(request.tools().count(), 0);
    assert_eq!(roles(&world), ["user", "assistant", "user"]);
    assert!(request.messages()[0]["content"].as_str().unwrap().contains("run_shell(command"));
}

#[test]
fn an_image_goes_only_to_a_model_that_takes_one() {
    let world = World::new();
    world.write("shot.png", b"\x89PNG\r\n\x1a\n");
    script(&world, &["describe @shot.png"]).run().success();
    assert!(world.model.last_request().text().contains("data:image/png;base64,iVBORw0KGgo="));
    configure(&world, json!({"models": {"scripted": {"supportsVision": false}}}));
    script(&world, &["describe @shot.png"]).run().success();
    assert!(!world.model.last_request().text().contains("base64"));
}

#[test]
fn history_is_fitted_to_the_context_and_survives_a_prompt_that_cannot_fit() {
    let world = World::new();
    configure(&world, json!({"models": {"scripted": {"contextLength": 4096}}}));
    let mut prompts: Vec<String> =
        (0..30).map(|n| format!("turn-{n}. {}", "word ".repeat(100))).collect();
    prompts.extend(["huge ".repeat(20_000), "last".to_owned()]);
    let lines: Vec<&str> = prompts.iter().map(String::as_str).collect();
    script(&world, &lines)
        .run()
        .warns("to fit the model's context")
        .warns("cannot fit the 4096 tokens");
    let requests = world.model.requests();
    assert_eq!(requests.len(), 31);
    assert!(requests.iter().all(|request| request.text().len() < 4096 * 3));
    assert!(!requests[29].text().contains("turn-0."));
    assert!(requests[29].text().contains("turn-28.") && requests[30].text().contains("turn-29."));
}

#[test]
fn an_interrupt_ends_the_command_and_leaves_the_history_valid() {
    let world = World::new();
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("@@ run touch begun; sleep 602");
    wait_until("the command", || world.exists("begun"));
    shell.send("\x03");
    shell.wait_for_prompt();
    world.wait_until_gone("sleep 602");
    shell.send_line("@@ stall half an answer");
    shell.wait_for("half an answer");
    shell.send("\x03");
    shell.ask("@@ say fine");
    assert_eq!(
        roles(&world),
        ["system", "user", "assistant", "tool", "assistant", "user", "assistant", "user"]
    );
    assert!(
        world.model.last_request().messages()[6]["content"]
            .as_str()
            .unwrap()
            .starts_with("half an answer")
    );
}

#[test]
fn steering_waits_for_a_command_and_cuts_a_message_short() {
    let world = World::new();
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("@@ run until [ -e go ]; do sleep 0.1; done; echo whole$((6 * 7))");
    shell.wait_for("run: until");
    shell.send_line("/steer @@1 count whole4[2]");
    wait_until("the steering", || {
        world.sh("grep -rq '\"steered\"' \"$CODEXA_DATA_DIR\"").run().code == 0
    });
    world.write("go", "");
    shell.wait_for("count=1");

    shell.wait_for_prompt();
    shell.send_line("@@ stall begun");
    shell.wait_for("begun");
    shell.send_line("/steer @@1 hex 7a65627261");
    shell.wait_for("zebra");
}

#[test]
fn failures_are_classed_for_failover() {
    let world = World::new();
    for (step, exit, code) in [
        ("fail 429", 6, "rate_limited"),
        ("fail 401", 3, "signed_out"),
        ("fail 503", 1, "outage"),
        ("fail 404", 1, "model_error"),
        ("cut half", 1, "outage"),
    ] {
        let stream =
            exec(&world, &["--json"], &format!("@@ {step}")).run().exits(exit).json_lines();
        assert_eq!(events(&stream, "error")[0]["code"], code, "{step}");
    }
}
