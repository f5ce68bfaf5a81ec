//! A conversation as it was at some length of its log, so that coming back to it reads only the rest.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use crate::event::Event;
use crate::store::log::{self, Reader};
use crate::{files, text};

const FILE: &str = "conversation.cache";
/// Another release may fold the same events in another way.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Cache<T> {
    release: String,
    log_length: u64,
    conversation: T,
}

/// `conversation` must follow from the whole log as it is now. A cache that is missing or torn only costs time.
pub fn save(folder: &Path, conversation: &Conversation) {
    let cache =
        Cache { release: RELEASE.to_owned(), log_length: log::length(folder), conversation };
    let _ = files::write_atomic(&folder.join(FILE), text::to_json(&cache).as_bytes());
}

/// The conversation as it is now, and the length that the cache covers. `None` if the log has to be read whole.
pub fn load(folder: &Path) -> Option<(Conversation, u64)> {
    let path = folder.join(FILE);
    let Cache::<Conversation> { release, log_length, mut conversation } =
        serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
    if release != RELEASE || log_length > log::length(folder) {
        // The log has lost its end, and will grow to this length again with other records.
        let _ = fs::remove_file(path);
        return None;
    }
    let mut records = Reader::open(folder).ok()?;
    records.seek_to(log_length);
    for record in records {
        if matches!(record.event, Event::Rewound { .. } | Event::Redone { .. }) {
            return None;
        }
        conversation.apply(&record.event);
    }
    Some((conversation, log_length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{ApprovalKind, Decision, SessionKind, TurnId};
    use crate::policy::Mode;
    use crate::store::sessions::Sessions;

    #[test]
    fn with_a_cache_from_any_point_the_conversation_is_that_of_the_log() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let data = tempfile::tempdir().unwrap();
            let sessions = Sessions::in_folder(data.path());
            let mut log = sessions.create("one", SessionKind::Chat, data.path()).unwrap();
            let folder = sessions.folder("one");
            let replay = || Conversation::replay(&sessions, "one").unwrap();
            for n in 0..40 {
                let text = n.to_string();
                let provider = "codex".to_owned();
                let event = match random.u8(..12) {
                    0..3 => {
                        let mode = Mode::FullAuto;
                        Event::TurnStarted {
                            turn: None,
                            provider,
                            model: None,
                            mode,
                            prompt: text,
                            command: None,
                        }
                    }
                    3..6 => Event::Message { text },
                    6 => {
                        Event::Thread { provider, id: text, mark: None, instructions_digest: None }
                    }
                    7 => Event::Context { label: provider, text },
                    8 => Event::Resumed { rejoined: random.bool() },
                    9 => Event::Rewound { turns: vec![TurnId(replay().next_turn().0 - 1)] },
                    _ => {
                        let decision = Decision::AllowedForSession;
                        Event::Approval {
                            kind: ApprovalKind::Command,
                            subject: text,
                            decision,
                            reason: None,
                        }
                    }
                };
                log.append(&event).unwrap();
                if random.u8(..5) == 0 {
                    save(&folder, &replay());
                    assert!(load(&folder).is_some());
                }
                if let Some((cached, _)) = load(&folder) {
                    assert_eq!(text::to_json(&cached), text::to_json(&replay()), "seed {seed}");
                }
            }
            save(&folder, &replay());
            fs::write(folder.join(log::FILE), "").unwrap();
            assert!(load(&folder).is_none());
        }
    }
}
