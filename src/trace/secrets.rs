//! Finds the secrets in a text that may be cut anywhere.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// Masking a shorter secret, or a shorter start of one, would garble ordinary text.
const SHORTEST: usize = 4;

/// A text's ending that more text could make a secret. The pattern's one group that matches is the part to hide.
static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?-u:\b)((?:eyJ|AKIA|ASIA|AIza|sk-|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|npm_|hf_)[A-Za-z0-9_.-]*)\z",
        r#"|(?i-u:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key|authorization)["']?[ \t]*[:=][ \t]*"#,
        r#"(?:"([^"\n]+)|'([^'\n]+)|(?i-u:bearer |basic )?([^\s"',;:=&][^\s"',;&]*))\z"#,
        // Digits alone are more likely a port.
        r#"|://[^\s/:@]*:([0-9]*[^\s/@"'0-9][^\s/@"']*)\z"#,
    ))
});

/// The values that are known to be secret.
pub struct Secrets(Vec<String>);

impl Default for Secrets {
    fn default() -> Self {
        Self(text::inherited_secrets().to_vec())
    }
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST && !self.0.iter().any(|known| known == secret) {
            self.0.push(secret.to_owned());
        }
    }

    /// Where `text` has a whole secret.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = text::secrets_in(&without_escapes(text));
        for secret in &self.0 {
            ranges.extend(text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
        }
        ranges
    }

    /// Like `find`, and also where `text` ends in what may be the start of one.
    pub fn find_in_stream(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = self.find(text);
        if let Some(found) = UNFINISHED.captures(&without_escapes(text)) {
            ranges.extend(found.iter().skip(1).flatten().map(|part| part.range()));
        }
        for secret in &self.0 {
            let begun = (SHORTEST..secret.len())
                .rev()
                .filter_map(|length| secret.get(..length))
                .find(|start| text.ends_with(start));
            if let Some(start) = begun {
                ranges.push(text.len() - start.len()..text.len());
            }
        }
        ranges
    }
}

/// Turns JSON's escapes into the characters that the patterns look for, and keeps every position.
fn without_escapes(text: &str) -> String {
    text.replace(r#"\""#, "\" ").replace(r"\n", " \n").replace(r"\t", " \t")
}
