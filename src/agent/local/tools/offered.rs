//! The tools that one request offers the model, in the API's form or as text.

use serde_json::{Value, json};

use super::servers::{Offer, Servers};
use super::{ALL, Tool};
use crate::event::{Event, ToolKind};
use crate::policy::Policy;
use crate::text;

pub struct Offered<'a> {
    own: Vec<&'static Tool>,
    of_servers: Vec<Offer<'a>>,
    left_out: usize,
}

impl<'a> Offered<'a> {
    /// The servers' tools get up to `room` bytes.
    pub fn new(policy: &Policy, servers: &'a Servers, mut room: usize) -> Self {
        let own = ALL.iter().filter(|tool| policy.may_write() || tool.kind != ToolKind::Edit);
        let (of_servers, left_out): (Vec<_>, Vec<_>) = servers.offers().partition(|offer| {
            let size = function(&offer.name, offer.about(), offer.parameters()).to_string().len();
            room.checked_sub(size).map(|left| room = left).is_some()
        });
        Self { own: own.collect(), of_servers, left_out: left_out.len() }
    }

    pub fn names(&self) -> Vec<&str> {
        let of_servers = self.of_servers.iter().map(|offer| offer.name.as_str());
        self.own.iter().map(|tool| tool.name).chain(of_servers).collect()
    }

    pub fn warning(&self) -> Option<Event> {
        let tools = text::count(self.left_out, "MCP tool");
        (self.left_out > 0).then(|| {
            Event::warning(format!(
                "the model's context has no room for {tools}; `enabled_tools` in a server's entry picks fewer"
            ))
        })
    }

    pub fn as_json(&self) -> Value {
        let own = self.own.iter().map(|tool| {
            let properties: Value =
                tool.parameters.iter().map(|(name, kind)| (*name, json!({"type": kind}))).collect();
            let required: Value =
                tool.parameters[..tool.required].iter().map(|(name, _)| *name).collect();
            let parameters =
                json!({"type": "object", "properties": properties, "required": required});
            function(tool.name, tool.about, parameters)
        });
        let of_servers = self
            .of_servers
            .iter()
            .map(|offer| function(&offer.name, offer.about(), offer.parameters()));
        own.chain(of_servers).collect()
    }

    pub fn as_text(&self) -> String {
        let own = self.own.iter().map(|tool| {
            let mark = |index| if index < tool.required { "" } else { "?" };
            let parameters = tool.parameters.iter().enumerate();
            let names: Vec<String> =
                parameters.map(|(index, (name, _))| format!("{name}{}", mark(index))).collect();
            format!("- {}({}): {}", tool.name, names.join(", "), tool.about)
        });
        let of_servers = self
            .of_servers
            .iter()
            .map(|offer| format!("- {}({}): {}", offer.name, offer.parameters(), offer.about()));
        own.chain(of_servers).collect::<Vec<_>>().join("\n")
    }
}

fn function(name: &str, about: &str, parameters: Value) -> Value {
    json!({"type": "function", "function": {"name": name, "description": about, "parameters": parameters}})
}
