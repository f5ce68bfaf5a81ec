//! `codexa review`.

use clap::Args;
use serde_json::json;

use super::{close, open, progress};
use crate::cli::{Context, TurnArgs};
use crate::error::{Outcome, Result};
use crate::git;
use crate::harness::review::{self, NO_CHANGES};

#[derive(Args)]
pub struct ReviewArgs {
    /// Also review the commits since this branch left REF. Stdin is then not read
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    turn: TurnArgs,
}

impl ReviewArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let mut session = open(cx, &self.turn)?;
        let piped = if self.base.is_none() { cx.piped(&self.turn).await? } else { None };
        let diff = match piped {
            Some(diff) => diff.replace("\r\n", "\n"),
            None => git::changes(&session.config().project_root, self.base.as_deref()).await?,
        };
        review::check_diff_size(&diff)?;
        let console = &mut cx.console;
        if diff.is_empty() {
            let nothing = json!({"id": null, "outcome": Outcome::Complete, "approved": null,
                "summary": NO_CHANGES, "findings": []});
            return console.report(&nothing, NO_CHANGES).map(|()| 0);
        }
        let (report, review) = review::review(&mut session, &diff, &mut progress(console)).await;
        let value = review.filter(|_| console.json()).map(|review| {
            json!({"id": session.id(), "outcome": report.outcome, "approved": review.approved,
                "summary": review.summary, "findings": review.findings})
        });
        let code = close(session, &report, console).await?;
        value.map_or(Ok(()), |value| console.print_json(&value)).map(|()| code)
    }
}
