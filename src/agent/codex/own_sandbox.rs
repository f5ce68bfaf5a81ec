//! Whether Codex's own sandbox starts on this machine. On Linux it needs namespaces, and cannot use Landlock.

use std::sync::OnceLock;

use serde_json::{Value, json};

use super::protocol;
use crate::agent::Setup;
use crate::agent::connection::Connection;
use crate::process::sandbox::{self, Mechanism};

static FAILS: OnceLock<bool> = OnceLock::new();

/// False until a Codex has been asked.
pub fn fails() -> bool {
    FAILS.get() == Some(&true)
}

/// Codex carries a bubblewrap of its own, so where ours does not work, only Codex can tell.
pub async fn probe(connection: &mut Connection, setup: &Setup) {
    if !cfg!(target_os = "linux") || FAILS.get().is_some() {
        return;
    }
    if sandbox::mechanism(setup.workspace()).await.is_some_and(Mechanism::has_namespaces) {
        return;
    }
    let params = json!({"command": ["true"], "cwd": "/", "sandboxPolicy": {"type": "readOnly"}});
    let reply = protocol::call::<Value>(connection, "command/exec", params).await;
    FAILS.get_or_init(|| reply.is_ok_and(|reply| reply["exitCode"] != 0));
}
