//! The sandbox, and the user's own rules. These need bubblewrap 0.8, and a kernel with Landlock.
#![cfg(target_os = "linux")]

mod account;
mod approvals;
mod checks;
mod claude_rules;
mod codex_rules;
mod copies;
mod daily_work;
mod secrets;
mod settings;
mod table;
mod vibe_rules;

use serde_json::{Value, json};

use crate::conformance::{Route, fields};
use crate::support::machine::{Machine, User};
use crate::support::{Output, Pty, World};

const PROVIDERS: [&str; 4] = ["codex", "claude", "vibe", "local"];
/// Those whose commands run in our sandbox.
const IN_OUR_SANDBOX: [&str; 3] = ["claude", "vibe", "local"];

fn on(provider: &'static str, machine: Machine) -> Route {
    let mut route = Route::new(provider);
    if machine != Machine::Bubblewrap {
        route.world.move_to(machine, User::Ordinary);
    }
    route
}

impl Route {
    /// One turn of these steps, with nobody to ask.
    #[track_caller]
    fn take(&self, flags: &[&str], steps: &[&str]) -> Output {
        let prompt = format!("@@ {} ;; say over", steps.join(" ;; "));
        self.exec(flags).args(&[&prompt]).run().success()
    }

    /// A shell on a dumb terminal that has begun a turn of these steps.
    fn begin(&self, flags: &[&str], steps: &[&str]) -> Pty {
        self.world.model.when("go ahead", &format!("{} ;; say over", steps.join(" ;; ")));
        let mut shell = self.shell(flags).term("dumb").size(50, 400).pty();
        shell.wait_for_prompt();
        shell.send_line("go ahead");
        shell
    }

    /// The step that reads `path` with the provider's own tool. Codex has only commands.
    fn read(&self, path: &str) -> String {
        match self.provider {
            "codex" => format!("run cat {path}"),
            "claude" => format!("tool Read {}", json!({"file_path": self.world.path(path)})),
            _ => format!("tool read_file {}", json!({"path": path})),
        }
    }

    fn model_saw(&self, text: &str) -> bool {
        self.world.model.requests().iter().any(|request| request.text().contains(text))
    }

    fn write_home(&self, path: &str, content: impl ToString) {
        self.world.write(self.world.home.join(path), content.to_string());
    }

    fn exist<const N: usize>(&self, paths: [&str; N]) -> [bool; N] {
        paths.map(|path| self.world.exists(path))
    }
}

/// A command that succeeds if it has the network.
fn connect(world: &World) -> String {
    let address = world.model.url().replace("http://", "").replace(':', "/");
    format!("bash -c ': <>/dev/tcp/{address}'")
}

/// Who denied each declined call and why, as `who: why`.
fn denials(output: &Output) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let all = fields(output, "tool_finished", "denial").into_iter().filter(Value::is_object);
    all.map(|denial| format!("{}: {}", text(&denial["by"]), text(&denial["reason"]))).collect()
}

/// Why each approval was needed.
fn reasons(output: &Output) -> Vec<String> {
    let all = fields(output, "approval", "reason");
    all.iter().map(|reason| reason.as_str().unwrap_or_default().to_owned()).collect()
}

#[track_caller]
fn assert_each_has(found: &[String], expected: &[&str]) {
    let fits = found.len() == expected.len()
        && found.iter().zip(expected).all(|(found, part)| found.contains(part));
    assert!(fits, "expected {expected:#?} in {found:#?}");
}
