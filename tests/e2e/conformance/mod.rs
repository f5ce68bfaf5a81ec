//! The same scenarios on every provider: the real `codex`, `claude` and `vibe-acp`, and the local route.

mod background;
mod hooks;
mod retries;
mod scenarios;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub use self::hooks::{trust_codex_hook, trust_codex_hook_in};
use crate::support::command::Cmd;
use crate::support::{Output, World};

/// A world, and the provider that its commands choose.
pub struct Route {
    pub world: World,
    pub provider: &'static str,
}

impl Route {
    pub fn new(provider: &'static str) -> Self {
        let world = if provider == "local" { World::new() } else { World::with_agents() };
        Self { world, provider }
    }

    pub fn shell(&self, args: &[&str]) -> Cmd {
        self.world.codexa(&["--provider", self.provider]).args(args)
    }

    pub fn exec(&self, args: &[&str]) -> Cmd {
        self.world.codexa(&["exec", "--json", "--provider", self.provider]).args(args)
    }

    /// One process takes all of `lines`.
    #[track_caller]
    pub fn script(&self, args: &[&str], lines: &[&str]) -> Output {
        self.shell(&["--script"]).args(args).stdin(lines.join("\n") + "\n").run()
    }

    /// The step that creates `path`, holding the line `text`, with the provider's own tool for edits.
    pub fn create(&self, path: &str, text: &str) -> String {
        let content = format!("{text}\n");
        match self.provider {
            "codex" => {
                let patch =
                    format!("*** Begin Patch\n*** Add File: {path}\n+{content}*** End Patch");
                format!(
                    "tool exec_command {}",
                    json!({"cmd": format!("apply_patch <<'E'\n{patch}\nE")})
                )
            }
            "claude" => format!("tool Write {}", json!({"file_path": path, "content": content})),
            _ => format!("tool write_file {}", json!({"path": path, "content": content})),
        }
    }

    /// Writes a PNG of one pixel.
    pub fn write_image(&self, path: &str) {
        let png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
        self.world.write(path, BASE64_STANDARD.decode(png).unwrap());
    }
}

/// The `field` of each event of that `kind`.
pub fn fields(output: &Output, kind: &str, field: &str) -> Vec<Value> {
    let events = output.json_lines().into_iter().filter(|event| event["type"] == kind);
    events.map(|event| event[field].clone()).collect()
}

macro_rules! suite {
    ($provider:ident, $attribute:meta: $($(#[$only:meta])? $scenario:ident),*) => {
        mod $provider {$(
            $(#[$only])?
            #[test]
            #[$attribute]
            fn $scenario() {
                super::scenarios::$scenario(&super::Route::new(stringify!($provider)));
            }
        )*}
    };
}

macro_rules! scenarios {
    (everywhere: $($(#[$only:meta])? $scenario:ident),*; with_a_process: $($own:ident),*;) => {
        suite!(codex, ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(claude, ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(vibe, ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(local, cfg(unix): $($(#[$only])? $scenario),*);
    };
}

scenarios![
    everywhere:
    a_turn_streams_its_text_commands_edits_and_usage,
    a_prompt_gets_earlier_answers_instructions_and_project_notes,
    a_new_process_resumes_the_conversation,
    an_approval_is_allowed_or_denied,
    an_approval_with_nobody_to_ask_is_denied,
    suggest_writes_nothing,
    an_interrupt_ends_the_command_tree_and_the_shell_goes_on,
    #[cfg(target_os = "linux")]
    a_killed_codexa_leaves_nothing_running,
    a_silent_model_ends_the_turn_and_the_conversation_survives,
    a_handoff_attaches_no_file_from_outside_the_workspace,
    failures_have_their_exit_codes;
    with_a_process:
    a_killed_agent_comes_back_with_the_conversation,
    an_agent_that_dies_in_a_command_takes_it_along_and_the_conversation_survives;
];
