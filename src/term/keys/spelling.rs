//! How terminals spell keys: many ways when we read one, and one way when we pass it on.

use super::Keypress;
use crate::term::style::Rgb;
use crate::text;

pub const PASTE_START: &[u8] = b"\x1b[200~";
pub const PASTE_END: &[u8] = b"\x1b[201~";

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const SHIFT: u32 = 1;
const ALT: u32 = 2;
const CTRL: u32 = 4;

/// Whether the bytes so far may be the start of something longer.
#[derive(Clone, Copy, PartialEq)]
pub enum Continuation {
    MayContinue,
    Paused,
}

/// How many bytes the first key takes, and the key unless it is one that we ignore. `None` if it is incomplete.
pub fn first_key(bytes: &[u8], input: Continuation) -> Option<(usize, Option<Keypress>)> {
    let found = match *bytes {
        [] => return None,
        [ESCAPE, ..] => escaped(bytes),
        [byte, ..] if byte.is_ascii_control() => Some((1, control(byte))),
        _ => return typed_text(bytes, input),
    };
    match (found, bytes) {
        (Some(found), _) => Some(found),
        _ if input == Continuation::MayContinue => None,
        (None, [_]) => Some((1, Some(Keypress::Escape))),
        (None, &[_, letter]) => Some((2, Some(Keypress::Alt(letter.into())))),
        (None, _) => Some((bytes.len(), None)),
    }
}

fn control(byte: u8) -> Option<Keypress> {
    Some(match byte {
        b'\r' => Keypress::Enter,
        b'\n' => Keypress::LineFeed,
        b'\t' => Keypress::Tab,
        0x7f | 0x08 => Keypress::Backspace,
        ESCAPE => Keypress::Escape,
        0 => return None,
        _ => Keypress::Ctrl((byte | 0x40).to_ascii_lowercase().into()),
    })
}

fn typed_text(bytes: &[u8], input: Continuation) -> Option<(usize, Option<Keypress>)> {
    let run = bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len());
    let may_grow = run == bytes.len() && input == Continuation::MayContinue;
    let length = match std::str::from_utf8(&bytes[..run]) {
        Err(cut) if cut.error_len().is_none() && may_grow => cut.valid_up_to(),
        _ => run,
    };
    let text = text::clean(&String::from_utf8_lossy(&bytes[..length]));
    (length > 0).then(|| (length, (!text.is_empty()).then_some(Keypress::Text(text))))
}

fn escaped(bytes: &[u8]) -> Option<(usize, Option<Keypress>)> {
    match bytes[1..] {
        [] | [b'[', b'['] => None,
        // The Linux console's function keys.
        [b'[', b'[', _, ..] => Some((4, None)),
        [b'[' | b'O', ref rest @ ..] => {
            // rxvt ends a shifted key with `$`, which a terminal's replies have before their last letter.
            let is_rxvt = |at: usize| rest[at] == b'$' && !rest[..at].contains(&b';');
            let end =
                (0..rest.len()).find(|at| !(0x20..0x40).contains(&rest[*at]) || is_rxvt(*at))?;
            if rest[end].is_ascii_control() {
                return Some((end + 2, None));
            }
            Some((end + 3, named_key(&String::from_utf8_lossy(&rest[..end]), rest[end])))
        }
        // A reply from the terminal.
        [b']' | b'P' | b'_', ref rest @ ..] => {
            let end = rest.iter().position(u8::is_ascii_control)?;
            let terminator = match rest[end..] {
                [ESCAPE] => return None,
                [ESCAPE, b'\\', ..] => 2,
                [BELL, ..] => 1,
                _ => 0,
            };
            let colour = background(&String::from_utf8_lossy(&rest[..end]));
            Some((end + 2 + terminator, colour.map(Keypress::Background)))
        }
        // Some terminals put an escape byte before an arrow to say Alt.
        [ESCAPE, b'[' | b'O', ..] => {
            let (length, key) = escaped(&bytes[1..])?;
            let by_word = match key {
                Some(Keypress::Left) => Some(Keypress::Alt('b')),
                Some(Keypress::Right) => Some(Keypress::Alt('f')),
                other => other,
            };
            Some((length + 1, by_word))
        }
        [b'\r', ..] => Some((2, Some(Keypress::Newline))),
        [0x7f | 0x08, ..] => Some((2, Some(Keypress::AltBackspace))),
        [letter, ..] if letter.is_ascii_graphic() => Some((2, Some(Keypress::Alt(letter.into())))),
        _ => Some((1, Some(Keypress::Escape))),
    }
}

