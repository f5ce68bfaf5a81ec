//! What Claude Code reads into Markdown outside its code: `@path` references, and comments.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::pattern;

const CODE: &str = r"(?ms)^[ \t]*```.*?^[ \t]*```|^[ \t]*~~~.*?^[ \t]*~~~|`[^`\n]*`";

static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{CODE}|^[ \t]*(?<comment><!--.*?-->\n?)")));
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{CODE}|(?:^|\s)@(?<path>(?:\\ |[^\s#`])+)")));

/// Comments that start a line are notes for people.
pub fn without_comments(text: &str) -> String {
    if !text.contains("<!--") {
        return text.to_owned();
    }
    let kept = |found: &Captures| match found.name("comment") {
        Some(_) => String::new(),
        None => found[0].to_owned(),
    };
    COMMENT.replace_all(text, kept).trim().to_owned()
}

/// Each `@path`, without the punctuation of its sentence. Some are no files, such as a user's name.
pub fn mentioned_paths(text: &str) -> Vec<String> {
    if !text.contains('@') {
        return Vec::new();
    }
    let typed = MENTION.captures_iter(text).filter_map(|found| found.name("path"));
    let bare =
        typed.map(|path| path.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', ')']));
    bare.filter(|path| !path.is_empty()).map(|path| path.replace("\\ ", " ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_holds_no_reference_and_no_comment() {
        let text = "@a.md, see @b\\ c.md#top and me@d.md\n`x @e.md`\n```\n@f.md\n<!-- kept -->\n```\n\
                    <!-- gone\n@g.md -->\n- @~/h.md.";
        let text = without_comments(text);
        assert!(text.contains("<!-- kept -->") && !text.contains("gone"), "{text}");
        assert_eq!(mentioned_paths(&text), ["a.md", "b c.md", "~/h.md"]);
    }
}
