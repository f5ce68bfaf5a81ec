//! Text on its way to the screen: cleaned, coloured, and on the right stream.

use std::collections::BTreeMap;
use std::fmt::Display;

use clap::ColorChoice;
use serde::Serialize;

use super::keyboard;
use super::screen::{Screen, Sink};
use super::style::{self, Background, ColorDepth, Markdown, Paragraphs, Rgb, Role, Theme};
use crate::config::{Config, keys};
use crate::error::{Error, ErrorKind, Result};
use crate::paths::env_text;
use crate::text::{self, Filter};

#[derive(Clone, Copy, Default)]
pub struct ConsoleOptions {
    pub plain: bool,
    pub color: ColorChoice,
    pub json: bool,
    /// Only answers, errors and questions are shown.
    pub quiet: bool,
}

/// The text that is streaming.
enum Flow {
    Answer(Filter, Option<Box<Markdown>>),
    Reasoning(Filter, Box<Paragraphs>),
    Output(Filter),
}

pub struct Printer {
    options: ConsoleOptions,
    pub(super) screen: Screen,
    theme_name: String,
    custom_colours: BTreeMap<String, String>,
    /// From the config, which outranks what the terminal says.
    chosen_background: Option<Background>,
    reported_background: Background,
    /// For stdout, and for the other sinks, where colour may differ.
    out_theme: Theme,
    pub(super) aside_theme: Theme,
    pub(super) prompt_theme: Theme,
    /// Whether answers are data, which Markdown styling would alter.
    verbatim: bool,
    /// Where activity goes.
    aside_sink: Sink,
    flow: Option<Flow>,
    /// Whether a line of activity has been printed since this was last cleared.
    pub(super) follows_activity: bool,
}

impl Printer {
    pub(super) fn new(options: ConsoleOptions) -> Self {
        let mut printer = Self {
            options,
            screen: Screen::new(options.plain),
            theme_name: style::THEMES[0].to_owned(),
            custom_colours: BTreeMap::new(),
            chosen_background: None,
            reported_background: Background::named_by(&env_text("COLORFGBG").unwrap_or_default()),
            out_theme: Theme::plain(),
            aside_theme: Theme::plain(),
            prompt_theme: Theme::plain(),
            verbatim: false,
            aside_sink: Sink::Aside,
            flow: None,
            follows_activity: false,
        };
        let _ = printer.load_theme();
        printer
    }

    pub(super) fn use_theme_of(&mut self, config: &Config) {
        let settings = &config.settings;
        let name = settings.theme();
        let unknown = (!style::THEMES.contains(&name.as_str()))
            .then(|| format!("there is no theme named {name}; /themes lists them"));
        self.theme_name = name;
        self.custom_colours = settings.custom_theme();
        self.chosen_background = config.choice(keys::BACKGROUND);
        if let Some(problem) = self.load_theme().err().or(unknown) {
            self.warn(&format!("{}: {problem}", settings.path.display()));
        }
    }

    /// With 16 colours, the terminal chooses the shades itself.
    pub(super) fn ask_for_background(&mut self) {
        let has_shades =
            matches!(self.depth(Sink::Prompt), ColorDepth::Ansi256 | ColorDepth::TrueColor);
        if cfg!(unix) && has_shades && self.screen.is_rich() && self.chosen_background.is_none() {
            self.screen.control("\x1b]11;?\x1b\\");
        }
    }

    pub(super) fn note_background(&mut self, colour: Rgb) {
        self.reported_background = Background::of(colour);
        // A bad custom colour has been reported.
        let _ = self.load_theme();
    }

    pub fn background(&self) -> Background {
        self.chosen_background.unwrap_or(self.reported_background)
    }

