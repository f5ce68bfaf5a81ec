//! Taking samples. Times are in milliseconds.

use std::time::{Duration, Instant};

use crate::support::World;
use crate::support::command::Cmd;

/// The medians of two measures, taken in turn so that a busy spell falls on both, after a warm-up of each.
pub fn pair(
    rounds: usize,
    mut first: impl FnMut() -> f64,
    mut second: impl FnMut() -> f64,
) -> [f64; 2] {
    let samples: Vec<_> = (0..=rounds)
        .map(|_| [after_a_pause(&mut first), after_a_pause(&mut second)])
        .skip(1)
        .collect();
    [0, 1].map(|side| median(samples.iter().map(|sample| sample[side]).collect()))
}

/// Lets the last sample's background work end first.
fn after_a_pause(measure: &mut impl FnMut() -> f64) -> f64 {
    std::thread::sleep(Duration::from_millis(150));
    measure()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// From spawn to exit, for a command that must succeed and print `expected`.
#[track_caller]
pub fn wall_time(command: Cmd, expected: &str) -> f64 {
    let start = Instant::now();
    let output = command.run();
    let time = since(start);
    output.success().says(expected);
    time
}

/// User and system time, children included, of a command on a terminal that must show `expected`.
#[track_caller]
pub fn cpu_time(world: &World, argv: &[&str], expected: &str) -> f64 {
    let timed = r#"TIMEFORMAT='cpu %U %S'; time "$@""#;
    let mut pty = world.command("bash", &["-c", timed, "bash"]).args(argv).pty();
    assert_eq!(pty.wait(), 0, "{}", pty.text());
    pty.output.find(0, expected);
    let text = pty.output.text();
    let seconds = text
        .rsplit_once("cpu ")
        .unwrap()
        .1
        .split_whitespace()
        .map(|figure| figure.parse::<f64>().unwrap());
    seconds.sum::<f64>() * 1000.0
}
