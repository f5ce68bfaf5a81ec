//! An npm registry: which one to ask, and what it has.

use std::time::Duration;

use reqwest::{StatusCode, Url};
use semver::Version;
use serde_json::Value;

use super::npm_settings::NpmSettings;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::{http, process};

const ANSWER_TIME: Duration = Duration::from_secs(5);
const MAX_LISTING: usize = 16 << 20;
const HINT: &str = "check your network and the registry's address (codexa.update_registry, or npm config get registry)";

pub struct Registry {
    address: Url,
    npm: NpmSettings,
}

pub struct Tarball {
    pub url: Url,
    /// Hashes in the form `sha512-BASE64`, with spaces between.
    pub integrity: String,
}

impl Registry {
    /// The user's config, then their npm settings, then the address that a release was built with.
    pub async fn find(config: &Config, package: &str) -> Result<Self> {
        let home = &config.paths.home;
        let npm = NpmSettings::load(home).await;
        let address = match config.text(keys::UPDATE_REGISTRY) {
            Some(address) => Some(address.to_owned()),
            None => npm.registry_of(package, home).await?,
        };
        let address = address.or(option_env!("CODEXA_BUILD_NPM_REGISTRY").map(str::to_owned));
        let address = address.ok_or_else(|| {
            Error::failed(
                Code::NoRegistry,
                "no npm registry is known, so there is nowhere to look for updates",
            )
            .hint("install npm, or set codexa.update_registry in your config")
        })?;
        web_address(&address).map(|address| Self { address, npm }).ok_or_else(|| {
            Error::usage(
                Code::BadRegistry,
                "the npm registry's address is not an http or https URL",
            )
            .hint("correct codexa.update_registry in your config, or npm's registry setting")
        })
    }

    /// The newest version for those who run `current`, or `None` if the package is not published.
    pub async fn latest(&self, package: &str, current: &Version) -> Result<Option<Version>> {
        let Some(listing) = self.listing(package).await? else { return Ok(None) };
        let tags = &listing["dist-tags"];
        match newest_tagged(tags, current) {
            Some(version) => Ok(Some(version)),
            // A withdrawn package keeps a listing, with no versions.
            None if listing["name"] == package && tags["latest"].is_null() => Ok(None),
            None => Err(failure(&self.address, "gave no valid latest version")),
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
        let mut url = self.address.clone();
        url.path_segments_mut().expect("a web address has a path").pop_if_empty().push(package);
        let body = self
            .fetch(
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

    /// The body, or `None` for a 404. Gives up after `patience` with no new byte.
    pub async fn fetch(
        &self,
        url: &Url,
        accept: &str,
        patience: Duration,
        limit: usize,
    ) -> Result<Option<Vec<u8>>> {
        let silent =
            |_| failure(url, &format!("did not answer for {} seconds", patience.as_secs()));
        let request = http::send(self.npm.client(url)?.get(url.clone()).header("accept", accept));
        let sent = process::timeout(patience, request).await.map_err(silent)?;
        let mut response = sent.map_err(|cause| {
            failure(url, &format!("cannot be reached: {}", http::root_cause(&cause)))
        })?;
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                let hint =
                    "Codexa does not send npm's tokens; check with `npm outdated -g` instead";
                return Err(failure(url, &format!("answered {status}")).hint(hint));
            }
            status if !status.is_success() => {
                return Err(failure(url, &format!("answered {status}")));
            }
            _ => {}
        }
        let cut = |_| failure(url, "cut the download short").hint("try again");
        let mut body = Vec::new();
        while let Some(chunk) =
            process::timeout(patience, response.chunk()).await.map_err(silent)?.map_err(cut)?
        {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(failure(
                    url,
                    &format!("sent more than the limit of {} MiB", limit >> 20),
                ));
            }
        }
        Ok(Some(body))
    }
}

/// `latest`. Those who run a pre-release also get `next`, and any other tag for the release that they are testing.
fn newest_tagged(tags: &Value, current: &Version) -> Option<Version> {
    let release = |version: &Version| (version.major, version.minor, version.patch);
    let offered = tags.as_object()?.iter().filter_map(|(tag, version)| {
        let version = Version::parse(version.as_str()?).ok()?;
        let is_for_testers = tag == "next" || release(&version) == release(current);
        (tag == "latest" || (is_for_testers && !current.pre.is_empty())).then_some(version)
    });
    offered.max()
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pre_release_follows_the_tags_for_testers() {
        for (current, tags, expected) in [
            ("1.0.0", json!({"latest": "1.0.0", "next": "2.0.0-rc.2"}), "1.0.0"),
            ("2.0.0-rc.1", json!({"latest": "1.0.0", "next": "2.0.0-rc.2"}), "2.0.0-rc.2"),
            ("2.0.0-rc.1", json!({"latest": "2.0.0", "next": "2.0.0-rc.2"}), "2.0.0"),
            ("2.0.0-rc.1", json!({"next": "2.1.0-rc.1", "odd": "new"}), "2.1.0-rc.1"),
            ("2.0.0-b.9", json!({"beta": "2.0.0-b.10", "canary": "3.0.0-a.1"}), "2.0.0-b.10"),
        ] {
            let newest = newest_tagged(&tags, &current.parse().unwrap());
            assert_eq!(newest.unwrap().to_string(), expected, "{current} {tags}");
        }
    }
}
