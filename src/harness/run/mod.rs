//! Work that counts as complete only when the user's checks pass.

mod check;
mod guard;
mod race;
mod rules;
mod standing;
mod supervise;

pub use self::guard::is_test_file;
pub use self::race::Race;
pub use self::rules::{no_checks, rules_of, validate_rules};
pub use self::standing::{Freshness, Standing, latest_verified, standing};
pub use self::supervise::{race, resume, supervise, supervise_since, verify, verify_and_repair};
