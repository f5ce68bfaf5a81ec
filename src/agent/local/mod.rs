//! Any OpenAI-compatible server. Here we are the agent: `turn` runs the loop of requests and tool calls.

mod body;
mod catalog;
mod context;
mod decode;
mod history;
mod ollama;
mod profile;
mod prompt;
mod request;
mod retry;
mod server;
mod tools;
mod turn;

use async_trait::async_trait;

use self::catalog::{Catalog, Make};
use self::history::History;
use self::profile::Profile;
use self::prompt::SystemPrompt;
use self::server::{Endpoint, Server};
use self::tools::Servers;
use super::{Agent, Briefing, Driver, Fit, Input, Link, McpServer, Setup};
use crate::config::Model;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::policy::Sandboxing;
use crate::trace::Trace;

pub static DRIVER: Driver = Driver {
    label: "Local",
    program: "",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    sandboxing: Sandboxing::Direct,
    wrapper_caller: None,
    trusts_project: |_| false,
    guarantees_suggest: true,
    keeps_threads: false,
    steers: true,
    start: |setup, _| Box::pin(start(setup)),
};

struct Local {
    thread: String,
    server: Server,
    catalog: Catalog,
    profile: Profile,
    system_prompt: SystemPrompt,
    servers: Servers,
    history: History,
    /// Numbers the tool calls of the thread.
    calls_made: u32,
    /// The history was dropped for a prompt that still did not fit, so the next turn needs a handoff.
    overflowed: bool,
}

async fn start(setup: Setup) -> Result<Box<dyn Agent>> {
    let server = Server::new(Endpoint::of(&setup)?, Trace::of(&setup.provider.name)?)?;
    let catalog = Catalog::discover(&server).await.map_err(|error| for_failover(error, &setup))?;
    let model = catalog.choose(&setup).ok_or_else(|| server.no_model())?;
    let mut servers = Servers::default();
    servers.follow(&setup);
    Ok(Box::new(Local {
        thread: uuid::Uuid::new_v4().to_string(),
        profile: Profile::new(&setup, &catalog, model),
        system_prompt: SystemPrompt::new(&setup),
        servers,
        history: History::default(),
        calls_made: 0,
        overflowed: false,
        server,
        catalog,
    }))
}

/// A server that is down or still loading is an outage where another provider can take over.
/// With none, the provider is unavailable, which has its own exit code.
fn for_failover(mut error: Error, setup: &Setup) -> Error {
    let fallbacks = setup.config.fallbacks().unwrap_or_default();
    if matches!(error.code, Code::AgentMissing | Code::NotReady)
        && fallbacks.iter().any(|fallback| fallback.name != setup.provider.name)
    {
        error.kind = ErrorKind::Outage;
    }
    error
}

impl Local {
    fn follow_model(&mut self, setup: &Setup) {
        if let Some(model) = self.catalog.choose(setup).filter(|model| *model != self.profile.model)
        {
            self.profile = Profile::new(setup, &self.catalog, model);
            // One model refuses another's signatures.
            self.history.drop_echoes();
        }
    }

    /// Learns the context length before anything is sent, where the server allows that.
    async fn load_model(&mut self, setup: &Setup) {
        if self.catalog.make == Make::Ollama {
            self.catalog.load_in_ollama(&self.server, &self.profile.model).await;
            self.profile.update(setup, &self.catalog);
        }
    }

    /// Learns the context length of a model that the last request loaded.
    async fn learn_window(&mut self, setup: &Setup) {
        if self.catalog.awaits_loading(&self.profile.model) {
            self.catalog.look_again(&self.server).await;
            self.profile.update(setup, &self.catalog);
        }
    }
}

#[async_trait]
impl Agent for Local {
    fn thread(&self) -> String {
        self.thread.clone()
    }

    fn briefing(&self) -> &Briefing {
        &self.system_prompt.briefing
    }

    fn model(&self) -> Option<String> {
        Some(self.profile.model.clone())
    }

    fn account(&self) -> String {
        format!("server at {}", self.server.address())
    }

    fn takes_images(&self) -> bool {
        self.profile.vision
    }

    fn context_window(&self) -> Option<u64> {
        self.profile.window
    }

    fn fit(&mut self, setup: &Setup) -> Fit {
        self.follow_model(setup);
        let same_server = Endpoint::of(setup).is_ok_and(|now| now == self.server.endpoint);
        if same_server && !self.overflowed { Fit::Live } else { Fit::NewThread }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let cancel = link.cancel.clone();
        let work = async {
            self.servers.follow(setup);
            self.system_prompt.read_files_again(setup);
            self.load_model(setup).await;
            turn::run(self, setup, input, link).await
        };
        let result = cancel.run_until_cancelled(work).await.unwrap_or(Err(Error::cancelled()));
        match &result {
            Err(error) if error.kind == ErrorKind::Cancelled => self.history.keep_draft(),
            Err(error) if error.code == Code::ContextExceeded => self.overflowed = true,
            // An image may be what the server refuses, and would fail every later request too.
            Err(_) => self.history.drop_images(),
            Ok(()) => {}
        }
        result
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        self.catalog = Catalog::discover(&self.server).await?;
        Ok(self.catalog.models(&self.profile.model))
    }

    async fn tools(&mut self) -> Result<Vec<String>> {
        Ok(tools::ALL.iter().map(|tool| tool.name.to_owned()).collect())
    }

    async fn mcp_servers(&mut self, setup: &Setup) -> Result<Option<Vec<McpServer>>> {
        self.servers.follow(setup);
        self.servers.ready().await;
        Ok(Some(self.servers.states()))
    }

    async fn close(self: Box<Self>) {
        self.servers.close().await;
    }
}
