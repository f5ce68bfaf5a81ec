//! One turn: ask, run the tools that the answer calls, and ask again until it calls none.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::decode::{Call, Echo};
use super::history::AnsweredCall;
use super::profile::{Echoing, NO_IMAGES};
use super::request::ChatRequest;
use super::{Local, tools};
use crate::agent::{Image, Input, Link, Outlet, Setup};
use crate::error::{Code, Error, Result};
use crate::event::Event;

const MAX_REQUESTS: usize = 200;
/// A call that gives the same result this often, with nothing new just before, ends the turn.
const MAX_REPEATS: u32 = 4;
const MAX_RESULT_BYTES: usize = 48 << 10;
const NOT_FINISHED: &str = "The turn was stopped before this call finished.";

pub async fn run(local: &mut Local, setup: &Setup, input: Input, mut link: Link) -> Result<()> {
    let data_url =
        |image: &Image| Ok(format!("data:{};base64,{}", image.media_type, image.base64()?));
    let images = input.images.iter().map(data_url).collect::<Result<_>>()?;
    local.history.begin_turn(input.text, images);
    let out = &link.out;
    out.prompt_taken().await;
    if !input.images.is_empty() && !local.profile.vision {
        out.emit(Event::warning(NO_IMAGES)).await;
    }
    local.servers.ready().await;
    for warning in local.servers.new_failures() {
        out.emit(warning).await;
    }
    let mut request = ChatRequest { setup, out, schema: input.schema, formatting: false };
    let mut repeats = Repeats::default();
    for _ in 0..MAX_REQUESTS {
        let reply = request.send(local).await?;
        let text = local.history.draft.clone();
        let misfit = |schema: &Value| !text.is_empty() && !fits(schema, &text);
        if reply.calls.is_empty()
            && request.withholds_schema(local)
            && request.schema.as_ref().is_some_and(misfit)
        {
            let reason = "the answer does not fit the schema".to_owned();
            out.emit(Event::restarted(reason)).await;
            request.formatting = true;
            continue;
        }
        let called = !reply.calls.is_empty();
        let exchanges = exchanges(local, &reply.calls);
        let keeps_echo = match local.profile.echoing {
            Echoing::Never => false,
            Echoing::InTurnsWithCalls => called || local.history.turn_has_calls(),
            Echoing::Always => true,
        };
        local.history.add_answer(exchanges, if keeps_echo { reply.echo } else { Echo::default() });
        if !text.is_empty() {
            out.emit(Event::Message { text }).await;
        }
        if reply.hit_limit {
            out.emit(Event::warning("the model reached its token limit before it finished")).await;
        }
        run_calls(local, setup, out, reply.calls, &mut repeats).await?;
        let mut steered = false;
        while let Ok(text) = link.steer.try_recv() {
            local.history.add_steering(text);
            steered = true;
            request.formatting = false;
        }
        if !called && !steered {
            return Ok(());
        }
    }
    Err(Error::failed(
        Code::ToolLoop,
        format!("the model has not finished after {MAX_REQUESTS} requests"),
    )
    .hint("ask it to continue, or give it a smaller task"))
}

fn fits(schema: &Value, answer: &str) -> bool {
    serde_json::from_str(answer).is_ok_and(|answer: Value| {
        jsonschema::validator_for(schema).is_ok_and(|validator| validator.is_valid(&answer))
    })
}

fn exchanges(local: &Local, calls: &[Call]) -> Vec<AnsweredCall> {
    let exchange = |(index, call): (usize, &Call)| {
        let usable = !call.id.is_empty() && calls[..index].iter().all(|other| other.id != call.id);
        // Mistral's templates take only ids of nine letters and digits.
        let own_id = || format!("c{:08}", local.calls_made as usize + index);
        AnsweredCall {
            id: if usable { call.id.clone() } else { own_id() },
            name: call.name.clone(),
            arguments: Value::Object(call.arguments.clone().unwrap_or_default()).to_string(),
            result: NOT_FINISHED.to_owned(),
            echo: if local.profile.echoing == Echoing::Never {
                Echo::default()
            } else {
                call.echo.clone()
            },
        }
    };
    calls.iter().enumerate().map(exchange).collect()
}

async fn run_calls(
    local: &mut Local,
    setup: &Setup,
    out: &Outlet,
    calls: Vec<Call>,
    repeats: &mut Repeats,
) -> Result<()> {
    let first = local.calls_made as usize;
    local.calls_made += calls.len() as u32;
    let room = MAX_RESULT_BYTES.min(local.profile.request_bytes / 3);
    for (index, call) in calls.iter().enumerate() {
        let id = format!("{}-{}", &local.thread[..8], first + index);
        let briefing = &local.system_prompt.briefing;
        let context = tools::ToolContext { setup, briefing, out, id, room };
        let mut result = tools::call(&context, &mut local.servers, call).await;
        let times = repeats.record(call, &result);
        if times >= MAX_REPEATS - 1 {
            result.push_str("\nYou keep making this call and getting this result. Do something else, or answer.");
        }
        local.history.set_result(index, result);
        if times >= MAX_REPEATS {
            let message = format!(
                "the model is going in circles: it called {} {times} times with the same result",
                call.name
            );
            return Err(Error::failed(Code::ToolLoop, message)
                .hint("reword the task, or try a larger model"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Repeats {
    seen: HashMap<u64, u32>,
    /// Calls since the last one that was new.
    stale: u32,
}

impl Repeats {
    /// How often the call has given this result. A new call in between, such as an edit between tests, starts the count again.
    fn record(&mut self, call: &Call, result: &str) -> u32 {
        let mut hasher = DefaultHasher::new();
        (&call.name, &call.arguments, result).hash(&mut hasher);
        let times = self.seen.entry(hasher.finish()).or_default();
        *times += 1;
        self.stale = if *times == 1 { 0 } else { self.stale + 1 };
        (*times).min(self.stale + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn circles_are_stopped_and_progress_is_not() {
        for (names, stops) in [
            ("aaa", false),
            ("aaaa", true),
            ("abababa", true),
            ("t1t2t3t4t5t", false),
            ("abcabc", false),
        ] {
            let mut repeats = Repeats::default();
            let call = |name: char| Call { name: name.into(), ..Call::default() };
            let stopped =
                names.chars().any(|name| repeats.record(&call(name), "same") >= MAX_REPEATS);
            assert_eq!(stopped, stops, "{names}");
        }
    }
}
