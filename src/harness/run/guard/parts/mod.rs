//! Files that are partly product and partly check, and how to put back the check's part alone.

mod lines;
mod make;
mod manifest;
mod rust;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::rust::has_tests as has_rust_tests;
use crate::harness::run::reach::Reach;

/// How such a file is divided.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    PackageJson,
    CargoToml,
    PyprojectToml,
    SetupCfg,
    Makefile,
    /// Test modules, and examples in comments.
    Rust,
    /// Examples in docstrings.
    Doctests,
    /// A program that the check runs, and that checks itself.
    Assertions,
}

impl Layout {
    pub fn of(path: &Path, reach: &Reach) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_makefile = name == "Makefile" || name.ends_with(".mk");
        Some(match name {
            "package.json" => Self::PackageJson,
            "Cargo.toml" => Self::CargoToml,
            "pyproject.toml" => Self::PyprojectToml,
            "setup.cfg" => Self::SetupCfg,
            _ if reach.makefiles.contains(path) => Self::Makefile,
            _ if is_makefile && !reach.makefiles.is_empty() => Self::Makefile,
            _ if name.ends_with(".rs") => Self::Rust,
            _ if reach.scripts.contains(path) => Self::Assertions,
            _ if name.ends_with(".py") => Self::Doctests,
            _ => return None,
        })
    }

    /// Whether it says what a check's command does.
    pub fn defines_commands(self) -> bool {
        matches!(self, Self::PackageJson | Self::Makefile)
    }

    pub fn holds_tests(self) -> bool {
        matches!(self, Self::Rust | Self::Doctests | Self::Assertions)
    }

    /// The text `new` with the check's part as in `old`. `None` if that part is the same in both.
    pub fn put_back(self, old: &str, new: &str, reach: &Reach) -> Option<String> {
        let [old, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
        let (old, new) = (old.as_str(), new.as_str());
        match self {
            Self::PackageJson => manifest::package_json(old, new, reach),
            Self::CargoToml => manifest::cargo_toml(old, new),
            Self::PyprojectToml => manifest::pyproject_toml(old, new),
            Self::SetupCfg => manifest::setup_cfg(old, new),
            Self::Makefile => make::put_back(old, new, &reach.named),
            Self::Rust => rust::put_back(old, new),
            Self::Doctests => lines::put_back(old, new, lines::doctests),
            Self::Assertions => lines::put_back(old, new, lines::assertions),
        }
    }
}

#[cfg(test)]
mod tests;
