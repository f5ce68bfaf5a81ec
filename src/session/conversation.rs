//! What a session knows, derived from its events alone and bounded in size.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fmt::Write;

use crate::error::{Code, Outcome};
use crate::event::run::RunEvent;
use crate::event::{Event, QuotaWindow, StoryStatus, ToolEnd, ToolKind, ToolStatus, Usage};
use crate::policy::Limits;
use crate::text;

/// The most that a handoff carries, and so the most that is kept in memory.
pub const MAX_HISTORY: usize = 256 << 10;
const MAX_PIECE: usize = 24 << 10;
const MAX_TURN: usize = 96 << 10;
const OUTPUT_TAIL: usize = 400;

/// One turn, written out for an agent that missed it.
#[derive(Default)]
pub(super) struct Digest {
    pub asked: String,
    pub done: String,
}

pub(super) struct Thread {
    pub id: String,
    /// How many turns it knows of.
    pub seen: usize,
}

#[derive(Default)]
pub struct Conversation {
    pub turn_count: usize,
    /// The provider of the latest turn.
    pub provider: Option<String>,
    pub last_prompt: String,
    pub last_answer: String,
    pub usage: BTreeMap<String, Usage>,
    pub quota: BTreeMap<String, Vec<QuotaWindow>>,
    /// The memory entries that have been sent.
    pub recalled: HashSet<i64>,
    pub(super) limits: Option<Limits>,
    /// The latest turns.
    pub(super) digests: VecDeque<Digest>,
    pub(super) threads: BTreeMap<String, Thread>,
    /// Goes with the next prompt.
    pub(super) pending_context: String,
    /// Went with the latest prompt.
    pub(super) turn_context: String,
    /// How many turns a summary stands in for.
    pub(super) summarised: usize,
    finished_bytes: usize,
    open_commands: BTreeMap<String, String>,
}

impl Conversation {
    pub fn apply(&mut self, event: &Event) {
        let provider = || self.provider.clone().unwrap_or_default();
        match event {
            Event::Context { label, text } => {
                _ = write!(
                    self.pending_context,
                    "<context about={label:?}>\n{}\n</context>\n\n",
                    text.trim_end()
                )
            }
            Event::Recalled { entries } => {
                self.recalled.extend(entries.iter().map(|entry| entry.id));
                let text = entries.iter().map(|entry| format!("- {}\n", entry.text)).collect();
                self.apply(&Event::Context {
                    label: "notes saved for this project; they may be out of date".to_owned(),
                    text,
                });
            }
            Event::TurnStarted { provider, prompt, .. } => {
                self.provider = Some(provider.clone());
                self.last_prompt = text::abridge(prompt, MAX_PIECE);
                self.turn_context = std::mem::take(&mut self.pending_context);
                self.begin_digest(format!(
                    "User: {}{}\n",
                    text::abridge(&self.turn_context, MAX_PIECE),
                    self.last_prompt
                ));
            }
            Event::Limits(limits) => self.limits = Some(*limits),
            Event::Thread { provider, id } => {
                _ = self
                    .threads
                    .insert(provider.clone(), Thread { id: id.clone(), seen: self.turn_count })
            }
            Event::Message { text } => {
                self.note(&format!("Agent ({}): {}", provider(), text::abridge(text, MAX_PIECE)));
                self.last_answer.clone_from(text);
            }
            Event::Steered { text } => {
                self.note(&format!("User: {}", text::abridge(text, MAX_PIECE)))
            }
            Event::ToolStarted { id, kind: ToolKind::Command, title, .. } => {
                _ = self.open_commands.insert(id.clone(), text::abridge(title, 2000))
            }
            Event::ToolFinished(end) => self.note_tool(end),
            Event::Plan { steps } => {
                let steps: Vec<String> = steps
                    .iter()
                    .map(|step| format!("[{}] {}", step.status.label(), step.text))
                    .collect();
                self.note(&format!("Plan: {}", steps.join("; ")));
            }
            Event::Usage(used) => self.usage.entry(provider()).or_default().add(used),
            Event::Quota { windows } => _ = self.quota.insert(provider(), windows.clone()),
            Event::Failover { from, to, .. } => {
                // It will miss how this turn ends.
                if let Some(thread) = self.threads.get_mut(from) {
                    thread.seen = thread.seen.min(self.turn_count.saturating_sub(1));
                }
                self.provider = Some(to.clone());
            }
            Event::Compacted { provider, summary: Some(summary) } => {
                (self.digests, self.finished_bytes, self.summarised) =
                    (VecDeque::new(), 0, self.turn_count);
                self.threads.remove(provider);
                self.begin_digest(format!(
                    "Summary of the conversation until here: {}\n",
                    text::abridge(summary, MAX_TURN)
                ));
            }
            Event::Run(RunEvent::RaceFinished { entrants }) => {
                let winner = entrants.iter().find(|entrant| entrant.won);
                self.provider = winner.map(|winner| winner.provider.clone());
            }
            Event::Story { status: StoryStatus::Started, .. } => {
                let Self { provider, usage, quota, limits, .. } = std::mem::take(self);
                *self = Self { provider, usage, quota, limits, ..Self::default() };
            }
            Event::Error(error) if error.code == Code::PromptTooLarge => {
                self.pending_context.clear()
            }
            Event::TurnFinished { outcome, .. } => self.finish_turn(*outcome),
            _ => {}
        }
    }

