//! A question from an agent or from one of its MCP servers.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub options: Vec<Choice>,
    pub choices: Choices,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub description: String,
}

/// How many of the options an answer may have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choices {
    One,
    Several,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.description.as_str() {
            "" => write!(f, "{}", self.label),
            description => write!(f, "{}: {description}", self.label),
        }
    }
}

impl Question {
    /// The labels that `typed` picks, by number or by name. Any other text is the user's own answer.
    pub fn read(&self, typed: &str) -> Vec<String> {
        if typed.is_empty() {
            return Vec::new();
        }
        if let Some(label) = self.label(typed) {
            return vec![label];
        }
        let split_at = |marks: &[char]| -> Option<Vec<String>> {
            let parts = typed.split(marks).map(str::trim).filter(|part| !part.is_empty());
            parts.map(|part| self.label(part)).collect()
        };
        let several = match self.choices {
            Choices::Several => split_at(&[',', '，']).or_else(|| split_at(&[',', ' '])),
            Choices::One => None,
        };
        several.unwrap_or_else(|| vec![typed.to_owned()])
    }

    fn label(&self, typed: &str) -> Option<String> {
        let by_number =
            typed.parse::<usize>().ok().and_then(|n| self.options.get(n.checked_sub(1)?));
        let by_name = || self.options.iter().find(|one| one.label.eq_ignore_ascii_case(typed));
        Some(by_number.or_else(by_name)?.label.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_picks_labels_or_is_the_users_own() {
        let choice = |label: &str| Choice { label: label.to_owned(), description: String::new() };
        let options = vec![choice("Red"), choice("Dark green"), choice("Blue")];
        let several = Question { text: String::new(), options, choices: Choices::Several };
        for (typed, expected) in [
            ("1,3", &["Red", "Blue"][..]),
            ("3 1", &["Blue", "Red"]),
            ("dark green, 1,", &["Dark green", "Red"]),
            ("1, or pink", &["1, or pink"]),
            ("4", &["4"]),
            ("", &[]),
        ] {
            assert_eq!(several.read(typed), expected, "{typed}");
        }
        assert_eq!(Question { choices: Choices::One, ..several }.read("1,3"), ["1,3"]);
    }
}
