use super::Keypress::{Alt, Enter, Escape, Newline};
use super::*;

fn text(text: &str) -> Keypress {
    Keypress::Text(text.to_owned())
}

fn paste(text: &str) -> Keypress {
    Keypress::Paste(text.to_owned())
}

/// The keys of reads that each end in a pause.
fn keys_of(reads: &[&str]) -> Vec<Keypress> {
    let mut decoder = KeyDecoder::default();
    for read in reads {
        decoder.push(read.as_bytes());
        decoder.pause();
    }
    decoder.keys.into()
}

#[test]
fn input_split_anywhere_gives_the_same_keys() {
    let typed = "né語\x7f\x1b[A\x1b[1;5C\x1b[27;2;13~\x1b]11;rgb:ffff/0/12\x1b\\\x1b[200~a\r/quit\r\n\x1b[201~\r\n\x1b";
    for at in 0..typed.len() {
        let mut decoder = KeyDecoder::default();
        decoder.push(&typed.as_bytes()[..at]);
        decoder.push(&typed.as_bytes()[at..]);
        decoder.pause();
        let first: String =
            decoder.keys.iter().take_while(|key| key.has_text()).map(Keypress::as_pasted).collect();
        let rest: Vec<_> = decoder.keys.into_iter().skip_while(Keypress::has_text).collect();
        assert_eq!(first, "né語", "{at}");
        let expected = [
            Keypress::Backspace,
            Keypress::Up,
            Alt('f'),
            Newline,
            paste("a\n/quit\n"),
            Enter,
            Escape,
        ];
        assert_eq!(rest, expected, "{at}");
        assert_eq!(decoder.background, Some(Rgb([0xff, 0, 0x12])));
    }
}

#[test]
fn each_terminals_shift_enter_starts_a_line() {
    for spelling in
        ["\x1b[27;2;13~", "\x1b[13;2u", "\x1b[13;130u", "\x1b[27;5;13~", "\x1b\r", "\x1bOM"]
    {
        assert_eq!(keys_of(&[spelling]), [Newline], "{spelling:?}");
    }
    assert_eq!(keys_of(&["\x1b[99;5u\x1b[27u\x1b[27;2;97~"]), [INTERRUPT, Escape, text("A")]);
}

#[test]
fn no_sequence_becomes_text() {
    for sequence in [
        "\x1b[15;2~",
        "\x1b[1;2P",
        "\x1b[57399u",
        "\x1b[27;6;73~",
        "\x1b[<0;12;40M",
        "\x1b[?62;22c",
        "\x1b[?2026;2$y",
        "\x1b[I",
        "\x1b[[A",
        "\x1b[23$",
        "\x1bOP",
        "\x1b\x1b[15~",
        "\x1b]10;rgb:0/0/0\x07",
        "\x1bP>|tmux 3.3\x1b\\",
        "\x1b[201~",
    ] {
        assert_eq!(keys_of(&[&format!("{sequence}a")]), [text("a")], "{sequence:?}");
    }
}

#[test]
fn lines_in_one_burst_are_one_paste_and_typed_lines_are_not() {
    assert_eq!(keys_of(&["!a\r\x07\t/b\r\n\r"]), [paste("!a\n\t/b"), Enter]);
    assert_eq!(keys_of(&["!a\n!b"]), [paste("!a\n!b")]);
    assert_eq!(keys_of(&["!a\r", "/b", "\r"]), [text("!a"), Enter, text("/b"), Enter]);
    let long = "a line\r".repeat(1000);
    let mut decoder = KeyDecoder::default();
    for piece in long.as_bytes().chunks(7) {
        decoder.push(piece);
        assert!(decoder.keys.is_empty() && decoder.patience().is_some());
    }
    decoder.pause();
    assert_eq!(decoder.keys, [paste(long.replace('\r', "\n").trim_end()), Enter]);
}

#[test]
fn an_enter_that_comes_alone_does_not_wait() {
    let mut decoder = KeyDecoder::default();
    decoder.push(b"a");
    decoder.push(b"\r");
    assert_eq!(decoder.keys, [text("a"), Enter]);
    assert_eq!(decoder.patience(), None);
}

#[test]
fn a_paste_outlasts_a_pause_but_not_a_key() {
    assert_eq!(keys_of(&["\x1b[200~a\r", "!b\r\x1b[201~"]), [paste("a\n"), paste("!b\n")]);
    assert_eq!(keys_of(&["\x1b[200~a\x03", "b"]), [paste("a"), INTERRUPT, text("b")]);
    assert_eq!(keys_of(&["\x1b[200~a", "\r"]), [paste("a"), Enter]);
}

#[test]
fn a_pause_anywhere_in_a_marked_paste_changes_nothing() {
    let typed = "\x1b[200~ab語c\x1b[201~\x1b[D".as_bytes();
    for at in PASTE_START.len()..typed.len() - 3 {
        let mut decoder = KeyDecoder::default();
        for half in [&typed[..at], &typed[at..]] {
            decoder.push(half);
            decoder.pause();
            assert_eq!(decoder.patience(), None);
        }
        assert_eq!(
            decoder.keys.iter().map(Keypress::as_pasted).collect::<String>(),
            "ab語c",
            "{at}"
        );
        assert_eq!(decoder.keys.back(), Some(&Keypress::Left), "{at}");
    }
}

#[test]
fn a_burst_keeps_its_corrections_and_tabs_and_no_hidden_control() {
    assert_eq!(keys_of(&["teh\x7fe\rmore"]), [paste("teh"), Keypress::Backspace, paste("e\nmore")]);
    assert_eq!(keys_of(&["name\tvalue"]), [paste("name\tvalue")]);
    assert_eq!(keys_of(&["a\u{202e}\u{9c}b"]), [text("ab")]);
}
