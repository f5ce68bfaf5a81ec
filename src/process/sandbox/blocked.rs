//! Tells from a command's output what the sandbox stopped.
//!
//! The kernel tells only the command. So an error in its output counts if the rules forbid the path that it names.
//! That leads to a notice and a question, and never to a permission.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Access, Mechanism, SandboxRules, sockets};
use crate::policy::resolve_links;
use crate::text;

/// Errors come last, and the search must stay quick.
const SEARCHED_BYTES: usize = 16 << 10;
/// Some tools name the path a few lines ahead of the cause.
const LINES_AHEAD: usize = 4;

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i-u)(?<certain>read-only file system|\bEROFS\b)|permission denied|operation not permitted",
        r"|unable to write|resource busy|can only add regular files|\bE(?:ACCES|PERM|BUSY)\b|(?<missing>no such file)",
    ))
});
static NO_NETWORK: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i-u)could(?:n't| not) (?:resolve|connect)|failure in name resolution|name or service not known",
        r"|network is unreachable|connection refused|\bE(?:AI_AGAIN|NOTFOUND|NETUNREACH|CONNREFUSED)\b",
    ))
});
static SOCKET_CALL: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?i-u)\b(?:socket|connect|bind|listen)|urlopen"));
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r#"['"`‘](?<quoted>[^'"`‘’]+)['"`’]|(?:unix://)?(?<bare>[^\s'"`‘’:,()\[\]]+)(?<colon>:)?"#,
    )
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Blocked {
    Write(PathBuf),
    /// The output does not say where.
    UnknownWrite,
    /// A write to settings or hooks.
    Protected(PathBuf),
    Read(PathBuf),
    Socket(PathBuf),
    Network,
    /// `sudo` and its like.
    Privileges,
    /// GnuPG cannot start its agent, whose folder is read-only.
    Signing,
}

impl Blocked {
    /// Like `find`, for a command that ended with `code`. One that succeeded may only have printed a log.
    pub fn after(
        code: Option<i32>,
        output: &str,
        folder: &Path,
        rules: &SandboxRules,
    ) -> Option<Self> {
        let is_likely = |blocked: &Self| match blocked {
            Self::Write(path) => path.parent().is_some_and(Path::exists),
            Self::Protected(_) | Self::Read(_) | Self::Socket(_) => true,
            Self::UnknownWrite | Self::Network | Self::Privileges | Self::Signing => false,
        };
        Self::find(output, folder, rules).filter(|blocked| code != Some(0) || is_likely(blocked))
    }

    /// Whether to offer running the command again. Git exits with 0 although it could not write its config.
    pub fn has_spoilt(&self, code: i32) -> bool {
        code != 0 || matches!(self, Self::Protected(_))
    }

    /// `folder` is where the command ran.
    pub fn find(output: &str, folder: &Path, rules: &SandboxRules) -> Option<Self> {
        let lines: Vec<&str> = text::tail(output, SEARCHED_BYTES).lines().collect();
        let sockets = LazyCell::new(|| sockets::hidden(rules));
        let mut vague = None;
        for (at, line) in lines.iter().enumerate() {
            let near = &lines[at.saturating_sub(LINES_AHEAD)..=at];
            if ["sock", "connect", "tmux"].iter().any(|word| line.contains(word))
                && let Some(socket) =
                    paths_in(line, folder).into_iter().find(|one| sockets.contains(one))
            {
                return Some(Self::Socket(socket));
            }
            if let Some(blocked) = Self::at_a_path(near, folder, rules) {
                return Some(blocked);
            }
            vague = vague.or_else(|| Self::without_a_path(line, near, rules));
        }
        vague
    }

