//! Starts or resumes the thread.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{launch, protocol};
use crate::agent::Setup;
use crate::agent::connection::Connection;
use crate::config::keys;
use crate::error::Result;

#[derive(Deserialize)]
pub struct OpenedThread {
    pub thread: ThreadInfo,
    pub model: Option<String>,
}

#[derive(Deserialize)]
pub struct ThreadInfo {
    pub id: String,
    /// Its transcript.
    pub path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
struct ConfigReply {
    config: CodexConfig,
}

#[derive(Default, Deserialize)]
struct CodexConfig {
    developer_instructions: Option<String>,
}

/// The user's granular policy goes to Codex as it is written, unless the mode rules approvals out.
pub fn approval_policy(setup: &Setup) -> Value {
    let policy = &setup.policy;
    match setup.config.granular_approval() {
        Some(granular) if policy.may_write() && !policy.yolo => json!(granular),
        _ => json!(policy.approval),
    }
}

/// Starts a new thread if `earlier` cannot be resumed.
pub async fn open(
    connection: &mut Connection,
    setup: &Setup,
    earlier: Option<&str>,
) -> Result<OpenedThread> {
    // No `cwd`: with one, Codex would record the project as trusted, and start its MCP commands.
    let mut params = json!({
        "model": setup.model,
        "approvalPolicy": approval_policy(setup),
        "sandbox": setup.policy.sandbox,
        "experimentalRawEvents": true,
        "personality": setup.config.text(keys::PERSONALITY),
        "config": launch::thread_config(&setup.config),
    });
    if let Some(ours) = &setup.instructions {
        // Ours would otherwise replace the user's own.
        let reply: ConfigReply =
            protocol::call(connection, "config/read", json!({})).await.unwrap_or_default();
        params["developerInstructions"] = match reply.config.developer_instructions {
            Some(theirs) => format!("{theirs}\n\n{ours}").into(),
            None => ours.clone().into(),
        };
    }
    if let Some(thread) = earlier
        && let Ok(resumed) = resume(connection, setup, thread, params.clone()).await
    {
        return Ok(resumed);
    }
    params["ephemeral"] = setup.ephemeral.into();
    protocol::call(connection, "thread/start", params).await
}

async fn resume(
    connection: &mut Connection,
    setup: &Setup,
    thread: &str,
    mut params: Value,
) -> Result<OpenedThread> {
    // A thread with an active goal starts work as soon as it is resumed. A Codex with no goals refuses this.
    let _ = connection.call("thread/goal/clear", json!({"threadId": thread})).await?;
    params["threadId"] = thread.into();
    params["excludeTurns"] = true.into();
    let resumed = protocol::call(connection, "thread/resume", params).await?;
    // A resumed thread ignores `developerInstructions`.
    if let Some(text) = &setup.instructions {
        let content = json!([{"type": "input_text", "text": text}]);
        let item = json!({"type": "message", "role": "developer", "content": content});
        let params = json!({"threadId": thread, "items": [item]});
        protocol::call::<Value>(connection, "thread/inject_items", params).await?;
    }
    Ok(resumed)
}
