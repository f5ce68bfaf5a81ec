//! `/review`.

use clap::Args;

use super::{SlashCommand, Typed, parse_args};
use crate::config::{Config, Provider};
use crate::error::Result;
use crate::git;
use crate::harness::review::{self, NO_CHANGES};
use crate::repl::Shell;
use crate::repl::args::ReviewArgs;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "review",
    aliases: &[],
    arguments: "[PROVIDER] [--base REF | --commit REF] [FOCUS]",
    about: "Review the uncommitted changes, a branch or a commit",
    complete,
    run: |shell, arguments| Box::pin(review(shell, arguments)),
};

#[derive(Args)]
struct ShellReviewArgs {
    #[arg(long, alias = "agent")]
    provider: Option<String>,
    #[command(flatten)]
    changes: ReviewArgs,
    words: Vec<String>,
}

fn complete(typed: &Typed) -> Vec<String> {
    let providers = typed.config.providers().into_iter().map(|provider| provider.name);
    match typed.before {
        [] => providers.chain(["--base", "--commit"].map(str::to_owned)).collect(),
        [.., "--provider"] => providers.collect(),
        _ => ["--base", "--commit"].map(str::to_owned).into(),
    }
}

impl ShellReviewArgs {
    /// Takes a provider and a commit from the front of the words, where no flag gives them.
    fn take_reviewer(&mut self, config: &Config) -> Result<Option<Provider>> {
        let has_flag = |changes: &ReviewArgs| changes.base.is_some() || changes.commit.is_some();
        while let [first, rest @ ..] = &self.words[..] {
            // `/review local variables` names no provider.
            let is_alone = rest.first().is_none_or(|next| is_commit(next)) || first != "local";
            if self.provider.is_none() && is_alone && config.provider(first).is_ok() {
                self.provider = Some(self.words.remove(0));
            } else if !has_flag(&self.changes) && is_commit(first) {
                self.changes.commit = Some(self.words.remove(0));
            } else {
                break;
            }
        }
        self.provider.as_deref().map(|name| config.provider(name)).transpose()
    }
}

fn is_commit(word: &str) -> bool {
    word.starts_with("HEAD") || (word.len() >= 7 && word.chars().all(|c| c.is_ascii_hexdigit()))
}

async fn review(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let mut args: ShellReviewArgs = parse_args("review", typed)?;
    let reviewer = args.take_reviewer(shell.session.config())?;
    let changes = git::changes(&shell.session.config().project_root, args.changes.scope());
    let diff = interruptible(shell.console, changes).await??;
    review::check_diff_size(&diff)?;
    if diff.is_empty() {
        return shell.console.out.print(NO_CHANGES);
    }
    let other = reviewer.filter(|reviewer| reviewer.name != shell.session.provider().name);
    let focus = args.words.join(" ");
    shell
        .work(async |work, ui| {
            let review = match &other {
                Some(other) => review::second_opinion(work, other, &diff, &focus, ui).await?,
                None => review::review(work, &diff, &focus, ui).await?,
            };
            Ok(review.outcome())
        })
        .await;
    Ok(())
}
