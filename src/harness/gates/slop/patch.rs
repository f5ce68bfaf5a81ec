//! The lines that a git-style diff adds and removes, by file.

#[derive(Debug, Default, PartialEq)]
pub struct FilePatch<'a> {
    pub path: &'a str,
    /// The same as `path`, unless the file was renamed.
    pub old_path: &'a str,
    pub deleted: bool,
    /// With their line numbers in the new file.
    pub added: Vec<(usize, &'a str)>,
    pub removed: Vec<&'a str>,
}

pub fn parse(diff: &str) -> Vec<FilePatch<'_>> {
    let mut files: Vec<FilePatch> = Vec::new();
    // `None` until the file's first hunk.
    let mut next_line: Option<usize> = None;
    for line in diff.lines() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            // The two names may hold spaces, but they are equal unless `rename` lines follow.
            let second = names.get(names.len() / 2 + 1..).unwrap_or(names).trim_matches('"');
            let path = second.strip_prefix("b/").unwrap_or(second);
            files.push(FilePatch { path, old_path: path, ..FilePatch::default() });
            next_line = None;
        }
        let Some(file) = files.last_mut() else { continue };
        if line.starts_with("@@ ") {
            let start = line.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next());
            next_line = Some(start.and_then(|start| start.parse().ok()).unwrap_or(1));
        } else if let Some(number) = &mut next_line {
            if let Some(text) = line.strip_prefix('+') {
                file.added.push((*number, bare(text)));
                *number += 1;
            } else if let Some(text) = line.strip_prefix('-') {
                file.removed.push(bare(text));
            } else if line.starts_with(' ') {
                *number += 1;
            }
        } else if let Some(path) = line.strip_prefix("rename from ") {
            file.old_path = path.trim_matches('"');
        } else if let Some(path) = line.strip_prefix("rename to ") {
            file.path = path.trim_matches('"');
        } else {
            file.deleted |= line.starts_with("deleted file") || line == "+++ /dev/null";
        }
    }
    files
}

fn bare(line: &str) -> &str {
    line.trim_start_matches(crate::text::BYTE_ORDER_MARK).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_look_like_headers_are_content() {
        let diff = "diff --git a/é b/c b/é b/c\n--- a/é b/c\n+++ b/é b/c\n@@ -1,2 +7,2 @@\n kept\n--- old\r\n+++ /dev/null\n\
                    diff --git a/x b/longer\nrename from x\nrename to longer\n";
        let added = vec![(8, "++ /dev/null")];
        let removed = vec!["-- old"];
        assert_eq!(
            parse(diff),
            [
                FilePatch { path: "é b/c", old_path: "é b/c", deleted: false, added, removed },
                FilePatch { path: "longer", old_path: "x", ..FilePatch::default() }
            ]
        );
    }
}
