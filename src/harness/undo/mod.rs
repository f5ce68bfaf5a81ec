//! Saving, listing, showing and undoing checkpoints.

mod diff;
mod list;
mod restore;
mod target;

pub use self::diff::diff;
pub use self::list::{list, save, table};
pub use self::restore::{Confirm, Direction, listed, restore};
pub use self::target::Target;
