//! A home with many of the user's own commands and conversations.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::measure::{pair, since};
use crate::report::{Target, row};
use crate::support::World;
use crate::support::pty::CTRL_D;
use crate::{aichat, launch};

pub fn launch_and_picker() {
    let mut many = world_with(1000, 0);
    for number in 0..200 {
        let text = format!(
            "---\ndescription: Command {number}\n---\n{}",
            "Do $ARGUMENTS well.\n".repeat(50)
        );
        many.write(many.home.join(format!(".claude/commands/c{number}.md")), text);
    }
    let aichat = aichat::set_up(&mut many);
    let ours = many.codexa(&[]);
    let theirs = many.command(aichat, &[]);
    let times = pair(101, || launch::to_prompt(&ours), || launch::to_prompt(&theirs));
    row(
        "Launch to prompt with 200 commands and 1,000 of the agents' sessions",
        "aichat",
        times,
        "ms",
        Target::LAUNCH,
    );

    let few = world_with(10, 0);
    let times = pair(41, || to_picker(&many), || to_picker(&few));
    row(
        "The picker on 1,000 of the agents' sessions",
        "10 sessions",
        times,
        "ms",
        Target::Times(3.0),
    );
    let crowded = world_with(10, 990);
    let times = pair(41, || to_picker(&crowded), || to_picker(&few));
    row(
        "The picker on 10, beside 990 of Codex's in other folders",
        "10 sessions",
        times,
        "ms",
        Target::Times(3.0),
    );
}

fn to_picker(world: &World) -> f64 {
    let start = Instant::now();
    let mut pty = world.codexa(&["--resume"]).pty();
    pty.wait_for_prompt();
    let time = since(start);
    assert!(pty.text().contains("10. ") && pty.text().contains("a question"), "{}", pty.text());
    pty.send(CTRL_D);
    pty.wait();
    time
}

/// Copies of one real transcript of each agent, in turn. Those of other folders are the newest.
fn world_with(here: usize, elsewhere: usize) -> World {
    let world = World::with_agents();
    world.command("codex", &["exec", "a question"]).run().success();
    world.command("claude", &["-p", "a question"]).run().success();
    let originals = [".codex/sessions", ".claude/projects"]
        .map(|folder| transcript_in(&world.home.join(folder)));
    let texts = originals.clone().map(|path| world.read(path));
    for number in 2..here + elsewhere {
        let agent = if number < here { number % 2 } else { 0 };
        let name = originals[agent].file_stem().unwrap().to_str().unwrap();
        let id = &name[name.len() - 36..];
        let new_id = format!("{number:08}{}", &id[8..]);
        let mut text = texts[agent].replace(id, &new_id);
        if number >= here {
            text = text.replace(world.workspace.to_str().unwrap(), "/elsewhere");
        }
        world.write(originals[agent].to_str().unwrap().replace(id, &new_id), text);
    }
    world
}

fn transcript_in(folder: &Path) -> PathBuf {
    let all = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    all.map(|entry| entry.unwrap().into_path())
        .find(|path| path.extension().is_some_and(|end| end == "jsonl"))
        .unwrap()
}
