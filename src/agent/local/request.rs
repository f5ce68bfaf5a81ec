//! One request for an answer: built, streamed, and sent again in a form that the server takes.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::body::Body;
use super::decode::{Decoder, Fault, Piece, Refusal, Reply};
use super::profile::Echoing;
use super::retry::Backoff;
use super::tools::Offered;
use super::{Local, context};
use crate::agent::{Outlet, Setup};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::event::{Event, Level, Usage};
use crate::text;

/// How often a long tool call, which shows no text, is reported as progress.
const HEARTBEAT: Duration = Duration::from_secs(20);

pub struct ChatRequest<'a> {
    pub setup: &'a Setup,
    pub out: &'a Outlet,
    /// Dropped if the server refuses it; the prompt asks for the schema too.
    pub schema: Option<Value>,
    /// The model has finished its work, and only has to put the answer in the schema's form.
    pub formatting: bool,
}

/// What a server that was reached says to a request.
type Outcome = std::result::Result<Reply, Refusal>;

struct Built {
    body: Value,
    /// Of its text, in bytes.
    size: usize,
    /// The names of the tools that it offers.
    tools: Vec<String>,
}

impl ChatRequest<'_> {
    /// The answer's text is left in the history's draft.
    pub async fn send(&mut self, local: &mut Local) -> Result<Reply> {
        let mut overflow: Option<(Refusal, usize)> = None;
        let mut backoff = Backoff::default();
        loop {
            let built = self.build(local).await?;
            if let Some((refusal, _)) = overflow.take().filter(|(_, before)| built.size >= *before)
            {
                return Err(context::exceeded(local, &local.server.refused(&refusal).message));
            }
            local.history.draft.clear();
            let outcome = self.post(local, &built).await;
            // Text that was shown cannot be taken back from a pipe.
            let is_unanswered = local.history.draft.is_empty();
            let (error, stated_pause) = match outcome {
                Ok(Ok(reply)) => {
                    local.learn_window(self.setup).await;
                    if let Some(usage) = &reply.usage {
                        self.report_usage(local, usage, built.size).await?;
                    }
                    return Ok(reply);
                }
                Ok(Err(refusal)) if is_unanswered && refusal.is_overflow() => {
                    local.learn_window(self.setup).await;
                    local.profile.shrink(&refusal, built.size);
                    overflow = Some((refusal, built.size));
                    continue;
                }
                Ok(Err(refusal)) => {
                    if is_unanswered && self.adapt(local, &refusal, &built.body).await {
                        continue;
                    }
                    let error = local.server.refused(&refusal);
                    // With no work to lose and no time named, waiting out a rate limit is the user's choice.
                    let is_left_to_session = error.kind == ErrorKind::RateLimited
                        && refusal.retry_after.is_none()
                        && !local.history.turn_has_calls();
                    if !refusal.may_pass() || is_left_to_session {
                        return Err(error);
                    }
                    (error, refusal.retry_after)
                }
                Err(error) if error.kind == ErrorKind::Outage => (error, None),
                Err(error) => return Err(error),
            };
            match backoff.next_pause(stated_pause) {
                Some(pause) if is_unanswered => {
                    self.out.retrying(error).await;
                    tokio::time::sleep(pause).await;
                }
                _ => return Err(error),
            }
        }
    }

    async fn post(&self, local: &mut Local, built: &Built) -> Result<Outcome> {
        if let Some(refusal) = context::refusal_in_advance(local, &built.body, built.size).await {
            return Ok(Err(refusal));
        }
        match local.server.chat(&built.body).await? {
            Ok(response) => self.read(local, response, built.tools.clone()).await,
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// Changes what `refusal` blames, and returns whether there was such a thing.
    async fn adapt(&mut self, local: &mut Local, refusal: &Refusal, body: &Value) -> bool {
        if !refusal.may_blame_request() {
            return false;
        }
        if local.profile.adapt_echoing(refusal) {
            if local.profile.echoing == Echoing::Never {
                local.history.drop_echoes();
            }
        } else if body.get("response_format").is_some() && refusal.may_blame_schema() {
            self.schema = None;
            self.debug("the server refuses the schema, so only the prompt asks for it").await;
        } else if let Some(notice) = local.profile.give_up_refused(refusal, body) {
            self.out.emit(Event::info(notice)).await;
        } else {
            return false;
        }
        true
    }

    /// Fails if the counts show that the server cut the request, so that no call made from half a prompt is run.
    async fn report_usage(&self, local: &Local, usage: &Usage, size: usize) -> Result<()> {
        let context_window = local.profile.window;
        self.out.emit(Event::Usage(Usage { context_window, ..usage.clone() })).await;
        if let Some(warning) = context::check_usage(local, usage, size)? {
            self.out.emit(Event::warning(warning)).await;
        }
        Ok(())
    }

    /// Whether requests carry no schema for now, so that the model can use tools.
    pub fn withholds_schema(&self, local: &Local) -> bool {
        !self.formatting && (local.profile.schema_excludes_tools || !local.profile.native_tools)
    }

    async fn debug(&self, text: &str) {
        self.out.emit(Event::Notice { level: Level::Debug, text: text.to_owned() }).await;
    }

    async fn build(&self, local: &mut Local) -> Result<Built> {
        let profile = &local.profile;
        let offered = Offered::new(&self.setup.policy, &local.servers, profile.request_bytes / 3);
        let (system, problems) = local.system_prompt.write(self.setup, profile, &offered);
        for problem in problems {
            self.out.emit(problem).await;
        }
        let tools = (profile.native_tools && !self.formatting).then(|| offered.as_json());
        let fixed = system.len() + tools.as_ref().map_or(0, |tools| tools.to_string().len());
        let tool_names = offered.names().into_iter().map(str::to_owned).collect();
        let left_out = local.history.fit(profile.request_bytes.saturating_sub(fixed));
        let parts = [
            (left_out.messages > 0).then(|| text::count(left_out.messages, "old message")),
            (left_out.handoff_bytes > 0).then(|| "the start of the earlier turns".to_owned()),
        ];
        for part in parts.into_iter().flatten() {
            self.out.emit(Event::info(format!("left out {part} to fit the model's context"))).await;
        }
        let size = fixed + local.history.weight();
        context::check_size(local, size)?;

        let preface = (!profile.system_role).then_some(system.as_str());
        let mut messages = local.history.messages(profile.call_form(), profile.images(), preface);
        if profile.echoing == Echoing::Always {
            for message in messages.iter_mut().filter(|message| message["role"] == "assistant") {
                // Some of these servers take an empty string for a missing one.
                if message["reasoning_content"].as_str().is_none_or(str::is_empty) {
                    message["reasoning_content"] = " ".into();
                }
            }
        }
        if profile.system_role {
            messages.insert(0, json!({"role": "system", "content": system}));
        }
        let schema = if self.withholds_schema(local) { None } else { self.schema.as_ref() };
        let reasoning =
            if profile.reasoning_option { self.setup.reasoning.as_deref() } else { None };
        let fields = [
            ("model", Some(profile.model.as_str().into())),
            ("messages", Some(messages.into())),
            ("stream", Some(profile.streams.into())),
            ("stream_options", (profile.streams && profile.usage_option).then(|| json!({"include_usage": true}))),
            ("tools", tools),
            ("max_tokens", profile.max_output.map(Value::from)),
            ("reasoning_effort", reasoning.map(Value::from)),
            ("response_format", schema.map(|schema| json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}))),
        ];
        let body = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Ok(Built { body, size, tools: tool_names })
    }

    async fn read(&self, local: &mut Local, mut body: Body, tools: Vec<String>) -> Result<Outcome> {
        let mut decoder = Decoder::new(local.profile.call_form(), tools);
        let mut last_shown = Instant::now();
        let mut broken = None;
        while !decoder.is_done() {
            let bytes = match body.next().await {
                Ok(Some(bytes)) => bytes,
                Ok(None) => break,
                Err(cause) => {
                    broken = Some(cause);
                    break;
                }
            };
            let pieces = decoder.push(&bytes);
            if !pieces.is_empty() {
                last_shown = Instant::now();
            } else if last_shown.elapsed() > HEARTBEAT && decoder.take_progress() {
                last_shown = Instant::now();
                self.debug("the model is writing a tool call").await;
            }
            self.show(local, pieces).await;
        }
        if let Some(line) = decoder.skipped() {
            let what = format!("sent a line that is not part of an answer: {line}");
            self.out.emit(Event::warning(local.server.describe(&what))).await;
        }
        if let Some(failure) = local.server.trace.take_failure() {
            self.out.emit(Event::warning(failure)).await;
        }
        let (pieces, outcome) = decoder.finish();
        self.show(local, pieces).await;
        let server = &local.server;
        match outcome {
            Ok(reply) => Ok(Ok(reply)),
            Err(Fault::Refused(refusal)) => Ok(Err(refusal)),
            Err(Fault::Cut) => {
                let cause = broken.map(|cause| format!(": {cause}")).unwrap_or_default();
                Err(server.outage(&format!("closed the connection before the answer ended{cause}")))
            }
            Err(Fault::Garbled(what)) => Err(Error::failed(Code::BadResponse, server.describe(&format!("sent {what}")))
                .hint("check that the address is that of an OpenAI-compatible API, and see the server's log")),
        }
    }

    async fn show(&self, local: &mut Local, pieces: Vec<Piece>) {
        for piece in pieces {
            let event = match piece {
                Piece::Reasoning(text) => Event::ReasoningDelta { text },
                Piece::Text(text) => {
                    local.history.draft.push_str(&text);
                    Event::TextDelta { text }
                }
            };
            self.out.emit(event).await;
        }
    }
}
