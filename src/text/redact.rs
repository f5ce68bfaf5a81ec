//! Removes secrets that have a known shape or a telling name, or that our environment holds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

pub const MASK: &str = "[redacted]";

/// Keys and tokens that their own form gives away.
pub static KNOWN_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
        r"|(?-u:\b)(?:eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+",
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|sk-[A-Za-z0-9_-]{16,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}",
        r"|glpat-[A-Za-z0-9_-]{20,}|xox[abeprs]-[A-Za-z0-9-]{10,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
        r"|npm_[A-Za-z0-9]{30,}|hf_[A-Za-z0-9]{30,}|AIza[A-Za-z0-9_-]{35})",
    ))
});

static NAMED_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?<name>(?i-u:(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)["']?[ \t]*[:=][ \t]*"#,
        r#"|authorization["']?[ \t]*[:=][ \t]*["']?(?:bearer|basic) ))"#,
        r#"(?:"[^"\n]+"|'[^'\n]+'|[^\s"',;:=&][^\s"',;&]{3,})"#,
    ))
});

static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<name>://[^\s/:@]*:)[^\s/@]+@"));

/// Commands inherit our environment, so they can print one of these without its name.
static INHERITED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let is_secret = |name: &str| {
        ["_KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|ending| name.ends_with(ending))
    };
    let secrets =
        std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy().to_uppercase()));
    // A plain word, such as a server's placeholder key, would be masked wherever it stands.
    let is_word =
        |value: &str| value.len() < 12 && value.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    secrets
        .filter_map(|(_, value)| value.into_string().ok())
        .filter(|value| value.len() >= 8 && !is_word(value))
        .collect()
});

/// The secrets that our environment holds.
pub fn inherited_secrets() -> &'static [String] {
    &INHERITED
}

/// Where `text` has a secret that its shape or its name gives away. The ranges can overlap.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = KNOWN_SECRET.find_iter(text).map(|found| found.range()).collect();
    for (pattern, after_secret) in [(&*NAMED_SECRET, ""), (&*URL_PASSWORD, "@")] {
        for found in pattern.captures_iter(text) {
            let whole = found.get_match();
            ranges.push(whole.start() + found["name"].len()..whole.end() - after_secret.len());
        }
    }
    ranges
}

pub fn redact(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = INHERITED.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
    let text = KNOWN_SECRET.replace_all(&text, MASK);
    let text = NAMED_SECRET.replace_all(&text, format!("${{name}}{MASK}"));
    URL_PASSWORD.replace_all(&text, format!("${{name}}{MASK}@")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_names_kept() {
        let key = format!("sk-{}", "a1".repeat(12));
        for (text, masked) in [
            (format!("bad key {key}."), "bad key [redacted]."),
            ("DB_PASSWORD=hunter22 next".to_owned(), "DB_PASSWORD=[redacted] next"),
            (r#"{"api_key": "two words"}"#.to_owned(), r#"{"api_key": [redacted]}"#),
            ("Authorization: Bearer abc.def".to_owned(), "Authorization: Bearer [redacted]"),
            ("postgres://app:pw@db/x".to_owned(), "postgres://app:[redacted]@db/x"),
            (
                format!("-----BEGIN {0} KEY-----\nAAAA\n-----END {0} KEY-----\nok", "RSA PRIVATE"),
                "[redacted]\nok",
            ),
        ] {
            assert_eq!(redact(&text), masked);
        }
    }

    #[test]
    fn ordinary_failures_pass_unchanged() {
        for text in [
            "expected Token::Comma, 3 tokens left",
            "assert token == other",
            "task-runner-integration-tests failed",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
