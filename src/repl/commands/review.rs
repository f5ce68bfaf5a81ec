//! `/review`.

use super::{SlashCommand, parse_args};
use crate::error::Result;
use crate::git;
use crate::harness::review::{self, NO_CHANGES};
use crate::repl::Shell;
use crate::repl::args::ReviewArgs;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "review",
    aliases: &[],
    arguments: "[--base REF]",
    about: "Review the uncommitted changes, or the whole branch",
    complete: |typed| typed.first(&["--base"]),
    run: |shell, arguments| Box::pin(review(shell, arguments)),
};

async fn review(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: ReviewArgs = parse_args("review", typed)?;
    let changes = git::changes(&shell.session.config().project_root, args.base.as_deref());
    let diff = interruptible(shell.console, changes).await??;
    review::check_diff_size(&diff)?;
    if diff.is_empty() {
        return shell.console.out.print(NO_CHANGES);
    }
    shell.work(async |work, ui| Ok(review::review(work, &diff, ui).await?.outcome())).await;
    Ok(())
}
