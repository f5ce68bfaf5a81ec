//! Command lines that people know from Codexus, Ralph and the agents, and what to do here instead.

use self::Instead::{Advice, Nothing, Ours};
use crate::error::{Code, Error};
use crate::text;

enum Instead {
    /// What follows `codexa`.
    Ours(&'static str),
    Advice(&'static str),
    Nothing,
}

/// The first row with a matching pattern counts. In a pattern, `a|b` is either word, `*` is any text within a word,
/// `_` is a word that may be left out, and `...` is any more words. A last `--flag` must be among the flags. With more
/// words than a pattern has, as in `login page is broken`, the line is a sentence.
const TABLE: &[(&[&str], Instead)] = &[
    // The agents
    (
        &["login _", "login add|remove ..."],
        Advice("start `codexa` and type /login, or run the agent's own sign-in"),
    ),
    (&["logout _"], Advice("start `codexa` and type /logout, or run the agent's own sign-out")),
    (
        &["auth _", "auth login|logout|add|remove ..."],
        Advice("`codexa doctor` shows how each agent is signed in"),
    ),
    (
        &["mcp _", "mcp login|logout|add|remove ..."],
        Advice("set up MCP servers with the agent's own command, such as `codex mcp`"),
    ),
    (
        &["provider _", "provider login|logout|add|remove ..."],
        Advice("choose one with --provider, or start `codexa` and type /provider"),
    ),
    (&["upgrade"], Ours("update")),
    (&["whoami"], Ours("doctor")),
    (&["ls|list", "session", "session list"], Ours("sessions")),
    // Codexus
    (
        &["init"],
        Advice("Codexa needs no set-up; to write an AGENTS.md, start `codexa` and type /init"),
    ),
    (&["session status|loop"], Ours("status")),
    (&["session hud"], Ours("status --line")),
    (&["session checkpoint ..."], Ours("checkpoint LABEL")),
    (&["session verify --auto", "verify _ --auto"], Ours("verify --verify auto")),
    (&["session verify"], Ours("verify --verify CMD")),
    (&["session subagent status _"], Ours("claim --list")),
    (&["session subagent ..."], Ours("claim --role ROLE TEXT")),
    (&["session decision ..."], Ours("memory add --kind decision TEXT")),
    (&["session workers _"], Ours("jobs")),
    (&["session migrate"], Advice("stored data opens as it is, with no migration")),
    (&["setup ... --disable-notify-hook"], Ours("setup codex --remove")),
    (&["setup ... --enable-notify-hook", "session notify"], Ours("setup codex --notify-hook")),
    (&["setup codex-session", "plugin status", "skills install _"], Ours("setup codex")),
    (&["slop", "slop check", "session slop"], Ours("check slop")),
    (&["supply-chain", "supply-chain check"], Ours("check supply-chain")),
    (&["schema", "schema check|engine|validate", "schema validate-run _"], Ours("check ledger ID")),
    (&["replay", "replay parity|*replay.json", "replay skill _"], Ours("skill replay ID")),
    (&["skill index", "skills list"], Ours("skill list")),
    (&["runs list"], Ours("runs")),
    (&["events tail|list _"], Ours("events ID")),
    (&["report", "report run_*"], Ours("sessions show ID")),
    (&["update check"], Ours("update --check")),
    (&["memory review"], Ours("memory list")),
    (&["memory add ... --confidence"], Ours("memory add --kind KIND TEXT")),
    (
        &["doctor --strict"],
        Advice("`codexa doctor` needs no such flag: it exits 1 if no agent is ready"),
    ),
    (&["run ... --run-timeout-ms"], Ours("run --timeout SECONDS PROMPT")),
    (&["run ... --max-driver-repairs"], Ours("run --fallback A,B PROMPT")),
    (&["run ... --driver"], Ours("run --provider NAME PROMPT")),
    (
        &["locks", "locks list", "locks inspect|clear _"],
        Advice("a lock ends with its process, so there is none to list or clear"),
    ),
    (&["autopilot plan"], Ours("plan --prd FILE TASK")),
    (&["autopilot run"], Ours("run --prd FILE")),
    (
        &[
            "app-server",
            "app-server status|roundtrip|discover|experiment",
            "app instance profile|status|logs|evidence|start|stop _",
            "autopilot",
            "autopilot presets|contract|relay _ _",
            "architecture|contract|release|repo|lsp|wiki|gateway check",
            "cron|gateway|lsp status",
            "cron run-now",
            "policy catalog _",
            "repo|wiki map",
            "repo graph _",
            "wiki build|context",
        ],
        Nothing,
    ),
    // Ralph
    (&["create-prd|prime", "convert _ --to"], Ours("plan --prd FILE TASK")),
    (&["config show --sources|--toml"], Ours("config show")),
    (&["logs"], Ours("events")),
    (&["plugins agents"], Ours("doctor")),
    (&["template show|init|install"], Ours("run --prd FILE --instructions TEXT")),
    (
        &["plugins trackers", "run --tracker|--epic|--epics"],
        Advice("stories come only from a file, as in `codexa run --prd FILE`"),
    ),
    (&["resume _ --headless|--force", "run --resume"], Ours("resume")),
    (&["run --headless|--no-tui|--no-setup|--serial|--sequential|--force"], Ours("run --prd FILE")),
    (&["run --parallel|--task-range|--prompt|--output-dir|--progress-file"], Nothing),
    // Both
    (&["... --cwd"], Ours("--cd DIR")),
];

/// The refusal for a line that is another tool's. `words` are its first words that are no flags, and `flags` are
/// those that Codexa does not have.
pub fn refusal(words: &[&str], flags: &[&str]) -> Option<Error> {
    let (typed, instead) = TABLE.iter().find_map(|(patterns, instead)| {
        Some((patterns.iter().find_map(|pattern| matched(pattern, words, flags))?, instead))
    })?;
    let hint = match instead {
        Ours(command) => format!("use `codexa {command}`"),
        Advice(advice) => (*advice).to_owned(),
        Nothing => "Codexa has nothing like it; `codexa --help` lists what it has".to_owned(),
    };
    let message = format!("there is no `codexa {}`", text::escape(&typed));
    Some(if typed.contains("--") {
        Error::usage(Code::Usage, message).hint(hint)
    } else {
        let hint = format!("{hint}. Or, {}", super::words::AS_A_PROMPT);
        Error::usage(Code::UnknownCommand, message).hint(hint)
    })
}

/// The words and the flag that the pattern names, if it matches.
fn matched(pattern: &str, words: &[&str], flags: &[&str]) -> Option<String> {
    let mut named = Vec::new();
    let mut words = words.iter();
    for part in pattern.split(' ') {
        let is_named = |word: &&&str| part.split('|').any(|one| fits(one, word));
        match part {
            "_" => _ = words.next(),
            "..." => words = [].iter(),
            _ if part.starts_with("--") => named.push(*flags.iter().find(is_named)?),
            _ => named.push(*words.next().filter(is_named)?),
        }
    }
    words.next().is_none().then(|| named.join(" "))
}

fn fits(pattern: &str, word: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => word.starts_with(start) && word.ends_with(end),
        None => pattern == word,
    }
}

#[cfg(test)]
mod tests {
    use super::super::{NotRun, parse};
    use super::*;

