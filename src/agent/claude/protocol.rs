//! Claude Code's control requests and their replies, which travel among its stream-json messages.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agent::background::CommandNews;
use crate::agent::connection::{
    Connection, EarlyRequests, Incoming, Protocol, RpcError, RpcResult,
};
use crate::agent::json::{self, or_default, string};
use crate::error::{Code, Error, Result};
use crate::process::Orphan;

pub static PROTOCOL: Protocol = Protocol {
    write_request,
    write_reply,
    read,
    read_command_news,
    early_requests: EarlyRequests::Keep,
    orphan: Orphan::Signalled,
    exit_grace: Duration::from_secs(2),
};

fn read_command_news(message: &Value) -> Option<CommandNews<'_>> {
    // A command that takes too long is moved to the background, and only its result says so.
    if let Some(id) = message["tool_use_result"]["backgroundTaskId"].as_str() {
        return Some(CommandNews::Started(id));
    }
    let id = message["task_id"].as_str()?;
    (message["subtype"] == "task_notification").then_some(CommandNews::Ended(id))
}

fn write_request(id: u64, subtype: &str, mut request: Value) -> Value {
    request["subtype"] = subtype.into();
    json!({"type": "control_request", "request_id": id.to_string(), "request": request})
}

fn write_reply(id: Value, result: RpcResult) -> Value {
    let response = match result {
        Ok(reply) => json!({"subtype": "success", "request_id": id, "response": reply}),
        Err(error) => json!({"subtype": "error", "request_id": id, "error": error.message}),
    };
    json!({"type": "control_response", "response": response})
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ControlResponse {
    request_id: String,
    subtype: String,
    response: Value,
    #[serde(deserialize_with = "or_default")]
    error: String,
}

/// A request's method is its `subtype`. Any other message is a notification, whole, whose method is its `type`.
pub fn read(mut line: Value) -> Incoming {
    let method = string(&line["type"]);
    match method.as_str() {
        "control_request" => {
            let params = line["request"].take();
            let method = string(&params["subtype"]);
            Incoming::Request { id: line["request_id"].take(), method, params }
        }
        "control_response" => {
            let reply: ControlResponse = or_default(line["response"].take()).unwrap_or_default();
            let result = match reply.subtype.as_str() {
                "error" => Err(RpcError { code: 0, message: reply.error }),
                _ => Ok(reply.response),
            };
            Incoming::Reply { id: reply.request_id.parse().ok(), result }
        }
        _ => Incoming::Notification { method, params: line },
    }
}

/// A control request that has to succeed.
pub async fn call<T: DeserializeOwned>(
    connection: &mut Connection,
    subtype: &str,
    request: Value,
) -> Result<T> {
    let reply = connection.call(subtype, request).await?.map_err(|error| {
        Error::failed(Code::ModelError, format!("claude refused `{subtype}`: {}", error.message))
            .hint("`codexa models` lists the models and their reasoning levels")
    })?;
    json::parse(if reply.is_null() { json!({}) } else { reply }).map_err(|cause| {
        Error::failed(Code::BadReply, format!("cannot read claude's reply to `{subtype}`: {cause}"))
            .hint("run `codexa update`, or `codexa doctor`")
    })
}
