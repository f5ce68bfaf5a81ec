//! Applies the policy for agents that ask us before they act. We answer only the questions that our own mode causes.

use std::path::{Path, PathBuf};

use crate::agent::{Outlet, Setup};
use crate::event::{Approval, Denial, Denier};
use crate::policy::{ApprovalPolicy, Mode, PROTECTED, SUBAGENT_COPIES, Sandboxing, resolve_links};

/// What an agent is about to do.
pub enum Action {
    Command,
    /// With the files that it writes, if it names them.
    Edit(Vec<PathBuf>),
    Read(Vec<PathBuf>),
    /// A write of the agent's own memory.
    OwnNotes,
    Web,
    /// A tool of an MCP server.
    ServerTool,
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Free,
    /// The mode asks. Where the user's own rules allow it, the agent does not come to us.
    ModeAsks(&'static str),
    /// A limit asks, whatever the user's rules allow.
    LimitAsks(&'static str),
    Refused(Denial),
}

const NOT_CONFINED: &str = "the mode is auto-edit, and no sandbox confines it";
pub const EVERYTHING_ASKS: &str = "the approval policy is untrusted";
pub const TOOL_RUNS_OUTSIDE: &str = "this tool runs outside the sandbox";
pub const RUNS_COMMANDS: &str = "files there can choose what runs outside the sandbox";

pub fn judge(setup: &Setup, action: &Action) -> Verdict {
    let policy = &setup.policy;
    if policy.yolo {
        return Verdict::Free;
    }
    if let Action::Edit(paths) | Action::Read(paths) = action
        && paths.iter().any(|path| setup.denies_reading(path))
    {
        return Verdict::Refused(denied_read());
    }
    let commands_ask = setup.protection().commands_ask();
    let everything_asks = policy.approval == ApprovalPolicy::Untrusted;
    match action {
        Action::OwnNotes => Verdict::Free,
        Action::Read(paths) if paths.iter().all(|path| is_inside(setup, path)) => Verdict::Free,
        _ if !policy.may_write() => Verdict::LimitAsks("the mode is suggest"),
        Action::Command | Action::Edit(_) if everything_asks => Verdict::LimitAsks(EVERYTHING_ASKS),
        Action::Edit(paths) => judge_edit(setup, paths),
        Action::Web if !policy.network => Verdict::LimitAsks("the network is off"),
        _ if everything_asks => Verdict::ModeAsks(EVERYTHING_ASKS),
        _ if commands_ask => Verdict::ModeAsks(NOT_CONFINED),
        Action::ServerTool => judge_server_tool(setup),
        Action::Command | Action::Read(_) | Action::Web | Action::Other => Verdict::Free,
    }
}

/// Whether a limit on edits holds only if we see each one, because no sandbox keeps it for an agent's whole process.
pub fn must_see_edits(setup: &Setup) -> bool {
    let policy = &setup.policy;
    let is_unlimited = policy.is_lifted() && policy.mode == Mode::FullAuto;
    !policy.may_write()
        || policy.approval == ApprovalPolicy::Untrusted
        || !(is_unlimited || setup.protection().protects_settings())
}

pub fn denied_read() -> Denial {
    Denial::new(Denier::Codexa, "codexa.deny_read names this path")
}

fn judge_edit(setup: &Setup, paths: &[PathBuf]) -> Verdict {
    let policy = &setup.policy;
    if policy.is_lifted() && policy.mode == Mode::FullAuto {
        Verdict::Free
    } else if !policy.is_lifted() && paths.is_empty() {
        Verdict::LimitAsks("it does not say which files it writes")
    } else if !policy.is_lifted() && !paths.iter().all(|path| is_inside(setup, path)) {
        Verdict::LimitAsks("it writes outside the workspace")
    } else if paths.iter().any(|path| runs_commands(setup, path)) {
        Verdict::LimitAsks(RUNS_COMMANDS)
    } else {
        Verdict::Free
    }
}

fn judge_server_tool(setup: &Setup) -> Verdict {
    let is_confined = setup.driver().sandboxing == Sandboxing::WholeProcess;
    match setup.policy.mode {
        Mode::FullAuto if is_confined || setup.policy.is_lifted() => Verdict::Free,
        _ if is_confined => {
            Verdict::ModeAsks("the mode is auto-edit, and this is no edit or command")
        }
        _ => Verdict::ModeAsks(TOOL_RUNS_OUTSIDE),
    }
}

/// Grants what the policy leaves free, and asks about the rest. An `Err` has the denial.
///
/// `their_reason` is set when the user's rule or hook, or the agent's safety check, has caused the question.
pub fn decide(
    setup: &Setup,
    out: &Outlet,
    mut approval: Approval,
    action: &Action,
    their_reason: Option<String>,
) -> impl Future<Output = Result<(), Denial>> + Send + use<> {
    let mut refusal = None;
    approval.reason = match judge(setup, action) {
        Verdict::Free => their_reason.filter(|_| !setup.policy.yolo),
        Verdict::ModeAsks(ours) | Verdict::LimitAsks(ours) => Some(match their_reason {
            Some(theirs) => format!("{theirs}; {ours}"),
            None => ours.to_owned(),
        }),
        Verdict::Refused(denial) => {
            refusal = Some(denial);
            None
        }
    };
    let question = approval.reason.is_some().then(|| out.approve(approval));
    async move {
        if let Some(question) = question {
            refusal = question.await.denial();
        }
        refusal.map_or(Ok(()), Err)
    }
}

fn is_inside(setup: &Setup, path: &Path) -> bool {
    // An agent may expand the tilde.
    !path.starts_with("~") && setup.policy.covers(setup.workspace(), path)
}

/// Whether `path` is among settings or hooks, in a nested project too.
pub fn runs_commands(setup: &Setup, path: &Path) -> bool {
    let workspace = setup.workspace();
    let path = workspace.join(path);
    let real = resolve_links(&path);
    // The workspace itself may lie in such a folder, and some file systems ignore case.
    let is_named = |path: &PathBuf| {
        let inside = path.strip_prefix(workspace).unwrap_or(path);
        let mut parts = inside.strip_prefix(SUBAGENT_COPIES).unwrap_or(inside).iter();
        parts.any(|part| PROTECTED.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    let is_protected = |real: &PathBuf| {
        let is_linked =
            |name| resolve_links(&workspace.join(name)).is_some_and(|to| real.starts_with(to));
        let by_rules = setup.sandbox_rules().is_ok_and(|rules| rules.protects(real));
        let is_in_a_copy = real.starts_with(workspace.join(SUBAGENT_COPIES));
        by_rules || (!is_in_a_copy && PROTECTED.into_iter().any(is_linked))
    };
    real.iter().chain([&path]).any(is_named) || real.as_ref().is_some_and(is_protected)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::config::{Config, Invocation, Plugin};
    use crate::paths::Paths;
    use crate::policy::{RequestedPolicy, Sandbox};

    /// Lists the actions that are free. Commands are left out, since they depend on the machine's sandbox.
    fn free(requested: RequestedPolicy) -> String {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let workspace = top.join("work");
        std::fs::create_dir(&workspace).unwrap();
        std::fs::create_dir(top.join("extra")).unwrap();
        let config = Config::load(workspace, Paths::under(&top), Invocation::default());
        let requested = RequestedPolicy {
            writable_roots: vec![top.join("extra")],
            deny_read: vec![".env".to_owned()],
            ..requested
        };
        let setup = Setup::with_policy(&Arc::new(config), &Plugin::Claude.into(), requested);
        let paths = |paths: &[&str]| paths.iter().map(PathBuf::from).collect();
        let cases = [
            ("read", Action::Read(paths(&["a"]))),
            ("denied", Action::Read(paths(&["sub/.env"]))),
            ("inside", Action::Edit(paths(&["src/a"]))),
            ("root", Action::Edit(paths(&["../extra/a"]))),
            ("git", Action::Edit(paths(&[".git/hooks/pre-commit"]))),
            ("outside", Action::Edit(paths(&["a", "../a"]))),
            ("tilde", Action::Edit(paths(&["~/a"]))),
            ("unknown", Action::Edit(Vec::new())),
            ("copy", Action::Edit(paths(&[".claude/worktrees/a/b"]))),
            ("server", Action::ServerTool),
        ];
        let free = cases.iter().filter(|(_, action)| judge(&setup, action) == Verdict::Free);
        free.map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_policy_leaves_free_what_it_promises() {
        let usual = RequestedPolicy::default;
        let lifted = RequestedPolicy { sandbox: Some(Sandbox::DangerFullAccess), ..usual() };
        for (requested, expected) in [
            (RequestedPolicy { mode: Mode::Suggest, yolo: true, ..usual() }, "read"),
            (RequestedPolicy { mode: Mode::AutoEdit, ..usual() }, "read inside root copy"),
            (usual(), "read inside root copy"),
            (
                RequestedPolicy { approval: Some(ApprovalPolicy::Never), ..usual() },
                "read inside root copy",
            ),
            (RequestedPolicy { approval: Some(ApprovalPolicy::Untrusted), ..usual() }, "read"),
            (lifted, "read inside root git outside tilde unknown copy server"),
            (
                RequestedPolicy { yolo: true, ..usual() },
                "read denied inside root git outside tilde unknown copy server",
            ),
        ] {
            assert_eq!(free(requested.clone()), expected, "{requested:?}");
        }
    }
}
