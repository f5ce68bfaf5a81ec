//! One turn whose answer must match a schema.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Schema;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::session::{Frontend, Request, Session, Sieve, Work};
use crate::text;

const MAX_SHOWN: usize = 16 << 10;

/// What becomes of the answers, if none is valid.
#[derive(Clone, Copy, PartialEq)]
pub enum Invalid {
    /// A program reads the output.
    Hidden,
    /// In the error, where a person can use them and a program will not take them for the answer.
    Shown,
}

/// Shows the answer only once it is valid, as one message that is the JSON.
pub async fn answer(
    work: &mut Work<'_>,
    request: Request,
    schema: &Schema,
    ui: &mut dyn Frontend,
) -> Result<()> {
    answer_as::<Value>(work, request, schema, |_| Ok(()), Invalid::Hidden, ui).await?;
    ui.show(&Event::TextDelta { text: work.text.clone() })?;
    ui.show(&Event::Message { text: work.text.clone() })
}

/// Like `answer`, with the answer left for the caller to show. `check` finds what a schema cannot express.
pub async fn answer_as<T: DeserializeOwned>(
    work: &mut Work<'_>,
    request: Request,
    schema: &Schema,
    check: impl Fn(&T) -> std::result::Result<(), String>,
    invalid: Invalid,
    ui: &mut dyn Frontend,
) -> Result<T> {
    let wanted = format!(
        "Your last message must be one JSON value that matches this JSON Schema, with no other text:\n{}",
        schema.document()
    );
    let framing = match &request.framing {
        Some(framing) => format!("{framing}\n\n{wanted}"),
        None => wanted.clone(),
    };
    // A fallback that takes over the second try has seen nothing of the first one's framing.
    let reminder = if may_fail_over(work.session) { framing.clone() } else { wanted };
    let native = native_form(work.session, schema);
    let read_only = request.read_only;
    let read = |message: &str| {
        let (json, value) = schema.read(message)?;
        // Keep the JSON as written, so that long numbers lose no digit, unless the terminal filter would alter it.
        let json = if text::clean(json) == json { json.to_owned() } else { text::to_json(&value) };
        let value = serde_json::from_value(value).map_err(|cause| cause.to_string())?;
        check(&value).map(|()| (json, value))
    };

    let first = Request { framing: Some(framing), schema: native.clone(), ..request };
    let mut answers = vec![muted_turn(work, first, ui).await?];
    let mut found = read(&answers[0]);
    if let Err(problem) = &found {
        let notice = format!("asking again, because the answer is not valid: {problem}");
        work.record(Event::warning(text::redact(&notice)), ui)?;
        let prompt = format!("Your last message was not accepted: {problem}. Answer again.");
        let second =
            Request { framing: Some(reminder), schema: native, read_only, ..Request::new(prompt) };
        answers.push(muted_turn(work, second, ui).await?);
        found = read(&answers[1]);
    }
    answers.dedup();
    let (json, value) = found.map_err(|problem| {
        let provider = &work.session.provider().name;
        let mut message = format!("{provider} gave no valid answer in two tries: {problem}");
        if invalid == Invalid::Shown {
            message +=
                &format!("\nIt said:\n{}", text::abridge(answers.join("\n\n").trim(), MAX_SHOWN));
        }
        Error::failed(Code::InvalidAnswer, message).hint("try again, or choose another model")
    })?;
    work.text = json;
    Ok(value)
}

fn may_fail_over(session: &Session) -> bool {
    session.config().fallbacks().is_ok_and(|fallbacks| !fallbacks.is_empty())
}

/// The form that every provider which may serve the turn takes. Any fallback could be Claude.
fn native_form(session: &Session, schema: &Schema) -> Option<Value> {
    if may_fail_over(session) {
        schema.as_tool_input().and(schema.as_strict())
    } else if session.provider().plugin == Plugin::Claude {
        schema.as_tool_input()
    } else {
        schema.as_strict()
    }
}

/// Returns the agent's last message, or nothing if it used a tool after that.
async fn muted_turn(
    work: &mut Work<'_>,
    request: Request,
    ui: &mut dyn Frontend,
) -> Result<String> {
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
    let answered = work.turn(request, &mut muted).await;
    let message = std::mem::take(&mut work.text);
    answered?;
    Ok(if ends_in_message { message } else { String::new() })
}

/// The schema of an object that has these properties and no other.
pub fn closed_object(properties: Value) -> Value {
    let required: Vec<&String> =
        properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
