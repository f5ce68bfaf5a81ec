//! A run's rules: their defaults, `--verify auto`, and validation before the first turn.

use std::path::Path;

use serde_json::Value;

use super::guard::Protected;
use super::makefile;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::event::run::Rules;
use crate::store::checkpoint::Content;
use crate::{files, process};

/// The rules that the config gives.
pub fn rules_of(config: &Config) -> Rules {
    Rules {
        checks: config.list(keys::VERIFY),
        max_repairs: config.number(keys::MAX_REPAIRS).try_into().unwrap_or(u32::MAX),
        protect: config.list(keys::PROTECT),
        check_timeout: config.number(keys::CHECK_TIMEOUT),
        ..Rules::default()
    }
}

/// Replaces `auto` with the project's usual check, and refuses invalid rules.
pub fn validate_rules(mut rules: Rules, config: &Config) -> Result<Rules> {
    for check in &mut rules.checks {
        if check.trim().is_empty() {
            let message = "a check is empty, so it would always pass";
            return Err(
                Error::usage(Code::EmptyCheck, message).hint("give --verify a command, or `auto`")
            );
        }
        if check.trim() == "auto" {
            *check = usual_check(&config.workspace)?.ok_or_else(|| {
                let message = format!("no usual check was found in {}", config.workspace.display());
                Error::usage(Code::NoUsualCheck, message)
                    .hint("name the command, as in --verify 'make test'")
            })?;
        }
    }
    Protected::new(&rules.protect, &config.workspace)?;
    if let Some(reviewer) = &rules.review_with {
        config.provider(reviewer)?;
    }
    Ok(rules)
}

/// The error for a command that is of no use without a check.
pub fn no_checks(command: &str) -> Error {
    Error::usage(Code::NoChecks, format!("{command} needs a check"))
        .hint("name one with --verify CMD or --verify auto, or set codexa.verify")
}

fn usual_check(folder: &Path) -> Result<Option<String>> {
    let has = |name: &str| folder.join(name).exists();
    let first = |choices: &[(&str, &'static str)]| {
        choices.iter().find(|(file, _)| has(file)).map(|choice| choice.1)
    };
    let package: Value = files::read_json(&folder.join("package.json"))?.unwrap_or_default();
    // `npm init` writes a test script that only fails.
    let is_script = |name: &&str| {
        package["scripts"][*name].as_str().is_some_and(|body| !body.contains("no test specified"))
    };
    if let Some(script) = ["test", "check", "ci", "typecheck", "lint"].into_iter().find(is_script) {
        let locks = [
            ("pnpm-lock.yaml", "pnpm"),
            ("yarn.lock", "yarn"),
            ("bun.lock", "bun"),
            ("bun.lockb", "bun"),
        ];
        return Ok(Some(match first(&locks) {
            None if script == "test" => "npm test".to_owned(),
            manager => format!("{} run {script}", manager.unwrap_or("npm")),
        }));
    }
    for (file, program) in [("Makefile", "make"), ("justfile", "just")] {
        let content = Content::through_links(&folder.join(file));
        let text = content.text().unwrap_or_default();
        if let Some(target) =
            ["test", "check"].into_iter().find(|target| makefile::has_target(&text, target))
        {
            return Ok(Some(format!("{program} {target}")));
        }
    }
    let pytest = first(&[
        ("uv.lock", "uv run pytest"),
        ("poetry.lock", "poetry run pytest"),
        (".venv/bin/pytest", ".venv/bin/pytest"),
    ]);
    let is_on_path = which::which_in("pytest", Some(process::search_path(None)), folder).is_ok();
    let pytest = pytest.unwrap_or(if is_on_path { "pytest" } else { "python3 -m pytest" });
    let by_manifest = [
        ("Cargo.toml", "cargo test"),
        ("go.mod", "go test ./..."),
        ("pytest.ini", pytest),
        ("pyproject.toml", pytest),
        ("conftest.py", pytest),
        ("setup.py", pytest),
        ("gradlew", "./gradlew test"),
        ("pom.xml", "mvn test"),
        ("mix.exs", "mix test"),
        (".rspec", "bundle exec rspec"),
    ];
    Ok(first(&by_manifest).map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_finds_the_usual_check() {
        let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        for (files, check) in [
            (
                &[("package.json", "\u{feff}{\"scripts\": {\"test\": \"jest\"}}\r\n")][..],
                Some("npm test"),
            ),
            (
                &[("package.json", r#"{"scripts": {"lint": "x"}}"#), ("yarn.lock", "")],
                Some("yarn run lint"),
            ),
            (&[("package.json", placeholder), ("Cargo.toml", "")], Some("cargo test")),
            (
                &[("Makefile", "all:\r\ncheck: all\r\n\t./t\r\n"), ("go.mod", "")],
                Some("make check"),
            ),
            (&[("Makefile", "test := 1\nall:\n"), ("go.mod", "")], Some("go test ./...")),
            (&[("pyproject.toml", ""), ("uv.lock", "")], Some("uv run pytest")),
            (&[("package.json", placeholder)], None),
        ] {
            let folder = tempfile::tempdir().unwrap();
            for (name, text) in files {
                std::fs::write(folder.path().join(name), text).unwrap();
            }
            assert_eq!(usual_check(folder.path()).unwrap().as_deref(), check, "{files:?}");
        }
    }
}
