//! Holds the imports under `src/` to the layers of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

/// For each child of a module, the siblings that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each source file's module path, and its code without comments and tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = in_project("src");
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let mut all = Vec::new();
    for entry in ignore::Walk::new(&root).map(Result::unwrap) {
        let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".rs") else { continue };
        let module: Vec<String> = name
            .split('/')
            .filter(|part| !["mod", "main"].contains(part))
            .map(String::from)
            .collect();
        if !module.iter().any(|part| part == "tests") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let code = text.split("mod tests {").next().unwrap();
            all.push((module, comment.replace_all(code, "").into_owned()));
        }
    }
    all
}

/// The paths that `code` names from `crate` or `super`, as far as the first braces.
fn paths_named(module: &[String], code: &str) -> Vec<Vec<String>> {
    let path = Regex::new(r"\b(crate|super(?:::super)*)::((?:\w+::)*)(\{[^;]*\}|\w+)").unwrap();
    let mut all = Vec::new();
    for found in path.captures_iter(code) {
        let mut start = match &found[1] {
            "crate" => Vec::new(),
            supers => module[..module.len() - supers.matches("super").count()].to_vec(),
        };
        start.extend(found[2].split_terminator("::").map(String::from));
        for item in
            found[3].trim_matches(['{', '}']).split(',').filter(|item| !item.trim().is_empty())
        {
            let names = item.trim().split("::").map(String::from);
            all.push(start.iter().cloned().chain(names).collect());
        }
    }
    all
}

fn imports_within(parent: &[String], sources: &[(Vec<String>, String)]) -> Imports {
    let child_of = |path: &[String]| path.strip_prefix(parent)?.first().cloned();
    let mut imports = Imports::new();
    for (module, code) in sources {
        let Some(child) = child_of(module) else { continue };
        let named = paths_named(module, code);
        let siblings =
            named.iter().filter_map(|path| child_of(path)).filter(|other| *other != child);
        imports.entry(child.clone()).or_default().extend(siblings);
    }
    imports
}

/// The names in the first column of the table under `heading`, each with its row.
fn layers(heading: &str) -> BTreeMap<String, usize> {
    let page = std::fs::read_to_string(in_project("docs/architecture.md")).unwrap();
    let section = page.split_once(heading).unwrap().1.split("\n#").next().unwrap();
    let mut rows = BTreeMap::new();
    for (row, line) in section.lines().filter(|line| line.starts_with("| `")).enumerate() {
        let names = line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
        rows.extend(names.map(|name| (name.to_owned(), row)));
    }
    rows
}

/// What is left after taking away, again and again, each module that imports none of the others.
fn in_circles(mut imports: Imports) -> Vec<String> {
    loop {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|_, used| !used.is_disjoint(&left));
        if imports.len() == left.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn imports_point_down_the_layers_of_the_architecture_page() {
    let sources = sources();
    for (parent, heading) in
        [(vec![], "## Layers\n"), (vec!["harness".to_owned()], "### In `harness`\n")]
    {
        let rows = layers(heading);
        let imports = imports_within(&parent, &sources);
        assert_eq!(imports.keys().collect::<Vec<_>>(), rows.keys().collect::<Vec<_>>());
        assert!(imports.values().any(|used| !used.is_empty()), "no import was found");
        for (module, used) in &imports {
            for other in used {
                assert!(
                    rows[module] < rows[other],
                    "{module} imports {other}, which is not below it"
                );
            }
        }
    }
}

#[test]
fn sibling_folders_import_each_other_in_no_circle() {
    let sources = sources();
    for (parent, _) in &sources {
        let mut imports = imports_within(parent, &sources);
        imports.retain(|child, _| in_project("src").join(parent.join("/")).join(child).is_dir());
        assert_eq!(in_circles(imports), [""; 0], "in {}", parent.join("::"));
    }
}

#[test]
fn the_files_of_session_import_each_other_by_name_and_in_no_circle() {
    let imports = imports_within(&["session".to_owned()], &sources());
    for (file, used) in &imports {
        for name in used {
            assert!(
                imports.contains_key(name),
                "{file} takes {name} from mod.rs, which could hide a circle"
            );
        }
    }
    assert_eq!(in_circles(imports), [""; 0]);
}

#[test]
fn a_circle_is_found() {
    let sources = [("a", "use super::b::B;"), ("b", "use crate::{a::A, c};"), ("c", "")]
        .map(|(name, code)| (vec![name.to_owned()], code.to_owned()));
    assert_eq!(in_circles(imports_within(&[], &sources)), ["a", "b"]);
}

#[test]
fn only_one_module_runs_git() {
    let start = Regex::new(r#"(installed|Command::new)\("git"[,)]"#).unwrap();
    let starters: Vec<_> = sources()
        .into_iter()
        .filter(|(_, code)| start.is_match(code))
        .map(|(module, _)| module)
        .collect();
    assert_eq!(starters, [["git"]]);
}
