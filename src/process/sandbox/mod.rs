//! Codexa's OS sandbox. `docs/sandbox.md` says what each mechanism stops.

mod blocked;
#[cfg(target_os = "linux")]
mod bubblewrap;
mod caches;
mod git_folders;
mod hidden;
#[cfg(target_os = "linux")]
mod landlock;
mod private;
mod rules;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod site;
mod sockets;
mod watch;
#[cfg(unix)]
pub mod wrapper;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

pub use self::blocked::Blocked;
pub use self::caches::folders as package_caches;
pub use self::hidden::DenyRead;
pub use self::private::private_folder;
pub use self::rules::{Access, SandboxRules, Stamp};
pub use self::site::Site;
pub use self::watch::{Finding, SettingsWatch};
use super::Command;
use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mechanism {
    #[cfg(target_os = "linux")]
    Bubblewrap(PathBuf),
    #[cfg(target_os = "linux")]
    Landlock,
    #[cfg(target_os = "macos")]
    Seatbelt,
}

/// How an agent calls the wrapper.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Caller {
    /// With one shell line, in place of the user's own `CLAUDE_CODE_SHELL_PREFIX` if they have one.
    Claude { users_prefix: Option<String> },
    /// As if it were this shell.
    Shell(PathBuf),
}

/// A limit that a mechanism cannot keep, and without which a command must not run.
#[derive(Debug, PartialEq)]
pub enum Shortfall {
    ReadOnly,
    Network,
    Hidden(PathBuf),
}

impl Mechanism {
    pub fn name(&self) -> &'static str {
        match *self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(_) => "bubblewrap",
            #[cfg(target_os = "linux")]
            Self::Landlock => "Landlock",
            #[cfg(target_os = "macos")]
            Self::Seatbelt => "Seatbelt",
        }
    }

    /// Whether a path can be read-only although the folder that holds it is writable.
    pub fn protects_inside(&self) -> bool {
        #[cfg(target_os = "linux")]
        return *self != Self::Landlock;
        #[cfg(not(target_os = "linux"))]
        true
    }

    pub fn can_be_read_only(&self) -> bool {
        self.shortfall(&SandboxRules::default()).is_none()
    }

    /// Only then does a command have a loopback of its own while the network is off.
    pub fn has_namespaces(&self) -> bool {
        #[cfg(target_os = "linux")]
        return matches!(self, Self::Bubblewrap(_));
        #[cfg(not(target_os = "linux"))]
        false
    }

    /// What it lets through, although the rules forbid it, in sentences.
    pub fn gaps(&self) -> Vec<String> {
        #[cfg(target_os = "linux")]
        if *self == Self::Landlock {
            return landlock::gaps();
        }
        Vec::new()
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn shortfall(&self, rules: &SandboxRules) -> Option<Shortfall> {
        #[cfg(target_os = "linux")]
        if *self == Self::Landlock {
            return landlock::shortfall(rules);
        }
        None
    }

    pub fn explain(&self, shortfall: &Shortfall) -> String {
        let name = self.name();
        match shortfall {
            Shortfall::ReadOnly => format!("{name} cannot make a sandbox read-only"),
            Shortfall::Network => format!("this kernel's {name} cannot close the network"),
            Shortfall::Hidden(path) => format!(
                "{name} cannot hide {} inside a writable folder, as codexa.deny_read asks",
                path.display()
            ),
        }
    }

    /// The words that go ahead of a program and its arguments.
    fn prefix(&self, rules: &SandboxRules) -> Vec<OsString> {
        match *self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(ref program) => bubblewrap::prefix(program, rules),
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::prefix(rules),
            #[cfg(target_os = "macos")]
            Self::Seatbelt => seatbelt::prefix(rules),
        }
    }

    /// `command` under `rules`, with its folder and environment. Ask `shortfall` first.
    pub fn confine(&self, command: &Command, rules: &SandboxRules) -> Command {
        let inner = command.as_std();
        let prefix = self.prefix(rules);
        let mut confined = Command::new(&prefix[0]);
        confined.args(&prefix[1..]).arg(inner.get_program()).args(inner.get_args());
        if let Some(folder) = inner.get_current_dir() {
            confined.current_dir(folder);
        }
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => confined.env(name, value),
                None => confined.env_remove(name),
            };
        }
        confined
    }
}

