//! Saving, listing, showing and undoing checkpoints, and rewinding a conversation with them.

mod background;
mod diff;
mod list;
mod overlap;
mod paths;
mod proposal;
mod report;
mod restore;
mod reversal;
mod rewind;
mod target;
#[cfg(all(test, unix))]
mod tests;
mod timeline;
mod undo_redo;

pub use self::diff::{Diff, diff};
pub use self::list::{list, save, short, table};
pub use self::paths::PathFilter;
pub use self::report::{Restored, listed};
pub use self::restore::{Confirm, Restorer, lock_workspace};
pub use self::rewind::Files;
pub use self::target::{Target, session_trees, writable_store};
pub use self::timeline::{Step, steps};
