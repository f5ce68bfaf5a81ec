//! What the tests of several features share.

pub mod answers;
pub mod calc;
pub mod runs;
pub mod stored;
pub mod stories;
