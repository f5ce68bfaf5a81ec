//! Tab after `@`, in a large project.

use std::time::Instant;

use crate::measure::{pair, since, wall_time};
use crate::report::{Target, row};
use crate::support::World;
use crate::turns::add_files;

pub fn of_a_file() {
    let world = World::new();
    world.write("src/deep/parser.rs", "");
    add_files(&world, 50_000);
    let mut shell = world.codexa(&["--provider", "local"]).pty();
    let listing = world.command("git", &["ls-files", "-co", "--exclude-standard"]);
    for (typed, found, kind) in
        [("@parser", "deep/parser.rs", "one file"), ("@file", "file0.txt", "all")]
    {
        let tab = || {
            shell.wait_for_prompt();
            shell.send(typed);
            shell.wait_until("the echo", |shell| shell.text().ends_with(typed));
            let offset = shell.output.len();
            let start = Instant::now();
            shell.send("\t");
            shell.output.find(offset, found);
            let time = since(start);
            shell.send("\x15");
            time
        };
        let times = pair(21, tab, || wall_time(listing.clone(), "parser.rs"));
        let name = format!("`@` completion in 50,000 files, matching {kind}");
        row(&name, "`git ls-files`", times, "ms", Target::Times(2.0));
    }
}