#[cfg(unix)]
pub(super) fn run_helper_if_asked() {
    #[cfg(target_os = "linux")]
    landlock::run_helper_if_asked();
    wrapper::run_if_asked();
}

const MAX_RESTARTS: usize = 4;

/// Counts the restarts of one confined command.
#[derive(Default)]
pub struct Restarts(usize);

impl Restarts {
    /// Whether to confine and start it again, given what it printed.
    pub fn is_due(&mut self, command: &Command, output: &str) -> bool {
        self.0 += 1;
        self.0 <= MAX_RESTARTS && lost_a_socket(command, output)
    }

    /// The same for an agent that has died at its start, with this error. Bubblewrap's words for a lost socket
    /// vary, and an agent that has had no prompt is safe to start again.
    pub fn is_due_for_agent(&mut self, error: &str) -> bool {
        self.0 += 1;
        self.0 <= MAX_RESTARTS && error.contains(": bwrap: ")
    }
}

/// Returns the exit code, and up to `limit` bytes of output. `make` confines the command anew for each restart.
pub async fn run_to_end(limit: usize, make: impl Fn() -> Command) -> Result<(i32, String)> {
    let mut restarts = Restarts::default();
    loop {
        let mut command = make();
        let mut printed = super::Bounded::new(limit);
        let code = super::stream(&mut command, |bytes| printed.push(bytes)).await?;
        let output = printed.text();
        if !restarts.is_due(&command, &output) {
            return Ok((code, output));
        }
    }
}

/// Whether the command never ran, because a socket that bubblewrap was to hide closed meanwhile.
fn lost_a_socket(command: &Command, output: &str) -> bool {
    let arguments: Vec<_> =
        command.as_std().get_args().map(|argument| argument.to_string_lossy()).collect();
    let mut hidden =
        arguments.windows(2).filter(|pair| pair[0] == "/dev/null").map(|pair| &pair[1]);
    output.starts_with("bwrap: ")
        && output.lines().count() == 1
        && hidden.any(|socket| output.contains(&**socket))
}

static FOUND: OnceCell<Option<Mechanism>> = OnceCell::const_new();

/// The best mechanism that works here. The first call probes, and later ones reuse its answer.
pub async fn mechanism(workspace: &Path) -> Option<&'static Mechanism> {
    FOUND.get_or_init(|| probe(workspace)).await.as_ref()
}

/// What `mechanism` has found, or else what it is likely to find. It starts no process.
pub fn likely_mechanism(workspace: &Path) -> Option<Mechanism> {
    FOUND.get().cloned().unwrap_or_else(|| candidates(workspace).into_iter().next())
}

/// How to get a sandbox, or a better one.
pub fn remedy() -> &'static str {
    if cfg!(target_os = "linux") {
        "install bubblewrap, and allow it user namespaces"
    } else if cfg!(target_os = "macos") {
        "run Codexa outside any other sandbox"
    } else {
        "run Codexa under WSL 2, or use Codex, which has its own sandbox"
    }
}

/// The best first.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn candidates(workspace: &Path) -> Vec<Mechanism> {
    let mut all = Vec::new();
    #[cfg(target_os = "linux")]
    {
        all.extend(bubblewrap::installed(workspace).map(Mechanism::Bubblewrap));
        all.extend(landlock::is_supported().then_some(Mechanism::Landlock));
    }
    #[cfg(target_os = "macos")]
    all.extend(Path::new(seatbelt::PROGRAM).exists().then_some(Mechanism::Seatbelt));
    all
}

/// Bubblewrap needs user namespaces, and Seatbelt refuses to start inside another sandbox.
async fn probe(workspace: &Path) -> Option<Mechanism> {
    for candidate in candidates(workspace) {
        if works(&candidate).await {
            return Some(candidate);
        }
    }
    None
}

async fn works(mechanism: &Mechanism) -> bool {
    let probe = run_to_end(64 << 10, || {
        let mut command = mechanism.confine(&super::shell(":"), &SandboxRules::default());
        command.current_dir("/");
        command
    });
    matches!(super::timeout(std::time::Duration::from_secs(20), probe).await, Ok(Ok((0, _))))
}
