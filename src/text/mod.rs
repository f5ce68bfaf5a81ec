//! Outside text: made safe to show, cut to size, and cleared of secrets.

mod decode;
mod filter;
pub mod json;
mod redact;

use std::time::Duration;

pub use self::decode::{BYTE_ORDER_MARK, StreamDecoder, decode, decode_strictly, is_binary};
pub use self::filter::{Filter, clean, escape, to_json};
pub use self::json::{parse_json, parse_jsonc, replace_lone_surrogates};
pub use self::redact::{
    KNOWN_SECRET, MASK, inherited_secrets, mask_known, masked, redact, secrets_in,
};

/// Compiles a regular expression that is written in the source.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is a constant that the tests compile")
}

/// The last `limit` bytes or fewer, cut between characters.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

/// The start and end of `text`, about `limit` bytes in all, with a note of what lies between.
pub fn abridge(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(limit / 2)];
    let tail = tail(text, limit / 2);
    format!("{head}\n[{} bytes left out]\n{tail}", text.len() - head.len() - tail.len())
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn lines_or(lines: impl Iterator<Item = String>, otherwise: &str) -> String {
    let text = lines.collect::<Vec<_>>().join("\n");
    if text.is_empty() { otherwise.to_owned() } else { text }
}

/// `40ms`, `1.2s`, `3m05s`.
pub fn duration(elapsed: Duration) -> String {
    match elapsed.as_secs() {
        0 => format!("{}ms", elapsed.as_millis()),
        1..60 => format!("{:.1}s", elapsed.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

/// An RFC 3339 time as `2026-01-31 14:05`, in the user's zone.
pub fn local_time(stamp: &str) -> String {
    let local = stamp
        .parse::<jiff::Timestamp>()
        .map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
    local.map_or_else(|_| clean(stamp), |time| time.strftime("%Y-%m-%d %H:%M").to_string())
}

/// The candidate that `typed` most likely misspells.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = if typed.len() <= 5 { 1 } else { 2 };
    let length = typed.chars().count();
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(typed, candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

/// Rows with their columns aligned, one line each.
pub fn table<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    use unicode_width::UnicodeWidthStr;
    let columns = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
    let widest = |column: usize| {
        rows.iter().filter_map(|row| row.as_ref().get(column)).map(|cell| cell.width()).max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
    let line = |row: &Row| {
        let padded = row
            .as_ref()
            .iter()
            .zip(&widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// What is inside the one code fence that surrounds `answer`, or else all of it.
pub fn unfenced(answer: &str) -> &str {
    let inside =
        || Some(answer.strip_prefix("```")?.strip_suffix("```")?.split_once('\n')?.1.trim());
    inside().unwrap_or(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(tail("aé", 1), "");
        assert_eq!(abridge("ééééé", 6), "é\n[6 bytes left out]\né");
    }

    #[test]
    fn only_near_misses_get_a_suggestion() {
        assert_eq!(nearest("modle", ["mode", "help"]), Some("mode"));
        assert_eq!(nearest("api", ["mode", "help"]), None);
    }
}
