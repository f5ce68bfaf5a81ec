//! The one event type. The screen, `--json` and the log are three readers of it.
//!
//! Its JSON form is public and stored: add variants and optional fields, and rename nothing.

mod past;
pub mod run;
mod story;
mod tool;
pub mod tree;
mod usage;

use serde::{Deserialize, Serialize};

pub use self::past::PastTurn;
pub use self::story::{LoopOptions, OnError, StoryStatus};
pub use self::tool::{
    Approval, ApprovalKind, ChangeKind, Decision, Denial, Denier, FileChange, ToolEnd, ToolKind,
    ToolStatus,
};
use self::tree::ObjectId;
pub use self::usage::{QuotaWindow, Spending, Usage};
use crate::error::{Code, Error, Outcome};
use crate::policy::{Limits, Mode};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The first record of every log.
    Session {
        version: u32,
        id: String,
        kind: SessionKind,
        workspace: String,
    },
    /// Another process has taken the session over. What was allowed "for the session" asks again, unless it has `rejoined`.
    Resumed {
        /// The shell before it lost its terminal, and was not closed by the user.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        rejoined: bool,
    },
    /// The session's folder has been renamed to `workspace`.
    Moved {
        workspace: String,
    },
    /// Text that goes to the agent with the next prompt.
    Context {
        label: String,
        text: String,
    },
    /// Memory entries that go to the agent with the next prompt.
    Recalled {
        entries: Vec<Recollection>,
    },
    /// The user has restored files, which the agent is told with the next prompt.
    Undone {
        note: String,
    },
    /// These turns are no longer part of the conversation.
    Rewound {
        turns: Vec<TurnId>,
    },
    /// These rewound turns are part of it again.
    Redone {
        turns: Vec<TurnId>,
    },
    /// The records before this one are a copy of session `from`.
    Forked {
        from: String,
    },
    TurnStarted {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        turn: Option<TurnId>,
        provider: String,
        model: Option<String>,
        mode: Mode,
        prompt: String,
        /// The slash command that the prompt came from, as it was typed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        command: Option<String>,
    },
    /// The workspace as a turn found it.
    Snapshot {
        turn: TurnId,
        tree: ObjectId,
        /// `None` if it is not saved for undo.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        checkpoint: Option<String>,
    },
    /// The open turn's prompt was refused, so neither it nor its context is part of the conversation.
    PromptWithdrawn,
    /// The limits that the user chose, which a resume does not loosen.
    Limits(Limits),
    /// `provider` has been sent the conversation so far, in its own thread `id`.
    Thread {
        provider: String,
        id: String,
        /// The agent's name for the end of the thread, from which it can branch later.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mark: Option<String>,
        /// A digest of the instructions in its history, so that they are not sent again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        instructions_digest: Option<String>,
    },
    /// `provider`'s thread cannot go on, so its next one gets the conversation by handoff.
    ThreadEnded {
        provider: String,
    },
    /// The user has chosen `provider`, which serves the session from here.
    Switched {
        provider: String,
    },
    TextDelta {
        text: String,
    },
    /// A whole message. Deltas before it spelled the same text.
    Message {
        text: String,
    },
    /// The deltas since the last message will never become one.
    MessageAbandoned {
        reason: AbandonReason,
    },
    ReasoningDelta {
        text: String,
    },
    /// `parent` is the id of the subagent call that this one belongs to.
    ToolStarted {
        id: String,
        kind: ToolKind,
        title: String,
        parent: Option<String>,
    },
    ToolOutput {
        id: String,
        text: String,
    },
    ToolFinished(ToolEnd),
    Plan {
        steps: Vec<PlanStep>,
    },
    /// The shell has a plan that awaits the user's decision. It replaces any other.
    PlanProposed(ProposedPlan),
    /// That plan has been built or dropped.
    PlanClosed,
    /// What was used since the previous `usage` event.
    Usage(Usage),
    Quota {
        windows: Vec<QuotaWindow>,
    },
    /// The user is asked. An `approval` or a `question_withdrawn` follows.
    ApprovalRequested(Approval),
    /// The user is asked. A `steered` with the answer, or a `question_withdrawn`, follows.
    QuestionAsked {
        text: String,
        options: Vec<String>,
    },
    QuestionWithdrawn,
    Approval {
        kind: ApprovalKind,
        subject: String,
        decision: Decision,
        /// Why it needed approval.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Steered {
        text: String,
    },
    /// Steering was refused, so the open turn's steering is no part of the conversation.
    SteeringBlocked {
        reason: String,
    },
    Notice {
        level: Level,
        text: String,
    },
    /// An agent was told `turns` turns that it had missed; `omitted` older ones did not fit.
    Handoff {
        to: String,
        turns: usize,
        omitted: usize,
        bytes: usize,
    },
    Failover {
        from: String,
        to: String,
        reason: Code,
    },
    /// With a `summary`, it stands in for all earlier turns.
    Compacted {
        provider: String,
        summary: Option<String>,
    },
    /// Work begins on the stories in `file`, of which `open` do not pass yet.
    StoriesStarted {
        name: String,
        file: String,
        total: usize,
        open: usize,
        #[serde(flatten)]
        options: LoopOptions,
    },
    /// A story that has `started` gets a fresh conversation.
    Story {
        id: String,
        title: String,
        status: StoryStatus,
    },
    TurnFinished {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        turn: Option<TurnId>,
        provider: String,
        /// As the agent names it, which it may not have done when the turn started.
        model: Option<String>,
        outcome: Outcome,
        usage: Usage,
        duration_ms: u64,
        /// The workspace as the turn left it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tree: Option<ObjectId>,
    },
    Error(Error),
    /// Ends a piece of work: one turn, or a whole run.
    Result {
        id: String,
        outcome: Outcome,
        provider: String,
        text: String,
        usage: Usage,
        /// Set when the work ended well, and the session's checks have not passed on it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        session_outcome: Option<Outcome>,
        /// Set when the outcome is `checks_failed` because a review rejected the change.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        rejected: bool,
    },
    #[serde(untagged)]
    Run(run::RunEvent),
}

