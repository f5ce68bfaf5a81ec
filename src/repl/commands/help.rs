//! `/help`.

use unicode_width::UnicodeWidthStr;

use super::{SlashCommand, misuse};
use crate::error::Result;
use crate::harness::commands::Listed;
use crate::repl::Shell;
use crate::session::Access;
use crate::term::style::Role;
use crate::term::{Console, one_line};
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "help",
    aliases: &[],
    arguments: "[COMMAND]",
    about: "List the commands and keys",
    complete: |_| super::all().map(|command| command.name.to_owned()).collect(),
    run: |shell, name| Box::pin(help(shell, name)),
};

const USAGE_WIDTH: usize = 30;
const KEYS: &str = "\
!COMMAND runs a command. !!COMMAND also gives its output to the next prompt.
@PATH completes with Tab, and attaches the file if it is an image.
Esc or Ctrl-C stops a turn. What you type meanwhile is kept, and Enter queues it.
Alt-Enter, Ctrl-J or a final \\ starts another line. Ctrl-G opens $EDITOR.
Ctrl-R searches the history. Shift-Tab cycles the mode. Ctrl-O picks a model.";

async fn help(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let wanted = name.trim_start_matches('/');
    if let Some(command) = super::find(wanted) {
        let theirs = shell.catalog().list(&[], "", super::is_ours);
        let hidden = theirs.iter().filter(|one| one.name.ends_with(&format!(":{wanted}")));
        let also: String = hidden.map(|one| format!("\n  Your own is /{}.", one.name)).collect();
        return shell.console.out.print(&format!("{}\n  {}{also}", command.usage(), command.about));
    }
    if name.is_empty() {
        for (group, commands) in super::GROUPS {
            let rows = commands.iter().map(|command| (command.usage(), command.about.to_owned()));
            print_group(shell.console, group, rows.collect())?;
        }
    }
    let catalog = shell.catalog();
    let announced = match shell.session.announced().await.get() {
        Some(known) => known,
        None => shell.session.agent_commands(Access::AsConfigured, shell.console).await?,
    };
    let provider = shell.session.provider().name.clone();
    let listed = catalog.list(&announced, &provider, super::is_ours);
    let usage =
        |command: &Listed| format!("/{} {}", command.name, command.hint).trim_end().to_owned();
    if !name.is_empty() {
        let command =
            listed.iter().find(|one| one.name == wanted).ok_or_else(|| misuse("help", name))?;
        let source = match &command.file {
            Some(file) => super::context::short_path(shell.session.config(), file),
            None => provider,
        };
        return shell.console.out.print(&format!(
            "{}\n  {}\n  From {source}.",
            usage(command),
            command.about
        ));
    }
    let room = shell.console.out.width().saturating_sub(USAGE_WIDTH + 3).max(45);
    let rows = |has_file: bool| {
        let group = listed.iter().filter(|command| command.file.is_some() == has_file);
        group
            .map(|command| (one_line(&usage(command), 70), one_line(&command.about, room)))
            .collect()
    };
    print_group(shell.console, "Your commands and skills", rows(true))?;
    print_group(shell.console, &format!("From {provider}"), rows(false))?;
    if catalog.untrusted() > 0 {
        let more = text::count(catalog.untrusted(), "command");
        shell.console.out.print(&format!(
            "\nThis project has {more} for you once you trust it: /config trust on"
        ))?;
    }
    shell.console.out.print(&format!("\n{KEYS}"))
}

/// Each row is a usage and what it does.
fn print_group(console: &mut Console, heading: &str, rows: Vec<(String, String)>) -> Result<()> {
    if !rows.is_empty() {
        console.out.print_styled(&console.out.paint(Role::Heading, heading))?;
    }
    for (usage, about) in rows {
        // A long usage gets a line of its own.
        let gap = match USAGE_WIDTH.checked_sub(usage.width()) {
            Some(spare @ 2..) => " ".repeat(spare),
            _ => format!("\n  {:USAGE_WIDTH$}", ""),
        };
        let usage = console.out.paint(Role::Accent, &usage);
        console.out.print_styled(format!("  {usage}{gap}{}", text::clean(&about)).trim_end())?;
    }
    Ok(())
}
