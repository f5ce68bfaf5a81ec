//! Where the server is, and what its failures mean.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method, Url};
use serde_json::Value;

use super::body::Body;
use super::decode::Refusal;
use super::retry;
use crate::agent::Setup;
use crate::config::loose;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::paths::env_text;
use crate::trace::Trace;
use crate::{http, process, text};

const DEFAULT_URL: &str = "http://localhost:1234/v1";
const DEFAULT_KEY: &str = "lm-studio";
const URL_VARIABLES: [&str; 3] = ["CODEXA_LOCAL_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE"];
pub const KEY_VARIABLE: &str = "CODEXA_LOCAL_API_KEY";
const KEY_HINT: &str =
    "set CODEXA_LOCAL_API_KEY, or api_key in providers.json, to the server's key";
const START_HINT: &str = "start LM Studio's server, Ollama, llama-server or vLLM, and set CODEXA_LOCAL_BASE_URL to its address";

#[derive(PartialEq)]
pub struct Endpoint {
    url: Url,
    key: Option<String>,
}

impl Endpoint {
    pub fn of(setup: &Setup) -> Result<Self> {
        let routes = &setup.config.routes;
        let provider = &setup.provider;
        let enabled = routes.entry(provider).and_then(|entry| loose(entry, "enabled"));
        if enabled == Some(&Value::Bool(false)) {
            return Err(Error::unavailable(
                Code::Disabled,
                format!("{} is disabled", provider.name),
            )
            .hint(format!("set \"enabled\": true for it in {}", routes.path.display())));
        }
        Self::from_settings(|name| routes.text(provider, name).map(str::to_owned), env_text)
    }

    fn from_settings(
        saved: impl Fn(&str) -> Option<String>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let chosen = saved("base_url")
            .map(|url| (url, "base_url in providers.json"))
            .or_else(|| URL_VARIABLES.iter().find_map(|name| Some((variable(name)?, *name))));
        // Any program may be listening at the default address, so it gets no key that was meant for OpenAI.
        let shared_key = if chosen.is_some() { variable("OPENAI_API_KEY") } else { None };
        let (typed, source) = chosen.unwrap_or((DEFAULT_URL.to_owned(), ""));
        let url = api_root(&typed).ok_or_else(|| {
            Error::usage(Code::BadConfig, format!("{source} is not an http or https address"))
                .hint(format!("write it like {DEFAULT_URL}"))
        })?;
        let key = saved("api_key").or_else(|| variable(KEY_VARIABLE)).or(shared_key);
        Ok(Self { url, key })
    }

    /// The key, and the parts of the address that can hold one.
    fn secrets(&self) -> impl Iterator<Item = String> {
        let password = self.url.password().map(str::to_owned);
        let in_query = self.url.query_pairs().map(|(_, value)| value.into_owned());
        // A placeholder such as `x` is no secret, and masking it would garble the text.
        self.key
            .clone()
            .into_iter()
            .chain(password)
            .chain(in_query)
            .filter(|secret| secret.len() >= 4)
    }
}

/// Takes the address of the server, of its API or of its chat endpoint.
fn api_root(typed: &str) -> Option<Url> {
    let mut url = Url::parse(typed).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    let path = match url.path().trim_end_matches('/') {
        "" => "/v1".to_owned(),
        path => path.trim_end_matches("/chat/completions").to_owned(),
    };
    url.set_path(&path);
    Some(url)
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: Body,
}

/// Why a request got no response.
struct Unreachable {
    cause: String,
    next_step: Option<String>,
}

impl Unreachable {
    fn reported_as(self, error: impl FnOnce(&str) -> Error) -> Error {
        let error = error(&self.cause);
        match self.next_step {
            Some(step) => error.hint(step),
            None => error,
        }
    }
}

pub struct Server {
    pub endpoint: Endpoint,
    pub trace: Trace,
    client: Client,
}

impl Server {
    pub fn new(endpoint: Endpoint, trace: Trace) -> Result<Self> {
        for secret in endpoint.secrets() {
            trace.hide(&secret);
        }
        Ok(Self { client: http::client(&endpoint.url)?, endpoint, trace })
    }

    /// Without the user, password and query, any of which can hold a key.
    pub fn address(&self) -> String {
        format!("{}{}", self.endpoint.url.origin().ascii_serialization(), self.api_path())
    }

    pub fn api_path(&self) -> &str {
        self.endpoint.url.path().trim_end_matches('/')
    }

