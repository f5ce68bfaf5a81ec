//! A prompt is never cut in silence: the checks before a request is sent, and after its answer.

use serde_json::Value;

use super::catalog::Make;
use super::decode::Refusal;
use super::{Local, ollama, server};
use crate::error::{Error, Result};
use crate::event::Usage;

/// No tokenizer packs more than this into a token on average, so more cannot fit.
const MOST_BYTES_PER_TOKEN: u64 = 8;
/// No server cuts a prompt to less, so a lower count is one that leaves out cached tokens.
const SHORTEST_CONTEXT: u64 = 1000;
const OLLAMA_HINT: &str = "send less, or give the model a longer context: start Ollama with a larger \
                           OLLAMA_CONTEXT_LENGTH, or raise num_ctx in the model's Modelfile";

pub fn exceeded(local: &Local, message: &str) -> Error {
    let error = server::too_long(message.to_owned());
    if local.catalog.make == Make::Ollama { error.hint(OLLAMA_HINT) } else { error }
}

/// Refuses a request of `size` bytes that no tokenizer could fit.
pub fn check_size(local: &Local, size: usize) -> Result<()> {
    let model = &local.profile.model;
    match local.profile.window {
        Some(window) if size as u64 / MOST_BYTES_PER_TOKEN > window => Err(exceeded(
            local,
            &format!("a request of {size} bytes cannot fit the {window} tokens of {model}"),
        )),
        _ => Ok(()),
    }
}

/// The refusal that other servers give to a request that Ollama would cut.
pub async fn refusal_in_advance(local: &Local, request: &Value, size: usize) -> Option<Refusal> {
    let model = &local.profile.model;
    let window = local.catalog.cuts_at(model)?;
    if local.catalog.make != Make::Ollama || !ollama::may_overflow(size, window) {
        return None;
    }
    let mut refusal = ollama::refusal_as_too_long(&local.server, request).await?;
    refusal.message += &format!(" of {model}, {window} tokens");
    Some(refusal)
}

/// Fails if a request of `size` bytes was cut, and returns a warning if it may have been.
pub fn check_usage(local: &Local, usage: &Usage, size: usize) -> Result<Option<String>> {
    let model = &local.profile.model;
    let read = usage.input_tokens;
    let is_too_few = read >= SHORTEST_CONTEXT && size as u64 / MOST_BYTES_PER_TOKEN > read;
    match local.catalog.cuts_at(model) {
        Some(window)
            if read.saturating_add(1) >= window || size as u64 / MOST_BYTES_PER_TOKEN > window =>
        {
            let what = format!(
                "cut the request to the {window} tokens of {model}, so the answer rests on only part of it"
            );
            Err(exceeded(local, &local.server.describe(&what)))
        }
        Some(window) if read.saturating_add(usage.output_tokens) > window => Ok(Some(format!(
            "the answer outgrew the {window} tokens of {model}, so its end was written without the start of the prompt"
        ))),
        _ if is_too_few => Ok(Some(format!(
            "the server counted only {read} tokens in a request of {size} bytes, so it probably cut it; \
             give the model a longer context, or set its contextLength in providers.json"
        ))),
        _ => Ok(None),
    }
}
