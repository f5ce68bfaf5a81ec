//! Reads an agent's JSON, which gains fields and values with every release.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use crate::text::json::{items, string};

/// Fields that are shown or sent back as they came.
const VERBATIM: [&str; 4] = ["input", "permissions", "structured_output", "tool_params"];

/// Reads `value` as a `T`, with a null field counted as a missing one.
pub fn parse<T: DeserializeOwned>(mut value: Value) -> serde_json::Result<T> {
    drop_nulls(&mut value);
    serde_json::from_value(value)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            if !VERBATIM.contains(&name.as_str()) {
                drop_nulls(field);
            }
            !field.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// For `deserialize_with`, on a field whose shape varies: any other shape gives the default.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).unwrap_or_default())
}