    fn load_theme(&mut self) -> std::result::Result<(), String> {
        let background = self.background();
        let load = |depth| Theme::new(&self.theme_name, &self.custom_colours, depth, background);
        self.out_theme = load(self.depth(Sink::Out))?;
        let theme_for = |sink| match self.depth(sink) {
            depth if depth == self.depth(Sink::Out) => Ok(self.out_theme.clone()),
            depth => load(depth),
        };
        let aside_theme = theme_for(self.aside_sink)?;
        self.prompt_theme = theme_for(Sink::Prompt)?;
        self.aside_theme = aside_theme;
        Ok(())
    }

    pub(super) fn depth(&self, sink: Sink) -> ColorDepth {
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
            return ColorDepth::None;
        }
        ColorDepth::of_terminal(
            &env_text("TERM").unwrap_or_default(),
            &env_text("COLORTERM").unwrap_or_default(),
        )
    }

    /// The colours that stdout can show.
    pub fn color_depth(&self) -> ColorDepth {
        self.depth(Sink::Out)
    }

    /// Whether `--json` was given.
    pub fn json(&self) -> bool {
        self.options.json
    }

    pub fn is_quiet(&self) -> bool {
        self.options.quiet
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

    /// The rows of `text`, cleaned and wrapped to fit after `indent` columns.
    pub fn wrapped(&self, text: &str, indent: usize) -> Vec<String> {
        let paragraphs =
            Paragraphs::new(&Theme::plain(), Role::Muted, self.width().saturating_sub(indent));
        paragraphs.whole(&text::clean(text)).lines().map(str::to_owned).collect()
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
        let styled = self.screen.is_terminal(Sink::Out) || self.color_depth() != ColorDepth::None;
        (styled && !self.verbatim)
            .then(|| Markdown::new(self.out_theme.clone(), self.width(), self.screen.plain))
    }

    pub fn print_diff(&mut self, diff: &str) -> Result<()> {
        self.print_styled(&self.out_theme.diff(&text::clean(diff)))
    }

    /// Data for a pipe or a file, unfiltered. A terminal gets only its text.
    pub fn print_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if self.prints_to_terminal() {
            self.print(&text::decode(bytes))
        } else {
            self.screen.write_bytes(bytes)
        }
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

    pub(super) fn aside_styled(&mut self, line: &str) {
        if !self.options.quiet {
            self.write_aside(line);
        }
    }

    fn write_aside(&mut self, line: &str) {
        if self.screen.is_terminal(Sink::Out) {
            let _ = self.end_text();
        }
        self.follows_activity = true;
        // With stderr gone there is nobody to tell.
        let _ = self.screen.line(self.aside_sink, line);
    }

    pub(super) fn error(&mut self, error: &Error) {
        let _ = self.end_text();
        let paint = |role, text: &str| self.aside_theme.paint(role, text);
        let message = text::clean(&error.message);
        let hint = error
            .hint
            .as_ref()
            .map(|hint| format!("\n{} {}", paint(Role::Muted, "hint:"), text::clean(hint)));
        let lines = match error.kind {
            ErrorKind::BrokenPipe => return,
            ErrorKind::Cancelled => paint(Role::Warning, &message),
            _ => format!("{} {message}{}", paint(Role::Error, "error:"), hint.unwrap_or_default()),
        };
        self.write_aside(&lines);
    }

    /// Prints between two pieces of a message that is streaming, which then goes on as it was.
    pub(super) fn interject(&mut self, print: impl FnOnce(&mut Self)) {
        let flow = self.flow.take();
        print(self);
        self.flow = flow;
        if let Some(Flow::Answer(_, Some(writer))) = &mut self.flow {
            writer.note_cut();
        }
    }

    pub fn note(&mut self, line: &str) {
        self.labelled(Role::Info, "note", line);
    }

    pub fn warn(&mut self, line: &str) {
        self.labelled(Role::Warning, "warning", line);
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

    /// Returns the earlier sink.
    pub(super) fn send_activity_to(&mut self, sink: Sink) -> Sink {
        let earlier = std::mem::replace(&mut self.aside_sink, sink);
        let _ = self.load_theme();
        earlier
    }

    pub fn print_answers_verbatim(&mut self) {
        self.verbatim = true;
    }

    pub(super) fn is_mid_message(&self) -> bool {
        matches!(self.flow, Some(Flow::Answer(..)))
    }

    /// Ends whatever text is streaming, so that something else can be printed.
    pub(super) fn end_text(&mut self) -> Result<()> {
        match self.flow.take() {
            Some(Flow::Answer(_, writer)) => {
                let mut rest = String::new();
                if let Some(mut writer) = writer {
                    writer.finish(&mut rest);
                }
                self.screen.write(Sink::Out, &rest)?;
                self.screen.end_line(Sink::Out)
            }
            Some(Flow::Reasoning(_, mut paragraphs)) => {
                let _ = self.screen.write(Sink::Aside, &paragraphs.finish());
                self.screen.end_line(Sink::Aside).or(Ok(()))
            }
            Some(_) => self.screen.end_line(Sink::Aside).or(Ok(())),
            None => Ok(()),
        }
    }

    pub(super) fn stream_answer(&mut self, text: &str) -> Result<()> {
        if !self.is_mid_message() {
            self.end_text()?;
            self.screen.end_line(Sink::Out)?;
            if std::mem::take(&mut self.follows_activity) {
                self.leave_a_gap();
            }
            self.flow = Some(Flow::Answer(Filter::default(), self.markdown().map(Box::new)));
        }
        let width = self.width();
        let Some(Flow::Answer(filter, writer)) = &mut self.flow else { return Ok(()) };
        let mut shown = filter.push(text);
        if let Some(writer) = writer {
            writer.resize(width);
            writer.push(&std::mem::take(&mut shown), &mut shown);
        }
        self.screen.write(Sink::Out, &shown)
    }

    /// The text has paused, so its last word need not wait for the next.
    pub(super) fn release_word(&mut self) {
        let _ = match &mut self.flow {
            Some(Flow::Answer(_, Some(writer))) => self.screen.write(Sink::Out, &writer.pause()),
            Some(Flow::Reasoning(_, paragraphs)) => {
                self.screen.write(Sink::Aside, &paragraphs.pause())
            }
            _ => Ok(()),
        };
    }

    /// A blank line, where answers and activity share the screen.
    pub(super) fn leave_a_gap(&mut self) {
        let is_shared = self.screen.is_terminal(Sink::Out) && self.screen.is_terminal(Sink::Aside);
        if is_shared && !self.options.quiet {
            let _ = self.screen.line(Sink::Aside, "");
        }
    }

    pub(super) fn stream_reasoning(&mut self, text: &str) -> Result<()> {
        let mut label = "";
        if !matches!(self.flow, Some(Flow::Reasoning(..))) {
            self.end_text()?;
            let width = if self.screen.is_terminal(Sink::Aside) { self.screen.width() } else { 0 };
            let paragraphs = Paragraphs::new(&self.aside_theme, Role::Muted, width);
            self.flow = Some(Flow::Reasoning(Filter::default(), Box::new(paragraphs)));
            label = "thinking: ";
            self.follows_activity = true;
        }
        if let Some(Flow::Reasoning(filter, paragraphs)) = &mut self.flow {
            let shown = paragraphs.push(&format!("{label}{}", filter.push(text)));
            let _ = self.screen.write(Sink::Aside, &shown);
        }
        Ok(())
    }

    pub(super) fn stream_output(&mut self, output: &str) -> Result<()> {
        if !matches!(self.flow, Some(Flow::Output(_))) {
            self.end_text()?;
            self.flow = Some(Flow::Output(Filter::default()));
        }
        if let Some(Flow::Output(filter)) = &mut self.flow {
            let _ = self.screen.write(
                Sink::Aside,
                &self.aside_theme.paint(Role::Muted, &text::redact(&filter.push(output))),
            );
        }
        Ok(())
    }
}
