//! A TOML file that can say on which line a key stands.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::{Code, Error, Result};
use crate::files;

pub struct TomlFile {
    pub path: PathBuf,
    pub table: toml::Table,
    text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = files::read_text(path).map_err(Error::into_usage)? else {
            return Ok(None);
        };
        match text.parse() {
            Ok(table) => Ok(Some(Self { path: path.to_owned(), table, text })),
            Err(cause) => {
                let cause: toml::de::Error = cause;
                let line = line_at(&text, cause.span().map_or(0, |span| span.start));
                // The parser's own display quotes the line, which may hold a secret.
                let message =
                    format!("{}, line {line}: {}", path.display(), cause.message().trim());
                Err(Error::usage(Code::BadConfig, message)
                    .hint("correct that line; Codexa has not changed the file"))
            }
        }
    }

    /// `FILE, line N` for a key, or for the nearest table above it that exists. A number in `keys` indexes an array.
    pub fn place(&self, keys: &[&str]) -> String {
        let mut offset = 0;
        if let Ok(root) = DeTable::parse(&self.text) {
            let root = DeValue::Table(root.into_inner());
            let mut value = &root;
            for key in keys {
                let indexed = || value.get(key.parse::<usize>().ok()?);
                let Some(inner) = value.get(*key).or_else(indexed) else { break };
                offset = inner.span().start;
                value = inner.get_ref();
            }
        }
        format!("{}, line {}", self.path.display(), line_at(&self.text, offset))
    }

    /// The error for a value that is not one of the `allowed`.
    pub fn bad_value(&self, keys: &[&str], value: &toml::Value, allowed: &str) -> Error {
        bad_value(&self.place(keys), &keys.join("."), value, allowed)
    }
}

pub fn bad_value(place: &str, key: &str, value: &toml::Value, allowed: &str) -> Error {
    let value = crate::text::redact(&value.to_string());
    Error::usage(Code::BadConfig, format!("{place}: {key} cannot be {value}"))
        .hint(format!("allowed: {allowed}"))
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
