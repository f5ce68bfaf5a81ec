//! `/usage`.

use super::{DuringTurn, SlashCommand, at_once, nothing};
use crate::event::Spending;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "usage",
    aliases: &["cost"],
    arguments: "",
    about: "Show tokens, cost and quota for each provider",
    complete: nothing,
    during_turn: DuringTurn::Shows(|view, _| {
        at_once(move |out| out.print(&usage_text(&view.spending)))
    }),
    run: |shell, _| {
        Box::pin(async {
            shell.console.out.print(&usage_text(&shell.session.conversation().spending))
        })
    },
};

fn usage_text(spending: &Spending) -> String {
    let mut lines = Vec::new();
    for (provider, used) in &spending.usage {
        let cached = if used.cached_input_tokens > 0 {
            format!(" ({} of the input was cached)", used.cached_input_tokens)
        } else {
            String::new()
        };
        lines.push(format!("{provider}: {used}{cached}"));
    }
    for (provider, windows) in &spending.quota {
        for window in windows {
            let used = window.used_percent.map_or_else(
                || "use not reported".to_owned(),
                |percent| format!("{percent:.0}% used"),
            );
            let reset =
                window.resets_at.and_then(|second| jiff::Timestamp::from_second(second).ok());
            let reset = reset
                .map(|time| format!(", resets {}", text::local_time(&time.to_string())))
                .unwrap_or_default();
            lines.push(format!("{provider} quota, {}: {used}{reset}", window.label));
        }
    }
    text::lines_or(lines.into_iter(), "No provider has reported any usage in this session yet.")
}
