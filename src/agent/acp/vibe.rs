//! Mistral Vibe. Its settings go in its environment, because setting them over the protocol rewrites its config.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::dialect::{self, Aside, Dialect, UsageReport};
use super::flavor::{ANY, ExtraFolders, Flavor, OwnMode};
use super::vibe_rules::{self, SHELL_TOOLS, VibeRules};
use crate::agent::{Driver, OwnReading, Setup};
use crate::config::Config;
use crate::event::{Denial, Denier, Event};
use crate::policy::{ApprovalPolicy, Sandboxing};
use crate::process::Command;
use crate::process::sandbox::Caller;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Mistral Vibe",
        program: "vibe-acp",
        program_variables: &["VIBE_EXECUTABLE"],
        install: "uv tool install --upgrade mistral-vibe",
        login: "vibe --setup",
        interface: "vibe",
        sandboxing: Sandboxing::Wrapper,
        wrapper_caller: Some(wrapper_caller),
        trusts_project: vibe_rules::trusts_project,
        guarantees_suggest: true,
        ..ANY.driver
    },
    mode: |_| OwnMode::Required(ASKING_MODE),
    extra_folders: ExtraFolders::Reached,
    own_reading,
    dialect: &Dialect {
        read_update: read_mcp_warning,
        usage: UsageReport::Session,
        may_authenticate: false,
        ..dialect::STANDARD
    },
    ..ANY
};

pub const ASKING_MODE: &str = "ask";

/// A subagent asks for permission without saying to what, and works on after the turn. A session cannot change this later.
pub const VIBE_WITHOUT_SUBAGENTS: (&str, &str) = ("VIBE_ENABLE_SUBAGENTS", "false");

/// Vibe reports a broken MCP server in a message chunk. Its id is a bare UUID, unlike those of the model's messages.
fn read_mcp_warning(update: &Value) -> Option<Aside> {
    const OPENINGS: [&str; 2] =
        ["The following MCP servers failed to connect:", "MCP OAuth login is required for:"];
    let text = dialect::chunk(update, "agent_message_chunk")?;
    let is_warning = OPENINGS.iter().any(|opening| text.starts_with(opening))
        && update["messageId"].as_str().is_some_and(|id| uuid::Uuid::parse_str(id).is_ok());
    is_warning.then(|| Aside::Notice(Event::warning(text)))
}

fn own_reading(setup: &Setup) -> OwnReading {
    let config = &setup.config;
    let top = vibe_rules::trusted_folder(config);
    let trusted =
        config.workspace.ancestors().filter(|one| top.is_some_and(|top| one.starts_with(top)));
    let folders = trusted.map(Path::to_owned).chain([config.paths.vibe_home()]);
    OwnReading {
        files: folders.map(|one| one.join("AGENTS.md")).collect(),
        ..OwnReading::default()
    }
}

/// Who denied a call, if Vibe did so without asking us.
pub fn denial(tool: &str, output: &Value) -> Option<Denial> {
    // A call that a hook stops is reported with no name, and with the hook's reason as its whole output.
    if let ("tool", Value::String(reason)) = (tool, output) {
        return Some(Denial::new(Denier::Hook, reason));
    }
    if output["_meta"]["approval"]["approvalSource"] != "never" {
        return None;
    }
    let told = output["error"]["message"].as_str()?;
    Some(Denial::new(
        Denier::Rule,
        match told.strip_prefix("Command denied: ") {
            Some(why) => why.trim_end_matches(". Do not attempt to run this command.").to_owned(),
            None => format!("Vibe's settings or the mode do not allow this call of `{tool}`"),
        },
    ))
}

fn wrapper_caller(config: &Config) -> Caller {
    Caller::Shell(VibeRules::read(config).shell(config))
}

/// What Vibe takes only at start.
#[derive(PartialEq)]
pub struct StartSettings {
    may_write: bool,
    ephemeral: bool,
    tools: Value,
    disabled_tools: Value,
}

impl StartSettings {
    pub fn of(setup: &Setup, rules: &VibeRules) -> Self {
        Self {
            may_write: setup.policy.may_write(),
            ephemeral: setup.ephemeral,
            tools: asking_tools(setup, rules).into(),
            disabled_tools: rules.disabled_by_untrusted().into(),
        }
    }

    pub fn apply(&self, command: &mut Command, setup: &Setup, wrapper: Option<&Path>) {
        command.envs([
            ("VIBE_DEFAULT_AGENT", ASKING_MODE),
            ("VIBE_BYPASS_TOOL_PERMISSIONS", "false"),
            VIBE_WITHOUT_SUBAGENTS,
            // A title costs a model request.
            ("VIBE_SESSION_LOGGING__GENERATE_TITLES", "false"),
        ]);
        let mut tools = self.tools.clone();
        if let Some(wrapper) = wrapper {
            tools["bash"]["shell"] = wrapper.to_string_lossy().into();
        }
        command.env("VIBE_TOOLS", tools.to_string());
        if self.disabled_tools != json!([]) {
            // Vibe adds these to the user's own list.
            command.env("VIBE_DISABLED_TOOLS", self.disabled_tools.to_string());
        }
        command.envs(setup.model.iter().map(|model| ("VIBE_ACTIVE_MODEL", model)));
        if self.ephemeral {
            command.env("VIBE_SESSION_LOGGING__ENABLED", "false");
        }
        if !self.may_write {
            command.envs([
                ("VIBE_ENABLED_TOOLS", r#"["read_file","grep"]"#),
                ("VIBE_ENABLE_MCP", "false"),
                ("VIBE_ENABLE_CONNECTORS", "false"),
            ]);
        }
    }
}

/// Has a tool come to us where one of our limits needs that, whatever Vibe's config allows. Any other keeps the
/// user's rules, and one that they forbid stays forbidden.
fn asking_tools(setup: &Setup, rules: &VibeRules) -> Map<String, Value> {
    let policy = &setup.policy;
    let mut asking = vec!["write_file", "edit"];
    asking.extend(rules.ruled_by_untrusted());
    if policy.approval == ApprovalPolicy::Untrusted {
        asking.extend(SHELL_TOOLS);
    }
    if !policy.deny_read.is_empty() {
        asking.extend(["read_file", "grep"]);
    }
    if policy.may_write() && !policy.network {
        asking.extend(["web_fetch", "web_search"]);
    }
    let rule = |tool: &str| {
        let permission = if rules.forbids(tool) { "never" } else { "ask" };
        (tool.to_owned(), json!({"permission": permission, "allowlist": []}))
    };
    // A schedule would start turns that nobody watches.
    let cron = ("cron".to_owned(), json!({"permission": "never"}));
    asking.into_iter().map(rule).chain([cron]).collect()
}
