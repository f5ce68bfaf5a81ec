//! The only code that reads or writes the terminal.
//!
//! Answers and command output go to stdout, activity and notices to stderr, and prompts to the terminal itself.

pub mod clipboard;
mod editor;
mod input;
mod keyboard;
mod keys;
mod lend;
mod output;
mod printer;
mod run_lines;
mod screen;
pub mod signals;
pub mod stdin;
pub mod style;
mod tool_lines;
mod transcript;
mod watch;

pub use self::editor::{Complete, Shortcut};
pub use self::input::UserInput;
pub use self::printer::{ConsoleOptions, Printer};
pub use self::tool_lines::one_line;
use self::transcript::Transcript;
pub use self::transcript::describe_handoff;
pub use self::watch::Urgent;
use crate::config::{Config, keys as config_keys};
use crate::error::Error;
use crate::event::Event;

/// The terminal: its keyboard, and the printer that it hands out.
pub struct Console {
    pub out: Printer,
    transcript: Transcript,
    watch: watch::WatchState,
    editor: Option<editor::Editor>,
    clipboard: clipboard::Holder,
}

impl Console {
    pub fn new(options: ConsoleOptions) -> Self {
        Self {
            out: Printer::new(options),
            transcript: Transcript::default(),
            watch: watch::WatchState::new(),
            editor: None,
            clipboard: clipboard::Holder::default(),
        }
    }

    /// Takes the theme and the level of detail from the config.
    pub fn configure(&mut self, config: &Config) {
        self.transcript.tracing = config.choice(config_keys::TRACING).unwrap_or_default();
        self.watch.shows_activity = config.settings.busy_loader();
        self.out.use_theme_of(&config.settings);
    }

    /// As an `error` event under `--json`, and on stderr otherwise.
    pub fn error(&mut self, error: &Error) {
        let _ = crate::session::Frontend::show(self, &Event::Error(error.clone()));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.out.end_text();
        self.out.screen.hide_status();
        keyboard::restore();
    }
}
