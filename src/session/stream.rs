//! Gives every agent's events the same shape: deltas always precede their message, and what opens is closed.

use std::time::Instant;

use crate::error::{Code, Error, Result};
use crate::event::{AbandonReason, Denial, Event, ToolEnd, ToolKind, ToolStatus, Usage};
use crate::process::sandbox::Blocked;
use crate::text;

const MAX_MESSAGE: usize = 16 << 20;

#[derive(Default)]
pub struct Stream {
    /// The last whole message.
    pub answer: String,
    pub usage: Usage,
    /// Whether there has been any text or tool call.
    pub has_content: bool,
    pub has_run_a_tool: bool,
    /// The latest approval's denial, for the call that it declines.
    pub denial: Option<Denial>,
    /// What the sandbox last stopped, if the user has had no chance to allow it.
    pub blocked: Option<Blocked>,
    open_message: String,
    /// Each with its start, moved on by the time that the user has taken to answer.
    open_tools: Vec<(String, ToolKind, Instant)>,
    asked_at: Option<Instant>,
    has_waited: bool,
}

impl Stream {
    pub fn is_running_a_tool(&self) -> bool {
        !self.open_tools.is_empty()
    }

    pub fn is_running_command(&self, id: &str) -> bool {
        self.open_tools.iter().any(|(open, kind, _)| open == id && *kind == ToolKind::Command)
    }

    /// The wait for the user's answer is no part of a tool's time.
    pub fn note_asked(&mut self) {
        self.asked_at = Some(Instant::now());
    }

    pub fn note_answered(&mut self) {
        let Some(asked_at) = self.asked_at.take() else { return };
        self.has_waited = true;
        for (.., started) in &mut self.open_tools {
            *started += asked_at.elapsed();
        }
    }

    pub fn accept(&mut self, mut event: Event) -> Result<Vec<Event>> {
        let mut out = Vec::new();
        match &mut event {
            Event::TextDelta { text } | Event::ReasoningDelta { text } if text.is_empty() => {
                return Ok(out);
            }
            Event::TextDelta { text } => self.open_message.push_str(text),
            Event::Message { text } => {
                if !text.starts_with(&self.open_message) && text.trim() != self.open_message.trim()
                {
                    self.close_message(&mut out);
                }
                if let Some(rest) =
                    text.strip_prefix(&self.open_message).filter(|rest| !rest.is_empty())
                {
                    out.push(Event::TextDelta { text: rest.to_owned() });
                    self.open_message.push_str(rest);
                }
                self.check_size()?;
                self.close_message(&mut out);
                return Ok(out);
            }
            Event::MessageAbandoned { .. } if self.open_message.is_empty() => return Ok(out),
            Event::MessageAbandoned { .. } => self.open_message.clear(),
            Event::ToolStarted { id, .. }
                if self.open_tools.iter().any(|(open, ..)| open == id) =>
            {
                return Ok(out);
            }
            Event::ToolStarted { id, kind, parent, .. } => {
                if parent.is_none() {
                    self.close_message(&mut out);
                }
                self.has_content = true;
                self.has_run_a_tool = true;
                self.open_tools.push((id.clone(), *kind, Instant::now()));
            }
            // Late news of a command from an earlier turn.
            Event::ToolOutput { id, .. } if self.open_tools.iter().all(|(open, ..)| open != id) => {
                return Ok(out);
            }
            Event::ToolFinished(end) => {
                let Some(at) = self.open_tools.iter().position(|(open, ..)| *open == end.id) else {
                    return Ok(out);
                };
                let (.., started) = self.open_tools.remove(at);
                let measured = milliseconds_since(started);
                end.duration_ms = match end.duration_ms {
                    Some(reported) if self.has_waited => Some(reported.min(measured)),
                    reported => reported.or(Some(measured)),
                };
                if end.status == ToolStatus::Declined && end.denial.is_none() {
                    end.denial.clone_from(&self.denial);
                }
            }
            Event::Usage(used) => self.usage.add(used),
            Event::Notice { text, .. } => *text = text::redact(text),
            _ => {}
        }
        self.check_size()?;
        out.push(event);
        Ok(out)
    }

    fn check_size(&mut self) -> Result<()> {
        if self.open_message.len() <= MAX_MESSAGE {
            return Ok(());
        }
        self.open_message.clear();
        Err(Error::failed(
            Code::TooLarge,
            format!("the answer passed the limit of {} MiB", MAX_MESSAGE >> 20),
        )
        .hint("ask for it in a file"))
    }

    fn close_message(&mut self, out: &mut Vec<Event>) {
        let text = std::mem::take(&mut self.open_message);
        if !text.trim().is_empty() {
            self.has_content = true;
            self.answer.clone_from(&text);
            out.push(Event::Message { text });
        }
    }

    /// Closes what the agent left open. `failure` is why it stopped early, if it did.
    pub fn close(&mut self, failure: Option<&Error>) -> Vec<Event> {
        let mut out = Vec::new();
        match failure {
            None => self.close_message(&mut out),
            Some(failure) => out.extend(
                self.accept(Event::MessageAbandoned {
                    reason: AbandonReason::Failure(failure.code),
                })
                .unwrap_or_default(),
            ),
        }
        for (id, kind, started) in self.open_tools.drain(..) {
            if failure.is_none() && kind == ToolKind::Command {
                out.push(Event::info(
                    "a command is still running in the background; it ends with the agent",
                ));
                continue;
            }
            let status =
                if failure.is_some() { ToolStatus::Interrupted } else { ToolStatus::Completed };
            out.push(Event::ToolFinished(ToolEnd {
                id,
                status,
                duration_ms: Some(milliseconds_since(started)),
                ..ToolEnd::default()
            }));
        }
        out
    }
}

pub fn milliseconds_since(start: Instant) -> u64 {
    start.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delta(text: &str) -> Event {
        Event::TextDelta { text: text.to_owned() }
    }

    fn message(text: &str) -> Event {
        Event::Message { text: text.to_owned() }
    }

    fn check(given: Vec<Event>, failure: Option<Error>, expected: &[Event]) {
        let mut stream = Stream::default();
        let mut out: Vec<Event> =
            given.into_iter().flat_map(|event| stream.accept(event).unwrap()).collect();
        out.extend(stream.close(failure.as_ref()));
        assert_eq!(out, expected);
    }

    #[test]
    fn deltas_and_messages_always_agree() {
        check(vec![message("hi")], None, &[delta("hi"), message("hi")]);
        check(vec![delta("hi")], None, &[delta("hi"), message("hi")]);
        check(vec![delta("h"), message("hi")], None, &[delta("h"), delta("i"), message("hi")]);
        check(vec![delta("hi\n"), message("hi")], None, &[delta("hi\n"), message("hi\n")]);
        check(
            vec![delta("so"), message("{}")],
            None,
            &[delta("so"), message("so"), delta("{}"), message("{}")],
        );
    }

    #[test]
    fn a_failure_abandons_the_open_message() {
        let abandoned = Event::MessageAbandoned { reason: AbandonReason::Failure(Code::Cancelled) };
        check(vec![delta("h")], Some(Error::cancelled()), &[delta("h"), abandoned]);
    }
}
