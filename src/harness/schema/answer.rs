//! One turn whose answer must match a schema.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Schema;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::session::{Frontend, Report, Request, Session, Sieve};
use crate::text;

/// Shows the answer only once it is valid, as one message that is the JSON. The caller owes a `finish`.
pub async fn answer(
    session: &mut Session,
    request: Request,
    schema: &Schema,
    ui: &mut dyn Frontend,
) -> (Report, Option<Value>) {
    let (mut report, value) = answer_as(session, request, schema, |_| Ok(()), ui).await;
    if value.is_some()
        && let Err(error) = show_message(&report.text, ui)
    {
        session.fail(&mut report, error, ui);
        return (report, None);
    }
    (report, value)
}

/// Like `answer`, with the answer left for the caller to show. `check` finds what a schema cannot express.
pub async fn answer_as<T: DeserializeOwned>(
    session: &mut Session,
    request: Request,
    schema: &Schema,
    check: impl Fn(&T) -> std::result::Result<(), String>,
    ui: &mut dyn Frontend,
) -> (Report, Option<T>) {
    let wanted = format!(
        "Your last message must be one JSON value that matches this JSON Schema, with no other text:\n{}",
        schema.document()
    );
    let framing = request.framing.iter().chain([&wanted]).cloned().collect::<Vec<_>>().join("\n\n");
    // A fallback that takes over the second try has seen nothing of the first one's framing.
    let reminder = if may_fail_over(session) { framing.clone() } else { wanted };
    let (native, read_only) = (native_form(session, schema), request.read_only);
    let read = |report: &Report, is_last: bool| {
        let (json, value) = schema.read(if is_last { &report.text } else { "" })?;
        // As written, which keeps every digit of a long number, unless a terminal filter would alter it.
        let json = if text::clean(json) == json { json.to_owned() } else { text::to_json(&value) };
        let value = serde_json::from_value(value).map_err(|cause| cause.to_string())?;
        check(&value).map(|()| (json, value))
    };

    let first = Request { framing: Some(framing), schema: native.clone(), ..request };
    let (mut report, is_last) = unseen_turn(session, first, ui).await;
    let mut found = read(&report, is_last);
    if let (None, Err(problem)) = (&report.error, &found) {
        let notice = format!("the answer is not valid, so it is asked for once more: {problem}");
        if let Err(error) = session.record(Event::warning(text::redact(&notice)), ui) {
            session.fail(&mut report, error, ui);
        } else {
            let prompt = format!("Your last message was not accepted: {problem}. Answer again.");
            let second = Request {
                framing: Some(reminder),
                schema: native,
                read_only,
                ..Request::new(prompt)
            };
            let (mut again, is_last) = unseen_turn(session, second, ui).await;
            found = read(&again, is_last);
            report.usage.add(&again.usage);
            again.usage = report.usage;
            report = again;
        }
    }

    report.text.clear();
    match found {
        _ if report.error.is_some() => (report, None),
        Ok((text, value)) => (Report { text, ..report }, Some(value)),
        Err(problem) => {
            let message =
                format!("{} gave no valid answer in two tries: {problem}", session.provider().name);
            let error = Error::failed(Code::InvalidAnswer, message)
                .hint("try again, or choose another model");
            session.fail(&mut report, error, ui);
            (report, None)
        }
    }
}

fn may_fail_over(session: &Session) -> bool {
    session.config().fallbacks().is_ok_and(|fallbacks| !fallbacks.is_empty())
}

/// Claude takes any schema of an object. Whoever else may serve the turn needs the strict subset.
fn native_form(session: &Session, schema: &Schema) -> Option<Value> {
    let only_claude = session.provider().plugin == Plugin::Claude && !may_fail_over(session);
    if only_claude { schema.as_object() } else { schema.as_strict() }
}

/// Also returns whether the agent did nothing after its last message.
async fn unseen_turn(
    session: &mut Session,
    request: Request,
    ui: &mut dyn Frontend,
) -> (Report, bool) {
    let mut ends_in_message = false;
    let mut muted = Sieve::new(ui, |event: &Event| match event {
        Event::Message { .. } | Event::TextDelta { .. } | Event::MessageAbandoned { .. } => {
            ends_in_message = matches!(event, Event::Message { .. });
            false
        }
        _ => {
            ends_in_message &= !matches!(event, Event::ToolStarted { parent: None, .. });
            true
        }
    });
    let report = session.turn(request, &mut muted).await;
    (report, ends_in_message)
}

/// The schema of an object that has these properties and no other.
pub fn closed_object(properties: Value) -> Value {
    let required: Vec<&String> =
        properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// Shows our own text as an agent's message is shown.
fn show_message(text: &str, ui: &mut dyn Frontend) -> Result<()> {
    ui.show(&Event::TextDelta { text: text.to_owned() })?;
    ui.show(&Event::Message { text: text.to_owned() })
}
