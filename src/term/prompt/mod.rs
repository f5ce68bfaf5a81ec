//! The prompt of a rich terminal, which is rustyline's.

mod history;
mod inputrc;
#[cfg(unix)]
mod relay;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use rustyline::completion::Completer;
use rustyline::config::{BellStyle, Configurer};
use rustyline::error::ReadlineError;
use rustyline::{
    Behavior, Cmd, ColorMode, CompletionType, ConditionalEventHandler, EditMode, Event,
    EventContext, EventHandler, ExternalPrinter, KeyCode, KeyEvent, Modifiers,
};

pub use self::history::Inputs;
use self::relay::Relay;
use super::completion::{Complete, Tab, Tabs};
use super::draft::Line;
use super::keyboard;
use super::keys::{KeyDecoder, Keypress};
use crate::config::{Config, keys as config_keys};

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
#[derive(PartialEq)]
pub enum Ending {
    Enter,
    /// Tab has these rows to show. rustyline's own list would open a pager.
    Listing(Vec<String>),
    Shortcut(Shortcut),
    Suspend,
    Interrupt,
    EndOfInput,
}

pub struct Typed {
    pub ending: Ending,
    pub line: Line,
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
            Keypress::Enter
                | Keypress::Tab
                | Keypress::Escape
                | Keypress::Ctrl('c' | 'd' | 'z' | '\\')
        )
}

impl Completer for Keys {
    type Candidate = String;

    fn complete(
        &self,
        _: &str,
        _: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self
            .reading()
            .tab
            .take()
            .map(|tab| (tab.start, vec![tab.replacement]))
            .unwrap_or_default())
    }
}

impl rustyline::hint::Hinter for Keys {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Keys {}
impl rustyline::validate::Validator for Keys {}
impl rustyline::Helper for Keys {}

/// What `read` and the key handler tell each other.
#[derive(Default)]
struct Reading {
    purpose: Purpose,
    tabs: Tabs,
    /// What rustyline is about to type.
    tab: Option<Tab>,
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
        reading.ended = None;
        let line = || Line { text: context.line().to_owned(), cursor: context.pos() };
        let ending = match *event.get(0)? {
            KeyEvent(KeyCode::Tab, _) | KeyEvent(KeyCode::Char('I'), Modifiers::CTRL) => {
                let tab = reading
                    .tabs
                    .press(&context.line()[..context.pos()], keyboard::usable_columns())?;
                if tab.listing.is_empty() {
                    reading.tab = Some(tab);
                    return Some(Cmd::Complete);
                }
                let mut line = line();
                line.replace_from(tab.start, &tab.replacement);
                reading.ended = Some(Typed { ending: Ending::Listing(tab.listing), line });
                return Some(Cmd::AcceptLine);
            }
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
        reading.ended = Some(Typed { ending, line: line() });
        Some(Cmd::AcceptLine)
    }
}

pub enum Editor {
    Rich(Box<RichEditor>),
    /// The console edits the line itself.
    Plain(Box<Inputs>),
}

impl Editor {
    pub fn history(&self) -> &Inputs {
        match self {
            Self::Rich(editor) => editor.inner.history(),
            Self::Plain(history) => history,
        }
    }

    pub fn history_mut(&mut self) -> &mut Inputs {
        match self {
            Self::Rich(editor) => editor.inner.history_mut(),
            Self::Plain(history) => history,
        }
    }
}

pub struct RichEditor {
    inner: rustyline::Editor<Keys, Inputs>,
    keys: Keys,
    relay: Relay,
    /// Prints above the prompt. It is made when there may first be news.
    above: Option<mpsc::Sender<String>>,
}

/// What comes in while a line is read.
pub struct Sources<'a> {
    pub decoder: &'a mut KeyDecoder,
    /// Asked now and then for a line to print.
    pub news: Option<&'a mut (dyn FnMut() -> Option<String> + Send)>,
}

impl RichEditor {
    pub fn new(history: Inputs, mode: EditMode, color: ColorMode) -> rustyline::Result<Self> {
        let config = rustyline::Config::builder()
            .completion_type(CompletionType::List)
            .bell_style(BellStyle::None)
            .bracketed_paste(false)
            .color_mode(color)
            .behavior(if cfg!(unix) { Behavior::Stdio } else { Behavior::PreferTerm })
            .edit_mode(mode);
        let relay = Relay::open()?;
        let mut inner =
            relay.prepare(|| rustyline::Editor::with_history(config.build(), history))??;
        // The relay sends each key whole.
        inner.set_keyseq_timeout(Some(0));
        let keys = Keys::default();
        inner.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
        inner.set_helper(Some(keys.clone()));
        Ok(Self { inner, keys, relay, above: None })
    }

    /// It has a thread of its own, because a print can wait for a key that the relay has yet to pass on.
    fn printer_above(&mut self) -> Option<mpsc::Sender<String>> {
        if self.above.is_none() {
            let mut printer = self.inner.create_external_printer().ok()?;
            let (sender, lines) = mpsc::channel::<String>();
            std::thread::spawn(move || {
                lines.into_iter().try_for_each(|line| printer.print(line + "\n"))
            });
            self.above = Some(sender);
        }
        self.above.clone()
    }

    /// `prompt` is plain and styled.
    pub fn read(
        &mut self,
        prompt: (&str, &str),
        draft: &Line,
        purpose: Purpose,
        complete: Option<Complete>,
        Sources { decoder, news }: Sources,
    ) -> Typed {
        self.keys.reading().purpose = purpose;
        self.keys.reading().tabs.complete = complete;
        let print_news = news.and_then(|next| {
            let above = self.printer_above()?;
            Some(move || {
                while let Some(line) = next() {
                    let _ = above.send(line);
                }
            })
        });
        let read = || self.inner.readline_with_initial(&prompt, draft.halves());
        let read = self.relay.serve(decoder, print_news, read);
        let (ending, text) = match (read, self.keys.reading().ended.take()) {
            (_, Some(typed)) => return typed,
            (Ok(Ok(line)), None) => (Ending::Enter, line),
            (Ok(Err(ReadlineError::Interrupted)), None) => (Ending::Interrupt, String::new()),
            _ => (Ending::EndOfInput, String::new()),
        };
        Typed { ending, line: text.into() }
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

        pub fn serve<T>(
            &self,
            _: &mut KeyDecoder,
            _: Option<impl FnMut()>,
            read: impl FnOnce() -> T,
        ) -> std::io::Result<T> {
            Ok(read())
        }
    }
}
