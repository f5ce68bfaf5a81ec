//! `/retry`.

use super::provider::{provider_names, switch};
use super::rewind::steps_so_far;
use super::undo::restore;
use super::{DuringTurn, SlashCommand, parse_args};
use crate::agent::locate;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::harness::commands;
use crate::harness::undo::{self, Confirm, Restorer};
use crate::repl::Shell;
use crate::repl::args::{ConfirmArgs, FilesArgs};
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "retry",
    aliases: &[],
    arguments: "[PROVIDER] [--keep-files] [--skip PATH] [--yes]",
    about: "Rewind one turn and send its prompt again, to another provider if named",
    complete: provider_names,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(retry(shell, typed)),
};

#[derive(clap::Args)]
struct RetryArgs {
    provider: Option<String>,
    #[command(flatten)]
    files: FilesArgs,
    #[command(flatten)]
    confirm: ConfirmArgs,
}

async fn retry(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: RetryArgs = parse_args("retry", typed)?;
    let config = shell.session.config();
    undo::writable_store(config)?;
    let provider = args.provider.as_deref().map(|name| config.provider(name)).transpose()?;
    let files = args.files.choice(config)?;
    let steps = steps_so_far(shell)?;
    let Some(last) = steps.last() else {
        return Err(Error::failed(Code::NothingYet, "this session has no turn to retry")
            .hint("send a prompt first"));
    };
    if let Some(missing) = provider
        .as_ref()
        .filter(|one| one.plugin != Plugin::Local && !locate::seems_installed(config, one))
    {
        // It fails, and says how to install it, before anything is rewound.
        switch(shell, missing.clone()).await?;
    }
    let confirm = match args.confirm.choice() {
        Confirm::Ask => Confirm::AskForFiles,
        confirm => confirm,
    };
    let session = shell.session.id().to_owned();
    if !restore(shell, confirm, async |restorer: Restorer| {
        restorer.rewind(&session, &steps, 1, files).await
    })
    .await?
    {
        return Ok(());
    }
    if let Some(provider) = provider {
        switch(shell, provider).await.map_err(|error| {
            let first = error.hint.clone().map(|hint| hint + "; ").unwrap_or_default();
            error.hint(format!("{first}/redo brings the turn back"))
        })?;
    }
    for (label, text) in &last.context {
        shell.session.add_context(label, text)?;
    }
    shell.console.out.labelled(Role::Info, "retry", &last.title());
    let is_users =
        |typed: &&String| commands::split(typed).is_some_and(|(name, _)| !super::is_ours(name));
    if let Some(typed) = last.command.as_ref().filter(is_users) {
        match shell.users_command(typed).await? {
            Some(request) => return shell.submit(request).await,
            None => shell
                .console
                .out
                .warn("this provider has no such command, so its model gets the text"),
        }
    }
    shell.prompt(&last.prompt).await
}
