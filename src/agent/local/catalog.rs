//! The models that a server offers, and which one to use.

use std::time::Duration;

use serde_json::Value;

use super::decode::Refusal;
use super::ollama;
use super::server::Server;
use crate::agent::{Setup, items};
use crate::config::{Choice, Model, Rank};
use crate::error::{Code, Error, Result};
use crate::paths::env_text;
use crate::text;

const TIMEOUT_VARIABLE: &str = "CODEXA_LOCAL_TIMEOUT_MS";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
/// For a server's own endpoints, which only add detail.
const DETAIL_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Make {
    LmStudio,
    Ollama,
    LlamaCpp,
    Vllm,
    #[default]
    Unknown,
}

/// `None` is what the server does not say.
#[derive(Clone, Debug, Default)]
pub struct Listed {
    id: String,
    loaded: Option<bool>,
    pub window: Option<u64>,
    pub tools: Option<bool>,
    pub vision: Option<bool>,
}

impl Listed {
    fn is(&self, name: &str) -> bool {
        ollama::is_named(&self.id, name)
    }
}

#[derive(Default)]
pub struct Catalog {
    pub make: Make,
    listed: Vec<Listed>,
}

fn timeout() -> Result<Duration> {
    let Some(typed) = env_text(TIMEOUT_VARIABLE) else { return Ok(DEFAULT_TIMEOUT) };
    let milliseconds = typed.parse::<u32>().ok().filter(|number| *number > 0).ok_or_else(|| {
        Error::usage(Code::BadConfig, format!("{TIMEOUT_VARIABLE} cannot be {typed}"))
            .hint("give a whole number of milliseconds, from 1")
    })?;
    Ok(Duration::from_millis(milliseconds.into()))
}

impl Catalog {
    pub async fn discover(server: &Server) -> Result<Self> {
        let patience = timeout()?;
        let (status, body) = server.get(&format!("{}/models", server.api_path()), patience).await?;
        let refusal = || server.refused(&Refusal::of_response(status, &body));
        match status {
            401..=403 => return Err(refusal()),
            502..=504 => {
                return Err(Error::unavailable(Code::NotReady, refusal().message)
                    .hint("wait until it has loaded its model, then try again"));
            }
            _ => {}
        }
        let body: Value = text::parse_json(&text::decode(&body)).unwrap_or_default();
        // Ollama with no model gives `"data": null`.
        let Some(list) = body.get("data").or(body.is_array().then_some(&body)) else {
            return Ok(Self::default());
        };
        let mut catalog = Self::of_list(list);
        catalog.add_details(server, patience.min(DETAIL_TIMEOUT)).await;
        if catalog.listed.is_empty() { Err(server.no_model()) } else { Ok(catalog) }
    }

    fn of_list(list: &Value) -> Self {
        let make = items(list).find_map(|model| match model["owned_by"].as_str()? {
            "library" => Some(Make::Ollama),
            "llamacpp" => Some(Make::LlamaCpp),
            "vllm" => Some(Make::Vllm),
            _ => None,
        });
        let read = |model: &Value| {
            let lengths =
                [&model["meta"]["n_ctx"], &model["max_model_len"], &model["context_length"]];
            Some(Listed {
                id: model["id"].as_str()?.to_owned(),
                window: lengths.into_iter().find_map(Value::as_u64).filter(|tokens| *tokens > 0),
                ..Listed::default()
            })
        };
        Self { make: make.unwrap_or_default(), listed: items(list).filter_map(read).collect() }
    }

    async fn add_details(&mut self, server: &Server, patience: Duration) {
        let fetch = async |path| match server.get(&server.own_path(path), patience).await {
            Ok((200, body)) => text::parse_json(&text::decode(&body)).unwrap_or_default(),
            _ => Value::Null,
        };
        match self.make {
            Make::LlamaCpp => self.read_details(&fetch("/props").await),
            Make::LmStudio | Make::Unknown => self.read_details(&fetch("/api/v0/models").await),
            Make::Ollama | Make::Vllm => {}
        }
        // Ollama's list gives it away only if a model is from its own library.
        if matches!(self.make, Make::Ollama | Make::Unknown) {
            let running = fetch("/api/ps").await;
            if running["models"].is_array() && running.get("data").is_none() {
                self.make = Make::Ollama;
                self.read_details(&running);
            }
        }
    }

