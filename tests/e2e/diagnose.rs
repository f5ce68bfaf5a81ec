//! `doctor`, `inspect` and `/diagnose`.
