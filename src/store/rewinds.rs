//! Which parts of a log have been rewound. The log only grows, so a reader goes through it twice.

use std::collections::BTreeSet;

use crate::event::{Event, TurnId};

/// What an event's part of the log is to the conversation as it stands at the end.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Kept,
    /// It is a rewound turn's, or came while the conversation held one.
    Rewound,
    /// It stands, but came while turns were out that a redo has put back.
    BeforeRedo,
}

#[derive(Default)]
pub struct Rewinds {
    has_any: bool,
    /// At the end of the log.
    rewound: BTreeSet<TurnId>,
    turns_started: u64,
    /// At the second pass's place: the turns that the conversation has and will lose, and those that it lacks and will get.
    extra: BTreeSet<TurnId>,
    missing: BTreeSet<TurnId>,
}

impl Rewinds {
    /// For each event of the first pass.
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Rewound { turns } => {
                self.has_any = true;
                self.rewound.extend(turns);
            }
            Event::Redone { turns } => self.rewound.retain(|turn| !turns.contains(turn)),
            _ => {}
        }
    }

    pub fn any(&self) -> bool {
        self.has_any
    }

    /// For each event of the second pass.
    pub fn part_of(&mut self, event: &Event) -> Part {
        match event {
            Event::TurnStarted { .. } => {
                self.turns_started += 1;
                self.put_in(self.latest_turn());
            }
            Event::Redone { turns } => turns.iter().for_each(|turn| self.put_in(*turn)),
            Event::Rewound { turns } => {
                self.extra.retain(|turn| !turns.contains(turn));
                self.missing.extend(turns.iter().filter(|turn| !self.rewound.contains(turn)));
            }
            _ => {}
        }
        match (self.extra.is_empty(), self.missing.is_empty()) {
            (false, _) => Part::Rewound,
            (true, false) => Part::BeforeRedo,
            (true, true) => Part::Kept,
        }
    }

    fn put_in(&mut self, turn: TurnId) {
        self.missing.remove(&turn);
        if self.rewound.contains(&turn) {
            self.extra.insert(turn);
        }
    }

    /// The turn that the second pass has come to.
    pub fn latest_turn(&self) -> TurnId {
        TurnId(self.turns_started)
    }
}
