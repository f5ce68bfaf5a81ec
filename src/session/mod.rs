//! One conversation, with whichever providers take part. Every front end runs its turns through here.
//!
//! `Session::work` is the way in: it gives out the `Work` that runs turns, and logs the result.

mod approvals;
pub mod attachments;
mod attempts;
mod attendance;
mod background;
mod catch_up;
mod checkpoints;
mod compact;
mod conversation;
mod conversation_cache;
mod digest;
mod discuss;
mod exchange;
mod failover;
pub mod frontend;
mod handoff;
mod image_paths;
mod limits;
mod notify;
mod offers;
mod oversight;
mod recall;
mod recorder;
mod request;
mod route;
mod settings_guard;
mod slot;
mod snippet;
mod state;
mod stop;
mod stream;
mod turn;
pub mod undo_notes;
mod work;

pub use self::attendance::PostedQuestion;
pub use self::checkpoints::{OpenCheckpoint, Trees};
pub use self::frontend::{Ask, Control, Frontend, Reply, Sieve};
pub use self::limits::Ceiling;
pub use self::recorder::Grants;
pub use self::request::{Access, MAX_PROMPT, NativeCommand, Request, TypedCommand};
pub use self::slot::Announced;
pub use self::state::Session;
pub use self::stop::Stop;
pub use self::stream::milliseconds_since;
pub use self::work::{Finished, Work};
