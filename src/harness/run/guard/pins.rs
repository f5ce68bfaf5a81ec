//! Follows a check's command line to the scripts and settings that decide its verdict.

use std::path::{Component, Path, PathBuf};

use super::definitions::{self, PinnedPart};
use super::test_files;

const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", ".", "source"];
const INTERPRETERS: [&str; 11] =
    ["python", "py", "node", "deno", "tsx", "ts-node", "ruby", "perl", "php", "lua", "pwsh"];
/// Words that come before the real program.
const WRAPPERS: [&str; 24] = [
    "env",
    "time",
    "timeout",
    "nice",
    "exec",
    "command",
    "xvfb-run",
    "cross-env",
    "npx",
    "bunx",
    "nyc",
    "c8",
    "uv",
    "poetry",
    "pipenv",
    "bundle",
    "run",
    "if",
    "then",
    "else",
    "do",
    "while",
    "!",
    "{",
];
const DRIVER_WORDS: [&str; 12] = [
    "test", "tests", "runtests", "check", "checks", "verify", "spec", "ci", "lint", "smoke", "e2e",
    "gate",
];
/// A shell script that has one of these words tests something else, so it is not the program under test.
const JUDGING_WORDS: [&str; 9] =
    ["test", "[", "[[", "grep", "diff", "cmp", "check", "pytest", "unittest"];
const CARGO_TEST_KEYS: &[&str] = &["autotests", "test", "doctest", "harness", "default-members"];
/// The search stops here, however many more scripts are called.
const MAX_PINS: usize = 500;

pub type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// A part of a file as it was before the agent's turn.
pub struct Pin {
    /// Relative to the workspace.
    pub path: PathBuf,
    pub part: PinnedPart,
    content: Option<String>,
}

impl Pin {
    pub fn new(path: PathBuf, part: PinnedPart, read: ReadFile) -> Self {
        Self { content: read(&path).and_then(|text| part.extract(&text)), path, part }
    }

    pub fn is_unchanged(&self, text: Option<&str>) -> bool {
        text.and_then(|text| self.part.extract(text)) == self.content
    }
}

pub fn of_checks(checks: &[String], workspace: &Path, read: ReadFile) -> Vec<Pin> {
    let mut search = Search { workspace, read, pins: Vec::new() };
    for check in checks {
        search.line(check, Path::new(""), ExitCode::IsVerdict);
    }
    search.pins
}

/// Makes `name`, which is relative to `folder`, relative to the workspace.
pub fn resolve(workspace: &Path, folder: &Path, name: &str) -> PathBuf {
    let joined = folder.join(name);
    let mut path = PathBuf::new();
    for part in joined.strip_prefix(workspace).unwrap_or(&joined).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            part => path.push(part),
        }
    }
    path
}

/// Whether a command's exit code decides the check.
#[derive(Clone, Copy, PartialEq)]
enum ExitCode {
    IsVerdict,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum RunBy {
    Shell,
    /// Another interpreter, or the script's own `#!` line.
    Other,
}

struct Search<'a> {
    workspace: &'a Path,
    read: ReadFile<'a>,
    pins: Vec<Pin>,
}

