//! Every config key, in one table. Validation, `/config` and the reference page come from it.

use toml::Value;

#[derive(Clone, Copy)]
pub enum ValueKind {
    Text,
    /// The values that we list, then the other spellings that we accept.
    Choice(&'static [&'static str], &'static [&'static str]),
    /// A reasoning level: one of `LEVELS`, or one that an agent has advertised.
    Level,
    Switch,
    Number,
    List,
    /// A relative one starts at the folder of the file that names it.
    Paths,
    /// A program's name or path.
    Program,
}

pub struct Key {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub kind: ValueKind,
    /// As TOML; empty when there is none.
    pub default: &'static str,
    pub about: &'static str,
}

pub const LEVELS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"];

macro_rules! keys {
    ($($constant:ident $name:literal $aliases:expr, $kind:expr, $default:literal, $about:literal;)*) => {
        $(pub const $constant: &Key = &Key { name: $name, aliases: &$aliases, kind: $kind, default: $default, about: $about };)*
        pub const ALL: &[&Key] = &[$($constant),*];
    };
}

use ValueKind::{Choice, Level, List, Number, Paths, Program, Switch, Text};

keys! {
    MODEL "model" [], Text, "", "The model. In a file it is Codex's, unless the same table names a provider.";
    REASONING "model_reasoning_effort" [], Level, "", "The reasoning level. It belongs to a provider as `model` does. A file or `-c` can name any other.";
    APPROVAL "approval_policy" [], Choice(&["untrusted", "on-request", "never"], &["on-failure"]), "",
        "When to ask: always, on leaving the sandbox, or never (what would ask is denied).";
    SANDBOX "sandbox_mode" [], Choice(&["read-only", "workspace-write", "danger-full-access"], &[]), "",
        "What commands may write. It overrides the mode, except `suggest`.";
    NETWORK "sandbox_workspace_write.network_access" ["network_access"], Switch, "false",
        "Lets the commands of Codex and the local provider use the network. `false` outside Codex's files holds for every provider.";
    WRITABLE_ROOTS "sandbox_workspace_write.writable_roots" [], Paths, "[]", "Folders that are writable beside the workspace.";
    DENY_READ "codexa.deny_read" [], List, "[]", "Paths that no command or file tool may read. Every layer adds to the list.";
    SERVICE_TIER "service_tier" [], Choice(&["flex", "fast"], &["default", "priority"]), "", "Codex's service tier. A file or `-c` can name any other.";
    PERSONALITY "personality" [], Choice(&["none", "friendly", "pragmatic"], &[]), "", "The tone of answers.";
    PROFILE "profile" ["codexa.profile"], Text, "", "The profile to load when `--profile` is not given.";
    PROVIDER "codexa.provider" ["codexa.agent"], Text, "", "The provider. With none set, the first that is ready, Codex first.";
    MODE "codexa.mode" [], Choice(&["suggest", "auto-edit", "full-auto"], &["ask", "auto", "add", "default", "plan"]), "\"full-auto\"",
        "The mode. `plan` is `full-auto` with plan review.";
    FALLBACK "codexa.fallback" [], List, "[]", "Providers that take over a turn after a rate limit or an outage.";
    RATE_LIMIT_WAIT "codexa.rate_limit_wait" [], Number, "0", "Seconds that a turn may wait for a rate limit to reset, when no fallback is left.";
    STALL_TIMEOUT "codexa.stall_timeout" [], Number, "600", "Seconds of silence, with no tool running, that end a turn. 0 waits for ever.";
    ON_HANGUP "codexa.on_hangup" [], Choice(&["continue", "stop"], &[]), "\"continue\"", "What a shell's turn does when its terminal closes.";
    APPROVAL_WAIT "codexa.approval_wait" [], Number, "3600", "Seconds that an approval waits for you when there is no terminal. 0 denies it at once.";
    NOTIFY "codexa.notify" [], Text, "", "A shell command that gets JSON on stdin when a job, a detached run or a turn with no terminal ends or waits for you.";
    TRACING "codexa.subagentTracingDetail" ["subagentTracingDetail"], Choice(&["off", "minimal", "moderate", "full"], &[]), "\"moderate\"",
        "How much tool activity is shown.";
    EDIT_MODE "codexa.edit_mode" [], Choice(&["emacs", "vi"], &["vim"]), "", "The keys of the prompt. With none set, `editing-mode` in `~/.inputrc` decides.";
    BELL "codexa.bell" [], Switch, "true", "Rings the terminal at an approval or a question, and at the end of a long turn.";
    BELL_AFTER "codexa.bell_after" [], Number, "10", "Seconds that make a turn long enough to ring.";
    BACKGROUND "codexa.background" [], Choice(&["light", "dark"], &[]), "", "The terminal's background. With none set, the terminal is asked.";
    CHECKPOINTS "codexa.checkpoints" [], Switch, "true", "Snapshots the workspace around each turn that may write.";
    CHECKPOINT_MAX_FILES "codexa.checkpoint_max_files" [], Number, "100000", "The most files in a checkpoint. Past it, the largest folders are left out.";
    CHECKPOINT_MAX_MIB "codexa.checkpoint_max_mib" [], Number, "1024", "The most MiB in a checkpoint. Past it, the largest files and folders are left out.";
    CHECKPOINT_KEEP_DAYS "codexa.checkpoint_keep_days" [], Number, "30", "Days after which a turn's checkpoint is deleted. 0 keeps it.";
    CHECKPOINT_STORE_MIB "codexa.checkpoint_store_mib" [], Number, "2048", "The MiB past which a workspace's oldest checkpoints are deleted. 0 is no limit.";
    VERIFY "codexa.verify" [], List, "[]", "The checks of `run`, `verify` and `/verify` when none is given.";
    VERIFY_TURNS "codexa.verify_turns" [], Switch, "false", "Starts the shell with `/verify on`.";
    PROTECT "codexa.protect" [], List, "[]", "Globs that a run may not change without review.";
    SANDBOX_CHECKS "codexa.sandbox_checks" [], Switch, "true", "Runs checks in the sandbox, unless the agent's own limits are lifted.";
    MAX_REPAIRS "codexa.max_repairs" [], Number, "3", "Repair turns after a failed check.";
    CHECK_TIMEOUT "codexa.check_timeout" [], Number, "600", "Seconds that one check may take. 0 is no limit.";
    MEMORY "codexa.memory" [], Switch, "true", "Sends relevant memory entries with a prompt.";
    MEMORY_BYTES "codexa.memory_bytes" [], Number, "2000", "The most memory text that goes with one prompt.";
    SHARE_USER_INSTRUCTIONS "codexa.share_user_instructions" [], Switch, "false",
        "Gives every provider your global instructions and skills for the other agents. A project cannot set it.";
    UPDATE_CHECK "codexa.update_check" [], Switch, "true", "Looks for a newer release when the shell starts.";
    UPDATE_REGISTRY "codexa.update_registry" [], Text, "", "The npm registry's address. A project cannot set it.";
    UPDATE_PACKAGE "codexa.update_package" [], Text, "", "The npm package to update from. A project cannot set it.";
    CODEX_COMMAND "codex_command_path" ["codexa.codex_command_path"], Program, "", "The `codex` program.";
    CLAUDE_COMMAND "claude_command_path" ["codexa.claude_command_path"], Program, "", "The `claude` program.";
    VIBE_COMMAND "vibe_command_path" ["codexa.vibe_command_path"], Program, "", "The `vibe-acp` program.";
    ANTIGRAVITY_COMMAND "antigravity_command_path" ["codexa.antigravity_command_path"], Program, "", "The `agy` program.";
    OPENCODE_COMMAND "opencode_command_path" ["codexa.opencode_command_path"], Program, "", "The `opencode` program.";
    QWEN_COMMAND "qwen_command_path" ["codexa.qwen_command_path"], Program, "", "The `qwen` program.";
    COPILOT_COMMAND "copilot_command_path" ["codexa.copilot_command_path"], Program, "", "The `copilot` program.";
    KIMI_COMMAND "kimi_command_path" ["codexa.kimi_command_path"], Program, "", "The `kimi` program.";
    GEMINI_COMMAND "gemini_command_path" ["codexa.gemini_command_path", "geminiCommandPath"], Program, "", "The `gemini` program.";
}

