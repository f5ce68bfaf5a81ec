//! Does the work of Codex's npm launcher, which saves starting Node.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::agent::locate::Program;
use crate::process::Command;

const MANAGED_BY_NPM: &str = "CODEX_MANAGED_BY_NPM";
/// A folder in the package's path, and the variable that tells Codex which tool updates it.
const MANAGED_BY_OTHERS: [(&str, &str); 4] = [
    (".bun", "CODEX_MANAGED_BY_BUN"),
    (".pnpm", "CODEX_MANAGED_BY_PNPM"),
    ("pnpm", "CODEX_MANAGED_BY_PNPM"),
    (".vite-plus", "CODEX_MANAGED_BY_VITE_PLUS"),
];

/// A command that runs `program` in `folder`. If it is the launcher, the command runs the binary that it would.
pub fn command(program: &Program, folder: &Path) -> Command {
    let mut command = if let Some(package) = package_of(&program.path)
        && let Some(path) = binary_in(&package)
    {
        let mut command = Program { path, args: program.args.clone() }.command(folder);
        name_package(&mut command, &package);
        command
    } else {
        program.command(folder)
    };
    make_environment_utf8(&mut command);
    command
}

fn package_of(launcher: &Path) -> Option<PathBuf> {
    let resolved = launcher.canonicalize().ok()?;
    match resolved.file_name()?.to_str()? {
        "codex.js" => Some(resolved.parent()?.parent()?.to_owned()),
        "codex.cmd" => Some(resolved.with_file_name("node_modules").join("@openai/codex")),
        _ => None,
    }
}

fn binary_in(package: &Path) -> Option<PathBuf> {
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let platform = format!("codex-{os}-{arch}");
    let binary = format!("bin/codex{}", std::env::consts::EXE_SUFFIX);
    [package.join("node_modules/@openai").join(&platform), package.with_file_name(&platform)]
        .into_iter()
        .filter_map(|holder| std::fs::read_dir(holder.join("vendor")).ok())
        .flatten()
        .flatten()
        .map(|triple| triple.path().join(&binary))
        .find(|binary| binary.is_file())
}

fn name_package(command: &mut Command, package: &Path) {
    let mut manager = MANAGED_BY_NPM;
    command.env_remove(MANAGED_BY_NPM);
    for (folder, variable) in MANAGED_BY_OTHERS {
        command.env_remove(variable);
        if package.iter().any(|part| part == folder) {
            manager = variable;
        }
    }
    command.env(manager, "1").env("CODEX_MANAGED_PACKAGE_ROOT", package);
}

/// Codex's shell tool panics on a variable that is not UTF-8. Node replaces such bytes with U+FFFD.
fn make_environment_utf8(command: &mut Command) {
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    for (name, value) in command.as_std().get_envs() {
        match value {
            Some(value) => variables.insert(name.to_owned(), value.to_owned()),
            None => variables.remove(name),
        };
    }
    for (name, value) in variables {
        if name.to_str().is_none() {
            command.env_remove(name);
        } else if value.to_str().is_none() {
            command.env(name, value.to_string_lossy().as_ref());
        }
    }
}
