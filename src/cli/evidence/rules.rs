//! The flags that say what a run is held to.

use crate::config::Config;
use crate::error::Result;
use crate::event::run::Rules;
use crate::harness::run;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Checks")]
pub struct CheckArgs {
    /// A command that must exit with 0; repeatable. `auto` finds the project's usual one
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,
    /// A path that may not change without review, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Let the agent change tests and the checks' own scripts
    #[arg(long)]
    allow_test_changes: bool,
    /// End a check after this long; 0 is no limit [default: 600]
    #[arg(long, value_name = "SECONDS")]
    check_timeout: Option<u64>,
    /// Run the checks in the OS sandbox
    #[arg(long)]
    sandbox_checks: bool,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Checks")]
pub struct RepairArgs {
    /// How many turns may go to repairs [default: 3]
    #[arg(long, value_name = "N")]
    max_repairs: Option<u32>,
    /// Have this agent review the change once the checks pass
    #[arg(long, value_name = "PROVIDER")]
    review_with: Option<String>,
}

impl CheckArgs {
    /// The flags, over a run's `stored` rules or else the config's.
    pub fn rules(
        &self,
        repairs: &RepairArgs,
        stored: Option<Rules>,
        config: &Config,
    ) -> Result<Rules> {
        let configured = run::rules_of(config);
        let mut rules = stored.unwrap_or_else(|| configured.clone());
        if !self.verify.is_empty() {
            rules.checks.clone_from(&self.verify);
        } else if rules.checks.is_empty() {
            rules.checks = configured.checks;
        }
        rules.protect.extend(self.protect.iter().cloned());
        rules.allow_test_changes |= self.allow_test_changes;
        rules.sandbox_checks |= self.sandbox_checks;
        rules.check_timeout = self.check_timeout.unwrap_or(rules.check_timeout);
        rules.max_repairs = repairs.max_repairs.unwrap_or(rules.max_repairs);
        rules.review_with = repairs.review_with.clone().or(rules.review_with);
        run::validate_rules(rules, config)
    }
}
