//! The output of a session's commands and checks, from its log and the files beside it.

use std::collections::{HashMap, VecDeque};
use std::path::{Component, Path};

use super::sessions::Sessions;
use crate::error::{Code, Error, Result};
use crate::event::run::RunEvent;
use crate::event::{Event, ToolKind, ToolStatus};
use crate::{files, text};

pub struct Ran {
    pub command: String,
    pub output: String,
    file: Option<String>,
}

/// `back` counts from 1, which is the command that ended last.
pub fn from_last(sessions: &Sessions, id: &str, back: usize) -> Result<Ran> {
    let mut latest = VecDeque::new();
    let mut running = HashMap::new();
    let records = if sessions.has_log(id) { Some(sessions.records(id)?) } else { None };
    for record in records.into_iter().flatten() {
        match record.event {
            Event::ToolStarted { id, kind: ToolKind::Command, title, .. } => {
                running.insert(id, title);
            }
            Event::ToolFinished(end) => {
                if let Some(command) = running.remove(&end.id)
                    && end.status != ToolStatus::Declined
                {
                    latest.push_back(Ran { command, output: end.output, file: end.output_file });
                }
            }
            Event::Run(RunEvent::CheckFinished(check)) => {
                let (command, output) = (check.command, check.output);
                latest.push_back(Ran { command, output, file: check.output_file });
            }
            _ => {}
        }
        if latest.len() > back {
            latest.pop_front();
        }
    }
    let count = latest.len();
    let Some(mut ran) = latest.pop_front().filter(|_| count == back) else {
        let message = format!("this session has run {}", text::count(count, "command"));
        return Err(Error::usage(Code::NothingYet, message)
            .hint("/output 1 is the last that an agent or a check ran"));
    };
    let is_inside = |file: &&String| {
        Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
    };
    if let Some(file) = ran.file.as_ref().filter(is_inside)
        && let Some(whole) = files::read_text(&sessions.folder(id).join(file))?
    {
        ran.output = whole;
    }
    Ok(ran)
}
