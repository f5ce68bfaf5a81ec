//! Ollama's own API. Its OpenAI API tells no context length, and cuts a long prompt with no error.

use serde_json::{Value, json};

use super::decode::Refusal;
use super::server::Server;
use crate::agent::items;

/// What a chat template may add to a request's text, in tokens.
const TEMPLATE_TOKENS: u64 = 512;

/// `None` is what the server does not say.
#[derive(Default)]
pub struct Loaded {
    pub window: Option<u64>,
    pub tools: Option<bool>,
    pub vision: Option<bool>,
}

/// Loads `model` as a chat request would. Another client may have left it loaded with another length.
pub async fn load(server: &Server, model: &str) -> Loaded {
    let named = json!({"model": model});
    // The chat request that follows reports any failure.
    let shown = server.ask_own_api("/api/show", Some(&named)).await.unwrap_or_default();
    let has = |name: &str| Some(shown["capabilities"].as_array()?.contains(&name.into()));
    let mut loaded = Loaded { window: None, tools: has("tools"), vision: has("vision") };
    let is_remote = shown["remote_host"].is_string();
    if !is_remote && server.ask_own_api("/api/generate", Some(&named)).await.is_ok() {
        let running = server.ask_own_api("/api/ps", None).await.unwrap_or_default();
        // Models with the same weights share one entry, under the name that loaded it. The newest is listed first.
        let entry = entry_of(&running, model).unwrap_or(&running["models"][0]);
        loaded.window = entry["context_length"].as_u64();
    }
    loaded
}

/// The model's entry in the reply of `/api/ps`.
pub fn entry_of<'a>(running: &'a Value, model: &str) -> Option<&'a Value> {
    items(&running["models"])
        .find(|entry| entry["name"].as_str().is_some_and(|id| is_named(id, model)))
}

pub fn is_named(id: &str, name: &str) -> bool {
    id.eq_ignore_ascii_case(name)
        || id.strip_suffix(":latest").is_some_and(|short| short.eq_ignore_ascii_case(name))
}

/// A token is at least a byte, so a shorter request needs no count.
pub fn may_overflow(request_bytes: usize, window: u64) -> bool {
    request_bytes as u64 + TEMPLATE_TOKENS > window
}

/// Has Ollama read `request` with cutting switched off. What it reads stays in its prompt cache for the real request.
pub async fn refusal_as_too_long(server: &Server, request: &Value) -> Option<Refusal> {
    let outcome = server.ask_own_api("/api/chat", Some(&trial_of(request))).await;
    outcome.err().flatten().filter(Refusal::is_overflow)
}

fn trial_of(request: &Value) -> Value {
    let messages: Vec<Value> =
        items(&request["messages"]).map(|message| native_message(message, request)).collect();
    let think = match request["reasoning_effort"].as_str() {
        Some("none") => json!(false),
        level => json!(level),
    };
    json!({
        "model": request["model"],
        "messages": messages,
        "tools": request["tools"],
        "think": think,
        "truncate": false,
        "stream": false,
        "options": {"num_predict": 1},
    })
}

fn native_message(message: &Value, request: &Value) -> Value {
    let content = &message["content"];
    let images: Vec<&str> = items(content)
        .filter_map(|part| Some(part["image_url"]["url"].as_str()?.split_once(',')?.1))
        .collect();
    let native_call = |call: &Value| {
        let function = &call["function"];
        let arguments: Option<Value> =
            function["arguments"].as_str().and_then(|text| serde_json::from_str(text).ok());
        json!({"id": call["id"], "function": {"name": function["name"], "arguments": arguments}})
    };
    let answered = items(&request["messages"])
        .flat_map(|earlier| items(&earlier["tool_calls"]))
        .find(|call| call["id"] == message["tool_call_id"]);
    json!({
        "role": message["role"],
        "content": if content.is_array() { &content[0]["text"] } else { content },
        "images": images,
        "thinking": message["reasoning"],
        "tool_calls": items(&message["tool_calls"]).map(native_call).collect::<Value>(),
        "tool_call_id": message["tool_call_id"],
        "tool_name": answered.map(|call| &call["function"]["name"]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_holds_all_that_the_request_does() {
        let image =
            json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
        let call = json!({"id": "c1", "function": {"name": "search", "arguments": "{\"n\":1}"}});
        let trial = trial_of(&json!({"reasoning_effort": "none", "messages": [
            {"role": "user", "content": [{"type": "text", "text": "look"}, image]},
            {"role": "assistant", "content": "", "reasoning": "why", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": "found"},
        ]}));
        for (place, expected) in [
            ("/think", json!(false)),
            ("/messages/0/content", json!("look")),
            ("/messages/0/images", json!(["AAAA"])),
            ("/messages/1/thinking", json!("why")),
            ("/messages/1/tool_calls/0/function/arguments", json!({"n": 1})),
            ("/messages/2/tool_name", json!("search")),
        ] {
            assert_eq!(trial.pointer(place), Some(&expected), "{place}");
        }
    }
}
