//! Replays what Ollama 0.24.0 and llama.cpp's build 9222 answered, each with a context of 2048 tokens.

use std::io;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::servers::world_with;
use super::{configure, events, exec, script};
use crate::support::World;
use crate::support::http::{Response, Server};

const CHAT: &str = "/v1/chat/completions";

/// The path and body of each request.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<(String, Value)>>>);

impl Log {
    fn bodies(&self, path: &str) -> Vec<Value> {
        let requests = self.0.lock().unwrap();
        requests
            .iter()
            .filter(|request| request.0 == path)
            .map(|request| request.1.clone())
            .collect()
    }
}

fn replay(response: Response, status: u16, name: &str) -> io::Result<()> {
    let path = format!("{}/tests/fixtures/servers/{name}", env!("CARGO_MANIFEST_DIR"));
    let kind = if name.ends_with(".sse") { "text/event-stream" } else { "application/json" };
    response.bytes(status, kind, &std::fs::read(path).unwrap())
}

/// The status and the recording for a request. `None` leaves it to the usual ones.
type Replies = fn(&str, &Value) -> Option<(u16, &'static str)>;

fn recorded(
    folder: &'static str,
    special: Replies,
    usual: fn(&str, &Value, &Log) -> Option<(u16, &'static str)>,
) -> (World, Server, Log) {
    let log = Log::default();
    let kept = log.clone();
    let (mut world, server) = world_with(move |request, response| {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        kept.0.lock().unwrap().push((request.path.clone(), body.clone()));
        match special(&request.path, &body).or_else(|| usual(&request.path, &body, &kept)) {
            Some((status, name)) => replay(response, status, &format!("{folder}/{name}")),
            None => response.bytes(404, "text/plain", b"404 page not found"),
        }
    });
    world.set_env("CODEXA_LOCAL_MODEL", "");
    (world, server, log)
}

/// This model's tokenizer makes a token of each digit and of the space before it.
fn is_too_long(body: &Value) -> bool {
    let text = body["messages"].to_string();
    text.bytes().filter(u8::is_ascii_digit).count() * 2 + text.len() / 8 > 2048
}

fn ollama(special: Replies) -> (World, Server, Log) {
    recorded("ollama", special, |path, body, log| {
        let is_loaded = !log.bodies("/api/generate").is_empty();
        Some(match path {
            _ if body["model"] == "nope" => (404, "unknown-model.json"),
            "/v1/models" => (200, "models.json"),
            "/api/show" => (200, "show.json"),
            "/api/generate" => (200, "load.json"),
            "/api/ps" if is_loaded => (200, "ps.json"),
            "/api/ps" => (200, "ps-empty.json"),
            "/api/chat" if is_too_long(body) => (400, "too-long.json"),
            "/api/chat" => (200, "fits.json"),
            CHAT if body.get("tools").is_some() => (400, "no-tools.json"),
            CHAT if body.get("reasoning_effort").is_some() => (400, "no-thinking.json"),
            CHAT if is_too_long(body) => (200, "cut.sse"),
            CHAT => (200, "answer.sse"),
            _ => return None,
        })
    })
}

fn llama_cpp(special: Replies) -> (World, Server, Log) {
    recorded("llama-cpp", special, |path, body, _| {
        Some(match path {
            "/v1/models" => (200, "models.json"),
            "/props" => (200, "props.json"),
            CHAT if body.to_string().contains("image_url") => (500, "no-images.json"),
            CHAT if is_too_long(body) => (400, "too-long.json"),
            CHAT => (200, "answer.sse"),
            _ => return None,
        })
    })
}

fn digits(count: usize) -> String {
    "7 ".repeat(count)
}

#[test]
fn ollama_tells_its_length_and_abilities_before_the_first_request() {
    let under_its_own_name: Replies = |_, _| None;
    let under_another_name: Replies =
        |path, _| (path == "/api/ps").then_some((200, "ps-shared.json"));
    for replies in [under_its_own_name, under_another_name] {
        let (world, _server, log) = ollama(replies);
        world.write("AGENTS.md", "A rule. ".repeat(10_000));
        let stream = exec(&world, &["--json"], "hi").run().success().json_lines();
        assert_eq!(events(&stream, "usage")[0]["context_window"], 2048);
        let [request] = &log.bodies(CHAT)[..] else { panic!("tools were offered") };
        assert!(request.to_string().len() < 2048 * 3);
    }
}

#[test]
fn ollama_is_never_sent_a_prompt_that_it_would_cut() {
    for stated in [json!({}), json!({"contextLength": 100_000})] {
        let (world, _server, log) = ollama(|_, _| None);
        let model = "hf.co/HuggingFaceTB/SmolLM2-135M-Instruct-GGUF:F16";
        configure(&world, json!({"models": {model: stated}}));
        for prompt in [digits(1100), "word ".repeat(16_000)] {
            exec(&world, &[], &prompt)
                .run()
                .exits(1)
                .warns("2048 tokens")
                .warns("OLLAMA_CONTEXT_LENGTH");
        }
        assert_eq!(log.bodies(CHAT).len(), 0);
    }
}

#[test]
fn history_that_ollama_would_cut_is_left_out_with_a_notice() {
    let (world, _server, log) = ollama(|_, _| None);
    let [first, second] = ["first", "second"].map(|name| format!("{name} {}", digits(600)));
    script(&world, &[&first, &second]).run().success().warns("left out 2 old messages");
    let requests = log.bodies(CHAT);
    assert!(!requests.iter().any(is_too_long));
    assert!(requests[1].to_string().contains(second.trim()));
}

#[test]
fn a_cut_that_only_the_usage_shows_fails_the_turn() {
    let (world, _server, _) = ollama(|path, _| (path == "/api/chat").then_some((200, "fits.json")));
    exec(&world, &[], &digits(1100)).run().exits(1).warns("cut the request to the 2048 tokens");
}

#[test]
fn a_cut_behind_a_gateway_that_tells_no_length_gets_a_warning() {
    let (world, _server, _) = ollama(|path, _| match path {
        "/api/ps" => Some((404, "unknown-model.json")),
        _ => None,
    });
    exec(&world, &[], &digits(20_000)).run().success().warns("counted only 2048 tokens");
}

#[test]
fn ollamas_refusals_are_worked_around_or_explained() {
    let (world, _server, _) =
        ollama(|path, _| (path == "/api/show").then_some((404, "unknown-model.json")));
    exec(&world, &["--reasoning", "low"], "hi")
        .run()
        .success()
        .warns("written as text")
        .warns("reasoning level");
    exec(&world, &["-m", "nope"], "hi").run().exits(1).warns("404: model 'nope' not found");
}

#[test]
fn an_image_that_the_model_cannot_see_is_reported() {
    let without_props: Replies = |path, _| (path == "/props").then_some((404, "props.json"));
    for (world, _server, log) in
        [ollama(|_, _| None), llama_cpp(|_, _| None), llama_cpp(without_props)]
    {
        world.write("shot.png", b"\x89PNG\r\n\x1a\n");
        script(&world, &["describe @shot.png"]).run().success().warns("takes no images");
        assert!(!log.bodies(CHAT).last().unwrap().to_string().contains("base64"));
    }
}

#[test]
fn llama_cpp_answers_and_refuses_what_is_too_long() {
    let (world, _server, log) = llama_cpp(|_, _| None);
    world.codexa(&["models", "--provider", "local"]).run().success().says("2048 tokens of context");
    let result = exec(&world, &["--json"], "hi").run().success().result();
    assert_eq!(result["text"], "The capital of France is Paris.");
    assert_eq!(result["usage"]["input_tokens"], 37);
    assert!(log.bodies(CHAT)[0].get("tools").is_none());
    exec(&world, &[], &digits(1100)).run().exits(1).warns("3030 tokens").warns("longer context");
}