/// Keys that old files may hold. They have no effect, and get no warning.
pub const RETIRED: [&str; 1] = ["codexa.backend"];

pub fn find(name: &str) -> Option<&'static Key> {
    ALL.iter().copied().find(|key| key.name == name || key.aliases.contains(&name))
}

impl Key {
    /// Whether a project's files are barred from setting it, trusted or not.
    pub fn is_users_own(&self) -> bool {
        self.name.starts_with("codexa.update_") || self.name == SHARE_USER_INSTRUCTIONS.name
    }

    pub fn default_value(&self) -> Option<Value> {
        self.default.parse().ok()
    }

    pub fn allowed(&self) -> String {
        match self.kind {
            Text => "text".to_owned(),
            Choice(listed, _) => listed.join(", "),
            Level => LEVELS.join(", "),
            Switch => "true, false".to_owned(),
            Number => "a whole number from 0".to_owned(),
            List => "a list of text".to_owned(),
            Paths => "a list of paths".to_owned(),
            Program => "a program's name or path".to_owned(),
        }
    }

    /// The value in its one spelling, if it is allowed. Lone text stands for a list of one.
    pub fn accept(
        &self,
        value: &Value,
        is_advertised_level: impl Fn(&str) -> bool,
    ) -> Option<Value> {
        let spelling = || value.as_str().map(|text| text.trim().to_lowercase());
        match (self.kind, value) {
            (Text | Program, Value::String(_))
            | (Switch, Value::Boolean(_))
            | (Number, Value::Integer(0..)) => Some(value.clone()),
            (Choice(listed, others), _) => spelling()
                .filter(|text| listed.iter().chain(others).any(|name| name == text))
                .map(Value::String),
            (Level, _) => spelling()
                .map(|text| if text == "extra high" { "xhigh".to_owned() } else { text })
                .filter(|text| LEVELS.contains(&text.as_str()) || is_advertised_level(text))
                .map(Value::String),
            (List | Paths, Value::Array(items)) => {
                items.iter().all(Value::is_str).then(|| value.clone())
            }
            (List | Paths, Value::String(_)) => Some(Value::Array(vec![value.clone()])),
            _ => None,
        }
    }
}
