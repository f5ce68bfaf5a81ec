//! `/copy`.

use super::{SlashCommand, misuse, split};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::clipboard::Copied;
use crate::term::style::code_blocks;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "copy",
    aliases: &[],
    arguments: "[code [N] | all]",
    about: "Copy the last answer, one of its code blocks, or the conversation",
    complete: |typed| typed.first(&["code", "all"]),
    run: |shell, part| Box::pin(async move { copy(shell, part) }),
};

/// What the part is called, and its text. With no number, `code` is the last block.
pub(super) fn select(shell: &Shell, part: &str, number: Option<usize>) -> Result<(String, String)> {
    let conversation = shell.session.conversation();
    if conversation.last_answer.is_empty() && (part != "all" || conversation.turn_count == 0) {
        return Err(
            Error::usage(Code::NothingYet, "there is no answer yet").hint("send a prompt first")
        );
    }
    match part {
        "all" => Ok(("the conversation".to_owned(), shell.session.recorder().export()?)),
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
        Copied::ToClipboard => shell.console.out.print(&format!("Copied {name}.")),
        Copied::SentToTerminal => shell.console.out.print(&format!("Sent {name} to the terminal's clipboard. If it does not paste, allow OSC 52 there, or use /save.")),
    }
}