    /// Where a server's own endpoint is, beside its OpenAI API.
    pub fn own_path(&self, path: &str) -> String {
        format!("{}{path}", self.api_path().trim_end_matches("/v1"))
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> std::result::Result<Response, Unreachable> {
        let mut url = self.endpoint.url.clone();
        url.set_path(path);
        let shown = url.origin().ascii_serialization() + path;
        self.trace.request(method.as_str(), &shown, body);
        let signs_in_by_url = !url.username().is_empty();
        let mut request = self.client.request(method, url);
        if !signs_in_by_url {
            request = request.bearer_auth(self.endpoint.key.as_deref().unwrap_or(DEFAULT_KEY));
        }
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = http::send(request)
            .await
            .map_err(|cause| Unreachable {
                cause: http::root_cause(&cause),
                next_step: http::next_step(&cause),
            })
            .inspect_err(|failure| self.trace.error(&failure.cause))?;
        let status = response.status().as_u16();
        let content_type = response.headers().get(CONTENT_TYPE);
        self.trace.response(status, content_type.and_then(|value| value.to_str().ok()));
        let retry_after = retry::stated_in(response.headers());
        Ok(Response { status, retry_after, body: Body::of(response, self.trace.clone()) })
    }

    /// The status and body of `path`.
    pub async fn get(&self, path: &str, patience: Duration) -> Result<(u16, Vec<u8>)> {
        let fetch = async {
            let response = self.send(Method::GET, path, None).await?;
            let broken = |cause| Unreachable { cause, next_step: None };
            Ok::<_, Unreachable>((response.status, response.body.whole().await.map_err(broken)?))
        };
        match process::timeout(patience, fetch).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(failure)) => {
                Err(failure.reported_as(|cause| self.absent(&format!("does not answer: {cause}"))))
            }
            Err(_) => {
                let what = format!("did not answer within {} ms", patience.as_millis());
                self.trace.error(&what);
                Err(self.absent(&what))
            }
        }
    }

    pub async fn chat(&self, request: &Value) -> Result<std::result::Result<Body, Refusal>> {
        let path = format!("{}/chat/completions", self.api_path());
        let response = self.send(Method::POST, &path, Some(request)).await.map_err(|failure| {
            failure.reported_as(|cause| self.outage(&format!("cannot be reached: {cause}")))
        })?;
        let Response { status, retry_after, body } = response;
        if (200..300).contains(&status) {
            return Ok(Ok(body));
        }
        let refusal = Refusal::of_response(status, &body.whole().await.unwrap_or_default());
        Ok(Err(Refusal { retry_after, ..refusal }))
    }

    /// The JSON at one of the server's own endpoints, with no time limit. The error is `None` if nothing came.
    pub async fn ask_own_api(
        &self,
        path: &str,
        request: Option<&Value>,
    ) -> std::result::Result<Value, Option<Refusal>> {
        let method = if request.is_some() { Method::POST } else { Method::GET };
        let response = self.send(method, &self.own_path(path), request).await.map_err(|_| None)?;
        let body = response.body.whole().await.map_err(|_| None)?;
        if response.status != 200 {
            return Err(Some(Refusal::of_response(response.status, &body)));
        }
        Ok(text::parse_json(&text::decode(&body)).unwrap_or_default())
    }

    /// `what` completes "the server at ADDRESS".
    pub fn describe(&self, what: &str) -> String {
        let mut what = what.to_owned();
        for secret in self.endpoint.secrets() {
            what = what.replace(&secret, text::MASK);
        }
        format!("the server at {} {}", self.address(), text::abridge(&text::redact(&what), 2000))
    }

    pub fn outage(&self, what: &str) -> Error {
        Error::new(ErrorKind::Outage, Code::Outage, self.describe(what))
            .hint("check that the server still runs, then try again")
    }

    fn absent(&self, what: &str) -> Error {
        Error::unavailable(Code::AgentMissing, self.describe(what)).hint(START_HINT)
    }

    pub fn no_model(&self) -> Error {
        Error::unavailable(Code::NoModel, self.describe("offers no loaded model"))
            .hint("load a model in the server, or name one with CODEXA_LOCAL_MODEL")
    }

    pub fn refused(&self, refusal: &Refusal) -> Error {
        let message = match refusal.status {
            Some(status) => self.describe(&format!("answered {status}: {}", refusal.message)),
            None => self.describe(&format!("reported an error: {}", refusal.message)),
        };
        if refusal.is_overflow() {
            return too_long(message);
        }
        if refusal.is_out_of_credit {
            return Error::out_of_credit(message);
        }
        Error::of_http_status(refusal.status.unwrap_or(400), message, KEY_HINT)
    }
}

pub fn too_long(message: String) -> Error {
    Error::failed(Code::ContextExceeded, message)
        .hint("send less, or load the model with a longer context")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_taken_as_people_paste_them() {
        for (typed, root) in [
            ("http://localhost:11434", Some("http://localhost:11434/v1")),
            ("http://localhost:1234/v1/", Some("http://localhost:1234/v1")),
            ("https://box.test/ai/v1/chat/completions", Some("https://box.test/ai/v1")),
            ("localhost:1234", None),
        ] {
            assert_eq!(api_root(typed).as_ref().map(Url::as_str), root, "{typed}");
        }
    }

    #[test]
    fn the_openai_key_goes_only_to_an_address_that_the_user_chose() {
        for (name, value, key) in [
            ("nothing", "", None),
            ("base_url", "http://box.test", Some("shared")),
            ("CODEXA_LOCAL_BASE_URL", DEFAULT_URL, Some("shared")),
            ("OPENAI_BASE_URL", "http://box.test", Some("shared")),
            (KEY_VARIABLE, "own", Some("own")),
        ] {
            let settings = [("OPENAI_API_KEY", "shared"), (name, value)];
            let read = |asked: &str| Some(settings.iter().find(|set| set.0 == asked)?.1.to_owned());
            assert_eq!(Endpoint::from_settings(read, read).unwrap().key.as_deref(), key, "{name}");
        }
    }

    #[test]
    fn no_message_holds_a_key() {
        let url = api_root("http://me:pass-one@localhost:9/v1?auth=pass-two").unwrap();
        let endpoint = Endpoint { url, key: Some("pass-three".to_owned()) };
        let server = Server::new(endpoint, Trace::of("local").unwrap()).unwrap();
        assert_eq!(
            server.describe("refuses pass-one, pass-two and pass-three"),
            "the server at http://localhost:9/v1 refuses [redacted], [redacted] and [redacted]"
        );
    }
}
