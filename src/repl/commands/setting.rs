//! `/setting`.

use super::{DuringTurn, SlashCommand, Typed, misuse, split};
use crate::config::Settings;
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::repl::banner;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "setting",
    aliases: &["settings"],
    arguments: "[workspace | terminal-title | busy-loader] [VALUE]",
    about: "Show or save a preference",
    complete: complete_setting,
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(setting(shell, arguments)),
};

struct Preference {
    /// The first is the one that we show.
    names: &'static [&'static str],
    stored_as: &'static str,
    values: &'static [&'static str],
    current: fn(&Settings) -> String,
}

const PREFERENCES: [Preference; 3] = [
    Preference {
        names: &["workspace", "workspace-display", "directory"],
        stored_as: "workspace_display_mode",
        values: &["dir", "name", "simple"],
        current: |settings| settings.workspace_display().to_owned(),
    },
    Preference {
        names: &["terminal-title", "terminal"],
        stored_as: "terminal_title_mode",
        values: &["dir", "name", "simple"],
        current: |settings| settings.terminal_title().to_owned(),
    },
    Preference {
        names: &["busy-loader"],
        stored_as: "show_busy_loader",
        values: &["true", "false"],
        current: |settings| settings.busy_loader().to_string(),
    },
];

fn complete_setting(typed: &Typed) -> Vec<String> {
    match typed.before {
        [name] => PREFERENCES
            .iter()
            .filter(|known| known.names.contains(name))
            .flat_map(|known| known.values)
            .map(|value| (*value).to_owned())
            .collect(),
        _ => typed.first(&PREFERENCES.each_ref().map(|known| known.names[0])),
    }
}

async fn setting(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let arguments = arguments.to_lowercase();
    let (preference, value) = match split(&arguments) {
        ("", _) => {
            let settings = &shell.session.config().settings;
            let options = PREFERENCES.each_ref().map(|known| {
                let current = shell.console.out.paint(Role::Muted, &(known.current)(settings));
                (known.names[0].to_owned(), current)
            });
            let Some(picked) = shell.console.pick("setting", &options).await? else {
                return Ok(());
            };
            let preference = &PREFERENCES[picked];
            let value = shell.console.pick_word(preference.names[0], preference.values).await?;
            (preference, value.unwrap_or_default())
        }
        (name, value) => {
            let known = PREFERENCES.iter().find(|known| known.names.contains(&name));
            (known.ok_or_else(|| misuse("setting", name))?, value)
        }
    };
    let name = preference.names[0];
    let value = match value {
        "normal" => "dir",
        "on" => "true",
        "off" => "false",
        other => other,
    };
    if !value.is_empty() {
        if !preference.values.contains(&value) {
            return Err(Error::usage(Code::Usage, format!("{name} cannot be {value}"))
                .hint(format!("allowed: {}", preference.values.join(", "))));
        }
        let stored = value.parse::<bool>().map_or_else(|_| value.into(), Into::into);
        shell.change_config(|config| config.settings.save("ui", preference.stored_as, stored))?;
        banner::set_title(shell);
    }
    let current = (preference.current)(&shell.session.config().settings);
    shell.console.out.print(&format!("{name}: {current}"))
}
