//! Syntax highlighting, a line at a time, in roles so that the colours follow the theme.

use std::sync::LazyLock;

use two_face::re_exports::syntect::parsing::{
    BasicScopeStackOp, ParseState, Scope, ScopeStack, SyntaxSet,
};

use super::diff::DiffLines;
use super::theme::Role;

/// The parser's work per token grows with nesting, so highlighting stops past this depth.
const MAX_NESTING: usize = 128;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first prefix that matches decides. A scope that is not listed looks like the one around it.
static SCOPE_ROLES: LazyLock<Vec<(Scope, Option<Role>)>> = LazyLock::new(|| {
    [
        ("comment", Some(Role::Muted)),
        ("meta.mapping.key", Some(Role::Info)),
        ("string.unquoted.plain", None),
        ("string", Some(Role::String)),
        ("constant.other", None),
        ("constant", Some(Role::Number)),
        ("keyword.operator.word", Some(Role::Keyword)),
        ("keyword.operator.logical.python", Some(Role::Keyword)),
        ("keyword.operator", None),
        ("keyword", Some(Role::Keyword)),
        ("storage", Some(Role::Keyword)),
        ("variable.language", Some(Role::Keyword)),
        ("variable.function", Some(Role::Info)),
        ("variable.annotation", Some(Role::Info)),
        ("entity.name.function", Some(Role::Info)),
        ("entity.name.tag", Some(Role::Info)),
        ("entity", Some(Role::Command)),
        ("support.function", Some(Role::Info)),
        ("support.macro", Some(Role::Info)),
        ("support.type", Some(Role::Command)),
        ("support.class", Some(Role::Command)),
        ("meta.interpolation", None),
        ("meta.template.expression", None),
        ("markup.heading", Some(Role::Heading)),
        ("markup.raw", Some(Role::Command)),
    ]
    .into_iter()
    .filter_map(|(prefix, role)| Some((Scope::new(prefix).ok()?, role)))
    .collect()
});

pub type Span<'a> = (Option<Role>, &'a str);

#[derive(Default)]
pub enum Highlighter {
    #[default]
    Off,
    Diff(DiffLines),
    Syntax(Box<Grammar>),
}

impl Highlighter {
    /// `info` is what follows an opening fence: `rust`, `rust,ignore`, `src/main.rs`.
    pub fn new(info: &str) -> Highlighter {
        let word = info.split([' ', '\t', ',', ':', '{']).next().unwrap_or_default();
        let language = word.rsplit(['.', '/']).next().unwrap_or_default().to_ascii_lowercase();
        let token = match language.as_str() {
            "" | "text" | "txt" | "plain" | "plaintext" | "console" | "output" => return Self::Off,
            "diff" | "patch" | "udiff" => return Self::Diff(DiffLines::default()),
            "shell" => "sh",
            "jsx" => "tsx",
            "jsonc" | "json5" => "json",
            "golang" => "go",
            "csharp" => "cs",
            "objc" => "objective-c",
            "docker" => "dockerfile",
            "python3" => "py",
            other => other,
        };
        SYNTAXES.find_syntax_by_token(token).map_or(Self::Off, |syntax| {
            let parser = ParseState::new(syntax);
            Self::Syntax(Box::new(Grammar { parser, scopes: ScopeStack::new(), roles: Vec::new() }))
        })
    }

    /// Splits the next line, which ends in its newline.
    pub fn spans<'a>(&mut self, line: &'a str) -> Vec<Span<'a>> {
        match self {
            Self::Off => vec![(None, line)],
            Self::Diff(lines) => vec![(lines.role(line), line)],
            Self::Syntax(grammar) => grammar.spans(line).unwrap_or_else(|| {
                *self = Self::Off;
                vec![(None, line)]
            }),
        }
    }

    /// The one role for a line too long to parse, given its start.
    pub fn long_line(&mut self, start: &str) -> Option<Role> {
        if let Self::Diff(lines) = self { lines.role(start) } else { None }
    }
}

pub struct Grammar {
    parser: ParseState,
    scopes: ScopeStack,
    /// The role at each level of `scopes`.
    roles: Vec<Option<Role>>,
}

impl Grammar {
    fn spans<'a>(&mut self, line: &'a str) -> Option<Vec<Span<'a>>> {
        let mut spans = Vec::new();
        let mut from = 0;
        let current = |roles: &[Option<Role>]| roles.last().copied().flatten();
        for (at, operation) in self.parser.parse_line(line, &SYNTAXES).ok()? {
            if at > from {
                spans.push((current(&self.roles), line.get(from..at)?));
                from = at;
            }
            let follow = |change, _: &[Scope]| match change {
                BasicScopeStackOp::Push(scope) => {
                    let known = SCOPE_ROLES.iter().find(|(prefix, _)| prefix.is_prefix_of(scope));
                    self.roles.push(match (current(&self.roles), known) {
                        // A quoted key looks like any other key.
                        (key @ Some(Role::Info), Some((_, Some(Role::String)))) => key,
                        (_, Some((_, role))) => *role,
                        (outer, None) => outer,
                    });
                }
                BasicScopeStackOp::Pop => drop(self.roles.pop()),
            };
            self.scopes.apply_with_hook(&operation, follow).ok()?;
        }
        spans.push((current(&self.roles), &line[from..]));
        (self.roles.len() <= MAX_NESTING).then_some(spans)
    }
}
