//! The clipboard: the system's where there is one, and otherwise the terminal's, through OSC 52.

use base64::Engine;

use super::Console;
use super::screen::Sink;
use crate::error::{Code, Error, Result};
use crate::paths::env_text;

/// Terminals and tmux silently drop longer sequences.
const MAX_OSC_52: usize = 512 << 10;

pub enum Copied {
    ToClipboard,
    /// Nothing confirms that the terminal took it.
    SentToTerminal,
}

/// On X11 the text lasts only as long as the connection that offers it.
#[derive(Default)]
pub(super) struct Holder(Option<arboard::Clipboard>);

impl Console {
    pub fn copy(&mut self, text: &str) -> Result<Copied> {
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
        Ok(Copied::SentToTerminal)
    }
}
