//! The modes, models and reasoning levels that an agent offers, in today's form and in the older ones.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};

use crate::agent::json::{items, string};
use crate::config::Model;

#[derive(Default)]
pub struct Selectors {
    pub mode: Selector,
    pub model: Selector,
    pub reasoning: Selector,
}

#[derive(Default)]
pub struct Selector {
    setter: Setter,
    pub choices: Vec<Model>,
    pub current: Option<String>,
    /// The agent's own choice, before any of ours.
    pub usual: Option<String>,
}

#[derive(Default)]
enum Setter {
    #[default]
    None,
    ConfigOption(String),
    /// An older method, and the name of its parameter.
    Method(&'static str, &'static str),
}

impl Selectors {
    /// Reads whatever a reply or an update says about them.
    pub fn read(&mut self, said: &Value) {
        let modes = &said["modes"];
        let models = &said["models"];
        if modes.is_object() {
            let setter = Setter::Method("session/set_mode", "modeId");
            self.mode.fill(setter, &modes["currentModeId"], &modes["availableModes"], "id");
        }
        if models.is_object() {
            let setter = Setter::Method("session/set_model", "modelId");
            self.model.fill(
                setter,
                &models["currentModelId"],
                &models["availableModels"],
                "modelId",
            );
        }
        if let Some(mode) = said["currentModeId"].as_str() {
            self.mode.current = Some(mode.to_owned());
        }
        for option in items(&said["configOptions"]) {
            let selector = match option["category"].as_str().or(option["id"].as_str()) {
                Some("mode") => &mut self.mode,
                Some("model") => &mut self.model,
                Some("thought_level" | "thinking") => &mut self.reasoning,
                _ => continue,
            };
            let setter = Setter::ConfigOption(string(&option["id"]));
            selector.fill(setter, &option["currentValue"], &option["options"], "value");
        }
    }
}

impl Selector {
    fn fill(&mut self, setter: Setter, current: &Value, choices: &Value, id_key: &str) {
        let read = |choice: &Value| {
            Some(Model {
                id: choice[id_key].as_str()?.to_owned(),
                label: string(&choice["name"]),
                description: choice["description"].as_str().map(str::to_owned),
                ..Model::default()
            })
        };
        let ungrouped =
            items(choices).flat_map(|one| std::iter::once(one).chain(items(&one["options"])));
        self.choices = ungrouped.filter_map(read).collect();
        self.setter = setter;
        self.current = current.as_str().map(str::to_owned);
        self.usual = self.usual.take().or_else(|| self.current.clone());
    }

    pub fn ids(&self) -> Vec<String> {
        self.choices.iter().map(|choice| choice.id.clone()).collect()
    }

    /// The id that `name` stands for. Qwen's ids end in `(openai)` or the like, and OpenCode's begin with the service.
    pub fn id_of(&self, name: &str) -> Option<&str> {
        let ids = || self.choices.iter().map(|choice| choice.id.as_str());
        let is_short_for = |id: &&str| {
            id.strip_prefix(name).is_some_and(|rest| rest.starts_with('('))
                || id.strip_suffix(name).is_some_and(|rest| rest.ends_with('/'))
        };
        let longer: Vec<&str> = ids().filter(is_short_for).collect();
        let only = if let [only] = longer[..] { Some(only) } else { None };
        ids().find(|id| *id == name).or(only)
    }

    /// The request that selects `value`. `None` if the agent offers no choice.
    pub fn request(&self, session: &str, value: &str) -> Option<UntypedMessage> {
        let (method, params) = match &self.setter {
            Setter::None => return None,
            Setter::Method(method, key) => (*method, json!({"sessionId": session, *key: value})),
            Setter::ConfigOption(id) => (
                "session/set_config_option",
                json!({"sessionId": session, "configId": id, "value": value}),
            ),
        };
        UntypedMessage::new(method, params).ok()
    }
}
