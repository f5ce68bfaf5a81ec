//! `codexa config`.

use clap::Subcommand;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::config::{Listing, trust};
use crate::error::Result;
use crate::event::SessionKind;
use crate::repl::args::TrustArgs;
use crate::session::Session;

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show each value with the layer that it came from; this is the default
    Show {
        #[command(flatten)]
        turn: Box<TurnArgs>,
    },
    /// Let this project's files choose programs, checks and permissions
    Trust(TrustArgs),
}

pub fn run(action: Option<ConfigAction>, cx: &mut Context) -> Result<u8> {
    match action {
        None => show(&TurnArgs::default(), cx)?,
        Some(ConfigAction::Show { turn }) => show(&turn, cx)?,
        Some(ConfigAction::Trust(args)) => change_trust(&args, cx)?,
    }
    Ok(0)
}

fn change_trust(args: &TrustArgs, cx: &mut Context) -> Result<()> {
    // The user must be able to distrust a project whose config is broken.
    let config = cx.config_with_errors(&TurnArgs::default())?;
    let root = &config.project_root;
    if let Some(wanted) = args.wanted() {
        trust::set(&config.paths, root, wanted)?;
    }
    let trusted = trust::is_trusted(&config.paths, root)?;
    let value = json!({"project_root": root.to_string_lossy(), "trusted": trusted});
    cx.console.out.report(&value, trust::describe(root, trusted))
}

fn show(turn: &TurnArgs, cx: &mut Context) -> Result<()> {
    let session = Session::new(cx.shell_config(turn)?, SessionKind::Chat)?;
    let listing = Listing::of(session.config(), session.provider());
    cx.console.out.report(&listing, &listing)
}
