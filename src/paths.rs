//! Where Codexa's and Codex's files live.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy)]
pub enum Xdg {
    Config,
    Data,
    State,
    Cache,
}

#[derive(Clone, Debug)]
pub struct Paths {
    pub home: PathBuf,
    pub codex_home: PathBuf,
    /// Codexa's own `config.toml`.
    pub config_file: PathBuf,
    pub data: PathBuf,
    /// The launch directory's folder under `data`.
    pub workspace_data: PathBuf,
}

impl Paths {
    pub fn new(workspace: &Path) -> Result<Self> {
        let base = directories::BaseDirs::new().ok_or_else(|| {
            Error::usage(Code::NoHome, "cannot find your home folder").hint("set HOME")
        })?;
        let name = if cfg!(any(windows, target_os = "macos")) { "Codexa" } else { "codexa" };
        let home = base.home_dir().to_owned();
        let data = env_path("CODEXA_DATA_DIR").unwrap_or_else(|| base.data_local_dir().join(name));
        Ok(Self {
            codex_home: env_path("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            config_file: base.config_dir().join(name).join("config.toml"),
            workspace_data: data
                .join("workspaces")
                .join(short_hash(workspace.as_os_str().as_encoded_bytes())),
            data,
            home,
        })
    }

    /// Paths that all lie under `top`.
    #[cfg(test)]
    pub fn under(top: &Path) -> Self {
        Self {
            home: top.to_owned(),
            codex_home: top.join(".codex"),
            config_file: top.join("config.toml"),
            data: top.join("data"),
            workspace_data: top.join("data/workspaces/test"),
        }
    }

    pub fn claude_home(&self) -> PathBuf {
        env_path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| self.home.join(".claude"))
    }

    pub fn vibe_home(&self) -> PathBuf {
        env_path("VIBE_HOME").unwrap_or_else(|| self.home.join(".vibe"))
    }

    pub fn gemini_home(&self) -> PathBuf {
        env_path("GEMINI_CLI_HOME").unwrap_or_else(|| self.home.clone()).join(".gemini")
    }

    pub fn qwen_home(&self) -> PathBuf {
        env_path("QWEN_HOME").unwrap_or_else(|| self.home.join(".qwen"))
    }

    pub fn copilot_home(&self) -> PathBuf {
        env_path("COPILOT_HOME").unwrap_or_else(|| self.home.join(".copilot"))
    }

    pub fn kimi_home(&self) -> PathBuf {
        env_path("KIMI_CODE_HOME").unwrap_or_else(|| self.home.join(".kimi-code"))
    }

    pub fn opencode_config(&self) -> PathBuf {
        self.xdg(Xdg::Config, "opencode")
    }

    pub fn opencode_data(&self) -> PathBuf {
        self.xdg(Xdg::Data, "opencode")
    }

    /// The folder of a program that follows the XDG convention on every platform.
    pub fn xdg(&self, kind: Xdg, program: &str) -> PathBuf {
        let (variable, usual) = match kind {
            Xdg::Config => ("XDG_CONFIG_HOME", ".config"),
            Xdg::Data => ("XDG_DATA_HOME", ".local/share"),
            Xdg::State => ("XDG_STATE_HOME", ".local/state"),
            Xdg::Cache => ("XDG_CACHE_HOME", ".cache"),
        };
        env_path(variable).unwrap_or_else(|| self.home.join(usual)).join(program)
    }

    /// Where the agents keep their settings and state.
    pub fn agent_homes(&self) -> Vec<PathBuf> {
        vec![
            self.codex_home.clone(),
            self.claude_home(),
            self.vibe_home(),
            self.home.join(".agents"),
            self.opencode_config(),
            self.gemini_home(),
            self.qwen_home(),
            self.copilot_home(),
            self.kimi_home(),
        ]
    }

    /// A path as typed: `~` is the home folder, and a relative one starts at `base`.
    pub fn expand(&self, typed: &str, base: &Path) -> PathBuf {
        let path = Path::new(typed);
        path.strip_prefix("~")
            .map_or_else(|_| base.join(path), |rest| self.home.join(rest))
            .components()
            .collect()
    }
}

/// A variable's value, unless it is unset or blank.
pub fn env_text(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn env_path(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

/// `folder` with its links resolved. `named_by` is the flag or command that the error blames.
pub fn existing_folder(folder: &Path, named_by: &str) -> Result<PathBuf> {
    // On Windows the resolved form has a prefix that agents and shells reject.
    let resolved = if cfg!(windows) { std::path::absolute(folder) } else { folder.canonicalize() };
    resolved.ok().filter(|path| path.is_dir()).ok_or_else(|| {
        Error::usage(Code::NoSuchFolder, format!("{} is not a folder", folder.display()))
            .hint(format!("give {named_by} an existing folder"))
    })
}

/// The first 16 hex digits of the SHA-256.
pub fn short_hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The nearest folder at or above `workspace` that holds `.git`, else the workspace.
pub fn project_root(workspace: &Path) -> &Path {
    // When Codex's sandbox is killed, it leaves an empty `.git` in the temporary folders.
    let is_leftover = |folder: &Path| {
        (folder == Path::new("/tmp") || folder == std::env::temp_dir())
            && folder.join(".git").read_dir().is_ok_and(|mut entries| entries.next().is_none())
    };
    let is_root = |folder: &&Path| folder.join(".git").exists() && !is_leftover(folder);
    workspace.ancestors().find(is_root).unwrap_or(workspace)
}

#[cfg(test)]
mod tests {
    #[test]
    fn workspace_folders_are_named_as_the_original_codexa_names_them() {
        assert_eq!(super::short_hash(b"/home/user/project"), "9dad1e4e08b0b11c");
    }
}
