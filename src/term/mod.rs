//! The only code that reads or writes the terminal.
//!
//! Answers and command output go to stdout, activity and notices to stderr, and prompts to the terminal itself.

mod backlog;
pub mod clipboard;
mod completion;
mod draft;
mod footer;
mod input;
mod keyboard;
mod keys;
mod lend;
mod news;
mod output;
mod picker;
mod plain_prompt;
mod printer;
mod prompt;
mod run_lines;
mod screen;
pub mod signals;
pub mod stdin;
pub mod style;
mod tool_lines;
mod transcript;
mod watch;

pub use self::completion::{Candidate, Complete, Completions, Order};
pub use self::input::UserInput;
pub use self::picker::{Picked, not_listed};
pub use self::printer::{ConsoleOptions, Printer};
pub use self::prompt::Shortcut;
use self::tool_lines::Tracing;
pub use self::tool_lines::one_line;
use self::transcript::Transcript;
pub use self::transcript::describe_handoff;
pub use self::watch::{Onlooker, Printout, Showing, Urgent};
use crate::config::{Config, keys as config_keys};
use crate::error::{Error, Result};
use crate::event::Event;

pub fn stdout_is_terminal() -> bool {
    std::io::IsTerminal::is_terminal(&std::io::stdout())
}

/// The terminal: its keyboard, and the printer that it hands out.
pub struct Console {
    pub out: Printer,
    transcript: Transcript,
    watch: watch::WatchState,
    editor: Option<prompt::Editor>,
    clipboard: clipboard::Holder,
}

impl Console {
    pub fn new(options: ConsoleOptions) -> Self {
        // A Windows console shows escapes as text until it is told otherwise. With no console there is nothing to tell.
        #[cfg(windows)]
        let _ = nu_ansi_term::enable_ansi_support();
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
        self.transcript.tracing = match config.choice(config_keys::TRACING) {
            _ if self.out.is_quiet() => Tracing::Off,
            chosen => chosen.unwrap_or_default(),
        };
        self.watch.shows_activity = config.settings.busy_loader();
        let long = std::time::Duration::from_secs(config.number(config_keys::BELL_AFTER));
        self.watch.bell_after = config.switch(config_keys::BELL).then_some(long);
        self.watch.on_hangup =
            if config.invocation.ephemeral { None } else { config.choice(config_keys::ON_HANGUP) };
        self.out.use_theme_of(config);
    }

    /// Prints a stored session. Its activity is a part of it, and so goes to stdout too.
    pub fn print_transcript(&mut self, print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let usual = self.out.send_activity_to(screen::Sink::Out);
        let printed = print(self);
        self.out.send_activity_to(usual);
        printed
    }

    /// As an `error` event under `--json`, and on stderr otherwise.
    pub fn error(&mut self, error: &Error) {
        let _ = crate::session::Frontend::show(self, &Event::Error(error.clone()));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.out.end_text();
        self.out.screen.hide_footer();
        keyboard::restore();
    }
}