/// A turn's place among the `turn_started` records of its log, from 1. Logs of 0.1.0 leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TurnId(pub u64);

impl From<run::RunEvent> for Event {
    fn from(event: run::RunEvent) -> Self {
        Self::Run(event)
    }
}

impl Event {
    pub fn info(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Info, text: text.into() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Warning, text: text.into() }
    }

    /// The agent begins its message again.
    pub fn restarted(why: impl Into<String>) -> Self {
        Self::MessageAbandoned { reason: AbandonReason::Restart(why.into()) }
    }

    /// Fragments are shown live and left out of the log, which gets the finished form.
    pub fn is_fragment(&self) -> bool {
        matches!(
            self,
            Self::TextDelta { .. } | Self::ReasoningDelta { .. } | Self::ToolOutput { .. }
        )
    }

    /// Whether a `result` must follow this event. A log that lacks it is running or crashed.
    pub fn begins_work(&self) -> bool {
        match self {
            Self::TurnStarted { .. } | Self::StoriesStarted { .. } => true,
            Self::Run(event) => event.begins_work(),
            _ => false,
        }
    }

    /// What a session that opens with this event is about.
    pub fn title(&self) -> Option<&str> {
        match self {
            Self::TurnStarted { prompt, command, .. } => Some(command.as_ref().unwrap_or(prompt)),
            Self::StoriesStarted { name, .. } => Some(name),
            Self::Run(event) => event.title(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum AbandonReason {
    /// The turn was stopped, or it failed.
    Failure(Code),
    /// The agent begins the message again, for a reason in its own words.
    Restart(String),
}

impl From<String> for AbandonReason {
    fn from(reason: String) -> Self {
        match serde_json::from_value(reason.as_str().into()) {
            Ok(Code::Unknown) | Err(_) => Self::Restart(reason),
            Ok(code) => Self::Failure(code),
        }
    }
}

impl From<AbandonReason> for String {
    fn from(reason: AbandonReason) -> Self {
        match reason {
            AbandonReason::Failure(code) => code.to_string(),
            AbandonReason::Restart(why) => why,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionKind {
    Chat,
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Shown only when verbose.
    Debug,
    Info,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposedPlan {
    pub task: String,
    pub text: String,
    /// Where the user may edit it. `None` if it is not saved.
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub text: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    InProgress,
    Completed,
}

impl StepStatus {
    /// Reads the spellings of every agent's protocol.
    pub fn from_wire(status: &str) -> Self {
        match status {
            "completed" => Self::Completed,
            "inProgress" | "in_progress" => Self::InProgress,
            _ => Self::Pending,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "todo",
            Self::InProgress => "now",
            Self::Completed => "done",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recollection {
    pub id: i64,
    pub text: String,
}
