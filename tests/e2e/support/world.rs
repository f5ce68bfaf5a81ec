//! A throwaway home, data folder and workspace, with every agent pointed at the scripted model.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::command::Cmd;
use super::model::Model;
use super::processes::{self, MARKER, Process};
use super::{PATIENCE, Signal, comes_true};

const REAL_AGENTS: [&str; 4] = ["codex", "claude", "vibe", "vibe-acp"];
const OTHER_AGENTS: [&str; 6] = ["agy", "copilot", "gemini", "kimi", "opencode", "qwen"];

/// Dropping it kills whatever still runs in it and deletes it, unless `CODEXA_TEST_KEEP` is set.
///
/// Paths given to its methods are relative to the workspace; an absolute one stands as it is.
pub struct World {
    pub model: Model,
    /// Holds all of the others. It is outside any git repository and any agent's sandbox.
    pub root: PathBuf,
    pub home: PathBuf,
    /// `CODEXA_DATA_DIR`.
    pub data: PathBuf,
    /// A git repository on `main`, with `README.md` committed.
    pub workspace: PathBuf,
    /// What `codexa` starts.
    pub(super) program: PathBuf,
    env: BTreeMap<OsString, OsString>,
    _folder: TempDir,
}

impl World {
    /// No agent is on PATH, which leaves the local provider and what `install` adds.
    pub fn new() -> Self {
        // Codex will not set up its sandbox in a home under the system's temporary folder.
        let keep = std::env::var_os("CODEXA_TEST_KEEP").is_some();
        let folder = tempfile::Builder::new()
            .prefix("codexa-test.")
            .disable_cleanup(keep)
            .tempdir_in("/var/tmp")
            .unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "work", "bin", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let workspace = root.join("work");
        let home = root.join("home");
        let data = root.join("data");
        let model = Model::start(&workspace);
        let mut world = Self {
            model,
            root,
            home,
            data,
            workspace,
            program: Self::binary(),
            env: BTreeMap::new(),
            _folder: folder,
        };
        symlink(Self::binary(), world.root.join("bin/codexa")).unwrap();
        world.set_up_environment();
        world.set_up_agents();
        world.write(
            world.home.join(".gitconfig"),
            "[user]\nname = Test\nemail = test@example.invalid\n",
        );
        world.write("README.md", "# scratch\n");
        world
            .sh("git init -q -b main --template= && git add . && git commit -qm init")
            .run()
            .success();
        world
    }

    /// The real `codex`, `claude`, `vibe` and `vibe-acp` are on PATH too. Mark the test
    /// `#[ignore = "needs the real agents; run tests/run"]`.
    #[track_caller]
    pub fn with_agents() -> Self {
        let world = Self::new();
        for name in REAL_AGENTS {
            world.link_agent(name, name);
        }
        let node = which::which("node").expect("Codex's launcher needs Node.js on PATH");
        symlink(node, world.root.join("bin/node")).unwrap();
        world
    }

    /// Puts the program that `install-agents` calls `installed` on PATH, as `name`.
    #[track_caller]
    pub(super) fn link_agent(&self, installed: &str, name: &str) {
        let usual = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/agents/bin");
        let folder = std::env::var_os("CODEXA_TEST_AGENTS").map_or(usual, PathBuf::from);
        let program = std::path::absolute(folder.join(installed)).unwrap();
        assert!(
            program.exists(),
            "{} is missing: use tests/run, or set CODEXA_TEST_AGENTS",
            program.display()
        );
        let link = self.root.join("bin").join(name);
        if link.is_symlink() {
            fs::remove_file(&link).unwrap();
        }
        symlink(program, link).unwrap();
    }

