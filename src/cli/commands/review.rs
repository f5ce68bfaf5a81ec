//! `codexa review`.

use clap::Args;
use serde_json::json;

use crate::cli::context::{Context, conclude, errors_only_in_json};
use crate::cli::flags::TurnArgs;
use crate::error::{Outcome, Result};
use crate::git::{self, Scope};
use crate::harness::review::{self, NO_CHANGES};

#[derive(Args)]
pub struct ReviewArgs {
    /// Also review the commits since this branch left REF. Stdin is then not read
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review this one commit. Stdin is then not read
    #[arg(long, value_name = "REF", conflicts_with = "base")]
    commit: Option<String>,
}

impl ReviewArgs {
    fn scope(&self) -> Scope<'_> {
        match (&self.base, &self.commit) {
            (Some(base), _) => Scope::Branch(base),
            (None, Some(commit)) => Scope::Commit(commit),
            (None, None) => Scope::Uncommitted,
        }
    }
}

pub async fn run(args: ReviewArgs, turn: TurnArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.turn_config(&turn)?;
    let mut session = cx.session_for_one_value(config)?;
    let piped = if args.scope() == Scope::Uncommitted { cx.piped(&turn).await? } else { None };
    let diff = match piped {
        Some(diff) => diff.replace("\r\n", "\n"),
        None => git::changes(&session.config().project_root, args.scope()).await?,
    };
    review::check_diff_size(&diff)?;
    let console = &mut cx.console;
    if diff.is_empty() {
        let nothing = json!({
            "id": null,
            "outcome": Outcome::Complete,
            "approved": null,
            "summary": NO_CHANGES,
            "findings": [],
        });
        console.out.report(&nothing, NO_CHANGES)?;
        return Ok(0);
    }
    let mut verdict = None;
    let finished = session
        .work(&mut errors_only_in_json(console), async |work, ui| {
            let review = review::review(work, &diff, "", ui).await?;
            let outcome = review.outcome();
            verdict = Some(review);
            Ok(outcome)
        })
        .await;
    let id = session.id().to_owned();
    let code = conclude(session, &finished, console).await;
    if console.out.json()
        && let Some(review) = verdict
    {
        console.out.print_json(&json!({
            "id": id,
            "outcome": finished.outcome,
            "approved": review.approved,
            "summary": review.summary,
            "findings": review.findings,
        }))?;
    }
    Ok(code)
}
