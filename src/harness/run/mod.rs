//! Work that counts as complete only when the user's checks pass.

mod bytecode;
mod check;
mod commit;
mod confinement;
mod escalate;
mod file_names;
mod guard;
mod makefile;
mod own_work;
mod race;
mod reach;
mod resume;
mod rounds;
mod rules;
mod standing;
mod supervise;
mod verify;

pub use self::check::Checker;
pub use self::commit::{Commit, refuse_if_unable_to_commit};
pub use self::escalate::{Escalation, escalate};
pub use self::file_names::{is_cache, is_test_file};
pub use self::guard::{copy_unreviewed, has_lost_turns, merge_unreviewed};
pub use self::own_work::{OwnWork, Span, as_file_name};
pub use self::race::{Race, race};
pub use self::resume::resume;
pub use self::rules::{no_checks, rules_of, validate_rules};
pub use self::standing::{
    Freshness, Standing, latest_verified, newest_to_resume, newest_to_verify, standing,
};
pub use self::supervise::{checked_turn, needs_snapshots, supervise, supervise_since};
pub use self::verify::{OnFailure, verify};
