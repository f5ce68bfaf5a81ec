//! Tells what each line of a unified diff is.

use super::theme::Role;

const FILE_HEADERS: [&str; 6] =
    ["diff ", "--- ", "+++ ", "*** Add File", "*** Update File", "*** Delete File"];
const NOTES: [&str; 9] =
    ["index ", "new ", "old ", "deleted ", "rename ", "similarity ", "Binary ", "*** ", "\\ "];

/// Counts the lines left in the hunk, because inside one `--- x` is the removal of `-- x`.
#[derive(Default)]
pub struct DiffLines {
    old_left: usize,
    new_left: usize,
}

impl DiffLines {
    /// The role of the next line; context has none.
    pub fn role(&mut self, line: &str) -> Option<Role> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if line.starts_with("@@") {
            let mut ranges = line.split(' ').skip(1).map(range_length);
            self.old_left = ranges.next().unwrap_or(0);
            self.new_left = ranges.next().unwrap_or(0);
            return Some(Role::Info);
        }
        let (role, old, new) = match line.chars().next() {
            Some('-') if self.old_left > 0 || !starts(&FILE_HEADERS) => (Some(Role::Error), 1, 0),
            Some('+') if self.new_left > 0 || !starts(&FILE_HEADERS) => (Some(Role::Success), 0, 1),
            _ if starts(&FILE_HEADERS) => (Some(Role::Strong), usize::MAX, usize::MAX),
            _ if starts(&NOTES) => (Some(Role::Muted), 0, 0),
            _ => (None, 1, 1),
        };
        self.old_left = self.old_left.saturating_sub(old);
        self.new_left = self.new_left.saturating_sub(new);
        role
    }
}

/// The number of lines in a range such as `-3,7` or `+3`.
fn range_length(range: &str) -> usize {
    match range.split_once(',') {
        Some((_, length)) => length.parse().unwrap_or(0),
        None => usize::from(range.starts_with(['-', '+'])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_line_that_looks_like_a_header_is_a_change() {
        let mut lines = DiffLines::default();
        for (line, role) in [
            ("--- a/q.sql", Some(Role::Strong)),
            ("+++ b/q.sql", Some(Role::Strong)),
            ("@@ -1,2 +1,2 @@", Some(Role::Info)),
            (" select 1;", None),
            ("--- a comment", Some(Role::Error)),
            ("+++ counter", Some(Role::Success)),
            ("\\ No newline at end of file", Some(Role::Muted)),
            ("--- a/next.sql", Some(Role::Strong)),
            ("-outside any hunk", Some(Role::Error)),
        ] {
            assert_eq!(lines.role(line), role, "{line}");
        }
    }
}
