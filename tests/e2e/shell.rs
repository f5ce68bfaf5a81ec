//! The interactive shell, on a terminal and with `--script`.
