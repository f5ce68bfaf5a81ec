//! A palette at a colour depth: the style of each role.

use std::collections::BTreeMap;

use nu_ansi_term::{Color, Style};

use super::color::{Background, ColorDepth, Rgb};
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
        depth: ColorDepth,
        background: Background,
    ) -> Result<Theme, String> {
        let palette = if name == "custom" {
            Palette::custom(custom, background)?
        } else {
            Palette::built_in(name, background)
        };
        let mut theme = Theme::plain();
        if depth == ColorDepth::None {
            return Ok(theme);
        }
        let bold = Style::new().bold();
        let tint = |rgb: Rgb| rgb.style(depth, background);
        let tint_or_bold = |rgb: Option<Rgb>| rgb.map_or(bold, tint);
        let accent = tint_or_bold(palette.accent);
        // The terminal's own yellow fades on a light background.
        let warning = match (depth, background) {
            (ColorDepth::Ansi16, Background::Dark) => Color::Yellow.bold(),
            (ColorDepth::Ansi16, _) => Color::Magenta.bold(),
            _ => tint(palette.warning),
        };
        for (role, style) in [
            (Role::Muted, tint(palette.muted)),
            (Role::Accent, accent),
            (Role::Prompt, tint_or_bold(palette.prompt).bold()),
            (Role::Success, tint(palette.success)),
            (Role::Warning, warning),
            (Role::Error, tint(palette.error)),
            (Role::Info, tint(palette.info)),
            (Role::Command, tint(palette.command)),
            (Role::Heading, accent.bold()),
            (Role::Strong, bold),
            (Role::Keyword, accent),
            (Role::String, tint(palette.string)),
            (Role::Number, tint(palette.number)),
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
        let mut pen = Pen::default();
        let mut out = String::new();
        for (role, text) in spans {
            pen.write(self.style(role), text, &mut out);
        }
        pen.lift(&mut out);
        out
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::term::style::{THEMES, custom_seed};

    const DEPTHS: [ColorDepth; 3] =
        [ColorDepth::Ansi16, ColorDepth::Ansi256, ColorDepth::TrueColor];

    fn theme(name: &str, depth: ColorDepth) -> Theme {
        Theme::new(name, &custom_seed(Background::Dark), depth, Background::Dark).unwrap()
    }

    fn custom(key: &str, value: &str) -> BTreeMap<String, String> {
        BTreeMap::from([(key.to_owned(), value.to_owned())])
    }

    #[test]
    fn every_colour_reads_on_light_and_dark_backgrounds() {
        check_contrast(Background::Unknown, &["#FFFFFF", "#000000"]);
        check_contrast(Background::Light, &["#FFFFFF", "#FDF6E3", "#EFF1F5"]);
        check_contrast(Background::Dark, &["#000000", "#1E1E1E", "#282A36", "#002B36", "#2E3440"]);
    }

    fn check_contrast(kind: Background, backgrounds: &[&str]) {
        for (name, depth) in THEMES.into_iter().flat_map(|name| DEPTHS.map(|depth| (name, depth))) {
            for style in Theme::new(name, &custom_seed(kind), depth, kind).unwrap().styles {
                assert_eq!(style.background, None);
                let rgb = match (style.foreground, depth) {
                    (Some(Color::Rgb(r, g, b)), ColorDepth::TrueColor) => Rgb([r, g, b]),
                    (Some(Color::Fixed(index)), ColorDepth::Ansi256) => Rgb::of_index(index),
                    (Some(Color::Rgb(..) | Color::Fixed(_)), _) => panic!("too deep for {depth:?}"),
                    // The terminal defines the named colours.
                    _ => continue,
                };
                for background in backgrounds {
                    let [a, b] =
                        [rgb, Rgb::parse(background).unwrap()].map(|c| c.luminance() + 0.05);
                    let contrast = a.max(b) / a.min(b);
                    assert!(
                        contrast >= 4.5,
                        "{name} {depth:?}: {rgb} on {background} is {contrast}"
                    );
                }
            }
        }
    }

    #[test]
    fn built_in_themes_differ_and_an_unknown_name_is_the_default() {
        for depth in [ColorDepth::Ansi256, ColorDepth::TrueColor] {
            let previews: BTreeSet<_> = THEMES.map(|name| theme(name, depth).preview()).into();
            // `custom` starts as a copy of `purple`, but for the colours that it has no key for.
            assert!(previews.len() >= THEMES.len() - 1);
            assert_eq!(theme("nope", depth).styles, theme(THEMES[0], depth).styles);
        }
    }

    #[test]
    fn sixteen_colours_keep_added_green_and_removed_red() {
        for name in THEMES {
            let diff = theme(name, ColorDepth::Ansi16).diff(" same\n-old\n+new");
            assert_eq!(diff, " same\n\x1b[31m-old\x1b[0m\n\x1b[32m+new\x1b[0m", "{name}");
        }
    }

    #[test]
    fn no_depth_means_no_escape_byte() {
        let theme = theme("purple", ColorDepth::None);
        assert_eq!(theme.paint(Role::Heading, "a\nb"), "a\nb");
        assert_eq!(theme.diff("-a\n+b\n"), "-a\n+b\n");
        assert!(!theme.preview().contains('\x1b'));
    }

    #[test]
    fn custom_colours_are_exact_and_the_rest_come_from_dark() {
        let mine = Theme::new(
            "custom",
            &custom("accent", "#bb9AF7"),
            ColorDepth::TrueColor,
            Background::Dark,
        )
        .unwrap();
        assert_eq!(mine.paint(Role::Accent, "x"), "\x1b[38;2;187;154;247mx\x1b[0m");
        assert_eq!(mine.style(Role::Info), theme("dark", ColorDepth::TrueColor).style(Role::Info));
    }

    #[test]
    fn a_bad_custom_colour_names_its_key_and_spoils_no_other_theme() {
        for value in ["red", "#fff", "BB9AF7", "#+B9AF7", "#ééé", "#BB9AF7FF", "", "\x1b[2J"] {
            let colors = custom("prompt", value);
            let error =
                Theme::new("custom", &colors, ColorDepth::None, Background::Dark).unwrap_err();
            assert!(error.contains("ui.custom_theme.prompt") && !error.contains('\x1b'), "{error}");
            assert!(Theme::new("ocean", &colors, ColorDepth::TrueColor, Background::Dark).is_ok());
        }
    }
}
