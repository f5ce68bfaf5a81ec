//! Ids of sessions, checkpoints and side files.

/// Random, so that a few characters name it.
pub fn generate() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}
