//! Colour arithmetic, and stepping a colour down to what the terminal can show.

use std::fmt;
use std::ops::RangeInclusive;

use nu_ansi_term::{Color, Style};

/// What the text stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Background {
    Light,
    Dark,
    #[value(skip)]
    Unknown,
}

impl Background {
    pub fn of(colour: Rgb) -> Self {
        if colour.luminance() > *Self::Unknown.legible().end() { Self::Light } else { Self::Dark }
    }

    /// Reads `COLORFGBG`, which ends in the number of one of the 16 colours.
    pub fn named_by(variable: &str) -> Self {
        match variable.rsplit(';').next().and_then(|number| number.parse().ok()) {
            Some(0..=6 | 8) => Self::Dark,
            Some(7 | 9..=15) => Self::Light,
            _ => Self::Unknown,
        }
    }

    /// The luminances with a contrast of 4.5:1 on it: on an off-white, on a dark grey, or on both white and black.
    pub fn legible(self) -> RangeInclusive<f32> {
        match self {
            Self::Light => 0.0..=0.15,
            Self::Dark => 0.34..=1.0,
            Self::Unknown => 0.175..=0.183,
        }
    }
}

/// How many colours to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorDepth {
    /// Not one escape byte, not even bold.
    None,
    Ansi16,
    Ansi256,
    TrueColor,
}

impl ColorDepth {
    /// What a terminal with these `TERM` and `COLORTERM` values can show. Never `None`.
    pub fn of_terminal(term: &str, colorterm: &str) -> ColorDepth {
        let named = |names: &[&str]| names.iter().any(|name| term.contains(name));
        if ["truecolor", "24bit"].iter().any(|value| colorterm.eq_ignore_ascii_case(value))
            || named(&["direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot"])
        {
            ColorDepth::TrueColor
        } else if named(&["256"]) {
            ColorDepth::Ansi256
        } else {
            ColorDepth::Ansi16
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    /// Reads `#RRGGBB`.
    pub fn parse(text: &str) -> Option<Rgb> {
        let digits = text.strip_prefix('#').filter(|d| d.len() == 6 && !d.starts_with('+'))?;
        let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some(Rgb(rgb))
    }

    /// The colour with this HSL hue (degrees) and saturation (percent) that has this luminance.
    pub fn with_luminance(hue: u16, saturation: u8, luminance: f32) -> Rgb {
        let at = |lightness: f32| {
            let reach = f32::from(saturation) / 100.0 * lightness.min(1.0 - lightness);
            Rgb([0.0, 8.0, 4.0].map(|offset| {
                let k = (offset + f32::from(hue) / 30.0) % 12.0;
                ((lightness - reach * (k - 3.0).min(9.0 - k).clamp(-1.0, 1.0)) * 255.0) as u8
            }))
        };
        let mut low = 0.0;
        let mut high = 1.0;
        for _ in 0..10 {
            let middle = f32::midpoint(low, high);
            if at(middle).luminance() < luminance { low = middle } else { high = middle }
        }
        at(low)
    }

    /// Entry 16 to 255 of the 256-colour table. The first 16 are the user's to define.
    pub fn of_index(index: u8) -> Rgb {
        if index >= 232 {
            return Rgb([8 + 10 * (index - 232); 3]);
        }
        let cube = index - 16;
        Rgb([cube / 36, cube / 6 % 6, cube % 6].map(|n| if n == 0 { 0 } else { 55 + 40 * n }))
    }

    /// Relative luminance, as WCAG defines it.
    pub fn luminance(self) -> f32 {
        let [r, g, b] = self.0.map(|channel| {
            let c = f32::from(channel) / 255.0;
            if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
        });
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    pub fn style(self, depth: ColorDepth, background: Background) -> Style {
        let [r, g, b] = self.0;
        match depth {
            ColorDepth::None => Style::new(),
            ColorDepth::Ansi16 => self.named_style(),
            ColorDepth::Ansi256 => Color::Fixed(self.nearest_index(background)).normal(),
            ColorDepth::TrueColor => Color::Rgb(r, g, b).normal(),
        }
    }

    /// The hue in degrees, or `None` for what reads as grey.
    fn hue(self) -> Option<f32> {
        let [r, g, b] = self.0.map(f32::from);
        let angle = || (3f32.sqrt() * (g - b)).atan2(2.0 * r - g - b);
        (!self.is_grey()).then(|| angle().to_degrees().rem_euclid(360.0))
    }

    fn is_grey(self) -> bool {
        let [r, g, b] = self.0;
        r.max(g).max(b) - r.min(g).min(b) <= 32
    }

    /// A colour stays a colour, a grey stays grey, and a legible one stays legible.
    fn nearest_index(self, background: Background) -> u8 {
        let is_legible = |rgb: Rgb| background.legible().contains(&rgb.luminance());
        let legible = is_legible(self);
        let fits =
            |other: Rgb| other.is_grey() == self.is_grey() && (!legible || is_legible(other));
        let mut nearest = 16;
        let mut least = u32::MAX;
        for index in 16..=255 {
            let other = Rgb::of_index(index);
            let apart = (0..3).map(|at| u32::from(self.0[at].abs_diff(other.0[at])).pow(2)).sum();
            // Luminance is slow to work out, and this runs before the first prompt.
            if apart < least && fits(other) {
                nearest = index;
                least = apart;
            }
        }
        nearest
    }

    /// Black, white, yellow and the dark blue each fade on some common background, so none is used.
    fn named_style(self) -> Style {
        let Some(hue) = self.hue() else { return Style::new().dimmed() };
        let color = match hue as u16 {
            40..165 => Color::Green,
            165..212 => Color::Cyan,
            212..255 => Color::LightBlue,
            255..340 => Color::Magenta,
            _ => Color::Red,
        };
        color.normal()
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02X}{g:02X}{b:02X}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_follows_the_terminal() {
        for (term, colorterm, depth) in [
            ("xterm-256color", "truecolor", ColorDepth::TrueColor),
            ("xterm-kitty", "", ColorDepth::TrueColor),
            ("tmux-256color", "", ColorDepth::Ansi256),
            ("linux", "", ColorDepth::Ansi16),
            ("", "", ColorDepth::Ansi16),
        ] {
            assert_eq!(ColorDepth::of_terminal(term, colorterm), depth, "{term}");
        }
    }

    #[test]
    fn luminance_matches_the_wcag_reference_points() {
        for (rgb, luminance) in [([0; 3], 0.0), ([255; 3], 1.0), ([0x76; 3], 0.1812)] {
            assert!((Rgb(rgb).luminance() - luminance).abs() < 0.001, "{rgb:?}");
        }
    }

    #[test]
    fn a_colour_of_the_table_steps_down_to_itself() {
        assert_eq!(Rgb::of_index(67), Rgb([0x5f, 0x87, 0xaf]));
        for index in 16..=255 {
            assert_eq!(Rgb::of_index(index).nearest_index(Background::Dark), index);
        }
    }
}
