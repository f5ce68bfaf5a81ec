//! Puts an agent, or each of its commands, in our sandbox, and refuses a provider whose limits cannot be kept.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio_util::task::AbortOnDropHandle;

use super::{Outlet, Setup, acp};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::policy::{PROTECTED, Policy, Sandboxing};
use crate::process::Command;
#[cfg(unix)]
use crate::process::sandbox::wrapper::{Report, Wrapper};
use crate::process::sandbox::{self, Caller, Mechanism, SandboxRules, Site, Stamp};

/// For commands that Codexa runs itself.
pub fn site<'a>(config: &'a Config, policy: &'a Policy) -> Site<'a> {
    Site {
        paths: &config.paths,
        workspace: &config.workspace,
        project_root: &config.project_root,
        original: config.original.as_ref().map(|original| original.project_root.as_path()),
        policy,
        sandboxing: Sandboxing::Direct,
        agent_state: Vec::new(),
    }
}

impl Setup {
    pub fn site(&self) -> Site<'_> {
        let sandboxing = self.driver().sandboxing;
        let agent_state = match sandboxing {
            Sandboxing::WholeProcess => acp::prepare_state_folders(self),
            _ => Vec::new(),
        };
        Site { sandboxing, agent_state, ..site(&self.config, &self.policy) }
    }

    pub fn sandbox_rules(&self) -> Result<&SandboxRules> {
        self.rules.get_or_init(|| self.site().rules()).as_ref().map_err(Error::clone)
    }

    /// Ours. It is exact once an agent has started, and until then the likely one.
    pub fn mechanism(&self) -> Option<Mechanism> {
        sandbox::likely_mechanism(self.workspace())
    }

    /// Whether `codexa.deny_read` names `path`, which may be relative to the workspace.
    pub fn denies_reading(&self, path: &Path) -> bool {
        if self.policy.deny_read.is_empty() {
            return false;
        }
        let path = self.config.paths.expand(&path.to_string_lossy(), self.workspace());
        let hidden = self.sandbox_rules().map(|rules| &rules.hidden[..]).unwrap_or_default();
        let is_hidden = |real: PathBuf| hidden.iter().any(|one| real.starts_with(one));
        path.canonicalize().is_ok_and(is_hidden)
            || site(&self.config, &self.policy).deny_read().is_ok_and(|denied| denied.covers(&path))
    }

    pub fn guarantees_suggest(&self) -> bool {
        let driver = self.driver();
        // Its state stays writable.
        let is_in_its_state =
            || acp::state_folders(self).iter().any(|folder| self.workspace().starts_with(folder));
        driver.guarantees_suggest
            && (driver.sandboxing != Sandboxing::WholeProcess
                || (self.mechanism().is_some() && !is_in_its_state()))
    }

    /// A policy is enforced or refused, never assumed.
    pub fn check(&self) -> Result<()> {
        let policy = &self.policy;
        let sandboxing = self.driver().sandboxing;
        let refuse = |why: String, hint: &str| {
            let message = format!("{} {why}", self.provider.name);
            Err(Error::unavailable(Code::CannotEnforce, message).hint(hint))
        };
        if !policy.may_write() && !self.guarantees_suggest() {
            let why = "cannot guarantee that nothing is written, so it refuses suggest mode";
            let needs_sandbox = self.driver().guarantees_suggest && self.mechanism().is_none();
            let other_way = "choose another provider, or auto-edit mode";
            return refuse(
                why.to_owned(),
                if needs_sandbox { sandbox::remedy() } else { other_way },
            );
        }
        let hides_files = !policy.deny_read.is_empty();
        if !hides_files && !policy.demands_sandbox {
            return Ok(());
        }
        let rules = self.sandbox_rules()?;
        if sandboxing == Sandboxing::Own && policy.is_lifted() {
            let why = "cannot enforce codexa.deny_read with its sandbox switched off";
            return refuse(why.to_owned(), "use `--sandbox workspace-write`, or another provider");
        }
        // In suggest mode, no command runs that our sandbox cannot confine.
        let runs_no_command = !policy.may_write() && sandboxing != Sandboxing::WholeProcess;
        if sandboxing == Sandboxing::Own || runs_no_command {
            return Ok(());
        }
        let Some(mechanism) = self.mechanism() else {
            let limit = if hides_files {
                "codexa.deny_read"
            } else {
                "the sandbox or network limit that you asked for"
            };
            return refuse(
                format!("has no sandbox here, so it cannot enforce {limit}"),
                sandbox::remedy(),
            );
        };
        if !rules.network && sandboxing == Sandboxing::WholeProcess {
            let why = "needs the network for its model, so its commands cannot be kept off it";
            return refuse(
                why.to_owned(),
                "choose another provider, or use `/permissions network inherit`",
            );
        }
        if sandboxing == Sandboxing::WholeProcess
            && let Some(path) = self.among_its_settings(&rules.hidden)
        {
            let why = format!("would lose its own settings if {} were hidden", path.display());
            return refuse(why, "take that out of codexa.deny_read, or choose another provider");
        }
        // The local provider asks about a command that cannot be confined, but no answer may reveal a denied file.
        match mechanism.shortfall(rules) {
            Some(shortfall) if hides_files || sandboxing != Sandboxing::Direct => refuse(
                format!("cannot run here: {}", mechanism.explain(&shortfall)),
                sandbox::remedy(),
            ),
            _ => Ok(()),
        }
    }

    /// The first of `paths` that may hold the agent's own rules.
    fn among_its_settings<'a>(&self, paths: &'a [PathBuf]) -> Option<&'a PathBuf> {
        let state = acp::state_folders(self);
        let state: Vec<PathBuf> = state.iter().filter_map(|one| one.canonicalize().ok()).collect();
        paths.iter().find(|path| {
            self.is_project_setting(path)
                || state.iter().any(|folder| folder.starts_with(path) || path.starts_with(folder))
        })
    }

    fn is_project_setting(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.config.project_root).unwrap_or(Path::new(""));
        inside.iter().any(|part| PROTECTED.iter().any(|name| part == *name))
    }

    /// In suggest mode the agent has only reading tools. This keeps the user's hooks from writing in the project.
    fn read_only_project(&self, mechanism: &Mechanism) -> Result<Option<SandboxRules>> {
        let Config { paths, project_root, .. } = &*self.config;
        if !mechanism.protects_inside() || paths.home.starts_with(project_root) {
            return Ok(None);
        }
        // The agent must still read its own rules and hooks. Its reading tools are refused those paths in any case.
        let mut hidden = self.sandbox_rules()?.hidden.clone();
        hidden.retain(|path| path.starts_with(project_root) && !self.is_project_setting(path));
        let mut rules = SandboxRules::hiding(hidden);
        rules.protected.push(project_root.clone());
        let needed = [paths.claude_home(), paths.vibe_home(), std::env::temp_dir()];
        let needed = needed.into_iter().filter_map(|folder| folder.canonicalize().ok());
        rules
            .writable
            .extend(needed.filter(|one| one.starts_with(project_root) && one != project_root));
        Ok(Some(rules))
    }
}

