//! Checks, verified runs, undo and races.
