mod blocks;
mod inline;
mod stream;
mod wrapping;

use std::collections::BTreeMap;

use super::Markdown;
use crate::term::style::{Background, ColorDepth, Theme};

fn writer(depth: ColorDepth, width: usize) -> Markdown {
    Markdown::new(
        Theme::new("purple", &BTreeMap::new(), depth, Background::Dark).unwrap(),
        width,
        false,
    )
}

fn colored() -> Markdown {
    writer(ColorDepth::Ansi16, 40)
}

/// Given a theme with colours, which `plain` must overrule.
fn plain(width: usize) -> Markdown {
    Markdown::new(
        Theme::new("purple", &BTreeMap::new(), ColorDepth::TrueColor, Background::Dark).unwrap(),
        width,
        true,
    )
}

fn render(mut markdown: Markdown, text: &str) -> String {
    let mut out = String::new();
    markdown.push(text, &mut out);
    markdown.finish(&mut out);
    out
}

/// Replaces each SGR sequence by what `show` makes of its parameters.
fn map_styles(styled: &str, show: impl Fn(&str) -> String) -> String {
    let mut parts = styled.split("\x1b[");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (codes, rest) = part.split_once('m').unwrap();
        assert!(codes.chars().all(|c| c.is_ascii_digit() || c == ';'), "not SGR: {part:?}");
        text + &show(codes) + rest
    })
}

/// The characters on a colour terminal.
fn screen(text: &str) -> String {
    map_styles(&render(colored(), text), |_| String::new())
}

/// The same with its styles, as in `{1}bold{0}`.
fn styles(text: &str) -> String {
    map_styles(&render(colored(), text), |codes| format!("{{{codes}}}"))
}
