use super::*;
use crate::term::style::code_blocks;

const TABLE: &str = "\
| Name | n | Note |
|---|--:|:-:|
| 日本 | 1 | `a|b` |
| cafe\u{301} | 200 |
";
const WORDY_TABLE: &str = "\
| Key | Meaning |
|---|---|
| a | one two three four five |
| b | six<br>seven |
";

#[test]
fn headings_lists_quotes_and_rules() {
    assert_eq!(styles("# A\n### `b` c"), "{1;4;35}A{0}\n{1;35}b c{0}\n");
    let text = "- a\n  * b\n10. c\n- [x] d\n- [ ] e\n+ f\n> > g\n>\n> - h\n* * *\n";
    let rich = "• a\n  ◦ b\n10. c\n• [✓] d\n• [ ] e\n+ f\n│ │ g\n│\n│ • h\n";
    assert_eq!(screen(text), format!("{rich}{}\n", "─".repeat(40)));
    assert_eq!(render(plain(40), text), text);
}

#[test]
fn indentation_means_code_only_outside_a_list() {
    assert_eq!(screen("Run:\n\n    - `a` *b*\n"), "Run:\n\n    - `a` *b*\n");
    assert_eq!(screen("1. Run:\n\n    - `a` *b*\n"), "1. Run:\n\n    ◦ a b\n");
}

#[test]
fn code_is_shown_and_copied_exactly() {
    let long = format!("echo {}\n", "*x* ".repeat(600));
    for (text, code) in [
        ("```make\nall:\n\tcc  a.c \n\n```", "all:\n\tcc  a.c \n\n"),
        ("1. Do:\n   ```py\n   if a:\n       b\n\tc\n   ```", "if a:\n    b\n\tc\n"),
        ("- ```sh\n  ls\n  ```", "ls\n"),
        ("> ```\n> a\n>   b\n> ```", "a\n  b\n"),
        ("> ```\n> a\nout of the quote", "a\n"),
        ("````md\n```sh\n# a\n```\n````", "```sh\n# a\n```\n"),
        ("~~~nosuchlanguage\n```\n| a |\n~~~", "```\n| a |\n"),
        ("```rust\ncut short", "cut short\n"),
        (&format!("```sh\n{long}ls\n```"), &format!("{long}ls\n")),
    ] {
        assert_eq!(code_blocks(text), [code], "{text}");
        assert!(screen(text).contains(&format!("─\n{code}─")), "{text}");
        assert!(render(plain(40), text).contains(&format!("\n{code}")), "{text}");
    }
    assert_eq!(code_blocks("```\r\na\r\n```\r\n```b``` is inline\n```\n```"), ["a\n", ""]);
}

#[test]
fn code_and_diffs_take_the_colours_of_the_theme() {
    let code = styles("```rust,ignore\nlet a = \"b\"; /* c\nd */\n```");
    assert!(code.contains("\n{35}let{0} a = {36}\"b\"{0}; {2}/* c{0}\n{2}d */{0}\n"), "{code}");
    let diff = styles("```diff\n-a\n+b\n c\n```");
    assert!(diff.contains("\n{31}-a{0}\n{32}+b{0}\n c\n"), "{diff}");
}

#[test]
fn a_table_is_aligned_by_display_width() {
    let expected = "\
Name |   n | Note
-----+-----+------
日本 |   1 | `a|b`
cafe\u{301} | 200 |
";
    assert_eq!(render(plain(0), TABLE), expected);
    assert!(screen(TABLE).contains("─────┼─────┼─────\n日本 │   1 │ a|b\n"));
}

#[test]
fn a_wide_table_wraps_its_cells_and_then_becomes_records() {
    let wrapped = "\
Key | Meaning
----+---------------
a   | one two three
    | four five
----+---------------
b   | six
    | seven
";
    assert_eq!(render(plain(20), WORDY_TABLE), wrapped);
    let records = "Key: a\nMeaning:\none two\nthree\nfour five\n\nKey: b\nMeaning:\nsix seven\n";
    assert_eq!(render(plain(10), WORDY_TABLE), records);
}

#[test]
fn a_pipe_in_code_is_no_border_however_many_cells_its_row_has() {
    let text = "| a | b | c |\n|-|-|-|\n| `x|y` | 語 |\n| ``|`|`` | ✅ | `||` |\n| ` | ` | z |";
    let expected = "\
a       | b  | c
--------+----+-----
`x|y`   | 語 |
``|`|`` | ✅ | `||`
`       | `  | z
";
    assert_eq!(render(plain(0), text), expected);
}

#[test]
fn a_ragged_table_loses_nothing() {
    let text = "> |a|b\n> |-|-|\n> |1\\|2|3|4|\nafter";
    assert_eq!(render(plain(40), text), "> a   | b\n> ----+----\n> 1|2 | 3|4\nafter\n");
}
