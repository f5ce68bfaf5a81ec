//! The same scenarios on every provider.
