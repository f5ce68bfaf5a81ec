//! Answers an ACP agent's requests for permission and for input.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind as Kind, RequestPermissionOutcome,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCall,
};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::flavor::{self, Request};
use super::tools;
use super::vibe_rules::VibeRules;
use crate::agent::connection::RpcResult;
use crate::agent::consent::Action;
use crate::agent::form::Form;
use crate::agent::inbox::PendingRequest;
use crate::agent::json::string;
use crate::agent::{Outlet, Setup, consent};
use crate::event::{Approval, ApprovalKind, Denial, FileChange};
use crate::files;

pub struct RequestAnswer {
    pub result: RpcResult,
    /// The call that it refuses, and who did.
    pub declines: Option<(String, Denial)>,
    /// What it lets the agent write.
    pub allows: Vec<FileChange>,
}

impl RequestAnswer {
    pub fn new(result: RpcResult) -> Self {
        Self { result, declines: None, allows: Vec::new() }
    }
}

impl From<Value> for RequestAnswer {
    fn from(result: Value) -> Self {
        Self::new(Ok(result))
    }
}

/// Puts an agent's requests to the policy, and to the user.
pub struct Asker<'a> {
    pub setup: &'a Setup,
    pub out: &'a Outlet,
    /// What the last answer let the agent write. Some ask twice about one edit, and the user need not answer twice.
    pub allowed: &'a [FileChange],
}

impl Asker<'_> {
    /// Gives the changes that are allowed, or the denial.
    pub fn decide(
        &self,
        approval: Approval,
        action: &Action,
        their_reason: Option<String>,
    ) -> BoxFuture<'static, Result<Vec<FileChange>, Denial>> {
        let changes = approval.changes.clone();
        if their_reason.is_none() && !changes.is_empty() && changes == self.allowed {
            return std::future::ready(Ok(changes)).boxed();
        }
        let decision = consent::decide(self.setup, self.out, approval, action, their_reason);
        decision.map(|decision| decision.map(|()| changes)).boxed()
    }
}

pub fn permission_cancelled() -> RequestAnswer {
    json!(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled)).into()
}

pub fn form_cancelled() -> RequestAnswer {
    json!({"action": "cancel"}).into()
}

pub fn permission(
    asker: &Asker,
    call: &ToolCall,
    options: Vec<PermissionOption>,
    vibe: Option<&VibeRules>,
) -> PendingRequest<RequestAnswer> {
    let setup = asker.setup;
    let workspace = setup.workspace();
    let before = |path: &Path| {
        let file = workspace.join(path);
        file.is_file().then(|| files::read_text(&file).ok().flatten().unwrap_or_default())
    };
    let (mut approval, mut action) = tools::approval(workspace, call, before);
    if approval.subject.is_empty() {
        // It could be an edit of any file.
        approval.kind = ApprovalKind::Edit;
        action = Action::Edit(Vec::new());
        approval.subject = format!("call {}, which the agent does not describe", call.tool_call_id);
    }
    let tool = tools::tool_name(call);
    let subject = &approval.subject;
    let decision = match vibe.and_then(|rules| rules.denial(tool, &action, subject, workspace)) {
        Some(denial) => std::future::ready(Err(denial)).boxed(),
        None => {
            let request = Request { call, action: &action, subject, options: &options };
            let reason = match vibe {
                Some(rules) => rules.reason_to_ask(tool, &action, subject, &options, workspace),
                None => (flavor::of(setup.provider.plugin).reason_to_ask)(setup, &request),
            };
            asker.decide(approval, &action, reason)
        }
    };
    let id = call.tool_call_id.to_string();
    let answer = async move {
        let (allows, denial) = match decision.await {
            Ok(changes) => (changes, None),
            Err(denial) => (Vec::new(), Some(denial)),
        };
        // "Always" comes last: the agent would stop asking, or save it in its config.
        let kinds = if denial.is_none() {
            [Kind::AllowOnce, Kind::AllowAlways]
        } else {
            [Kind::RejectOnce, Kind::RejectAlways]
        };
        let chosen = kinds.iter().find_map(|kind| options.iter().find(|one| one.kind == *kind));
        let outcome = chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(
                option.option_id.clone(),
            ))
        });
        let result = Ok(json!(RequestPermissionResponse::new(outcome)));
        RequestAnswer { result, declines: denial.map(|denial| (id, denial)), allows }
    };
    PendingRequest { answer: answer.boxed(), otherwise: permission_cancelled() }
}

pub fn form(out: &Outlet, mut params: Value) -> PendingRequest<RequestAnswer> {
    let form =
        Form { message: string(&params["message"]), schema: params["requestedSchema"].take() };
    PendingRequest {
        answer: form.answer(out).map(RequestAnswer::from).boxed(),
        otherwise: form_cancelled(),
    }
}
