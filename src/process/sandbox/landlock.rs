//! Linux's second choice. Landlock binds the process that asks for it, so we start ourselves again as a helper,
//! which restricts itself and then becomes the program.

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use super::{SandboxRules, Shortfall, bubblewrap, sockets};

/// Followed by pairs of an option and its value, `--`, and the command.
const HELPER_FLAG: &str = "--landlock-helper";
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/pts", "/dev/tty", "/dev/shm"];

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Before its third version, Landlock let any file be truncated.
pub fn is_supported() -> bool {
    required().handle_access(AccessFs::from_write(ABI::V3)).is_ok()
}

pub fn gaps() -> Vec<String> {
    let sockets = if required().handle_access(AccessFs::ResolveUnix).is_ok() {
        "reach a socket in a writable folder, such as tmux's"
    } else {
        "reach any socket, such as Docker's"
    };
    let gaps = [
        "change git's hooks and config and the agents' settings inside the workspace",
        "change any file's mode and times",
        sockets,
    ];
    gaps.map(|gap| format!("Under Landlock, a command can still {gap}.")).into()
}

pub fn shortfall(rules: &SandboxRules) -> Option<Shortfall> {
    // Landlock cannot stop a change of a file's mode, owner or times, so it is never read-only.
    if rules.writable.is_empty() {
        return Some(Shortfall::ReadOnly);
    }
    if !rules.network && required().handle_access(AccessNet::from_all(ABI::V4)).is_err() {
        return Some(Shortfall::Network);
    }
    let inside = rules.hidden.iter().find(|path| rules.lies_in_writable(path));
    inside.cloned().map(Shortfall::Hidden)
}

pub fn prefix(rules: &SandboxRules) -> Vec<OsString> {
    // This name still works after an update has replaced our file.
    let mut words: Vec<OsString> = vec!["/proc/self/exe".into(), HELPER_FLAG.into()];
    let mut add = |option: &str, value: &Path| words.extend([option.into(), value.into()]);
    rules.writable.iter().for_each(|folder| add("write", folder));
    rules.hidden.iter().for_each(|path| add("hide", path));
    for socket in sockets::hidden(rules).iter().filter(|path| !rules.lies_in_writable(path)) {
        add("socket", socket);
    }
    if !rules.network {
        add("deny", Path::new("network"));
    }
    if !rules.shares_processes {
        add("deny", Path::new("signals"));
    }
    words.push("--".into());
    words
}

pub fn run_helper_if_asked() {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.get(1).is_none_or(|flag| flag != HELPER_FLAG) {
        return;
    }
    let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    let failure = match (restrict(&arguments[2..end]), &arguments[end..]) {
        (Ok(()), [_, program, rest @ ..]) => {
            std::process::Command::new(program).args(rest).exec().to_string()
        }
        (Ok(()), _) => "no command was given".to_owned(),
        (Err(cause), _) => cause.to_string(),
    };
    // Our stderr is the pipe of the Codexa that started us.
    let _ = writeln!(std::io::stderr(), "cannot start the sandbox: {failure}");
    std::process::exit(126);
}

fn restrict(options: &[OsString]) -> Result<(), Box<dyn Error>> {
    let values = |option: &str| -> Vec<PathBuf> {
        let pairs = options.chunks_exact(2).filter(|pair| pair[0] == option);
        pairs.map(|pair| PathBuf::from(&pair[1])).collect()
    };
    let denies = |what: &str| values("deny").contains(&what.into());
    let hidden = values("hide");
    let sockets = values("socket");
    let writes = AccessFs::from_write(ABI::V3);
    let mut handled = Ruleset::default().handle_access(writes)?;
    if denies("signals") {
        handled = handled.scope(Scope::Signal)?;
    }
    if denies("network") {
        handled = handled
            .handle_access(AccessNet::from_all(ABI::V10))?
            .scope(Scope::AbstractUnixSocket)?;
    }
    if denies("network") || !sockets.is_empty() {
        handled = handled.handle_access(AccessFs::ResolveUnix)?;
    }
    if !hidden.is_empty() {
        handled = handled.handle_access(AccessFs::ReadFile)?;
    }
    // A new device file would be a way to the disk.
    let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let devices = DEVICES.map(PathBuf::from).into_iter().chain(bubblewrap::accelerators());
    let mut rules = handled
        .create()?
        .add_rules(path_beneath_rules(values("write"), granted))?
        .add_rules(path_beneath_rules(devices, granted))?;
    if !hidden.is_empty() {
        rules = rules.add_rules(path_beneath_rules(all_but(&hidden), AccessFs::ReadFile))?;
    }
    if !denies("network") && !sockets.is_empty() {
        rules = rules.add_rules(path_beneath_rules(all_but(&sockets), AccessFs::ResolveUnix))?;
    }
    if rules.restrict_self()?.ruleset == RulesetStatus::NotEnforced {
        return Err("this kernel does not enforce Landlock".into());
    }
    Ok(drop_capabilities()?)
}

/// Landlock can only allow, so denying a path means allowing what lies beside it and beside each folder above it.
fn all_but(denied: &[PathBuf]) -> Vec<PathBuf> {
    let mut allowed = Vec::new();
    let mut pending = vec![PathBuf::from("/")];
    while let Some(folder) = pending.pop() {
        for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|one| one.path())
        {
            if denied.contains(&path) || path.is_symlink() {
                continue;
            }
            let holds_denied = denied.iter().any(|one| one.starts_with(&path));
            if holds_denied { pending.push(path) } else { allowed.push(path) }
        }
    }
    allowed
}

/// Root could otherwise load a module, or read another process's memory.
fn drop_capabilities() -> rustix::io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::CHOWN
        | CapabilitySet::NET_BIND_SERVICE;
    let mut sets = capabilities(None)?;
    sets.effective &= kept;
    sets.permitted &= kept;
    sets.inheritable &= kept;
    set_capabilities(None, sets)
}
