//! HTTP clients, built only when a request is due.

use std::time::Duration;

use reqwest::{Client, Url};

use crate::error::{Code, Error, Result};

/// A client for `url`. Plain HTTP loads no system certificates, which may be absent, and loopback takes no proxy.
pub fn client(url: &Url) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("codexa/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10));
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

/// The innermost cause, such as `Connection refused`. Outer ones repeat the URL, which may hold a password.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| crate::text::redact(&error.to_string()), root_cause)
}