    fn read_details(&mut self, details: &Value) {
        for model in &mut self.listed {
            let length = |value: &Value| value.as_u64().filter(|tokens| *tokens > 0);
            if self.make == Make::LlamaCpp {
                model.tools = details["chat_template_caps"]["supports_tools"].as_bool();
                model.vision = details["modalities"]["vision"].as_bool();
                model.window =
                    model.window.or(length(&details["default_generation_settings"]["n_ctx"]));
            } else if self.make == Make::Ollama {
                let entry = ollama::entry_of(details, &model.id);
                model.window = entry.and_then(|entry| length(&entry["context_length"]));
            } else if let Some(entry) = items(&details["data"])
                .find(|entry| entry["id"] == *model.id && entry["state"].is_string())
            {
                self.make = Make::LmStudio;
                model.loaded = Some(entry["state"] == "loaded" && entry["type"] != "embeddings");
                model.window = length(&entry["loaded_context_length"]);
                model.vision = Some(entry["type"] == "vlm");
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<&Listed> {
        let exact = self.listed.iter().find(|model| model.id == name);
        exact.or_else(|| self.listed.iter().find(|model| model.is(name)))
    }

    /// These two load a model at its first request, know its length only then, and may cut a prompt to it.
    fn loads_on_demand(&self) -> bool {
        matches!(self.make, Make::LmStudio | Make::Ollama)
    }

    pub fn awaits_loading(&self, name: &str) -> bool {
        self.loads_on_demand() && self.find(name).is_some_and(|model| model.window.is_none())
    }

    /// The length to which the server may cut a prompt with no error.
    pub fn cuts_at(&self, name: &str) -> Option<u64> {
        if self.loads_on_demand() { self.find(name)?.window } else { None }
    }

    pub async fn look_again(&mut self, server: &Server) {
        self.add_details(server, DETAIL_TIMEOUT).await;
    }

    pub async fn load_in_ollama(&mut self, server: &Server, name: &str) {
        let ollama::Loaded { window, tools, vision } = ollama::load(server, name).await;
        // It may have been pulled since the list was read.
        if self.find(name).is_none() && window.is_some() {
            self.listed.push(Listed { id: name.to_owned(), ..Listed::default() });
        }
        for model in self.listed.iter_mut().filter(|model| model.is(name)) {
            model.window = window.or(model.window);
            model.tools = tools;
            model.vision = vision;
        }
    }

    fn chat_models(&self) -> impl Iterator<Item = &Listed> {
        self.listed.iter().filter(|model| !model.id.to_lowercase().contains("embed"))
    }

    pub fn choose(&self, setup: &Setup) -> Option<String> {
        let routes = &setup.config.routes;
        let provider = &setup.provider;
        let chosen = setup.config.chosen(provider, Choice::Model);
        let only_saved = chosen.is_some_and(|(model, source)| {
            source.rank == Rank::Saved && Some(model) == setup.model
        });
        let in_route = routes.active_id() == Some(provider.stored_id());
        // In LM Studio a model that the user has loaded since beats a saved choice.
        let keeps_saved = in_route
            && self.make != Make::LmStudio
            && routes.text(provider, "pinned_model").is_none();
        if setup.model.is_some() && (!only_saved || keeps_saved || setup.model == provider.model) {
            return setup.model.clone();
        }
        let from_variable = env_text("CODEXA_LOCAL_MODEL");
        let active = if in_route { setup.model.as_deref() } else { None };
        let wanted = [
            routes.text(provider, "pinned_model"),
            active,
            routes.text(provider, "default_model").or(from_variable.as_deref()),
            setup.model.as_deref(),
        ];
        self.best_of(&wanted.into_iter().flatten().collect::<Vec<_>>()).map(str::to_owned)
    }

    fn best_of<'a>(&'a self, wanted: &[&'a str]) -> Option<&'a str> {
        let ready = |model: &&Listed| model.loaded != Some(false);
        let first_wanted = |fits: fn(&Listed) -> bool| {
            wanted.iter().copied().find(|name| self.find(name).is_some_and(fits))
        };
        let first_ready = self.chat_models().find(ready).map(|model| model.id.as_str());
        let wanted_and_ready = first_wanted(|model| model.loaded != Some(false));
        if self.make == Make::LmStudio {
            // Loading a second model could push the user's out of memory.
            wanted_and_ready.or(first_ready).or_else(|| first_wanted(|_| true))
        } else {
            wanted_and_ready.or(wanted.first().copied()).or(first_ready)
        }
    }

    pub fn models(&self, in_use: &str) -> Vec<Model> {
        let unlisted = Listed { id: in_use.to_owned(), ..Listed::default() };
        let describe = |model: &Listed| {
            let state = model.loaded.map(|loaded| if loaded { "loaded" } else { "not loaded" });
            let facts: Vec<String> = (state.map(str::to_owned).into_iter())
                .chain(model.window.map(|tokens| format!("{tokens} tokens of context")))
                .collect();
            Model {
                id: model.id.clone(),
                label: model.id.clone(),
                description: (!facts.is_empty()).then(|| facts.join(", ")),
                ..Model::default()
            }
        };
        self.chat_models()
            .chain(self.listed.is_empty().then_some(&unlisted))
            .map(describe)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn catalog(list: Value, details: Value) -> Catalog {
        let mut catalog = Catalog::of_list(&list);
        catalog.read_details(&details);
        catalog
    }

    #[test]
    fn lm_studio_prefers_what_is_loaded() {
        let studio = |state: &str| {
            catalog(
                json!([{"id": "text-embedding"}, {"id": "cold"}, {"id": "warm"}]),
                json!({"data": [
                    {"id": "text-embedding", "state": "loaded", "type": "embeddings"},
                    {"id": "cold", "state": "not-loaded", "type": "llm", "max_context_length": 99},
                    {"id": "warm", "state": state, "type": "vlm", "loaded_context_length": 4096},
                ]}),
            )
        };
        let one_loaded = studio("loaded");
        let none_loaded = studio("not-loaded");
        assert_eq!(one_loaded.best_of(&["cold"]), Some("warm"));
        assert_eq!(one_loaded.find("warm").unwrap().window, Some(4096));
        assert_eq!(none_loaded.best_of(&["gone", "cold"]), Some("cold"));
        assert_eq!(none_loaded.best_of(&["gone"]), None);
        assert!(none_loaded.awaits_loading("cold"));
    }

    #[test]
    fn other_servers_take_the_first_wanted_model_that_they_list() {
        let ollama = catalog(
            json!([{"id": "nomic-embed", "owned_by": "library"}, {"id": "a:7b"}, {"id": "b:latest"}]),
            json!({"models": [{"name": "b:latest", "context_length": 8192}]}),
        );
        assert_eq!(ollama.best_of(&["gone", "b"]), Some("b"));
        assert_eq!(ollama.best_of(&["unlisted"]), Some("unlisted"));
        assert_eq!(ollama.best_of(&[]), Some("a:7b"));
        assert_eq!(ollama.find("b").unwrap().window, Some(8192));
    }

    #[test]
    fn llama_cpp_tells_its_usable_context_and_whether_tools_work() {
        let llama = catalog(
            json!([{"id": "m", "owned_by": "llamacpp", "meta": {"n_ctx": 2048, "n_ctx_train": 8192}}]),
            json!({"chat_template_caps": {"supports_tools": false}}),
        );
        let model = llama.find("m").unwrap();
        assert_eq!((model.window, model.tools), (Some(2048), Some(false)));
    }
}