fn named_key(parameters: &str, last: u8) -> Option<Keypress> {
    let number = |at: usize| parameters.split(';').nth(at)?.split(':').next()?.parse::<u32>().ok();
    let modifiers = number(1).unwrap_or(1).saturating_sub(1) & (SHIFT | ALT | CTRL);
    let by_word = modifiers & (ALT | CTRL) != 0;
    Some(match (last, number(0)) {
        (b'A', _) => Keypress::Up,
        (b'B', _) => Keypress::Down,
        (b'C', _) if by_word => Keypress::Alt('f'),
        (b'D', _) if by_word => Keypress::Alt('b'),
        (b'C', _) => Keypress::Right,
        (b'D', _) => Keypress::Left,
        (b'H', _) | (b'~', Some(1 | 7)) => Keypress::Home,
        (b'F', _) | (b'~', Some(4 | 8)) => Keypress::End,
        (b'~', Some(3)) => Keypress::Delete,
        (b'Z', _) => Keypress::BackTab,
        // Konsole's Shift-Enter.
        (b'M', None) if parameters.is_empty() => Keypress::Newline,
        // xterm's `modifyOtherKeys`, and the `CSI u` of kitty, tmux and iTerm2.
        (b'~', Some(27)) => return modified(number(2)?, modifiers),
        (b'u', Some(code)) => return modified(code, modifiers),
        _ => return None,
    })
}

fn modified(code: u32, modifiers: u32) -> Option<Keypress> {
    // Higher codes include keys with no text, such as Caps Lock.
    let byte = u8::try_from(code).ok().filter(u8::is_ascii)?;
    match (byte, modifiers) {
        (b'\r', 1..) => Some(Keypress::Newline),
        (b'\t', SHIFT) => Some(Keypress::BackTab),
        (0x7f | 0x08, ALT | CTRL) => Some(Keypress::AltBackspace),
        _ if byte.is_ascii_control() => control(byte),
        (_, 0) => Some(Keypress::Text(char::from(byte).into())),
        (_, SHIFT) => Some(Keypress::Text(char::from(byte.to_ascii_uppercase()).into())),
        (_, ALT) => Some(Keypress::Alt(byte.into())),
        (b'@'..=b'z', CTRL) => control(byte & 0x1f),
        _ => None,
    }
}

/// Reads `11;rgb:RRRR/GGGG/BBBB`, in which a channel has one to four digits.
fn background(reply: &str) -> Option<Rgb> {
    let channels = reply.strip_prefix("11;rgb")?.split_once(':')?.1.split('/');
    let mut channels = channels.map(|hex| u8::from_str_radix(hex.repeat(2).get(..2)?, 16).ok());
    Some(Rgb([channels.next()??, channels.next()??, channels.next()??]))
}

/// The spelling that rustyline reads.
#[cfg(unix)]
pub fn spell(key: &Keypress) -> Vec<u8> {
    let fixed = match key {
        Keypress::Text(text) => return text.clone().into_bytes(),
        Keypress::Paste(text) => return [PASTE_START, text.as_bytes(), PASTE_END].concat(),
        Keypress::Ctrl(letter) => return vec![*letter as u8 & 0x1f],
        // These two would begin a sequence.
        Keypress::Alt('[' | 'O') | Keypress::Background(_) => "",
        Keypress::Alt(letter) => return vec![ESCAPE, *letter as u8],
        Keypress::Enter => "\r",
        Keypress::LineFeed | Keypress::Newline => "\n",
        Keypress::Tab => "\t",
        Keypress::BackTab => "\x1b[Z",
        Keypress::Backspace => "\x7f",
        Keypress::AltBackspace => "\x1b\x7f",
        Keypress::Escape => "\x1b",
        Keypress::Up => "\x1b[A",
        Keypress::Down => "\x1b[B",
        Keypress::Right => "\x1b[C",
        Keypress::Left => "\x1b[D",
        Keypress::Home => "\x1b[H",
        Keypress::End => "\x1b[F",
        Keypress::Delete => "\x1b[3~",
    };
    fixed.into()
}

/// How many of a paste's last bytes are the start of its end mark, or of a character.
pub fn unfinished_end(bytes: &[u8]) -> usize {
    let of_mark = (1..PASTE_END.len()).find(|length| bytes.ends_with(&PASTE_END[..*length]));
    of_mark.unwrap_or_else(|| bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()))
}

pub fn pasted(bytes: &[u8]) -> String {
    text::clean(&String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
