//! Work that counts as complete only when the user's checks pass.

mod check;
mod confinement;
mod guard;
mod race;
mod resume;
mod rules;
mod standing;
mod supervise;
mod verify;

pub use self::check::run_all as run_checks;
pub use self::confinement::CheckConfinement;
pub use self::guard::is_test_file;
pub use self::race::{Race, race};
pub use self::resume::resume;
pub use self::rules::{no_checks, rules_of, validate_rules};
pub use self::standing::{
    Freshness, Standing, latest_verified, newest_to_resume, newest_to_verify, standing,
};
pub use self::supervise::{supervise, supervise_since};
pub use self::verify::{OnFailure, verify};
