//! What is particular to Claude Code.
