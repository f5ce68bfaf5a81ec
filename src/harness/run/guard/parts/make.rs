//! A Makefile says both how the product is built, which may change, and how it is checked.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::harness::run::file_names::{is_code, is_named_as_check, is_test_file};
use crate::harness::run::makefile::{Statement, statements};

/// Compiler options that a new source file or library needs.
const BUILD_OPTIONS: [&str; 5] = ["-I", "-L", "-l", "-pthread", "-std="];
/// Make and the tools that it starts read these by themselves.
const BUILT_IN: [&str; 4] = ["SHELL", "FLAGS", "CC", "CXX"];

/// The old file, with those changes made in it that only concern building the product.
pub fn put_back(old: &str, new: &str, named: &BTreeSet<String>) -> Option<String> {
    let before = statements(old);
    let mut added = statements(new);
    added.retain(|statement| !before.contains(statement));
    let mut kept = Vec::new();
    for statement in &before {
        let name = name_of(*statement);
        let at = added.iter().position(|one| name_of(*one) == name && !new.contains(statement.0));
        let changed = at.map(|at| added.remove(at));
        kept.push(
            changed.filter(|changed| may_become(*statement, *changed, named)).unwrap_or(*statement),
        );
    }
    let known: HashSet<String> = before.iter().map(|one| name_of(*one)).collect();
    added.retain(|one| may_be_added(*one, old, known.contains(&name_of(*one))));
    // A variable must be set before a rule names it, and the first rule is the default.
    let is_leading = |one: &Statement| one.variable().is_some() && !known.contains(&name_of(*one));
    let (leading, trailing): (Vec<Statement>, Vec<Statement>) =
        added.into_iter().partition(is_leading);
    let whole = leading.iter().chain(&kept).chain(&trailing);
    let text: String = whole.flat_map(|one| [one.0.trim_end_matches('\n'), "\n"]).collect();
    (code_lines(&text) != code_lines(new)).then_some(text)
}

/// Sorted, since only the order of rules may differ.
fn code_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).collect();
    lines.sort_unstable();
    lines
}

fn name_of(statement: Statement) -> String {
    match (statement.variable(), statement.rule()) {
        (Some((name, _)), _) => format!("{name}="),
        (_, Some(rule)) => rule.targets.join(" ") + ":",
        _ => statement.0.lines().next().unwrap_or_default().to_owned(),
    }
}

/// The `named` targets are the check itself.
fn may_become(old: Statement, new: Statement, named: &BTreeSet<String>) -> bool {
    let [old_words, new_words] = [old, new].map(words);
    if name_of(old) == ".PHONY:" {
        return old_words.is_subset(&new_words);
    }
    let names_only_parts =
        old_words.symmetric_difference(&new_words).all(|word| is_part_of_build(word));
    let has_its_commands =
        old.rule().is_none() || code_lines(old.0).len() <= code_lines(new.0).len();
    let is_named =
        old.rule().is_some_and(|rule| rule.targets.iter().any(|one| named.contains(*one)));
    (names_only_parts && has_its_commands)
        || (!is_named && builds_product(old) && builds_product(new))
}

/// `is_known` is whether the old file has a rule or variable of its name.
fn may_be_added(statement: Statement, old: &str, is_known: bool) -> bool {
    let Some((name, value)) = statement.variable() else {
        return name_of(statement) == ".PHONY:" || (builds_product(statement) && !is_known);
    };
    let is_read = statement.0.starts_with("export ")
        || BUILT_IN.iter().any(|ending| name.ends_with(ending))
        || old.contains(&format!("({name})"))
        || old.contains(&format!("{{{name}}}"));
    let only_adds = statement.0.contains("+=") || !is_known;
    !is_read || (only_adds && value.split_whitespace().all(is_part_of_build))
}

fn words(statement: Statement<'_>) -> HashSet<&str> {
    let code = statement.0.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.flat_map(str::split_whitespace).filter(|word| *word != "\\").collect()
}

fn is_part_of_build(word: &str) -> bool {
    let path = Path::new(word);
    let is_source =
        (is_code(path) && !word.ends_with(".sh")) || word.ends_with(".o") || word.ends_with(".a");
    (is_source && !is_test_file(path) && !word.starts_with('-'))
        || BUILD_OPTIONS.iter().any(|start| word.starts_with(start))
}

fn builds_product(statement: Statement) -> bool {
    let Some(rule) = statement.rule() else { return false };
    let is_of_tests = |word: &&str| is_test_file(Path::new(word)) || word.contains("NDEBUG");
    rule.targets.iter().all(|target| rule.builds(target))
        && !words(statement).iter().any(is_of_tests)
        && !rule.prerequisites.iter().any(|name| is_named_as_check(name) || name.contains('='))
}
