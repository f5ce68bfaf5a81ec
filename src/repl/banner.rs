//! What the shell says about itself: the banner, the prompt and the terminal's title.

use super::Shell;
use crate::config::Config;
use crate::policy::Mode;
use crate::store::workspaces;
use crate::term::one_line;
use crate::term::style::Role;
use crate::{text, update};

fn folder_name(config: &Config) -> String {
    config
        .workspace
        .file_name()
        .map_or_else(|| config.workspace.display().to_string(), |name| name.display().to_string())
}

pub fn set_title(shell: &mut Shell) {
    let config = shell.session.config();
    let title = if config.settings.terminal_title() == "dir" {
        folder_name(config)
    } else {
        "Codexa".to_owned()
    };
    shell.console.out.set_title(&title);
}

pub fn show(shell: &mut Shell) {
    set_title(shell);
    if shell.console.out.is_quiet() {
        return;
    }
    let has_agent = shell.session.route().seems_ready();
    let setup = shell.session.route().setup();
    let config = shell.session.config();
    let shown = |name: &str, part: Option<String>| {
        if config.settings.switch("header", name).unwrap_or(true) { part } else { None }
    };
    let version = format!(
        "Codexa {}{}",
        env!("CARGO_PKG_VERSION"),
        if update::is_dev_build() { " dev" } else { "" }
    );
    let workspace = if config.settings.workspace_display() == "name" {
        "Codexa".to_owned()
    } else {
        folder_name(config)
    };
    let parts = [
        shown("show_brand", Some(version)),
        shown("show_workspace", Some(workspace)),
        shown("show_provider", has_agent.then(|| setup.provider.name.clone())),
        shown("show_model", setup.model.filter(|_| has_agent)),
        shown("show_reasoning", setup.reasoning.filter(|_| has_agent)),
        Some(if setup.policy.yolo { "yolo".to_owned() } else { setup.policy.mode.to_string() }),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    shell.console.out.tell(Role::Heading, &parts.join(" | "));
    if has_agent && let Some(warning) = shell.session.sandbox_warning() {
        shell.console.out.tell(Role::Warning, &format!("With {}, {warning}.", setup.provider.name));
    }
    if shell.session.conversation().turn_count > 0 {
        shell.console.out.tell(Role::Info, &recap(shell));
    }
    let config = shell.session.config();
    if config.workspace != config.project_root
        && let Some(hint) = workspaces::elsewhere(&config.paths, &config.workspace)
    {
        shell.console.out.note(&hint);
    }
    let keys = "/help lists the commands. Esc stops a turn; Ctrl-D leaves.";
    shell.console.out.tell(Role::Muted, keys);
}

/// The last prompt and answer of a resumed session.
pub fn recap(shell: &Shell) -> String {
    let conversation = shell.session.conversation();
    let mut recap = format!(
        "Resumed {} ({}).",
        shell.session.id(),
        text::count(conversation.turn_count, "turn")
    );
    for (label, said) in
        [("Last prompt", &conversation.last_prompt), ("Last answer", &conversation.last_answer)]
    {
        if !said.is_empty() && !shell.has_caught_up {
            recap += &format!("\n{label}: {}", one_line(said, 200));
        }
    }
    recap
}

/// Names the provider, and the mode when it is not the default.
pub fn prompt(shell: &Shell) -> String {
    let policy = shell.session.route().setup().policy;
    let mode = match policy.mode {
        _ if policy.yolo => " yolo".to_owned(),
        Mode::FullAuto => String::new(),
        other => format!(" {other}"),
    };
    let has_agent = shell.session.route().seems_ready();
    format!(
        "{}{mode}{}> ",
        if has_agent { &shell.session.provider().name } else { "codexa" },
        if shell.plan_review { " plan" } else { "" }
    )
}
