//! A palette at a colour depth: the style of each role.

use std::collections::BTreeMap;

use nu_ansi_term::Style;

use super::color::{Depth, Rgb};
use super::diff::DiffLines;
use super::palette::Palette;
use super::pen::Pen;

/// What a piece of text is, which decides how it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Muted,
    Accent,
    Prompt,
    Success,
    Warning,
    Error,
    Info,
    Command,
    Heading,
    Strong,
    Keyword,
    String,
    Number,
}

/// `Number` is the last role.
const ROLES: usize = Role::Number as usize + 1;

#[derive(Clone, Debug)]
pub struct Theme {
    styles: [Style; ROLES],
}

impl Theme {
    /// An unknown name gives `mono`. `custom` is `ui.custom_theme` of the settings file, and is
    /// read only by the theme of that name.
    pub fn new(
        name: &str,
        custom: &BTreeMap<String, String>,
        depth: Depth,
    ) -> Result<Theme, String> {
        let palette =
            if name == "custom" { Palette::custom(custom)? } else { Palette::built_in(name) };
        let mut theme = Theme::plain();
        if depth == Depth::None {
            return Ok(theme);
        }
        let bold = Style::new().bold();
        let tint_or_bold = |rgb: Option<Rgb>| rgb.map_or(bold, |rgb| rgb.style(depth));
        let accent = tint_or_bold(palette.accent);
        for (role, style) in [
            (Role::Muted, palette.muted.style(depth)),
            (Role::Accent, accent),
            (Role::Prompt, tint_or_bold(palette.prompt).bold()),
            (Role::Success, palette.success.style(depth)),
            (Role::Warning, palette.warning.style(depth)),
            (Role::Error, palette.error.style(depth)),
            (Role::Info, palette.info.style(depth)),
            (Role::Command, palette.command.style(depth)),
            (Role::Heading, accent.bold()),
            (Role::Strong, bold),
            (Role::Keyword, accent),
            (Role::String, palette.string.style(depth)),
            (Role::Number, palette.number.style(depth)),
        ] {
            theme.styles[role as usize] = style;
        }
        Ok(theme)
    }

    /// The theme that writes no escape byte.
    pub fn plain() -> Theme {
        Theme { styles: [Style::new(); ROLES] }
    }

    pub fn paint(&self, role: Role, text: &str) -> String {
        self.paint_all([(Some(role), text)])
    }

    /// One short line that shows the theme's colours.
    pub fn preview(&self) -> String {
        let samples = [
            (Role::Heading, "Heading"),
            (Role::Command, "code"),
            (Role::Info, "link"),
            (Role::String, "\"text\""),
            (Role::Number, "42"),
            (Role::Success, "+added"),
            (Role::Error, "-removed"),
            (Role::Muted, "note"),
        ];
        samples.map(|(role, text)| self.paint(role, text)).join(" ")
    }

    /// Colours a unified diff, leaving its text as it is.
    pub fn diff(&self, unified: &str) -> String {
        let mut lines = DiffLines::default();
        self.paint_all(unified.split_inclusive('\n').map(|line| (lines.role(line), line)))
    }

    /// The style of a role; no role is body text.
    pub(super) fn style(&self, role: impl Into<Option<Role>>) -> Style {
        role.into().map_or(Style::new(), |role| self.styles[role as usize])
    }

    pub(super) fn is_plain(&self) -> bool {
        self.style(Role::Strong).is_plain()
    }

    fn paint_all<'a>(&self, spans: impl IntoIterator<Item = (Option<Role>, &'a str)>) -> String {
        let (mut pen, mut out) = (Pen::default(), String::new());
        for (role, text) in spans {
            pen.write(self.style(role), text, &mut out);
        }
        pen.lift(&mut out);
        out
    }
}
