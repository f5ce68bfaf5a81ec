//! The story loop.

mod prd;

pub(super) use self::prd::Prd;
