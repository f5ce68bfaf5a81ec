//! Applies the policy for agents that have no sandbox, and so ask us before they act.

use std::path::{Path, PathBuf};

use crate::agent::{Outlet, Setup};
use crate::event::{Approval, ApprovalKind};
use crate::policy::{ApprovalPolicy, Mode, PROTECTED, Policy, Sandbox, resolve_links};

/// Grants what the policy leaves free, and asks about the rest. `paths` are the files that an edit writes.
pub fn decide(
    setup: &Setup,
    out: &Outlet,
    mut approval: Approval,
    paths: &[PathBuf],
) -> impl Future<Output = bool> + Send + use<> {
    let policy = &setup.policy;
    let workspace = setup.workspace();
    if !paths.iter().all(|path| is_inside(policy, workspace, path)) {
        approval.reason = Some("it writes outside the workspace".to_owned());
    }
    let question =
        (!is_free(policy, workspace, approval.kind, paths)).then(|| out.approve(approval));
    async move {
        match question {
            Some(question) => question.await,
            None => true,
        }
    }
}

fn is_free(policy: &Policy, workspace: &Path, kind: ApprovalKind, paths: &[PathBuf]) -> bool {
    if policy.yolo {
        return true;
    }
    if !policy.may_write() || policy.approval == ApprovalPolicy::Untrusted {
        return false;
    }
    let commands_are_free = policy.mode == Mode::FullAuto;
    if kind != ApprovalKind::Edit {
        return commands_are_free;
    }
    let in_reach = policy.sandbox == Sandbox::DangerFullAccess
        || (!paths.is_empty() && paths.iter().all(|path| is_inside(policy, workspace, path)));
    in_reach && (commands_are_free || !paths.iter().any(|path| runs_commands(workspace, path)))
}

fn is_inside(policy: &Policy, workspace: &Path, path: &Path) -> bool {
    // An agent may expand the tilde.
    !path.starts_with("~") && policy.covers(workspace, path)
}

fn runs_commands(workspace: &Path, path: &Path) -> bool {
    let path = workspace.join(path);
    resolve_links(&path).into_iter().chain([path]).any(|path| {
        let mut parts = path.strip_prefix(workspace).unwrap_or(&path).iter();
        parts.any(|part| PROTECTED.iter().any(|name| part.eq_ignore_ascii_case(name)))
    })
}

/// Says what enforces a policy that may write.
pub fn enforcement(policy: &Policy) -> &'static str {
    match (policy.yolo, policy.approval, policy.mode) {
        (true, ..) => "Nothing: every request is granted, and commands are not sandboxed.",
        (_, ApprovalPolicy::Untrusted, _) => {
            "Every command and edit waits for your approval. Approved commands are not sandboxed."
        }
        (.., Mode::FullAuto) => {
            "Codexa checks the path of each edit. Commands are not sandboxed, so nothing limits their writes or network."
        }
        _ => {
            "Codexa checks the path of each edit, and every command waits for your approval. Approved commands are not sandboxed."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::RequestedPolicy;

    /// Lists what is free of: a command, then edits inside, in a writable root, in `.git`, outside, and of no known path.
    fn free(requested: RequestedPolicy) -> String {
        let top = tempfile::tempdir().unwrap();
        let workspace = top.path().canonicalize().unwrap().join("work");
        std::fs::create_dir(&workspace).unwrap();
        let writable_roots = vec![top.path().join("extra")];
        let policy = RequestedPolicy { writable_roots, ..requested }.resolve(false);
        let edit = |paths: &[&str]| {
            let paths: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
            is_free(&policy, &workspace, ApprovalKind::Edit, &paths)
        };
        let cases = [
            ("command", is_free(&policy, &workspace, ApprovalKind::Command, &[])),
            ("inside", edit(&["src/a"])),
            ("root", edit(&["../extra/a"])),
            ("git", edit(&[".git/hooks/pre-commit"])),
            ("outside", edit(&["a", "../a"]) || edit(&["~/a"])),
            ("unknown", edit(&[])),
        ];
        cases.iter().filter(|(_, free)| *free).map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_policy_leaves_free_what_it_promises() {
        let all = "command inside root git outside unknown";
        let usual = RequestedPolicy::default;
        for (requested, expected) in [
            (RequestedPolicy { mode: Mode::Suggest, yolo: true, ..usual() }, ""),
            (RequestedPolicy { mode: Mode::AutoEdit, ..usual() }, "inside root"),
            (usual(), "command inside root git"),
            (
                RequestedPolicy { approval: Some(ApprovalPolicy::Never), ..usual() },
                "command inside root git",
            ),
            (RequestedPolicy { approval: Some(ApprovalPolicy::Untrusted), ..usual() }, ""),
            (RequestedPolicy { sandbox: Some(Sandbox::DangerFullAccess), ..usual() }, all),
            (RequestedPolicy { yolo: true, ..usual() }, all),
        ] {
            assert_eq!(free(requested.clone()), expected, "{requested:?}");
        }
    }
}
