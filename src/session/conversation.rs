//! What a session knows, derived from its events alone and bounded in size.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::digest::{Digests, MAX_PIECE, MAX_TURN};
use super::oversight::Oversight;
use crate::agent::{Agent, Resume};
use crate::error::{Code, Outcome, Result};
use crate::event::run::RunEvent;
use crate::event::{
    ApprovalKind, Decision, Event, ProposedPlan, Spending, StoryStatus, ToolKind, TurnId,
};
use crate::policy::Limits;
use crate::store::rewinds::{Part, Rewinds};
use crate::store::sessions::Sessions;
use crate::text;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Thread {
    pub id: String,
    /// How many turns it knows of.
    pub seen: usize,
    /// The agent's name for the end of those turns.
    pub mark: Option<String>,
    /// The digest of the instructions that it holds.
    pub instructions_digest: Option<String>,
    /// It holds rewound turns, or belongs to the original of a fork, so only a branch of it can go on.
    pub needs_branch: bool,
}

impl Thread {
    pub fn is_known_to(&self, agent: &dyn Agent) -> bool {
        agent.branched_from().as_ref() == Some(&self.id)
            || (!self.needs_branch && agent.thread() == self.id)
    }

    /// How an agent takes it up again. `None` if it cannot.
    pub fn resume(&self) -> Option<Resume> {
        let thread = self.id.clone();
        if !self.needs_branch {
            return Some(Resume::Thread(thread));
        }
        Some(Resume::Branch { thread, mark: self.mark.clone()? })
    }
}

/// Text that goes to the agent ahead of a prompt.
#[derive(Serialize, Deserialize)]
struct Attachment {
    text: String,
    source: AttachmentSource,
}

#[derive(Serialize, Deserialize)]
enum AttachmentSource {
    User,
    Memory(Vec<i64>),
    Undo,
}

/// A turn that has started and not finished, with what it takes to withdraw it.
#[derive(Serialize, Deserialize)]
struct OpenTurn {
    context: Vec<Attachment>,
    earlier_threads: BTreeMap<String, Thread>,
    earlier_prompt: String,
    /// The lines of its digest that the user added.
    steering: Vec<String>,
    /// By the id of the tool call.
    commands: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The turns that are part of it. A prompt that no agent took is not.
    pub turn_count: usize,
    /// The provider of the latest turn.
    pub provider: Option<String>,
    /// The same, unless the user has switched since.
    pub(super) active_provider: Option<String>,
    /// The folder that its threads work in.
    pub(super) workspace: String,
    pub last_prompt: String,
    pub last_answer: String,
    pub spending: Spending,
    /// The plan that awaits the user's decision.
    pub plan: Option<ProposedPlan>,
    pub oversight: Oversight,
    /// The memory entries that have been sent.
    pub(super) recalled: BTreeSet<i64>,
    pub(super) limits: Option<Limits>,
    /// What the user has allowed for the rest of the session.
    pub(super) grants: BTreeSet<(ApprovalKind, String)>,
    /// The latest turns.
    pub(super) digests: Digests,
    pub(super) threads: BTreeMap<String, Thread>,
    /// How many turns a summary stands in for.
    pub(super) summarised: usize,
    turns_started: u64,
    pending: Vec<Attachment>,
    open: Option<OpenTurn>,
}

impl Conversation {
    pub(super) fn replay(sessions: &Sessions, id: &str) -> Result<Self> {
        let mut conversation = Self::default();
        let mut rewinds = Rewinds::default();
        for record in sessions.records(id)? {
            rewinds.note(&record.event);
            conversation.apply(&record.event);
        }
        if rewinds.any() {
            conversation = Self::default();
            for record in sessions.records(id)? {
                match (rewinds.part_of(&record.event), record.event) {
                    (Part::Rewound, event) => conversation.apply_rewound(&event),
                    // That thread, or that summary, lacks the turns which came back.
                    (
                        Part::BeforeRedo,
                        Event::Thread { provider, .. } | Event::Compacted { provider, .. },
                    ) => {
                        conversation.apply(&Event::ThreadEnded { provider });
                    }
                    (_, event) => conversation.apply(&event),
                }
            }
        }
        Ok(conversation)
    }

