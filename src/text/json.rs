//! JSON as other programs write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A surrogate pair, a lone surrogate, or any other escape, so that `\\ud83d` is not taken for one.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(concat!(
        r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}",
        r"|(?<lone>\\u[dD][89a-fA-F][[:xdigit:]]{2})",
        r"|\\.",
    ))
});

/// Reads a lone surrogate such as `\ud83d` as U+FFFD. JavaScript and Python write one when they cut text in an emoji.
pub fn parse_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&replace_lone_surrogates(json)))
}

/// JSON with comments and trailing commas, as agents allow in their settings.
pub fn parse_jsonc<T: DeserializeOwned>(json: &str) -> Result<T, ParseError> {
    jsonc_parser::parse_to_serde_value(json, &ParseOptions::default())
}

/// The elements of an array, or none if `value` is not one.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// A string, or the empty string if `value` is not one.
pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The result has the same length.
pub fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains(r"\u") {
        return json.into();
    }
    let replace = |found: &Captures| match found.name("lone") {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    };
    ESCAPE.replace_all(json, replace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00\ud83d\n""#, "\u{fffd}\u{fffd}\n"),
            (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\\ud83d\ude00""#, "\\ud83d\u{fffd}"),
        ] {
            assert_eq!(parse_json::<String>(json).unwrap(), text, "{json}");
        }
    }
}
