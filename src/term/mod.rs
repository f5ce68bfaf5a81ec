//! The only code that reads or writes the terminal.
//!
//! Answers and command output go to stdout, activity and notices to stderr, and prompts to the terminal itself.

pub mod clipboard;
mod editor;
mod input;
mod keyboard;
mod keys;
mod lend;
mod run_lines;
mod screen;
pub mod signals;
pub mod stdin;
pub mod style;
mod transcript;
mod watch;

use std::fmt::Display;

use clap::{ColorChoice, ValueEnum};
use serde::Serialize;

pub use self::editor::{Complete, Shortcut};
pub use self::input::UserInput;
use self::screen::{Screen, Sink};
use self::style::{Depth, Markdown, Role, Theme};
pub use self::transcript::{describe_handoff, one_line};
pub use self::watch::Urgent;
use crate::config::{Config, keys as config_keys};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::paths::env_text;
use crate::text;

#[derive(Clone, Copy, Default)]
pub struct ConsoleOptions {
    pub plain: bool,
    pub color: ColorChoice,
    pub json: bool,
}

/// How much tool activity is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Tracing {
    Off,
    Minimal,
    #[default]
    Moderate,
    Full,
}

pub struct Console {
    options: ConsoleOptions,
    screen: Screen,
    /// For stdout, and for the other sinks, where colour may differ.
    out_theme: Theme,
    aside_theme: Theme,
    prompt_theme: Theme,
    tracing: Tracing,
    busy_loader: bool,
    /// Whether answers are data, which Markdown styling would alter.
    pub verbatim: bool,
    transcript: transcript::State,
    watch: watch::State,
    editor: Option<editor::Editor>,
    clipboard: clipboard::Holder,
}

impl Console {
    pub fn new(options: ConsoleOptions) -> Self {
        let mut console = Self {
            options,
            screen: Screen::new(options.plain),
            out_theme: Theme::plain(),
            aside_theme: Theme::plain(),
            prompt_theme: Theme::plain(),
            tracing: Tracing::default(),
            busy_loader: true,
            verbatim: false,
            transcript: transcript::State::default(),
            watch: watch::State::new(),
            editor: None,
            clipboard: clipboard::Holder::default(),
        };
        let _ = console.load_theme("mono", &std::collections::BTreeMap::new());
        console
    }

    /// Takes the theme and the level of detail from the config.
    pub fn configure(&mut self, config: &Config) {
        self.tracing = config.choice(config_keys::TRACING).unwrap_or_default();
        self.busy_loader = config.settings.busy_loader();
        let name = config.settings.theme();
        let unknown = (!style::THEMES.contains(&name.as_str()))
            .then(|| format!("there is no theme named {name}; /themes lists them"));
        if let Some(problem) =
            self.load_theme(&name, &config.settings.custom_theme()).err().or(unknown)
        {
            self.warn(&format!("{}: {problem}", config.settings.path.display()));
        }
    }

    fn load_theme(
        &mut self,
        name: &str,
        custom: &std::collections::BTreeMap<String, String>,
    ) -> std::result::Result<(), String> {
        self.out_theme = Theme::new(name, custom, self.depth(Sink::Out))?;
        let theme_for = |sink| match self.depth(sink) {
            depth if depth == self.depth(Sink::Out) => Ok(self.out_theme.clone()),
            depth => Theme::new(name, custom, depth),
        };
        (self.aside_theme, self.prompt_theme) = (theme_for(Sink::Aside)?, theme_for(Sink::Prompt)?);
        Ok(())
    }