    /// Judges the last of the lines `near`.
    fn at_a_path(near: &[&str], folder: &Path, rules: &SandboxRules) -> Option<Self> {
        let line = near.last()?;
        let refusal = REFUSAL.captures(line)?;
        let named = paths_in(line, folder);
        if let Some(path) = named.iter().find(|path| rules.access(path) == Access::Hidden) {
            return path.exists().then(|| Self::Read(path.clone()));
        }
        if refusal.name("missing").is_some() {
            return None;
        }
        // A message starts with its program's name, so the path is the last one.
        let path = match named.last() {
            Some(path) => path.clone(),
            None if refusal.name("certain").is_some() => {
                near.iter().rev().find_map(|one| paths_in(one, folder).pop())?
            }
            None => return None,
        };
        if rules.access(&path) == Access::Write || !user_may_write(&path) {
            return None;
        }
        Some(if rules.protects(&path) { Self::Protected(path) } else { Self::Write(path) })
    }

    fn without_a_path(line: &str, near: &[&str], rules: &SandboxRules) -> Option<Self> {
        if line.contains("\"no new privileges\"") {
            return Some(Self::Privileges);
        }
        if line.contains("gpg failed to sign") && !rules.is_open() {
            return Some(Self::Signing);
        }
        let refusal = REFUSAL.captures(line).filter(|found| found.name("missing").is_none());
        let is_refused_socket =
            refusal.is_some() && near.iter().any(|line| SOCKET_CALL.is_match(line));
        if !rules.network && (NO_NETWORK.is_match(line) || is_refused_socket) {
            return Some(Self::Network);
        }
        let is_certain = refusal.is_some_and(|found| found.name("certain").is_some());
        (is_certain && !rules.is_open()).then_some(Self::UnknownWrite)
    }

    /// Whether the command could do it outside the sandbox. Denied paths stay denied there.
    pub fn can_be_lifted(&self, mechanism: &Mechanism, rules: &SandboxRules) -> bool {
        let keeps_denials =
            rules.lifted().is_none_or(|rules| mechanism.shortfall(&rules).is_none());
        keeps_denials && !matches!(self, Self::Read(_))
    }

    /// For the end of the command's output. `code` is its exit code.
    pub fn note_for_model(&self, code: i32) -> String {
        let is_in_the_tree = |path: &Path| path.iter().all(|part| part != ".git");
        let advice = if matches!(self, Self::Protected(path) if is_in_the_tree(path)) {
            "If git was updating it, the working tree is half changed: see `git status`, and commit nothing until \
             that is mended. Tell the user, and do not try another way around it"
        } else if !self.has_spoilt(code) && !matches!(self, Self::Read(_)) {
            "If it is needed, run that part alone, and the user is asked"
        } else {
            "Do not try another way around it; tell the user if it is needed"
        };
        format!("Codexa's sandbox stopped {}. {advice}.", self.what())
    }

    /// The folder that would have to be a writable root.
    pub fn root_needed(&self) -> Option<&Path> {
        let Self::Write(path) = self else { return None };
        path.ancestors().find(|folder| folder.is_dir())
    }

    /// Completes "the sandbox stopped".
    pub fn what(&self) -> String {
        match self {
            Self::Write(path) => format!("a write to {}", path.display()),
            Self::UnknownWrite => "a write outside the writable folders".to_owned(),
            Self::Protected(path) => format!("a write to the protected path {}", path.display()),
            Self::Read(path) => format!("a read of {}", path.display()),
            Self::Socket(path) => format!("a connection to the socket {}", path.display()),
            Self::Network => "a use of the network".to_owned(),
            Self::Privileges => "a command from gaining privileges".to_owned(),
            Self::Signing => "gpg from signing".to_owned(),
        }
    }

    pub fn how_to_allow(&self) -> String {
        match (self, self.root_needed()) {
            (Self::Read(_), _) => "take it out of codexa.deny_read to allow that".to_owned(),
            (Self::Network, _) => {
                "`/permissions network on` or `-c network_access=true` allows it".to_owned()
            }
            (Self::Signing, _) => "run `gpgconf --launch gpg-agent` first".to_owned(),
            (_, Some(root)) => format!(
                "`/permissions writable-roots add {0}` or `--add-dir {0}` allows it",
                root.display()
            ),
            _ => "run the command yourself, or allow it with `--sandbox danger-full-access`"
                .to_owned(),
        }
    }
}

