//! A reply as OpenAI's Responses API streams it.

use std::io;

use serde_json::{Value, json};

use super::reply::{End, Events, Reply};

pub fn stream(reply: &Reply, model: &Value, events: &mut Events) -> io::Result<()> {
    let serial = reply.serial;
    let mut response =
        json!({"id": format!("resp_{serial}"), "object": "response", "model": model});
    events.send(json!({"type": "response.created", "response": response}))?;
    let mut output = Vec::new();
    if let Some(text) = &reply.reasoning {
        let mut item = json!({"type": "reasoning", "id": format!("rs_{serial}"), "summary": []});
        events.send(item_event("added", 0, &item))?;
        events
            .send(json!({"type": "response.reasoning_summary_text.delta", "item_id": item["id"],
            "output_index": 0, "summary_index": 0, "delta": text}))?;
        item["summary"] = json!([{"type": "summary_text", "text": text}]);
        events.send(item_event("done", 0, &item))?;
        output.push(item);
    }
    let index = output.len();
    let item = match &reply.call {
        Some(call) => {
            let mut item = json!({"type": "function_call", "id": format!("fc_{serial}"),
                "call_id": format!("call_{serial}"), "name": call.name, "arguments": call.arguments});
            if let Some((namespace, name)) = call.name.split_once('.') {
                item["namespace"] = namespace.into();
                item["name"] = name.into();
            }
            item
        }
        None => {
            let mut item = json!({"type": "message", "id": format!("msg_{serial}"), "role": "assistant", "content": []});
            events.send(item_event("added", index, &item))?;
            for delta in reply.paced() {
                events.send(json!({"type": "response.output_text.delta", "item_id": item["id"],
                    "output_index": index, "content_index": 0, "delta": delta}))?;
            }
            item["content"] = json!([{"type": "output_text", "text": reply.deltas.concat()}]);
            item
        }
    };
    if reply.end != End::Finished {
        return Ok(());
    }
    events.send(item_event("done", index, &item))?;
    output.push(item);
    response["output"] = output.into();
    response["usage"] = json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110});
    events.send(json!({"type": "response.completed", "response": response}))
}

fn item_event(stage: &str, index: usize, item: &Value) -> Value {
    json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item})
}
