//! One request for an answer: built, streamed, and sent again in a form that the server takes.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::body::Body;
use super::decode::{Decoder, Fault, Piece, Refusal, Reply};
use super::tools::Offered;
use super::{Local, server};
use crate::agent::{Outlet, Setup};
use crate::error::{Code, Error, Result};
use crate::event::{Event, Level, Usage};
use crate::text;

/// No tokenizer packs more than this into a token on average, so more cannot fit.
const MOST_BYTES_PER_TOKEN: u64 = 8;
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

impl ChatRequest<'_> {
    /// The answer's text is left in the history's draft.
    pub async fn send(&mut self, local: &mut Local) -> Result<Reply> {
        let mut overflow: Option<(Refusal, usize)> = None;
        loop {
            let (body, size) = self.build(local).await?;
            if let Some((refusal, _)) = overflow.take().filter(|(_, before)| size >= *before) {
                return Err(local.server.refused(&refusal));
            }
            local.history.draft.clear();
            let outcome = match local.server.chat(&body).await? {
                Ok(response) => self.read(local, response).await?,
                Err(refusal) => Err(refusal),
            };
            let refusal = match outcome {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            if !local.history.draft.is_empty() || !refusal.may_blame_request() {
                return Err(local.server.refused(&refusal));
            } else if refusal.is_overflow() {
                local.profile.shrink(&refusal, size);
                overflow = Some((refusal, size));
            } else if body.get("response_format").is_some() && refusal.may_blame_schema() {
                self.schema = None;
                self.debug("the server refuses the schema, so only the prompt asks for it").await;
            } else if let Some(notice) = local.profile.give_up_refused(&refusal, &body) {
                self.out.emit(Event::info(notice)).await;
            } else {
                return Err(local.server.refused(&refusal));
            }
        }
    }

    /// Whether requests carry no schema for now, so that the model can use tools.
    pub fn withholds_schema(&self, local: &Local) -> bool {
        !self.formatting && (local.profile.schema_excludes_tools || !local.profile.native_tools)
    }

    async fn debug(&self, text: &str) {
        self.out.emit(Event::Notice { level: Level::Debug, text: text.to_owned() }).await;
    }

    /// The body, and the size of its text.
    async fn build(&self, local: &mut Local) -> Result<(Value, usize)> {
        let profile = &local.profile;
        let offered = Offered::new(&self.setup.policy, &local.servers, profile.request_bytes / 3);
        let (system, problems) = local.system_prompt.write(self.setup, profile, &offered);
        for problem in problems {
            self.out.emit(problem).await;
        }
        let tools = (profile.native_tools && !self.formatting).then(|| offered.as_json());
        let fixed = system.len() + tools.as_ref().map_or(0, |tools| tools.to_string().len());
        let dropped = local.history.fit(profile.request_bytes.saturating_sub(fixed));
        if dropped > 0 {
            let messages = text::count(dropped, "old message");
            self.out
                .emit(Event::info(format!("left out {messages} to fit the model's context")))
                .await;
        }
        let size = fixed + local.history.weight();
        // Some servers would cut such a prompt, or answer nothing, without saying so.
        if let Some(window) =
            profile.window.filter(|window| size as u64 / MOST_BYTES_PER_TOKEN > *window)
        {
            let message = format!(
                "a request of {size} bytes cannot fit the {window} tokens of {}",
                profile.model
            );
            return Err(server::too_long(message));
        }

        let preface = (!profile.system_role).then_some(system.as_str());
        let mut messages = local.history.messages(profile.call_form(), profile.images(), preface);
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
        Ok((fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(), size))
    }

    async fn read(
        &self,
        local: &mut Local,
        mut body: Body,
    ) -> Result<std::result::Result<Reply, Refusal>> {
        let mut decoder = Decoder::new(local.profile.call_form());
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
            Ok(reply) => {
                if let Some(usage) = &reply.usage {
                    self.out.emit(Event::Usage(Usage { context_window: local.profile.window, ..usage.clone() })).await;
                }
                Ok(Ok(reply))
            }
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
