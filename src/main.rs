//! Codexa: one line-oriented shell for every coding agent. See `docs/architecture.md`.

mod agent;
mod config;
mod error;
mod event;
mod files;
mod harness;
mod http;
mod paths;
mod policy;
mod process;
mod session;
mod store;
mod term;
mod text;
mod update;

fn main() {
    process::sandbox::run_helper_if_asked();
}
