//! macOS: a Seatbelt profile. Paths go in as parameters, so none can change the profile's meaning.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use super::{Access, SandboxRules, sockets};

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The last rule that matches wins. Launching an app or sending it an event would leave the sandbox.
const BASE: &str = r#"(version 1)
(allow default)
(deny file-write* lsopen appleevent-send job-creation user-preference-write)
(allow file-write-data (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/tty") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
"#;

pub fn prefix(rules: &SandboxRules) -> Vec<OsString> {
    let mut words = vec![OsString::from(PROGRAM)];
    let mut profile = BASE.to_owned();
    // `rule` has `PATH` where the path goes.
    let mut add = |rule: &str, path: &Path| {
        let name = format!("P{}", words.len());
        let _ = writeln!(profile, "{}", rule.replace("PATH", &format!("(param \"{name}\")")));
        let mut parameter = OsString::from(format!("-D{name}="));
        parameter.push(path);
        words.push(parameter);
    };
    for (path, access) in rules.layers(|_| true) {
        let rule = match access {
            Access::Write => {
                "(allow file-write* (subpath PATH)) (deny file-write-unlink (literal PATH))"
            }
            Access::Read => "(deny file-write* (subpath PATH))",
            Access::Hidden => "(deny file-read-data file-write* (subpath PATH))",
        };
        add(rule, path);
    }
    for socket in sockets::hidden(rules) {
        add("(deny network-outbound (literal PATH))", &socket);
    }
    if !rules.network {
        profile.push_str("(deny network*)\n");
    }
    words.extend(["-p", &profile, "--"].map(OsString::from));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_out_of_the_profile_and_inner_ones_come_last() {
        let rules = SandboxRules {
            writable: vec![r#"/a "b")"#.into()],
            protected: vec![r#"/a "b")/.claude"#.into()],
            ..SandboxRules::default()
        };
        let words = prefix(&rules);
        assert_eq!(words[1..3], [r#"-DP1=/a "b")"#, r#"-DP2=/a "b")/.claude"#]);
        let profile = words[words.len() - 2].to_str().unwrap().strip_prefix(BASE).unwrap();
        let lines: Vec<&str> = profile.lines().collect();
        assert!(lines[0].starts_with(r#"(allow file-write* (subpath (param "P1")))"#));
        assert_eq!(lines[1], r#"(deny file-write* (subpath (param "P2")))"#);
        assert_eq!(lines.last(), Some(&"(deny network*)"));
    }
}
