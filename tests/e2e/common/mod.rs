//! What the tests of several features share.

pub mod answers;
pub mod calc;
pub mod runs;
pub mod ssh;
pub mod stored;
pub mod stories;
