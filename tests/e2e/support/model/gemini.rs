//! A request and a reply in the form of Gemini's API.

use std::io;

use serde_json::{Value, json};

use super::reply::{End, Events, Reply};

/// The request as Chat Completions would have it, which is what scripts read. `None` for another API's.
pub fn as_chat(endpoint: &str, body: &Value) -> Option<Value> {
    let (model, method) = endpoint.split_once(':')?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut messages = Vec::new();
    for content in list(&body["contents"]) {
        let parts = list(&content["parts"]).into_iter();
        let (results, rest): (Vec<Value>, Vec<Value>) =
            parts.partition(|part| part.get("functionResponse").is_some());
        messages.extend(results.iter().map(|part| json!({"role": "tool", "content": part})));
        if !rest.is_empty() {
            messages.push(json!({"role": content["role"], "content": rest}));
        }
    }
    let tools: Vec<Value> =
        list(&body["tools"]).iter().flat_map(|tool| list(&tool["functionDeclarations"])).collect();
    Some(json!({"model": model, "stream": method.starts_with("stream"),
        "system": body["systemInstruction"], "messages": messages, "tools": tools}))
}

pub fn whole(reply: &Reply) -> Value {
    last(reply, reply.deltas.concat())
}

pub fn stream(reply: &Reply, events: &mut Events) -> io::Result<()> {
    for text in reply.paced() {
        events.send(with_part(json!({"text": text})))?;
    }
    if reply.end == End::Finished { events.send(last(reply, String::new())) } else { Ok(()) }
}

fn with_part(part: Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]})
}

fn last(reply: &Reply, text: String) -> Value {
    let mut last = with_part(match &reply.call {
        Some(call) => {
            let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
            json!({"functionCall": {"name": call.name, "args": arguments}})
        }
        None => json!({"text": text}),
    });
    last["candidates"][0]["finishReason"] = "STOP".into();
    last["usageMetadata"] =
        json!({"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110});
    last
}
