//! A Rust file's tests: its top-level items that only a test build has.

use std::sync::LazyLock;

use regex::Regex;

use super::lines;
use crate::text::pattern;

/// Brackets and semicolons, and the comments and literals in which they do not count.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"//[^\n]*|/\*(?s:.*?)\*/";
    let raw = r###"r##"(?s:.*?)"##|r#"(?s:.*?)"#|\br"[^"]*""###;
    let quoted = r#""(?:\\(?s:.)|[^"\\])*"|'(?:\\.[^']*|[^'\\])'"#;
    pattern(&format!(r"{comment}|{raw}|{quoted}|[{{}}\[\]();]"))
});
static TEST_HEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:#\[.*\]\s*)*(?:#\[cfg\((?:all\()?test\b|#\[(?:\w+::)*test\b|(?:pub )?mod tests?\b)",
    )
});

pub fn has_tests(text: &str) -> bool {
    !split(text).1.is_empty()
}

pub fn put_back(old: &str, new: &str) -> Option<String> {
    let (old_product, old_tests) = split(old);
    let (new_product, new_tests) = split(new);
    let with_examples = lines::put_back(&old_product, &new_product, lines::rust_examples);
    if with_examples.is_none() && old_tests.trim() == new_tests.trim() {
        return None;
    }
    let product = with_examples.unwrap_or(new_product);
    Some(format!("{}\n\n{}", product.trim_end(), old_tests.trim()).trim_end().to_owned() + "\n")
}

/// The product's items, and the tests'.
fn split(text: &str) -> (String, String) {
    let mut product = String::new();
    let mut tests = String::new();
    let mut start = 0;
    let mut depth: usize = 0;
    let mut head_end = None;
    for token in TOKEN.find_iter(text) {
        let item = &text[start..token.end()];
        match token.as_str() {
            "{" | "[" | "(" => depth += 1,
            "}" | "]" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let ends_item = match token.as_str() {
            "{" => {
                head_end.get_or_insert(item.len());
                false
            }
            "}" => !text[token.end()..].starts_with(';'),
            "]" => depth == 0 && item.contains("#!["),
            other => other == ";",
        };
        if ends_item && depth == 0 {
            let head = &item[..head_end.take().unwrap_or(item.len())];
            if TEST_HEAD.is_match(head) { &mut tests } else { &mut product }.push_str(item);
            start = token.end();
        }
    }
    (product + &text[start..], tests)
}
