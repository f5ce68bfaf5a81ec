//! An npm registry: which one to ask, and what it has.

use std::time::Duration;

use reqwest::{StatusCode, Url};
use semver::Version;
use serde_json::Value;

use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::paths::env_text;
use crate::{http, process};

const ANSWER_TIME: Duration = Duration::from_secs(5);
const MAX_LISTING: usize = 16 << 20;
const HINT: &str = "check your network and the registry's address (codexa.update_registry, or npm config get registry)";

pub struct Registry(Url);

pub struct Tarball {
    pub url: Url,
    /// Hashes in the form `sha512-BASE64`, with spaces between.
    pub integrity: String,
}

impl Registry {
    /// The user's config, then their npm settings, then the address that a release was built with.
    pub async fn find(config: &Config) -> Result<Self> {
        let address =
            match config.text(keys::UPDATE_REGISTRY).map(str::to_owned).or_else(from_environment) {
                Some(address) => Some(address),
                None => from_npm(config)
                    .await
                    .or(option_env!("CODEXA_BUILD_NPM_REGISTRY").map(str::to_owned)),
            };
        let address = address.ok_or_else(|| {
            Error::failed(
                Code::NoRegistry,
                "no npm registry is known, so there is nowhere to look for updates",
            )
            .hint("install npm, or set codexa.update_registry in your config")
        })?;
        web_address(&address).map(Self).ok_or_else(|| {
            Error::usage(
                Code::BadRegistry,
                "the npm registry's address is not an http or https URL",
            )
            .hint("correct codexa.update_registry in your config, or npm's registry setting")
        })
    }

    /// `None` if the package is not published.
    pub async fn latest(&self, package: &str) -> Result<Option<Version>> {
        let Some(listing) = self.listing(package).await? else { return Ok(None) };
        match listing["dist-tags"]["latest"].as_str().map(Version::parse) {
            Some(Ok(version)) => Ok(Some(version)),
            // A withdrawn package keeps a listing, with no versions.
            None if listing["name"] == package => Ok(None),
            _ => Err(failure(&self.0, "gave no valid latest version")),
        }
    }

    /// `None` if that version is not published.
    pub async fn tarball(&self, package: &str, version: &Version) -> Result<Option<Tarball>> {
        let listing = self.listing(package).await?.unwrap_or_default();
        let dist = &listing["versions"][version.to_string()]["dist"];
        let integrity = dist["integrity"].as_str().unwrap_or_default().to_owned();
        Ok(dist["tarball"].as_str().and_then(web_address).map(|url| Tarball { url, integrity }))
    }

    async fn listing(&self, package: &str) -> Result<Option<Value>> {
        let mut url = self.0.clone();
        url.path_segments_mut().expect("a web address has a path").pop_if_empty().push(package);
        let body = fetch(
            &url,
            "application/vnd.npm.install-v1+json, application/json;q=0.8",
            ANSWER_TIME,
            MAX_LISTING,
        )
        .await?;
        body.map(|body| {
            serde_json::from_slice(&body)
                .map_err(|_| failure(&url, "did not answer as an npm registry does"))
        })
        .transpose()
    }
}

/// The body, or `None` for a 404. Gives up after `patience` with no new byte.
pub async fn fetch(
    url: &Url,
    accept: &str,
    patience: Duration,
    limit: usize,
) -> Result<Option<Vec<u8>>> {
    let silent = |_| failure(url, &format!("did not answer for {} seconds", patience.as_secs()));
    let request = http::send(http::client(url)?.get(url.clone()).header("accept", accept));
    let sent = process::timeout(patience, request).await.map_err(silent)?;
    let mut response = sent.map_err(|cause| {
        failure(url, &format!("cannot be reached: {}", http::root_cause(&cause)))
    })?;
    match response.status() {
        StatusCode::NOT_FOUND => return Ok(None),
        status if !status.is_success() => return Err(failure(url, &format!("answered {status}"))),
        _ => {}
    }
    let cut = |_| failure(url, "cut the download short").hint("try again");
    let mut body = Vec::new();
    while let Some(chunk) =
        process::timeout(patience, response.chunk()).await.map_err(silent)?.map_err(cut)?
    {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(failure(url, &format!("sent more than the limit of {} MiB", limit >> 20)));
        }
    }
    Ok(Some(body))
}

/// Names only the origin: the rest of an address can hold a password or a token.
fn failure(url: &Url, what: &str) -> Error {
    Error::failed(
        Code::Registry,
        format!("the registry at {} {what}", url.origin().ascii_serialization()),
    )
    .hint(HINT)
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Under `npm run` and `npx`, the variable can come from the project's `.npmrc`.
fn started_by_npm() -> bool {
    std::env::var_os("npm_config_local_prefix").is_some()
}

fn from_environment() -> Option<String> {
    if started_by_npm() {
        return None;
    }
    env_text("npm_config_registry").or_else(|| env_text("NPM_CONFIG_REGISTRY"))
}

async fn from_npm(config: &Config) -> Option<String> {
    let mut npm =
        process::Command::new(which::which_global("npm").ok().filter(|path| path.is_absolute())?);
    npm.args(["config", "get", "registry", "--global", "--no-update-notifier"])
        .current_dir(&config.paths.home);
    if started_by_npm() {
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"npm_"))
        {
            npm.env_remove(name);
        }
    }
    let output = process::timeout(4 * ANSWER_TIME, process::output(&mut npm)).await.ok()?.ok()?;
    (output.code == 0).then(|| output.text().trim().to_owned())
}
