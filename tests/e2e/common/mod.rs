//! What the tests of several features share.

pub mod answers;
pub mod runs;
pub mod stored;
pub mod stories;
