//! Starts or resumes the thread.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::own_settings::OwnSettings;
use super::profile::{OUR_NAME, Permissions};
use super::{DRIVER, launch, protocol};
use crate::agent::connection::Connection;
use crate::agent::{Briefing, Resume, Setup};
use crate::config::keys;
use crate::error::{Code, Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenedThread {
    pub thread: ThreadInfo,
    pub model: Option<String>,
    active_permission_profile: Option<ActiveProfile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadInfo {
    pub id: String,
    pub forked_from_id: Option<String>,
    /// Its transcript.
    pub path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct ActiveProfile {
    id: String,
}

/// Starts a new thread if `earlier` cannot be resumed.
pub async fn open(
    connection: &mut Connection,
    setup: &Setup,
    own: &OwnSettings,
    permissions: &Permissions,
    briefing: &Briefing,
    earlier: Option<&Resume>,
) -> Result<OpenedThread> {
    // No `cwd`: with one, Codex would record the project as trusted, and start its MCP commands.
    let mut params = json!({
        "model": setup.model,
        "approvalPolicy": own.approval_policy(setup),
        "experimentalRawEvents": true,
        "personality": setup.config.text(keys::PERSONALITY),
        "config": launch::thread_config(&setup.config),
    });
    match permissions {
        Permissions::Mode => params["sandbox"] = json!(setup.policy.sandbox),
        Permissions::Profile { definition, .. } => {
            params["permissions"] = OUR_NAME.into();
            // Without this, Codex fails when it loads the thread's config again, as for a list of MCP servers.
            params["config"]["default_permissions"] = OUR_NAME.into();
            params["config"][format!("permissions.{OUR_NAME}")] = definition.clone();
        }
    }
    if let Some(ours) = briefing.text(setup) {
        // Ours would otherwise replace the user's own.
        params["developerInstructions"] = match &own.instructions {
            Some(theirs) => format!("{theirs}\n\n{ours}").into(),
            None => ours.into(),
        };
    }
    let opened = if let Some(thread) = earlier
        && let Ok(resumed) = resume(connection, setup, thread, params.clone()).await
    {
        resumed
    } else {
        params["ephemeral"] = setup.ephemeral.into();
        protocol::call(connection, "thread/start", params).await?
    };
    let has_ours = opened.active_permission_profile.as_ref().is_some_and(|one| one.id == OUR_NAME);
    if *permissions != Permissions::Mode && !has_ours {
        let message = "this Codex does not take the permission profile that holds your limits";
        return Err(Error::unavailable(Code::CannotEnforce, message)
            .hint(format!("update it with `{}`, or choose another provider", DRIVER.install)));
    }
    Ok(opened)
}

async fn resume(
    connection: &mut Connection,
    setup: &Setup,
    earlier: &Resume,
    mut params: Value,
) -> Result<OpenedThread> {
    let (method, thread) = match earlier {
        Resume::Thread(thread) => ("thread/resume", thread),
        Resume::Branch { thread, mark } => {
            params["lastTurnId"] = mark.as_str().into();
            ("thread/fork", thread)
        }
    };
    // A thread with an active goal starts work as soon as it is resumed. A Codex with no goals refuses this.
    let _ = connection.call("thread/goal/clear", json!({"threadId": thread})).await?;
    params["threadId"] = thread.as_str().into();
    params["excludeTurns"] = true.into();
    // The folder may have been renamed. Here, unlike at the start, Codex does not take this for trust.
    params["cwd"] = setup.workspace().to_string_lossy().into();
    let resumed: OpenedThread = match protocol::call(connection, method, params.clone()).await {
        // Codex's own interface holds a thread for a while after it has closed.
        Err(error) if error.code == Code::AgentRefused && matches!(earlier, Resume::Thread(_)) => {
            protocol::call(connection, "thread/fork", params).await?
        }
        resumed => resumed?,
    };
    if let Resume::Branch { mark, .. } = earlier {
        // A Codex that does not know `lastTurnId` forks the whole thread.
        let params = json!({"threadId": resumed.thread.id, "limit": 1});
        let newest: Value = protocol::call(connection, "thread/turns/list", params).await?;
        if newest["data"][0]["id"] != mark.as_str() {
            return Err(Error::failed(Code::ThreadNotResumed, "codex's fork ends at another turn"));
        }
    }
    Ok(resumed)
}

/// A resumed thread takes `developerInstructions` only once it has been compacted.
pub async fn add_instructions(connection: &mut Connection, thread: &str, text: &str) -> Result<()> {
    let content = json!([{"type": "input_text", "text": text}]);
    let item = json!({"type": "message", "role": "developer", "content": content});
    let params = json!({"threadId": thread, "items": [item]});
    protocol::call::<Value>(connection, "thread/inject_items", params).await.map(drop)
}
