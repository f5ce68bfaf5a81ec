//! The MCP servers that a config file names, in Codex's, Claude Code's or Vibe's form.

use serde::Serialize;
use serde_json::Value;

use super::mask;

#[derive(Serialize)]
pub struct McpServer {
    name: String,
    file: String,
    enabled: bool,
    /// The program and its arguments; empty for a server that is reached by `url`.
    command: Vec<String>,
    url: Option<String>,
    /// Names only, as in `headers`.
    env: Vec<String>,
    headers: Vec<String>,
}

pub fn servers_in(content: &Value, file: &str) -> Vec<McpServer> {
    let listed = content.get("mcp_servers").unwrap_or(&content["mcpServers"]);
    let by_key =
        listed.as_object().into_iter().flatten().map(|(name, entry)| (name.as_str(), entry));
    let by_field = listed
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| Some((entry["name"].as_str()?, entry)));
    by_key.chain(by_field).map(|(name, entry)| McpServer::new(name, entry, file)).collect()
}

fn words(value: &Value) -> impl Iterator<Item = String> {
    let listed = value.as_array().into_iter().flatten();
    listed.map(|word| word.as_str().map_or_else(|| word.to_string(), str::to_owned))
}

impl McpServer {
    fn new(name: &str, entry: &Value, file: &str) -> Self {
        let names = |fields: &[&str]| {
            let tables = fields.iter().filter_map(|field| entry[field].as_object());
            tables.flat_map(|table| table.keys().cloned()).collect()
        };
        let line =
            entry["command"].as_str().and_then(crate::config::split_command).unwrap_or_default();
        let command: Vec<String> =
            line.into_iter().chain(words(&entry["command"])).chain(words(&entry["args"])).collect();
        Self {
            name: name.to_owned(),
            file: file.to_owned(),
            enabled: entry["enabled"] != false,
            command: mask::command(&command),
            url: entry["url"].as_str().map(mask::url),
            env: names(&["env"]),
            headers: names(&["http_headers", "env_http_headers", "headers"]),
        }
    }

    pub fn rows(&self) -> Vec<Vec<String>> {
        let named = |label: &str, names: &[String]| {
            (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
        };
        let state = if self.enabled { "" } else { "disabled " };
        let below = [
            named("env", &self.env),
            named("headers", &self.headers),
            Some(format!("{state}in {}", self.file)),
        ];
        let first =
            vec![self.name.clone(), self.url.clone().unwrap_or_else(|| self.command.join(" "))];
        [first]
            .into_iter()
            .chain(below.into_iter().flatten().map(|line| vec![String::new(), line]))
            .collect()
    }
}
