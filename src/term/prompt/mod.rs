//! The prompt of a rich terminal, which is rustyline's.

mod history;
mod inputrc;
#[cfg(unix)]
mod relay;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustyline::completion::{Completer, Pair};
use rustyline::config::{BellStyle, Configurer};
use rustyline::error::ReadlineError;
use rustyline::{
    Behavior, Cmd, ColorMode, CompletionType, ConditionalEventHandler, EditMode, Event,
    EventContext, EventHandler, KeyCode, KeyEvent, Modifiers,
};

pub use self::history::Inputs;
use self::relay::Relay;
use super::completion::{Complete, Tab, Tabs};
use super::keyboard;
use super::keys::{KeyDecoder, Keypress};
use crate::config::{Config, keys as config_keys};
use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    OpenEditor,
    CycleMode,
    PickModel,
}

impl Shortcut {
    pub fn of(key: &Keypress) -> Option<Self> {
        match key {
            Keypress::Ctrl('g') => Some(Self::OpenEditor),
            Keypress::Ctrl('o') => Some(Self::PickModel),
            Keypress::BackTab => Some(Self::CycleMode),
            _ => None,
        }
    }
}

/// What a prompt asks for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Input,
    /// Esc declines.
    Answer,
}

/// How the reading of a line ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Enter,
    Shortcut(Shortcut),
    Suspend,
    Interrupt,
    EndOfInput,
}

pub struct Typed {
    pub ending: Ending,
    pub text: String,
    pub cursor: usize,
}

pub fn edit_mode(config: &Config) -> EditMode {
    let is_vi = match config.text(config_keys::EDIT_MODE) {
        Some(mode) => mode != "emacs",
        None => inputrc::asks_for_vi(&config.paths),
    };
    if is_vi { EditMode::Vi } else { EditMode::Emacs }
}

#[cfg(unix)]
fn may_end_reading(key: &Keypress) -> bool {
    Shortcut::of(key).is_some()
        || matches!(
            key,
            Keypress::Enter | Keypress::Escape | Keypress::Ctrl('c' | 'd' | 'z' | '\\')
        )
}

struct Helper(RefCell<Tabs>);

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let tab = self.0.borrow_mut().press(&line[..cursor], keyboard::usable_columns());
        let Some(Tab { start, replacement, mut listing }) = tab else { return Ok((0, Vec::new())) };
        if listing.is_empty() {
            listing.push(replacement.clone());
        }
        // rustyline types what all the replacements begin with, and lists the displays.
        let pair = |display| Pair { display, replacement: replacement.clone() };
        Ok((start, listing.into_iter().map(pair).collect()))
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Helper {}
impl rustyline::validate::Validator for Helper {}
impl rustyline::Helper for Helper {}

/// What `read` and the key handler tell each other.
#[derive(Default)]
struct Reading {
    purpose: Purpose,
    /// Set by a key of ours that ends the reading.
    ended: Option<Typed>,
}

#[derive(Clone, Default)]
struct Keys(Arc<Mutex<Reading>>);

impl Keys {
    fn reading(&self) -> MutexGuard<'_, Reading> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ConditionalEventHandler for Keys {
    fn handle(
        &self,
        event: &Event,
        _: rustyline::RepeatCount,
        _: bool,
        context: &EventContext,
    ) -> Option<Cmd> {
        let mut reading = self.reading();
        let ending = match *event.get(0)? {
            KeyEvent(KeyCode::Char('J'), Modifiers::CTRL)
            | KeyEvent(KeyCode::Enter, Modifiers::ALT | Modifiers::SHIFT) => {
                return Some(Cmd::Newline);
            }
            // It follows Ctrl-S from habit, even if the pause has already ended.
            KeyEvent(KeyCode::Char('Q'), Modifiers::CTRL) => return Some(Cmd::Noop),
            KeyEvent(KeyCode::Char('C'), Modifiers::CTRL) => Ending::Interrupt,
            KeyEvent(KeyCode::Esc, _) if reading.purpose == Purpose::Answer => Ending::Interrupt,
            KeyEvent(KeyCode::Char('Z'), Modifiers::CTRL) if cfg!(unix) => Ending::Suspend,
            KeyEvent(KeyCode::Char(letter), Modifiers::CTRL) => {
                Ending::Shortcut(Shortcut::of(&Keypress::Ctrl(letter.to_ascii_lowercase()))?)
            }
            KeyEvent(KeyCode::BackTab, _) => Ending::Shortcut(Shortcut::of(&Keypress::BackTab)?),
            _ => return None,
        };
        let text = context.line().to_owned();
        reading.ended = Some(Typed { ending, text, cursor: context.pos() });
        Some(Cmd::AcceptLine)
    }
}

pub struct Editor {
    inner: rustyline::Editor<Helper, Inputs>,
    keys: Keys,
    relay: Relay,
}

impl Editor {
    pub fn new(history: Inputs, mode: EditMode, color: ColorMode) -> Result<Self> {
        let build = || -> rustyline::Result<_> {
            let config = rustyline::Config::builder()
                .completion_type(CompletionType::List)
                .completion_show_all_if_ambiguous(true)
                .completion_prompt_limit(usize::MAX)
                .bell_style(BellStyle::None)
                .bracketed_paste(false)
                .color_mode(color)
                .behavior(if cfg!(unix) { Behavior::Stdio } else { Behavior::PreferTerm })
                .edit_mode(mode);
            let relay = Relay::open()?;
            Ok((
                relay.prepare(|| rustyline::Editor::with_history(config.build(), history))??,
                relay,
            ))
        };
        let (mut inner, relay) = build().map_err(|cause| {
            Error::failed(Code::Terminal, format!("cannot use the terminal: {cause}"))
                .hint("try --script, or `codexa exec`")
        })?;
        // The relay sends each key whole.
        inner.set_keyseq_timeout(Some(0));
        let keys = Keys::default();
        inner.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
        Ok(Self { inner, keys, relay })
    }

    /// `prompt` is plain and styled. `draft` is the text before and after the cursor.
    pub fn read(
        &mut self,
        prompt: (&str, &str),
        draft: (&str, &str),
        purpose: Purpose,
        complete: Option<Complete>,
        decoder: &mut KeyDecoder,
    ) -> Typed {
        self.inner.set_helper(Some(Helper(RefCell::new(Tabs::new(complete)))));
        *self.keys.reading() = Reading { purpose, ended: None };
        let read = self.relay.serve(decoder, || self.inner.readline_with_initial(&prompt, draft));
        let (ending, text) = match (read, self.keys.reading().ended.take()) {
            (_, Some(typed)) => return typed,
            (Ok(Ok(line)), None) => (Ending::Enter, line),
            (Ok(Err(ReadlineError::Interrupted)), None) => (Ending::Interrupt, String::new()),
            _ => (Ending::EndOfInput, String::new()),
        };
        Typed { ending, cursor: text.len(), text }
    }

    pub fn history(&self) -> &Inputs {
        self.inner.history()
    }

    pub fn history_mut(&mut self) -> &mut Inputs {
        self.inner.history_mut()
    }
}

/// The console gives rustyline whole keys.
#[cfg(windows)]
mod relay {
    use super::KeyDecoder;

    pub struct Relay;

    impl Relay {
        pub fn open() -> std::io::Result<Self> {
            Ok(Self)
        }

        pub fn prepare<T>(&self, make: impl FnOnce() -> T) -> std::io::Result<T> {
            Ok(make())
        }

        pub fn serve<T>(&self, _: &mut KeyDecoder, read: impl FnOnce() -> T) -> std::io::Result<T> {
            Ok(read())
        }
    }
}
