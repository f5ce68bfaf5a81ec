//! Where the server is, and what its failures mean.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method, Url};
use serde_json::Value;

use super::body::Body;
use super::decode::Refusal;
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
        let saved = |name| routes.text(provider, name).map(str::to_owned);
        let (typed, source) = saved("base_url")
            .map(|url| (url, "base_url in providers.json"))
            .or_else(|| URL_VARIABLES.iter().find_map(|name| Some((env_text(name)?, *name))))
            .unwrap_or((DEFAULT_URL.to_owned(), ""));
        let url = api_root(&typed).ok_or_else(|| {
            Error::usage(Code::BadConfig, format!("{source} is not an http or https address"))
                .hint(format!("write it like {DEFAULT_URL}"))
        })?;
        let key = saved("api_key")
            .or_else(|| [KEY_VARIABLE, "OPENAI_API_KEY"].into_iter().find_map(env_text));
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

    /// The status and body of the response. The error says why there is none.
    async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> std::result::Result<(u16, Body), String> {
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
            .map_err(|cause| http::root_cause(&cause))
            .inspect_err(|cause| self.trace.error(cause))?;
        let status = response.status().as_u16();
        let content_type = response.headers().get(CONTENT_TYPE);
        self.trace.response(status, content_type.and_then(|value| value.to_str().ok()));
        Ok((status, Body::of(response, self.trace.clone())))
    }

    /// The status and body of `path`.
    pub async fn get(&self, path: &str, patience: Duration) -> Result<(u16, Vec<u8>)> {
        let fetch = async {
            let (status, body) = self.send(Method::GET, path, None).await?;
            Ok::<_, String>((status, body.whole().await?))
        };
        match process::timeout(patience, fetch).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(cause)) => Err(self.absent(&format!("does not answer: {cause}"))),
            Err(_) => {
                let what = format!("did not answer within {} ms", patience.as_millis());
                self.trace.error(&what);
                Err(self.absent(&what))
            }
        }
    }

    pub async fn chat(&self, request: &Value) -> Result<std::result::Result<Body, Refusal>> {
        let path = format!("{}/chat/completions", self.api_path());
        let (status, body) = self
            .send(Method::POST, &path, Some(request))
            .await
            .map_err(|cause| self.outage(&format!("cannot be reached: {cause}")))?;
        if (200..300).contains(&status) {
            return Ok(Ok(body));
        }
        Ok(Err(Refusal::of_response(status, &body.whole().await.unwrap_or_default())))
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
