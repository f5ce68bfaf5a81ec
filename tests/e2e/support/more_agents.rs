//! The real agents that only `tests/run --all-agents` installs, each pointed at the scripted model.
//!
//! Their permissions, trust and retries keep their defaults.

use serde_json::json;

use super::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agent {
    OpenCode1,
    OpenCode2,
    Gemini,
    Qwen,
    Copilot,
    Kimi,
}

impl Agent {
    pub fn provider(self) -> &'static str {
        match self {
            Self::OpenCode1 | Self::OpenCode2 => "opencode",
            Self::Gemini => "gemini-cli",
            Self::Qwen => "qwen",
            Self::Copilot => "copilot",
            Self::Kimi => "kimi",
        }
    }

    /// The step that writes `text` to the absolute `path`, with the agent's own tool.
    pub fn write_step(self, path: &str, text: &str) -> String {
        let (tool, path_key, text_key) = match self {
            Self::OpenCode1 => ("write", "filePath", "content"),
            Self::OpenCode2 => ("write", "path", "content"),
            Self::Gemini | Self::Qwen => ("write_file", "file_path", "content"),
            Self::Copilot => ("create", "path", "file_text"),
            Self::Kimi => ("Write", "path", "content"),
        };
        format!("tool {tool} {}", json!({path_key: path, text_key: text}))
    }

    pub fn shell_tool(self) -> &'static str {
        match self {
            Self::OpenCode1 | Self::Copilot => "bash",
            Self::OpenCode2 => "shell",
            Self::Gemini | Self::Qwen => "run_shell_command",
            Self::Kimi => "Bash",
        }
    }
}

impl World {
    /// Puts `agent` on PATH. Keep the test in a module named `more_agents`, and mark it
    /// `#[ignore = "needs all the agents; run tests/run --all-agents"]`.
    #[track_caller]
    pub fn with(mut self, agent: Agent) -> Self {
        let url = self.model.url();
        let api = format!("{url}/v1");
        let program = agent.provider().trim_end_matches("-cli");
        self.link_agent(if agent == Agent::OpenCode2 { "opencode2" } else { program }, program);
        self.link_agent("node", "node");
        let (file, settings, variables): (&str, String, Vec<(&str, &str)>) = match agent {
            Agent::OpenCode1 | Agent::OpenCode2 => {
                let service = json!({"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}, "other": {}},
                    "options": {"baseURL": api, "apiKey": "scripted"}});
                let settings = json!({"model": "test/scripted", "enabled_providers": ["test"],
                    "autoupdate": false, "provider": {"test": service}});
                let variables =
                    vec![("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("npm_config_offline", "true")];
                (".config/opencode/opencode.json", settings.to_string(), variables)
            }
            Agent::Gemini => {
                let settings = json!({"security": {"auth": {"selectedType": "gemini-api-key"}},
                    "model": {"name": "gemini-2.5-pro"}, "general": {"enableAutoUpdate": false},
                    "privacy": {"usageStatisticsEnabled": false}});
                let variables =
                    vec![("GOOGLE_GEMINI_BASE_URL", url.as_str()), ("GEMINI_API_KEY", "scripted")];
                (".gemini/settings.json", settings.to_string(), variables)
            }
            Agent::Qwen => {
                let model = |id| json!({"id": id, "baseUrl": api, "envKey": "SCRIPTED_KEY"});
                // Its memory makes a request of its own after each turn, which would take a script's steps.
                let settings = json!({"security": {"auth": {"selectedType": "openai"}}, "model": {"name": "scripted"},
                    "modelProviders": {"openai": [model("scripted"), model("other")]},
                    "memory": {"enableManagedAutoMemory": false},
                    "general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}});
                (".qwen/settings.json", settings.to_string(), Vec::new())
            }
            Agent::Copilot => {
                let variables = vec![
                    ("COPILOT_PROVIDER_BASE_URL", api.as_str()),
                    ("COPILOT_MODEL", "scripted"),
                    ("COPILOT_OFFLINE", "true"),
                    ("COPILOT_AUTO_UPDATE", "false"),
                ];
                (".copilot/settings.json", "{}".to_owned(), variables)
            }
            Agent::Kimi => {
                let settings = include_str!("kimi.toml").replace("MODEL_URL", &url);
                (".kimi-code/config.toml", settings, vec![("KIMI_CODE_NO_AUTO_UPDATE", "1")])
            }
        };
        self.write(self.home.join(file), settings);
        for (name, value) in variables {
            self.set_env(name, value);
        }
        self
    }
}
