use rustyline::history::MemHistory;

use super::*;
use crate::term::keys;

/// The draft after `reads`, with `|` at the cursor.
fn after(mode: EditMode, queue: &[&str], reads: &[&str]) -> String {
    let mut history = MemHistory::new();
    for entry in ["old parser", "new lexer"] {
        history.add(entry).unwrap();
    }
    let mut queue = queue.iter().map(ToString::to_string).collect();
    let mut draft = Draft::default();
    draft.use_keys(mode);
    for key in reads.iter().flat_map(|read| keys::decode(read.as_bytes())) {
        draft.press(key, &mut queue, &history, 80);
    }
    let (before, after) = draft.line().halves();
    format!("{before}|{after}")
}

#[test]
fn emacs_keys_edit_anywhere_in_the_draft() {
    for (typed, expected) in [
        ("fix 語 it\x01a \x05!", "a fix 語 it!|"),
        ("one two\x1bb\x0b\x01\x19 ", "two |one "),
        ("one two\x17\x17\x1f", "one |"),
        ("cafe\u{301}s\x1b[D\x7f\x1b[3~", "caf|"),
        ("teh\x14", "the|"),
        ("long line\x1b\rab\x1b[AX\x1b[BY", "loXng line\nabY|"),
        ("mine\x1b[A\x1b[A\x1b[A", "old parser|"),
        ("mine\x1b[A\x1b[A\x1b[B\x1b[B", "mine|"),
        ("\x12er\x12\x05s", "old parsers|"),
        ("mine\x12lex\x1b", "mine|"),
    ] {
        assert_eq!(after(EditMode::Emacs, &[], &[typed]), expected, "{typed:?}");
    }
}

#[test]
fn vi_commands_take_counts_and_motions() {
    for (commands, expected) in [
        ("0dw", "|two three"),
        ("0wcwsix", "one six| three"),
        ("02dwu", "|one two three"),
        ("0de", "| two three"),
        ("0dft", "|wo three"),
        ("bD0P", "three|one two "),
        ("0rxA!", "xne two three!|"),
        ("ddqix", "x|"),
        ("k", "new lexer|"),
    ] {
        assert_eq!(
            after(EditMode::Vi, &[], &["one two three\x1b", commands]),
            expected,
            "{commands}"
        );
    }
}

#[test]
fn up_takes_the_last_queued_input_back_before_any_history() {
    assert_eq!(after(EditMode::Emacs, &["a", "b"], &["\x1b[A!"]), "b!|");
    assert_eq!(after(EditMode::Emacs, &["a", "b"], &["\x1b[A\x15\x1b[A"]), "a|");
}
