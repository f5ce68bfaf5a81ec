//! What the active agent has and offers, asked of it between turns.

use super::frontend::{self, Frontend};
use super::request::Access;
use super::slot::Announced;
use super::state::Session;
use super::stop::Stop;
use crate::agent::{AgentCommand, Briefing, McpServer};
use crate::error::{ErrorKind, Result};

impl Session {
    pub async fn briefing(&mut self, ui: &mut dyn Frontend) -> Result<Briefing> {
        Ok(self.ready(ui).await?.briefing().clone())
    }

    /// `None` if the agent does not say.
    pub async fn mcp_servers(&mut self, ui: &mut dyn Frontend) -> Result<Option<Vec<McpServer>>> {
        let setup = self.route.ready(Access::AsConfigured, &mut self.recorder, ui).await?;
        let agent = self.route.slot.running()?;
        frontend::interruptible(ui, agent.mcp_servers(&setup)).await?
    }

    /// An agent that cannot start in the time of a turn has none. The next turn says why.
    pub async fn agent_commands(
        &mut self,
        access: Access,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<AgentCommand>> {
        let stop = Stop::default();
        let _timer = self.start_timer(&stop);
        let Self { route, recorder, .. } = self;
        let asking = async {
            route.ready(access, recorder, ui).await?;
            let agent = route.slot.running()?;
            frontend::interruptible(ui, agent.commands()).await?
        };
        match stop.guard(asking).await {
            Ok(commands) => {
                self.route.slot.announced.set(commands.clone());
                Ok(commands)
            }
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// The agent's commands as far as they are known, which can be later than now.
    pub async fn announced(&mut self) -> Announced {
        self.route.slot.learn_commands().await;
        self.route.slot.announced.clone()
    }
}
