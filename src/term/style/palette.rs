//! The colours of each theme.
//!
//! A built-in theme chooses only hue and saturation. The luminance is one that reads on the background.

use std::collections::BTreeMap;

use super::color::{Background, Rgb};

/// The theme names. The first is the default.
pub const THEMES: [&str; 16] = [
    "mono",
    "purple",
    "dark",
    "black",
    "emerald",
    "solar",
    "cyber",
    "ocean",
    "nordic",
    "green",
    "amber",
    "vaporwave",
    "dracula",
    "gruvbox",
    "synthwave",
    "custom",
];

/// Those of most colours, and of the muted one.
fn luminances(background: Background) -> (f32, f32) {
    match background {
        Background::Light => (0.12, 0.145),
        Background::Dark => (0.42, 0.35),
        Background::Unknown => (0.183, 0.183),
    }
}

/// Hue in degrees and saturation in percent.
type Tone = (u16, u8);

/// Accent, info, command, string, number and muted.
#[rustfmt::skip]
fn tones(name: &str) -> [Tone; 6] {
    match name {
        "purple" =>    [(268, 85), (228, 80), (310, 55), (165, 50), (25, 70),  (265, 10)],
        "dark" =>      [(215, 90), (188, 70), (268, 70), (125, 38), (28, 75),  (215, 9)],
        "black" =>     [(0, 0),    (205, 90), (180, 90), (130, 65), (35, 95),  (0, 0)],
        "emerald" =>   [(155, 85), (200, 65), (178, 70), (88, 50),  (40, 75),  (160, 8)],
        "solar" =>     [(24, 90),  (205, 70), (45, 95),  (175, 60), (335, 65), (190, 9)],
        "cyber" =>     [(184, 100), (310, 95), (56, 100), (135, 90), (272, 95), (195, 11)],
        "ocean" =>     [(203, 90), (232, 75), (180, 75), (155, 50), (12, 70),  (205, 12)],
        "nordic" =>    [(213, 42), (193, 45), (175, 32), (95, 28),  (310, 24), (220, 11)],
        "green" =>     [(125, 75), (160, 60), (95, 65),  (72, 55),  (175, 55), (125, 8)],
        "amber" =>     [(36, 100), (18, 75),  (48, 80),  (72, 50),  (4, 65),   (35, 10)],
        "vaporwave" => [(320, 85), (187, 75), (265, 85), (160, 60), (20, 85),  (280, 11)],
        "dracula" =>   [(328, 95), (137, 60), (265, 88), (62, 55),  (192, 75), (228, 12)],
        "gruvbox" =>   [(22, 90),  (170, 25), (42, 80),  (64, 62),  (338, 42), (30, 11)],
        "synthwave" => [(335, 100), (278, 95), (190, 95), (28, 100), (50, 95),  (255, 12)],
        _ =>           [(0, 0),    (218, 36), (200, 40), (130, 22), (30, 36),  (0, 0)],
    }
}

pub struct Palette {
    /// `None` is the terminal's own text colour, for the themes that have no tint.
    pub accent: Option<Rgb>,
    pub prompt: Option<Rgb>,
    pub info: Rgb,
    pub command: Rgb,
    pub string: Rgb,
    pub number: Rgb,
    pub muted: Rgb,
    pub success: Rgb,
    pub warning: Rgb,
    pub error: Rgb,
}

impl Palette {
    /// A name that is not built in gives `mono`.
    pub fn built_in(name: &str, background: Background) -> Palette {
        let (luminance, muted_luminance) = luminances(background);
        let color = |(hue, saturation)| Rgb::with_luminance(hue, saturation, luminance);
        let [accent, info, command, string, number, muted] = tones(name);
        // Success, warning and error keep their hues everywhere, and are as vivid as the theme.
        let vivid = accent.1.clamp(60, 85);
        let accent = (accent.1 > 0).then(|| color(accent));
        Palette {
            accent,
            prompt: accent,
            info: color(info),
            command: color(command),
            string: color(string),
            number: color(number),
            muted: Rgb::with_luminance(muted.0, muted.1, muted_luminance),
            success: color((135, vivid - 2)),
            warning: color((40, vivid + 15)),
            error: color((2, vivid + 10)),
        }
    }

    /// The user's colours exactly as given, over those of `dark`.
    pub fn custom(
        colors: &BTreeMap<String, String>,
        background: Background,
    ) -> Result<Palette, String> {
        let mut palette = Palette::built_in("dark", background);
        for (key, value) in colors {
            let rgb = Rgb::parse(value.trim()).ok_or_else(|| {
                let key = key.escape_debug();
                format!("ui.custom_theme.{key} is {value:?}, but must be a colour as #RRGGBB.")
            })?;
            match key.as_str() {
                "accent" => palette.accent = Some(rgb),
                "prompt" => palette.prompt = Some(rgb),
                "info" => palette.info = rgb,
                "command" => palette.command = rgb,
                "textMuted" => palette.muted = rgb,
                "success" => {
                    palette.success = rgb;
                    palette.string = rgb;
                }
                "warning" => {
                    palette.warning = rgb;
                    palette.number = rgb;
                }
                "error" => palette.error = rgb,
                // The other keys colour backgrounds, body text and panels, which we never paint.
                _ => {}
            }
        }
        Ok(palette)
    }
}

/// What is saved when `custom` is first picked: `purple`, under the keys that have an effect.
pub fn custom_seed(background: Background) -> BTreeMap<String, String> {
    let purple = Palette::built_in("purple", background);
    [
        ("accent", purple.accent),
        ("prompt", purple.prompt),
        ("info", Some(purple.info)),
        ("command", Some(purple.command)),
        ("textMuted", Some(purple.muted)),
        ("success", Some(purple.success)),
        ("warning", Some(purple.warning)),
        ("error", Some(purple.error)),
    ]
    .into_iter()
    .filter_map(|(key, rgb)| Some((key.to_owned(), rgb?.to_string())))
    .collect()
}
