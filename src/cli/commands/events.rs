//! `codexa events`.

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::error::Result;
use crate::repl::follow::{Follower, Part};

#[derive(clap::Args)]
pub struct EventsArgs {
    #[command(flatten)]
    stored: Stored,
    /// Wait for new events until the run ends
    #[arg(short, long)]
    follow: bool,
}

pub async fn run(args: EventsArgs, cx: &mut Context) -> Result<u8> {
    let (_, sessions, id) = args.stored.find(cx)?;
    if args.follow {
        let follower = Follower::new(&mut cx.console, &sessions, &id, Part::Reader);
        follower.run(0, |console, record| console.out.print_json(&record)).await?;
    } else {
        for record in sessions.records(&id)? {
            cx.console.out.print_json(&record)?;
        }
    }
    Ok(0)
}
