//! Follows a check's command line to the scripts, targets and settings that decide its verdict.

mod data;
mod make;
mod package;
mod runner;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use self::data::Data;
use super::file_names::{has_test_name, is_code, is_in_test_folder, is_named_as_check};

const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
const INTERPRETERS: [&str; 11] =
    ["python", "py", "node", "deno", "tsx", "ts-node", "ruby", "perl", "php", "lua", "pwsh"];
/// Words that come before the real program.
const WRAPPERS: [&str; 25] = [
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
    "coverage",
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
const RUNNERS: [&str; 5] = ["pytest", "py.test", "unittest", "jest", "mocha"];
/// These pass on what they read, and give no verdict of their own.
const PAGERS: [&str; 4] = ["tee", "tail", "head", "cat"];
/// A shell script that has one of these words tests something else, so it is not the program under test.
const JUDGING_WORDS: [&str; 9] =
    ["test", "[", "[[", "grep", "diff", "cmp", "check", "pytest", "unittest"];
/// A script in any language that has one of these compares results.
const VERDICT_SIGNS: [&str; 4] = ["FAIL ", "FAIL:", "import difflib", "import filecmp"];
const COMPARERS: [&str; 2] = ["diff", "cmp"];
/// The search stops here, however many more scripts are called.
const MAX_STEPS: usize = 500;

pub type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// Paths are relative to the workspace, and need not exist.
#[derive(Default)]
pub struct Reach {
    /// Scripts and settings that are wholly a part of the check.
    pub drivers: BTreeSet<PathBuf>,
    /// Other scripts that it runs: the product, with perhaps some assertions.
    pub scripts: BTreeSet<PathBuf>,
    pub data: Data,
    /// By their names in `package.json`.
    pub package_scripts: BTreeSet<String>,
    /// The scripts and targets that a check names itself. They give its verdict, even if they only build.
    pub named: BTreeSet<String>,
    pub makefiles: BTreeSet<PathBuf>,
    /// A file of such a name makes Make skip the target.
    pub targets: BTreeSet<PathBuf>,
    /// Every program and module that it starts, as written.
    pub programs: BTreeSet<String>,
    /// Whether a runner's summary should be in its output.
    pub prints_counts: bool,
    /// Whether tests write into a pipe.
    pub pipes_tests: bool,
}

impl Reach {
    pub fn of<'a>(
        checks: impl IntoIterator<Item = &'a String>,
        workspace: &Path,
        read: ReadFile,
    ) -> Self {
        let mut search = Search { workspace, read, found: Self::default(), seen: BTreeSet::new() };
        for check in checks {
            search.line(check, Path::new(""), Use { is_named_by_check: true, ..Use::default() });
        }
        search.found
    }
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

/// What becomes of a command's exit code and output.
#[derive(Clone, Copy, Default)]
struct Use {
    /// Something else gives the verdict.
    is_judged: bool,
    is_output_taken: bool,
    is_piped: bool,
    is_named_by_check: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum RunBy {
    Shell,
    /// The shell of the script that names it.
    Source,
    /// Another interpreter, or the script's own `#!` line.
    Other,
}

struct Search<'a> {
    workspace: &'a Path,
    read: ReadFile<'a>,
    found: Reach,
    /// Each file, with the script or target in it, that has been followed.
    seen: BTreeSet<(PathBuf, String)>,
}

impl Search<'_> {
    fn is_first_visit(&mut self, path: &Path, part: &str) -> bool {
        self.seen.len() < MAX_STEPS && self.seen.insert((path.to_owned(), part.to_owned()))
    }

    fn line(&mut self, line: &str, folder: &Path, outer: Use) {
        const ENDS: [char; 6] = [';', '\n', '|', '(', ')', '`'];
        self.compared_folders(line, folder);
        let mut folder = folder.to_owned();
        let mut is_captured = false;
        let line =
            line.replace("&&", ";").replace("||", ";").replace("2>&1", "").replace("\\\n", " ");
        let mut pieces = line.split_inclusive(ENDS).peekable();
        while let Some(piece) = pieces.next() {
            let text = piece.trim_end_matches(ENDS);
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
            let is_piped = piece.ends_with('|');
            let reader = pieces.peek().and_then(|next| next.split_whitespace().next());
            let is_read = is_captured
                || (is_piped && !reader.is_some_and(|reader| PAGERS.contains(&reader)))
                || (text.contains('>') && !text.contains("/dev/null"));
            let usage = Use {
                is_judged: outer.is_judged || is_read,
                is_output_taken: outer.is_output_taken
                    || is_read
                    || text.contains('>')
                    || (is_piped && reader == Some("head")),
                is_piped: outer.is_piped || is_piped,
                ..outer
            };
            match words[..] {
                ["cd", to, ..] => folder = resolve(self.workspace, &folder, to),
                [program, ref arguments @ ..] => self.command(program, arguments, &folder, usage),
                [] => {}
            }
            is_captured = piece.ends_with("$(") || (piece.ends_with('`') && !is_captured);
        }
    }

    /// A loop such as `for case in samples/*.in` that compares output has its cases in that folder.
    fn compared_folders(&mut self, line: &str, folder: &Path) {
        let words = || line.split(|c: char| c.is_whitespace() || "\"';|()".contains(c));
        if words().any(|word| COMPARERS.contains(&word)) {
            for (name, _) in words().filter_map(|word| word.split_once("/*")) {
                self.found.data.add_folder(&resolve(self.workspace, folder, name), line);
            }
        }
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &Path, usage: Use) {
        self.found.programs.insert(program.to_owned());
        let name = program.rsplit('/').next().unwrap_or(program);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let after = |flags: &[&str]| {
            arguments.iter().position(|word| flags.contains(word)).map(|at| &arguments[at + 1..])
        };
        let first_operand = arguments.iter().find(|word| !word.starts_with('-') && **word != "run");
        match name {
            "npm" | "pnpm" | "yarn" | "bun" => self.package_script(arguments, folder, usage),
            "make" | "gmake" | "just" => self.make(name, arguments, folder, usage),
            "cargo" | "go" if first_operand == Some(&"test") => {
                self.runner(arguments, folder, usage)
            }
            "node" if arguments.contains(&"--test") => self.runner(arguments, folder, usage),
            "vitest" => {
                let settings =
                    ["js", "mjs", "ts", "mts"].map(|ending| format!("vite.config.{ending}"));
                self.found.drivers.extend(settings.map(|file| folder.join(file)));
                self.runner(arguments, folder, usage);
            }
            _ if RUNNERS.contains(&name) => self.runner(arguments, folder, usage),
            "eslint" | "ruff" | "flake8" | "mypy" | "pylint" => self.settings(arguments, folder),
            // With two files, either may be the product's.
            _ if COMPARERS.contains(&name) && arguments.contains(&"-") => {
                if let Some(expected) = first_operand {
                    self.found.data.add_file(resolve(self.workspace, folder, expected));
                }
            }
            "." | "source" => {
                if let Some(script) = first_operand {
                    self.script(script, folder, RunBy::Source, usage);
                }
            }
            _ if SHELLS.contains(&name) => match after(&["-c", "-ec", "-lc"]) {
                Some(line) => self.line(&line.join(" "), folder, usage),
                None => {
                    if let Some(script) = first_operand {
                        self.script(script, folder, RunBy::Shell, usage);
                    }
                }
            },
            _ if INTERPRETERS.contains(&unversioned) => match after(&["-m"]) {
                Some([module, arguments @ ..]) => {
                    self.command(module, arguments, folder, usage);
                    let script = format!("{}.py", module.replace('.', "/"));
                    self.script(&script, folder, RunBy::Other, usage);
                }
                _ if after(&["-c", "-e"]).is_some() => {}
                _ => {
                    if let Some(script) = first_operand {
                        self.script(script, folder, RunBy::Other, usage);
                    }
                }
            },
            _ if program.contains('/') => self.script(program, folder, RunBy::Other, usage),
            _ => {}
        }
    }

    fn script(&mut self, name: &str, folder: &Path, run_by: RunBy, usage: Use) {
        self.found.programs.insert(name.to_owned());
        let path = resolve(self.workspace, folder, name);
        let text = (self.read)(&path).unwrap_or_default();
        let has_shell_line =
            text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
        let is_shell = run_by != RunBy::Other || has_shell_line || name.ends_with(".sh");
        let file = name.rsplit('/').next().unwrap_or(name);
        let judges = || {
            let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            code.flat_map(str::split_whitespace).any(|word| {
                JUDGING_WORDS.contains(&word) || word.starts_with("./") || word.contains("assert")
            })
        };
        // Tests of a shell library load the product in the same way.
        let sets_variables = run_by == RunBy::Source && !is_code(&path) && !text.contains("()");
        let is_driver = sets_variables
            || VERDICT_SIGNS.iter().any(|sign| text.contains(sign))
            || is_named_as_check(file)
            || has_test_name(&path)
            || (!usage.is_judged && (is_in_test_folder(&path) || (is_shell && judges())));
        if ["unittest.main(", "TextTestRunner(", "pytest.main(", "node:test"]
            .iter()
            .any(|call| text.contains(call))
        {
            self.runner(&[], folder, usage);
        }
        if !is_driver {
            self.found.scripts.insert(path);
            return;
        }
        self.found.pipes_tests |= usage.is_piped;
        self.found.drivers.insert(path.clone());
        self.found.data.add_folder(path.parent().unwrap_or(Path::new("")), &text);
        if is_shell && self.is_first_visit(&path, "") {
            self.line(&text, folder, Use { is_judged: true, ..usage });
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

#[cfg(test)]
mod tests;
