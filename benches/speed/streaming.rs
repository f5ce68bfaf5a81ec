//! What it costs to show an answer on a colour terminal.

use crate::aichat;
use crate::measure::{cpu_time as cpu, pair};
use crate::report::{Target, row};
use crate::support::World;
use crate::support::pty::ENTER;

pub fn terminal_bytes() {
    let world = World::with_agents();
    let text: String = (0..2000).map(|n| format!("w{n} ")).collect();
    world.model.otherwise("stream 2000 1");
    let mut shell = world.codexa(&[]).pty();
    shell.wait_for_prompt();
    shell.send("write");
    shell.wait_until("the echo", |shell| shell.recent().ends_with("write"));
    let before = shell.output.len();
    shell.send(ENTER);
    shell.wait_for("w1999");
    shell.wait_for_prompt();
    let kibibytes = [shell.output.len() - before, text.len()].map(|bytes| bytes as f64 / 1024.0);
    row(
        "Terminal bytes for 2,000 streamed words",
        "the text",
        kibibytes,
        "KiB",
        Target::Times(1.1),
    );
}

pub fn cpu_time() {
    let mut world = World::new();
    let aichat = aichat::set_up(&mut world);
    world.model.otherwise("stream 2000 1");
    let ours = ["codexa", "exec", "--provider", "local", "write"];
    let times =
        pair(5, || cpu(&world, &ours, "w1999"), || cpu(&world, &[&aichat, "write"], "w1999"));
    row("CPU time for 2,000 streamed words, local", "aichat", times, "ms", Target::Times(0.5));
}

pub fn rendering() {
    scales("one paragraph", |lines| {
        (0..lines).map(|n| format!("Line {n} has **bold** and `code` in it\n")).collect()
    });
    scales("one code block", |lines| {
        format!(
            "```rust\n{}```\n",
            (0..lines)
                .map(|n| format!("let value_{n} = call(\"text\", {n});\n"))
                .collect::<String>()
        )
    });
    scales("one table", |lines| {
        let rows: String = (0..lines).map(|n| format!("| {n} | **bold** and `code` |\n")).collect();
        format!("| number | text |\n|--:|---|\n{rows}")
    });
}

fn scales(shape: &str, answer: fn(usize) -> String) {
    let world = World::new();
    let render = |lines: usize| {
        let path = world.root.join(format!("{lines}.md"));
        world.write(&path, answer(lines) + "\nFinished.\n");
        cpu(
            &world,
            &["codexa", "exec", "--provider", "local", &format!("@@ file {}", path.display())],
            "Finished.",
        )
    };
    let times = pair(3, || render(20_000), || render(2000));
    row(
        &format!("CPU time to show 20,000 lines in {shape}"),
        "2,000 lines",
        times,
        "ms",
        Target::GROWTH,
    );
}
