//! A JSON Schema that answers must match, and the form of it that agents take natively.

mod answer;

use std::path::Path;

use serde_json::Value;

pub use self::answer::{Invalid, answer, answer_as, closed_object};
use crate::error::{Code, Error, Result};
use crate::{files, text};

/// A provider may refuse a larger schema, so that is only stated in the prompt.
const MAX_NATIVE: usize = 16 << 10;
const MAX_STRICT_DEPTH: usize = 10;
const MAX_PROBLEMS: usize = 10;
const MAX_PROBLEM: usize = 400;

pub struct Schema {
    document: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    pub fn load(path: &Path) -> Result<Self> {
        let bad = |problem: String| {
            Error::usage(Code::BadSchema, format!("{} {problem}", path.display()))
                .hint("name a file that holds one JSON Schema, with no $ref to another file")
        };
        let text = files::read_text(path)
            .map_err(Error::into_usage)?
            .ok_or_else(|| bad("does not exist".to_owned()))?;
        let document =
            serde_json::from_str(&text).map_err(|cause| bad(format!("is not JSON: {cause}")))?;
        Self::compile(document).map_err(|cause| bad(format!("is not a usable schema: {cause}")))
    }

    /// For Codexa's own schemas, each of which a test compiles.
    pub fn built_in(document: Value) -> Self {
        Self::compile(document).expect("the schema is a constant")
    }

    fn compile(document: Value) -> std::result::Result<Self, String> {
        let options = jsonschema::options().offline().should_validate_formats(true);
        let validator = options.build(&document).map_err(|cause| describe(&cause))?;
        Ok(Self { document, validator })
    }

    pub fn document(&self) -> &Value {
        &self.document
    }

    /// The answer's JSON, as written and as a value, or what is wrong with it.
    ///
    /// A code fence may surround it. Prose may not, since prose can quote a value that it rejects.
    pub fn read<'a>(&self, answer: &'a str) -> std::result::Result<(&'a str, Value), String> {
        let json = text::unfenced(answer.trim());
        if json.is_empty() {
            return Err("it is empty".to_owned());
        }
        let value: Value =
            serde_json::from_str(json).map_err(|cause| format!("it is not JSON ({cause})"))?;
        let problems = self.validator.iter_errors(&value).take(MAX_PROBLEMS);
        let problems: Vec<String> = problems.map(|problem| describe(&problem)).collect();
        if problems.is_empty() { Ok((json, value)) } else { Err(problems.join("; ")) }
    }

    /// The schema as a tool's arguments, which must be an object.
    pub fn as_object(&self) -> Option<Value> {
        let mut schema = self.document.as_object()?.clone();
        // An agent's validator may not know the draft that this names.
        schema.shift_remove("$schema");
        let schema = Value::Object(schema);
        (schema["type"] == "object" && schema.to_string().len() <= MAX_NATIVE).then_some(schema)
    }

    /// The schema in OpenAI's strict subset, if it fits. With any other schema, the API refuses the whole turn.
    pub fn as_strict(&self) -> Option<Value> {
        let mut schema = self.as_object().filter(|schema| schema.get("anyOf").is_none())?;
        make_strict(&mut schema, 0).then_some(schema)
    }
}

