//! Errors that name a cause and a next step, and the outcomes that set the exit code.

mod code;

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::code::Code;

pub type Result<T> = std::result::Result<T, Error>;

pub const EXIT_BROKEN_PIPE: u8 = 141;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Complete,
    Unverified,
    Failed,
    Unavailable,
    ChecksFailed,
    NeedsReview,
    RateLimited,
    TimedOut,
    Cancelled,
    Running,
    Crashed,
}

impl Outcome {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Complete | Self::Unverified | Self::Running => 0,
            Self::Failed | Self::Crashed => 1,
            Self::Unavailable => 3,
            Self::ChecksFailed => 4,
            Self::NeedsReview => 5,
            Self::RateLimited => 6,
            Self::TimedOut => 124,
            Self::Cancelled => 130,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    #[default]
    Failed,
    /// Bad usage, config or input.
    Usage,
    /// The agent is missing, signed out, too old, or cannot enforce the mode.
    Unavailable,
    /// The protocol said so. With `Outage`, the only kinds that start a failover.
    RateLimited,
    /// The model's service is down, overloaded or unreachable.
    Outage,
    TimedOut,
    Cancelled,
    /// Whoever read our output has gone.
    BrokenPipe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    #[serde(skip)]
    pub kind: ErrorKind,
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, code: Code, message: impl Into<String>) -> Self {
        Self { kind, code, message: message.into(), hint: None }
    }

    pub fn failed(code: Code, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, code, message)
    }

    pub fn usage(code: Code, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, code, message)
    }

    pub fn unavailable(code: Code, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, code, message)
    }

    pub fn newer_format(path: &Path) -> Self {
        let message = format!("{} was written by a newer Codexa", path.display());
        Self::failed(Code::NewerFormat, message).hint("run `codexa update`")
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, Code::Cancelled, "interrupted")
    }

    /// A model service's refusal, classed by its HTTP status. `login` is the command that signs in.
    pub fn of_http_status(status: u16, message: impl Into<String>, login: &str) -> Self {
        match status {
            401 | 403 => Self::unavailable(Code::SignedOut, message).hint(login),
            429 => Self::new(ErrorKind::RateLimited, Code::RateLimited, message).hint(
                "wait for the limit to reset, or name another agent with --fallback or /provider",
            ),
            402 => Self::out_of_credit(message),
            408 | 500.. => Self::new(ErrorKind::Outage, Code::Outage, message)
                .hint("try again, or name another agent with --fallback or /provider"),
            _ => Self::failed(Code::ModelError, message)
                .hint("check the model's name and settings, then try again"),
        }
    }

    /// The account cannot pay. Another provider may take over, as after a rate limit, but waiting is no use.
    pub fn out_of_credit(cause: impl Into<String>) -> Self {
        let message = format!("the account is out of credit: {}", cause.into());
        Self::new(ErrorKind::RateLimited, Code::OutOfCredit, message).hint(
            "check the account's billing, or name another provider with --fallback or /provider",
        )
    }

    /// One of the user's hooks refused the prompt, so the model never saw it.
    pub fn prompt_blocked(reason: &str) -> Self {
        Self::failed(Code::PromptBlocked, format!("a hook blocked the prompt: {}", reason.trim()))
            .hint("reword the prompt, or change the hook in the agent's settings")
    }

    /// `action` completes "cannot ...", as in `read` or `write`.
    pub fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind as Io;
        let hint = match cause.kind() {
            Io::StorageFull | Io::QuotaExceeded => "free some disk space, then try again",
            Io::PermissionDenied | Io::ReadOnlyFilesystem => {
                "check the permissions of that path, or the sandbox around Codexa"
            }
            _ => "check that path, then try again",
        };
        Self::failed(Code::Io, format!("cannot {action} {}: {cause}", path.display())).hint(hint)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds what to do once this error's own hint has been followed.
    #[must_use]
    pub fn then_hint(self, next: &str) -> Self {
        let hint = format!("{}; {next}", self.hint.as_deref().unwrap_or("fix the error above"));
        self.hint(hint)
    }

    /// The same error, blamed on the user's input.
    #[must_use]
    pub fn into_usage(mut self) -> Self {
        self.kind = ErrorKind::Usage;
        self
    }

    pub fn allows_failover(&self) -> bool {
        matches!(self.kind, ErrorKind::RateLimited | ErrorKind::Outage)
    }

    /// Whether work was told to stop, as opposed to going wrong.
    pub fn is_stop(&self) -> bool {
        matches!(self.kind, ErrorKind::Cancelled | ErrorKind::TimedOut | ErrorKind::BrokenPipe)
    }

    pub fn outcome(&self) -> Outcome {
        match self.kind {
            ErrorKind::Failed | ErrorKind::Usage | ErrorKind::Outage => Outcome::Failed,
            ErrorKind::Unavailable => Outcome::Unavailable,
            ErrorKind::RateLimited => Outcome::RateLimited,
            ErrorKind::TimedOut => Outcome::TimedOut,
            ErrorKind::Cancelled | ErrorKind::BrokenPipe => Outcome::Cancelled,
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self.kind {
            ErrorKind::Usage => 2,
            ErrorKind::BrokenPipe => EXIT_BROKEN_PIPE,
            _ => self.outcome().exit_code(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, " ({hint})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

pub trait IoContext<T> {
    /// Names the action and the path in an I/O error.
    fn at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for std::io::Result<T> {
    fn at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }
}
