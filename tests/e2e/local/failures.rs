//! Servers that send broken text, cannot be paid or are down, and a Codexa that is suspended.

use std::net::TcpListener;
use std::sync::{Mutex, mpsc};

use serde_json::json;

use super::servers::world_with;
use super::{exec, step};
use crate::support::command::Running;
use crate::support::{Signal, World, wait_until};

#[test]
fn text_that_is_not_unicode_is_replaced_and_a_stray_line_is_reported() {
    let (world, _server) = world_with(|request, response| {
        let call = r#"{"function":{"name":"write_file","arguments":"{\"path\":\"a\",\"content\":\"x\\ud83d\"}"}}"#;
        let body = if String::from_utf8_lossy(&request.body).contains("Saved a.") {
            let start = br#"data: {"choices":[{"delta":{"content":"cut \ud83d "#;
            [start, &b"\xff\"}}]}\n\ndata: out of memory\n\ndata: [DONE]\n\n"[..]].concat()
        } else {
            format!("data: {{\"choices\":[{{\"delta\":{{\"tool_calls\":[{call}]}}}}]}}\n\ndata: [DONE]\n\n").into()
        };
        response.bytes(200, "text/event-stream", &body)
    });
    exec(&world, &[], "hi").run().success().says("cut \u{fffd} \u{fffd}").warns("out of memory");
    assert_eq!(world.read("a"), "x\u{fffd}");
}

/// Adds the provider `spare`, which is the scripted model.
fn add_spare(world: &World) {
    world.write(world.codexa_config(), "[[agents]]\nname = 'spare'\nplugin = 'local'");
    let saved = json!({"providers": {"spare": {"base_url": world.model.url()}}});
    world.write(world.workspace_data().join("providers.json"), saved.to_string());
}

#[track_caller]
fn fails_over(world: &World) {
    add_spare(world);
    let result = exec(world, &["--json", "--fallback", "spare"], "hi").run().success().result();
    assert_eq!(result["provider"], "spare");
}

#[test]
fn an_account_that_is_out_of_credit_is_named_and_fails_over() {
    for refused in ["/v1/models", "/v1/chat/completions"] {
        let (world, _server) = world_with(move |request, response| {
            let status = if request.path == refused { 402 } else { 404 };
            response.json(status, &json!({"error": {"message": "top up"}}))
        });
        exec(&world, &[], "hi").run().exits(6).warns("out of credit").warns("top up");
        fails_over(&world);
    }
}

#[test]
fn a_server_that_is_down_or_loading_at_the_start_fails_over() {
    let (mut world, _loading) = world_with(|_, response| response.json(503, &json!({})));
    fails_over(&world);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    world.set_env("CODEXA_LOCAL_BASE_URL", format!("http://{closed}"));
    fails_over(&world);
    exec(&world, &[], "hi").run().exits(3).warns("refused");
}

/// Keeps `codexa` stopped until another turn's longer time limit has run out.
fn suspend_past_two_seconds(codexa: &mut Running) {
    codexa.signal(Signal::STOP);
    exec(&World::new(), &["--timeout", "3"], "@@ stall").run().exits(124);
    codexa.signal(Signal::CONT);
}

#[test]
fn time_spent_suspended_does_not_count_against_a_command() {
    let world = World::new();
    let command = "touch begun; until [ -e go ]; do sleep 0.02; done; echo finished";
    let call = step("run_shell", json!({"command": command, "timeout_seconds": 2}));
    let mut turn = exec(&world, &[], &format!("@@ {call}")).spawn();
    wait_until("the command", || world.exists("begun"));
    suspend_past_two_seconds(&mut turn);
    world.write("go", "");
    turn.wait().success();
    let told = world.model.last_request().text();
    assert!(told.contains("Exit code 0"), "{told}");
}

#[test]
fn time_spent_suspended_does_not_count_against_a_server() {
    let (asked, requests) = mpsc::channel();
    let (answer, may_answer) = mpsc::channel();
    let may_answer = Mutex::new(may_answer);
    let (world, _server) = world_with(move |request, response| {
        if request.path == "/v1/models" {
            asked.send(()).unwrap();
            may_answer.lock().unwrap().recv().unwrap()
        }
        response.json(200, &json!({"choices": [{"message": {"content": "hello"}}]}))
    });
    let mut turn = exec(&world, &[], "hi").env("CODEXA_LOCAL_TIMEOUT_MS", "2000").spawn();
    requests.recv_timeout(crate::support::PATIENCE).unwrap();
    suspend_past_two_seconds(&mut turn);
    answer.send(()).unwrap();
    turn.wait().success().says("hello");
}

#[test]
fn leaving_with_a_request_in_flight_is_a_clean_exit() {
    let (asked, requests) = mpsc::channel();
    let (world, _server) = world_with(move |_, response| {
        asked.send(()).unwrap();
        response.stall()
    });
    let mut shell = world.codexa(&["--provider", "local"]).pty();
    shell.wait_for_prompt();
    requests.recv_timeout(crate::support::PATIENCE).unwrap();
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);
    assert!(!shell.text().contains("hit a bug"), "{}", shell.text());
}
