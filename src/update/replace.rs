//! Putting a newer binary in place of the running one.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use self_update::backends::custom::Update;
use self_update::http_client::{HeaderMap, HttpClient, HttpResponse};
use self_update::{Release, ReleaseAsset, ReleaseSource};
use semver::Version;

use super::registry::Registry;
use crate::error::{Code, Error, Result};
use crate::process;

const MAX_TARBALL: usize = 256 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// Nothing is replaced until the download has matched its hash and the new binary has run.
pub async fn with(registry: &Registry, package: &str, version: &Version) -> Result<()> {
    let package = format!("{package}-{}", platform());
    let unpublished = || {
        Error::failed(
            Code::NotPublished,
            format!("{package} {version}, the binary for this platform, is not published"),
        )
        .hint(format!("try again later, or run: cargo install --locked {}", env!("CARGO_PKG_NAME")))
    };
    let tarball = registry.tarball(&package, version).await?.ok_or_else(unpublished)?;
    // Given no digest, self_update would check nothing.
    let digest = digest(&tarball.integrity).ok_or_else(|| {
        refusal(&format!("the registry gives no SHA-512 integrity hash for {package}"))
    })?;
    let bytes = registry
        .fetch(&tarball.url, "*/*", PATIENCE, MAX_TARBALL)
        .await?
        .ok_or_else(unpublished)?;
    let download = Download {
        version: version.to_string(),
        digest,
        bytes: bytes.into(),
        headers: HeaderMap::new(),
    };
    let swapped = tokio::task::spawn_blocking(move || swap(download)).await;
    swapped.map_err(|_| Error::cancelled())?.map_err(explain)
}

/// As Node.js names it, which is how `packaging/pack` names the packages.
fn platform() -> String {
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let cpu = match std::env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}-{cpu}")
}

fn digest(integrity: &str) -> Option<String> {
    let encoded = integrity.split_whitespace().find_map(|hash| hash.strip_prefix("sha512-"))?;
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(encoded)
        .ok()
        .filter(|bytes| bytes.len() == 64)?;
    Some(format!("sha512:{}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
}

fn swap(download: Download) -> self_update::Result<()> {
    let version = download.version.clone();
    Update::configure()
        .source(download.clone())
        .http_client(Arc::new(download))
        .current_version(env!("CARGO_PKG_VERSION"))
        .bin_name("codexa")
        .bin_path_in_archive(format!("package/bin/codexa{}", std::env::consts::EXE_SUFFIX))
        .asset_matcher(|assets| assets.first().cloned())
        .verify_binary(move |program| check_runs(program, &version))
        .unattended()
        .build()?
        .update()
        .map(drop)
}

/// A binary for a newer system library, say, has the right hash and still cannot start.
fn check_runs(program: &Path, version: &str) -> self_update::Result<()> {
    let mut command = process::Command::new(program);
    let run = async { process::timeout(PATIENCE, process::output(command.arg("--version"))).await };
    let reason = match tokio::runtime::Handle::current().block_on(run) {
        Ok(Ok(output)) if output.code == 0 && output.text().contains(version) => return Ok(()),
        Ok(Ok(output)) => {
            format!("--version gave: {:.300}", (output.text() + &output.stderr).trim())
        }
        Ok(Err(error)) => error.message,
        Err(_) => "--version did not finish".to_owned(),
    };
    Err(self_update::Error::verification_rejected(reason))
}

fn explain(error: self_update::Error) -> Error {
    use self_update::Error::{ChecksumMismatch, InstallPathNotWritable, VerificationRejected};
    match error {
        ChecksumMismatch { .. } => refusal("the download does not match its integrity hash"),
        VerificationRejected { reason, .. } => {
            refusal(&format!("the new binary does not run here ({})", reason.unwrap_or_default()))
        }
        InstallPathNotWritable { path, .. } => refusal(&format!("cannot write {}", path.display()))
            .hint("run codexa update as the user who installed it"),
        other => refusal(&format!("cannot install the download ({other})")),
    }
}

fn refusal(why: &str) -> Error {
    Error::failed(Code::UpdateFailed, format!("{why}, so Codexa was left as it is"))
        .hint("try again later, or install it again")
}

/// Hands self_update a tarball that we fetched, since its own download blocks and Ctrl-C could not stop it.
#[derive(Clone)]
struct Download {
    version: String,
    digest: String,
    bytes: Arc<[u8]>,
    headers: HeaderMap,
}

impl ReleaseSource for Download {
    fn get_releases(&self) -> self_update::Result<Vec<Release>> {
        let asset = ReleaseAsset::new("codexa.tgz", "memory:codexa.tgz").with_digest(&self.digest);
        Ok(vec![Release::builder().version(&self.version).asset(asset).build()?])
    }
}

impl HttpClient for Download {
    fn get(
        &self,
        _: &str,
        _: &HeaderMap,
        _: Option<Duration>,
    ) -> self_update::Result<Box<dyn HttpResponse>> {
        Ok(Box::new(self.clone()))
    }
}

impl HttpResponse for Download {
    fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    fn body(self: Box<Self>) -> Box<dyn Read> {
        Box::new(Cursor::new(self.bytes))
    }
}
