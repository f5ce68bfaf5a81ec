//! What a model can take: as `providers.json` says, else as the server says, and then as its refusals show.

use serde_json::Value;

use super::catalog::{Catalog, Make};
use super::decode::{CallForm, Echo, Refusal};
use super::history::Images;
use crate::agent::{Setup, items};
use crate::config::loose;

/// Low for prose, and about right for code and JSON.
const BYTES_PER_TOKEN: u64 = 3;
/// Bounds a request when the context length is unknown.
const UNKNOWN_WINDOW_BYTES: usize = 256 << 10;
const MAX_REQUEST_BYTES: u64 = 4 << 20;
pub const NO_IMAGES: &str = "the model takes no images, so it gets only their paths";

/// Which answers go back to the server with their reasoning.
#[derive(Clone, Copy, PartialEq)]
pub enum Echoing {
    Never,
    InTurnsWithCalls,
    /// The server refuses any answer that lacks `reasoning_content`.
    Always,
}

pub struct Profile {
    pub model: String,
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    /// How much text a request may hold, with room left for the answer.
    pub request_bytes: usize,
    pub streams: bool,
    pub native_tools: bool,
    pub system_role: bool,
    pub vision: bool,
    pub usage_option: bool,
    pub reasoning_option: bool,
    pub echoing: Echoing,
    /// These servers enforce a schema by a grammar, under which no tool can be called.
    pub schema_excludes_tools: bool,
}

fn request_bytes(window: Option<u64>, max_output: Option<u64>) -> usize {
    window.map_or(UNKNOWN_WINDOW_BYTES, |window| {
        let for_answer = max_output.unwrap_or((window / 4).min(8192)).min(window / 2);
        (window - for_answer).saturating_mul(BYTES_PER_TOKEN).min(MAX_REQUEST_BYTES) as usize
    })
}

impl Profile {
    pub fn new(setup: &Setup, catalog: &Catalog, model: String) -> Self {
        let entry = setup.config.routes.entry(&setup.provider);
        let stated = entry.and_then(|entry| loose(entry, "models")?.get(&model)?.as_object());
        let value = |name| loose(stated?, name);
        let number = |name| value(name).and_then(Value::as_u64).filter(|number| *number > 0);
        let switch = |name| value(name).and_then(Value::as_bool);
        let listed = catalog.find(&model).cloned().unwrap_or_default();
        let mut window = number("contextLength").or(listed.window);
        if let Some(limit) = catalog.cuts_at(&model) {
            window = window.min(Some(limit));
        }
        let max_output = number("maxOutputTokens");
        Self {
            window,
            max_output,
            request_bytes: request_bytes(window, max_output),
            streams: switch("supportsStreaming").unwrap_or(true),
            native_tools: switch("supportsToolCalls").or(listed.tools).unwrap_or(true),
            system_role: switch("supportsSystemPrompt").unwrap_or(true),
            vision: switch("supportsVision").or(listed.vision).unwrap_or(true),
            usage_option: true,
            reasoning_option: true,
            echoing: Echoing::InTurnsWithCalls,
            schema_excludes_tools: catalog.make != Make::Unknown,
            model,
        }
    }

    /// Takes in what the server has told since, and keeps what its refusals have shown.
    pub fn update(&mut self, setup: &Setup, catalog: &Catalog) {
        let told = Self::new(setup, catalog, self.model.clone());
        self.native_tools &= told.native_tools;
        self.vision &= told.vision;
        if told.window.is_some() && told.window != self.window {
            self.window = told.window;
            self.request_bytes = told.request_bytes;
        }
    }

    pub fn call_form(&self) -> CallForm {
        if self.native_tools { CallForm::Native } else { CallForm::Text }
    }

    pub fn images(&self) -> Images {
        if self.vision { Images::Sent } else { Images::LeftOut }
    }

    /// After a request of `sent` bytes was too long.
    pub fn shrink(&mut self, refusal: &Refusal, sent: usize) {
        self.window = refusal.window.or(self.window);
        self.request_bytes = request_bytes(self.window, self.max_output).min(sent * 2 / 3);
    }

    /// Returns whether the refusal was about reasoning that was or was not sent back, and another way is left to try.
    pub fn adapt_echoing(&mut self, refusal: &Refusal) -> bool {
        if self.echoing != Echoing::InTurnsWithCalls || !refusal.names(&Echo::field_names()) {
            return false;
        }
        if !refusal.names(&["missing", "passed back", "required"]) {
            self.echoing = Echoing::Never;
        } else if refusal.names(&["reasoning_content"]) {
            self.echoing = Echoing::Always;
        }
        self.echoing != Echoing::InTurnsWithCalls
    }

    /// Stops using the part of `request` that a refusal names, and says what changes.
    pub fn give_up_refused(&mut self, refusal: &Refusal, request: &Value) -> Option<&'static str> {
        let sent = |field| request.get(field).is_some();
        let (feature, notice) = if sent("stream_options") && refusal.names(&["stream_options"]) {
            (&mut self.usage_option, "the server does not report token usage")
        } else if sent("reasoning_effort") && refusal.names(&["reasoning", "think"]) {
            (
                &mut self.reasoning_option,
                "the model does not take that reasoning level, so it uses its own",
            )
        } else if sent("tools")
            && refusal.names(&["tool", "function call"])
            && refusal.names(&["support", "--jinja", "tool choice", "not permitted", "not enabled"])
        {
            (
                &mut self.native_tools,
                "the server refuses native tool calls, so they are written as text",
            )
        } else if self.vision
            && items(&request["messages"]).any(|message| message["content"].is_array())
            && refusal.names(&["image", "multimodal"])
            && refusal.names(&["not support", "that support", "only supported", "not a multimodal"])
        {
            (&mut self.vision, NO_IMAGES)
        } else if self.system_role
            && refusal.names(&[
                "system role",
                "system message",
                "must alternate",
                "developer instruction",
            ])
        {
            (
                &mut self.system_role,
                "the model takes no system prompt, so it goes with the first message",
            )
        } else {
            return None;
        };
        *feature = false;
        Some(notice)
    }
}