    fn refused(line: &str) -> Option<Error> {
        let words = shlex::split(&format!("codexa {line}")).unwrap();
        match parse(words.into_iter().map(Into::into).collect()) {
            Err(NotRun::Refused(error)) => Some(error),
            _ => None,
        }
    }

    /// Each line that the pattern stands for, with and without its optional words.
    fn lines_of(pattern: &str) -> Vec<String> {
        pattern.split(' ').fold(vec![String::new()], |lines, part| {
            let choices = match part {
                "_" => vec!["", "x"],
                "..." => vec!["", "x y"],
                _ => part.split('|').collect(),
            };
            let longer = |line| choices.iter().map(move |choice| format!("{line} {choice}"));
            lines.iter().flat_map(longer).collect()
        })
    }

    #[test]
    fn every_row_is_refused_with_its_own_hint() {
        for (patterns, instead) in TABLE {
            let expected = match instead {
                Ours(command) => format!("`codexa {command}`"),
                Advice(advice) => (*advice).to_owned(),
                Nothing => "nothing like it".to_owned(),
            };
            for line in patterns.iter().flat_map(|pattern| lines_of(pattern)) {
                for line in [format!("{line} --json"), format!("-C . {line} --theirs=1 value")] {
                    let error = refused(&line).unwrap_or_else(|| panic!("{line} is accepted"));
                    assert_eq!(error.exit_code(), 2, "{line}");
                    assert!(error.hint.as_ref().unwrap().contains(&expected), "{line}: {error:?}");
                }
            }
        }
    }

    #[test]
    fn every_command_that_a_hint_names_parses() {
        for (_, instead) in TABLE {
            let commands = match instead {
                Ours(command) => vec![*command],
                Advice(advice) => {
                    advice.split('`').filter_map(|part| part.strip_prefix("codexa ")).collect()
                }
                Nothing => vec!["--help"],
            };
            for command in commands {
                let line = command.replace("SECONDS", "1");
                assert!(refused(&line).is_none(), "{line}: {:?}", refused(&line));
            }
        }
    }

    #[test]
    fn a_sentence_that_starts_like_a_row_is_a_prompt() {
        for line in [
            "init the database",
            "schema check is too slow",
            "logs --provider local are too noisy",
            "convert main.py",
            "report on the failing tests",
            "'slop check'",
            "-- slop check",
            "exec slop check",
            "run 'explain --cwd' --verify true",
            "run -- --headless",
            "run --instructions=--headless task",
        ] {
            assert!(refused(line).is_none(), "{line}: {:?}", refused(line));
        }
    }
}
