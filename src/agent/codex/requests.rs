//! Answers the server's requests: approvals and questions.

use std::path::Path;

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::decode::Decoder;
use super::items::command_line;
use crate::agent::form::Form;
use crate::agent::inbox::PendingRequest;
use crate::agent::question::Choice;
use crate::agent::{Choices, Outlet, Question, consent};
use crate::event::{Approval, ApprovalKind};
use crate::files;
use crate::policy::{ApprovalPolicy, Policy};

#[derive(Deserialize)]
#[serde(tag = "method", rename_all_fields = "camelCase")]
pub enum ServerRequest {
    #[serde(rename = "item/commandExecution/requestApproval")]
    Command(CommandRequest),
    #[serde(rename = "item/fileChange/requestApproval")]
    Edit { item_id: String, grant_root: Option<String>, reason: Option<String> },
    #[serde(rename = "item/permissions/requestApproval")]
    Permissions { permissions: Value, reason: Option<String> },
    #[serde(rename = "mcpServer/elicitation/request")]
    Elicitation(Elicitation),
    #[serde(rename = "item/tool/requestUserInput")]
    UserInput { questions: Vec<InputQuestion> },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRequest {
    #[serde(default)]
    command: String,
    cwd: Option<String>,
    network_approval_context: Option<NetworkContext>,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct NetworkContext {
    host: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Elicitation {
    server_name: String,
    message: String,
    url: Option<String>,
    requested_schema: Value,
    #[serde(rename = "_meta")]
    meta: ElicitationMeta,
}

#[derive(Default, Deserialize)]
struct ElicitationMeta {
    tool_params: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InputQuestion {
    id: String,
    question: String,
    is_secret: bool,
    options: Vec<Choice>,
}

/// `None` for a request that we do not handle.
pub fn answer(
    request: ServerRequest,
    decoder: &Decoder,
    policy: &Policy,
    out: &Outlet,
) -> Option<PendingRequest<Value>> {
    let approve = |mut approval: Approval, yes: Value, no: Value| {
        approval.reason.get_or_insert_with(|| usual_reason(approval.kind, policy).to_owned());
        let otherwise = no.clone();
        let answer = out.approve(approval).map(|decision| if decision.allows() { yes } else { no });
        PendingRequest { answer: answer.boxed(), otherwise }
    };
    let accept = json!({"decision": "accept"});
    let decline = json!({"decision": "decline"});
    Some(match request {
        ServerRequest::Command(request) => {
            approve(request.into_approval(&decoder.workspace), accept, decline)
        }
        ServerRequest::Edit { item_id, grant_root, reason } => {
            let changes = decoder.proposed_changes(&item_id);
            let paths = changes.iter().map(|change| change.path.clone()).chain(grant_root);
            let subject = paths.collect::<Vec<_>>().join(", ");
            let approval =
                Approval { changes, reason, ..Approval::new(ApprovalKind::Edit, subject) };
            approve(approval, accept, decline)
        }
        ServerRequest::Permissions { permissions, reason } => {
            let subject = format!("more permissions for this turn: {permissions}");
            let approval = Approval { reason, ..tool_approval(subject) };
            approve(approval, json!({"permissions": permissions}), json!({"permissions": {}}))
        }
        ServerRequest::Elicitation(request) => {
            let mut lines = vec![format!("{}: {}", request.server_name, request.message)];
            lines.extend(request.url);
            lines.extend(request.meta.tool_params.map(|params| params.to_string()));
            let form = Form { message: lines.join("\n"), schema: request.requested_schema };
            let decline = json!({"action": "decline"});
            if form.has_fields() {
                PendingRequest { answer: form.answer(out), otherwise: decline }
            } else {
                // This is also how Codex asks before a server's tool runs.
                approve(
                    tool_approval(form.message),
                    json!({"action": "accept", "content": {}}),
                    decline,
                )
            }
        }
        ServerRequest::UserInput { questions } => PendingRequest {
            answer: ask_each(questions, out.clone()).boxed(),
            otherwise: json!({"answers": {}}),
        },
        ServerRequest::Unknown => return None,
    })
}

fn tool_approval(subject: String) -> Approval {
    Approval::new(ApprovalKind::Tool, subject)
}

/// For a request that gives no reason.
fn usual_reason(kind: ApprovalKind, policy: &Policy) -> &'static str {
    match kind {
        ApprovalKind::Tool => consent::TOOL_RUNS_OUTSIDE,
        _ if policy.approval == ApprovalPolicy::Untrusted => consent::EVERYTHING_ASKS,
        ApprovalKind::Edit => "it writes where the sandbox does not allow it",
        ApprovalKind::Command => "it would leave the sandbox, or Codex takes it as dangerous",
    }
}

impl CommandRequest {
    fn into_approval(self, workspace: &Path) -> Approval {
        let mut subject = command_line(&self.command);
        if let Some(folder) = self.cwd.filter(|folder| workspace != Path::new(folder)) {
            subject += &format!("\n(in {})", files::relative(workspace, &folder));
        }
        if let Some(network) = self.network_approval_context {
            subject += &format!("\n(with network access to {})", network.host);
        }
        let subject = subject.trim_start().to_owned();
        let reason = self.reason.map(|reason| match reason.rsplit_once("` requires approval") {
            Some((_, why)) => format!("a rule asks{}", why.trim_end_matches(" by policy")),
            None => reason,
        });
        Approval { reason, ..Approval::new(ApprovalKind::Command, subject) }
    }
}

async fn ask_each(questions: Vec<InputQuestion>, out: Outlet) -> Value {
    let mut answers = Map::new();
    // A secret would be echoed and logged.
    for question in questions.into_iter().filter(|question| !question.is_secret) {
        let InputQuestion { id, question: text, options, .. } = question;
        let answer = out.ask(Question { text, options, choices: Choices::One }).await;
        answers.insert(id, json!({"answers": answer.unwrap_or_default()}));
    }
    json!({"answers": answers})
}
