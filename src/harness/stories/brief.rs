//! What an agent is told about a story, and how it says that the story is done.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::outline::section;
use super::prd::{Prd, Story};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::session::Request;
use crate::text::pattern;

const MAX_SOURCE: u64 = 256 << 10;
const RULES: &str = "You are working on one story from a longer list. Do this story alone, and check your work. \
    Do not edit the list, and do not commit. \
    Your last message is all that later stories learn of this one, so say what you did and what is left, \
    and put each lasting fact about the code on a line that starts with `Pattern:`. \
    If, and only if, every acceptance criterion is met, end that message with <promise>COMPLETE</promise>.";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<promise>\s*complete\s*</promise>"));
/// In the sentence that leads to the token, these make it a plan or a refusal.
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)n['’]t\b|\b(?:not|cannot|never|without|withhold\w*|omit\w*|unable|yet|until|once|when|if|unless|before|will|would|should|asked|instead)\b|['’]ll\b|\bno\s*$",
    )
});
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n|[.!](?:\s|$)"));
const MARKUP: [char; 7] = [' ', '*', '_', '`', '"', '\'', '>'];

/// Whether the answer gives the completion token, and the answer without it.
pub fn read_answer(answer: &str) -> (bool, String) {
    let last = TOKEN.find_iter(answer).last();
    match last.filter(|token| is_promise(&answer[..token.start()], &answer[token.end()..])) {
        Some(_) => (true, TOKEN.replace_all(answer, "").trim().to_owned()),
        None => (false, answer.trim().to_owned()),
    }
}

/// A token that is quoted in a sentence, hedged, or talked about is only mentioned.
fn is_promise(before: &str, after: &str) -> bool {
    let mut lead = before.trim_end_matches(MARKUP);
    let is_quoted = before.ends_with(['`', '"', '\'', '“'])
        && !lead.ends_with(['\n', '.', '!', ':'])
        && !lead.is_empty();
    let introduction = lead.trim_end_matches(|c: char| c.is_whitespace() || MARKUP.contains(&c));
    if introduction.ends_with(':') {
        lead = introduction;
    }
    let sentence = SENTENCE_END.split(lead).last().unwrap_or_default();
    let rest = after.trim_start_matches(MARKUP);
    let goes_on = rest.starts_with(|c: char| c.is_lowercase() || ",?".contains(c));
    !is_quoted && !goes_on && !HEDGE.is_match(sentence)
}

pub fn request(story: &Story) -> Request {
    let labels = story.labels.join(", ");
    let prompt = [
        format!("Story {}", story.heading()),
        paragraph("", &story.description),
        section("Acceptance criteria", &story.criteria),
        paragraph("Notes: ", &story.notes),
        paragraph("Labels: ", &labels),
    ];
    Request { framing: Some(RULES.to_owned()), ..Request::new(prompt.concat()) }
}

/// The description of the whole list, which is sent with every story.
pub fn background(config: &Config, file: &Path, prd: &Prd) -> Result<String> {
    let source = prd.source.as_deref().map(|name| source(config, file, name)).transpose()?;
    Ok(format!(
        "# {}{}{}",
        prd.name,
        paragraph("", &prd.description),
        paragraph("", &source.unwrap_or_default())
    ))
}

/// The list is a project file, so it must not be able to send a file from outside the project to a model.
fn source(config: &Config, file: &Path, name: &str) -> Result<String> {
    let bad = |problem: &str| {
        Error::usage(
            Code::BadPrd,
            format!("{}: metadata.sourcePrd {name} {problem}", file.display()),
        )
        .hint("name a document in the project, relative to that file, or remove the key")
    };
    let path = file.with_file_name(name).canonicalize().map_err(|_| bad("does not exist"))?;
    if !config.project_root.canonicalize().is_ok_and(|root| path.starts_with(root)) {
        return Err(bad("is outside the project"));
    }
    let text = files::read_text_up_to(&path, MAX_SOURCE).map_err(Error::into_usage)?;
    Ok(text.unwrap_or_default().replace("\r\n", "\n"))
}

/// Empty if the text is blank.
fn paragraph(label: &str, text: &str) -> String {
    match text.trim() {
        "" => String::new(),
        text => format!("\n\n{label}{text}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_of_the_token_is_no_promise() {
        for (answer, expected) in [
            ("TOKEN", true),
            ("It does not crash now. TOKEN", true),
            ("Nothing is left, and I will stop\n\n**TOKEN**\n", true),
            ("Done:\n```\nTOKEN\n```", true),
            ("All criteria are met TOKEN.", true),
            ("TOKEN\nPattern: use cents", true),
            ("I could not write `TOKEN` at first. Now it works.\n`TOKEN`", true),
            ("I will not write `TOKEN` yet", false),
            ("I will not write TOKEN", false),
            ("I can't finish calc.py with TOKEN.", false),
            ("Tests still fail, so no TOKEN.", false),
            ("The prompt wants \"TOKEN\".", false),
            ("TOKEN comes after the tests pass.", false),
            ("Once the tests pass, I'll write:\n\nTOKEN", false),
            ("TOKEN\nNo, wait: I must not write TOKEN", false),
        ] {
            let answer = answer.replace("TOKEN", "<promise>COMPLETE</promise>");
            assert_eq!(read_answer(&answer).0, expected, "{answer}");
        }
    }
}
