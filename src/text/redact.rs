//! Removes secrets that have a known shape or a telling name, or that our environment holds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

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

static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i-u:(?<name>password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)["']?(?<sign>[ \t]*[:=][ \t]*)"#,
        r#"|authorization["']?[ \t]*[:=][ \t]*["']?(?:bearer|basic) )"#,
        r#"(?<value>"[^"\n]+"|'[^'\n]+'|[^\s"',;:=&][^\s"',;&]{3,})"#,
    ))
});

static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"://[^\s/:@]*:(?<value>[^\s/@]+)@"));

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

const PLACEHOLDER_STARTS: [char; 4] = ['$', '<', '{', '%'];

/// How sure we are that a value with a telling name is a secret.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likelihood {
    /// It reads as code, as in `token = words.pop()`.
    Code,
    /// A literal, which may as well be an example.
    Possible,
    /// A literal that looks random.
    Sure,
}

fn judge_named(found: &Captures) -> Likelihood {
    let written = &found["value"];
    let value = written.trim_matches(['"', '\'']);
    let is_quoted = value.len() < written.len();
    let is_placeholder = value.starts_with(PLACEHOLDER_STARTS) || value.starts_with(MASK);
    let Some(name) = found.name("name").map(|name| name.as_str()) else {
        return if is_placeholder { Likelihood::Code } else { judge_literal(value) };
    };
    // As in an environment file.
    let is_variable = &found["sign"] == "=" && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_expression = !is_quoted && !is_variable && is_expression(value);
    // Parsers have tokens too, and theirs are short.
    let is_lexical = name.eq_ignore_ascii_case("token") && !is_variable;
    match judge_literal(value) {
        _ if is_placeholder || is_expression => Likelihood::Code,
        Likelihood::Possible if is_lexical => Likelihood::Code,
        likelihood => likelihood,
    }
}

fn judge_literal(value: &str) -> Likelihood {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_random = has_digit && value.contains(char::is_alphabetic) && !value.contains(' ');
    if (is_random && value.len() >= 8) || (value.len() >= 24 && !value.contains([' ', '_'])) {
        Likelihood::Sure
    } else {
        Likelihood::Possible
    }
}

/// A call, an index, a type or a name.
fn is_expression(value: &str) -> bool {
    static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^[(\[!*]|^[A-Za-z_][A-Za-z0-9_]*(?:(?:\??\.|::|->)[A-Za-z_#][A-Za-z0-9_]*)*!?[(\[<]",
            r"|^(?:[A-Za-z_][A-Za-z0-9_]{0,15}(?:\??\.|::|->))+[A-Za-z_][A-Za-z0-9_]{0,31}[)\]}:!?]*$",
            r"|^(?:[a-z]+(?:_[a-z]+)+[0-9]?|[A-Z]+(?:_[A-Z]+)+|[A-Za-z][a-z]*(?:[A-Z][a-z]+)+|[A-Za-z]{1,7}[0-9]?",
            r"|(?i-u:[a-z]*(?:pass|secret|token|key)(?:word)?s?)|undefined|required|optional|generate)[)\]}:!?]*$",
        ))
    });
    EXPRESSION.is_match(value)
}

fn ranges(text: &str, at_least: Likelihood) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = KNOWN_SECRET.find_iter(text).map(|found| found.range()).collect();
    let value = |found: Captures| Some(found.name("value")?.range());
    let named = NAMED_VALUE.captures_iter(text).filter(|found| judge_named(found) >= at_least);
    let in_urls = URL_PASSWORD.captures_iter(text).filter(|found| {
        let password = &found["value"];
        !password.starts_with(PLACEHOLDER_STARTS) && judge_literal(password) >= at_least
    });
    ranges.extend(named.chain(in_urls).filter_map(value));
    ranges
}

/// Where `text` has a secret's shape or any value under a secret's name, code included. The ranges can overlap.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    ranges(text, Likelihood::Code)
}

/// `text` from `start` on, with a mask in place of each range.
pub fn masked(text: &str, start: usize, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut shown = String::new();
    let mut done = start;
    for range in ranges {
        if range.end <= done {
            continue;
        }
        shown.push_str(&text[done..range.start.max(done)]);
        if !shown.ends_with(MASK) {
            shown.push_str(MASK);
        }
        done = range.end;
    }
    shown + &text[done..]
}

fn mask(text: &str, at_least: Likelihood) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = INHERITED.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
    masked(&text, 0, ranges(&text, at_least))
}

/// For the output of tools and for errors.
pub fn redact(text: &str) -> String {
    mask(text, Likelihood::Possible)
}

/// For prompts, answers and diffs, where an example such as `password = "test"` has to stay as it is.
pub fn mask_known(text: &str) -> String {
    mask(text, Likelihood::Sure)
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
            "token = words.pop()",
            "+    let token = self.tokens[i + 1];",
            "token = next_token",
            "self.password = password",
            "def login(password: str, token: Optional[str], api_key=None):",
            "connect(token=token, secret=settings.SECRET_KEY)",
            "const apiKey = process.env.API_KEY;",
            "const token = await fetchToken()",
            "secret: Vec<u8>,",
            r#"AssertionError: {"token": "NUMBER"} != {"token": "+"}"#,
            "API_KEY=$OPENAI_API_KEY password: ${{ secrets.PASSWORD }}",
            r#"headers = {"Authorization": "Bearer ${token}"}"#,
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn values_that_are_no_code_are_masked() {
        for (text, is_sure) in [
            ("password: correcthorse", false),
            ("PASSWORD=swordfish", false),
            ("password = \"test\"", false),
            ("password = hunter22", true),
            ("?token=a1b2c3d4e5f6", true),
            ("token: 9f8e7d6c5b4a", true),
            ("AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG", true),
        ] {
            assert!(redact(text).ends_with(MASK), "{text}");
            assert_eq!(mask_known(text).ends_with(MASK), is_sure, "{text}");
        }
    }
}
