//! The active provider's tools: from its protocol if that lists them, else from the model, in a turn that can
//! write nothing and is not saved.

use std::time::Duration;

use serde::Serialize;

use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::event::SessionKind;
use crate::session::frontend::Unattended;
use crate::session::{Request, Session};
use crate::text;

const TURN_TIMEOUT: Duration = Duration::from_secs(180);
const QUESTION: &str = "List the exact name of every tool that you can call, MCP tools included, one name on each line \
                        and nothing else. Do not call any.";

#[derive(Serialize)]
pub struct Tools {
    provider: String,
    /// The model's own word, which can be wrong.
    from_model: bool,
    pub names: Vec<String>,
}

impl Tools {
    pub fn title(&self) -> String {
        let source = if self.from_model { ", as its model names them" } else { "" };
        format!("Tools of {}{source}", text::escape(&self.provider))
    }
}

pub async fn of_active_provider(config: &Config) -> Result<Tools> {
    let mut config = config.clone();
    config.invocation.ephemeral = true;
    config.invocation.timeout.get_or_insert(TURN_TIMEOUT);
    // Another agent's answer would be about other tools.
    config.set(keys::FALLBACK, Vec::<String>::new(), "inspect")?;
    config.set(keys::MEMORY, false, "inspect")?;
    let mut session = Session::new(config, SessionKind::Chat)?;
    let tools = ask(&mut session).await;
    session.close().await;
    tools
}

async fn ask(session: &mut Session) -> Result<Tools> {
    let mut names = session.ready(&mut Unattended).await?.tools().await?;
    let provider = session.provider().name.clone();
    let from_model = names.is_empty();
    if from_model {
        let request = Request { read_only: true, ..Request::new(QUESTION) };
        let report = session.send(request, &mut Unattended).await;
        names = report.error.map_or_else(|| Ok(names_in(&report.text)), Err)?;
    }
    if names.is_empty() {
        return Err(Error::failed(
            Code::NoTools,
            format!("{provider} did not answer with a list of tools"),
        )
        .hint("try again, or choose another model"));
    }
    Ok(Tools { provider, from_model, names })
}

/// Models dress a list in bullets, numbers and code marks, and put sentences around it.
fn names_in(answer: &str) -> Vec<String> {
    let is_name = |word: &&str| {
        !word.is_empty()
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-/".contains(letter))
    };
    let lines = answer.lines().filter(|line| !line.trim_start().starts_with("```"));
    let bare = lines.map(|line| {
        line.trim_start_matches(|mark: char| !mark.is_alphabetic())
            .trim_end_matches([' ', '`', '*', ','])
    });
    bare.filter(is_name).map(text::redact).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_taken_out_of_any_list() {
        let answer = "Here they are:\n```text\n- `exec_command`\n2. **mcp__db.query**\nplan\n```\nThat is all.";
        assert_eq!(super::names_in(answer), ["exec_command", "mcp__db.query", "plan"]);
    }
}
