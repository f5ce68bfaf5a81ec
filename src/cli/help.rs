//! The page that `codexa --help` prints. clap cannot group commands by itself.

use clap::{Arg, ArgAction, Command};

const GROUPS: [(&str, &[&str]); 7] = [
    ("Ask an agent", &["exec", "plan", "review", "discuss"]),
    (
        "Work until your checks pass",
        &["run", "resume", "verify", "runs", "status", "events", "attach", "cancel"],
    ),
    ("Work side by side, with `run --isolate`", &["jobs", "apply", "discard"]),
    (
        "See and undo changes",
        &["diff", "undo", "redo", "rewind", "bisect", "checkpoint", "checkpoints"],
    ),
    ("Keep what was learnt", &["sessions", "memory", "skill"]),
    ("From inside an agent", &["setup", "check", "claim"]),
    ("Set up", &["doctor", "inspect", "models", "config", "update", "completions"]),
];

/// Each is a command line and what it does.
pub const EXAMPLES: [(&str, &str); 6] = [
    ("codexa", "Open the shell; /help lists its commands"),
    ("codexa --continue --provider claude", "Go on with the last conversation, on another agent"),
    ("git diff | codexa exec --quiet \"explain this\"", "Run one turn, and print only the answer"),
    (
        "codexa run --verify \"cargo test\" \"fix the parser\"",
        "Repair the work until the check passes",
    ),
    ("codexa undo", "Take back the last turn's changes"),
    ("codexa doctor", "See which agents are ready, and what to fix"),
];

pub fn page(definition: Command) -> String {
    let mut commands = String::new();
    for (heading, names) in GROUPS {
        commands += &format!("{heading}:\n");
        for command in names.iter().filter_map(|name| definition.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            commands += &format!("  {:<13}{about}\n", command.get_name());
        }
        commands.push('\n');
    }
    let examples: String =
        EXAMPLES.iter().map(|(line, about)| format!("\n  # {about}\n  {line}")).collect();
    let template = format!(
        "{{about}}\n\nUsage: {{usage}}\n       codexa COMMAND [--help]\n\n{commands}{{all-args}}\n\nExamples:{examples}"
    );
    let unlisted = definition.mut_subcommands(|command| command.hide(true));
    // clap's own flag would promise a longer page.
    let help = Arg::new("help").short('h').long("help").action(ArgAction::Help).help("Print help");
    unlisted
        .disable_help_flag(true)
        .arg(help.help_heading("Everywhere"))
        .help_template(template)
        .render_help()
        .to_string()
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        let definition = Cli::command();
        let listed = definition.get_subcommands().filter(|command| !command.is_hide_set());
        let mut names: Vec<&str> = listed.map(Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        names.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, names);
    }

    #[test]
    fn every_example_parses() {
        for (line, _) in EXAMPLES {
            let words = shlex::split(&line[line.find("codexa").unwrap()..]).unwrap();
            assert!(Cli::try_parse_from(words).is_ok(), "{line}");
        }
    }
}