    /// What was said is left out. What was spent, allowed and chosen stays.
    fn apply_rewound(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { provider, .. } => {
                self.finish_turn(Outcome::Crashed);
                self.turns_started += 1;
                self.drop_context();
                self.leave_thread_behind(provider);
            }
            Event::Failover { to: provider, .. }
            | Event::Switched { provider }
            | Event::Thread { provider, .. } => self.leave_thread_behind(provider),
            Event::ThreadEnded { .. }
            | Event::Resumed { .. }
            | Event::Moved { .. }
            | Event::Forked { .. }
            | Event::Limits(_)
            | Event::Approval { .. }
            | Event::Usage(_)
            | Event::Quota { .. } => self.apply(event),
            _ => {}
        }
    }

    fn leave_thread_behind(&mut self, provider: &str) {
        self.active_provider = Some(provider.to_owned());
        if let Some(thread) = self.threads.get_mut(provider) {
            thread.needs_branch = true;
        }
    }

    pub(super) fn next_turn(&self) -> TurnId {
        TurnId(self.turns_started + 1)
    }

    pub(super) fn is_in_turn(&self) -> bool {
        self.open.is_some()
    }

    /// What goes ahead of the open turn's prompt, or else of the next.
    pub(super) fn context(&self) -> String {
        let context = self.open.as_ref().map_or(&self.pending, |open| &open.context);
        context.iter().map(|attachment| attachment.text.as_str()).collect()
    }

    pub(super) fn apply(&mut self, event: &Event) {
        self.oversight.apply(event);
        self.spending.apply(self.active_provider.as_deref().unwrap_or_default(), event);
        match event {
            Event::Resumed { rejoined } => {
                if !rejoined {
                    self.grants.clear();
                }
                self.finish_turn(Outcome::Crashed);
            }
            Event::Session { workspace, .. } | Event::Moved { workspace } => {
                self.workspace.clone_from(workspace)
            }
            Event::Switched { provider } => self.active_provider = Some(provider.clone()),
            Event::Context { label, text } => self.attach(label, text, AttachmentSource::User),
            Event::Undone { note } => {
                let label = "files that the user has restored since your last turn";
                self.attach(label, note, AttachmentSource::Undo);
            }
            Event::Recalled { entries } => {
                let ids: Vec<i64> = entries.iter().map(|entry| entry.id).collect();
                let list: String =
                    entries.iter().map(|entry| format!("- {}\n", entry.text)).collect();
                self.recalled.extend(&ids);
                let label = "notes saved for this project; they may be out of date";
                self.attach(label, &list, AttachmentSource::Memory(ids));
            }
            Event::TurnStarted { provider, prompt, .. } => self.start_turn(provider, prompt),
            Event::Limits(limits) => self.limits = Some(*limits),
            Event::Thread { provider, id, mark, instructions_digest } => {
                let thread = Thread {
                    id: id.clone(),
                    seen: self.turn_count,
                    mark: mark.clone(),
                    instructions_digest: instructions_digest.clone(),
                    needs_branch: false,
                };
                self.threads.insert(provider.clone(), thread);
            }
            Event::Forked { .. } => {
                for thread in self.threads.values_mut() {
                    thread.needs_branch = true;
                }
            }
            Event::ThreadEnded { provider } => {
                self.threads.remove(provider);
                if let Some(open) = &mut self.open {
                    open.earlier_threads.remove(provider);
                }
            }
            // One outside a turn is the summary that `/compact` asked for.
            Event::Message { text } if self.is_in_turn() => {
                let provider = self.provider_name();
                self.digests
                    .note(&format!("Agent ({provider}): {}", text::abridge(text, MAX_PIECE)));
                self.last_answer.clone_from(text);
            }
            Event::Steered { text } => {
                let line = format!("User: {}", text::abridge(text, MAX_PIECE));
                self.digests.note(&line);
                if let Some(open) = &mut self.open {
                    open.steering.push(line + "\n");
                }
            }
            Event::SteeringBlocked { .. } => self.withdraw_steering(),
            Event::PromptWithdrawn => self.withdraw_prompt(),
            Event::ToolStarted { id, kind: ToolKind::Command, title, .. } => {
                if let Some(open) = &mut self.open {
                    open.commands.insert(id.clone(), text::abridge(title, 2000));
                }
            }
            Event::ToolFinished(end) => {
                let command = self.open.as_mut().and_then(|open| open.commands.remove(&end.id));
                self.digests.note_tool(command, end);
            }
            Event::Plan { steps } => {
                let steps: Vec<String> = steps
                    .iter()
                    .map(|step| format!("[{}] {}", step.status.label(), step.text))
                    .collect();
                self.digests.note(&format!("Plan: {}", steps.join("; ")));
            }
            Event::Approval { kind, subject, decision: Decision::AllowedForSession, .. } => {
                self.grants.insert((*kind, subject.clone()));
            }
            Event::PlanProposed(plan) => self.plan = Some(plan.clone()),
            Event::PlanClosed => self.plan = None,
            Event::Failover { from, to, .. } => {
                // It will miss how this turn ends.
                if let Some(thread) = self.threads.get_mut(from) {
                    thread.seen = thread.seen.min(self.turn_count.saturating_sub(1));
                }
                self.set_provider(Some(to.clone()));
            }
            Event::Compacted { provider, summary: Some(summary) } => {
                self.open = None;
                self.digests = Digests::default();
                self.summarised = self.turn_count;
                self.threads.remove(provider);
                let summary = text::abridge(summary, MAX_TURN);
                self.begin_digest(format!("Summary of the conversation until here: {summary}\n"));
            }
            Event::Run(RunEvent::RaceFinished { entrants }) => {
                let winner = entrants.iter().find(|entrant| entrant.won);
                // A race in the shell leaves the conversation with its provider.
                if self.turn_count == 0 {
                    self.set_provider(winner.map(|winner| winner.provider.clone()));
                }
            }
            Event::Story { status: StoryStatus::Started, .. }
            | Event::Run(RunEvent::Escalated { .. }) => self.start_afresh(),
            // Kept, the context would make every later prompt too large as well.
            Event::Error(error) if error.code == Code::PromptTooLarge => self.drop_context(),
            Event::TurnFinished { outcome, .. } => self.finish_turn(*outcome),
            _ => {}
        }
    }

    fn provider_name(&self) -> String {
        self.active_provider.clone().unwrap_or_default()
    }

    fn set_provider(&mut self, provider: Option<String>) {
        self.active_provider.clone_from(&provider);
        self.provider = provider;
    }

    fn attach(&mut self, label: &str, text: &str, source: AttachmentSource) {
        let text = format!("<context about={label:?}>\n{}\n</context>\n\n", text.trim_end());
        self.pending.push(Attachment { text, source });
    }

    /// A note of an undo stays, since nothing else would tell the agent of it.
    fn drop_context(&mut self) {
        for attachment in std::mem::take(&mut self.pending) {
            match &attachment.source {
                AttachmentSource::User => {}
                AttachmentSource::Memory(ids) => self.recalled.retain(|id| !ids.contains(id)),
                AttachmentSource::Undo => self.pending.push(attachment),
            }
        }
    }

    fn start_turn(&mut self, provider: &str, prompt: &str) {
        // Logs of 0.1.0 do not mark a resume.
        self.finish_turn(Outcome::Crashed);
        self.turns_started += 1;
        self.set_provider(Some(provider.to_owned()));
        let prompt = text::abridge(prompt, MAX_PIECE);
        self.open = Some(OpenTurn {
            context: std::mem::take(&mut self.pending),
            earlier_threads: self.threads.clone(),
            earlier_prompt: std::mem::replace(&mut self.last_prompt, prompt),
            steering: Vec::new(),
            commands: BTreeMap::new(),
        });
        let context = text::abridge(&self.context(), MAX_PIECE);
        self.begin_digest(format!("User: {context}{}\n", self.last_prompt));
    }

    fn begin_digest(&mut self, asked: String) {
        self.turn_count += 1;
        self.digests.begin(asked);
    }

    fn finish_turn(&mut self, outcome: Outcome) {
        let Some(open) = self.open.take() else { return };
        let reached_agent = self.threads.values().any(|thread| thread.seen == self.turn_count);
        if outcome == Outcome::Unavailable && self.digests.latest_did_nothing() && !reached_agent {
            // No agent got the prompt, so its context goes with the next one.
            self.remove_last_turn();
            self.pending = open.context;
        } else if outcome != Outcome::Complete {
            self.digests.note(&format!("(This turn ended as {outcome}.)"));
        }
    }

    fn remove_last_turn(&mut self) {
        self.digests.remove_latest();
        self.turn_count -= 1;
    }

    /// The handoff that went with the prompt was refused too, so each thread is back where it was.
    fn withdraw_prompt(&mut self) {
        self.withdraw_steering();
        let Some(open) = self.open.take() else { return };
        self.threads = open.earlier_threads;
        self.last_prompt = open.earlier_prompt;
        self.pending = open.context;
        self.drop_context();
        if self.digests.latest_did_nothing() {
            self.remove_last_turn();
        } else if let Some(digest) = self.digests.latest_mut() {
            // Another provider worked on it before a failover.
            "User: (a prompt that was withdrawn)\n".clone_into(&mut digest.asked);
        }
    }

    /// An agent does not say which steering its hook refused, so none of this turn's is passed on.
    fn withdraw_steering(&mut self) {
        if let (Some(open), Some(digest)) = (&mut self.open, self.digests.latest_mut()) {
            for line in open.steering.drain(..) {
                digest.done = digest.done.replace(&line, "");
            }
        }
    }

    /// Forgets what was said. What belongs to the session as a whole stays.
    fn start_afresh(&mut self) {
        let earlier = std::mem::take(self);
        self.set_provider(earlier.provider);
        self.workspace = earlier.workspace;
        self.spending = earlier.spending;
        self.limits = earlier.limits;
        self.grants = earlier.grants;
        self.oversight = earlier.oversight;
        self.turns_started = earlier.turns_started;
    }
}
