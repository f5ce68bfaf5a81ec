//! The ACP agents that we know, and how each one is started.

use std::path::{Path, PathBuf};

use semver::Version;

use super::{Acp, vibe, vibe_rules};
use crate::agent::briefing::OwnReading;
use crate::agent::locate::{self, Program};
use crate::agent::{Driver, Setup};
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::policy::{ApprovalPolicy, Sandboxing};

pub static VIBE: Driver = Driver {
    label: "Mistral Vibe",
    program: "vibe-acp",
    program_variables: &["VIBE_EXECUTABLE"],
    install: "uv tool install --upgrade mistral-vibe",
    login: "vibe --setup",
    interface: "vibe",
    sandboxing: Sandboxing::Wrapper,
    wrapper_caller: Some(vibe::wrapper_caller),
    trusts_project: vibe_rules::trusts_project,
    guarantees_suggest: true,
    ..ANY
};

pub static ANTIGRAVITY: Driver = Driver {
    label: "Antigravity",
    program: "agy",
    program_variables: &["AGY_EXECUTABLE"],
    install: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
    login: "agy acp --login",
    interface: "agy",
    steers: true,
    ..ANY
};

pub static GEMINI: Driver = Driver {
    label: "Gemini",
    program: "gemini",
    program_variables: &["GEMINI_EXECUTABLE", "GEMINI_CLI_PATH"],
    install: "npm install -g @google/gemini-cli",
    login: "gemini",
    interface: "gemini",
    ..ANY
};

pub static ANY: Driver = Driver {
    label: "ACP",
    program: "",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    sandboxing: Sandboxing::WholeProcess,
    wrapper_caller: None,
    trusts_project: |_| false,
    guarantees_suggest: false,
    keeps_threads: true,
    steers: false,
    start: |setup, resume| Box::pin(Acp::start(setup, resume)),
};

const FIRST_AGY_WITH_ACP: Version = Version::new(1, 5, 0);
const FIRST_RELIABLE_AGY: Version = Version::new(1, 5, 4);

/// The argument that selects the protocol, unless a named agent's `command` has it.
pub fn protocol_argument(setup: &Setup, program: &Program) -> Option<&'static str> {
    let spellings: &[&str] = match setup.provider.plugin {
        Plugin::Antigravity => &["acp"],
        Plugin::Gemini => &["--acp", "--experimental-acp"],
        _ => return None,
    };
    let given = program.args.iter().any(|argument| spellings.contains(&argument.as_str()));
    if given { None } else { Some(spellings[0]) }
}

/// The agent's own mode that has it ask us about whatever the policy may restrict.
pub fn mode(setup: &Setup) -> &'static str {
    match setup.provider.plugin {
        Plugin::Vibe => "ask",
        Plugin::Antigravity if setup.policy.approval != ApprovalPolicy::Untrusted => "accept-edits",
        _ => "default",
    }
}

pub fn own_reading(setup: &Setup) -> OwnReading {
    let config = &setup.config;
    let folders = match setup.provider.plugin {
        Plugin::Vibe => {
            let top = vibe_rules::trusted_folder(config);
            let trusted = config
                .workspace
                .ancestors()
                .filter(|one| top.is_some_and(|top| one.starts_with(top)));
            trusted.map(Path::to_owned).chain([config.paths.vibe_home()]).collect()
        }
        // It has a file of its own, `GEMINI.md`.
        Plugin::Gemini => Vec::new(),
        _ => config.project_folders().into_iter().map(Path::to_owned).collect(),
    };
    let files = folders.iter().map(|folder: &PathBuf| folder.join("AGENTS.md")).collect();
    OwnReading { files, ..OwnReading::default() }
}

/// Refuses an `agy` with no ACP, which would take the word for a prompt. Returns a warning for one with known faults.
pub async fn check_version(setup: &Setup, program: &Program) -> Result<Option<String>> {
    if setup.provider.plugin != Plugin::Antigravity {
        return Ok(None);
    }
    let bare = Program { path: program.path.clone(), args: Vec::new() };
    let version = bare.version(&setup.config).await.as_deref().and_then(locate::version_in);
    let upgrade = format!("upgrade to {FIRST_RELIABLE_AGY} or later with `agy update`");
    match version {
        Some(version) if version < FIRST_AGY_WITH_ACP => {
            let message =
                format!("agy {version} is too old: `agy acp` came in {FIRST_AGY_WITH_ACP}");
            Err(Error::unavailable(Code::AgentTooOld, message).hint(upgrade))
        }
        Some(version) if version < FIRST_RELIABLE_AGY => {
            Ok(Some(format!("agy {version} can hang on an approval or lose a turn; {upgrade}")))
        }
        _ => Ok(None),
    }
}
