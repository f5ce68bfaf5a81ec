//! Antigravity. All of this is from its changelog and its users' reports.

use semver::Version;
use serde_json::Value;

use crate::agent::acp::dialect::{self, Aside, Dialect};
use crate::agent::acp::flavor::{ANY, Flavor, Launch, OwnMode};
use crate::agent::{Driver, Setup};
use crate::error::{Code, Error, Result};
use crate::policy::ApprovalPolicy;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Antigravity",
        program: "agy",
        program_variables: &["AGY_EXECUTABLE"],
        install: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
        login: "agy acp --login",
        interface: "agy",
        steers: true,
        ..ANY.driver
    },
    protocol_arguments: &["acp"],
    launch,
    needs_version: true,
    mode: |setup| match setup.policy.approval {
        ApprovalPolicy::Untrusted => OwnMode::Preferred("default"),
        _ => OwnMode::Preferred("accept-edits"),
    },
    // It drops the rest in silence.
    max_input_bytes: Some(192_000),
    dialect: &Dialect { read_update, ..dialect::STANDARD },
    ..ANY
};

const FIRST_WITH_ACP: Version = Version::new(1, 5, 0);
const FIRST_RELIABLE: Version = Version::new(1, 5, 4);

/// Refuses an `agy` with no ACP, which would take the word for a prompt.
fn launch(_: &Setup, version: Option<&Version>) -> Result<Launch> {
    let upgrade = format!("upgrade to {FIRST_RELIABLE} or later with `agy update`");
    match version {
        Some(version) if *version < FIRST_WITH_ACP => {
            let message = format!("agy {version} is too old: `agy acp` came in {FIRST_WITH_ACP}");
            Err(Error::unavailable(Code::AgentTooOld, message).hint(upgrade))
        }
        Some(version) if *version < FIRST_RELIABLE => Ok(Launch {
            warning: Some(format!(
                "agy {version} can hang on an approval or lose a turn; {upgrade}"
            )),
            is_unreliable: true,
            ..Launch::default()
        }),
        _ => Ok(Launch::default()),
    }
}

/// A failure comes as one chunk that is a line of its own.
fn read_update(update: &Value) -> Option<Aside> {
    let text = dialect::chunk(update, "agent_message_chunk")?;
    (text.starts_with("\n⚠ ") && text.ends_with('\n'))
        .then(|| Aside::PossibleFailure(text.to_owned()))
}
