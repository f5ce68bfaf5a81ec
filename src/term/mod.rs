//! The only code that reads or writes the terminal.

pub mod style;
