//! A reply in the form of the Chat Completions API.

use std::io;

use serde_json::{Value, json};

use super::reply::{End, Events, Reply};

pub fn whole(reply: &Reply, model: &Value) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.deltas.concat()});
    if let Some(calls) = tool_calls(reply) {
        message["tool_calls"] = calls;
    }
    finished(
        reply,
        envelope(reply, model, "chat.completion", json!({"index": 0, "message": message})),
    )
}

pub fn stream(reply: &Reply, model: &Value, events: &mut Events) -> io::Result<()> {
    let chunk = |delta| {
        envelope(
            reply,
            model,
            "chat.completion.chunk",
            json!({"index": 0, "delta": delta, "finish_reason": null}),
        )
    };
    events.send(chunk(json!({"role": "assistant", "content": ""})))?;
    if let Some(text) = &reply.reasoning {
        events.send(chunk(json!({"reasoning_content": text})))?;
    }
    if let Some(calls) = tool_calls(reply) {
        events.send(chunk(json!({"tool_calls": calls})))?;
    }
    for text in reply.paced() {
        events.send(chunk(json!({"content": text})))?;
    }
    if reply.end != End::Finished {
        return Ok(());
    }
    events.send(finished(reply, chunk(json!({}))))?;
    events.0.write(b"data: [DONE]\n\n")
}

fn envelope(reply: &Reply, model: &Value, object: &str, choice: Value) -> Value {
    json!({"id": format!("chat_{}", reply.serial), "object": object, "created": 0, "model": model, "choices": [choice]})
}

fn finished(reply: &Reply, mut envelope: Value) -> Value {
    envelope["choices"][0]["finish_reason"] =
        if reply.call.is_some() { "tool_calls" } else { "stop" }.into();
    envelope["usage"] = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110});
    envelope
}

fn tool_calls(reply: &Reply) -> Option<Value> {
    let call = reply.call.as_ref()?;
    Some(json!([{"index": 0, "id": format!("call{:05}", reply.serial), "type": "function",
        "function": {"name": call.name, "arguments": call.arguments}}]))
}
