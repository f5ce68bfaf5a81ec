//! Checkpoints, undo, verified runs and the ledger.
