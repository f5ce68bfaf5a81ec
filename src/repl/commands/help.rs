//! `/help`.

use super::{SlashCommand, misuse};
use crate::error::Result;
use crate::repl::Shell;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "help",
    aliases: &[],
    arguments: "[COMMAND]",
    about: "List the commands and keys",
    complete: |_| super::all().map(|command| command.name.to_owned()).collect(),
    run: |shell, name| Box::pin(async move { help(shell, name) }),
};

const KEYS: &str = "\
!COMMAND runs a command. !!COMMAND also gives its output to the next prompt.
@PATH completes with Tab, and attaches the file if it is an image.
Esc or Ctrl-C stops a turn. What you type meanwhile is kept, and Enter queues it.
Alt-Enter, Ctrl-J or a final \\ starts another line. Ctrl-G opens $EDITOR.
Ctrl-R searches the history. Shift-Tab cycles the mode. Ctrl-O picks a model.";

fn help(shell: &mut Shell, name: &str) -> Result<()> {
    if !name.is_empty() {
        let command =
            super::find(name.trim_start_matches('/')).ok_or_else(|| misuse("help", name))?;
        return shell.console.out.print(&format!("{}\n  {}", command.usage(), command.about));
    }
    let console = &mut *shell.console;
    for (group, commands) in super::GROUPS {
        console.out.print_styled(&console.out.paint(Role::Heading, group))?;
        for command in *commands {
            let usage = command.usage();
            // A long usage gets a line of its own.
            let gap = if usage.len() <= 28 {
                " ".repeat(30 - usage.len())
            } else {
                format!("\n{:32}", "")
            };
            console.out.print_styled(&format!(
                "  {}{gap}{}",
                console.out.paint(Role::Accent, &usage),
                command.about
            ))?;
        }
    }
    console.out.print(&format!("\n{KEYS}"))
}
