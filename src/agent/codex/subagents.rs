//! The subagents of a turn. Each has a thread of its own, and can work on after the main thread's turn.

use std::collections::{HashMap, HashSet};

use super::items::{ItemKind, ItemStatus, SubagentActivity, ThreadItem};
use super::messages::TurnStatus;
use crate::event::{Event, ToolEnd, ToolKind, ToolStatus};

#[derive(Default)]
pub struct Subagents {
    /// By thread. They are kept between turns, since a later turn can give a subagent more work.
    names: HashMap<String, String>,
    /// The threads that are in a turn, each with its latest message.
    running: HashMap<String, String>,
    /// The threads that have been given work and have not started it.
    expected: HashSet<String>,
    has_run: HashSet<String>,
    /// Whether any has worked during this turn.
    pub were_used: bool,
}

impl Subagents {
    pub fn any_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn any_expected(&self) -> bool {
        !self.expected.is_empty()
    }

    pub fn item_started(&mut self, item: &ThreadItem) {
        if let ItemKind::CollabAgentToolCall { tool, receiver_thread_ids, .. } = &item.kind
            && (tool == "sendInput" || tool == "followupTask")
        {
            let idle = receiver_thread_ids.iter().filter(|id| !self.running.contains_key(*id));
            self.expected.extend(idle.cloned());
        }
    }

    pub fn item_completed(&mut self, item: &ThreadItem) {
        match &item.kind {
            ItemKind::CollabAgentToolCall { tool, receiver_thread_ids, .. } => {
                for thread in receiver_thread_ids {
                    if item.status == ItemStatus::Failed {
                        self.expected.remove(thread);
                    } else if tool == "spawnAgent" {
                        self.spawned(thread);
                    }
                }
            }
            ItemKind::SubAgentActivity { kind, agent_thread_id, agent_path } => {
                if let Some(name) = agent_path {
                    self.names.insert(agent_thread_id.clone(), name.clone());
                }
                if *kind == SubagentActivity::Started {
                    self.spawned(agent_thread_id);
                }
            }
            _ => {}
        }
    }

    /// Its first turn can start, and even end, before the call that spawned it is reported.
    fn spawned(&mut self, thread: &str) {
        if !self.has_run.contains(thread) {
            self.expected.insert(thread.to_owned());
        }
    }

    /// A subagent's turn is shown as a call whose id is its thread, so its own calls can name it as their parent.
    pub fn turn_started(&mut self, thread: &str) -> Event {
        self.were_used = true;
        self.expected.remove(thread);
        self.has_run.insert(thread.to_owned());
        self.running.insert(thread.to_owned(), String::new());
        let numbered = format!("subagent {}", self.has_run.len());
        let title = self.names.entry(thread.to_owned()).or_insert(numbered).clone();
        Event::ToolStarted { id: thread.to_owned(), kind: ToolKind::Subagent, title, parent: None }
    }

    pub fn said(&mut self, thread: &str, text: String) {
        if let Some(latest) = self.running.get_mut(thread) {
            *latest = text;
        }
    }

    pub fn turn_ended(&mut self, thread: &str, status: TurnStatus) -> Event {
        Event::ToolFinished(ToolEnd {
            id: thread.to_owned(),
            status: match status {
                TurnStatus::Failed => ToolStatus::Failed,
                TurnStatus::Interrupted => ToolStatus::Interrupted,
                TurnStatus::Completed => ToolStatus::Completed,
            },
            output: self.running.remove(thread).unwrap_or_default(),
            ..ToolEnd::default()
        })
    }
}
