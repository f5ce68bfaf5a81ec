//! Turns typed bytes into keys, and tells a paste from typing. It does no I/O, and input may be split anywhere.

mod spelling;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

#[cfg(unix)]
pub use self::spelling::spell;
use self::spelling::{Continuation, PASTE_END, PASTE_START};
use super::style::Rgb;

/// After this long, an escape byte is the Esc key and a paste has ended.
const PAUSE: Duration = Duration::from_millis(50);
/// How long the second line of a paste may take to follow the first. Only an Enter that came with its text waits.
const NEXT_LINE: Duration = Duration::from_millis(4);
/// Nobody types this many bytes at once.
const LONG_TEXT: usize = 256;

pub const INTERRUPT: Keypress = Keypress::Ctrl('c');
pub const END_OF_FILE: Keypress = Keypress::Ctrl('d');
pub const SUSPEND: Keypress = Keypress::Ctrl('z');

#[derive(Clone, Debug, PartialEq)]
pub enum Keypress {
    Text(String),
    Paste(String),
    Enter,
    /// Ctrl-J. It is also the Enter of Emacs and of a console in line mode.
    LineFeed,
    /// Shift-Enter or Alt-Enter.
    Newline,
    Tab,
    BackTab,
    Backspace,
    AltBackspace,
    Delete,
    Escape,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    /// In lower case.
    Ctrl(char),
    Alt(char),
    /// No key, but the terminal's answer about its colour.
    Background(Rgb),
}

impl Keypress {
    pub fn ends_line(&self) -> bool {
        matches!(self, Self::Enter | Self::LineFeed)
    }

    pub fn stops_work(&self) -> bool {
        matches!(self, &INTERRUPT | Self::Escape)
    }

    fn has_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Paste(_))
    }

    fn as_pasted(&self) -> &str {
        match self {
            Self::Text(text) | Self::Paste(text) => text,
            Self::Enter | Self::LineFeed | Self::Newline => "\n",
            Self::Tab => "\t",
            _ => "",
        }
    }
}

/// Keys that arrived with no pause between them.
#[derive(Default)]
struct Burst {
    keys: Vec<Keypress>,
    text_bytes: usize,
    has_line_end: bool,
    has_second_line: bool,
}

impl Burst {
    fn add(&mut self, key: Keypress) {
        if let Keypress::Text(text) = &key {
            self.text_bytes += text.len();
        }
        self.has_second_line |= self.has_line_end && key.has_text();
        self.has_line_end |= key.ends_line();
        self.keys.push(key);
    }

    /// One from a terminal that does not mark its pastes.
    fn is_paste(&self) -> bool {
        self.has_second_line || self.text_bytes >= LONG_TEXT
    }

    fn may_be_paste(&self) -> bool {
        self.is_paste() || (self.has_line_end && self.text_bytes > 0)
    }

    /// A paste becomes one key. What follows its last text is kept, such as the Enter that sends it.
    fn into_keys(mut self) -> Vec<Keypress> {
        if let Some(last) =
            self.keys.iter().rposition(Keypress::has_text).filter(|_| self.is_paste())
        {
            let text: String = self.keys[..=last].iter().map(Keypress::as_pasted).collect();
            self.keys.splice(..=last, [Keypress::Paste(text)]);
            self.keys.dedup_by(|one, other| one.ends_line() && other.ends_line());
        }
        self.keys
    }
}

#[derive(Default)]
pub struct KeyDecoder {
    pub keys: VecDeque<Keypress>,
    /// The colour that the terminal last reported.
    pub background: Option<Rgb>,
    bytes: Vec<u8>,
    burst: Burst,
    after_return: bool,
    /// Within a marked paste, how many of `bytes` have been searched for its end.
    open_paste: Option<usize>,
}

impl KeyDecoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.decode(Continuation::MayContinue);
        if !self.burst.may_be_paste() {
            self.release();
        }
    }

    /// If the next bytes decide what the last ones mean, how long to wait for them before calling `pause`.
    pub fn patience(&self) -> Option<Duration> {
        if !self.bytes.is_empty() || self.burst.is_paste() {
            return Some(PAUSE);
        }
        self.burst.may_be_paste().then_some(NEXT_LINE)
    }

    pub fn pause(&mut self) {
        if self.open_paste.is_some() {
            self.pause_in_paste();
        }
        self.decode(Continuation::Paused);
        self.release();
    }

    /// The end mark may be late or lost. What has come is handed over, and a key such as Ctrl-C ends the paste.
    fn pause_in_paste(&mut self) {
        let key_length = match self.bytes[..] {
            [only] if only.is_ascii_control() => 1,
            [.., 0x03] => 1,
            _ => 0,
        };
        self.add_paste(self.bytes.len() - key_length, 0);
        self.open_paste = (key_length == 0).then_some(0);
    }

    fn add_paste(&mut self, length: usize, mark: usize) {
        let text = spelling::pasted(&self.bytes[..length]);
        self.bytes.drain(..length + mark);
        if !text.is_empty() {
            self.burst.add(Keypress::Paste(text));
        }
    }

    fn decode(&mut self, input: Continuation) {
        loop {
            let Some(searched) = self.open_paste else {
                self.decode_keys(input);
                if self.open_paste.is_none() {
                    return;
                }
                continue;
            };
            let mut windows = self.bytes[searched..].windows(PASTE_END.len());
            let Some(end) = windows.position(|window| window == PASTE_END) else {
                self.open_paste = Some(self.bytes.len().saturating_sub(PASTE_END.len()));
                return;
            };
            self.add_paste(searched + end, PASTE_END.len());
            self.open_paste = None;
        }
    }

    /// Stops at the start of a marked paste.
    fn decode_keys(&mut self, input: Continuation) {
        let mut used = 0;
        while let Some((length, key)) = spelling::first_key(&self.bytes[used..], input) {
            let starts_paste = &self.bytes[used..used + length] == PASTE_START;
            used += length;
            let completes_crlf = self.after_return && key == Some(Keypress::LineFeed);
            self.after_return = key == Some(Keypress::Enter);
            match key {
                Some(Keypress::Background(colour)) => self.background = Some(colour),
                Some(INTERRUPT) => {
                    self.burst.add(INTERRUPT);
                    self.release();
                }
                Some(key) if !completes_crlf => self.burst.add(key),
                _ => {}
            }
            if starts_paste {
                self.open_paste = Some(0);
                break;
            }
        }
        self.bytes.drain(..used);
    }

    fn release(&mut self) {
        self.keys.extend(std::mem::take(&mut self.burst).into_keys());
    }
}

/// The keys in bytes that are all there.
pub fn decode(bytes: &[u8]) -> VecDeque<Keypress> {
    let mut decoder = KeyDecoder::default();
    decoder.push(bytes);
    decoder.pause();
    decoder.keys
}
