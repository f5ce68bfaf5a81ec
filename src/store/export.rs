//! A stored conversation as Markdown.

use super::log::Record;
use crate::event::{Event, ToolStatus};
use crate::text;

/// Yields a few whole lines for each record, so that a log of any length can be streamed.
pub fn markdown(records: impl Iterator<Item = Record>) -> impl Iterator<Item = String> {
    let part = |Record { event, at }| match event {
        Event::Session { id, .. } => {
            Some(format!("# Codexa session {id}\n\nStarted {}.", text::local_time(&at)))
        }
        Event::TurnStarted { provider, model, prompt, .. } => Some(format!(
            "## You\n\n{}\n\n## {provider}{}",
            prompt.trim_end(),
            model.map(|model| format!(" ({model})")).unwrap_or_default()
        )),
        Event::Message { text } => Some(text.trim_end().to_owned()),
        Event::Steered { text } => Some(quoted(&format!("You: {text}"))),
        Event::ToolStarted { kind, title, .. } => {
            Some(fenced("text", &format!("{}: {title}", kind.verb())))
        }
        Event::ToolFinished(end) if end.status == ToolStatus::Declined => {
            Some(quoted(&match end.denial {
                Some(denial) => format!("Denied {denial}"),
                None => "Denied.".to_owned(),
            }))
        }
        Event::ToolFinished(end) => {
            let diffs = end
                .changes
                .iter()
                .map(|change| fenced("diff", &format!("--- {}\n{}", change.path, change.diff)));
            let exit = end
                .exit_code
                .filter(|code| *code != 0)
                .map(|code| quoted(&format!("Exit status {code}.")));
            Some(diffs.chain(exit).collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
        }
        Event::Failover { to, .. } => Some(format!("## {to}")),
        Event::Error(error) => Some(quoted(&format!("Error: {}", error.message))),
        _ => None,
    };
    records.filter_map(part).map(|part| text::mask_known(&text::clean(&part)) + "\n\n")
}

fn quoted(text: &str) -> String {
    format!("> {}", text.trim_end().replace('\n', "\n> "))
}

/// The fence is longer than any run of backticks inside.
fn fenced(language: &str, content: &str) -> String {
    let longest = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}", text::redact(content).trim_end())
}
