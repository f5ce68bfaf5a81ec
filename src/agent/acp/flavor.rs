//! How one kind of ACP agent is started and kept to a policy. Each that we know is a row in `known`.

use std::ffi::OsString;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::{PermissionOption, ToolCall};
use semver::Version;

use super::dialect::{self, Dialect};
use super::{Acp, known, vibe};
use crate::agent::briefing::OwnReading;
use crate::agent::consent::Action;
use crate::agent::{Driver, Setup};
use crate::config::Plugin;
use crate::error::Result;
use crate::policy::Sandboxing;

pub struct Flavor {
    pub driver: Driver,
    /// The spellings of the argument that selects the protocol, today's first.
    pub protocol_arguments: &'static [&'static str],
    /// An error refuses the agent for that setup. The version is `None` if the program does not tell it.
    pub launch: fn(&Setup, Option<&Version>) -> Result<Launch>,
    /// Whether `launch` needs the version, which takes a run of the program to learn.
    pub needs_version: bool,
    /// Its own mode that has it ask us about whatever the policy may restrict.
    pub mode: fn(&Setup) -> OwnMode,
    pub models: ModelChoice,
    /// The variable that names its model, for an agent that does not tell it.
    pub model_variable: &'static str,
    pub extra_folders: ExtraFolders,
    pub own_reading: fn(&Setup) -> OwnReading,
    /// Why it asks, if that is a rule of the user's or a safety check of its own.
    pub reason_to_ask: fn(&Setup, &Request) -> Option<String>,
    /// Whether it has to read and write files through us, because it does not ask before an edit.
    pub needs_our_files: fn(&Setup) -> bool,
    /// The project's files that its own interface runs without asking for trust.
    pub unguarded_settings: &'static [&'static str],
    pub max_input_bytes: Option<usize>,
    pub dialect: &'static Dialect,
}

/// What an agent takes only at start. Another value restarts it.
#[derive(Default, PartialEq)]
pub struct Launch {
    pub args: Vec<OsString>,
    pub env: Vec<(&'static str, OsString)>,
    /// The text of each file that we make for it.
    pub files: Vec<(NamedBy, String)>,
    /// Files that it writes at its first start in a folder, and cannot where the sandbox protects that.
    pub own_files: Vec<(PathBuf, &'static str)>,
    /// Files that it reads beyond `Flavor::own_reading`, in this version.
    pub also_reads: Vec<PathBuf>,
    /// For the user, before the first turn.
    pub warning: Option<String>,
    /// It may send updates after its reply, and let a cancel stop the next prompt too.
    pub is_unreliable: bool,
}

/// How an agent learns the path of a file.
#[derive(PartialEq)]
pub enum NamedBy {
    Variable(&'static str),
    /// With the name that the file must have.
    Flag(&'static str, &'static str),
}

impl Launch {
    /// Adds `flag` with each writable root.
    pub fn with_roots(mut self, flag: &str, setup: &Setup) -> Self {
        for root in &setup.policy.writable_roots {
            self.args.extend([flag.into(), root.into()]);
        }
        self
    }
}

#[derive(Clone, Copy)]
pub enum OwnMode {
    /// The agent is refused without it.
    Required(&'static str),
    /// Without it, the agent is kept in `default`, or else in the mode that it began in.
    Preferred(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ModelChoice {
    /// Over the protocol, among those that it lists.
    Listed,
    /// Over the protocol, by any name.
    AnyName,
    /// In `Launch`, as is the reasoning level.
    AtStart,
}

/// How an agent that does not take `additionalDirectories` gets to write in a writable root.
#[derive(Clone, Copy, PartialEq)]
pub enum ExtraFolders {
    Unknown,
    /// `Launch` names them, or it asks us about each.
    Reached,
}

/// A request for permission.
pub struct Request<'a> {
    pub call: &'a ToolCall,
    pub action: &'a Action,
    /// The command, or the files.
    pub subject: &'a str,
    pub options: &'a [PermissionOption],
}

pub const ANY: Flavor = Flavor {
    driver: Driver {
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
    },
    protocol_arguments: &[],
    launch: |_, _| Ok(Launch::default()),
    needs_version: false,
    mode: |_| OwnMode::Preferred("default"),
    models: ModelChoice::Listed,
    model_variable: "",
    extra_folders: ExtraFolders::Unknown,
    own_reading: |setup| OwnReading::in_project(setup, &["AGENTS.md"]),
    reason_to_ask: |_, _| None,
    needs_our_files: |_| false,
    unguarded_settings: &[],
    max_input_bytes: None,
    dialect: &dialect::STANDARD,
};

pub fn of(plugin: Plugin) -> &'static Flavor {
    match plugin {
        Plugin::Vibe => &vibe::FLAVOR,
        Plugin::Antigravity => &known::antigravity::FLAVOR,
        Plugin::OpenCode => &known::opencode::FLAVOR,
        Plugin::Gemini | Plugin::GeminiCli => &known::gemini::FLAVOR,
        Plugin::Qwen => &known::qwen::FLAVOR,
        Plugin::Copilot => &known::copilot::FLAVOR,
        Plugin::Kimi => &known::kimi::FLAVOR,
        Plugin::Acp | Plugin::Codex | Plugin::Claude | Plugin::Local => &ANY,
    }
}
