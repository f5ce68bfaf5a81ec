//! The app-server's JSON-RPC, which leaves out the `jsonrpc` member.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agent::background::CommandNews;
use crate::agent::connection::{self, Connection, EarlyRequests, Protocol, RpcError};
use crate::agent::json;
use crate::error::{Code, Error, Result};
use crate::process::Orphan;

const MAX_PAGES: usize = 50;

pub static PROTOCOL: Protocol = Protocol {
    write_request,
    write_reply: connection::write_json_rpc_reply,
    read: connection::read_json_rpc,
    read_command_news,
    early_requests: EarlyRequests::Keep,
    orphan: Orphan::Signalled,
    exit_grace: Duration::from_millis(500),
};

fn read_command_news(message: &Value) -> Option<CommandNews<'_>> {
    let item = &message["params"]["item"];
    let id = item["id"].as_str().filter(|_| item["type"] == "commandExecution")?;
    match message["method"].as_str()? {
        "item/started" => Some(CommandNews::Started(id)),
        "item/completed" => Some(CommandNews::Ended(id)),
        _ => None,
    }
}

fn write_request(id: u64, method: &str, mut params: Value) -> Value {
    // For some fields null means "clear", where we mean "not set".
    if let Some(fields) = params.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json!({"id": id, "method": method, "params": params})
}

pub fn refused(error: RpcError) -> Error {
    Error::failed(Code::AgentRefused, format!("codex refused the request: {}", error.message))
        .hint("fix the error above, or run `codexa doctor`")
}

/// A request that has to succeed.
pub async fn call<T: DeserializeOwned>(
    connection: &mut Connection,
    method: &str,
    params: Value,
) -> Result<T> {
    let result = connection.call(method, params).await?.map_err(refused)?;
    json::parse(result).map_err(|cause| {
        Error::failed(Code::BadReply, format!("cannot read codex's reply to `{method}`: {cause}"))
            .hint("run `codexa update`, or `codexa doctor`")
    })
}

/// Every page of a listing.
pub async fn list<T: DeserializeOwned>(
    connection: &mut Connection,
    method: &str,
    mut params: Value,
) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page<T> {
        data: Vec<T>,
        next_cursor: Option<String>,
    }

    let mut all = Vec::new();
    for _ in 0..MAX_PAGES {
        let page: Page<T> = call(connection, method, params.clone()).await?;
        all.extend(page.data);
        let Some(cursor) = page.next_cursor else { break };
        params["cursor"] = cursor.into();
    }
    Ok(all)
}
