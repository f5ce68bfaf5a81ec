//! What the app-server says beside a turn: warnings and rate limits.

use std::collections::HashSet;

use super::messages::{LimitWindow, RateLimits};
use crate::config::keys;
use crate::event::{Event, Level, QuotaWindow};

const IGNORED: &str = "is ignored";
const MAIN_LIMIT: &str = "codex";

/// The warnings that have been shown.
#[derive(Default)]
pub struct Warnings(HashSet<String>);

impl Warnings {
    /// Shows each once, without the complaints about keys and trust that Codexa handles itself.
    pub fn add(&mut self, message: &str) -> Option<Event> {
        let mut lines: Vec<&str> = message.trim().lines().map(str::trim).collect();
        if message.contains(IGNORED) {
            lines.retain(|line| line.contains(IGNORED) && !names_our_key(line));
        }
        let text = format!("codex: {}", lines.join(" "));
        if lines.is_empty() || !self.0.insert(text.clone()) {
            return None;
        }
        // We apply a project's profiles ourselves.
        let only_profiles = text.contains("project-local config keys")
            && [": profiles.", ": profile.", ": profile, profiles."]
                .iter()
                .any(|keys| text.contains(keys));
        let is_handled = only_profiles || text.contains("trusted project");
        Some(Event::Notice { level: if is_handled { Level::Debug } else { Level::Warning }, text })
    }
}

fn names_our_key(line: &str) -> bool {
    let key = line.split('`').nth(1).unwrap_or_default();
    key == "codexa" || key.starts_with("profiles") || keys::find(key).is_some()
}

pub fn quota(limits: RateLimits) -> Option<Event> {
    let side_limit = limits.limit_id.filter(|id| id != MAIN_LIMIT);
    let read = |window: LimitWindow| {
        let length = match window.window_duration_mins {
            Some(minutes) if minutes % 1440 == 0 => format!("{} d", minutes / 1440),
            Some(minutes) if minutes % 60 == 0 => format!("{} h", minutes / 60),
            Some(minutes) => format!("{minutes} min"),
            None => "current".to_owned(),
        };
        QuotaWindow {
            used_percent: Some(window.used_percent),
            resets_at: window.resets_at,
            ..QuotaWindow::new(&length, side_limit.as_deref())
        }
    };
    let windows: Vec<_> =
        [limits.primary, limits.secondary].into_iter().flatten().map(read).collect();
    (!windows.is_empty()).then_some(Event::Quota { windows })
}
