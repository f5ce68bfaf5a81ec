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

    /// A stalled connection delivers these among its lines. The other keys are more likely bytes of a pasted log.
    fn corrects_text(&self) -> bool {
        use Keypress::{AltBackspace, Backspace, Ctrl, Delete, End, Home, Left, Right};
        matches!(
            self,
            Backspace
                | AltBackspace
                | Delete
                | Left
                | Right
                | Home
                | End
                | Ctrl('a' | 'e' | 'u' | 'w')
        )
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
    /// Whether text has followed a Tab, which is then no request to complete.
    has_columns: bool,
}

impl Burst {
    fn add(&mut self, key: Keypress) {
        if let Keypress::Text(text) = &key {
            self.text_bytes += text.len();
        }
        self.has_second_line |= self.has_line_end && key.has_text();
        self.has_columns |= self.keys.last() == Some(&Keypress::Tab) && key.has_text();
        self.has_line_end |= key.ends_line();
        self.keys.push(key);
    }

    /// One from a terminal that does not mark its pastes.
    fn is_paste(&self) -> bool {
        self.has_second_line
            || self.text_bytes >= LONG_TEXT
            || (self.has_columns && !self.may_run())
    }

    /// Whether its first line would be a command.
    fn may_run(&self) -> bool {
        self.keys.first().is_some_and(|key| key.as_pasted().trim_start().starts_with(['!', '/']))
    }

    fn may_be_paste(&self) -> bool {
        self.is_paste() || (self.has_line_end && self.text_bytes > 0)
    }

    /// A paste becomes one key. What follows its last text is kept, such as the Enter that sends it.
    fn into_keys(mut self) -> Vec<Keypress> {
        let last_text = self.keys.iter().rposition(Keypress::has_text);
        let Some(last) = last_text.filter(|_| self.is_paste()) else { return self.keys };
        let mut after = self.keys.split_off(last + 1);
        after.dedup_by(|one, other| one.ends_line() && other.ends_line());
        let mut keys = Vec::new();
        for key in self.keys {
            match keys.last_mut() {
                _ if key.corrects_text() => keys.push(key),
                Some(Keypress::Paste(text)) => text.push_str(key.as_pasted()),
                _ => keys.push(Keypress::Paste(key.as_pasted().to_owned())),
            }
        }
        keys.append(&mut after);
        keys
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
    /// How many of `bytes` have outlasted a pause in that paste, since they may begin its end mark or a character.
    carried: usize,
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
        if self.bytes.len() > self.carried || self.burst.is_paste() {
            return Some(PAUSE);
        }
        let wait = if self.burst.may_run() { PAUSE } else { NEXT_LINE };
        self.burst.may_be_paste().then_some(wait)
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
        let is_key = match self.bytes[self.carried..] {
            [] => return,
            [only] => only.is_ascii_control(),
            [.., last] => last == 0x03,
        };
        let kept = if is_key { 1 } else { spelling::unfinished_end(&self.bytes) };
        self.add_paste(self.bytes.len() - kept, 0);
        if is_key {
            self.open_paste = None;
        } else {
            self.open_paste = Some(0);
            self.carried = kept;
        }
    }

    fn add_paste(&mut self, length: usize, mark: usize) {
        let text = spelling::pasted(&self.bytes[..length]);
        self.bytes.drain(..length + mark);
        self.carried = 0;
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
#[cfg(any(unix, test))]
pub fn decode(bytes: &[u8]) -> VecDeque<Keypress> {
    let mut decoder = KeyDecoder::default();
    decoder.push(bytes);
    decoder.pause();
    decoder.keys
}
