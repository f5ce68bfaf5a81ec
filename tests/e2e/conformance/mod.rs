//! The same scenarios on every provider: the real agents, and the local route.

mod background;
mod hooks;
mod mcp;
mod quirks;
mod retries;
mod scenarios;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub use self::hooks::{trust_codex_hook, trust_codex_hook_in};
pub use self::quirks::add_settings;
use crate::support::command::Cmd;
use crate::support::more_agents::Agent;
use crate::support::{Output, World};

/// A world, and the provider that its commands choose.
pub struct Route {
    pub world: World,
    pub provider: &'static str,
    /// Set for those that only `tests/run --all-agents` has.
    pub agent: Option<Agent>,
}

impl Route {
    pub fn new(provider: &'static str) -> Self {
        let world = if provider == "local" { World::new() } else { World::with_agents() };
        Self { world, provider, agent: None }
    }

    pub fn of(agent: Agent) -> Self {
        Self { world: World::new().with(agent), provider: agent.provider(), agent: Some(agent) }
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
        if let Some(agent) = self.agent {
            return agent.write_step(self.world.path(path).to_str().unwrap(), &content);
        }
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
    ($name:ident = $route:expr, $attribute:meta: $($(#[$only:meta])? $scenario:ident),*) => {
        mod $name {
            use crate::conformance::*;
            $(
                $(#[$only])?
                #[test]
                #[$attribute]
                fn $scenario() {
                    scenarios::$scenario(&$route);
                }
            )*
        }
    };
}

macro_rules! on_more_agents {
    ($($scenarios:tt)*) => {
        suite!(opencode1 = Route::of(Agent::OpenCode1), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
        suite!(opencode2 = Route::of(Agent::OpenCode2), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
        suite!(gemini = Route::of(Agent::Gemini), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
        suite!(qwen = Route::of(Agent::Qwen), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
        suite!(copilot = Route::of(Agent::Copilot), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
        suite!(kimi = Route::of(Agent::Kimi), ignore = "needs all the agents; run tests/run --all-agents": $($scenarios)*);
    };
}

macro_rules! scenarios {
    (everywhere: $($(#[$only:meta])? $scenario:ident),*; with_a_process: $($own:ident),*; more_agents: $($more:ident),*;) => {
        suite!(codex = Route::new("codex"), ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(claude = Route::new("claude"), ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(vibe = Route::new("vibe"), ignore = "needs the real agents; run tests/run": $($(#[$only])? $scenario,)* $($own),*);
        suite!(local = Route::new("local"), cfg(unix): $($(#[$only])? $scenario),*);
        mod more_agents {
            on_more_agents!($($(#[$only])? $scenario,)* $($own,)* $($more),*);
        }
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
    more_agents:
    doctor_finds_it_and_a_chosen_model_holds_on_resume,
    without_a_key_it_names_the_way_to_sign_in,
    nothing_of_a_project_runs_until_it_is_trusted,
    the_settings_of_other_agents_run_nothing_in_an_untrusted_project,
    an_approval_shows_the_whole_command_and_a_failure_its_exit_code,
    the_sandbox_holds_in_both_writing_modes_and_an_added_folder_is_writable,
    with_no_sandbox_commands_ask_in_auto_edit_and_suggest_is_refused,
    the_users_own_rules_hold,
    each_turn_counts_its_own_tokens,
    an_error_in_mid_turn_is_a_failure_and_talk_of_one_is_not,
    its_work_is_undone_and_it_can_win_a_race;
];
