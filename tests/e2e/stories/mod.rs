//! `run --prd`.

mod progress;
mod ralph;
