//! A scripted language model. It speaks OpenAI Responses (Codex), Anthropic Messages (Claude Code),
//! Gemini's API and Chat Completions (all others), and keeps every request.

mod chat;
mod gemini;
mod messages;
mod reply;
mod responses;
mod script;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::http::{self, Response, Server};
use reply::{End, Events, Reply};
use script::Scripts;

/// The step that says `text` exactly, whatever it holds, in one delta.
pub fn say_exactly(text: &str) -> String {
    format!("hex {}", text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>())
}

pub struct Model {
    server: Server,
    state: Arc<State>,
}

struct State {
    workspace: PathBuf,
    scripts: Mutex<Scripts>,
    requests: Mutex<Vec<http::Request>>,
}

impl Model {
    /// Paths in scripts are relative to `workspace`.
    pub fn start(workspace: &Path) -> Self {
        let state = Arc::new(State {
            workspace: workspace.into(),
            scripts: Mutex::default(),
            requests: Mutex::default(),
        });
        let shared = state.clone();
        Self {
            server: Server::start(move |request, response| shared.serve(request, response)),
            state,
        }
    }

    /// `http://127.0.0.1:PORT`, without `/v1`.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// A prompt that contains `needle` follows `script` (steps, without `@@`), even if it holds a
    /// script of its own. The newest matching rule wins.
    pub fn when(&self, needle: &str, script: &str) {
        self.state.scripts.lock().unwrap().rules.push((needle.into(), script.into()));
    }

    /// The next prompt with no script follows this one. Each call serves one prompt, in order.
    /// Vibe's request for a session title counts as a prompt, so prefer `when` there.
    pub fn queue(&self, script: &str) {
        self.state.scripts.lock().unwrap().queue.push_back(script.into());
    }

    /// Every prompt with no script follows this one, once the queue is empty.
    pub fn otherwise(&self, script: &str) {
        self.state.scripts.lock().unwrap().otherwise = Some(script.into());
    }

    /// Every request for an answer so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().iter().map(Request::new).collect()
    }

    pub fn request_count(&self) -> usize {
        self.state.requests.lock().unwrap().len()
    }

    #[track_caller]
    pub fn last_request(&self) -> Request {
        Request::new(
            self.state.requests.lock().unwrap().last().expect("no request reached the model"),
        )
    }

    pub fn forget_requests(&self) {
        self.state.requests.lock().unwrap().clear();
    }
}

/// What an agent asked the model.
#[derive(Debug)]
pub struct Request {
    /// `responses`, `messages`, `gemini` or `completions`.
    pub api: String,
    pub body: Value,
    /// The API key, from whichever header carried it.
    pub key: Option<String>,
}

impl Request {
    fn new(request: &http::Request) -> Self {
        let key = request.header("x-api-key").or(request.header("authorization"));
        let key = key.map(|key| key.trim_start_matches("Bearer ").into());
        let body = serde_json::from_slice(&request.body).unwrap_or_default();
        let endpoint = request.path.rsplit('/').next().unwrap_or_default();
        match gemini::as_chat(endpoint, &body) {
            Some(body) => Self { api: "gemini".into(), body, key },
            None => Self { api: endpoint.into(), body, key },
        }
    }

    /// The conversation, in the API's own form.
    pub fn messages(&self) -> &[Value] {
        self.body["messages"]
            .as_array()
            .or(self.body["input"].as_array())
            .map_or(&[], Vec::as_slice)
    }

    /// Every string in the request, system prompt included, unescaped and one to a line.
    pub fn text(&self) -> String {
        fn strings(value: &Value) -> Vec<&str> {
            match value {
                Value::String(text) => vec![text],
                Value::Array(items) => items.iter().flat_map(strings).collect(),
                Value::Object(fields) => fields.values().flat_map(strings).collect(),
                _ => Vec::new(),
            }
        }
        strings(&self.body).join("\n")
    }

    /// The tools on offer, each with a `name`.
    pub fn tools(&self) -> impl Iterator<Item = &Value> {
        self.body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|tool| tool.get("function").unwrap_or(tool))
    }
}

impl State {
    fn serve(&self, request: http::Request, response: Response) -> io::Result<()> {
        match (request.method.as_str(), request.path.rsplit('/').next().unwrap_or_default()) {
            ("GET", "models") => response.json(
                200,
                &json!({"object": "list", "data": [{"id": "scripted", "object": "model"}]}),
            ),
            ("POST", "count_tokens") => response.json(200, &json!({"input_tokens": 100})),
            ("POST", endpoint)
                if matches!(endpoint, "responses" | "messages" | "completions")
                    || endpoint.ends_with("enerateContent") =>
            {
                let parsed = Request::new(&request);
                self.requests.lock().unwrap().push(request);
                let step = self.scripts.lock().unwrap().next_step(&parsed);
                answer(&parsed, &script::perform(&step, &parsed, &self.workspace), response)
            }
            _ => response.json(404, &json!({"error": {"message": "not found"}})),
        }
    }
}

fn answer(request: &Request, reply: &Reply, mut response: Response) -> io::Result<()> {
    let model = &request.body["model"];
    if let End::Refused(status, message) = &reply.end {
        let kind = match status {
            401 => "authentication_error",
            429 if message == "insufficient_quota" => "insufficient_quota",
            429 => "rate_limit_error",
            _ => "api_error",
        };
        let mut error = json!({"type": kind, "message": message});
        if request.api == "gemini" {
            error["code"] = (*status).into();
        }
        return response.json(*status, &json!({"type": "error", "error": error}));
    }
    if let End::Busy(seconds) = reply.end {
        let headers = format!("retry-after: {seconds}\r\ncontent-length: 0\r\nconnection: close");
        return response.write(format!("HTTP/1.1 503 Busy\r\n{headers}\r\n\r\n").as_bytes());
    }
    let streaming = request.body["stream"] == true;
    match request.api.as_str() {
        _ if !streaming && reply.end == End::Stalled => return response.stall(),
        "messages" if !streaming => return response.json(200, &messages::whole(reply, model)),
        "completions" if !streaming => return response.json(200, &chat::whole(reply, model)),
        "gemini" if !streaming => return response.json(200, &gemini::whole(reply)),
        _ => response.head(200, "text/event-stream", None)?,
    }
    let events = &mut Events(&mut response);
    match request.api.as_str() {
        "responses" => responses::stream(reply, model, events)?,
        "messages" => messages::stream(reply, model, events)?,
        "gemini" => gemini::stream(reply, events)?,
        _ => chat::stream(reply, model, events)?,
    }
    if reply.end == End::Stalled { response.stall() } else { Ok(()) }
}
