//! What the active agent has and offers, asked of it between turns.

use super::frontend::{self, Frontend};
use super::slot::Announced;
use super::state::Session;
use crate::agent::{AgentCommand, Briefing, McpServer};
use crate::error::Result;

impl Session {
    pub async fn briefing(&mut self, ui: &mut dyn Frontend) -> Result<Briefing> {
        Ok(self.ready(ui).await?.briefing().clone())
    }

    /// `None` if the agent does not say.
    pub async fn mcp_servers(&mut self, ui: &mut dyn Frontend) -> Result<Option<Vec<McpServer>>> {
        self.ready(ui).await?;
        let setup = self.route.setup();
        let agent = self.ready(ui).await?;
        frontend::interruptible(ui, agent.mcp_servers(&setup)).await?
    }

    /// An agent that cannot start has none. The next turn says why.
    pub async fn agent_commands(&mut self, ui: &mut dyn Frontend) -> Result<Vec<AgentCommand>> {
        let asked = match self.ready(ui).await {
            Ok(agent) => frontend::interruptible(ui, agent.commands()).await?,
            Err(error) => Err(error),
        };
        match asked {
            Ok(commands) => {
                self.route.slot.announced.set(commands.clone());
                Ok(commands)
            }
            Err(error) if error.is_stop() => Err(error),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// The agent's commands as far as they are known, which can be later than now.
    pub async fn announced(&mut self) -> Announced {
        self.route.slot.learn_commands().await;
        self.route.slot.announced.clone()
    }
}
