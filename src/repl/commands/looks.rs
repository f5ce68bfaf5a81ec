//! How the shell looks, and how much it shows.

use super::{Command, Typed, misuse, nothing, split};
use crate::config::{Settings, keys};
use crate::error::{Code, Error, Result};
use crate::repl::{Shell, banner};
use crate::term::style::{Role, THEMES, Theme, custom_seed};

const LEVELS: [&str; 4] = ["off", "minimal", "moderate", "full"];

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

pub const COMMANDS: &[Command] = &[
    Command {
        name: "theme",
        aliases: &["themes"],
        arguments: "[NAME]",
        about: "Choose the colours, from a preview",
        complete: |typed| typed.first(&THEMES),
        run: |shell, name| Box::pin(theme(shell, name)),
    },
    Command {
        name: "setting",
        aliases: &["settings"],
        arguments: "[workspace | terminal-title | busy-loader] [VALUE]",
        about: "Show or save a preference",
        complete: complete_setting,
        run: |shell, arguments| Box::pin(setting(shell, arguments)),
    },
    Command {
        name: "verbose",
        aliases: &["debug"],
        arguments: "[off | minimal | moderate | full]",
        about: "Choose how much tool activity is shown; alone, switch full on or off",
        complete: |typed| typed.first(&LEVELS),
        run: |shell, level| Box::pin(async move { verbose(shell, level) }),
    },
    Command {
        name: "mouse",
        aliases: &[],
        arguments: "",
        about: "Explain why there is no mouse mode",
        complete: nothing,
        run: |shell, _| {
            Box::pin(async {
                shell.console.print("Codexa never captures the mouse, so your terminal keeps both the wheel and selection.")
            })
        },
    },
];

async fn theme(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let settings = &shell.session.config().settings;
    let custom = Some(settings.custom_theme()).filter(|colours| !colours.is_empty());
    let colours = custom.clone().unwrap_or_else(custom_seed);
    let name = if name.is_empty() {
        let preview = |name: &str| {
            let sample = Theme::new(name, &colours, shell.console.color_depth()).map_or_else(
                |problem| shell.console.paint(Role::Error, &problem),
                |theme| theme.preview(),
            );
            (name.to_owned(), sample + if name == settings.theme() { "  (current)" } else { "" })
        };
        let options = THEMES.map(preview);
        let Some(picked) = shell.console.pick("theme", &options).await? else { return Ok(()) };
        THEMES[picked]
    } else {
        let known = THEMES.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            Error::usage(Code::Usage, format!("there is no theme named {name}"))
                .hint(format!("themes: {}", THEMES.join(", ")))
        })?
    };
    let settings = &mut shell.session.config_mut().settings;
    if name == "custom" && custom.is_none() {
        settings.save("ui", "custom_theme", colours.into_iter().collect())?;
    }
    settings.save("ui", "theme", name.into())?;
    let place = if name == "custom" {
        format!(" (its colours are ui.custom_theme in {})", settings.path.display())
    } else {
        String::new()
    };
    shell.console.configure(shell.session.config());
    shell.console.print_styled(&format!(
        "theme: {}",
        shell.console.paint(Role::Accent, &format!("{name}{place}"))
    ))
}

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
            let options = PREFERENCES.each_ref().map(|known| {
                (
                    known.names[0].to_owned(),
                    shell
                        .console
                        .paint(Role::Muted, &(known.current)(&shell.session.config().settings)),
                )
            });
            let Some(preference) =
                shell.console.pick("setting", &options).await?.map(|picked| &PREFERENCES[picked])
            else {
                return Ok(());
            };
            (
                preference,
                shell
                    .console
                    .pick_word(preference.names[0], preference.values)
                    .await?
                    .unwrap_or_default(),
            )
        }
        (name, value) => (
            PREFERENCES
                .iter()
                .find(|known| known.names.contains(&name))
                .ok_or_else(|| misuse("setting", name))?,
            value,
        ),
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
        shell.session.config_mut().settings.save("ui", preference.stored_as, stored)?;
        shell.console.configure(shell.session.config());
        banner::set_title(shell);
    }
    shell
        .console
        .print(&format!("{name}: {}", (preference.current)(&shell.session.config().settings)))
}

fn verbose(shell: &mut Shell, typed: &str) -> Result<()> {
    let config = shell.session.config_mut();
    let level = match typed {
        "" if config.text(keys::TRACING) == Some("full") => "moderate",
        "" | "on" => "full",
        level => level,
    };
    config.set(keys::TRACING, level, "the shell").map_err(|_| misuse("verbose", typed))?;
    shell.console.configure(shell.session.config());
    shell.console.print(&format!("verbose: {}", level.to_lowercase()))
}
