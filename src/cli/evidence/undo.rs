//! `codexa checkpoint`, `checkpoints`, `diff`, `undo` and `redo`.

use crate::cli::Context;
use crate::error::Result;
use crate::harness::undo::{self, Direction, Target};
use crate::session::Frontend;
use crate::session::frontend::Unattended;

#[derive(clap::Args)]
pub struct CheckpointArgs {
    /// A name for `diff` and `undo` to find it by
    label: Vec<String>,
}

impl CheckpointArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let entry = undo::name(&cx.config()?, &self.label.join(" ")).await?;
        cx.console.report(&entry, entry.saved())
    }
}

#[derive(clap::Args)]
pub struct ListArgs {
    /// How many to list
    #[arg(long, value_name = "N", default_value = "20")]
    limit: usize,
}

impl ListArgs {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let entries = undo::list(&cx.config()?, self.limit)?;
        cx.console.report(&entries, undo::table(&entries))
    }
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A turn's or run's id; or a label, for all that has changed since
    checkpoint: Option<String>,
    /// Print a line for each file, and no patch
    #[arg(long)]
    stat: bool,
}

impl DiffArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let diff =
            undo::diff(&cx.config()?, Target { name: self.checkpoint.as_deref(), session: None })
                .await?;
        if cx.console.json() {
            cx.console.print_json(&diff)
        } else {
            cx.console.print_changes(&diff.changes, &diff.patch, self.stat)
        }
    }
}

#[derive(clap::Args)]
pub struct UndoArgs {
    /// A turn's or run's id; or a label, to go back to that moment
    pub checkpoint: Option<String>,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

impl Consent {
    pub async fn restore(
        self,
        direction: Direction,
        name: Option<&str>,
        cx: &mut Context,
    ) -> Result<()> {
        let config = cx.config()?;
        let ui: &mut dyn Frontend =
            if cx.console.json() { &mut Unattended } else { &mut cx.console };
        let restored =
            undo::restore(&config, direction, Target { name, session: None }, !self.yes, ui)
                .await?;
        cx.console.report(&restored, &restored)
    }
}
