//! The line editor of a rich terminal, and the saved history.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{
    Behavior, Cmd, CompletionType, ConditionalEventHandler, Event, EventContext, EventHandler,
    KeyCode, KeyEvent, Modifiers,
};

use super::keyboard;
use crate::error::{Code, Error, Result};
use crate::files;

const HISTORY_ENTRIES: usize = 1000;
const MAX_HISTORY_ENTRY: usize = 64 << 10;
/// With this much still unread behind an Enter, the Enter is part of an unmarked paste.
const PASTE_BACKLOG: u64 = 256;

/// Given the text before the cursor, returns where the word starts and what it could be.
pub type Complete = Rc<dyn Fn(&str) -> (usize, Vec<String>)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    OpenEditor,
    CycleMode,
    PickModel,
}

pub enum Read {
    Line(String),
    /// With the text typed so far.
    Shortcut(Shortcut, String),
    Interrupted,
    End,
}

#[derive(Default)]
struct Helper(Option<Complete>);

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, words) =
            self.0.as_ref().map(|complete| complete(&line[..cursor])).unwrap_or_default();
        let safe = words
            .into_iter()
            .filter(|word| crate::text::escape(word) == *word && !word.contains('\n'));
        Ok((start, safe.map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Helper {}
impl rustyline::validate::Validator for Helper {}
impl rustyline::Helper for Helper {}

/// What the key handlers tell `read`.
#[derive(Default)]
struct Noticed {
    shortcut: Option<Shortcut>,
    /// The rest of an unmarked paste, collected without echo: drawing it line by line would take quadratic time.
    paste: Option<String>,
}

#[derive(Clone, Default)]
struct Keys(Arc<Mutex<Noticed>>);

impl Keys {
    fn noticed(&self) -> MutexGuard<'_, Noticed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ConditionalEventHandler for Keys {
    fn handle(
        &self,
        event: &Event,
        _: rustyline::RepeatCount,
        _: bool,
        _: &EventContext,
    ) -> Option<Cmd> {
        let KeyEvent(code, modifiers) = *event.get(0)?;
        let mut noticed = self.noticed();
        let is_enter = (code, modifiers) == (KeyCode::Enter, Modifiers::NONE);
        let is_line_feed = (code, modifiers) == (KeyCode::Char('J'), Modifiers::CTRL);
        if (is_enter || is_line_feed)
            && noticed.paste.is_none()
            && keyboard::pending_bytes(0) >= PASTE_BACKLOG
        {
            noticed.paste = Some(String::new());
        }
        if let Some(paste) = &mut noticed.paste {
            let is_over = keyboard::pending_bytes(50) == 0;
            match code {
                _ if is_enter && is_over => return Some(Cmd::AcceptLine),
                _ if is_enter || is_line_feed => paste.push('\n'),
                KeyCode::Tab => paste.push('\t'),
                KeyCode::Char(c) if modifiers.is_empty() => paste.push(c),
                _ => {}
            }
            if is_over && let Some(paste) = noticed.paste.take() {
                return Some(Cmd::Insert(1, paste));
            }
            return Some(Cmd::Noop);
        }
        noticed.shortcut = Some(match (code, modifiers) {
            _ if is_line_feed => return Some(Cmd::Newline),
            (KeyCode::Enter, Modifiers::ALT) => return Some(Cmd::Newline),
            (KeyCode::Char('G'), Modifiers::CTRL) => Shortcut::OpenEditor,
            (KeyCode::Char('O'), Modifiers::CTRL) => Shortcut::PickModel,
            (KeyCode::BackTab, _) => Shortcut::CycleMode,
            // It follows Ctrl-S from habit, even if the pause has already ended.
            (KeyCode::Char('Q'), Modifiers::CTRL) => return Some(Cmd::Noop),
            _ => return None,
        });
        Some(Cmd::AcceptLine)
    }
}

pub struct Editor {
    inner: rustyline::Editor<Helper, FileHistory>,
    keys: Keys,
    history_file: Option<PathBuf>,
}

impl Editor {
    pub fn new(
        history_file: Option<PathBuf>,
        stdout_is_terminal: bool,
        coloured: bool,
    ) -> Result<Self> {
        let build = || {
            let config = rustyline::Config::builder()
                .max_history_size(HISTORY_ENTRIES)?
                .history_ignore_space(true)
                .completion_type(CompletionType::List)
                .keyseq_timeout(Some(50))
                .color_mode(if coloured {
                    rustyline::ColorMode::Forced
                } else {
                    rustyline::ColorMode::Disabled
                })
                .behavior(if stdout_is_terminal { Behavior::Stdio } else { Behavior::PreferTerm });
            rustyline::Editor::with_config(config.build())
        };
        let mut inner = build().map_err(|cause| {
            Error::failed(Code::Terminal, format!("cannot use the terminal: {cause}"))
                .hint("try --plain")
        })?;
        let keys = Keys::default();
        inner.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
        inner.set_helper(Some(Helper::default()));
        if let Some(file) = &history_file {
            // There is none before the first prompt.
            let _ = inner.load_history(file);
        }
        Ok(Self { inner, keys, history_file })
    }

    pub fn read(&mut self, prompt: (&str, &str), draft: &str, complete: Option<Complete>) -> Read {
        self.inner.set_helper(Some(Helper(complete)));
        let read = self.inner.readline_with_initial(&prompt, (draft, ""));
        let Noticed { shortcut, paste } = std::mem::take(&mut *self.keys.noticed());
        match (read, shortcut) {
            (Ok(draft), Some(shortcut)) => Read::Shortcut(shortcut, draft),
            (Ok(line), None) => Read::Line(line + &paste.unwrap_or_default()),
            (Err(ReadlineError::Interrupted), _) => Read::Interrupted,
            // Invalid UTF-8 discards the line, and does not end the shell.
            (Err(ReadlineError::Io(cause)), _)
                if cause.kind() == std::io::ErrorKind::InvalidData =>
            {
                Read::Interrupted
            }
            (Err(_), _) => Read::End,
        }
    }

    /// History is a convenience: where it cannot be saved, it lasts for the session.
    pub fn remember(&mut self, line: &str) {
        if line.len() > MAX_HISTORY_ENTRY
            || !self.inner.add_history_entry(crate::text::clean(line)).unwrap_or(false)
        {
            return;
        }
        // rustyline truncates a missing file before it locks it, which could cost another shell's entries.
        let exists = |file: &&PathBuf| {
            file.parent().is_some_and(|folder| files::create_private_folder(folder).is_ok())
                && files::open_append(file).is_ok()
        };
        if let Some(file) = self.history_file.as_ref().filter(exists) {
            let _ = self.inner.append_history(file);
        }
    }
}
