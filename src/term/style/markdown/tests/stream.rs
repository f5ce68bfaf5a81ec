use super::*;

#[rustfmt::skip]
const FRAGMENTS: [&str; 52] = [
    "\n", "\n", "\n", "\n\n", " ", " ", "  ", "\t", "*", "**", "***", "_", "__", "~~", "`", "``",
    "\n```", "\n```\n", "\n```json\n", "\n```diff\n", "~~~", "#", "\n## ", "- ", "+ ", "1", "2. ",
    ".", "> ", ">", "|", "\n|a|b|\n|-|-:|\n|", "---", "[", "]", "(", ")", "](a.b)", "[ ] ", "\\",
    "<br>", ":", "/", "\"", "word", "other", "é", "e\u{301}", "日本", "👩‍👧", "\u{a0}", "@@ -1 +1 @@",
];

fn arbitrary(rng: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(..40) {
        let fragment = FRAGMENTS[rng.usize(..FRAGMENTS.len())];
        match rng.u8(..100) {
            0 => text.push_str(&fragment.repeat(rng.usize(..300))),
            1..4 => text.push(rng.char('\u{a0}'..)),
            _ => text.push_str(fragment),
        }
    }
    text
}

fn pushed(text: &str) -> String {
    let mut out = String::new();
    writer(ColorDepth::Ansi16, 0).push(text, &mut out);
    map_styles(&out, |_| String::new())
}

#[test]
fn any_text_renders_the_same_however_it_is_split() {
    for seed in 0..800 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = arbitrary(&mut rng);
        let width = rng.usize(..60);
        let new = || match seed % 4 {
            0 => plain(width),
            1 => writer(ColorDepth::None, width),
            _ => writer(ColorDepth::TrueColor, width),
        };
        let mut markdown = new();
        let mut out = String::new();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let delta;
            (delta, rest) = rest.split_at(rest.ceil_char_boundary(rng.usize(..6)));
            markdown.push(delta, &mut out);
        }
        markdown.finish(&mut out);
        assert_eq!(out, render(new(), &text), "seed {seed}");

        let shown = map_styles(&out, |_| String::new());
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "seed {seed}");
        assert!(seed % 4 > 1 || shown == out, "seed {seed} has styles");
        assert!(seed % 4 > 0 || out.chars().all(|c| c.is_ascii() || text.contains(c)), "{seed}");
        assert!(out.is_empty() || out.ends_with('\n'), "seed {seed}");
        let open = |line: &str| line.rfind('\x1b') != line.rfind("\x1b[0m");
        assert!(!out.lines().any(open), "seed {seed} leaves a style open");
        for word in ["word", "other", "é"] {
            // Records repeat their header, so a word may gain copies.
            assert!(shown.matches(word).count() >= text.matches(word).count(), "seed {seed}");
        }
    }
}

#[test]
fn prose_appears_as_it_arrives() {
    for (text, shown) in [
        ("H", "H"),
        ("Hello!", "Hello!"),
        ("42", "42"),
        ("a\n3.", "a\n3."),
        ("- first", "• first"),
        ("## Tit", "Tit"),
        ("snake_", "snake_"),
        ("2 * 3", "2 * 3"),
        ("see [1] a", "see [1] a"),
        ("a **b** c **d", "a b c "),
        ("| a |\nb", "| a |\nb"),
    ] {
        assert_eq!(pushed(text), shown);
    }
}

#[test]
fn nothing_but_a_table_is_held_without_bound() {
    for start in ["**", "`", "[", "[a](", "|", "```", "```sh\n", "- ", " "] {
        for filler in ["word ", " ", "*a ", "-"] {
            let text = format!("{start}{}", filler.repeat(4000 / filler.len()));
            assert!(pushed(&text).len() + 500 > text.len(), "{start:?} then {filler:?}");
        }
    }
}

#[test]
fn plain_prose_and_numbered_lines_cost_no_extra_byte() {
    let text: String =
        (1..=500).map(|n| format!("{n}. A line (one of 500), it's plain.\n")).collect();
    assert_eq!(render(writer(ColorDepth::TrueColor, 40), &text), text);
    assert_eq!(render(colored(), ""), "");
}

#[test]
fn rows_past_a_tables_limit_are_written_plainly_as_they_come() {
    let mut markdown = plain(40);
    let mut out = String::new();
    markdown.push(&format!("| a | b |\n|---|---|\n{}", "| 1 | 2 |\n".repeat(2002)), &mut out);
    assert_eq!(out, format!("a | b\n--+--\n{}{}", "1 | 2\n".repeat(2000), "| 1 | 2 |\n".repeat(2)));
    out.clear();
    markdown.push("\n| c |\n|---|\n| 3 |\n\n", &mut out);
    assert_eq!(out, "\nc\n-\n3\n\n");
}

#[test]
fn no_construct_holds_back_an_unbounded_amount() {
    for start in
        ["| a |\n|---|\n| ", "| ", "```", "```rust\n", "# ", "> - ", "**", "`", "[", "    "]
    {
        let mut markdown = colored();
        let mut out = String::new();
        markdown.push(&format!("{start}{}", "z".repeat(300_000)), &mut out);
        assert!(out.matches('z').count() > 299_000, "{start:?}");
    }
}
