//! Lets other terminals take part in work, and keeps its questions open while nobody is there.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, Interval, MissedTickBehavior};

use super::frontend::{Ask, Control, Frontend};
use super::notify::Notifier;
use super::stop::Stop;
use crate::agent::Question;
use crate::config::{Config, Front, keys};
use crate::error::Result;
use crate::event::{Approval, Event};
use crate::store::id;
use crate::store::live::{Fragments, Inbox, Live, Message};

const POLL: Duration = Duration::from_millis(50);

/// The open question, as a guest reads it.
#[derive(Serialize, Deserialize)]
pub struct PostedQuestion {
    pub id: String,
    ask: StoredAsk,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAsk {
    Approval(Approval),
    Question(Question),
    Confirm(String),
    Proposal(String),
}

impl PostedQuestion {
    fn new(ask: Ask) -> Self {
        let ask = match ask {
            Ask::Approval(approval) => StoredAsk::Approval(approval.clone()),
            Ask::Question(question) => StoredAsk::Question(question.clone()),
            Ask::Confirm(text) => StoredAsk::Confirm(text.to_owned()),
            Ask::Proposal(text) => StoredAsk::Proposal(text.to_owned()),
        };
        Self { id: id::generate(), ask }
    }

    pub fn ask(&self) -> Ask<'_> {
        match &self.ask {
            StoredAsk::Approval(approval) => Ask::Approval(approval),
            StoredAsk::Question(question) => Ask::Question(question),
            StoredAsk::Confirm(text) => Ask::Confirm(text),
            StoredAsk::Proposal(text) => Ask::Proposal(text),
        }
    }
}

/// Stands between one piece of work and its own front end.
pub(super) struct Attendance<'a> {
    ui: &'a mut dyn Frontend,
    live: Live,
    front: Front,
    notifier: Option<Notifier>,
    /// How long a question waits while nobody is there.
    patience: Duration,
    /// The log's length when the work began.
    start: u64,
    poll: Interval,
    inbox: Inbox,
    provider: String,
    /// What has streamed of the coming message. It is handed to the first guest.
    open_message: String,
    /// Written from the first guest on.
    fragments: Option<Fragments>,
    question: Option<PostedQuestion>,
    /// Since when nobody has been there to answer it.
    unattended_since: Option<Instant>,
}

impl<'a> Attendance<'a> {
    pub fn new(ui: &'a mut dyn Frontend, live: Live, config: &Arc<Config>, session: &str) -> Self {
        let front = config.invocation.front;
        let notifier = Notifier::of(config, session);
        // Nobody would learn that such a run is waiting.
        let is_unheard = front == Front::Detached && notifier.is_none();
        let patience = if is_unheard { None } else { config.seconds(keys::APPROVAL_WAIT) };
        let mut poll = tokio::time::interval_at(Instant::now() + POLL, POLL);
        poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            ui,
            front,
            notifier,
            patience: patience.unwrap_or_default(),
            start: live.log_length(),
            poll,
            inbox: live.empty_inbox(),
            live,
            provider: String::new(),
            open_message: String::new(),
            fragments: None,
            question: None,
            unattended_since: None,
        }
    }

    fn has_terminal(&self) -> bool {
        self.front == Front::Terminal && !self.ui.has_left()
    }

    /// Where a write fails, a guest gets the rest of the text with its message.
    fn pass_on(&mut self, fragment: &Event) {
        if let Some(fragments) = &mut self.fragments {
            let _ = fragments.add(fragment.clone());
        }
    }

    fn close_question(&mut self) {
        self.unattended_since = None;
        if self.question.take().is_some() {
            self.live.close_question();
        }
    }

    /// Sees to the guests, and returns what they or their absence have decided.
    fn look_around(&mut self) -> Option<Control> {
        let has_guest = self.live.has_guest();
        if has_guest && self.fragments.is_none() {
            self.fragments = self.live.begin_fragments().ok();
            if !self.open_message.is_empty() {
                self.pass_on(&Event::TextDelta { text: self.open_message.clone() });
            }
        }
        while let Some(message) = self.inbox.take() {
            match message {
                Message::Interrupt => return Some(Control::Interrupt),
                Message::Steer { text } => return Some(Control::Steer(text)),
                Message::Answer { question, text } => {
                    if self.question.as_ref().is_some_and(|open| open.id == question) {
                        self.withdraw();
                        return Some(Control::Answer(text));
                    }
                }
            }
        }
        let question = self.question.as_ref()?;
        if has_guest || self.has_terminal() {
            self.unattended_since = None;
            return None;
        }
        let since = self.unattended_since.get_or_insert_with(|| {
            if let Some(notifier) = &self.notifier {
                notifier.tell_of_question(question.ask(), &self.provider);
            }
            Instant::now()
        });
        if since.elapsed() < self.patience {
            return None;
        }
        self.close_question();
        Some(Control::NoAnswer)
    }
}

#[async_trait(?Send)]
impl Frontend for Attendance<'_> {
    fn show(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::TextDelta { text } => {
                self.open_message.push_str(text);
                self.pass_on(event);
            }
            Event::ReasoningDelta { .. } => self.pass_on(event),
            Event::Message { .. } | Event::MessageAbandoned { .. } => self.open_message.clear(),
            Event::TurnStarted { provider, .. } | Event::Failover { to: provider, .. } => {
                self.provider.clone_from(provider);
            }
            _ => {}
        }
        // A connection can be dead long before it hangs up, so only the next input shows that this was seen.
        if event.begins_work() && self.front == Front::Terminal {
            // A disk that fails here fails the log too.
            let _ = self.live.mark_unseen(self.start);
        }
        self.ui.show(event)
    }

    fn begin_work(&mut self, stop: &Stop) {
        self.ui.begin_work(stop);
    }

    fn end_work(&mut self) {
        self.close_question();
        self.ui.end_work();
        if self.ui.has_left() {
            // Without it, what was allowed for the session asks again.
            let _ = self.live.mark_left();
        }
    }

    fn has_left(&self) -> bool {
        self.ui.has_left()
    }

    fn pose(&mut self, ask: Ask) -> bool {
        let can_be_answered = if self.has_terminal() {
            self.ui.pose(ask)
        } else {
            !self.patience.is_zero() || self.live.has_guest()
        };
        if !can_be_answered {
            return false;
        }
        let question = PostedQuestion::new(ask);
        if self.live.post_question(&question).is_err() && !self.has_terminal() {
            return false;
        }
        self.question = Some(question);
        true
    }

    fn withdraw(&mut self) {
        self.close_question();
        self.ui.withdraw();
    }

    fn postpone(&mut self, steering: String) {
        // A guest queues what the log does not take.
        if self.has_terminal() {
            self.ui.postpone(steering);
        }
    }

    async fn control(&mut self) -> Control {
        loop {
            tokio::select! {
                biased;
                control = self.ui.control() => {
                    if matches!(control, Control::Answer(_)) {
                        self.close_question();
                    }
                    return control;
                }
                _ = self.poll.tick() => if let Some(control) = self.look_around() {
                    return control;
                },
            }
        }
    }
}
