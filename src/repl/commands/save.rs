//! `/save`.

use super::copy::{CopyScope, select};
use super::{DuringTurn, SlashCommand, misuse, path_argument, split};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::session::frontend::confirm;
use crate::{files, text};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "save",
    aliases: &[],
    arguments: "[last | code [N]] FILE",
    about: "Write the conversation as Markdown, or the last answer, or its code",
    complete: |typed| typed.paths(),
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(save(shell, arguments)),
};

async fn save(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let (part, file) = match split(arguments) {
        ("", _) => return Err(misuse("save", "")),
        (_, "") => (CopyScope::Conversation, arguments),
        ("all", file) => (CopyScope::Conversation, file),
        ("last", file) => (CopyScope::LastAnswer, file),
        ("code", rest) => {
            let (number, file) = split(rest);
            match number.parse() {
                Ok(number) if !file.is_empty() => (CopyScope::Code(Some(number)), file),
                _ => (CopyScope::Code(None), rest),
            }
        }
        _ => (CopyScope::Conversation, arguments),
    };
    write(shell, part, file).await
}

pub(super) async fn write(shell: &mut Shell<'_>, part: CopyScope, file: &str) -> Result<()> {
    let (name, content) = select(shell, part)?;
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
    shell.console.out.print(&format!("Saved {name} to {file}."))
}
