//! Follows Make or just to the recipes of its targets.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Search, Use, resolve};
use crate::harness::run::file_names::is_named_as_check;
use crate::harness::run::makefile::{self, Statement};
use crate::text::pattern;

static MAKE_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[({](\w+)[)}]"));

impl Search<'_> {
    pub(super) fn make(&mut self, program: &str, arguments: &[&str], folder: &Path, usage: Use) {
        let (folder, mut targets) = self.split_options(arguments, folder, &["-C"]);
        let named =
            arguments.iter().skip_while(|word| **word != "-f").nth(1).map(std::slice::from_ref);
        let usual: &[&str] = if program == "just" {
            &["justfile", "Justfile"]
        } else {
            &["GNUmakefile", "makefile", "Makefile"]
        };
        targets
            .retain(|word| !word.contains('=') && named.is_none_or(|named| !named.contains(word)));
        self.found.pipes_tests |= usage.is_piped;
        for file in named.unwrap_or(usual) {
            let text = self.makefile(file, &folder);
            let statements = makefile::statements(&text);
            let rules: Vec<_> = statements.iter().filter_map(|one| one.rule()).collect();
            let mut pending = targets.clone();
            if pending.is_empty() {
                let all = rules.iter().flat_map(|rule| &rule.targets);
                pending.extend(all.copied().find(|name| !name.starts_with('.')));
            }
            if usage.is_named_by_check {
                self.found.named.extend(pending.iter().map(|target| (*target).to_owned()));
            }
            let usage = Use { is_named_by_check: false, ..usage };
            while let Some(target) = pending.pop() {
                if !self.is_first_visit(&folder.join(file), target) {
                    continue;
                }
                if is_named_as_check(target) {
                    self.found.targets.insert(resolve(self.workspace, &folder, target));
                }
                for rule in rules.iter().filter(|rule| rule.targets.contains(&target)) {
                    pending.extend(&rule.prerequisites);
                    let usage = Use { is_judged: rule.builds(target), ..usage };
                    for line in expand(rule.recipe, &statements).replace("\\\n", " ").lines() {
                        self.line(line.trim_start_matches([' ', '\t', '@', '-']), &folder, usage);
                    }
                }
            }
        }
    }

    /// Its text, with that of the files which it includes.
    fn makefile(&mut self, name: &str, folder: &Path) -> String {
        let mut whole = String::new();
        let mut pending = vec![name.to_owned()];
        let mut seen = BTreeSet::new();
        while let Some(name) = pending.pop() {
            let path = resolve(self.workspace, folder, &name);
            if seen.insert(path.clone()) {
                let text = (self.read)(&path).unwrap_or_default();
                let lines = text.lines().map(|line| line.trim_start_matches('-'));
                let included = lines.filter_map(|line| line.strip_prefix("include "));
                pending.extend(included.flat_map(str::split_whitespace).map(str::to_owned));
                whole.extend([&text, "\n"]);
            }
        }
        self.found.makefiles.extend(seen);
        whole
    }
}

/// Replaces Make's variables with their values, one level deep.
fn expand(recipe: &str, statements: &[Statement]) -> String {
    let value = |found: &regex::Captures| {
        let mut variables = statements.iter().filter_map(|one| one.variable());
        let usual = if &found[1] == "MAKE" { "make" } else { "" };
        variables.find(|(name, _)| *name == &found[1]).map_or(usual, |(_, value)| value).to_owned()
    };
    MAKE_VARIABLE.replace_all(recipe, value).into_owned()
}
