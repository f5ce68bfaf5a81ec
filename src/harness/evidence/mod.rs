//! Work that counts as complete only when the user's checks say so, and the means to take it back.

mod check;
mod guard;
mod race;
mod rules;
mod run;
mod scratch;
mod standing;
pub mod undo;

pub use self::guard::is_test_file;
pub use self::race::Race;
pub use self::rules::{no_checks, rules_of, settle};
pub use self::run::{race, resume, supervise, supervise_since, verify, verify_and_repair};
pub use self::scratch::{Scratch, repointed};
pub use self::standing::{Freshness, Standing, latest_verified, standing};
