//! Signs an ACP agent in where that needs no person, and otherwise names its ways.

use std::time::Duration;

use agent_client_protocol::JsonRpcMessage;
use serde_json::{Value, json};

use super::errors::AUTHENTICATION_REQUIRED;
use super::{Acp, protocol};
use crate::agent::connection::RpcResult;
use crate::agent::json::{items, string};
use crate::error::Result;
use crate::paths::env_text;
use crate::process;

/// A method that takes longer is waiting for a person after all.
const PATIENCE: Duration = Duration::from_secs(20);
/// The protocol has no mark for a method that opens a browser.
const BROWSER_WORDS: [&str; 6] =
    ["oauth", "browser", "device", "login with", "log in with", "sign in with"];

#[derive(Default)]
pub struct SignIn {
    /// The id of a method that needs no person, until it has been tried.
    untried: Option<String>,
    pub names: Vec<String>,
}

impl SignIn {
    /// From the `authMethods` of the agent's first reply.
    pub fn new(methods: &Value, may_authenticate: bool) -> Self {
        let usable = items(methods)
            .find(|method| has_its_variables(method))
            .or_else(|| items(methods).find(|method| is_done_by_the_agent(method)));
        let name = |method: &Value| match method["description"].as_str() {
            Some(description) => format!("{} ({description})", string(&method["name"])),
            None => string(&method["name"]),
        };
        Self {
            untried: usable.filter(|_| may_authenticate).map(|method| string(&method["id"])),
            names: items(methods).map(name).collect(),
        }
    }

    pub fn is_possible(&self) -> bool {
        self.untried.is_some()
    }
}

fn has_its_variables(method: &Value) -> bool {
    let is_set = |one: &Value| one["optional"] == true || env_text(&string(&one["name"])).is_some();
    method["type"] == "env_var" && items(&method["vars"]).all(is_set)
}

fn is_done_by_the_agent(method: &Value) -> bool {
    // Before the protocol had a type for it, agents marked a terminal's method in `_meta`.
    let meta = &method["_meta"];
    let needs_terminal = meta["type"] == "terminal" || meta["terminal-auth"].is_object();
    let words = format!("{} {}", method["id"], method["name"]).to_lowercase();
    method["type"].as_str().is_none_or(|kind| kind == "agent")
        && !needs_terminal
        && !BROWSER_WORDS.iter().any(|word| words.contains(word))
}

impl Acp {
    /// Whether `reply` asked for a sign-in that has now been made.
    pub(super) async fn signed_in_after(&mut self, reply: &RpcResult) -> Result<bool> {
        if !reply.as_ref().is_err_and(|refusal| refusal.code == AUTHENTICATION_REQUIRED) {
            return Ok(false);
        }
        let Some(method) = self.sign_in.untried.take() else { return Ok(false) };
        let call = self.connection.call("authenticate", json!({"methodId": method}));
        match process::timeout(PATIENCE, call).await {
            Ok(reply) => Ok(reply?.is_ok()),
            Err(_) => Ok(false),
        }
    }

    /// Calls the agent, and again if it first has to be signed in.
    pub(super) async fn call_signed_in(
        &mut self,
        request: impl JsonRpcMessage,
    ) -> Result<RpcResult> {
        let reply = protocol::call(&mut self.connection, request.clone()).await?;
        if self.signed_in_after(&reply).await? {
            return protocol::call(&mut self.connection, request).await;
        }
        Ok(reply)
    }
}
