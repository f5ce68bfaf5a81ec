//! Every speed target, measured beside its reference in one run. `docs/performance.md` has the method.

// The benchmark uses only a part of what the tests do.
#[allow(unused)]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;

mod aichat;
mod background;
mod bare;
mod completion;
mod growth;
mod launch;
mod lived_in;
mod measure;
mod memory;
mod one_shot;
mod report;
mod sandbox;
mod stores;
mod streaming;
mod turns;

use std::process::ExitCode;

const GROUPS: &[(&str, fn())] = &[
    ("size", launch::binary_size),
    ("launch", launch::time_and_memory),
    ("lived-in", lived_in::launch_and_picker),
    ("completion", completion::of_a_file),
    ("follow-up-codex", turns::codex),
    ("follow-up-claude", turns::claude),
    ("follow-up-vibe", turns::vibe),
    ("follow-up-local", turns::local),
    ("exec", one_shot::exec),
    ("run", one_shot::run),
    ("run-recheck", one_shot::second_run),
    ("sandbox-command", sandbox::command),
    ("sandbox-start", sandbox::start),
    ("stream-bytes", streaming::terminal_bytes),
    ("stream-cpu", streaming::cpu_time),
    ("render", streaming::rendering),
    ("checkpoint", stores::checkpoint),
    ("checkpoint-first", stores::first_turn),
    ("checkpoint-space", stores::appends),
    ("ledger", stores::ledger),
    ("memory", memory::retrieval),
    ("rejoin", background::rejoin),
    ("job-start", background::job_start),
    ("long-shell", growth::long_shell),
    ("long-resume", growth::long_resume),
    ("long-search", growth::long_search),
];

fn main() -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let groups: Vec<_> = GROUPS.iter().filter(|(name, _)| wanted(name)).collect();
    let names = || GROUPS.iter().map(|(name, _)| name).collect::<Vec<_>>();
    assert!(!groups.is_empty(), "no group has such a name; they are {:?}", names());

    report::heading();
    let mut code = ExitCode::SUCCESS;
    for (name, group) in groups {
        if std::panic::catch_unwind(group).is_err() {
            report::not_measured(name);
            code = ExitCode::FAILURE;
        }
    }
    code
}
