//! Codex, over one long-lived `codex app-server`.

mod decode;
mod failure;
mod home;
mod launch;
mod requests;
mod rpc;
#[cfg(test)]
mod tests;
mod turn;
mod unreported;

use async_trait::async_trait;
use serde_json::{Value, json};

use self::decode::Decoder;
pub use self::launch::{command, may_be_signed_in};
use self::rpc::Rpc;
use super::{Agent, Driver, Fit, Input, Link, Setup, items};
use crate::config::{Model, keys};
use crate::error::{Code, Error, Result};
use crate::policy::{Policy, Sandbox};

pub static DRIVER: Driver = Driver {
    label: "Codex",
    program: "codex",
    program_variables: &["CODEX_EXECUTABLE"],
    install: "npm install -g @openai/codex",
    login: "codex login",
    logout: "codex logout",
    interface: "codex",
    has_sandbox: || true,
    guarantees_suggest: true,
    keeps_threads: true,
    steers: true,
    enforcement,
    start: |setup, resume| {
        Box::pin(async move { Ok(Box::new(Codex::start(setup, resume).await?) as Box<dyn Agent>) })
    },
};

fn enforcement(policy: &Policy) -> &'static str {
    match policy.sandbox {
        Sandbox::DangerFullAccess => {
            "Nothing confines commands, edits or the network. Codex applies the approval policy."
        }
        _ => {
            "Codex's OS sandbox enforces the write and network limits, and Codex applies the approval policy."
        }
    }
}

struct Codex {
    rpc: Rpc,
    decoder: Decoder,
    account: String,
    /// What the thread was opened with, and then what the last turn asked for.
    setup: Setup,
    model: Option<String>,
}

impl Codex {
    async fn start(setup: Setup, resume: Option<String>) -> Result<Self> {
        let program = super::locate::find(&setup.config, &setup.provider).await?;
        match Self::open(&setup, &program, resume).await {
            Err(error)
                if error.code == Code::AgentExited
                    || error.code == Code::AgentRefused
                    || error.code == Code::CannotStart =>
            {
                Err(program.refused_to_start(&setup.config, &setup.provider, error).await)
            }
            opened => opened,
        }
    }

    async fn open(
        setup: &Setup,
        program: &super::locate::Program,
        resume: Option<String>,
    ) -> Result<Self> {
        let (mut rpc, account) = launch::signed_in(setup, program).await?;
        let mut params = json!({
            "model": setup.model,
            "approvalPolicy": setup.policy.approval,
            "sandbox": setup.policy.sandbox,
            "experimentalRawEvents": true,
            "personality": setup.config.text(keys::PERSONALITY),
            "config": launch::thread_config(&setup.config),
        });
        if let Some(instructions) = &setup.instructions {
            // Ours would otherwise replace the user's own.
            let configured = rpc.call("config/read", json!({})).await.unwrap_or_default();
            let theirs = configured["config"]["developer_instructions"]
                .as_str()
                .map(|theirs| format!("{theirs}\n\n"));
            params["developerInstructions"] =
                format!("{}{instructions}", theirs.unwrap_or_default()).into();
        }
        let mut opened = None;
        if let Some(thread) = resume {
            let mut params = params.clone();
            (params["threadId"], params["excludeTurns"]) = (thread.into(), true.into());
            opened = rpc.try_call("thread/resume", params).await?.ok();
        }
        // A resumed thread ignores `developerInstructions`.
        if let Some((resumed, text)) = opened.as_ref().zip(setup.instructions.as_ref()) {
            let content = json!([{"type": "input_text", "text": text}]);
            let item = json!({"type": "message", "role": "developer", "content": content});
            let params = json!({"threadId": resumed["thread"]["id"], "items": [item]});
            if rpc.try_call("thread/inject_items", params).await?.is_err() {
                opened = None;
            }
        }
        let opened = match opened {
            Some(resumed) => resumed,
            None => {
                // No `cwd`: with one, Codex would record the project as trusted, and start its MCP commands.
                params["ephemeral"] = setup.ephemeral.into();
                rpc.call("thread/start", params).await?
            }
        };
        let thread = opened["thread"]["id"]
            .as_str()
            .ok_or_else(|| Error::failed(Code::AgentRefused, "codex opened no thread"))?;
        let decoder = Decoder::new(thread.to_owned(), setup.workspace().to_owned());
        Ok(Self {
            rpc,
            decoder,
            account,
            setup: setup.clone(),
            model: opened["model"].as_str().map(str::to_owned),
        })
    }
}

#[async_trait]
impl Agent for Codex {
    fn thread(&self) -> String {
        self.decoder.thread.clone()
    }

    fn model(&self) -> Option<String> {
        self.model.clone()
    }

    fn account(&self) -> String {
        self.account.clone()
    }

    fn steers_at_once(&self) -> bool {
        true
    }

    fn takes_images(&self) -> bool {
        true
    }

    fn context_window(&self) -> Option<u64> {
        self.decoder.context_window
    }

    fn fit(&mut self, setup: &Setup) -> Fit {
        let (then, now) = (&self.setup, setup);
        // A thread keeps the last model and effort that it was given, and the instructions that it began with.
        let back_to_default = (then.model.is_some() && now.model.is_none())
            || (then.reasoning.is_some() && now.reasoning.is_none());
        if back_to_default
            || then.instructions != now.instructions
            || then.config.text(keys::PERSONALITY) != now.config.text(keys::PERSONALITY)
        {
            Fit::NewThread
        } else if !self.rpc.is_running()
            || (then.policy.may_write() != now.policy.may_write() && home::has_rules(&now.config))
            || then.config.trusted != now.config.trusted
            || then.config.codex_overrides != now.config.codex_overrides
        {
            Fit::Restart
        } else {
            Fit::Live
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        self.setup = setup.clone();
        self.model = setup.model.clone().or(self.model.take());
        self.run("turn/start", turn::params(&self.decoder.thread, setup, input), link).await
    }

    async fn compact(&mut self, link: Link) -> Result<bool> {
        self.run("thread/compact/start", json!({"threadId": self.decoder.thread}), link)
            .await
            .map(|()| true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let read = |model: &Value| {
            let id = text(&model["model"]).or_else(|| text(&model["id"]))?;
            Some(Model {
                canonical_id: None,
                label: text(&model["displayName"]).unwrap_or_else(|| id.clone()),
                description: text(&model["description"]),
                reasoning_levels: items(&model["supportedReasoningEfforts"])
                    .filter_map(|level| text(&level["reasoningEffort"]))
                    .collect(),
                default_reasoning: text(&model["defaultReasoningEffort"]),
                id,
            })
        };
        Ok(self.rpc.list("model/list", json!({})).await?.iter().filter_map(read).collect())
    }

    async fn close(self: Box<Self>) {
        self.rpc.close().await;
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
