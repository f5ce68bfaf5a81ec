//! `/theme`.

use super::{DuringTurn, SlashCommand};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::style::Role;
use crate::term::style::{THEMES, Theme, custom_seed};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "theme",
    aliases: &["themes"],
    arguments: "[NAME]",
    about: "Choose the colours, from a preview",
    complete: |typed| typed.first(&THEMES),
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(theme(shell, name)),
};

async fn theme(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let settings = &shell.session.config().settings;
    let custom = Some(settings.custom_theme()).filter(|colours| !colours.is_empty());
    let background = shell.console.out.background();
    let colours = custom.clone().unwrap_or_else(|| custom_seed(background));
    let name = if name.is_empty() {
        let preview = |name: &str| {
            let sample = Theme::new(name, &colours, shell.console.out.color_depth(), background)
                .map_or_else(
                    |problem| shell.console.out.paint(Role::Error, &problem),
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
    shell.change_config(|config| {
        if name == "custom" && custom.is_none() {
            config.settings.save("ui", "custom_theme", colours.into_iter().collect())?;
        }
        config.settings.save("ui", "theme", name.into())
    })?;
    let mut shown = name.to_owned();
    if name == "custom" {
        let file = shell.session.config().settings.path.display();
        shown += &format!(" (its colours are ui.custom_theme in {file})");
    }
    shell
        .console
        .out
        .print_styled(&format!("theme: {}", shell.console.out.paint(Role::Accent, &shown)))
}
