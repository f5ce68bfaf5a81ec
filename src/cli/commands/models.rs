//! `codexa models`.

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::error::Result;
use crate::event::SessionKind;
use crate::text;

pub async fn run(provider: Option<String>, cx: &mut Context) -> Result<u8> {
    let config = cx.turn_config(&TurnArgs { provider, ..TurnArgs::default() })?;
    let mut session = cx.new_session(config, SessionKind::Chat)?;
    let models = session.models(&mut cx.console).await?;
    let rows: Vec<_> =
        models.iter().map(|model| [text::clean(&model.id), model.describe()]).collect();
    let table = if rows.is_empty() {
        format!("{} lists no models; --model takes any name.", session.provider().name)
    } else {
        text::table(&rows)
    };
    session.close().await;
    cx.console.out.report(&models, table)?;
    Ok(0)
}
