//! Taking an answer, its code or the whole conversation out of the shell.

use super::{Command, misuse, path_argument, split};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::session::frontend::confirm;
use crate::term::clipboard::Copied;
use crate::term::style::code_blocks;
use crate::{files, text};

pub const COMMANDS: &[Command] = &[
    Command {
        name: "copy",
        aliases: &[],
        arguments: "[code [N] | all]",
        about: "Copy the last answer, one of its code blocks, or the conversation",
        complete: |typed| typed.first(&["code", "all"]),
        run: |shell, part| Box::pin(async move { copy(shell, part) }),
    },
    Command {
        name: "save",
        aliases: &[],
        arguments: "[last | code [N]] FILE",
        about: "Write the conversation as Markdown, or the last answer, or its code",
        complete: |typed| typed.paths(),
        run: |shell, arguments| Box::pin(save(shell, arguments)),
    },
];

/// What the part is called, and its text. With no number, `code` is the last block.
fn select(shell: &Shell, part: &str, number: Option<usize>) -> Result<(String, String)> {
    let conversation = &shell.session.conversation;
    if conversation.last_answer.is_empty() && (part != "all" || conversation.turn_count == 0) {
        return Err(
            Error::usage(Code::NothingYet, "there is no answer yet").hint("send a prompt first")
        );
    }
    match part {
        "all" => Ok(("the conversation".to_owned(), shell.session.export()?)),
        "code" => {
            let blocks = code_blocks(&conversation.last_answer);
            let number = number.unwrap_or(blocks.len());
            let missing = || {
                Error::usage(
                    Code::NoSuchBlock,
                    format!("the last answer has {}", text::count(blocks.len(), "code block")),
                )
                .hint("blocks count from 1; /copy takes the whole answer")
            };
            let block = number.checked_sub(1).and_then(|at| blocks.get(at)).ok_or_else(missing)?;
            Ok((format!("code block {number} of {}", blocks.len()), block.clone()))
        }
        _ => Ok(("the last answer".to_owned(), conversation.last_answer.clone())),
    }
}

fn copy(shell: &mut Shell, arguments: &str) -> Result<()> {
    let (name, content) = match split(arguments) {
        (part @ ("" | "last" | "all" | "code"), "") => select(shell, part, None)?,
        ("code", number) => {
            select(shell, "code", Some(number.parse().map_err(|_| misuse("copy", arguments))?))?
        }
        _ => return Err(misuse("copy", arguments)),
    };
    // With its last newline, a pasted command would run at once.
    match shell.console.copy(content.trim_end_matches('\n'))? {
        Copied::ToClipboard => shell.console.print(&format!("Copied {name}.")),
        Copied::SentToTerminal => shell.console.print(&format!("Sent {name} to the terminal's clipboard. If it does not paste, allow OSC 52 there, or use /save.")),
    }
}

async fn save(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let (part, number, file) = match split(arguments) {
        ("", _) => return Err(misuse("save", "")),
        (part @ ("last" | "all" | "code"), rest) if !rest.is_empty() => match split(rest) {
            (number, file)
                if part == "code" && !file.is_empty() && number.parse::<usize>().is_ok() =>
            {
                (part, number.parse().ok(), file)
            }
            _ => (part, None, rest),
        },
        _ => ("all", None, arguments),
    };
    let (name, content) = select(shell, part, number)?;
    let path = path_argument(shell.session.config(), file);
    if path.is_file()
        && confirm(shell.console, &format!("{file} exists, and would be replaced.")).await?
            != Some(true)
    {
        return Err(Error::usage(Code::FileExists, format!("{file} exists, and is left as it is"))
            .hint("choose another name"));
    }
    files::write_for_user(
        &path,
        format!("{}\n", text::clean(&content).trim_end_matches('\n')).as_bytes(),
    )?;
    shell.console.print(&format!("Saved {name} to {file}."))
}
