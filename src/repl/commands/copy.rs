//! `/copy`.

use super::{DuringTurn, SlashCommand, misuse, split};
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
    during_turn: DuringTurn::Waits,
    run: |shell, part| Box::pin(copy(shell, part)),
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CopyScope {
    Conversation,
    LastAnswer,
    /// A code block of the last answer, counted from 1. `None` is the last block.
    Code(Option<usize>),
}

/// Returns the part's name for a message, and its text.
pub(super) fn select(shell: &Shell, part: CopyScope) -> Result<(String, String)> {
    let conversation = shell.session.conversation();
    if conversation.last_answer.is_empty()
        && (part != CopyScope::Conversation || conversation.turn_count == 0)
    {
        return Err(
            Error::usage(Code::NothingYet, "there is no answer yet").hint("send a prompt first")
        );
    }
    match part {
        CopyScope::Conversation => Ok((
            "the conversation".to_owned(),
            shell.session.recorder().export(shell.session.config())?,
        )),
        CopyScope::LastAnswer => {
            Ok(("the last answer".to_owned(), text::mask_known(&conversation.last_answer)))
        }
        CopyScope::Code(number) => {
            let blocks = code_blocks(&conversation.last_answer);
            let number = number.unwrap_or(blocks.len());
            let Some(block) = number.checked_sub(1).and_then(|at| blocks.get(at)) else {
                let count = text::count(blocks.len(), "code block");
                return Err(Error::usage(
                    Code::NoSuchBlock,
                    format!("the last answer has {count}"),
                )
                .hint("blocks count from 1; /copy takes the whole answer"));
            };
            Ok((format!("code block {number} of {}", blocks.len()), text::mask_known(block)))
        }
    }
}

async fn copy(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let part = match split(arguments) {
        ("" | "last", "") => CopyScope::LastAnswer,
        ("all", "") => CopyScope::Conversation,
        ("code", "") => CopyScope::Code(None),
        ("code", number) => {
            CopyScope::Code(Some(number.parse().map_err(|_| misuse("copy", arguments))?))
        }
        _ => return Err(misuse("copy", arguments)),
    };
    let (name, content) = select(shell, part)?;
    // With its last newline, a pasted command would run at once.
    match shell.console.copy(content.trim_end_matches('\n')).await? {
        Copied::ToClipboard => shell.console.out.print(&format!("Copied {name}.")),
        Copied::ToTmux => shell.console.out.print(&format!(
            "Copied {name} to tmux's buffer, which passes it on to your terminal's clipboard."
        )),
        Copied::SentToMultiplexer => shell.console.out.print(&format!(
            "Sent {name} to the terminal's clipboard. \
             tmux takes it only with `set -g set-clipboard on`; /save writes a file."
        )),
        Copied::SentToTerminal => shell.console.out.print(&format!(
            "Sent {name} to the terminal's clipboard. \
             If it does not paste, allow OSC 52 there, or use /save."
        )),
    }
}
