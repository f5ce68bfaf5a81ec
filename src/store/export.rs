//! A stored conversation as Markdown.

use super::checkpoint::Store;
use super::log::Record;
use super::rewinds::Part;
use super::sessions::Sessions;
use crate::config::Config;
use crate::error::Result;
use crate::event::{Event, ToolStatus};
use crate::text;

/// Yields a few whole lines for each record, so that a log of any length can be streamed.
/// Rewound turns are left out, and so is what an agent wrote to an ignored file.
pub fn markdown(config: &Config, id: &str) -> Result<impl Iterator<Item = String> + use<>> {
    let sessions = Sessions::new(&config.paths);
    let mut rewinds = sessions.rewinds(id)?;
    let records =
        sessions.records(id)?.filter(move |record| rewinds.part_of(&record.event) != Part::Rewound);
    let is_ignored = Store::new(config).ignored_files();
    let part = move |Record { event, at }| match event {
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
            let diffs = end.changes.iter().map(|change| {
                let diff = if is_ignored(change.path.as_ref()) {
                    "(ignored by git, so not shown)"
                } else {
                    &change.diff
                };
                fenced("diff", &format!("--- {}\n{diff}", change.path))
            });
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
    Ok(records.filter_map(part).map(|part| text::mask_known(&text::clean(&part)) + "\n\n"))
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
