//! `codexa claim`.

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::store::activity::{self, Claim};
use crate::text;

#[derive(Args)]
pub struct ClaimArgs {
    /// The conclusion; `-` reads it from stdin
    #[arg(value_name = "TEXT", required_unless_present = "list")]
    words: Vec<String>,
    /// Who makes the claim, such as reviewer
    #[arg(long)]
    role: Option<String>,
    /// List the claims, and the turn ends that the notify hook recorded
    #[arg(long, conflicts_with_all = ["words", "role"])]
    list: bool,
}

pub async fn run(args: ClaimArgs, cx: &mut Context) -> Result<u8> {
    let paths = cx.config()?.paths;
    if !args.list {
        let said = cx.text_of(&args.words).await?;
        let claim = activity::claim(&paths, args.role.as_deref(), &said)?;
        let text = "Recorded the claim. It is not verification; `codexa verify` is.";
        cx.console.out.report(&claim, text)?;
        return Ok(0);
    }
    let found = activity::read(&paths)?;
    let line = |claim: &Claim| format!("{}  {claim}", text::local_time(&claim.at));
    let last_turn = found
        .turn_ends
        .last()
        .map(|end| format!("The last recorded Codex turn ended at {}.", text::local_time(&end.at)));
    let lines = found.claims.iter().map(line).chain(last_turn);
    cx.console.out.report(&found, text::lines_or(lines, "No claim is recorded in this folder."))?;
    Ok(0)
}
