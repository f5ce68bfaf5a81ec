//! Finding the server and its model, and coping with what a server refuses.

use std::io;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{configure, exec, script};
use crate::support::World;
use crate::support::http::{Request, Response, Server};

pub(super) fn world_with(
    handle: impl Fn(Request, Response) -> io::Result<()> + Send + Sync + 'static,
) -> (World, Server) {
    let mut world = World::new();
    let server = Server::start(handle);
    world.set_env("CODEXA_LOCAL_BASE_URL", server.url());
    (world, server)
}

type Bodies = Arc<Mutex<Vec<Value>>>;

/// Lists `models`, or has no such endpoint if that is null. `reply` gives an answer, or a reason for a 400.
fn chatting(
    models: Value,
    reply: fn(&Value) -> Result<&'static str, &'static str>,
) -> (World, Server, Bodies) {
    let bodies = Bodies::default();
    let kept = bodies.clone();
    let (world, server) = world_with(move |request, response| match request.path.as_str() {
        "/v1/models" if !models.is_null() => response.json(200, &json!({"data": models})),
        "/v1/chat/completions" => {
            let body: Value = serde_json::from_slice(&request.body).unwrap();
            kept.lock().unwrap().push(body.clone());
            match reply(&body) {
                Ok(text) => {
                    response.json(200, &json!({"choices": [{"message": {"content": text}}]}))
                }
                Err(message) => response.json(400, &json!({"error": {"message": message}})),
            }
        }
        _ => response.json(404, &json!({})),
    });
    (world, server, bodies)
}

#[test]
fn a_server_that_is_gone_silent_or_empty_exits_3_with_the_remedy() {
    let (world, _hangs_up) = world_with(|_, _| Ok(()));
    exec(&world, &[], "hi").run().exits(3).warns("does not answer").warns("CODEXA_LOCAL_BASE_URL");
    let (world, _silent) = world_with(|_, response| response.stall());
    exec(&world, &[], "hi")
        .env("CODEXA_LOCAL_TIMEOUT_MS", "200")
        .run()
        .exits(3)
        .warns("within 200 ms");
    let (world, _empty, _) = chatting(json!([]), |_| Ok("hello"));
    exec(&world, &[], "hi").run().exits(3).warns("load a model");
}

#[test]
fn a_server_with_no_model_list_needs_a_named_model() {
    let (world, _server, _) = chatting(Value::Null, |_| Ok("hello"));
    exec(&world, &[], "hi").run().success().says("hello");
    exec(&world, &[], "hi")
        .env_remove("CODEXA_LOCAL_MODEL")
        .run()
        .exits(3)
        .warns("CODEXA_LOCAL_MODEL");
}

#[test]
fn bad_settings_are_named() {
    let world = World::new();
    for (name, value) in
        [("CODEXA_LOCAL_BASE_URL", "no address"), ("CODEXA_LOCAL_TIMEOUT_MS", "soon")]
    {
        exec(&world, &[], "hi").env(name, value).run().exits(2).warns(name);
    }
    configure(&world, json!({"enabled": false}));
    exec(&world, &[], "hi").run().exits(3).warns("disabled");
}

#[test]
fn the_address_key_and_model_follow_their_precedence() {
    let (mut world, _hangs_up) = world_with(|_, _| Ok(()));
    let working = world.model.url();
    let broken = _hangs_up.url();
    let sent = |world: &World, flags: &[&str]| {
        exec(world, flags, "hi").run().success();
        let request = world.model.last_request();
        format!("{} {}", request.key.unwrap(), request.body["model"].as_str().unwrap())
    };
    world.set_env("CODEXA_LOCAL_BASE_URL", "");
    world.set_env("OPENAI_BASE_URL", &working);
    world.set_env("OPENAI_API_BASE", &broken);
    assert_eq!(sent(&world, &[]), "lm-studio scripted");
    world.set_env("OPENAI_API_KEY", "shared");
    assert_eq!(sent(&world, &[]), "shared scripted");
    world.set_env("CODEXA_LOCAL_API_KEY", "own");
    assert_eq!(sent(&world, &[]), "own scripted");
    world.set_env("CODEXA_LOCAL_BASE_URL", &broken);
    let mut entry = json!({"baseUrl": working, "api_key": "saved", "default_model": "usual", "current_model": "last"});
    configure(&world, entry.clone());
    assert_eq!(sent(&world, &[]), "saved usual");
    entry["pinned_model"] = "pinned".into();
    configure(&world, entry);
    assert_eq!(sent(&world, &[]), "saved pinned");
    assert_eq!(sent(&world, &["-m", "asked"]), "saved asked");
}

