//! The clipboard: the system's where there is one, and otherwise the terminal's, through OSC 52.

use std::time::Duration;

use base64::Engine;

use super::Console;
use super::screen::Sink;
use crate::error::{Code, Error, Result};
use crate::paths::env_text;
use crate::process;

/// Terminals and tmux silently drop longer sequences.
const MAX_OSC_52: usize = 512 << 10;
const TMUX_PATIENCE: Duration = Duration::from_secs(3);

pub enum Copied {
    ToClipboard,
    ToTmux,
    /// To a tmux or screen that we cannot command, as on the near side of SSH.
    SentToMultiplexer,
    /// Nothing confirms that the terminal took it.
    SentToTerminal,
}

/// On X11 the text lasts only as long as the connection that offers it.
#[derive(Default)]
pub(super) struct Holder(Option<arboard::Clipboard>);

impl Console {
    pub async fn copy(&mut self, text: &str) -> Result<Copied> {
        let text = crate::text::clean(text);
        let remote = ["SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT"]
            .into_iter()
            .any(|name| env_text(name).is_some());
        let can_send = self.is_interactive()
            && self.out.screen.is_rich()
            && self.out.screen.is_terminal(Sink::Prompt);
        if !(remote && can_send) {
            let holder = &mut self.clipboard.0;
            *holder = holder.take().or_else(|| arboard::Clipboard::new().ok());
            if holder.as_mut().is_some_and(|clipboard| clipboard.set_text(&text).is_ok()) {
                return Ok(Copied::ToClipboard);
            }
        }
        if self.is_interactive() && env_text("TMUX").is_some() && copy_to_tmux(&text).await {
            return Ok(Copied::ToTmux);
        }
        if !can_send || text.len() > MAX_OSC_52 {
            let why = if can_send {
                "the text is too long for the terminal's clipboard"
            } else {
                "this terminal cannot set the clipboard"
            };
            return Err(Error::failed(
                Code::NoClipboard,
                format!("there is no system clipboard, and {why}"),
            )
            .hint("use /save FILE"));
        }
        self.out.screen.control(&format!(
            "\x1b]52;c;{}\x07",
            base64::engine::general_purpose::STANDARD.encode(text)
        ));
        let name = env_text("TERM").unwrap_or_default();
        let is_multiplexed =
            name.starts_with("tmux") || name.starts_with("screen") || env_text("TMUX").is_some();
        Ok(if is_multiplexed { Copied::SentToMultiplexer } else { Copied::SentToTerminal })
    }
}

/// By default tmux ignores a program's OSC 52, but sends one itself for `-w`, which came in 3.2.
async fn copy_to_tmux(text: &str) -> bool {
    let mut tmux = process::installed("tmux", None);
    let loading =
        process::output_with_input(tmux.args(["load-buffer", "-w", "-"]), text.as_bytes());
    matches!(process::timeout(TMUX_PATIENCE, loading).await, Ok(Ok(ended)) if ended.code == 0)
}
