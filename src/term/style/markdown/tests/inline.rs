use super::*;

#[test]
fn marks_become_styles() {
    for (text, expected) in [
        ("**a** *b* _c_ ~~d~~ __e f__", "{1}a{0} {3}b{0} {3}c{0} {9}d{0} {1}e f{0}"),
        ("***all***", "{1;3}all{0}"),
        ("**a *b***", "{1}a {0}{1;3}b{0}"),
        ("***a* b**", "{1;3}a{0}{1} b{0}"),
        ("*a **b** c*", "{3}a {0}{1;3}b{0}{3} c{0}"),
        ("**Note:** (*so*), **a**/**b**", "{1}Note:{0} ({3}so{0}), {1}a{0}/{1}b{0}"),
        ("**.env** and **/help**", "{1}.env{0} and {1}/help{0}"),
        ("这是**重要**的", "这是{1}重要{0}的"),
        ("`a * b` `` `c` ``", "{35}a * b{0} {35}`c`{0}"),
        ("**use `**` here**", "{1}use {0}{1;35}**{0}{1} here{0}"),
        (r"\*not\* snake\_case", "*not* snake_case"),
        ("[docs](https://a.b/c_(d))", "{4;94}docs{0}{2} (https://a.b/c_(d)){0}"),
        ("[a.rs](a.rs)", "{4;94}a.rs{0}"),
        ("[f](<my dir/f>)", "{4;94}f{0}{2} (my dir/f){0}"),
    ] {
        assert_eq!(styles(text), format!("{expected}\n"), "{text}");
    }
}

#[test]
fn text_that_only_looks_like_markup_is_untouched() {
    for text in [
        "snake_case_name and _private and __init__.py or __main__",
        "2 * 3 * 4 and 2*3*4 and a**b or c**d",
        "*.rs and *.py, *.c,*.h, src/**/*.rs or **/a/** and *test*.rs",
        "f(*args, **kwargs) and (*p)*(*q) and char **argv",
        "an unclosed **bold, *italic, ~~strike and `tick",
        "[x] and [1][2] and a[i](x.y) and [T](x) and [open",
        "Vec<T> and <div> and <https://a.b> and &amp;",
        "![alt](a.png) and https://a.b/_c_/*d*",
        r"C:\Users\_me\*, src\*.rs, \d+\.\[ and \\host",
        "~/a and ~5 to ~6 and ` ` and *_*",
        "#include <a.h>",
        "#1 fan",
        ">>> 1 + 1",
        "-5 is --less",
        "3.14 is near",
        "| not a table",
        "a | b",
    ] {
        assert_eq!(render(writer(ColorDepth::Ansi16, 0), text), format!("{text}\n"));
    }
}

#[test]
fn without_colour_the_marks_stay() {
    let text = "## Title\n**a** ~~b~~ `c` [d](e.f)\n```sh\nls\n```\n";
    assert_eq!(render(writer(ColorDepth::None, 80), text), text);
    assert_eq!(render(plain(80), text), text);
}
