//! `/memory`.

use super::{DuringTurn, SlashCommand, context, misuse, path_argument, remember, split};
use crate::error::{Code, Error, Result};
use crate::harness::memory;
use crate::repl::Shell;
use crate::store::memory::Entry;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "memory",
    aliases: &[],
    arguments: "[add TEXT | search WORDS | forget ID | edit [FILE]]",
    about: "List what is remembered here, or edit an instruction file",
    complete: |typed| match typed.before {
        ["edit"] => typed.paths(),
        _ => typed.first(&["add", "search", "forget", "edit"]),
    },
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(run(shell, typed)),
};

const LISTED: usize = 20;

async fn run(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let paths = &shell.session.config().paths;
    let shown = match split(typed) {
        ("" | "list", "") => {
            let mut entries = memory::list(paths, LISTED + 1)?;
            let more =
                if entries.len() > LISTED { "\n/memory search finds older ones." } else { "" };
            entries.truncate(LISTED);
            format!(
                "{}{more}\nInstruction files: {}. /memory edit opens one.",
                listing(
                    &entries,
                    "Nothing is remembered in this folder yet; /memory add TEXT saves a fact."
                ),
                context::summary(&shell.session.route().setup())
            )
        }
        ("add", text) => return (remember::COMMAND.run)(shell, text).await,
        ("search", words) if !words.is_empty() => {
            listing(&memory::search(paths, words, LISTED)?, "No entry matches.")
        }
        ("forget", id) => {
            let id = id.parse().map_err(|_| misuse("memory", typed))?;
            format!("Forgot {}", listing(&memory::forget(paths, &[id])?, ""))
        }
        ("edit", file) => return edit(shell, file).await,
        _ => return Err(misuse("memory", typed)),
    };
    shell.console.out.print(&shown)
}

fn listing(entries: &[Entry], none: &str) -> String {
    text::lines_or(entries.iter().map(Entry::to_string), none)
}

async fn edit(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    if !shell.console.is_interactive() {
        return Err(Error::usage(Code::NoTerminal, "/memory edit needs a terminal")
            .hint("edit the file yourself; /context lists them"));
    }
    let setup = shell.session.route().setup();
    let mut files = context::reaching(&setup);
    let file = match files.len() {
        _ if !typed.is_empty() => path_argument(&setup.config, typed),
        0 => setup.config.project_root.join("AGENTS.md"),
        1 => files.remove(0),
        _ => {
            let names: Vec<_> = files
                .iter()
                .map(|file| (context::short_path(&setup.config, file), String::new()))
                .collect();
            let Some(picked) = shell.console.pick("file", &names).await? else { return Ok(()) };
            files.remove(picked)
        }
    };
    shell.console.edit_file(&file).await?;
    let name = context::short_path(&setup.config, &file);
    shell
        .console
        .out
        .print(&format!("Closed {name}. After /clear, every agent has it as it is now."))
}
