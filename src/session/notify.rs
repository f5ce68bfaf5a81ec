//! `codexa.notify`: the user's command that hears of work which nobody is watching.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::frontend::Ask;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::{process, text};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const SHOWN_OUTPUT: usize = 400;

#[derive(Clone)]
pub struct Notifier {
    command: String,
    session: String,
    workspace: PathBuf,
}

impl Notifier {
    /// `None` if no command is set.
    pub fn of(config: &Config, session: &str) -> Option<Self> {
        Some(Self {
            command: config.text(keys::NOTIFY)?.to_owned(),
            session: session.to_owned(),
            workspace: config.original_workspace().to_owned(),
        })
    }

    /// In the background. A command that fails here fails at the result too, where that is logged.
    pub fn tell_of_question(&self, ask: Ask, provider: &str) {
        let (kind, text) = match ask {
            Ask::Approval(approval) => ("approval_requested", approval.subject.as_str()),
            Ask::Question(question) => ("question_asked", question.text.as_str()),
            Ask::Confirm(text) | Ask::Proposal(text) => ("question_asked", text),
        };
        let news =
            json!({"type": kind, "outcome": Outcome::Running, "provider": provider, "text": text});
        let notifier = self.clone();
        tokio::spawn(async move { notifier.tell(news).await });
    }

    pub async fn tell_of_result(&self, result: &Event) -> Result<()> {
        self.tell(json!(result)).await
    }

    async fn tell(&self, mut news: Value) -> Result<()> {
        news["id"] = self.session.as_str().into();
        news["workspace"] = self.workspace.to_string_lossy().into();
        // It is often sent on to a chat or a phone.
        news["text"] = text::redact(news["text"].as_str().unwrap_or_default()).into();
        let input = text::to_json(&news) + "\n";
        let mut command = process::shell(&self.command);
        if self.workspace.is_dir() {
            command.current_dir(&self.workspace);
        }
        let run = process::output_with_input(&mut command, input.as_bytes());
        let problem = match process::timeout(TIME_LIMIT, run).await {
            Ok(Ok(output)) if output.code == 0 => return Ok(()),
            Ok(Ok(output)) => {
                let said = text::redact(&output.stderr);
                format!("exited with {}\n{}", output.code, text::tail(&said, SHOWN_OUTPUT))
            }
            Ok(Err(error)) => return Err(error),
            Err(_) => format!("was ended after {}", text::duration(TIME_LIMIT)),
        };
        Err(Error::failed(Code::NotifyFailed, format!("codexa.notify {}", problem.trim_end())))
    }
}
