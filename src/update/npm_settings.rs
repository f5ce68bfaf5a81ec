//! The user's npm settings: which registry has a package, and how to reach it.

use std::path::Path;
use std::time::Duration;

use reqwest::{Certificate, Client, NoProxy, Proxy, Url};
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::files::{self, Object};
use crate::paths::{env_path, env_text};
use crate::{http, process};

const PATIENCE: Duration = Duration::from_secs(20);

pub struct NpmSettings {
    /// `None` without an npm that answers.
    listed: Option<Object>,
    variables: Object,
}

impl NpmSettings {
    pub async fn load(home: &Path) -> Self {
        let output = npm_config(home, &["list", "--json"]).await;
        let listed = output.and_then(|output| serde_json::from_slice(&output.stdout).ok());
        Self { listed, variables: variables() }
    }

    /// As npm chooses: the registry of the package's scope, then that of the default scope, then the general one.
    pub async fn registry_of(&self, package: &str, home: &Path) -> Result<Option<String>> {
        let own_scope = package.split_once('/').map(|(scope, _)| scope);
        let scopes = [own_scope, self.text("scope")].into_iter().flatten();
        let mut keys: Vec<String> =
            scopes.map(|scope| format!("@{}:registry", scope.trim_start_matches('@'))).collect();
        keys.push("registry".to_owned());
        for key in keys {
            if let Some(address) = self.text(&key) {
                return Ok(Some(address.to_owned()));
            }
            // The next registry could have somebody else's package of this name.
            if self.listed.is_some() && npm_config(home, &["get", &key]).await.is_none() {
                let message = format!("npm does not show its `{key}`, since it may hold a secret");
                return Err(Error::failed(Code::NoRegistry, message)
                    .hint("set codexa.update_registry in your config to that address"));
            }
        }
        Ok(None)
    }

    /// A client with npm's certificates and proxy.
    pub fn client(&self, url: &Url) -> Result<Client> {
        // npm takes whichever of the two is set in the later file, and does not say which that is.
        let mut own_roots = certificates(&self.list("ca").join("\n"), "npm's ca")?;
        if let Some(path) = self.text("cafile") {
            own_roots.extend(certificates_in(Path::new(path))?);
        }
        let extra_roots = match env_path("NODE_EXTRA_CA_CERTS") {
            Some(path) if own_roots.is_empty() => certificates_in(&path)?,
            _ => Vec::new(),
        };
        let proxy = self.proxy()?;
        let is_lax = self.get("strict-ssl").is_some_and(|value| value == false || value == "false");
        http::client_with(url, |mut builder| {
            // The certificate settings below are those of reqwest's own TLS.
            if !own_roots.is_empty() || !extra_roots.is_empty() || is_lax {
                builder = builder.tls_backend_rustls();
            }
            if !own_roots.is_empty() {
                builder = builder.tls_certs_only(own_roots);
            }
            if let Some(proxy) = proxy {
                builder = builder.proxy(proxy);
            }
            builder.tls_certs_merge(extra_roots).tls_danger_accept_invalid_certs(is_lax)
        })
    }

    fn proxy(&self) -> Result<Option<Proxy>> {
        let Some(address) = self.text("https-proxy").or(self.text("proxy")) else {
            return Ok(None);
        };
        let proxy = Proxy::all(address).map_err(|_| {
            Error::usage(Code::BadRegistry, "npm's proxy is not a URL")
                .hint("correct it with `npm config edit`")
        })?;
        let direct = match self.list("noproxy").join(",") {
            hosts if hosts.is_empty() => NoProxy::from_env(),
            hosts => NoProxy::from_string(&hosts),
        };
        Ok(Some(proxy.no_proxy(direct)))
    }

    /// npm's list includes the variables, except those that may hold a secret.
    fn get(&self, key: &str) -> Option<&Value> {
        self.listed.as_ref().and_then(|listed| listed.get(key)).or(self.variables.get(key))
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    fn list(&self, key: &str) -> Vec<&str> {
        match self.get(key) {
            Some(Value::Array(values)) => values.iter().filter_map(Value::as_str).collect(),
            _ => self.text(key).into_iter().collect(),
        }
    }
}

/// As for npm, a file that does not exist holds none.
fn certificates_in(path: &Path) -> Result<Vec<Certificate>> {
    certificates(&files::read_text(path)?.unwrap_or_default(), &path.display().to_string())
}

fn certificates(pem: &str, source: &str) -> Result<Vec<Certificate>> {
    Certificate::from_pem_bundle(pem.as_bytes()).map_err(|_| {
        Error::usage(Code::BadRegistry, format!("{source} has a certificate that is not valid PEM"))
            .hint("correct it, or remove it from npm's settings")
    })
}

/// Under `npm run` and `npx`, the variables can come from the project's `.npmrc`.
fn started_by_npm() -> bool {
    std::env::var_os("npm_config_local_prefix").is_some()
}

/// The variables `npm_config_*`, by the names of their settings. A name in lower case wins.
fn variables() -> Object {
    if started_by_npm() {
        return Object::new();
    }
    let mut names: Vec<String> =
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    names.sort();
    let setting = |name: &String| {
        let key = name.to_lowercase().strip_prefix("npm_config_")?.replace('_', "-");
        Some((key, env_text(name)?.into()))
    };
    names.iter().filter_map(setting).collect()
}

/// Runs `npm config` outside any project. `None` if that fails.
async fn npm_config(home: &Path, words: &[&str]) -> Option<process::Output> {
    let program = which::which_global("npm").ok().filter(|path| path.is_absolute())?;
    let mut npm = process::Command::new(program);
    npm.arg("config").args(words).args(["--global", "--no-update-notifier"]).current_dir(home);
    if started_by_npm() {
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"npm_"))
        {
            npm.env_remove(name);
        }
    }
    let output = process::timeout(PATIENCE, process::output(&mut npm)).await.ok()?.ok()?;
    (output.code == 0).then_some(output)
}
