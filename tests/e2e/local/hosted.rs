//! Imitations of hosted services and of LM Studio, from their documented answers.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::servers::world_with;
use super::{events, exec, script};
use crate::support::World;
use crate::support::http::Server;

fn whole(status: u16, headers: &str, body: Value) -> String {
    format!("HTTP/1.1 {status} Scripted\r\n{headers}connection: close\r\n\r\n{body}")
}

fn refusing(message: &str) -> String {
    whole(400, "", json!({"error": {"message": message}}))
}

fn streaming(deltas: &[Value]) -> String {
    let event = |delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}));
    let events: String = deltas.iter().map(event).collect();
    format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{events}data: [DONE]\n\n")
}

fn saying(text: &str) -> String {
    streaming(&[json!({"content": text})])
}

fn call(tool: &str, arguments: Value) -> Value {
    json!({"id": "c1", "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}})
}

/// `reply` gets the number of the chat request and its body, and gives the whole HTTP response.
fn service(reply: impl Fn(usize, &Value) -> String + Send + Sync + 'static) -> (World, Server) {
    let count = Mutex::new(0..);
    world_with(move |request, mut response| {
        if request.method == "GET" {
            return response.json(404, &json!({}));
        }
        let number = count.lock().unwrap().next().unwrap();
        response.write(reply(number, &serde_json::from_slice(&request.body).unwrap()).as_bytes())
    })
}

fn answers(body: &Value) -> Vec<&Value> {
    let messages = body["messages"].as_array().unwrap();
    messages.iter().filter(|message| message["role"] == "assistant").collect()
}

#[test]
fn reasoning_and_signatures_go_back_with_the_call() {
    let signature = json!({"google": {"thought_signature": "signed"}});
    let block =
        |field: &str, text: &str| json!([{"type": "reasoning.text", "index": 0, field: text}]);
    let mut signed_call = call("list_files", json!({}));
    signed_call["extra_content"] = signature;
    let expected = json!({
        "role": "assistant", "content": "", "tool_calls": [signed_call], "reasoning_content": "why so",
        "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "why so", "signature": "s"}],
    });
    let (world, _server) = service(move |number, body| match number {
        0 => streaming(&[
            json!({"reasoning_content": "why", "reasoning_details": block("text", "why")}),
            json!({"reasoning_content": " so", "reasoning_details": block("text", " so")}),
            json!({"reasoning_content": null, "reasoning_details": block("signature", "s")}),
            json!({"tool_calls": [signed_call]}),
        ]),
        _ if *answers(body)[0] != expected => refusing(&answers(body)[0].to_string()),
        1 => streaming(&[json!({"reasoning_content": "seen", "content": "listed"})]),
        _ => saying(&format!("last: {}", answers(body)[1]["reasoning_content"])),
    });
    script(&world, &["one", "two"]).run().success().says("listed").says("last: \"seen\"");
}

#[test]
fn a_server_may_want_reasoning_on_every_answer_or_on_none() {
    let has_reasoning = |answer: &&Value| answer.get("reasoning_content").is_some();
    let (world, _server) = service(move |number, body| {
        if answers(body).iter().all(has_reasoning) {
            streaming(&[json!({"reasoning_content": "why", "content": format!("answer {number}")})])
        } else {
            refusing("The `reasoning_content` in the thinking mode must be passed back to the API.")
        }
    });
    script(&world, &["one", "two", "three"]).run().success().says("answer 3");

    let (world, _server) = service(move |number, body| match number {
        0 => streaming(&[
            json!({"reasoning_content": "why", "tool_calls": [call("list_files", json!({}))]}),
        ]),
        _ if answers(body).iter().any(has_reasoning) => {
            refusing("property 'reasoning_content' is unsupported")
        }
        _ => saying(&format!("effort {}", body["reasoning_effort"])),
    });
    exec(&world, &["--reasoning", "low"], "hi").run().success().says("effort \"low\"");
}

#[test]
fn a_passing_failure_in_the_tool_loop_repeats_only_that_request() {
    let busy = |status, headers| whole(status, headers, json!({"error": {"message": "busy"}}));
    let in_stream = whole(200, "", json!({"error": {"code": 502, "message": "busy"}}));
    let hang_up = String::new();
    for failure in [
        busy(429, "retry-after: 1\r\n"),
        busy(503, "retry-after: 0\r\n"),
        busy(429, ""),
        busy(529, ""),
        in_stream,
        hang_up,
    ] {
        let (world, _server) = service(move |number, _| match number {
            0 => streaming(&[
                json!({"tool_calls": [call("run_shell", json!({"command": "echo ran >> log"}))]}),
            ]),
            1 => failure.clone(),
            _ => saying("finished"),
        });
        exec(&world, &["--yolo"], "hi").run().success().says("finished").warns("retry 1");
        assert_eq!(world.read("log"), "ran\n");
    }
}

#[test]
fn retries_end_and_a_long_wait_is_not_sat_out() {
    for (header, requests) in [("retry-after: 0\r\n", 4), ("retry-after: 3600\r\n", 1)] {
        let (world, _server) = service(move |number, _| {
            whole(429, header, json!({"error": {"message": format!("request {}", number + 1)}}))
        });
        let stream = exec(&world, &["--json"], "hi").run().exits(6).json_lines();
        let message = events(&stream, "error")[0]["message"].to_string();
        assert!(message.contains(&format!("request {requests}")), "{message}");
    }
}

#[test]
fn tools_are_written_as_text_however_the_server_refuses_them() {
    let error = |code, message| json!({"error": {"code": code, "message": message}});
    for refusal in [
        whole(404, "", error(404, "No endpoints found that support tool use.")),
        whole(
            400,
            "",
            json!([error(400, "Function calling is not enabled for models/gemma-3-27b-it")]),
        ),
    ] {
        let (world, _server) = service(move |_, body| match answers(body).len() {
            _ if body.get("tools").is_some() => refusal.clone(),
            0 => saying(
                "<function=write_file><parameter=path>a</parameter><parameter=content>b</parameter></function>",
            ),
            _ => saying("saved"),
        });
        assert_eq!(
            exec(&world, &[], "hi").run().success().warns("written as text").stdout,
            "saved\n"
        );
        assert_eq!(world.read("a"), "b");
    }
}

#[test]
fn a_length_that_is_known_only_after_the_first_request_holds_for_the_rest_of_the_turn() {
    let is_loaded = AtomicBool::new(false);
    let (world, _server) = world_with(move |request, mut response| {
        let entry = if is_loaded.load(Ordering::SeqCst) {
            json!({"id": "scripted", "state": "loaded", "loaded_context_length": 4096})
        } else {
            json!({"id": "scripted", "state": "not-loaded"})
        };
        if request.method == "GET" {
            return response.json(200, &json!({"data": [entry]}));
        }
        let reply = match is_loaded.swap(true, Ordering::SeqCst) {
            false => {
                streaming(&[json!({"tool_calls": [call("read_file", json!({"path": "long"}))]})])
            }
            true => saying(&format!("fits: {}", request.body.len() < 4096 * 3)),
        };
        response.write(reply.as_bytes())
    });
    world.write("long", "a line of text\n".repeat(6000));
    exec(&world, &[], "hi").run().success().says("fits: true");
}
