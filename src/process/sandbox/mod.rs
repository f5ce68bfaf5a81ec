//! The OS sandbox for commands that we run ourselves.

/// If this process was started as the sandbox's helper, becomes the confined command and never returns.
pub fn run_helper_if_asked() {}
