//! Kimi Code.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::agent::acp::dialect::{self, Aside, Dialect};
use crate::agent::acp::errors::{NO_REPLY, status_of};
use crate::agent::acp::flavor::{ANY, Flavor, Launch, OwnMode, Request};
use crate::agent::acp::journal::{self, Journal};
use crate::agent::consent::{self, Action};
use crate::agent::json::string;
use crate::agent::{Driver, Setup};
use crate::event::Usage;
use crate::text;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Kimi Code",
        program: "kimi",
        program_variables: &["KIMI_EXECUTABLE"],
        install: "npm install -g @moonshot-ai/kimi-code",
        login: "kimi login",
        interface: "kimi",
        guarantees_suggest: true,
        ..ANY.driver
    },
    protocol_arguments: &["acp"],
    // A schedule would start turns that nobody watches.
    launch: |_, _| Ok(Launch { env: vec![("KIMI_DISABLE_CRON", "1".into())], ..Launch::default() }),
    mode: |_| OwnMode::Required("default"),
    reason_to_ask,
    // In a git repository, no mode or rule makes it ask before an edit.
    needs_our_files: consent::must_see_edits,
    dialect: &DIALECT,
    ..ANY
};

pub static DIALECT: Dialect = Dialect {
    // Over the protocol it reports no tokens, and ends a failed turn like a good one.
    journals: &[Journal {
        find: |paths, session| {
            let rest = format!("{session}/agents/main/wire.jsonl");
            journal::in_any_folder(&paths.kimi_home().join("sessions"), &rest)
        },
        read: |line, _| read_record(line),
    }],
    journals_each_end: true,
    // Its own goes on in the background.
    compact_command: None,
    has_arguments_in_content: true,
    // It says `default` whatever `default_permission_mode` has set.
    reports_true_mode: false,
    may_authenticate: false,
    ..dialect::STANDARD
};

/// Kimi asks about `rm -rf` even in its `yolo` mode. The sandbox stops all else on its list, such as `mkfs`.
fn reason_to_ask(_: &Setup, request: &Request) -> Option<String> {
    (matches!(request.action, Action::Command) && removes_by_force(request.subject))
        .then(|| "Kimi asks before every `rm -rf`".to_owned())
}

fn removes_by_force(line: &str) -> bool {
    static REMOVAL: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\brm((?: +[^\s;&|]+)+)"));
    REMOVAL.captures_iter(line).any(|found| {
        let has = |long: &str, short: &[char]| {
            found[1].split(' ').any(|word| match word.strip_prefix("--") {
                Some(name) => name == long,
                None => word.starts_with('-') && word.contains(short),
            })
        };
        has("recursive", &['r', 'R']) && has("force", &['f'])
    })
}

fn read_record(line: &str) -> Option<Aside> {
    let record: Value = serde_json::from_str(line).ok()?;
    let error = &record["error"];
    Some(match (record["type"].as_str()?, record["reason"].as_str()) {
        ("usage.record", _) => {
            let count = |key: &str| record["usage"][key].as_u64().unwrap_or(0);
            let input = ["inputOther", "inputCacheRead", "inputCacheCreation"].map(count);
            Aside::Tokens(Usage {
                input_tokens: input.into_iter().fold(0, u64::saturating_add),
                cached_input_tokens: count("inputCacheRead"),
                output_tokens: count("output"),
                ..Usage::default()
            })
        }
        ("turn.step.retrying", _) => Aside::Retry(
            status_of(&record["statusCode"]).unwrap_or(NO_REPLY),
            string(&record["errorMessage"]),
        ),
        ("turn.ended", Some("failed")) => {
            Aside::Failed(status_of(&error["details"]["statusCode"]), string(&error["message"]))
        }
        ("turn.ended", Some("completed")) => Aside::Succeeded,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recursive_removal_by_force_asks() {
        for line in ["rm -rf a", "make && sudo rm a -f -R", "/bin/rm --force --recursive a"] {
            assert!(removes_by_force(line), "{line}");
        }
        for line in ["rm -f a; ls -r", "rm -r a", "confirm -rf", "rm --verbose -f a"] {
            assert!(!removes_by_force(line), "{line}");
        }
    }
}
