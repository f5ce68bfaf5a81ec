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

/// Whether the answer holds the completion token, and the answer without it.
pub fn read_answer(answer: &str) -> (bool, String) {
    (TOKEN.is_match(answer), TOKEN.replace_all(answer, "").trim().to_owned())
}

pub fn request(story: &Story) -> Request {
    let labels = story.labels.join(", ");
    let prompt = [
        format!("Story {}: {}", story.id, story.title),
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