/// What a setup needs of its agent's process.
enum Need {
    Nothing,
    Wrapper(Mechanism, fn(&Config) -> Caller),
    Process(Mechanism, SandboxRules),
}

impl Need {
    fn of(setup: &Setup) -> Result<Self> {
        let sandboxing = setup.driver().sandboxing;
        let is_unlimited = setup.policy.is_lifted() && setup.policy.deny_read.is_empty();
        if is_unlimited || matches!(sandboxing, Sandboxing::Own | Sandboxing::Direct) {
            return Ok(Self::Nothing);
        }
        let Some(mechanism) = setup.mechanism() else { return Ok(Self::Nothing) };
        Ok(if !setup.policy.may_write() && sandboxing == Sandboxing::Wrapper {
            match setup.read_only_project(&mechanism)? {
                Some(rules) => Self::Process(mechanism, rules),
                None => Self::Nothing,
            }
        } else if let Some(caller) = setup.driver().wrapper_caller {
            Self::Wrapper(mechanism, caller)
        } else {
            let rules = SandboxRules { shares_processes: true, ..setup.sandbox_rules()?.clone() };
            Self::Process(mechanism, rules)
        })
    }
}

/// What confines a running agent.
pub enum Confinement {
    Nothing,
    #[cfg(unix)]
    Wrapper(Wrapper),
    /// With its own temporary folder, where the shared ones are read-only.
    Process {
        stamp: Stamp,
        _temporary: Option<TempDir>,
    },
}

impl Confinement {
    pub(super) fn apply(
        setup: &Setup,
        command: impl FnOnce(Option<&Path>) -> Result<Command>,
    ) -> Result<(Self, Command)> {
        match Need::of(setup)? {
            #[cfg(unix)]
            Need::Wrapper(mechanism, caller) => {
                let wrapper =
                    Wrapper::install(caller(&setup.config), &mechanism, setup.sandbox_rules()?)?;
                let command = command(Some(wrapper.path()))?;
                Ok((Self::Wrapper(wrapper), command))
            }
            Need::Process(mechanism, mut rules) => {
                let stamp = rules.stamp();
                let mut command = command(None)?;
                let mut temporary = None;
                if !setup.policy.may_write()
                    && setup.driver().sandboxing == Sandboxing::WholeProcess
                {
                    let folder = temporary.insert(sandbox::private_folder(&rules)?).path();
                    command.env("TMPDIR", folder);
                    rules.writable.push(folder.to_owned());
                }
                let command = mechanism.confine(&command, &rules);
                Ok((Self::Process { stamp, _temporary: temporary }, command))
            }
            #[cfg(not(unix))]
            Need::Wrapper(mechanism, _) => match mechanism {},
            Need::Nothing => Ok((Self::Nothing, command(None)?)),
        }
    }

    pub fn wrapper_path(&self) -> Option<&Path> {
        match self {
            #[cfg(unix)]
            Self::Wrapper(wrapper) => Some(wrapper.path()),
            _ => None,
        }
    }

    /// Whether the process can serve `setup` without a restart.
    pub fn fits(&self, setup: &Setup) -> bool {
        match (self, Need::of(setup)) {
            (Self::Nothing, Ok(Need::Nothing)) => true,
            #[cfg(unix)]
            (Self::Wrapper(wrapper), Ok(Need::Wrapper(..))) => wrapper.is_intact(),
            (Self::Process { stamp, .. }, Ok(Need::Process(_, rules))) => *stamp == rules.stamp(),
            _ => false,
        }
    }

    /// Restates the rules, and passes the wrapper's reports on until the result is dropped.
    pub fn begin_turn(
        &mut self,
        setup: &Setup,
        out: &Outlet,
    ) -> Result<Option<AbortOnDropHandle<()>>> {
        match self {
            #[cfg(unix)]
            Self::Wrapper(wrapper) => {
                wrapper.set_rules(setup.sandbox_rules()?)?;
                let out = out.clone();
                let serving = wrapper.serve(move |Report { command, blocked, can_retry }| {
                    out.blocked(blocked, can_retry.then_some(command))
                });
                Ok(Some(AbortOnDropHandle::new(tokio::spawn(serving))))
            }
            _ => Ok(None),
        }
    }
}
