//! Turns a policy into sandbox rules for one workspace.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::git_folders::GitFolders;
use super::{Access, DenyRead, SandboxRules, SettingsWatch, caches};
use crate::error::Result;
use crate::paths::{Paths, env_path};
use crate::policy::{
    COPILOT_SETTINGS, PROTECTED, Policy, SUBAGENT_COPIES, Sandbox, Sandboxing, resolve_links,
};

/// What chooses programs or permissions, in an agent's folder in the home or a project. The rest there is its state.
const AGENT_SETTINGS: [&str; 33] = [
    ".env",
    "agent",
    "agents",
    "antigravity-cli/settings.json",
    "command",
    "commands",
    "config.json",
    "config.toml",
    "config.yaml",
    "extensions",
    "hooks",
    "hooks.json",
    "hooks.toml",
    "installed-plugins",
    "local.toml",
    "lsp-config.json",
    "mcp-config.json",
    "mcp.json",
    "opencode.json",
    "opencode.jsonc",
    "permissions-config.json",
    "plugin",
    "plugins",
    "policies",
    "providers.json",
    "rules",
    "settings.json",
    "settings.local.json",
    "skills",
    "tool",
    "tools",
    "trusted_folders.toml",
    "trustedFolders.json",
];

/// Under the home folder, for when that is writable. Programs create these in the course of their work.
const HOME_SETTINGS: [&str; 3] = [".claude.json", ".codexa-settings.json", ".ssh"];
/// Only the user creates these.
const STARTUP_FILES: [&str; 10] = [
    ".bash_login",
    ".bash_profile",
    ".bashrc",
    ".config/fish",
    ".config/git",
    ".gitconfig",
    ".profile",
    ".zprofile",
    ".zshenv",
    ".zshrc",
];

pub struct Site<'a> {
    pub paths: &'a Paths,
    pub workspace: &'a Path,
    pub project_root: &'a Path,
    /// The user's own project, when the workspace is a scratch copy.
    pub original: Option<&'a Path>,
    pub policy: &'a Policy,
    /// For an agent's own sandbox, the rules only describe it, and have neither caches nor a writable `.git`.
    pub sandboxing: Sandboxing,
    /// The folders in which an agent that is confined as a whole keeps its state.
    pub agent_state: Vec<PathBuf>,
}

