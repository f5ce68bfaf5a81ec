//! Codexa: one line-oriented shell for every coding agent. See `docs/architecture.md`.

mod agent;
mod cli;
mod config;
mod diagnose;
mod error;
mod event;
mod files;
mod git;
mod guidance;
mod harness;
mod http;
mod paths;
mod policy;
mod process;
mod repl;
mod session;
mod store;
mod term;
mod text;
mod trace;
mod update;

use std::process::ExitCode;

fn main() -> ExitCode {
    let launched = std::time::Instant::now();
    process::run_helper_if_asked();
    // The main thread may block on the terminal. The one worker keeps agents and signals going meanwhile.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("the system can start a thread");
    let code = runtime.block_on(cli::run(launched));
    process::end_all();
    // A read of stdin cannot be cancelled, so nothing is waited for.
    runtime.shutdown_background();
    ExitCode::from(term::signals::exit_code().unwrap_or(code))
}
