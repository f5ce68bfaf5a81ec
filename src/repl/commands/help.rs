//! `/help`.

use unicode_width::UnicodeWidthStr;

use super::{DuringTurn, SlashCommand, at_once, misuse};
use crate::error::Result;
use crate::harness::commands::{Catalog, Listed};
use crate::repl::{Shell, View};
use crate::session::Access;
use crate::term::style::{Role, shorten};
use crate::term::{Printer, one_line};
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "help",
    aliases: &[],
    arguments: "[all | COMMAND]",
    about: "List the main commands and keys, or all of them",
    complete: |_| {
        super::all().map(|command| command.name).chain([ALL]).map(str::to_owned).collect()
    },
    during_turn: DuringTurn::Shows(|view, topic| {
        at_once(move |out| print_help(out, &view, &Catalog::load(&view.setup), &topic))
    }),
    run: |shell, topic| Box::pin(help(shell, topic)),
};

const ALL: &str = "all";
const USAGE_WIDTH: usize = 30;
/// Each with what a narrow terminal says of it.
const MAIN: [(&str, &str); 14] = [
    ("provider", "Switch to another agent"),
    ("model", "Choose the model"),
    ("mode", "Choose what runs unasked"),
    ("plan", "Plan a task first"),
    ("diff", "Show the last changes"),
    ("undo", "Undo the last changes"),
    ("rewind", "Take back whole turns"),
    ("verify", "Run a check, fix failures"),
    ("review", "Review the changes"),
    ("commit", "Commit the session's work"),
    ("resume", "Go on with another session"),
    ("clear", "Start a new session"),
    ("compact", "Free context"),
    ("status", "Show the settings"),
];
/// Two of these share a row, where there is room.
const MAIN_KEYS: [&str; 6] = [
    "@ and Tab find a file.",
    "!COMMAND runs it in your shell.",
    "Esc stops a turn.",
    "Enter in a turn queues the input.",
    "Shift-Enter or Ctrl-J adds a line.",
    "/help all lists everything.",
];
const KEYS: &str = "\
!COMMAND runs a command. !!COMMAND also gives its output to the next prompt.
@ and Tab find a file. An image is attached, also when you drop it in.
Esc or Ctrl-C stops a turn. In a turn, Enter queues and Up takes back.
Shift-Enter, Alt-Enter, Ctrl-J or a final \\ starts another line.
Ctrl-G opens $EDITOR. Ctrl-R searches the history. Ctrl-Z suspends.
Shift-Tab cycles the mode. Ctrl-O picks a model.";

async fn help(shell: &mut Shell<'_>, topic: &str) -> Result<()> {
    let catalog = shell.catalog();
    let may_be_the_agents = !topic.is_empty() && !super::is_ours(topic.trim_start_matches('/'));
    let mut view = View::of(shell).await;
    if may_be_the_agents && view.announced.get().is_none() {
        view.announced =
            shell.session.agent_commands(Access::AsConfigured, shell.console).await?.into();
    }
    print_help(&mut shell.console.out, &view, &catalog, topic)
}

fn print_help(out: &mut Printer, view: &View, catalog: &Catalog, topic: &str) -> Result<()> {
    let provider = &view.setup.provider.name;
    let listed = catalog.list(&view.announced.get().unwrap_or_default(), provider, super::is_ours);
    let wanted = topic.trim_start_matches('/');
    if let Some(command) = super::find(wanted) {
        let also: String = hidden_by(wanted, &listed).map(|line| format!("\n  {line}")).collect();
        return out.print(&format!("{}\n  {}{also}", command.usage(), command.about));
    }
    match topic {
        "" => print_main(out, &listed, catalog.untrusted()),
        ALL => print_all(out, &listed, provider, catalog.untrusted()),
        _ => {
            let command = listed
                .iter()
                .find(|one| one.name == wanted)
                .ok_or_else(|| misuse("help", topic))?;
            let source = match &command.file {
                Some(file) => super::context::short_path(&view.setup.config, file),
                None => provider.clone(),
            };
            out.print(&format!("{}\n  {}\n  From {source}.", usage(command), command.about))
        }
    }
}

