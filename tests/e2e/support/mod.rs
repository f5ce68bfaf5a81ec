//! What the end-to-end tests and the benchmark stand on: a throwaway [`World`], a scripted
//! [`Model`](model::Model) in place of the language model, and a terminal ([`Pty`]).
//!
//! ```ignore
//! let world = World::new(); // or World::with_agents(), in an ignored test
//! world.codexa(&["exec", "@@ run echo hi > a.txt ;; say made it"]).run().success().says("made it");
//! assert_eq!(world.read("a.txt"), "hi\n");
//!
//! let mut shell = world.codexa(&[]).term("dumb").pty();
//! assert!(shell.ask("@@ say hello").contains("hello"));
//! shell.send_line("/exit");
//! assert_eq!(shell.wait(), 0);
//! assert!(world.model.last_request().text().contains("say hello"));
//! ```
//!
//! `model/script.rs` lists what a prompt can tell the model to do. Every wait is on a condition,
//! gives up after [`PATIENCE`] and panics with what it saw.

pub mod capture;
pub mod command;
pub mod http;
#[cfg(target_os = "linux")]
pub mod machine;
pub mod model;
pub mod more_agents;
pub mod processes;
pub mod pty;
mod screen;
#[cfg(test)]
mod tests;
mod world;

use std::time::{Duration, Instant};

pub use command::Output;
pub use pty::Pty;
pub use rustix::process::Signal;
pub use world::World;

/// How long any wait lasts. Only a failing test waits this long, so it suits a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits until `holds` is true. `what` completes "gave up waiting for".
#[track_caller]
pub fn wait_until(what: &str, holds: impl FnMut() -> bool) {
    assert!(comes_true(PATIENCE, holds), "gave up waiting for {what}");
}

fn comes_true(limit: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}
