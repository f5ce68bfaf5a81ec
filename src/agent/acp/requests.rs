//! Answers an ACP agent's requests for permission and for input.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind as Kind, RequestPermissionOutcome,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCall,
};
use futures_util::FutureExt;
use serde_json::{Value, json};

use super::tools;
use super::vibe_rules::VibeRules;
use crate::agent::consent::Action;
use crate::agent::form::Form;
use crate::agent::inbox::PendingRequest;
use crate::agent::json::string;
use crate::agent::{Outlet, Setup, consent};
use crate::event::{ApprovalKind, Denial};
use crate::files;

pub struct RequestAnswer {
    pub result: Value,
    /// The call that it refuses, and who did.
    pub declines: Option<(String, Denial)>,
}

impl From<Value> for RequestAnswer {
    fn from(result: Value) -> Self {
        Self { result, declines: None }
    }
}

pub fn permission_cancelled() -> RequestAnswer {
    json!(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled)).into()
}

pub fn form_cancelled() -> RequestAnswer {
    json!({"action": "cancel"}).into()
}

pub fn permission(
    setup: &Setup,
    out: &Outlet,
    call: &ToolCall,
    options: Vec<PermissionOption>,
    vibe: Option<&VibeRules>,
) -> PendingRequest<RequestAnswer> {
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
            let reason = vibe
                .and_then(|rules| rules.reason_to_ask(tool, &action, subject, &options, workspace));
            consent::decide(setup, out, approval, &action, reason).boxed()
        }
    };
    let id = call.tool_call_id.to_string();
    let answer = async move {
        let denial = decision.await.err();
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
        let result = json!(RequestPermissionResponse::new(outcome));
        RequestAnswer { result, declines: denial.map(|denial| (id, denial)) }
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