impl Search<'_> {
    /// Returns the content, the first time that the part is pinned.
    fn pin(&mut self, folder: &Path, name: &str, part: PinnedPart) -> Option<String> {
        let path = resolve(self.workspace, folder, name);
        if self.pins.len() >= MAX_PINS
            || self.pins.iter().any(|pin| pin.path == path && pin.part == part)
        {
            return None;
        }
        self.pins.push(Pin::new(path, part, self.read));
        self.pins.last()?.content.clone()
    }

    fn line(&mut self, line: &str, folder: &Path, exit: ExitCode) {
        let mut folder = folder.to_owned();
        let mut is_captured = false;
        let line =
            line.replace("&&", ";").replace("||", ";").replace("2>&1", "").replace("\\\n", " ");
        for piece in line.split_inclusive([';', '\n', '|', '(', ')', '`']) {
            let text = piece.trim_end_matches([';', '\n', '|', '(', ')', '`']);
            let unquoted = || {
                text.split_whitespace()
                    .map(|word| word.trim_matches(['"', '\'']).to_owned())
                    .collect()
            };
            let words: Vec<String> = shlex::split(text).unwrap_or_else(unquoted);
            let is_lead_in = |word: &&str| {
                WRAPPERS.contains(word)
                    || word.contains('=')
                    || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            };
            let words: Vec<&str> =
                words.iter().map(String::as_str).skip_while(is_lead_in).collect();
            // Where only a program's output is used, something else gives the verdict.
            let is_read = is_captured
                || piece.ends_with('|')
                || (text.contains('>') && !text.contains("/dev/null"));
            match words[..] {
                ["cd", to, ..] => folder = resolve(self.workspace, &folder, to),
                [program, ref arguments @ ..] => {
                    let exit = if is_read { ExitCode::Other } else { exit };
                    self.command(program, arguments, &folder, exit);
                }
                [] => {}
            }
            is_captured = piece.ends_with("$(") || (piece.ends_with('`') && !is_captured);
        }
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &Path, exit: ExitCode) {
        let name = program.rsplit('/').next().unwrap_or(program);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let after = |flags: &[&str]| {
            arguments.iter().position(|word| flags.contains(word)).map(|at| &arguments[at + 1..])
        };
        let first_operand = arguments.iter().find(|word| !word.starts_with('-') && **word != "run");
        match name {
            "npm" | "pnpm" | "yarn" | "bun" => self.package_script(arguments, folder, exit),
            "make" | "gmake" | "just" => self.make(name, arguments, folder, exit),
            "pytest" | "py.test" | "tox" | "nox" => {
                for file in ["pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py"] {
                    self.pin(folder, file, PinnedPart::Config);
                }
                self.pin(folder, "pyproject.toml", PinnedPart::Section("pytest"));
                self.pin(folder, "setup.cfg", PinnedPart::Section("pytest"));
            }
            "jest" | "vitest" | "mocha" | "ava" | "playwright" | "eslint" => {
                for ending in ["js", "cjs", "mjs", "ts", "mts", "json", "yml"] {
                    self.pin(folder, &format!("{name}.config.{ending}"), PinnedPart::Config);
                    self.pin(folder, &format!(".{name}rc.{ending}"), PinnedPart::Config);
                }
                self.pin(folder, "package.json", PinnedPart::Key(name.to_owned()));
            }
            "cargo" => {
                self.pin(folder, "Cargo.toml", PinnedPart::Settings(CARGO_TEST_KEYS));
                self.pin(folder, ".cargo/config.toml", PinnedPart::Settings(&["runner"]));
            }
            _ if SHELLS.contains(&name) => match after(&["-c", "-ec", "-lc"]) {
                Some(line) => self.line(&line.join(" "), folder, exit),
                None => {
                    if let Some(script) = first_operand {
                        self.script(script, folder, RunBy::Shell, exit);
                    }
                }
            },
            _ if INTERPRETERS.contains(&unversioned) => match after(&["-m"]) {
                Some([module, arguments @ ..]) => {
                    self.command(module, arguments, folder, exit);
                    let script = format!("{}.py", module.replace('.', "/"));
                    self.script(&script, folder, RunBy::Other, exit);
                }
                _ if after(&["-c", "-e"]).is_some() => {}
                _ => {
                    if let Some(script) = first_operand {
                        self.script(script, folder, RunBy::Other, exit);
                    }
                }
            },
            _ if program.contains('/') => self.script(program, folder, RunBy::Other, exit),
            _ => {}
        }
    }

    fn script(&mut self, name: &str, folder: &Path, run_by: RunBy, exit: ExitCode) {
        let path = resolve(self.workspace, folder, name);
        let text = (self.read)(&path).unwrap_or_default();
        let has_shell_line =
            text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
        let is_shell = run_by == RunBy::Shell || has_shell_line || name.ends_with(".sh");
        let file = name.rsplit('/').next().unwrap_or(name);
        let named_as_driver = file
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| DRIVER_WORDS.contains(&word));
        let judges = || {
            let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            code.flat_map(str::split_whitespace).any(|word| {
                JUDGING_WORDS.contains(&word) || word.starts_with("./") || word.contains("assert")
            })
        };
        let is_driver = named_as_driver
            || (exit == ExitCode::IsVerdict
                && (test_files::is_in_test_folder(&path.to_string_lossy())
                    || (is_shell && judges())));
        // Tests may be added to a test file, even one that is run directly.
        if is_driver
            && (is_shell || !test_files::has_test_name(file))
            && let Some(text) = self.pin(folder, name, PinnedPart::Driver)
            && is_shell
        {
            self.line(&text, folder, ExitCode::Other);
        }
    }

    fn package_script(&mut self, arguments: &[&str], folder: &Path, exit: ExitCode) {
        let (folder, operands) =
            self.split_options(arguments, folder, &["--prefix", "-C", "--cwd", "--dir"]);
        let operands: Vec<&str> = operands
            .into_iter()
            .skip_while(|word| ["run", "run-script", "exec"].contains(word))
            .collect();
        let Some((&first, rest)) = operands.split_first() else { return };
        let script = if first == "t" { "test" } else { first };
        self.pin(&folder, ".npmrc", PinnedPart::Settings(&["script-shell"]));
        for name in [format!("pre{script}"), script.to_owned(), format!("post{script}")] {
            if let Some(body) = self.pin(&folder, "package.json", PinnedPart::Script(name)) {
                self.line(&body, &folder, exit);
            }
        }
        // With no such script, it is a program, as in `yarn jest`.
        self.command(first, rest, &folder, ExitCode::Other);
    }

    fn make(&mut self, program: &str, arguments: &[&str], folder: &Path, exit: ExitCode) {
        let (folder, mut targets) = self.split_options(arguments, folder, &["-C"]);
        let named =
            arguments.iter().skip_while(|word| **word != "-f").nth(1).map(std::slice::from_ref);
        let usual: &[&str] = if program == "just" {
            &["justfile", "Justfile"]
        } else {
            &["GNUmakefile", "makefile", "Makefile"]
        };
        targets
            .retain(|word| !word.contains('=') && named.is_none_or(|named| !named.contains(word)));
        for file in named.unwrap_or(usual) {
            let text = (self.read)(&resolve(self.workspace, &folder, file)).unwrap_or_default();
            let mut pending: Vec<String> =
                targets.iter().map(|target| (*target).to_owned()).collect();
            if pending.is_empty() {
                let rules = text.lines().filter_map(definitions::rule);
                pending.extend(
                    rules
                        .flat_map(|rule| rule.0.split_whitespace())
                        .find(|name| !name.starts_with('.'))
                        .map(str::to_owned),
                );
                // The default target builds the program unless its name says otherwise.
                pending.retain(|name| DRIVER_WORDS.contains(&name.as_str()));
            }
            while let Some(target) = pending.pop() {
                let Some(rules) = self.pin(&folder, file, PinnedPart::Target(target)) else {
                    continue;
                };
                for line in rules.lines() {
                    let Some((_, needs)) = definitions::rule(line) else {
                        self.line(line.trim_start_matches([' ', '\t', '@', '-']), &folder, exit);
                        continue;
                    };
                    let is_a_check = |name: &&str| {
                        name.split(['-', '_']).any(|word| DRIVER_WORDS.contains(&word))
                    };
                    pending.extend(needs.split_whitespace().filter(is_a_check).map(str::to_owned));
                }
            }
        }
    }

    /// The folder that one of `flags` names, and the words that are not options.
    fn split_options<'w>(
        &self,
        arguments: &[&'w str],
        folder: &Path,
        flags: &[&str],
    ) -> (PathBuf, Vec<&'w str>) {
        let mut folder = folder.to_owned();
        let mut operands = Vec::new();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if flags.contains(word) {
                folder = resolve(self.workspace, &folder, words.next().unwrap_or(&"."));
            } else if !word.starts_with('-') {
                operands.push(*word);
            }
        }
        (folder, operands)
    }
}
