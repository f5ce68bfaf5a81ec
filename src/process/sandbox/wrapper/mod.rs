//! Puts each of an agent's commands in the sandbox, and leaves the agent, its hooks and its MCP servers outside.
//!
//! The agent is told to start commands through a link to our own program. That link lies in a private folder, with
//! the current rules and a socket on which the wrapper reports what the sandbox stopped.

mod relay;
mod run;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};

pub(super) use self::run::run_if_asked;
use super::private::FOLDER_PREFIX;
use super::{Blocked, Caller, Mechanism, SandboxRules};
use crate::error::{Code, Error, IoContext, Result};

const ORDERS_FILE: &str = "orders.json";
const SOCKET_FILE: &str = "reports";
const MAX_REPORT: u64 = 1 << 20;

#[derive(PartialEq, Serialize, Deserialize)]
struct Orders {
    caller: Caller,
    mechanism: Mechanism,
    rules: SandboxRules,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub command: String,
    pub blocked: Blocked,
    /// Whether the wrapper would run it again outside the sandbox.
    pub can_retry: bool,
}

pub struct Wrapper {
    folder: TempDir,
    link: PathBuf,
    listener: Arc<UnixListener>,
    orders: Orders,
}

impl Wrapper {
    pub fn install(caller: Caller, mechanism: &Mechanism, rules: &SandboxRules) -> Result<Self> {
        let folder = super::private_folder(rules)?;
        // Vibe picks its shell's dialect by the name.
        let link = folder.path().join(match &caller {
            Caller::Shell(shell) => shell.file_name().unwrap_or_default(),
            Caller::Claude { .. } => "prefix".as_ref(),
        });
        std::os::unix::fs::symlink(own_program()?, &link).at("create", &link)?;
        let socket = folder.path().join(SOCKET_FILE);
        let listener = Arc::new(UnixListener::bind(&socket).at("create", &socket)?);
        let orders =
            Orders { caller, mechanism: mechanism.clone(), rules: SandboxRules::default() };
        let mut wrapper = Self { folder, link, listener, orders };
        wrapper.set_rules(rules)?;
        Ok(wrapper)
    }

    /// What the agent is to run.
    pub fn path(&self) -> &Path {
        &self.link
    }

    /// For the commands that start from now on.
    pub fn set_rules(&mut self, rules: &SandboxRules) -> Result<()> {
        let mut rules = SandboxRules { shares_processes: true, ..rules.clone() };
        rules.protected.extend([self.folder.path().to_owned(), own_program()?]);
        let file = self.folder.path().join(ORDERS_FILE);
        if rules == self.orders.rules && file.exists() {
            return Ok(());
        }
        self.orders.rules = rules;
        let json = serde_json::to_vec(&self.orders).map_err(|cause| {
            Error::unavailable(Code::CannotEnforce, format!("cannot set the sandbox up: {cause}"))
                .hint("rename the folder or file whose name is not UTF-8")
        })?;
        crate::files::write_atomic(&file, &json)
    }

    /// Whether its files are still there. A system may clear old temporary files.
    pub fn is_intact(&self) -> bool {
        self.link.exists()
    }

    /// Answers each report, for ever, with whether the command is to run again outside the sandbox.
    pub fn serve<Answer, Ask>(&self, answer: Ask) -> impl Future<Output = ()> + use<Answer, Ask>
    where
        Answer: Future<Output = bool>,
        Ask: Fn(Report) -> Answer,
    {
        let listener = Arc::clone(&self.listener);
        async move {
            while let Ok((stream, _)) = listener.accept().await {
                let mut stream = BufReader::new(stream.take(MAX_REPORT));
                let Some(report) = read_report(&mut stream).await else { continue };
                let retries = tokio::select! {
                    retries = answer(report) => retries,
                    // The agent has given up on the command.
                    _ = stream.read_u8() => continue,
                };
                let _ = stream.get_mut().get_mut().write_u8(retries.into()).await;
            }
        }
    }
}

async fn read_report(stream: &mut BufReader<tokio::io::Take<UnixStream>>) -> Option<Report> {
    let mut line = String::new();
    stream.read_line(&mut line).await.ok()?;
    serde_json::from_str(&line).ok()
}

/// Remembered, because Linux names a program otherwise once an update has replaced it.
fn own_program() -> Result<PathBuf> {
    static PROGRAM: std::sync::OnceLock<Option<PathBuf>> = std::sync::OnceLock::new();
    let find = || {
        let path = std::env::current_exe().ok()?;
        let replaced = path.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
        replaced.map_or(path.as_path(), Path::new).canonicalize().ok()
    };
    PROGRAM.get_or_init(find).clone().ok_or_else(|| {
        Error::unavailable(Code::CannotEnforce, "Codexa's own program is gone")
            .hint("start Codexa again")
    })
}
