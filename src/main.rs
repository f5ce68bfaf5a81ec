//! Codexa: one line-oriented shell for every coding agent. See `docs/architecture.md`.

mod agent;
mod config;
mod error;
mod event;
mod files;
mod http;
mod paths;
mod policy;
mod process;
mod term;
mod text;

fn main() {
    process::sandbox::run_helper_if_asked();
}
