//! The limits that Codex itself would apply here, as Codex reports them, and the stricter of those and ours.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::agents_files::AgentsFiles;
use super::profile::Profile;
use super::protocol;
use crate::agent::connection::Connection;
use crate::agent::{Setup, items};
use crate::config::{Config, LayerState, keys};
use crate::error::{Code, Result};
use crate::policy::{ApprovalPolicy, Network, Policy, Sandbox, deny_also};

const NETWORK: &str = "sandbox_workspace_write.network_access";
const ROOTS: &str = "sandbox_workspace_write.writable_roots";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigReply {
    config: Value,
    /// The highest first.
    layers: Vec<ConfigLayer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigLayer {
    name: HashMap<String, Value>,
    #[serde(default)]
    config: Value,
    disabled_reason: Option<String>,
}

#[derive(Default)]
pub struct OwnSettings {
    pub instructions: Option<String>,
    pub agents_files: AgentsFiles,
    /// The permission profile in force, if the user has chosen one.
    pub profile: Option<Profile>,
    pub excludes_slash_tmp: bool,
    pub excludes_tmpdir: bool,
    /// These four are set only by a layer that Codexa does not load, such as a project that only Codex trusts.
    sandbox: Option<Sandbox>,
    approval: Option<Value>,
    network: Option<bool>,
    roots: Option<Vec<PathBuf>>,
}

impl OwnSettings {
    pub async fn ask(connection: &mut Connection, config: &Config) -> Result<Self> {
        let params =
            json!({"cwd": config.original_workspace().to_string_lossy(), "includeLayers": true});
        match protocol::call(connection, "config/read", params).await {
            Ok(reply) => Ok(Self::read(&reply, config)),
            // An old Codex has no such request, and a broken config fails the thread's start too.
            Err(error) if error.code == Code::AgentRefused => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    fn read(reply: &ConfigReply, config: &Config) -> Self {
        let pointer = |key: &str| format!("/{}", key.replace('.', "/"));
        let enabled = || reply.layers.iter().filter(|layer| layer.disabled_reason.is_none());
        let unloaded = |key: &str| {
            let layer = enabled().find(|layer| layer.config.pointer(&pointer(key)).is_some())?;
            if layer.is_loaded_by(config) { None } else { reply.config.pointer(&pointer(key)) }
        };
        let chooser = enabled().map(|layer| &layer.config).find(|layer| {
            layer.get("default_permissions").is_some() || layer.get("sandbox_mode").is_some()
        });
        let profile = chooser.and_then(|layer| layer["default_permissions"].as_str());
        // Codex asks about every command in a project that the user has marked so.
        let is_marked = config.original_folders().iter().rev().find_map(|folder| {
            reply.config["projects"][&*folder.to_string_lossy()]["trust_level"].as_str()
        }) == Some("untrusted");
        let by_mark =
            (is_marked && reply.config["approval_policy"].is_null()).then(|| json!("untrusted"));
        let excludes = |name: &str| reply.config["sandbox_workspace_write"][name] == true;
        Self {
            instructions: reply.config["developer_instructions"].as_str().map(str::to_owned),
            agents_files: AgentsFiles::new(&reply.config, is_marked),
            profile: profile.map(|name| Profile::read(name, &reply.config["permissions"])),
            excludes_slash_tmp: excludes("exclude_slash_tmp"),
            excludes_tmpdir: excludes("exclude_tmpdir_env_var"),
            sandbox: unloaded("sandbox_mode").and_then(|mode| Sandbox::deserialize(mode).ok()),
            approval: unloaded("approval_policy").cloned().or(by_mark),
            network: unloaded(NETWORK).and_then(Value::as_bool),
            roots: unloaded(ROOTS)
                .map(|roots| items(roots).filter_map(Value::as_str).map(PathBuf::from).collect()),
        }
    }

    /// The policy that Codex is given. What the user asks for now beats Codex's files, as it does in Codex.
    pub fn tighten(&self, setup: &Setup) -> Policy {
        let mut policy = self.with_their_limits(setup);
        // Checks and fallbacks go by the policy.
        if let Some(profile) = self.profile.as_ref().filter(|_| !policy.is_lifted()) {
            deny_also(&mut policy.deny_read, profile.denied_paths(&setup.config));
        }
        policy
    }

    fn with_their_limits(&self, setup: &Setup) -> Policy {
        let config = &setup.config;
        let mut policy = setup.policy.clone();
        if policy.yolo || !policy.may_write() {
            return policy;
        }
        let theirs = self.profile.as_ref().map(|profile| profile.sandbox).or(self.sandbox);
        if let Some(sandbox) = theirs.filter(|_| !config.is_explicit(keys::SANDBOX)) {
            policy.sandbox = policy.sandbox.min(sandbox);
        }
        let profile = self.profile.as_ref().filter(|profile| profile.sandbox == policy.sandbox);
        let their_network = profile.map(|profile| profile.network).or(self.network);
        policy.network = policy.is_lifted()
            || match (config.network(), their_network) {
                (Network::Off, _) => false,
                (_, Some(theirs)) if !config.is_explicit(keys::NETWORK) => theirs,
                (ours, _) => ours == Network::On,
            };
        if !config.is_explicit(keys::WRITABLE_ROOTS) {
            // With a profile, Codex ignores the roots in its files.
            let their_roots = if profile.is_some() { Some(Vec::new()) } else { self.roots.clone() };
            policy.writable_roots = their_roots.unwrap_or(policy.writable_roots);
        }
        if let Some(approval) = self.approval_for(setup) {
            let by_granular = match approval["granular"]["sandbox_approval"].as_bool() {
                Some(false) => ApprovalPolicy::Never,
                _ => ApprovalPolicy::OnRequest,
            };
            policy.approval = ApprovalPolicy::deserialize(approval).unwrap_or(by_granular);
        }
        policy
    }

    fn approval_for(&self, setup: &Setup) -> Option<&Value> {
        let ours_holds = setup.config.is_explicit(keys::APPROVAL)
            || setup.policy.approval == ApprovalPolicy::Untrusted;
        self.approval.as_ref().filter(|_| !ours_holds)
    }

    /// The user's granular policy goes to Codex as it is written, unless the mode rules approvals out.
    pub fn approval_policy(&self, setup: &Setup) -> Value {
        let policy = &setup.policy;
        if policy.yolo || !policy.may_write() {
            return json!(policy.approval);
        }
        let ours = || setup.config.granular_approval().map(|granular| json!(granular));
        self.approval_for(setup).cloned().or_else(ours).unwrap_or_else(|| json!(policy.approval))
    }
}

impl ConfigLayer {
    fn is_loaded_by(&self, config: &Config) -> bool {
        let path = |key: &str| self.name.get(key)?.as_str().map(PathBuf::from);
        let file = path("file").or_else(|| Some(path("dotCodexFolder")?.join("config.toml")));
        let is_loaded = |file: PathBuf| {
            config
                .layers
                .iter()
                .any(|layer| layer.path == file && layer.state == LayerState::Loaded)
        };
        // The user's file may be a stand-in's copy, and the flags are our own.
        let kind = self.name.get("type").and_then(Value::as_str);
        matches!(kind, Some("user" | "sessionFlags" | "packagedDefaults"))
            || file.is_some_and(is_loaded)
    }
}

/// Whether the user has trusted the project in Codex's own config.
pub fn trusts_project(config: &Config) -> bool {
    let Ok(Some(file)) =
        crate::config::TomlFile::read(&config.paths.codex_home.join("config.toml"))
    else {
        return false;
    };
    let level = |folder: &&std::path::Path| {
        file.table.get("projects")?.get(folder.to_str()?)?.get("trust_level")?.as_str()
    };
    config.original_folders().iter().rev().find_map(level) == Some("trusted")
}
