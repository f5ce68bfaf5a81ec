//! A skill as the user sees it, in text and in JSON.

use serde_json::{Value, json};

use super::{Skill, SkillState};
use crate::error::Outcome;
use crate::text;

impl Skill {
    pub fn to_json(&self) -> Value {
        let record = &self.record;
        let checks: Vec<String> =
            record.origin.rules.checks.iter().map(|check| text::redact(check)).collect();
        json!({
            "id": self.id,
            "status": self.status(),
            "description": self.description(),
            "path": self.path.to_string_lossy(),
            "run": record.origin.run,
            "checks": checks,
            "created_at": record.created_at,
            "replay": record.replay,
            "blockers": self.blockers(),
            "exports": record.exports,
            "deprecated": record.deprecated,
        })
    }

    pub fn last_replay_failed(&self) -> bool {
        self.record.replay.as_ref().is_some_and(|last| last.outcome != Outcome::Complete)
    }

    pub fn next_step(&self) -> String {
        let id = &self.id;
        let current = self.record.replay.as_ref().filter(|last| last.text_hash == self.text_hash());
        match (self.status(), current) {
            (SkillState::Deprecated, _) => {
                format!("Next: codexa skill propose {}", self.record.origin.run)
            }
            (SkillState::Active, _) => {
                format!("Next: codexa skill export {id} --target codex (or claude)")
            }
            (_, None) => format!("Next: codexa skill replay {id}"),
            (_, Some(last)) if last.outcome == Outcome::Complete => {
                format!("Next: codexa skill promote {id}")
            }
            _ => format!("Next: codexa skill improve {id}, or edit its text; then replay it"),
        }
    }

    pub fn replay_line(&self) -> String {
        let Some(last) = &self.record.replay else { return "Replay: none".to_owned() };
        let verdict = if self.last_replay_failed() { "failed" } else { "passed" };
        let time = text::local_time(&last.at);
        format!("Replay: {verdict} on {}, {time}: {}", last.provider, last.summary)
    }

    /// The skill's text, followed by its status and history.
    pub fn page(&self) -> String {
        let record = &self.record;
        let reason = record.deprecated.as_deref().unwrap_or_default();
        let mut lines = vec![
            self.text.clone(),
            format!("Status: {} {reason}", self.status()).trim_end().to_owned(),
            format!("Text: {}", self.path.display()),
            format!("From run: {}", record.origin.run),
            self.replay_line(),
        ];
        lines.extend(record.exports.iter().map(|path| format!("Exported: {}", path.display())));
        lines.extend(self.blockers().iter().map(|blocker| format!("Blocked: {blocker}")));
        lines.push(self.next_step());
        lines.join("\n")
    }
}