    fn begin_digest(&mut self, asked: String) {
        self.turn_count += 1;
        self.open_commands.clear();
        self.finished_bytes += self.digests.back().map_or(0, Digest::len);
        while self.finished_bytes > MAX_HISTORY {
            self.finished_bytes -=
                self.digests.pop_front().map_or(self.finished_bytes, |oldest| oldest.len());
        }
        self.digests.push_back(Digest { asked, done: String::new() });
    }

    fn finish_turn(&mut self, outcome: Outcome) {
        let reached_agent = self.threads.values().any(|thread| thread.seen == self.turn_count);
        let nothing_done = self.digests.back().is_some_and(|digest| digest.done.is_empty());
        if outcome == Outcome::Unavailable && nothing_done && !reached_agent {
            // No agent heard it, so it is no part of the conversation, and its context is still owed.
            self.digests.pop_back();
            self.finished_bytes -= self.digests.back().map_or(0, Digest::len);
            self.turn_count -= 1;
            self.pending_context = std::mem::take(&mut self.turn_context);
        } else if outcome != Outcome::Complete {
            self.note(&format!("(This turn ended as {outcome}.)"));
        }
    }

    fn note_tool(&mut self, end: &ToolEnd) {
        if let Some(command) = self.open_commands.remove(&end.id) {
            let how = match (end.status, end.exit_code) {
                (ToolStatus::Declined, _) => "denied".to_owned(),
                (ToolStatus::Interrupted, _) => "interrupted".to_owned(),
                (_, Some(code)) => format!("exit {code}"),
                (ToolStatus::Failed, None) => "failed".to_owned(),
                (ToolStatus::Completed, None) => "done".to_owned(),
            };
            self.note(
                format!("Command ({how}): {command}\n{}", text::tail(&end.output, OUTPUT_TAIL))
                    .trim_end(),
            );
        }
        for change in end.changes.iter().filter(|_| end.status == ToolStatus::Completed) {
            self.note(&format!("{} file: {}", change.kind.past_tense(), change.path));
        }
    }

    fn note(&mut self, line: &str) {
        let Some(digest) = self.digests.back_mut() else { return };
        digest.done.extend([line, "\n"]);
        if digest.done.len() > MAX_TURN {
            digest.done = text::abridge(&digest.done, MAX_TURN * 2 / 3);
        }
    }
}

impl Digest {
    pub fn len(&self) -> usize {
        self.asked.len() + self.done.len()
    }
}
