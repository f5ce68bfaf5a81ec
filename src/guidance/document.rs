//! A Markdown file, and the YAML header that it may start with.

use std::path::Path;

use yaml_rust2::parser::{Event, Parser};

use crate::error::Result;
use crate::files;

const MAX_FILE: u64 = 256 << 10;

#[derive(Default)]
pub struct Document {
    fields: Vec<Field>,
    pub body: String,
    /// What is wrong with the header. The rest of the file is still of use.
    pub fault: Option<String>,
}

struct Field {
    key: String,
    /// What follows the colon, as it was typed.
    typed: String,
    values: Vec<String>,
}

/// The file's text, with the same line ends however it was saved. A missing file is empty.
pub fn read_text(path: &Path) -> Result<String> {
    let text = files::read_text_up_to(path, MAX_FILE)?.unwrap_or_default();
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").trim().to_owned())
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&read_text(path)?))
    }

    pub fn parse(text: &str) -> Self {
        let is_rule = |line: &&str| line.trim_end() == "---";
        let lines: Vec<&str> = text.lines().collect();
        let whole = Self { body: text.to_owned(), ..Self::default() };
        if !lines.first().is_some_and(is_rule) {
            return whole;
        }
        let Some(length) = lines[1..].iter().position(is_rule) else {
            return Self { fault: Some("its header has no closing `---`".to_owned()), ..whole };
        };
        let body = lines[length + 2..].join("\n").trim().to_owned();
        let mut document = Self { body, ..Self::default() };
        let mut number = 2;
        // Read one at a time, since agents accept headers that are not YAML as a whole.
        for entry in lines[1..=length].chunk_by(|_, next| continues_entry(next)) {
            if entry.iter().any(|line| !is_blank_or_comment(line)) {
                match Field::parse(entry) {
                    Some(field) => document.fields.push(field),
                    None => {
                        let fault = format!("line {number} is not a YAML `key: value`");
                        document.fault.get_or_insert(fault);
                    }
                }
            }
            number += entry.len();
        }
        document
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        !self.list(key).is_empty()
    }

    /// The value on one line. Brackets stay, since `[file]` is more often a hint than a list.
    pub fn text(&self, key: &str) -> Option<String> {
        let field = self.field(key)?;
        let text =
            if field.typed.starts_with('[') { field.typed.clone() } else { field.values.join(" ") };
        Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.field(key).map_or(&[], |field| &field.values)
    }

    pub fn switch(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_lowercase().parse().ok()
    }
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn continues_entry(line: &str) -> bool {
    is_blank_or_comment(line) || line.starts_with([' ', '\t', '-', ']', '}'])
}

impl Field {
    fn parse(lines: &[&str]) -> Option<Self> {
        let source = lines.join("\n").replace('\t', "  ");
        let (key, typed) = source.split_once(':').filter(|(key, _)| !key.contains('\n'))?;
        let typed = typed.trim();
        let values = match scalars(&source) {
            Some(mut scalars) if scalars.len() > 1 => scalars.split_off(1),
            // Such as `argument-hint: [a] [b]` or `description: Step 1: plan`.
            _ if is_balanced(typed) => vec![typed.to_owned()],
            _ => return None,
        };
        let values = values.into_iter().filter(|value| !value.is_empty()).collect();
        Some(Self { key: key.trim().to_lowercase(), typed: typed.to_owned(), values })
    }
}

/// Every scalar in order, or `None` if it is not YAML. No alias is expanded.
fn scalars(source: &str) -> Option<Vec<String>> {
    let mut parser = Parser::new_from_str(source);
    let mut found = Vec::new();
    loop {
        match parser.next_token().ok()?.0 {
            Event::Scalar(text, ..) => found.push(text),
            Event::StreamEnd => return Some(found),
            _ => {}
        }
    }
}

fn is_balanced(typed: &str) -> bool {
    let count = |mark: char| typed.matches(mark).count();
    count('[') == count(']') && count('{') == count('}') && count('"').is_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_read_as_agents_read_it() {
        let document = Document::parse(
            "--- \n# note\ndescription: >\n  Two\n  lines\nargument-hint: [a] [b]\nname: Step 1: plan\n\
             paths:\n\t- \"src/**\"\n\t- a.rs\nmodel:\n---\n\nBody\n---\nmore",
        );
        assert_eq!(document.fault, None);
        assert_eq!(document.text("description").unwrap(), "Two lines");
        assert_eq!(document.text("argument-hint").unwrap(), "[a] [b]");
        assert_eq!(document.text("name").unwrap(), "Step 1: plan");
        assert_eq!(document.list("paths"), ["src/**", "a.rs"]);
        assert!(!document.has("model"));
        assert_eq!(document.body, "Body\n---\nmore");
    }

    #[test]
    fn a_broken_header_is_named_and_costs_only_its_own_line() {
        let document = Document::parse("---\nname: a\ndescription: [open\n---\nBody");
        assert_eq!(document.fault.as_deref(), Some("line 3 is not a YAML `key: value`"));
        assert_eq!((document.text("name").unwrap(), document.body), ("a".into(), "Body".into()));
        assert!(Document::parse("---\nname: a\nBody").fault.unwrap().contains("no closing"));
    }
}
