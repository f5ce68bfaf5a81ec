//! `run --prd`.

mod commits;
mod progress;
mod ralph;
