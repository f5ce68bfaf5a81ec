//! The server's requests: approvals and questions.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::decode::{Decoder, command_line};
use super::{items, text};
use crate::agent::{Outlet, Question};
use crate::event::{Approval, ApprovalKind};
use crate::files;

/// The result to send once the user has decided. `None` for a request that we do not know.
pub fn answer(
    method: &str,
    params: &Value,
    decoder: &Decoder,
    out: &Outlet,
) -> Option<BoxFuture<'static, Value>> {
    let reason = params["reason"].as_str().map(str::to_owned);
    let approve = |kind, subject, changes, yes: Value, no: Value| {
        out.approve(Approval { kind, subject, changes, reason })
            .map(|allowed| if allowed { yes } else { no })
            .boxed()
    };
    let (accept, decline) = (json!({"decision": "accept"}), json!({"decision": "decline"}));
    Some(match method {
        "item/commandExecution/requestApproval" => {
            let mut subject = command_line(text(&params["command"]));
            if let Some(folder) =
                params["cwd"].as_str().filter(|folder| decoder.workspace.as_os_str() != *folder)
            {
                subject += &format!("\n(in {})", files::relative(&decoder.workspace, folder));
            }
            if let Some(host) = params["networkApprovalContext"]["host"].as_str() {
                subject += &format!("\n(with network access to {host})");
            }
            approve(
                ApprovalKind::Command,
                subject.trim_start().to_owned(),
                Vec::new(),
                accept,
                decline,
            )
        }
        "item/fileChange/requestApproval" => {
            let changes = decoder.proposed_changes(text(&params["itemId"]));
            let paths: Vec<&str> = changes
                .iter()
                .map(|change| change.path.as_str())
                .chain(params["grantRoot"].as_str())
                .collect();
            approve(ApprovalKind::Edit, paths.join(", "), changes.clone(), accept, decline)
        }
        "item/permissions/requestApproval" => {
            let subject = format!("more permissions for this turn: {}", params["permissions"]);
            approve(
                ApprovalKind::Tool,
                subject,
                Vec::new(),
                json!({"permissions": params["permissions"]}),
                json!({"permissions": {}}),
            )
        }
        // A form with fields needs more than a yes.
        "mcpServer/elicitation/request"
            if items(&params["requestedSchema"]["required"]).next().is_none() =>
        {
            let details = [
                params["url"].as_str().map(str::to_owned),
                params["_meta"].get("tool_params").map(Value::to_string),
            ];
            let details: String =
                details.into_iter().flatten().map(|detail| format!("\n{detail}")).collect();
            let subject =
                format!("{}: {}{details}", text(&params["serverName"]), text(&params["message"]));
            approve(
                ApprovalKind::Tool,
                subject,
                Vec::new(),
                json!({"action": "accept", "content": {}}),
                json!({"action": "decline"}),
            )
        }
        "item/tool/requestUserInput" => {
            ask_each(items(&params["questions"]).cloned().collect(), out.clone()).boxed()
        }
        _ => return None,
    })
}

async fn ask_each(questions: Vec<Value>, out: Outlet) -> Value {
    let mut answers = json!({});
    // A secret would be echoed and logged.
    for question in questions.iter().filter(|question| question["isSecret"] != true) {
        let options =
            items(&question["options"]).map(|option| text(&option["label"]).to_owned()).collect();
        let answer =
            out.ask(Question { text: text(&question["question"]).to_owned(), options }).await;
        answers[text(&question["id"])] = json!({"answers": Vec::from_iter(answer)});
    }
    json!({"answers": answers})
}
