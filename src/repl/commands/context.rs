//! `/context`.

use std::path::{Path, PathBuf};

use super::{DuringTurn, SlashCommand, nothing};
use crate::agent::{Briefing, Handling, OwnReading, Setup};
use crate::config::{Config, keys};
use crate::error::Result;
use crate::repl::Shell;
use crate::{files, text};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "context",
    aliases: &[],
    arguments: "",
    about: "List the instructions that the agent was given, with sizes",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, _| Box::pin(context(shell)),
};

async fn context(shell: &mut Shell<'_>) -> Result<()> {
    let briefing = shell.session.briefing(shell.console).await?;
    let setup = shell.session.route().setup();
    let config = &setup.config;
    let provider = &setup.provider.name;
    let sent = || "sent by Codexa".to_owned();
    let row = |name: String, bytes: u64, how: String| [format!("  {name}"), size(bytes), how];
    let mut rows = Vec::new();
    for file in &briefing.files {
        let how = match &file.handling {
            Handling::ByAgent => format!("read by {provider} itself"),
            Handling::Sent => sent(),
            Handling::SameAs(other) => {
                format!("not sent: the same as {}", short_path(config, other))
            }
            Handling::Withheld(agent) => format!("not sent: it is for {}", agent.name()),
            Handling::Failed => "not sent: see the warning".to_owned(),
        };
        rows.push(row(short_path(config, &file.path), file.bytes, how));
    }
    if !briefing.skills.is_empty() {
        let name = format!("a list of {}", text::count(briefing.skills.len(), "skill"));
        rows.push(row(name, briefing.skill_list_bytes as u64, sent()));
    }
    if let Some(text) = &setup.instructions {
        rows.push(row("--instructions and personality".to_owned(), text.len() as u64, sent()));
    }
    let mut lines = if rows.is_empty() {
        vec![format!("{provider} has no instructions here. /init writes an AGENTS.md.")]
    } else {
        vec![format!("Instructions for {provider}:"), text::table(&rows)]
    };
    if briefing.files.iter().any(|file| matches!(file.handling, Handling::Withheld(_))) {
        let key = keys::SHARE_USER_INSTRUCTIONS.name;
        lines.push(format!("With `{key} = true`, every provider gets your global files."));
    }
    let conversation = shell.session.conversation();
    let usage = conversation.spending.usage.get(provider);
    let mut held = format!("Conversation: {}", text::count(conversation.turn_count, "turn"));
    if let Some(tokens) = usage.and_then(|usage| usage.context_tokens) {
        let window = usage.and_then(|usage| usage.context_window);
        let window = window.map(|window| format!(" of {window}")).unwrap_or_default();
        held += &format!("; the context holds {tokens}{window} tokens");
    }
    lines.push(held + ".");
    for warning in briefing.warnings() {
        crate::session::Frontend::show(shell.console, &warning)?;
    }
    shell.console.out.print(&lines.join("\n"))
}

/// The files that reach the agent one way or the other, found without starting it.
pub fn reaching(setup: &Setup) -> Vec<PathBuf> {
    let files = Briefing::new(setup, &OwnReading::default()).files.into_iter();
    files.filter(|file| file.handling == Handling::Sent).map(|file| file.path).collect()
}

pub fn summary(setup: &Setup) -> String {
    let names: Vec<String> =
        reaching(setup).iter().map(|file| short_path(&setup.config, file)).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=4 => names.join(", "),
        many => format!("{many} files, which /context lists"),
    }
}

pub fn short_path(config: &Config, path: &Path) -> String {
    match path.strip_prefix(&config.paths.home) {
        Ok(below) if !path.starts_with(&config.project_root) => {
            Path::new("~").join(below).display().to_string()
        }
        _ => files::relative(&config.project_root, path),
    }
}

fn size(bytes: u64) -> String {
    if bytes < 1024 { format!("{bytes} B") } else { format!("{:.1} KiB", bytes as f64 / 1024.0) }
}