impl Site<'_> {
    /// It makes the package caches that are missing.
    pub fn rules(&self) -> Result<SandboxRules> {
        let hidden = self.deny_read()?.find()?;
        let network = self.policy.network;
        Ok(match self.policy.sandbox {
            Sandbox::DangerFullAccess => SandboxRules::hiding(hidden),
            // The agent itself needs its state, and the network for its model.
            Sandbox::ReadOnly if self.sandboxing == Sandboxing::WholeProcess => SandboxRules {
                writable: resolved(self.agent_state.iter()),
                protected: resolved(self.user_settings().iter()),
                hidden,
                network: true,
                shares_processes: false,
            },
            Sandbox::ReadOnly => SandboxRules { hidden, network, ..SandboxRules::default() },
            Sandbox::WorkspaceWrite => {
                let git = self.git_folders();
                let mut writable = self.writable(&git);
                writable.retain(|folder| !hidden.iter().any(|path| folder.starts_with(path)));
                let protected = self.protected(&git);
                SandboxRules { writable, protected, hidden, network, shares_processes: false }
            }
        })
    }

    pub fn deny_read(&self) -> Result<DenyRead> {
        let projects = [self.project_root].into_iter().chain(self.original);
        DenyRead::new(&self.policy.deny_read, &self.paths.home, self.workspace, projects)
    }

    /// Watches the settings that the sandbox leaves open to a command. `protects_inside` is its mechanism's.
    pub fn watch(&self, rules: &SandboxRules, protects_inside: bool) -> SettingsWatch {
        let mut resolver = Resolver::default();
        let mut open_folders = HashMap::new();
        let mut is_exposed = |path: &PathBuf| {
            let place = resolver.place_of(path).unwrap_or_else(|| path.clone());
            if rules.writable.contains(&place) {
                return false;
            }
            if !protects_inside {
                return rules.lies_in_writable(&place);
            }
            let Some(folder) = place.parent() else { return false };
            let is_in_reach = *open_folders.entry(folder.to_owned()).or_insert_with(|| {
                let nearest = folder.ancestors().find(|one| one.exists());
                nearest.is_some_and(|one| rules.access(one) == Access::Write)
            });
            // A mount needs a file to cover, and does not keep a link from being replaced.
            is_in_reach && (!path.exists() || path.is_symlink())
        };
        let mut project = self.project_settings(&self.git_folders());
        let mut user = self.user_settings();
        project.retain(&mut is_exposed);
        user.retain(is_exposed);
        let project = project.into_iter().flat_map(loaded_from).collect();
        SettingsWatch::new(project, user)
    }

    fn git_folders(&self) -> GitFolders {
        GitFolders::of(self.project_root, self.workspace, &self.paths.home)
    }

    fn roots(&self) -> impl Iterator<Item = &Path> {
        [self.workspace].into_iter().chain(self.policy.writable_roots.iter().map(PathBuf::as_path))
    }

    fn writable(&self, git: &GitFolders) -> Vec<PathBuf> {
        let mut named: Vec<PathBuf> = self.roots().map(Path::to_owned).collect();
        named.extend([PathBuf::from("/tmp"), std::env::temp_dir()]);
        if self.sandboxing != Sandboxing::Own {
            named.push(self.workspace.join(SUBAGENT_COPIES));
            named.extend(env_path("CLAUDE_CODE_TMPDIR"));
            named.extend(caches::prepare(&self.paths.home, self.workspace));
            named.extend(git.shared.clone());
            named.extend(self.agent_state.iter().cloned());
        }
        // A command could have put a link in a writable folder, to make its target writable next.
        let is_planted = |path: &Path| {
            let is_writable = |folder: &Path| named.iter().any(|one| folder.starts_with(one));
            path.ancestors().any(|part| part.is_symlink() && part.parent().is_some_and(is_writable))
        };
        let sound = named.iter().filter(|path| !is_planted(path));
        let mut writable: Vec<PathBuf> = sound.filter_map(|one| one.canonicalize().ok()).collect();
        writable.sort();
        writable.dedup();
        writable
    }

    fn protected(&self, git: &GitFolders) -> Vec<PathBuf> {
        let mut named = self.project_settings(git);
        // Claude Code may make it during the turn, for a subagent's copy. The watch covers the settings in it.
        named.retain(|path| !path.ends_with(".claude") || path.exists());
        named.extend(self.user_settings());
        named.extend(self.paths.agent_homes());
        named.push(self.paths.data.clone());
        if self.sandboxing == Sandboxing::Own {
            named.extend(self.roots().map(|root| root.join(".git")));
        }
        named.extend(self.original.map(Path::to_owned));
        resolved(named.iter())
    }

    /// With the start-up files, which are guarded alike.
    fn project_settings(&self, git: &GitFolders) -> Vec<PathBuf> {
        let above = self.workspace.ancestors().skip(1);
        let folders =
            self.roots().chain(above.take_while(|one| one.starts_with(self.project_root)));
        let names = || PROTECTED.into_iter().filter(|name| *name != ".git").chain(COPILOT_SETTINGS);
        let mut all: Vec<PathBuf> =
            folders.flat_map(|folder| names().map(|name| folder.join(name))).collect();
        // In the home folder, these names are the agents' own folders.
        let homes = self.paths.agent_homes();
        all.retain(|path| !homes.contains(path));
        all.extend(git.settings.iter().cloned());
        all.extend(STARTUP_FILES.map(|name| self.paths.home.join(name)));
        for root in &self.policy.writable_roots {
            all.extend(GitFolders::of(root, root, &self.paths.home).settings);
        }
        all
    }

    fn user_settings(&self) -> Vec<PathBuf> {
        let homes = self.paths.agent_homes();
        let folders = homes.iter().chain(&self.agent_state);
        let mut all: Vec<PathBuf> =
            folders.flat_map(|folder| AGENT_SETTINGS.map(|name| folder.join(name))).collect();
        all.extend(HOME_SETTINGS.map(|name| self.paths.home.join(name)));
        all.extend(self.paths.config_file.parent().map(Path::to_owned));
        all.sort();
        all.dedup();
        all
    }
}

fn resolved<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let mut resolver = Resolver::default();
    let mut resolved: Vec<PathBuf> = paths.filter_map(|one| resolver.target_of(one)).collect();
    resolved.sort();
    resolved.dedup();
    resolved
}

/// Resolves each folder's links once. Every turn asks about hundreds of settings in a dozen folders.
#[derive(Default)]
struct Resolver {
    folders: HashMap<PathBuf, Option<PathBuf>>,
}

impl Resolver {
    /// Where the name itself lies, even if it is a link.
    fn place_of(&mut self, path: &Path) -> Option<PathBuf> {
        let (folder, name) = path.parent().zip(path.file_name())?;
        let real = self.folders.entry(folder.to_owned()).or_insert_with(|| resolve_links(folder));
        Some(real.as_ref()?.join(name))
    }

    fn target_of(&mut self, path: &Path) -> Option<PathBuf> {
        if path.symlink_metadata().is_ok() { resolve_links(path) } else { self.place_of(path) }
    }
}

/// Hooks keep their logs in an agent's folder, so of that only what the agent loads is watched.
fn loaded_from(path: PathBuf) -> Vec<PathBuf> {
    let is_named = PROTECTED.iter().any(|name| *name != ".git" && path.ends_with(name));
    if is_named && path.extension().is_none() {
        AGENT_SETTINGS.map(|name| path.join(name)).into()
    } else {
        vec![path]
    }
}
