//! `codexa check`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cli::context::Context;
use crate::error::{Outcome, Result};
use crate::harness::gates::{GateResult, Verdict, ledger, slop, supply_chain};
use crate::store::sessions::Sessions;
use crate::term::Console;
use crate::term::style::Role;
use crate::text;

#[derive(Args)]
#[command(arg_required_else_help = false)]
pub struct CheckArgs {
    #[command(subcommand)]
    subject: Subject,
    /// Exit with 4 unless the result is pass
    #[arg(long, global = true)]
    gate: bool,
}

#[derive(Subcommand)]
enum Subject {
    /// Check the uncommitted changes for missing evidence, files out of scope, lost tests and placeholders
    Slop {
        /// The only files that may change; repeatable
        #[arg(long, value_name = "GLOB")]
        scope: Vec<String>,
        /// Also check the commits since this branch left REF
        #[arg(long, visible_alias = "since", value_name = "REF")]
        base: Option<String>,
    },
    /// Check an npm or Cargo package, offline, for secrets, install scripts and unpinned dependencies
    SupplyChain {
        /// The policy file [default: .codexa/supply-chain-policy.json]
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
    /// Validate a stored session against the published JSON Schema
    Ledger {
        /// The session's id, or a unique prefix [default: the newest]
        id: Option<String>,
    },
}

pub async fn run(args: CheckArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let result = match args.subject {
        Subject::Slop { scope, base } => slop::check(&config, base.as_deref(), &scope).await?,
        Subject::SupplyChain { policy } => supply_chain::check(&config, policy.as_deref())?,
        Subject::Ledger { id } => {
            let sessions = Sessions::new(&config.paths);
            ledger::check(&sessions, &sessions.find(id.as_deref())?)?
        }
    };
    show(&result, &mut cx.console)?;
    let fails = args.gate && result.status != Verdict::Pass;
    Ok(if fails { Outcome::ChecksFailed.exit_code() } else { 0 })
}

fn show(result: &GateResult, console: &mut Console) -> Result<()> {
    if console.out.json() {
        return console.out.print_json(result);
    }
    let out = &mut console.out;
    for finding in &result.findings {
        let label = format!("{:<7}", finding.status.to_string().to_uppercase());
        let label = out.paint(role_of(finding.status), &label);
        out.print_styled(&format!("{label} {}: {}", finding.rule, text::clean(&finding.summary)))?;
        for line in &finding.evidence {
            out.print(&format!("{:10}{line}", ""))?;
        }
    }
    for what in &result.not_examined {
        out.print_styled(&out.paint(Role::Muted, &format!("Not examined: {what}.")))?;
    }
    let verdict = out.paint(role_of(result.status), &result.status.to_string());
    out.print_styled(&format!("{}: {verdict}", result.gate))
}

fn role_of(verdict: Verdict) -> Role {
    match verdict {
        Verdict::Pass => Role::Success,
        Verdict::Unknown => Role::Warning,
        Verdict::Fail => Role::Error,
    }
}