fn paths_in(line: &str, folder: &Path) -> Vec<PathBuf> {
    names_in(line).iter().filter_map(|name| resolve_links(&folder.join(name))).collect()
}

/// The words of an error that may be paths: quoted, with a slash, or just ahead of the cause.
fn names_in(line: &str) -> Vec<&str> {
    let cause = REFUSAL.find(line).map_or(0, |found| found.start());
    let name = |found: regex::Captures<'_>| {
        if let Some(quoted) = found.name("quoted") {
            return Some(quoted.range());
        }
        let bare = found.name("bare")?;
        let leads_cause = found.name("colon").is_some_and(|colon| colon.end() + 1 == cause);
        let is_label = bare.as_str().ends_with("Error") || SOCKET_CALL.is_match(bare.as_str());
        (bare.as_str().contains('/') || (leads_cause && !is_label)).then(|| bare.range())
    };
    NAME.captures_iter(line).filter_map(name).map(|at| line[at].trim_end_matches('.')).collect()
}

/// Otherwise the error would come without the sandbox too.
fn user_may_write(path: &Path) -> bool {
    let Some(existing) = path.ancestors().find(|one| one.exists()) else { return false };
    #[cfg(unix)]
    let is_writable = rustix::fs::access(existing, rustix::fs::Access::WRITE_OK).is_ok();
    #[cfg(not(unix))]
    let is_writable = existing.metadata().is_ok_and(|found| !found.permissions().readonly());
    is_writable && !["/proc", "/sys", "/dev"].iter().any(|system| path.starts_with(system))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_error_counts_only_where_the_rules_explain_it() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let workspace = top.join("w");
        std::fs::create_dir_all(workspace.join(".git")).unwrap();
        std::fs::write(workspace.join(".env"), "").unwrap();
        std::os::unix::fs::symlink(&top, workspace.join("up")).unwrap();
        let rules = SandboxRules {
            writable: vec![workspace.clone()],
            protected: vec![workspace.join(".git/config")],
            hidden: vec![workspace.join(".env")],
            ..SandboxRules::default()
        };
        let outside = |name: &str| Some(Blocked::Write(top.join(name)));
        for (output, expected) in [
            ("touch: cannot touch 'TOP/a b': Read-only file system", outside("a b")),
            ("mkdir: cannot create directory ‘TOP/a’: Permission denied", outside("a")),
            ("/bin/bash: line 1: up/a: Read-only file system", outside("a")),
            ("OSError: [Errno 30] Read-only file system: '../a'", outside("a")),
            (
                "error: failed to create `TOP/a`\n\nCaused by:\n  Read-only file system (os error 30)",
                outside("a"),
            ),
            ("Error: EROFS: read-only file system, mkdir 'TOP/a'", outside("a")),
            (
                "error: could not write config file .git/config: Device or resource busy",
                Some(Blocked::Protected(workspace.join(".git/config"))),
            ),
            ("cat: .env: Permission denied", Some(Blocked::Read(workspace.join(".env")))),
            ("curl: (6) Could not resolve host: example.invalid", Some(Blocked::Network)),
            (
                "    s.bind(address)\nPermissionError: [Errno 13] Permission denied",
                Some(Blocked::Network),
            ),
            (
                "error: .env: can only add regular files",
                Some(Blocked::Read(workspace.join(".env"))),
            ),
            ("error: gpg failed to sign the data", Some(Blocked::Signing)),
            ("Read-only file system", Some(Blocked::UnknownWrite)),
            ("sh: 1: ./build.sh: Permission denied", None),
            ("cat: TOP/absent: No such file or directory", None),
            ("git@example.invalid: Permission denied (publickey).", None),
        ] {
            let output = output.replace("TOP", top.to_str().unwrap());
            assert_eq!(Blocked::find(&output, &workspace, &rules), expected, "{output}");
        }
    }
}
