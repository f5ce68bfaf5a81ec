//! `/config`.

use super::{DuringTurn, SlashCommand, misuse, parse_args, split};
use crate::config::{Listing, trust};
use crate::error::Result;
use crate::repl::Shell;
use crate::repl::args::TrustArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "config",
    aliases: &[],
    arguments: "[trust [on | off | status]]",
    about: "Show each config value and where it comes from, or trust this project's files",
    complete: |typed| {
        if typed.before == ["trust"] {
            ["on", "off", "status"].map(str::to_owned).into()
        } else {
            typed.first(&["status", "trust"])
        }
    },
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(async move { config(shell, arguments) }),
};

fn config(shell: &mut Shell, arguments: &str) -> Result<()> {
    let args: TrustArgs = match split(&arguments.to_lowercase()) {
        ("" | "status" | "show", "") => {
            let listing = Listing::of(shell.session.config(), shell.session.provider());
            return shell.console.out.print(&listing.to_string());
        }
        ("trust", change) => parse_args("config", change)?,
        _ => return Err(misuse("config", arguments)),
    };
    if let Some(wanted) = args.wanted() {
        shell.change_config(|config| {
            trust::set(&config.paths, &config.project_root, wanted)?;
            config.reload()
        })?;
        // An agent reads the project's files only when it starts.
        shell.session.end_agent();
    }
    let config = shell.session.config();
    shell.console.out.print(&trust::describe(&config.project_root, config.trusted))
}
