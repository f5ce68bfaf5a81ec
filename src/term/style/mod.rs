//! Colours and Markdown, as pure functions from text to styled text.

mod color;
mod diff;
mod highlight;
mod markdown;
mod palette;
mod pen;
mod shorten;
mod theme;
mod wrap;

pub use color::{Background, ColorDepth, Rgb};
pub use markdown::{Markdown, code_blocks};
pub use palette::{THEMES, custom_seed};
pub use shorten::shorten;
pub use theme::{Role, Theme};
pub use wrap::Paragraphs;
