//! `codexa bisect`.

use crate::cli::context::{Context, errors_only_in_json};
use crate::error::{Code, Error, Result};
use crate::harness::bisect::bisect;
use crate::repl::args::{RepairArgs, RuleArgs};

#[derive(clap::Args)]
pub struct BisectArgs {
    /// The check, which passes when it exits with 0. `auto` finds the project's usual one
    #[arg(value_name = "CMD", required = true)]
    command: Vec<String>,
    /// End each try after this long, as a failure; 0 is no limit [default: 600]
    #[arg(long, value_name = "SECONDS")]
    check_timeout: Option<u64>,
    /// Run the check with your own permissions, outside the sandbox
    #[arg(long)]
    no_sandbox_checks: bool,
}

pub async fn run(args: BisectArgs, cx: &mut Context) -> Result<u8> {
    // In `bisect python -c "x == 1"`, the check's own flag would be taken for ours.
    if cx
        .global
        .config
        .iter()
        .any(|setting| setting.split('=').next().is_some_and(|key| key.trim().contains(' ')))
    {
        return Err(Error::usage(Code::Usage, "-c is a flag of Codexa's here")
            .hint("put the whole check in quotes, or after `--`"));
    }
    let config = cx.config()?;
    // One word is a command line. Several have been split by the user's shell, so each stays one word.
    let check = match &args.command[..] {
        [line] => line.clone(),
        words => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
    };
    let mut rules = RuleArgs::of_check(check).rules(&RepairArgs::default(), None, &config)?;
    rules.check_timeout = args.check_timeout.unwrap_or(rules.check_timeout);
    rules.no_sandbox_checks = args.no_sandbox_checks;
    let finding = bisect(&config, &rules, &mut errors_only_in_json(&mut cx.console)).await?;
    cx.console.out.report(&finding, &finding)?;
    Ok(finding.exit_code())
}
