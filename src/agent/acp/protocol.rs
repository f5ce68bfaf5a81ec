//! ACP's JSON-RPC, in the `agent-client-protocol` crate's messages.
//!
//! They travel over our `Connection` and not the crate's own dispatcher, whose queues have no bound. This way a slow
//! reader slows the agent, and replies stay in order with the updates around them.

use std::time::Duration;

use agent_client_protocol::JsonRpcMessage;
use serde_json::{Value, json};

use crate::agent::background::CommandNews;
use crate::agent::connection::{self, Connection, EarlyRequests, Protocol, RpcResult};
use crate::error::{Code, Error, Result};
use crate::process::Orphan;

pub static PROTOCOL: Protocol = Protocol {
    write_request: |id, method, params| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}),
    write_reply: |id, result| {
        let mut reply = connection::write_json_rpc_reply(id, result);
        reply["jsonrpc"] = "2.0".into();
        reply
    },
    read: connection::read_json_rpc,
    read_command_news: |_| None,
    early_requests: EarlyRequests::Refuse,
    orphan: Orphan::Signalled,
    exit_grace: Duration::from_secs(3),
};

/// A signal during Vibe's clean-up can leave it hanging, with its command still running.
pub static VIBE_PROTOCOL: Protocol =
    Protocol { orphan: Orphan::Unsignalled, read_command_news: read_vibes_news, ..PROTOCOL };

/// Vibe does not say when a background command ends.
fn read_vibes_news(message: &Value) -> Option<CommandNews<'_>> {
    let update = &message["params"]["update"];
    let id = update["toolCallId"].as_str()?;
    (update["_meta"]["tool_name"] == "process.start").then_some(CommandNews::Started(id))
}

fn method_and_params(message: &impl JsonRpcMessage) -> Result<(String, Value)> {
    let untyped = message.to_untyped_message().map_err(|cause| {
        Error::failed(Code::BadRequest, format!("cannot write {}: {cause}", message.method()))
            .hint("use a workspace whose path is UTF-8")
    })?;
    Ok(untyped.into_parts())
}

pub fn notify(connection: &Connection, notification: &impl JsonRpcMessage) -> Result<()> {
    let (method, params) = method_and_params(notification)?;
    connection.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    Ok(())
}

pub fn request(connection: &mut Connection, request: &impl JsonRpcMessage) -> Result<u64> {
    let (method, params) = method_and_params(request)?;
    Ok(connection.request(&method, params))
}

pub async fn call(connection: &mut Connection, request: impl JsonRpcMessage) -> Result<RpcResult> {
    let (method, params) = method_and_params(&request)?;
    connection.call(&method, params).await
}
