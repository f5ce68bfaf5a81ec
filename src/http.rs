//! HTTP clients, built only when a request is due.

use std::time::{Duration, Instant};

use reqwest::{Client, ClientBuilder, RequestBuilder, Response, Url};

use crate::error::{Code, Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for `url`. Plain HTTP loads no system certificates, which may be absent, and loopback takes no proxy.
pub fn client(url: &Url) -> Result<Client> {
    client_with(url, |builder| builder)
}

/// Like `client`, with more settings, such as other certificates.
pub fn client_with(url: &Url, more: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    let mut builder = more(Client::builder())
        .user_agent(concat!("codexa/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|cause| {
        Error::failed(Code::Http, format!("cannot set up HTTPS: {}", root_cause(&cause)))
            .hint("install your system's CA certificates")
    })
}

/// Sends a request, and connects again if the time for that ran out while Codexa was suspended.
pub async fn send(request: RequestBuilder) -> reqwest::Result<Response> {
    let spare = request.try_clone();
    let started = Instant::now();
    let result = request.send().await;
    let timed_out = result.as_ref().is_err_and(|cause| cause.is_connect() && cause.is_timeout());
    let was_suspended = started.elapsed() > CONNECT_TIMEOUT + Duration::from_secs(1);
    match spare {
        Some(request) if timed_out && was_suspended => request.send().await,
        _ => result,
    }
}

/// The innermost cause, such as `Connection refused`. Outer ones repeat the URL, which may hold a password.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| crate::text::redact(&error.to_string()), root_cause)
}
