//! Reads and writes files for an agent that would otherwise edit them without asking.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use serde_json::json;

use super::requests::{Asker, RequestAnswer};
use crate::agent::Setup;
use crate::agent::connection::{RpcError, RpcResult};
use crate::agent::consent::{self, Action};
use crate::agent::inbox::PendingRequest;
use crate::event::{Approval, ApprovalKind, FileChange};
use crate::files;
use crate::policy::resolve_links;

const NOT_FOUND: i64 = -32002;

pub fn read(setup: &Setup, path: &Path) -> RpcResult {
    let path = setup.workspace().join(path);
    if setup.denies_reading(&path) {
        return Err(RpcError::failed(consent::denied_read().reason));
    }
    match text_of(&path)? {
        Some(content) => Ok(json!({"content": content})),
        None => Err(RpcError { code: NOT_FOUND, message: format!("no file {}", path.display()) }),
    }
}

/// With its byte-order mark, since the agent writes back what it has read.
fn text_of(path: &Path) -> Result<Option<String>, RpcError> {
    if !path.is_file() {
        return Ok(None);
    }
    let text = files::read_text(path).map_err(|error| RpcError::failed(error.message))?;
    Ok(text.map(|text| format!("{}{text}", files::byte_order_mark(path))))
}

/// `call` is the id of the tool call that writes, where known.
pub fn write(
    asker: &Asker,
    call: Option<String>,
    path: PathBuf,
    content: String,
) -> PendingRequest<RequestAnswer> {
    let workspace = asker.setup.workspace();
    let path = workspace.join(path);
    let name = files::relative(workspace, &path);
    let before = path.is_file().then(|| text_of(&path).ok().flatten().unwrap_or_default());
    let changes = vec![FileChange::between(name.clone(), before.as_deref(), Some(&content))];
    let approval = Approval { changes, ..Approval::new(ApprovalKind::Edit, name) };
    let decision = asker.decide(approval, &Action::Edit(vec![path.clone()]), None);
    let target = resolve_links(&path);
    let answer = async move {
        match decision.await {
            Ok(_) if resolve_links(&path) != target => RequestAnswer::new(Err(RpcError::failed(
                "a link in the path has changed meanwhile",
            ))),
            Ok(_) => {
                let written = files::write_in_place(&path, content.as_bytes()).map(|()| json!({}));
                RequestAnswer::new(written.map_err(|error| RpcError::failed(error.message)))
            }
            Err(denial) => RequestAnswer {
                declines: call.map(|call| (call, denial)),
                ..RequestAnswer::new(Err(RpcError::failed("the edit was not allowed")))
            },
        }
    };
    PendingRequest {
        answer: answer.boxed(),
        otherwise: RequestAnswer::new(Err(RpcError::cancelled())),
    }
}
