//! Reads a Makefile or justfile as a list of rules and other statements.

use super::file_names::is_named_as_check;

const BUILD_TARGETS: [&str; 6] = ["all", "build", "clean", "compile", "generate", "install"];

/// One statement, with its continued lines and its recipe.
#[derive(Clone, Copy, PartialEq)]
pub struct Statement<'a>(pub &'a str);

pub struct Rule<'a> {
    pub targets: Vec<&'a str>,
    pub prerequisites: Vec<&'a str>,
    pub recipe: &'a str,
}

impl Rule<'_> {
    /// Whether `target` makes something, and gives no verdict.
    pub fn builds(&self, target: &str) -> bool {
        let is_file = target.contains('.') && !target.starts_with('.');
        let is_built = is_file || BUILD_TARGETS.contains(&target) || self.recipe.contains("-o ");
        is_built && !is_named_as_check(target)
    }
}

pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut all = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut is_continued = false;
    for line in text.split_inclusive('\n') {
        let opens = !is_continued && !line.starts_with([' ', '\t', '#', '\r', '\n']);
        if opens && end > start {
            all.push(Statement(&text[start..end]));
            start = end;
        }
        is_continued = line.trim_end().ends_with('\\');
        end += line.len();
    }
    if end > start {
        all.push(Statement(&text[start..end]));
    }
    all
}

impl<'a> Statement<'a> {
    pub fn rule(self) -> Option<Rule<'a>> {
        let (targets, rest) = self.0.split_once(':')?;
        let rest = rest.trim_start_matches(':');
        if self.0.starts_with('#') || targets.contains(['=', '\n']) || rest.starts_with('=') {
            return None;
        }
        let is_end = |at: &usize| !rest[..*at].trim_end_matches('\r').ends_with('\\');
        let end = rest.match_indices(['\n', ';']).map(|(at, _)| at).find(is_end);
        let (head, recipe) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
        let head = head.split('#').next().unwrap_or_default();
        Some(Rule {
            targets: targets.trim_start_matches('@').split_whitespace().collect(),
            prerequisites: head.split_whitespace().filter(|word| *word != "\\").collect(),
            recipe,
        })
    }

    /// The name and value of the variable that it sets.
    pub fn variable(self) -> Option<(&'a str, &'a str)> {
        let (name, value) = self.0.split_once('=')?;
        let name = name.trim_end_matches([':', '?', '+', '!']).trim();
        let name = name.trim_start_matches("export ").trim_start_matches("override ");
        let is_name = !name.is_empty() && !name.contains([':', ' ', '\n', '#']);
        is_name.then_some((name, value.split('#').next().unwrap_or_default().trim()))
    }
}

pub fn has_target(text: &str, name: &str) -> bool {
    let mut rules = statements(text).into_iter().filter_map(Statement::rule);
    rules.any(|rule| rule.targets.contains(&name))
}
