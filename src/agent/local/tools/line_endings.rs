//! The model sees plain newlines, and each line of a file keeps its own ending.

use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};

/// After this, the rest of a file counts as replaced, and its endings go by position.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// `new` with the endings of `old`. A changed line ends as the one that it replaces, and an added one as the line above.
pub fn restore(old: &str, new: &str) -> String {
    if !old.contains("\r\n") {
        return new.to_owned();
    }
    let ending_of = |line: &str| if line.ends_with("\r\n") { "\r\n" } else { "\n" };
    let endings: Vec<&str> =
        old.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(ending_of).collect();
    let texts = [old, new].map(plain);
    let [old_lines, new_lines] =
        texts.each_ref().map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut restored = String::new();
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline) {
        let replaced = change.old_range();
        let last = replaced.end.min(endings.len()).saturating_sub(1);
        for (offset, line) in new_lines[change.new_range()].iter().enumerate() {
            restored += &line.replace('\n', endings[last.min(replaced.start + offset)]);
        }
    }
    restored
}
