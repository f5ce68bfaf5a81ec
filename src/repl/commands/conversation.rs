//! The conversation itself: starting, resuming, steering and saving it.

use super::{Command, GROUPS, Typed, find, misuse, nothing};
use crate::error::{Code, Error, Result};
use crate::repl::{Shell, banner};
use crate::session::Session;
use crate::store::sessions::Sessions;
use crate::term::style::Role;

const LISTED_SESSIONS: usize = 20;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "help",
        aliases: &[],
        arguments: "[COMMAND]",
        about: "List the commands and keys",
        complete: |_| super::all().map(|command| command.name.to_owned()).collect(),
        run: |shell, name| Box::pin(async move { help(shell, name) }),
    },
    Command {
        name: "exit",
        aliases: &["quit"],
        arguments: "",
        about: "Leave; the conversation is saved",
        complete: nothing,
        run: |shell, _| {
            shell.leaving = true;
            Box::pin(async { Ok(()) })
        },
    },
    Command {
        name: "clear",
        aliases: &["new"],
        arguments: "",
        about: "Start a new conversation; the old one stays resumable",
        complete: nothing,
        run: |shell, _| Box::pin(async { clear(shell) }),
    },
    Command {
        name: "resume",
        aliases: &[],
        arguments: "[ID]",
        about: "Go on with a stored conversation",
        complete: |typed: &Typed| Sessions::new(&typed.config.paths).ids(None, LISTED_SESSIONS),
        run: |shell, id| Box::pin(resume(shell, id)),
    },
    Command {
        name: "steer",
        aliases: &[],
        arguments: "TEXT",
        about: "Add to the running turn at once",
        complete: nothing,
        run: |shell, text| Box::pin(steer(shell, text)),
    },
    Command {
        name: "edit",
        aliases: &["editor"],
        arguments: "[TEXT]",
        about: "Write the prompt in $EDITOR",
        complete: nothing,
        run: |shell, text| Box::pin(edit(shell, text)),
    },
    Command {
        name: "compact",
        aliases: &[],
        arguments: "",
        about: "Shorten what the agent carries",
        complete: nothing,
        run: |shell, _| Box::pin(shell.session.compact(shell.console)),
    },
];

const KEYS: &str = "\
!COMMAND runs a command. !!COMMAND also gives its output to the next prompt.
@PATH completes with Tab, and attaches the file if it is an image.
Esc or Ctrl-C stops a turn. What you type meanwhile is kept, and Enter queues it.
Alt-Enter, Ctrl-J or a final \\ starts another line. Ctrl-G opens $EDITOR.
Ctrl-R searches the history. Shift-Tab cycles the mode. Ctrl-O picks a model.";

fn help(shell: &mut Shell, name: &str) -> Result<()> {
    if !name.is_empty() {
        let command = find(name.trim_start_matches('/')).ok_or_else(|| misuse("help", name))?;
        return shell.console.print(&format!("{}\n  {}", command.usage(), command.about));
    }
    let console = &mut *shell.console;
    for (group, commands) in GROUPS {
        console.print_styled(&console.paint(Role::Heading, group))?;
        for command in *commands {
            let usage = command.usage();
            let gap = 30_usize
                .checked_sub(usage.len() + 2)
                .map_or(format!("\n{:32}", ""), |room| " ".repeat(room + 2));
            console.print_styled(&format!(
                "  {}{gap}{}",
                console.paint(Role::Accent, &usage),
                command.about
            ))?;
        }
    }
    console.print(&format!("\n{KEYS}"))
}

fn clear(shell: &mut Shell) -> Result<()> {
    let old = shell
        .session
        .folder()
        .map(|_| format!(" /resume {} brings the last one back.", shell.session.id()));
    shell.start_anew()?;
    shell.console.print(&format!("New conversation.{}", old.unwrap_or_default()))
}

async fn resume(shell: &mut Shell<'_>, id: &str) -> Result<()> {
    let store = Sessions::new(&shell.session.config().paths);
    let id = if id.is_empty() {
        let mut stored = store.list(None, LISTED_SESSIONS + 1);
        stored.retain(|summary| summary.id != shell.session.id());
        if stored.is_empty() {
            return shell.console.print("There is no other conversation in this folder.");
        }
        let options: Vec<_> = stored
            .iter()
            .map(|summary| {
                (summary.id.clone(), shell.console.paint(Role::Muted, &summary.describe()))
            })
            .collect();
        let Some(picked) = shell.console.pick("session", &options).await? else { return Ok(()) };
        stored.swap_remove(picked).id
    } else {
        store.find(Some(id))?
    };
    if id != shell.session.id() {
        let mut config = crate::config::Config::clone(shell.session.config());
        config.unset(crate::config::keys::PROVIDER);
        shell.replace_session(Session::resume(config, &id)?);
    }
    shell.console.print(&banner::recap(shell))?;
    shell.session.sandbox_warning().into_iter().for_each(|warning| shell.console.warn(warning));
    Ok(())
}

async fn steer(shell: &mut Shell<'_>, text: &str) -> Result<()> {
    if text.is_empty() {
        return Err(misuse("steer", text));
    }
    shell.console.print("No turn is running, so this goes as a prompt.")?;
    shell.prompt(text).await
}

async fn edit(shell: &mut Shell<'_>, text: &str) -> Result<()> {
    if !shell.console.is_interactive() {
        return Err(Error::usage(Code::NoTerminal, "/edit needs a terminal")
            .hint("put the prompt in the script"));
    }
    let draft = if text.is_empty() { shell.console.take_draft() } else { text.to_owned() };
    let prompt =
        shell.console.edit(&draft).await.inspect_err(|_| shell.console.set_draft(draft.clone()))?;
    if prompt.trim().is_empty() {
        return shell.console.print("The text is empty, so nothing was sent.");
    }
    shell.console.tell(Role::Prompt, prompt.trim_end());
    shell.console.remember(prompt.trim_end());
    shell.prompt(prompt.trim_end()).await
}