    fn depth(&self, sink: Sink) -> Depth {
        let wanted = match self.options.color {
            ColorChoice::Always => !self.options.plain,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                self.screen.is_terminal(sink)
                    && !self.screen.plain
                    && env_text("NO_COLOR").is_none()
            }
        };
        if !wanted {
            return Depth::None;
        }
        Depth::of_terminal(
            &env_text("TERM").unwrap_or_default(),
            &env_text("COLORTERM").unwrap_or_default(),
        )
    }

    /// The colours that stdout can show.
    pub fn color_depth(&self) -> Depth {
        self.depth(Sink::Out)
    }

    /// Whether `--json` was given.
    pub fn json(&self) -> bool {
        self.options.json
    }

    pub fn prints_to_terminal(&self) -> bool {
        self.screen.is_terminal(Sink::Out)
    }

    /// The terminal's width, or 0 when stdout has none.
    pub fn width(&self) -> usize {
        if self.screen.is_terminal(Sink::Out) { self.screen.width() } else { 0 }
    }

    /// A command's output, on stdout, with a final newline. Outside text is safe here.
    pub fn print(&mut self, output: &str) -> Result<()> {
        self.print_styled(&text::clean(output))
    }

    /// Like `print`, for text in which every outside part has been through `paint`.
    pub fn print_styled(&mut self, output: &str) -> Result<()> {
        self.end_text()?;
        self.screen.line(Sink::Out, output)
    }

    /// Cleans `text` and colours it for `print_styled`.
    pub fn paint(&self, role: Role, text: &str) -> String {
        self.out_theme.paint(role, &text::clean(text))
    }

    /// Styled on a terminal, and as written elsewhere.
    pub fn print_markdown(&mut self, markdown: &str) -> Result<()> {
        let Some(mut writer) = self.markdown() else { return self.print(markdown) };
        let mut styled = String::new();
        writer.push(&text::clean(markdown), &mut styled);
        writer.finish(&mut styled);
        self.print_styled(&styled)
    }

    fn markdown(&self) -> Option<Markdown> {
        let styled = self.screen.is_terminal(Sink::Out) || self.color_depth() != Depth::None;
        (styled && !self.verbatim)
            .then(|| Markdown::new(self.out_theme.clone(), self.width(), self.screen.plain))
    }

    pub fn print_diff(&mut self, diff: &str) -> Result<()> {
        self.print_styled(&self.out_theme.diff(&text::clean(diff)))
    }

    pub fn print_json(&mut self, value: &impl Serialize) -> Result<()> {
        self.screen.line(Sink::Out, &text::to_json(value))
    }

    /// A command's result: one JSON value under `--json`, and its text otherwise.
    pub fn report(&mut self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.options.json { self.print_json(value) } else { self.print(&text.to_string()) }
    }

    /// One line of activity, on stderr, in one colour.
    pub fn aside(&mut self, role: Role, line: &str) {
        self.aside_styled(&self.aside_theme.paint(role, &text::clean(line)));
    }

    /// `label: text` on stderr, with the label coloured.
    pub fn labelled(&mut self, role: Role, label: &str, line: &str) {
        self.aside_styled(&format!(
            "{} {}",
            self.aside_theme.paint(role, &format!("{label}:")),
            text::clean(line)
        ));
    }

    fn aside_styled(&mut self, line: &str) {
        if self.screen.is_terminal(Sink::Out) {
            let _ = self.end_text();
        }
        self.transcript.follows_activity = self.transcript.in_turn;
        // With stderr gone there is nobody to tell.
        let _ = self.screen.line(Sink::Aside, line);
    }

    pub fn note(&mut self, line: &str) {
        self.labelled(Role::Info, "note", line);
    }

    pub fn warn(&mut self, line: &str) {
        self.labelled(Role::Warning, "warning", line);
    }

    /// As an `error` event under `--json`, and on stderr otherwise.
    pub fn error(&mut self, error: &Error) {
        let _ = crate::session::Frontend::show(self, &Event::Error(error.clone()));
    }

    /// Text for whoever types, such as the banner. It stays out of pipes.
    pub fn tell(&mut self, role: Role, line: &str) {
        let _ = self.screen.line(Sink::Prompt, &self.prompt_theme.paint(role, &text::clean(line)));
    }

    pub fn set_title(&mut self, title: &str) {
        if self.screen.is_rich() && self.screen.is_terminal(Sink::Prompt) {
            let save = if keyboard::claim_title() { "\x1b[22;0t" } else { "" };
            self.screen.control(&format!(
                "{save}\x1b]2;{}\x07",
                text::clean(title).replace(['\n', '\t'], " ")
            ));
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.end_text();
        self.screen.hide_status();
        keyboard::restore();
    }
}
