//! The one filter between outside text and the terminal.

use std::fmt::Write;

/// A string sequence that is still open after this many characters is given up, so that it cannot hide an answer.
const LONGEST_SEQUENCE: usize = 4096;

#[derive(Clone, Copy, Default)]
enum FilterState {
    #[default]
    Text,
    Escape,
    Intermediate,
    Csi,
    /// Inside OSC, DCS, APC, PM or SOS, with the characters seen so far.
    String(usize),
}

/// Removes control sequences, control characters other than newline and tab, and bidi overrides.
/// It keeps state, so a sequence may be split anywhere.
#[derive(Default)]
pub struct Filter(FilterState);

impl Filter {
    pub fn push(&mut self, text: &str) -> String {
        let mut kept = String::with_capacity(text.len());
        for c in text.chars() {
            self.0 = match (self.0, c) {
                (_, '\x1b') => FilterState::Escape,
                (_, '\u{9b}') | (FilterState::Escape, '[') => FilterState::Csi,
                (_, '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}')
                | (FilterState::Escape, ']' | 'P' | 'X' | '^' | '_') => FilterState::String(0),
                (FilterState::Escape | FilterState::Intermediate, ' '..='/') => {
                    FilterState::Intermediate
                }
                (FilterState::Csi, ' '..='?') => FilterState::Csi,
                (FilterState::Escape | FilterState::Intermediate | FilterState::Csi, '0'..='~')
                | (FilterState::String(_), '\x07' | '\u{9c}') => FilterState::Text,
                (FilterState::String(seen), _) if c != '\n' && seen < LONGEST_SEQUENCE => {
                    FilterState::String(seen + 1)
                }
                _ => {
                    if !is_unsafe(c) {
                        kept.push(c);
                    }
                    FilterState::Text
                }
            };
        }
        kept
    }
}

fn is_unsafe(c: char) -> bool {
    let bidi = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    bidi || (c.is_control() && c != '\n' && c != '\t')
}

pub fn clean(text: &str) -> String {
    Filter::default().push(text)
}

/// Shows what `clean` would drop, and invisible characters too: an approval must hide nothing.
pub fn escape(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c)
            || matches!(c, '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{2060}' | '\u{feff}')
        {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// One line of JSON. The unsafe characters that JSON allows raw are escaped too, which changes no value.
pub fn to_json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_else(|_| "null".to_owned());
    if !json.contains(is_unsafe) {
        return json;
    }
    json.chars().fold(String::new(), |mut safe, c| {
        if is_unsafe(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
        safe
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_go_and_text_stays() {
        for (dirty, kept) in [
            ("a\x1b[31mb\x1b[0m\tc\r\n", "ab\tc\n"),
            ("a\x1b]52;c;ZXZpbA==\x07b", "ab"),
            ("a\x1b]0;title\x1b\\b", "ab"),
            ("a\u{9b}2Jb\u{202e}c\x7f", "abc"),
            ("a\x1b]never closed\nnext line", "a\nnext line"),
            ("a\x1b(Bb\x1bcé", "abé"),
        ] {
            assert_eq!(clean(dirty), kept, "{dirty:?}");
        }
    }

    #[test]
    fn approvals_and_json_show_controls_escaped() {
        assert_eq!(escape("rm\r\x1b[2K\u{202e}x"), "rm\\r\\u{1b}[2K\\u{202e}x");
        assert_eq!(to_json(&"\u{9b}\u{202e}"), r#""\u009b\u202e""#);
    }

    #[test]
    fn any_input_split_anywhere_gives_the_same_safe_text() {
        let alphabet: Vec<char> =
            "\x1b\x1b[]P\\;0m a\n\t\r\x07\0\x7f\u{9b}\u{9c}\u{9d}\u{202e}é語".chars().collect();
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..40)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let (first, second) =
                text.split_at(text.floor_char_boundary(random.usize(..=text.len())));
            let mut filter = Filter::default();
            let split = filter.push(first) + &filter.push(second);
            assert_eq!(split, clean(&text));
            assert!(
                ![split, escape(&text), to_json(&text)].concat().contains(is_unsafe),
                "{text:?}"
            );
        }
    }
}
