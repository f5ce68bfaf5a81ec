//! Which parts of a log have been rewound. The log only grows, so a reader goes through it twice.

use std::collections::BTreeSet;

use crate::event::{Event, TurnId};

#[derive(Default)]
pub struct Rewinds {
    rewound: BTreeSet<TurnId>,
    turns_started: u64,
    is_in_rewound_part: bool,
}

impl Rewinds {
    /// For each event of the first pass.
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Rewound { turns } => self.rewound.extend(turns),
            Event::Redone { turns } => self.rewound.retain(|turn| !turns.contains(turn)),
            _ => {}
        }
    }

    pub fn any(&self) -> bool {
        !self.rewound.is_empty()
    }

    /// For each event of the second pass: whether it is a rewound turn's, or came between that turn and its rewind.
    pub fn hides(&mut self, event: &Event) -> bool {
        match event {
            Event::TurnStarted { .. } => {
                self.turns_started += 1;
                self.is_in_rewound_part = self.rewound.contains(&self.latest_turn());
            }
            Event::Rewound { .. } | Event::Redone { .. } => self.is_in_rewound_part = false,
            _ => {}
        }
        self.is_in_rewound_part
    }

    /// The turn that the second pass has come to.
    pub fn latest_turn(&self) -> TurnId {
        TurnId(self.turns_started)
    }
}