/// Says how to reach each of the user's own commands that has the name of ours.
pub fn hidden_by(name: &str, listed: &[Listed]) -> impl Iterator<Item = String> {
    let ending = format!(":{name}");
    let hidden = listed.iter().filter(move |one| one.file.is_some() && one.name.ends_with(&ending));
    hidden.map(|one| format!("Your own is /{}.", one.name))
}

fn usage(command: &Listed) -> String {
    format!("/{} {}", command.name, command.hint).trim_end().to_owned()
}

/// With the prompts above and below, it fits 24 rows at 40 columns too.
fn print_main(out: &mut Printer, listed: &[Listed], untrusted: usize) -> Result<()> {
    let room = if out.width() == 0 { usize::MAX } else { out.width() - 1 };
    for (name, short) in MAIN {
        let about = super::find(name).map(|command| command.about);
        let name = format!("/{name:<10}");
        let room = room.saturating_sub(name.len());
        let about = shorten(about.filter(|about| about.len() <= room).unwrap_or(short), room);
        out.print_styled(&format!("{}{about}", out.paint(Role::Accent, &name)))?;
    }
    let own = listed.iter().filter(|command| command.file.is_some());
    let own: String = own.map(|command| format!(" /{}", command.name)).collect();
    if !own.is_empty() {
        out.print(&one_line(&format!("Your commands and skills:{own}"), room.min(200)))?;
    }
    if untrusted > 0 {
        out.print(&shorten(&trust_hint(untrusted), room))?;
    }
    for keys in MAIN_KEYS.chunks(if room >= 72 { 2 } else { 1 }) {
        let row: String = keys.iter().map(|key| format!("{key:<37}")).collect();
        out.print_styled(&out.paint(Role::Muted, row.trim_end()))?;
    }
    Ok(())
}

fn trust_hint(untrusted: usize) -> String {
    format!("/config trust on adds {} of this project.", text::count(untrusted, "command"))
}

fn print_all(out: &mut Printer, listed: &[Listed], provider: &str, untrusted: usize) -> Result<()> {
    for (group, commands) in super::GROUPS {
        let rows = commands.iter().map(|command| (command.usage(), command.about.to_owned()));
        print_group(out, group, rows.collect())?;
    }
    let rows = |has_file: bool| {
        let group = listed.iter().filter(|command| command.file.is_some() == has_file);
        group.map(|command| (one_line(&usage(command), 70), one_line(&command.about, 90))).collect()
    };
    print_group(out, "Your commands and skills", rows(true))?;
    print_group(out, &format!("From {provider}"), rows(false))?;
    if untrusted > 0 {
        out.print(&format!("\n{}", trust_hint(untrusted)))?;
    }
    out.print(&format!("\n{}", out.wrapped(KEYS, 0).join("\n")))
}

/// Each row is a usage and what it does.
fn print_group(out: &mut Printer, heading: &str, rows: Vec<(String, String)>) -> Result<()> {
    if !rows.is_empty() {
        out.print_styled(&out.paint(Role::Heading, heading))?;
    }
    let is_narrow = (1..2 * USAGE_WIDTH + 10).contains(&out.width());
    let indent = if is_narrow { 6 } else { 2 + USAGE_WIDTH };
    let next_row = format!("\n{:indent$}", "");
    for (usage, about) in rows {
        // A long usage gets a line of its own.
        let gap = match indent.checked_sub(2 + usage.width()) {
            Some(spare @ 2..) => " ".repeat(spare),
            _ => next_row.clone(),
        };
        let usage = out.paint(Role::Accent, &out.wrapped(&usage, 4).join("\n    "));
        let about = out.wrapped(&about, indent).join(&next_row);
        out.print_styled(format!("  {usage}{gap}{about}").trim_end())?;
    }
    Ok(())
}
