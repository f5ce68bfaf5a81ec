//! Cuts text to a display width.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Cuts between graphemes, and ends in `...` (or as much of it as fits) when it cuts.
pub fn shorten(text: &str, width: usize) -> String {
    if fitting(text, width).len() == text.len() {
        return text.to_owned();
    }
    let dots = fitting("...", width);
    [fitting(text, width - dots.len()), dots].concat()
}

fn fitting(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflow = text.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > width
    });
    overflow.map_or(text, |(at, _)| &text[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_is_too_wide_is_cut() {
        let at = |width| shorten("日本語 ok", width);
        assert_eq!([0, 2, 4, 5, 8, 9].map(at), ["", "..", "...", "日...", "日本...", "日本語 ok"]);
    }

    #[test]
    fn cuts_fall_between_graphemes_at_every_width() {
        let title = "修正 👩‍👩‍👧‍👦 cafe\u{301} 🇯🇵 and a long tail that never fits";
        for width in 0..=40 {
            let short = shorten(title, width);
            assert!((width.saturating_sub(1)..=width).contains(&short.width()), "{short}");
            let kept = short.trim_end_matches('.');
            assert!(title.starts_with(kept));
            assert!(title.grapheme_indices(true).any(|(at, _)| at == kept.len()), "{short}");
        }
    }
}
