//! `codexa events`.

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::cli::follow::follow;
use crate::error::Result;

#[derive(clap::Args)]
pub struct EventsArgs {
    #[command(flatten)]
    stored: Stored,
    /// Wait for new events until the run ends
    #[arg(short, long)]
    follow: bool,
}

pub async fn run(args: EventsArgs, cx: &mut Context) -> Result<u8> {
    let (sessions, id) = args.stored.find(&cx.config()?)?;
    if args.follow {
        follow(&sessions, &id, &mut cx.console, |console, record| console.out.print_json(&record))
            .await?;
    } else {
        for record in sessions.records(&id)? {
            cx.console.out.print_json(&record)?;
        }
    }
    Ok(0)
}