#[test]
fn the_key_reaches_no_message_and_no_command() {
    let mut world = World::new();
    world.set_env("CODEXA_LOCAL_API_KEY", "plain-words");
    world.model.when("hi", "run env ;; fail 401 unknown: plain-words");
    let output =
        exec(&world, &["--json"], "hi").run().exits(3).says("unknown: [redacted]").says("HOME=");
    assert!(!output.stdout.contains("plain-words") && !output.stderr.contains("plain-words"));
}

#[test]
fn what_a_server_refuses_is_left_out_from_then_on() {
    let (world, _server, bodies) = chatting(json!([{"id": "scripted"}]), |body| match () {
        () if body.get("stream_options").is_some() => Err("extra field: stream_options"),
        () if body.get("tools").is_some() => Err("scripted does not support tools"),
        () if body.get("reasoning_effort").is_some() => Err("scripted does not support thinking"),
        () if body["messages"][0]["role"] == "system" => Err("System role not supported"),
        () => Ok("hello"),
    });
    script(&world, &["one", "two"])
        .args(&["--reasoning", "low"])
        .run()
        .success()
        .says("hello")
        .warns("written as text");
    let bodies = bodies.lock().unwrap();
    assert_eq!(bodies.len(), 6);
    assert!(bodies[5]["messages"][0]["content"].as_str().unwrap().contains("<tool_call>"));
}

#[test]
fn an_unknown_context_length_is_learned_from_refusals_even_in_a_handoff() {
    let (world, _server, bodies) = chatting(json!([{"id": "scripted"}]), |body| {
        if body.to_string().len() > 9000 {
            Err("Context size has been exceeded")
        } else {
            Ok("hello")
        }
    });
    let prompts: Vec<String> =
        (0..30).map(|n| format!("turn-{n}. {}", "word ".repeat(100))).collect();
    script(&world, &prompts.iter().map(String::as_str).collect::<Vec<_>>()).run().success();
    exec(&world, &["--continue"], "last").run().success();
    assert!(bodies.lock().unwrap().last().unwrap().to_string().contains("turn-29."));
    exec(&world, &[], &"word ".repeat(3000)).run().exits(1).warns("longer context");
}

const ANSWER: &str = r#"{"n":1}"#;

fn ask_for_json(world: &World) {
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": false});
    world.write("schema.json", schema.to_string());
    let output = exec(world, &["--output-schema", "schema.json"], "count").run().success();
    assert_eq!(output.json(), json!({"n": 1}));
}

fn fields(bodies: &Bodies) -> Vec<[bool; 2]> {
    let sent = |body: &Value| ["tools", "response_format"].map(|field| body.get(field).is_some());
    bodies.lock().unwrap().iter().map(sent).collect()
}

#[test]
fn a_refused_schema_is_left_to_the_prompt() {
    let (world, _server, bodies) =
        chatting(Value::Null, |body| body.get("response_format").map_or(Ok(ANSWER), |_| Err("no")));
    ask_for_json(&world);
    assert_eq!(fields(&bodies), [[true, true], [true, false]]);
}

#[test]
fn a_schema_waits_until_the_work_is_done_where_it_would_shut_out_tools() {
    let vllm = json!([{"id": "scripted", "owned_by": "vllm"}]);
    let (world, _server, bodies) =
        chatting(vllm, |body| Ok(body.get("response_format").map_or("It is one.", |_| ANSWER)));
    ask_for_json(&world);
    assert_eq!(fields(&bodies), [[true, false], [false, true]]);
}
