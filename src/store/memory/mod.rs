//! Per-workspace memory, in SQLite.
