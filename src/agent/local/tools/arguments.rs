//! A call's arguments, read as loosely as models write them.

use serde_json::Value;

use crate::files::Object;

/// The names that models learned from other agents' tools.
const ALIASES: [(&str, &[&str]); 5] = [
    ("path", &["file_path", "file"]),
    ("pattern", &["query", "regex"]),
    ("command", &["cmd"]),
    ("old_text", &["old_string", "old_str", "old"]),
    ("new_text", &["new_string", "new_str", "new"]),
];

#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Object);

impl<'a> Arguments<'a> {
    fn get(self, name: &str) -> Option<&'a Value> {
        let aliases =
            ALIASES.iter().filter(|(own, _)| *own == name).flat_map(|(_, others)| *others);
        [&name]
            .into_iter()
            .chain(aliases)
            .find_map(|name| self.0.get(*name).filter(|value| !value.is_null()))
    }

    pub fn text(self, name: &str) -> Result<&'a str, String> {
        self.get(name)
            .and_then(Value::as_str)
            .ok_or_else(|| format!("{name} is needed, as a string."))
    }

    pub fn number(self, name: &str) -> Option<usize> {
        let value = self.get(name)?;
        let number = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok())?;
        usize::try_from(number).ok().filter(|number| *number > 0)
    }

    pub fn switch(self, name: &str) -> bool {
        self.get(name).is_some_and(|value| {
            *value == true
                || value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("true"))
        })
    }
}
