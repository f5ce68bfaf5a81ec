//! What the shell says about itself: the banner, the prompt and the terminal's title.

use super::Shell;
use crate::config::Config;
use crate::policy::Mode;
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
    let setup = shell.session.route().setup();
    let config = shell.session.config();
    let shown = |name: &str, usually: bool, part: Option<String>| {
        part.filter(|_| config.settings.switch("header", name).unwrap_or(usually))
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
        shown("show_brand", true, Some(version)),
        shown("show_workspace", true, Some(workspace)),
        shown("show_provider", true, Some(setup.provider.name.clone())),
        shown("show_model", true, setup.model),
        shown("show_reasoning", true, setup.reasoning),
        Some(if setup.policy.yolo { "yolo".to_owned() } else { setup.policy.mode.to_string() }),
    ];
    shell
        .console
        .out
        .tell(Role::Heading, &parts.into_iter().flatten().collect::<Vec<_>>().join(" | "));
    if let Some(warning) = shell.session.route().sandbox_warning() {
        shell.console.out.tell(Role::Warning, &format!("With {}, {warning}.", setup.provider.name));
    }
    if shell.session.conversation().turn_count > 0 {
        shell.console.out.tell(Role::Info, &recap(shell));
    }
    shell
        .console
        .out
        .tell(Role::Muted, "/help lists the commands. Esc stops a turn; Ctrl-D leaves.");
}

/// Where a resumed conversation stood.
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
        if !said.is_empty() {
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
    format!(
        "{}{mode}{}> ",
        shell.session.provider().name,
        if shell.plan_review { " plan" } else { "" }
    )
}
