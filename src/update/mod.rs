//! Looking for a newer Codexa on npm, and installing it. Nothing here prints.

mod cache;
mod npm_settings;
mod origin;
mod registry;
mod replace;
mod status;

use std::time::Duration;

use semver::Version;

use self::origin::InstallSource;
use self::registry::Registry;
pub use self::status::UpdateStatus;
use self::status::UpdateVerdict;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::paths::env_text;

/// The check waits this long, so that the first prompt and the agent's start come before it.
const AFTER_FIRST_PROMPT: Duration = Duration::from_millis(200);

const PACKAGE: &str = match option_env!("CODEXA_BUILD_NPM_PACKAGE") {
    Some(name) => name,
    None => env!("CARGO_PKG_NAME"),
};

/// A debug build, unless `CODEXA_CHANNEL` says otherwise. It never looks for updates.
pub fn is_dev_build() -> bool {
    match env_text("CODEXA_CHANNEL").as_deref() {
        Some("local-dev") => true,
        Some("release") => false,
        _ => cfg!(debug_assertions),
    }
}

/// For the start of a shell, in the background: one line if there is a newer version, and never an error.
pub async fn notice(config: &Config) -> Option<String> {
    if is_dev_build()
        || !config.switch(keys::UPDATE_CHECK)
        || config.settings.switch("update_check", "enabled") == Some(false)
    {
        return None;
    }
    tokio::time::sleep(AFTER_FIRST_PROMPT).await;
    let report = check(config).await.or_else(|_| last_result(config)).ok()?;
    let skipped = config.settings.text("update_check", "skipped_update_version");
    if report.status != UpdateVerdict::Available || report.latest.as_deref() == skipped {
        return None;
    }
    Some(report.to_string())
}

/// Asks the registry, and saves the answer.
pub async fn check(config: &Config) -> Result<UpdateStatus> {
    Ok(look_up(config).await?.0)
}

/// The saved answer of the last check.
pub fn last_result(config: &Config) -> Result<UpdateStatus> {
    let package = package(config)?;
    Ok(match cache::load(&config.paths.home, package) {
        _ if is_dev_build() => UpdateStatus::new(package, UpdateVerdict::Dev),
        Some(saved) => {
            UpdateStatus { checked: Some(saved.at.to_string()), ..compare(package, saved.latest) }
        }
        None => UpdateStatus::new(package, UpdateVerdict::NotChecked),
    })
}

/// Replaces a standalone binary with the newest one. Any other copy is left to the tool that installed it.
pub async fn install(config: &Config) -> Result<UpdateStatus> {
    let (report, found) = look_up(config).await?;
    match found {
        Some((registry, latest))
            if report.status == UpdateVerdict::Available
                && InstallSource::find() == InstallSource::Standalone =>
        {
            replace::with(&registry, &report.package, &latest).await?;
            Ok(UpdateStatus { status: UpdateVerdict::Updated, command: None, ..report })
        }
        _ => Ok(report),
    }
}

async fn look_up(config: &Config) -> Result<(UpdateStatus, Option<(Registry, Version)>)> {
    let package = package(config)?;
    if is_dev_build() {
        return Ok((UpdateStatus::new(package, UpdateVerdict::Dev), None));
    }
    let registry = Registry::find(config, package).await?;
    let latest = registry.latest(package, &current_version()).await?;
    let report = compare(package, latest.clone());
    // The answer stands even where it cannot be saved.
    cache::save(&config.paths.home, &report).ok();
    Ok((report, latest.map(|latest| (registry, latest))))
}

fn compare(package: &str, latest: Option<Version>) -> UpdateStatus {
    let Some(latest) = latest else {
        return UpdateStatus::new(package, UpdateVerdict::NotPublished);
    };
    let newer = is_upgrade(&current_version(), &latest);
    UpdateStatus {
        latest: Some(latest.to_string()),
        command: newer.then(|| InstallSource::find().update_command(package, &latest)),
        ..UpdateStatus::new(
            package,
            if newer { UpdateVerdict::Available } else { UpdateVerdict::UpToDate },
        )
    }
}

fn current_version() -> Version {
    Version::parse(env!("CARGO_PKG_VERSION")).expect("Cargo checks the version")
}

/// A pre-release is offered only to those who already run one.
fn is_upgrade(current: &Version, latest: &Version) -> bool {
    latest.cmp_precedence(current).is_gt() && (latest.pre.is_empty() || !current.pre.is_empty())
}

fn package(config: &Config) -> Result<&str> {
    let name = config.text(keys::UPDATE_PACKAGE).unwrap_or(PACKAGE);
    let fault = match name {
        "@golba98/codexa" => "is the original Codexa, which is another program",
        _ if !is_package_name(name) => "is not the name of an npm package",
        _ => return Ok(name),
    };
    Err(Error::usage(Code::BadPackage, format!("{name} {fault}"))
        .hint("correct or remove codexa.update_package in your config"))
}

/// The name goes into an address, and into a command for the user to run.
fn is_package_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    match name.strip_prefix('@') {
        Some(scoped) => {
            scoped.split_once('/').is_some_and(|(scope, name)| is_part(scope) && is_part(name))
        }
        None => is_part(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_semver() {
        for (current, latest, offered) in [
            ("1.9.0", "1.10.0", true),
            ("1.10.0", "1.9.0", false),
            ("1.0.0", "1.0.0+build.2", false),
            ("1.0.0", "2.0.0-rc.1", false),
            ("2.0.0-rc.2", "2.0.0-rc.10", true),
            ("2.0.0-rc.1", "2.0.0", true),
        ] {
            assert_eq!(
                is_upgrade(&current.parse().unwrap(), &latest.parse().unwrap()),
                offered,
                "{current} to {latest}"
            );
        }
    }

    #[test]
    fn a_package_name_is_never_a_path_a_flag_or_a_command() {
        assert!(["codexa-shell", "@acme/codexa.next"].into_iter().all(is_package_name));
        assert!(
            !["", "../x", "a/b", "@a", "@a/b/c", "--force", "x; rm y", "x?y"]
                .into_iter()
                .any(is_package_name)
        );
    }
}
