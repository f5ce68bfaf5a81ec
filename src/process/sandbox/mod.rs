//! The OS sandbox for commands that we run ourselves. `docs/local.md` says what each mechanism stops.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
pub(super) use self::landlock::run_helper_if_asked;
use super::Command;
use crate::policy::{PROTECTED, Policy, Sandbox};

#[derive(Clone, Debug, PartialEq)]
pub enum Mechanism {
    #[cfg(target_os = "linux")]
    Bubblewrap(PathBuf),
    #[cfg(target_os = "linux")]
    Landlock,
    #[cfg(target_os = "macos")]
    Seatbelt,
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

    /// A shell line that runs in `workspace` under the policy's limits. `None` if this mechanism cannot hold them.
    pub fn confine(&self, line: &str, workspace: &Path, policy: &Policy) -> Option<Command> {
        let limits = SandboxLimits::new(workspace, policy);
        let command: Option<Command> = match *self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(ref program) => Some(bubblewrap::command(program, line, &limits)),
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::command(line, &limits),
            #[cfg(target_os = "macos")]
            Self::Seatbelt => Some(seatbelt::command(line, &limits)),
        };
        let mut command = command?;
        command.current_dir(workspace);
        Some(command)
    }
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

/// Whether `mechanism` is likely to find one. It starts no process.
pub fn seems_available() -> bool {
    #[cfg(target_os = "linux")]
    return landlock::is_supported() || bubblewrap::installed().next().is_some();
    #[cfg(target_os = "macos")]
    return Path::new(seatbelt::PROGRAM).exists();
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    false
}

/// The best mechanism that works here. The first call probes, and later ones reuse its answer.
pub async fn mechanism(workspace: &Path) -> Option<&'static Mechanism> {
    static FOUND: tokio::sync::OnceCell<Option<Mechanism>> = tokio::sync::OnceCell::const_new();
    FOUND.get_or_init(|| probe(workspace)).await.as_ref()
}

#[cfg(target_os = "linux")]
async fn probe(workspace: &Path) -> Option<Mechanism> {
    // A copy in the workspace is one that an agent could have written.
    let program = bubblewrap::installed().find(|program| !program.starts_with(workspace));
    match program {
        Some(program)
            if works(|| bubblewrap::command(&program, ":", &SandboxLimits::default())).await =>
        {
            Some(Mechanism::Bubblewrap(program))
        }
        _ => landlock::is_supported().then_some(Mechanism::Landlock),
    }
}

/// Seatbelt refuses to start inside another sandbox.
#[cfg(target_os = "macos")]
async fn probe(_: &Path) -> Option<Mechanism> {
    works(|| seatbelt::command(":", &SandboxLimits::default())).await.then_some(Mechanism::Seatbelt)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
async fn probe(_: &Path) -> Option<Mechanism> {
    None
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
async fn works(confine: impl Fn() -> Command) -> bool {
    let mut restarts = Restarts::default();
    loop {
        let mut command = confine();
        let mut printed = super::Bounded::new(64 << 10);
        let run = super::stream(command.current_dir("/"), |bytes| printed.push(bytes));
        match super::timeout(std::time::Duration::from_secs(20), run).await {
            Ok(Ok(_)) if restarts.is_due(&command, &printed.text()) => {}
            ended => return matches!(ended, Ok(Ok(0))),
        }
    }
}

/// A policy as paths that exist, with symlinks resolved. The default allows no write and no network.
#[derive(Default)]
struct SandboxLimits {
    writable: Vec<PathBuf>,
    /// Read-only, although they lie in a writable folder.
    protected: Vec<PathBuf>,
    network: bool,
}

impl SandboxLimits {
    fn new(workspace: &Path, policy: &Policy) -> Self {
        if policy.sandbox == Sandbox::ReadOnly {
            return Self { network: policy.network, ..Self::default() };
        }
        let roots = [&[workspace.to_owned()], &policy.writable_roots[..]].concat();
        let protected = roots.iter().flat_map(|root| PROTECTED.map(|name| root.join(name)));
        let temporary = [PathBuf::from("/tmp"), std::env::temp_dir()];
        let existing = |path: PathBuf| path.canonicalize().ok();
        let mut writable: Vec<PathBuf> =
            roots.iter().cloned().chain(temporary).filter_map(existing).collect();
        // Outer folders come first, so that their mounts do not cover inner ones.
        writable.sort();
        writable.dedup();
        let protected =
            protected.filter_map(existing).filter(|path| !writable.contains(path)).collect();
        Self { writable, protected, network: policy.network }
    }
}
