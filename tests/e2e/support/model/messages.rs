//! A reply in the form of Anthropic's Messages API.

use std::io;

use serde_json::{Value, json};

use super::reply::{Call, End, Events, Reply};

pub fn whole(reply: &Reply, model: &Value) -> Value {
    let block = match &reply.call {
        Some(call) => {
            tool_use(reply, call, serde_json::from_str(&call.arguments).unwrap_or(json!({})))
        }
        None => json!({"type": "text", "text": reply.deltas.concat()}),
    };
    message(reply, model, json!([block]), Some(stop_reason(reply)), 10)
}

pub fn stream(reply: &Reply, model: &Value, events: &mut Events) -> io::Result<()> {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index| json!({"type": "content_block_stop", "index": index});

    events.send(
        json!({"type": "message_start", "message": message(reply, model, json!([]), None, 1)}),
    )?;
    if let Some(text) = &reply.reasoning {
        events.send(start(0, json!({"type": "thinking", "thinking": ""})))?;
        events.send(delta(0, json!({"type": "thinking_delta", "thinking": text})))?;
        events.send(delta(0, json!({"type": "signature_delta", "signature": "scripted"})))?;
        events.send(stop(0))?;
    }
    let index = usize::from(reply.reasoning.is_some());
    if let Some(call) = &reply.call {
        events.send(start(index, tool_use(reply, call, json!({}))))?;
        events.send(delta(
            index,
            json!({"type": "input_json_delta", "partial_json": call.arguments}),
        ))?;
    } else {
        events.send(start(index, json!({"type": "text", "text": ""})))?;
        for text in reply.paced() {
            events.send(delta(index, json!({"type": "text_delta", "text": text})))?;
        }
    }
    if reply.end != End::Finished {
        return Ok(());
    }
    events.send(stop(index))?;
    events.send(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason(reply)}, "usage": {"output_tokens": 10}}))?;
    events.send(json!({"type": "message_stop"}))
}

fn message(
    reply: &Reply,
    model: &Value,
    content: Value,
    stop_reason: Option<&str>,
    tokens: u32,
) -> Value {
    json!({"id": format!("msg_{}", reply.serial), "type": "message", "role": "assistant", "model": model,
        "content": content, "stop_reason": stop_reason, "usage": {"input_tokens": 100, "output_tokens": tokens}})
}

fn tool_use(reply: &Reply, call: &Call, input: Value) -> Value {
    json!({"type": "tool_use", "id": format!("toolu_{}", reply.serial), "name": call.name, "input": input})
}

fn stop_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_use" } else { "end_turn" }
}
