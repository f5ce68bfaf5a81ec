//! macOS: a Seatbelt profile. Paths go in as parameters, so none can change the profile's meaning.

use std::ffi::OsString;
use std::fmt::Write;

use super::{Command, SandboxLimits};

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The last rule that matches wins. Launching an app or sending it an event would leave the sandbox.
const BASE: &str = r#"(version 1)
(allow default)
(deny file-write* lsopen appleevent-send job-creation user-preference-write)
(allow file-write-data (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/tty") (subpath "/dev/fd"))
"#;

pub fn command(line: &str, limits: &SandboxLimits) -> Command {
    let mut command = Command::new(PROGRAM);
    let mut profile = BASE.to_owned();
    let allowed = limits.writable.iter().map(|path| ("allow", path));
    let denied = limits.protected.iter().map(|path| ("deny", path));
    for (index, (verdict, path)) in allowed.chain(denied).enumerate() {
        let _ = writeln!(profile, r#"({verdict} file-write* (subpath (param "P{index}")))"#);
        let mut parameter = OsString::from(format!("-DP{index}="));
        parameter.push(path);
        command.arg(parameter);
    }
    if !limits.network {
        profile.push_str("(deny network*)\n");
    }
    command.args(["-p", &profile, "--", "/bin/sh", "-c", line]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_out_of_the_profile_and_protection_comes_last() {
        let limits = SandboxLimits {
            writable: vec![r#"/a "b")"#.into()],
            protected: vec!["/a/.git".into()],
            network: false,
        };
        let command = command("true", &limits);
        let words: Vec<_> = command.as_std().get_args().filter_map(|word| word.to_str()).collect();
        assert_eq!(words[..3], [r#"-DP0=/a "b")"#, "-DP1=/a/.git", "-p"]);
        let rules: Vec<&str> = words[3].strip_prefix(BASE).unwrap().lines().collect();
        assert_eq!(
            rules,
            [
                r#"(allow file-write* (subpath (param "P0")))"#,
                r#"(deny file-write* (subpath (param "P1")))"#,
                "(deny network*)"
            ]
        );
    }
}
