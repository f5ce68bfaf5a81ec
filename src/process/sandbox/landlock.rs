//! Linux's second choice. Landlock binds the process that asks for it, so we start ourselves again as a helper,
//! which restricts itself and then becomes the shell.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::process::CommandExt;

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::{Command, SandboxLimits};

/// Followed by `online` or `offline`, the shell line, and the writable folders.
const HELPER_FLAG: &str = "--landlock-helper";
const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/tty", "/dev/shm"];

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Before its third version, Landlock let any file be truncated.
pub fn is_supported() -> bool {
    required().handle_access(AccessFs::from_write(ABI::V3)).is_ok()
}

pub fn command(line: &str, limits: &SandboxLimits) -> Option<Command> {
    // Landlock cannot stop a change of a file's mode, owner or times, so it is never read-only.
    let read_only = limits.writable.is_empty();
    let stops_tcp = required().handle_access(AccessNet::from_all(ABI::V4)).is_ok();
    if read_only || !(limits.network || stops_tcp) {
        return None;
    }
    // This name still works after an update has replaced our file.
    let mut command = Command::new("/proc/self/exe");
    let network = if limits.network { "online" } else { "offline" };
    command.args([HELPER_FLAG, network, line]).args(&limits.writable);
    Some(command)
}

pub fn run_helper_if_asked() {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let [_, flag, network, line, writable @ ..] = &arguments[..] else { return };
    if flag != HELPER_FLAG {
        return;
    }
    let failure = match restrict(writable, network) {
        Ok(RulesetStatus::NotEnforced) => "this kernel does not enforce Landlock".to_owned(),
        Ok(_) => std::process::Command::new("/bin/sh").arg("-c").arg(line).exec().to_string(),
        Err(cause) => cause.to_string(),
    };
    // Our stderr is the pipe of the Codexa that started us.
    let _ = writeln!(std::io::stderr(), "cannot start the sandbox: {failure}");
    std::process::exit(126);
}

/// `network` is `online` or `offline`.
fn restrict(writable: &[OsString], network: &OsStr) -> Result<RulesetStatus, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    let mut rules = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?;
    if network != "online" {
        rules = rules
            .handle_access(AccessNet::from_all(ABI::V10))?
            .handle_access(AccessFs::ResolveUnix)?
            .scope(Scope::AbstractUnixSocket)?;
    }
    // A new device file would be a way to the disk.
    let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let status = rules
        .create()?
        .add_rules(path_beneath_rules(writable, granted))?
        .add_rules(path_beneath_rules(DEVICES, granted))?
        .restrict_self()?;
    Ok(status.ruleset)
}
