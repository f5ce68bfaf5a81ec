use unicode_width::UnicodeWidthStr;

use super::*;

#[test]
fn rows_hang_under_their_item_and_code_stays_whole() {
    for (text, expected) in [
        ("one two three four five six", "one two three four\nfive six\n"),
        ("10. one two three four five", "10. one two three\n    four five\n"),
        ("> - one two three four", "> - one two three\n>   four\n"),
        ("then run `a b c d e f` now", "then run\n`a b c d e f` now\n"),
        ("see a/very/long/path/to/a/file it", "see\na/very/long/path/to/a/file it\n"),
        ("日本語の文章は、単語の間に空白がない。", "日本語の文章は、単\n語の間に空白がな\nい。\n"),
        ("```\none two three four five six\n```", "```\none two three four five six\n```\n"),
        ("    one two three four five six", "    one two three four five six\n"),
    ] {
        assert_eq!(render(plain(20), text), expected);
    }
}

#[test]
fn any_prose_fits_and_keeps_its_words() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let words = [
            "a",
            "word",
            "**strong**",
            "cafe\u{301}",
            "👩\u{200d}👧",
            "❤\u{fe0f}",
            "`x`",
            "twelveletter",
        ];
        let text: Vec<&str> = (0..60).map(|_| words[rng.usize(..words.len())]).collect();
        let width = rng.usize(20..90);
        let shown = |width| {
            map_styles(&render(writer(ColorDepth::Ansi16, width), &text.join(" ")), |_| {
                String::new()
            })
        };
        assert!(shown(width).lines().all(|line| line.width() < width), "seed {seed}");
        assert_eq!(shown(width).trim_end().replace('\n', " "), shown(0).trim_end(), "seed {seed}");
    }
}

#[test]
fn a_pause_shows_the_open_word_unless_its_rest_may_not_fit() {
    for (text, shown) in [("one tw", " tw"), ("one two three four five six sev", "")] {
        let mut markdown = plain(40);
        markdown.push(text, &mut String::new());
        assert_eq!(markdown.pause(), shown);
    }
}
