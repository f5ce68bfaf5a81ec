//! Turns typed bytes into keys. It does no I/O, and input may be split anywhere.

use std::collections::VecDeque;

use unicode_segmentation::UnicodeSegmentation;

const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// Nobody types this much at once, so it is a paste from a terminal that does not mark them.
pub const UNMARKED_PASTE: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Keypress {
    Text(String),
    Paste(String),
    Enter,
    Backspace,
    EraseWord,
    EraseLine,
    Interrupt,
    Escape,
    EndOfFile,
    Suspend,
}

/// Whether the bytes so far may be the start of something longer.
#[derive(Clone, Copy, PartialEq)]
enum Continuation {
    MayContinue,
    Paused,
}

#[derive(Default)]
pub struct KeyDecoder {
    bytes: Vec<u8>,
    pub keys: VecDeque<Keypress>,
    after_return: bool,
    /// How much of an open paste has been searched for its end.
    searched: usize,
}

impl KeyDecoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.decode(Continuation::MayContinue);
    }

    /// Whether a key or a paste is incomplete.
    pub fn is_waiting(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// Whether the next bytes decide what the last ones mean.
    pub fn is_undecided(&self) -> bool {
        !self.bytes.is_empty() && !self.bytes.starts_with(PASTE_START)
    }

    /// Call this when input has paused: a lone escape byte is then the Esc key, and an unmarked paste has ended.
    pub fn resolve_pending(&mut self) {
        self.decode(Continuation::Paused);
    }

    fn decode(&mut self, input: Continuation) {
        if self.bytes.len() >= UNMARKED_PASTE && !self.bytes[..UNMARKED_PASTE].contains(&0x1b) {
            if input == Continuation::Paused {
                let text = pasted(&std::mem::take(&mut self.bytes));
                self.keys.push_back(Keypress::Paste(
                    text.strip_suffix('\n').unwrap_or(&text).to_owned(),
                ));
                if text.ends_with('\n') {
                    self.keys.push_back(Keypress::Enter);
                }
            }
            return;
        }
        let mut used = 0;
        while let Some((length, key)) = self.first_key(used, input) {
            let completes_crlf = self.after_return && self.bytes[used] == b'\n';
            self.after_return = self.bytes[used] == b'\r';
            if !completes_crlf && let Some(key) = key {
                self.keys.push_back(key);
            }
            used += length;
        }
        self.bytes.drain(..used);
    }

    /// How many bytes the key at `start` takes, and the key unless it is one that we ignore.
    fn first_key(
        &mut self,
        start: usize,
        input: Continuation,
    ) -> Option<(usize, Option<Keypress>)> {
        let quiet = input == Continuation::Paused;
        let bytes = &self.bytes[start..];
        if let Some(body) = bytes.strip_prefix(PASTE_START) {
            let from =
                std::mem::replace(&mut self.searched, body.len().saturating_sub(PASTE_END.len()));
            let end = from
                + body[from..].windows(PASTE_END.len()).position(|window| window == PASTE_END)?;
            self.searched = 0;
            return Some((
                PASTE_START.len() + end + PASTE_END.len(),
                Some(Keypress::Paste(pasted(&body[..end]))),
            ));
        }
        let key = match *bytes {
            [] => return None,
            [0x1b] if !quiet => return None,
            [0x1b] | [0x1b, 0x1b, ..] => Keypress::Escape,
            [0x1b, b'\r', ..] => return Some((2, Some(Keypress::Text("\n".to_owned())))),
            [0x1b, b'[' | b'O', ref rest @ ..] => {
                let length =
                    rest.iter().position(|byte| !(0x20..0x40).contains(byte)).map(|at| at + 3);
                return match length {
                    Some(length) => Some((length, None)),
                    None if quiet => Some((bytes.len(), None)),
                    None => None,
                };
            }
            [b'\r' | b'\n', ..] => Keypress::Enter,
            [0x7f | 0x08, ..] => Keypress::Backspace,
            [0x17, ..] => Keypress::EraseWord,
            [0x15, ..] => Keypress::EraseLine,
            [0x03, ..] => Keypress::Interrupt,
            [0x04, ..] => Keypress::EndOfFile,
            [0x1a, ..] => Keypress::Suspend,
            [control, ..] if control < 0x20 && control != b'\t' => return Some((1, None)),
            _ => {
                let run = bytes
                    .iter()
                    .position(|byte| (*byte < 0x20 && *byte != b'\t') || *byte == 0x7f)
                    .unwrap_or(bytes.len());
                let length = match std::str::from_utf8(&bytes[..run]) {
                    Err(cut) if cut.error_len().is_none() && run == bytes.len() && !quiet => {
                        cut.valid_up_to()
                    }
                    _ => run,
                };
                if length == 0 {
                    return None;
                }
                let text = String::from_utf8_lossy(&bytes[..length]).into_owned();
                return Some((length, Some(Keypress::Text(text))));
            }
        };
        Some((1, Some(key)))
    }
}

fn pasted(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Applies an editing key to a line, and returns the text that it erased.
pub fn edit(line: &mut String, key: &Keypress) -> String {
    let keep = match key {
        Keypress::Text(text) | Keypress::Paste(text) => {
            line.push_str(text);
            line.len()
        }
        Keypress::Backspace => line.grapheme_indices(true).next_back().map_or(0, |(at, _)| at),
        Keypress::EraseWord => line.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len(),
        Keypress::EraseLine => 0,
        _ => line.len(),
    };
    line.split_off(keep)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_from(chunks: &[&[u8]]) -> Vec<String> {
        let mut decoder = KeyDecoder::default();
        let mut lines = vec![String::new()];
        for chunk in chunks {
            decoder.push(chunk);
        }
        decoder.resolve_pending();
        for key in decoder.keys {
            match key {
                Keypress::Enter => lines.push(String::new()),
                Keypress::Escape => lines.push("<esc>".to_owned()),
                key => drop(edit(lines.last_mut().unwrap(), &key)),
            }
        }
        lines
    }

    #[test]
    fn input_split_anywhere_gives_the_same_lines() {
        let typed =
            "né語x\x7f\x1b[A\x1b[1;5C two\x17ok\r\n\x1b[200~a\r/quit\r\n\x03\x1b[201~\rlast\x1b"
                .as_bytes();
        for at in 0..typed.len() {
            assert_eq!(
                lines_from(&[&typed[..at], &typed[at..]]),
                ["né語 ok", "a\n/quit\n\x03", "last", "<esc>"],
                "{at}"
            );
        }
    }

    #[test]
    fn a_large_unmarked_paste_is_one_entry() {
        let paste = "a line\r".repeat(1000);
        let (first, second) = paste.as_bytes().split_at(4095);
        assert_eq!(lines_from(&[first, second]), [paste.replace('\r', "\n").trim_end(), ""]);
    }
}
