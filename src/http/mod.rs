//! HTTP clients, built only when a request is due.

mod trust;

use std::time::{Duration, Instant};

use reqwest::{Client, ClientBuilder, RequestBuilder, Response, Url};
use rustls::CertificateError;

use crate::error::{Code, Error, Result};
use crate::paths::env_text;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for `url`. Loopback takes no proxy.
pub fn client(url: &Url) -> Result<Client> {
    client_with(url, |builder| builder)
}

/// Like `client`, with more settings, such as other certificates.
pub fn client_with(url: &Url, more: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    let failure = |cause: &dyn std::error::Error| {
        Error::failed(Code::Http, format!("cannot set up HTTP: {}", root_cause(cause)))
    };
    let mut builder = Client::builder()
        .user_agent(concat!("codexa/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .tls_backend_preconfigured(trust::config().map_err(|cause| failure(&cause))?);
    builder = more(builder);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|cause| failure(&cause))
}

fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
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
    if let Some(fault) = certificate_fault(error) {
        return format!("its certificate {}", trust::describe(fault));
    }
    error.source().map_or_else(|| crate::text::redact(&error.to_string()), root_cause)
}

/// What to do about a request that failed at a certificate or may have failed at a proxy.
pub fn next_step(error: &reqwest::Error) -> Option<String> {
    if let Some(fault) = certificate_fault(error) {
        return Some(trust::next_step(fault));
    }
    let url = error.url().filter(|url| error.is_connect() && !is_loopback(url))?;
    let names = [format!("{}_proxy", url.scheme()), "all_proxy".to_owned()];
    let mut spellings = names.into_iter().flat_map(|name| [name.to_uppercase(), name]);
    let variable = spellings.find(|name| env_text(name).is_some())?;
    Some(format!(
        "check the server and the proxy in {variable}; a host in NO_PROXY is reached directly"
    ))
}

fn certificate_fault(error: &dyn std::error::Error) -> Option<&CertificateError> {
    let mut cause = error.source()?;
    // An I/O error's `source` skips the error that it wraps.
    while let Some(inner) = cause.downcast_ref().and_then(std::io::Error::get_ref) {
        cause = inner;
    }
    match cause.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(fault)) => Some(fault),
        _ => certificate_fault(cause),
    }
}
