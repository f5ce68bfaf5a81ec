//! Tests that are lines among the product's: assertions, and examples in documentation.

use similar::{Algorithm, DiffTag};

/// Says of each line whether it is a test's.
pub type Marker = fn(&[&str]) -> Vec<bool>;

/// Lines that were only added stay: they cannot take anything from the others.
pub fn put_back(old: &str, new: &str, marker: Marker) -> Option<String> {
    let [old, new] = [old, new].map(|text| {
        let lines: Vec<&str> = text.lines().collect();
        marker(&lines).into_iter().zip(lines).collect::<Vec<(bool, &str)>>()
    });
    let is_test = |line: &&(bool, &str)| line.0;
    let mut kept = new.iter().filter(is_test);
    if old.iter().filter(is_test).all(|line| kept.any(|one| one == line)) {
        return None;
    }
    let mut lines: Vec<&(bool, &str)> = Vec::new();
    for change in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, removed, added) = change.as_tag_tuple();
        let (removed, added) = (&old[removed], &new[added]);
        if tag == DiffTag::Equal {
            lines.extend(added);
            continue;
        }
        let came_first = removed.first().is_some_and(|line| line.0);
        let usual_place = if came_first { 0 } else { added.len() };
        let place = added.iter().position(|line| line.0).unwrap_or(usual_place);
        lines.extend(&added[..place]);
        lines.extend(removed.iter().filter(is_test));
        lines.extend(added[place..].iter().filter(|line| !line.0));
    }
    Some(lines.into_iter().flat_map(|(_, line)| [line, "\n"]).collect())
}

pub fn doctests(lines: &[&str]) -> Vec<bool> {
    let mut is_inside = false;
    let mark = |line: &&str| {
        let line = line.trim();
        let goes_on = is_inside && !line.is_empty() && !["\"\"\"", "'''"].contains(&line);
        let is_test = line.starts_with(">>>") || goes_on;
        is_inside = is_test && !line.ends_with("\"\"\"");
        is_test
    };
    lines.iter().map(mark).collect()
}

pub fn assertions(lines: &[&str]) -> Vec<bool> {
    let asserts = |line: &str| {
        let code = line.trim_start().trim_start_matches("self.").trim_start_matches("console.");
        code.starts_with("assert") || code.starts_with("expect(")
    };
    lines
        .iter()
        .zip(doctests(lines))
        .map(|(line, is_doctest)| is_doctest || asserts(line))
        .collect()
}

pub fn rust_examples(lines: &[&str]) -> Vec<bool> {
    let mut is_inside = false;
    let mark = |line: &&str| {
        let line = line.trim_start();
        let comment = line.strip_prefix("///").or_else(|| line.strip_prefix("//!"));
        let is_fence = comment.is_some_and(|text| text.trim_start().starts_with("```"));
        is_inside = comment.is_some() && is_inside != is_fence;
        is_inside || is_fence
    };
    lines.iter().map(mark).collect()
}