/// Closes each object to other keys, and returns whether every part is then in the subset.
fn make_strict(schema: &mut Value, depth: usize) -> bool {
    if depth > MAX_STRICT_DEPTH {
        return false;
    }
    let Some(schema) = schema.as_object_mut() else { return false };
    if let Some(target) = schema.get("$ref") {
        let is_definition = |target: &str| {
            target == "#" || target.starts_with("#/$defs/") || target.starts_with("#/definitions/")
        };
        return schema.len() == 1 && target.as_str().is_some_and(is_definition);
    }
    let is_a = |name: &str| {
        let types = schema.get("type").unwrap_or(&Value::Null);
        types == name || types.as_array().is_some_and(|types| types.contains(&name.into()))
    };
    let is_object = is_a("object");
    let is_array = is_a("array");
    if is_object {
        let required =
            schema.get("required").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let requires_all = schema.get("properties").and_then(Value::as_object).is_some_and(|all| {
            all.len() == required.len()
                && all.keys().all(|key| required.contains(&key.as_str().into()))
        });
        if !requires_all || *schema.entry("additionalProperties").or_insert(false.into()) != false {
            return false;
        }
    }
    let has_shape = schema.contains_key("type") || schema.contains_key("anyOf");
    let inner = |schema: &mut Value| make_strict(schema, depth + 1);
    has_shape
        && (!is_array || schema.contains_key("items"))
        && schema.iter_mut().all(|(keyword, value)| match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(all)) => {
                all.values_mut().all(inner)
            }
            ("anyOf", Value::Array(all)) => all.iter_mut().all(inner),
            ("items", items) => inner(items),
            (keyword, _) => STRICT_KEYWORDS.contains(&keyword),
        })
}

/// Keywords that contain no schema, and that the API accepts with any value.
const STRICT_KEYWORDS: &[&str] = &[
    "type",
    "title",
    "description",
    "enum",
    "const",
    "required",
    "additionalProperties",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];

fn describe(problem: &jsonschema::ValidationError) -> String {
    let what = text::abridge(&problem.to_string(), MAX_PROBLEM).replace('\n', " ");
    match problem.instance_path().as_str() {
        "" => what,
        place => format!("at {place}, {what}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn holding(field: Value) -> Value {
        json!({"type": "object", "properties": {"n": field}, "required": ["n"]})
    }

    #[test]
    fn only_bare_or_fenced_json_is_read() {
        let schema = Schema::built_in(holding(json!({"type": "integer"})));
        for good in ["{\"n\":1}", " ```json\r\n{\"n\":1}\r\n```\n", "```\n{\"n\":1}```"] {
            assert_eq!(schema.read(good), Ok(("{\"n\":1}", json!({"n": 1}))), "{good}");
        }
        for (bad, why) in [
            (" ", "it is empty"),
            ("I would not say {\"n\":1}", "not JSON"),
            ("```\n{\"n\":1}\n```\nor\n```\n{\"n\":2}\n```", "not JSON"),
            ("{\"n\":\"1\"}", "at /n, "),
            ("{}", "required"),
            (&"[".repeat(100_000), "not JSON"),
        ] {
            assert!(schema.read(bad).unwrap_err().contains(why), "{why}");
        }
    }

    #[test]
    fn a_reference_outside_the_file_is_refused() {
        for target in ["http://127.0.0.1:1/schema.json", "other.json", "#/$defs/absent"] {
            assert!(Schema::compile(json!({"$ref": target})).is_err(), "{target}");
        }
    }

    #[test]
    fn a_schema_that_refers_only_to_itself_does_not_recurse_for_ever() {
        let looping = json!({"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#"}]}}});
        assert!(Schema::compile(looping).is_ok_and(|schema| schema.read("1").is_ok()));
    }

    #[test]
    fn a_strict_schema_is_closed_at_every_level() {
        let list = json!({"type": "array", "items": holding(json!({"type": ["string", "null"]}))});
        let strict = Schema::built_in(holding(list)).as_strict().unwrap();
        assert_eq!(strict["additionalProperties"], false);
        assert_eq!(strict["properties"]["n"]["items"]["additionalProperties"], false);
    }

    #[test]
    fn what_the_strict_subset_cannot_say_is_not_sent() {
        for schema in [
            json!({"type": "array", "items": {"type": "string"}}),
            json!({"type": "object", "properties": {"optional": {"type": "string"}}}),
            holding(json!({"type": "object"})),
            holding(json!({"type": "array"})),
            holding(json!({})),
            holding(json!({"type": "string", "format": "uri"})),
            holding(json!({"oneOf": [{"type": "string"}]})),
        ] {
            assert_eq!(Schema::built_in(schema.clone()).as_strict(), None, "{schema}");
        }
    }
}