    /// Where `install-runners` puts them.
    pub fn runners() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/runners")
    }

    /// The real pytest, Jest, Vitest, Node.js and Cargo are on PATH too. Mark the test
    /// `#[ignore = "needs the real test runners; run tests/run"]`.
    #[track_caller]
    pub fn with_runners(mut self) -> Self {
        let runners = Self::runners();
        assert!(runners.join("stamp").exists(), "{} is missing: run tests/run", runners.display());
        let node = which::which("node").expect("Jest needs Node.js on PATH");
        let folders = [
            runners.join("python/bin"),
            runners.join("node_modules/.bin"),
            Path::new(env!("CARGO")).parent().unwrap().to_owned(),
        ];
        let usual = std::env::split_paths(&self.env[OsStr::new("PATH")]);
        let last = self.without_agents(node.parent().unwrap(), usize::MAX);
        let path = std::env::join_paths(folders.into_iter().chain(usual).chain([last])).unwrap();
        self.set_env("PATH", path);
        self.set_env("npm_config_update_notifier", "false");
        self
    }

    /// Makes the workspace a plain folder.
    pub fn without_git(self) -> Self {
        fs::remove_dir_all(self.path(".git")).unwrap();
        self
    }

    /// The program under test: the one that Cargo built, or `CODEXA_TEST_BINARY`.
    pub fn binary() -> PathBuf {
        std::path::absolute(
            std::env::var_os("CODEXA_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_codexa").into()),
        )
        .unwrap()
    }

    pub fn codexa(&self, args: &[&str]) -> Cmd {
        self.command(&self.program, args)
    }

    /// A line for `sh -c`, for pipes and redirections. `codexa` is on its PATH.
    pub fn sh(&self, line: &str) -> Cmd {
        self.command("/bin/sh", &["-c", line])
    }

    pub fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Cmd {
        Cmd::new(program.as_ref(), self.env.clone(), self.workspace.clone()).args(args)
    }

    /// Runs git in the workspace, and returns its stdout.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.command("git", args).run().success().stdout
    }

    /// For every later command; `Cmd::env` is for one.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().into());
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.workspace.join(path)
    }

    /// Writes a file and the folders above it.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn append(&self, path: impl AsRef<Path>, text: &str) {
        self.write(&path, self.read(&path) + text);
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Codexa's own `config.toml`, which does not exist at first.
    pub fn codexa_config(&self) -> PathBuf {
        let platform = if cfg!(target_os = "macos") {
            "Library/Application Support/Codexa"
        } else {
            ".config/codexa"
        };
        self.home.join(platform).join("config.toml")
    }

    /// The workspace's folder under `data`, with its `providers.json` and `sessions`.
    pub fn workspace_data(&self) -> PathBuf {
        let hash = Sha256::digest(self.workspace.as_os_str().as_encoded_bytes());
        self.data
            .join("workspaces")
            .join(hash[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }

    /// Tells the local provider the model's context length, so that long conversations are cut to fit.
    pub fn limit_local_context(&self, tokens: u32) {
        let saved = serde_json::json!({"providers": {"local": {"models": {"scripted": {"contextLength": tokens}}}}});
        self.write(self.workspace_data().join("providers.json"), saved.to_string());
    }

    /// Has the local provider take each line of `inputs` as a shell would, with no checkpoints: the quick way to much history.
    #[track_caller]
    pub fn converse(&self, inputs: &str) {
        let shell =
            self.codexa(&["--script", "--provider", "local", "-c", "codexa.checkpoints=false"]);
        shell.stdin(inputs).deadline(20 * PATIENCE).run().success();
        self.model.forget_requests();
    }

    /// Codex's `config.toml`, which points it at the model and ends inside a table.
    pub fn codex_config(&self) -> PathBuf {
        self.home.join(".codex/config.toml")
    }

    /// Puts a program first on PATH, in place of any other of that name, and returns its path.
    /// A script with no `#!` line is for `sh`.
    #[track_caller]
    pub fn install(&self, name: &str, script: &str) -> PathBuf {
        let path = self.root.join("bin").join(name);
        let interpreter = if script.starts_with("#!") { "" } else { "#!/bin/sh\n" };
        // A child writes it: were it open here during another test's fork, it would be "busy" to run.
        let write =
            self.sh(r#"rm -f "$0" && cat > "$0" && chmod +x "$0""#).args(&[path.to_str().unwrap()]);
        write.stdin(format!("{interpreter}{script}\n")).run().success();
        path
    }

    /// What runs in this world now, however it was started or detached.
    pub fn processes(&self) -> Vec<Process> {
        processes::under(&self.root)
    }

    /// Whether a process here has exactly this command line.
    pub fn is_running(&self, command: &str) -> bool {
        self.processes().iter().any(|process| process.command.trim_end() == command)
    }

    #[track_caller]
    pub fn wait_until_running(&self, command: &str) {
        let started = comes_true(PATIENCE, || self.is_running(command));
        assert!(started, "{command:?} never started: {:#?}", self.processes());
    }

    /// Waits until no process here has `text` in its command line; `""` means none at all.
    #[track_caller]
    pub fn wait_until_gone(&self, text: &str) {
        let gone = comes_true(PATIENCE, || {
            !self.processes().iter().any(|process| process.command.contains(text))
        });
        assert!(gone, "{text:?} is still running: {:#?}", self.processes());
    }

    fn set_up_environment(&mut self) {
        let url = self.model.url();
        for (name, value) in [
            ("LANG", "C.UTF-8"),
            ("TERM", "xterm-256color"),
            ("SHELL", "/bin/bash"),
            ("CODEXA_LOCAL_BASE_URL", &format!("{url}/v1")),
            ("CODEXA_LOCAL_MODEL", "scripted"),
            ("ANTHROPIC_BASE_URL", &url),
            ("ANTHROPIC_API_KEY", "scripted"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("SCRIPTED_KEY", "scripted"),
            ("VIBE_API_RETRY_MAX_ELAPSED_TIME", "1"),
            // The model refuses both jobs, so nothing that a test starts reaches a real service.
            ("npm_config_registry", &format!("{url}/registry/")),
            ("HTTPS_PROXY", &url),
            ("NO_PROXY", "127.0.0.1,localhost"),
        ] {
            self.set_env(name, value);
        }
        self.set_env(MARKER, self.root.clone());
        self.set_env("HOME", self.home.clone());
        self.set_env("CODEXA_DATA_DIR", self.data.clone());
        self.set_env("TMPDIR", self.root.join("tmp"));

        let git = which::which("git").expect("the tests need git on PATH");
        let mut system = vec![git.parent().unwrap(), Path::new("/usr/bin"), Path::new("/bin")];
        system.dedup();
        let folders =
            system.iter().enumerate().map(|(index, folder)| self.without_agents(folder, index));
        self.set_env(
            "PATH",
            std::env::join_paths([self.root.join("bin")].into_iter().chain(folders)).unwrap(),
        );
    }

    /// `folder`, or links to its other programs if this machine has an agent there.
    fn without_agents(&self, folder: &Path, index: usize) -> PathBuf {
        let agents = || REAL_AGENTS.iter().chain(&OTHER_AGENTS);
        if !agents().any(|name| folder.join(name).exists()) {
            return folder.into();
        }
        let links = self.root.join(format!("system{index}"));
        fs::create_dir(&links).unwrap();
        for entry in fs::read_dir(folder)
            .unwrap()
            .flatten()
            .filter(|entry| !agents().any(|name| entry.file_name() == *name))
        {
            symlink(entry.path(), links.join(entry.file_name())).unwrap();
        }
        links
    }

    fn set_up_agents(&self) {
        let configure = |path, template: &str| {
            self.write(path, template.replace("MODEL_URL", &self.model.url()))
        };
        configure(self.codex_config(), include_str!("codex.toml"));
        configure(self.home.join(".vibe/config.toml"), include_str!("vibe.toml"));
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // Repeated, because a process can start another just before it dies.
        comes_true(Duration::from_secs(10), || {
            let left = self.processes();
            left.iter().for_each(|process| process.signal(Signal::KILL));
            left.is_empty()
        });
    }
}
