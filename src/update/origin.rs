//! How this copy of Codexa was installed, judging by its path.

use std::path::Path;

use semver::Version;

use crate::files;

const CRATE: &str = env!("CARGO_PKG_NAME");

#[derive(Debug, PartialEq)]
pub enum InstallSource {
    Standalone,
    /// With the package manager's command for a global install.
    Node(&'static str),
    /// With what `cargo install` was asked for.
    Cargo(String),
    /// Still in the folder where Cargo built it.
    Checkout,
}

impl InstallSource {
    pub fn find() -> Self {
        std::env::current_exe()
            .and_then(|path| path.canonicalize())
            .map_or(Self::Standalone, |path| Self::of(&path))
    }

    fn of(program: &Path) -> Self {
        let inside = |names: &[&str]| {
            program.iter().any(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
        };
        if inside(&["node_modules"]) {
            return Self::Node(if inside(&["pnpm", ".pnpm"]) {
                "pnpm add -g"
            } else if inside(&[".bun"]) {
                "bun add -g"
            } else if inside(&["yarn", ".yarn"]) {
                "yarn global add"
            } else {
                "npm install -g"
            });
        }
        if program.with_file_name(".fingerprint").is_dir() {
            return Self::Checkout;
        }
        cargo_source(program).map_or(Self::Standalone, Self::Cargo)
    }

    pub fn update_command(&self, package: &str, version: &Version) -> String {
        // These tools install a pre-release only when it is named.
        let is_pre_release = !version.pre.is_empty();
        match self {
            Self::Node(install) if is_pre_release => format!("{install} {package}@{version}"),
            Self::Cargo(source) if is_pre_release && source == CRATE => {
                format!("cargo install --locked {CRATE}@{version}")
            }
            Self::Standalone => "codexa update".to_owned(),
            Self::Node(install) => format!("{install} {package}@latest"),
            Self::Cargo(source) => format!("cargo install --locked {source}"),
            Self::Checkout => "git pull && cargo build --release".to_owned(),
        }
    }
}

/// Cargo lists what it installed beside `bin`, under keys such as `NAME 1.0.0 (git+URL?branch=main#COMMIT)`.
fn cargo_source(program: &Path) -> Option<String> {
    let root = program.parent().filter(|folder| folder.ends_with("bin"))?.parent()?;
    let installed: toml::Table =
        files::read_text(&root.join(".crates.toml")).ok()??.parse().ok()?;
    let entry =
        installed.get("v1")?.as_table()?.keys().find(|key| key.split(' ').next() == Some(CRATE))?;
    let (kind, address) = entry.split_once(" (")?.1.strip_suffix(')')?.split_once('+')?;
    let quoted = |text: &str| shlex::try_quote(text).ok().map(String::from);
    let folder =
        || reqwest::Url::parse(address).ok()?.to_file_path().ok().filter(|folder| folder.is_dir());
    Some(match (kind, folder()) {
        ("git", _) => format!("--git {} {CRATE}", quoted(address.split(['?', '#']).next()?)?),
        ("path", Some(folder)) => format!("--path {}", quoted(folder.to_str()?)?),
        _ => CRATE.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(program: impl AsRef<Path>) -> String {
        InstallSource::of(program.as_ref()).update_command("pkg", &Version::new(2, 0, 0))
    }

    #[test]
    fn a_pre_release_is_named_in_the_command() {
        let version = "2.0.0-rc.2".parse().unwrap();
        for source in [InstallSource::Node("npm install -g"), InstallSource::Cargo(CRATE.into())] {
            let command = source.update_command(CRATE, &version);
            assert!(command.ends_with(" codexa-shell@2.0.0-rc.2"), "{command}");
        }
    }

    #[test]
    fn each_package_manager_gets_its_own_command() {
        for (program, expected) in [
            ("/opt/tools/codexa", "codexa update"),
            ("/opt/lib/node_modules/pkg/bin/codexa", "npm install -g pkg@latest"),
            (
                "/h/.local/share/pnpm/global/5/.pnpm/x/node_modules/x/bin/codexa",
                "pnpm add -g pkg@latest",
            ),
            ("/h/.bun/install/global/node_modules/x/bin/codexa", "bun add -g pkg@latest"),
            ("/h/.config/yarn/global/node_modules/x/bin/codexa", "yarn global add pkg@latest"),
        ] {
            assert_eq!(command(program), expected);
        }
    }

    #[test]
    fn cargo_is_sent_back_to_the_source_that_it_used() {
        let root = tempfile::tempdir().unwrap();
        for (entry, expected) in [
            (
                "codexa-shell 0.1.0 (registry+https://example.invalid/index)",
                "cargo install --locked codexa-shell",
            ),
            (
                "codexa-shell 0.1.0 (git+https://example.invalid/c?tag=v1#0a1b)",
                "cargo install --locked --git https://example.invalid/c codexa-shell",
            ),
            ("ripgrep 14.0.0 (registry+https://example.invalid/index)", "codexa update"),
        ] {
            std::fs::write(
                root.path().join(".crates.toml"),
                format!("[v1]\n\"{entry}\" = [\"program\"]\n"),
            )
            .unwrap();
            assert_eq!(command(root.path().join("bin/codexa")), expected);
        }
    }
}
