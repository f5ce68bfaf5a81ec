//! `/review`.

use super::{DuringTurn, SlashCommand, Typed, misuse, split};
use crate::config::{Config, Plugin, Provider};
use crate::error::Result;
use crate::git::{self, Scope};
use crate::harness::review::{self, NO_CHANGES};
use crate::repl::Shell;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "review",
    aliases: &[],
    arguments: "[PROVIDER] [--base REF | --commit REF] [FOCUS]",
    about: "Review the uncommitted changes, a branch or a commit",
    complete,
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(review(shell, arguments)),
};

struct Asked<'a> {
    reviewer: Option<Provider>,
    scope: Option<Scope<'a>>,
    /// As typed.
    focus: &'a str,
}

fn complete(typed: &Typed) -> Vec<String> {
    let providers = typed.config.providers().into_iter().map(|provider| provider.name);
    match typed.before {
        [] => providers.chain(["--base", "--commit"].map(str::to_owned)).collect(),
        [.., "--provider"] => providers.collect(),
        _ => ["--base", "--commit"].map(str::to_owned).into(),
    }
}

/// Takes flags, a provider and a revision from the front of `typed`.
async fn read<'a>(typed: &'a str, config: &Config) -> Result<Asked<'a>> {
    let mut asked = Asked { reviewer: None, scope: None, focus: typed };
    loop {
        let (word, mut rest) = split(asked.focus);
        if word.starts_with("--") {
            let (flag, value) = word.split_once('=').unwrap_or_else(|| {
                let value;
                (value, rest) = split(rest);
                (word, value)
            });
            match (flag, value.trim_matches(['"', '\'']), asked.scope) {
                (_, "", _) => return Err(misuse("review", typed)),
                ("--provider" | "--agent", name, _) => {
                    asked.reviewer = Some(config.provider(name)?)
                }
                ("--base", name, None) => asked.scope = Some(Scope::Branch(name)),
                ("--commit", name, None) => asked.scope = Some(Scope::Commit(name)),
                _ => return Err(misuse("review", typed)),
            }
        } else if asked.reviewer.is_none()
            && let Ok(provider) = config.provider(word)
            // `/review local variables` names no provider.
            && (provider.plugin != Plugin::Local || !starts_with_a_word(rest))
        {
            asked.reviewer = Some(provider);
        } else if asked.scope.is_none()
            // Nor does `/review main loop` name a branch.
            && (rest.is_empty() || !starts_with_a_word(word))
            && let Some(scope) = git::scope_named(&config.project_root, word).await
        {
            asked.scope = Some(scope);
        } else {
            return Ok(asked);
        }
        asked.focus = rest;
    }
}

/// One of prose, and not a flag or a name such as `HEAD~1` or `v2`.
fn starts_with_a_word(text: &str) -> bool {
    let word = split(text).0;
    !word.is_empty() && word.chars().all(char::is_lowercase)
}

async fn review(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let config = shell.session.config();
    let Asked { reviewer, scope, focus } = read(typed, config).await?;
    let changes = git::changes(&config.project_root, scope.unwrap_or(Scope::Uncommitted));
    let diff = interruptible(shell.console, changes).await??;
    review::check_diff_size(&diff)?;
    if diff.is_empty() {
        return shell.console.out.print(NO_CHANGES);
    }
    let other = reviewer.filter(|reviewer| reviewer.name != shell.session.provider().name);
    shell
        .work(async |work, ui| {
            let review = match &other {
                Some(other) => review::second_opinion(work, other, &diff, focus, ui).await?,
                None => review::review(work, &diff, focus, ui).await?,
            };
            Ok(review.outcome())
        })
        .await;
    Ok(())
}
