//! The files that come from the code: completions, man pages and the reference tables.
//!
//! `CODEXA_REGENERATE=1 cargo test generated` rewrites them.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::roff::{Roff, bold, roman};

use super::Cli;
use super::help::EXAMPLES;
use crate::config::keys;
use crate::repl::commands::GROUPS;

const SHARED_HEADINGS: [&str; 2] = ["Everywhere", "Turns"];

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn keep_current(path: &str, content: &str) {
    let file = in_project(path);
    if std::env::var_os("CODEXA_REGENERATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
    }
    let current = fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
    assert!(
        current == content,
        "{path} is out of date; run CODEXA_REGENERATE=1 cargo test generated"
    );
}

/// The page keeps its own text above the marker.
#[track_caller]
fn keep_end_current(path: &str, generated: &str) {
    let marker = "<!-- Generated from the code from here on. -->\n";
    let page = fs::read_to_string(in_project(path)).unwrap().replace("\r\n", "\n");
    keep_current(path, &format!("{}{marker}{generated}", page.split_once(marker).unwrap().0));
}

fn definition() -> Command {
    let mut definition = Cli::command();
    definition.build();
    definition
}

fn with_descendants(command: &Command) -> Vec<&Command> {
    let children = command.get_subcommands().filter(|child| !child.is_hide_set());
    std::iter::once(command).chain(children.flat_map(with_descendants)).collect()
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

fn argument_rows<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |argument: &Arg| {
        let short = argument.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
        let mut about = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let values: Vec<String> = argument
            .get_possible_values()
            .iter()
            .map(|value| value.get_name().to_owned())
            .collect();
        let takes_value = argument.get_action().takes_values();
        let defaults =
            argument.get_default_values().iter().map(|value| value.display().to_string());
        let aliases = argument
            .get_visible_aliases()
            .unwrap_or_default()
            .into_iter()
            .map(|alias| format!("--{alias}"));
        for (label, words) in
            [("values", values), ("default", defaults.collect()), ("also", aliases.collect())]
        {
            if !words.is_empty() && (takes_value || label == "also") {
                write!(about, " [{label}: {}]", words.join(", ")).unwrap();
            }
        }
        format!("| `{short}{}` | {} |\n", cell(&argument.to_string()), cell(about.trim()))
    };
    let rows: String = arguments
        .filter(|argument| !argument.is_hide_set() && argument.get_id() != "help")
        .map(row)
        .collect();
    if rows.is_empty() { rows } else { format!("\n| argument | meaning |\n|---|---|\n{rows}") }
}

#[test]
fn the_command_reference_is_current() {
    let mut page = "\n## Slash commands\n".to_owned();
    for (group, commands) in GROUPS {
        write!(page, "\n| {} | |\n|---|---|\n", group.to_lowercase()).unwrap();
        for command in *commands {
            writeln!(page, "| `{}` | {} |", cell(&command.usage()), cell(command.about)).unwrap();
        }
    }
    let definition = definition();
    for (heading, title) in
        SHARED_HEADINGS.into_iter().zip(["Flags of every command", "Turn flags"])
    {
        let arguments = definition
            .get_arguments()
            .filter(|argument| argument.get_help_heading() == Some(heading));
        write!(page, "\n## {title}\n{}", argument_rows(arguments)).unwrap();
    }
    page += "\n## Commands\n";
    let is_shared = |argument: &&Arg| {
        argument.get_help_heading().is_some_and(|heading| SHARED_HEADINGS.contains(&heading))
    };
    for command in with_descendants(&definition) {
        let takes_turn_flags = command.get_arguments().any(|argument| argument.get_id() == "yolo");
        let note = if takes_turn_flags { " It takes the [turn flags](#turn-flags)." } else { "" };
        let name = command.get_bin_name().unwrap();
        let about = command.get_about().unwrap();
        write!(
            page,
            "\n### `{name}`\n\n{about}.{note}\n{}",
            argument_rows(command.get_arguments().filter(|argument| !is_shared(argument)))
        )
        .unwrap();
    }
    keep_end_current("docs/commands.md", &page);
}

#[test]
fn the_config_reference_is_current() {
    let row = |key: &&keys::Key| {
        let default =
            if key.default.is_empty() { String::new() } else { format!("`{}`", key.default) };
        let aliases: String = key.aliases.iter().map(|alias| format!(" Also `{alias}`.")).collect();
        format!("| `{}` | {} | {default} | {}{aliases} |\n", key.name, key.allowed(), key.about)
    };
    let rows: String = keys::ALL.iter().map(row).collect();
    keep_end_current(
        "docs/config.md",
        &format!("\n## Keys\n\n| key | values | default | meaning |\n|---|---|---|---|\n{rows}"),
    );
}

#[test]
fn the_completions_are_current() {
    for (shell, file) in [
        (Shell::Bash, "codexa.bash"),
        (Shell::Zsh, "_codexa"),
        (Shell::Fish, "codexa.fish"),
        (Shell::PowerShell, "_codexa.ps1"),
    ] {
        keep_current(&format!("completions/{file}"), &super::commands::completions::script(shell));
    }
}

/// The rows of the manual's table that has this header, as plain text.
fn table_in(path: &str, header: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(in_project(path)).unwrap();
    let link = regex::Regex::new(r"\[([^\]]+)\]\([^)]*\)").unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with(header)).skip(2);
    let row = |line: &str| {
        let line = link.replace_all(line, "$1").replace('`', "");
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        (cells[1].to_owned(), cells[2].to_owned())
    };
    let rows: Vec<_> = rows.take_while(|line| line.starts_with('|')).map(row).collect();
    assert!(!rows.is_empty(), "{path} has no table that starts with {header}");
    rows
}

fn closing_sections() -> String {
    let examples = EXAMPLES.map(|(line, about)| (line.to_owned(), about.to_owned()));
    let mut page = Roff::new();
    for (heading, rows) in [
        ("EXAMPLES", examples.into()),
        ("FILES", table_in("docs/config.md", "| file |")),
        ("ENVIRONMENT", table_in("docs/config.md", "| variable |")),
        ("EXIT STATUS", table_in("docs/scripting.md", "| exit |")),
    ] {
        page.control("SH", [heading]);
        for (term, meaning) in rows {
            page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
        }
    }
    page.render()
}

#[test]
fn the_man_pages_are_current() {
    let definition = definition();
    let mut expected = Vec::new();
    for command in with_descendants(&definition) {
        let page = clap_mangen::Man::new(command.clone());
        let mut roff = Vec::new();
        page.render(&mut roff).unwrap();
        if command.get_name() == definition.get_name() {
            roff.extend(closing_sections().into_bytes());
        }
        keep_current(&format!("man/{}", page.get_filename()), &String::from_utf8(roff).unwrap());
        expected.push(page.get_filename());
    }
    for file in fs::read_dir(in_project("man")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(expected.contains(&name), "man/{name} describes no command; delete it");
    }
}
