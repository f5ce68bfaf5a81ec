//! `codexa check`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cli::context::Context;
use crate::error::{Outcome, Result};
use crate::harness::gates::{GateResult, Verdict, ledger, slop, supply_chain};
use crate::store::sessions::Sessions;
use crate::term::Console;
use crate::term::style::Role;

#[derive(Args)]
#[command(arg_required_else_help = false)]
pub struct CheckArgs {
    #[command(subcommand)]
    subject: Subject,
    /// Exit 4 unless the answer is pass
    #[arg(long, global = true)]
    gate: bool,
}

#[derive(Subcommand)]
enum Subject {
    /// The uncommitted changes: evidence, scope, lost tests and placeholders
    Slop {
        /// The only files that may change; repeatable
        #[arg(long, value_name = "GLOB")]
        scope: Vec<String>,
        /// Also judge what is committed since the branch left this one
        #[arg(long, visible_alias = "since", value_name = "REF")]
        base: Option<String>,
    },
    /// An npm or Cargo package, offline: secrets, install scripts and loose dependencies
    SupplyChain {
        /// The policy [default: .codexa/supply-chain-policy.json]
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
    /// A stored session against the published JSON Schema
    Ledger {
        /// Any unique start of the id [default: the newest]
        id: Option<String>,
    },
}

pub async fn run(args: CheckArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let report = match args.subject {
        Subject::Slop { scope, base } => slop::check(&config, base.as_deref(), &scope).await?,
        Subject::SupplyChain { policy } => supply_chain::check(&config, policy.as_deref())?,
        Subject::Ledger { id } => {
            let sessions = Sessions::new(&config.paths);
            ledger::check(&sessions, &sessions.find(id.as_deref())?)?
        }
    };
    show(&report, &mut cx.console)?;
    let is_shut = args.gate && report.status != Verdict::Pass;
    Ok(if is_shut { Outcome::ChecksFailed.exit_code() } else { 0 })
}

fn show(report: &GateResult, console: &mut Console) -> Result<()> {
    if console.out.json() {
        return console.out.print_json(report);
    }
    let look = |status| match status {
        Verdict::Pass => (Role::Success, "pass"),
        Verdict::Unknown => (Role::Warning, "unknown"),
        Verdict::Fail => (Role::Error, "fail"),
    };
    for finding in &report.findings {
        let (role, word) = look(finding.status);
        let label = console.out.paint(role, &format!("{:<7}", word.to_uppercase()));
        let summary = crate::text::clean(&finding.summary);
        console.out.print_styled(&format!("{label} {}: {summary}", finding.rule))?;
        finding
            .evidence
            .iter()
            .try_for_each(|line| console.out.print(&format!("{:10}{line}", "")))?;
    }
    for what in &report.not_examined {
        console
            .out
            .print_styled(&console.out.paint(Role::Muted, &format!("Not examined: {what}.")))?;
    }
    let (role, word) = look(report.status);
    console.out.print_styled(&format!("{}: {}", report.gate, console.out.paint(role, word)))
}
