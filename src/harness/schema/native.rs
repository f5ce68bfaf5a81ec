//! The forms of a schema that the services take natively. One that they do not take fails the whole turn.

use serde_json::{Map, Value};

use super::Schema;

/// This also keeps a schema under OpenAI's 5,000 properties and 120,000 characters of names and values.
const MAX_BYTES: usize = 16 << 10;
const MAX_TOOL_PROPERTY_NAME: usize = 64;
const MAX_STRICT_DEPTH: usize = 10;
const MAX_ENUM_VALUES: usize = 1000;
/// An enum with more values than this may have only `MAX_LARGE_ENUM_TEXT` characters.
const LARGE_ENUM: usize = 250;
const MAX_LARGE_ENUM_TEXT: usize = 15_000;

/// Keywords that contain no schema, and that OpenAI accepts with any value.
const STRICT_KEYWORDS: &[&str] = &[
    "type",
    "title",
    "description",
    "required",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];

impl Schema {
    /// The schema as the input of one of Claude's tools, if it can be that.
    pub fn as_tool_input(&self) -> Option<Value> {
        self.as_plain_object().filter(|schema| {
            let properties = schema["properties"].as_object();
            properties.is_none_or(|all| all.keys().all(|name| is_tool_property_name(name)))
        })
    }

    /// The schema in OpenAI's strict subset, if it fits.
    pub fn as_strict(&self) -> Option<Value> {
        let mut schema = self.as_plain_object()?;
        let mut enum_values = 0;
        let fits = make_strict(&mut schema, 0, &mut enum_values);
        (fits && enum_values <= MAX_ENUM_VALUES).then_some(schema)
    }

    /// What both services need: draft 2020-12, and an object at the top with no alternatives beside it.
    fn as_plain_object(&self) -> Option<Value> {
        let mut schema = self.document.as_object()?.clone();
        // An agent's validator may not know the draft that this names.
        schema.shift_remove("$schema");
        let has_alternatives =
            ["anyOf", "oneOf", "allOf", "not", "enum"].iter().any(|key| schema.contains_key(*key));
        let schema = Value::Object(schema);
        let fits = schema["type"] == "object"
            && !has_alternatives
            && schema.to_string().len() <= MAX_BYTES
            && jsonschema::draft202012::meta::is_valid(&schema);
        fits.then_some(schema)
    }
}

fn is_tool_property_name(name: &str) -> bool {
    (1..=MAX_TOOL_PROPERTY_NAME).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter))
}

/// Closes each object to other keys, counts the values of enums, and returns whether every part is in the subset.
fn make_strict(schema: &mut Value, depth: usize, enum_values: &mut usize) -> bool {
    let Some(schema) = schema.as_object_mut() else { return false };
    if let Some(target) = schema.get("$ref") {
        return schema.len() == 1 && target.as_str().is_some_and(is_root_or_definition);
    }
    let is_object = has_type(schema, "object");
    let is_array = has_type(schema, "array");
    if (is_object || is_array) && depth >= MAX_STRICT_DEPTH {
        return false;
    }
    if is_object {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    // With both, closing the object and each alternative could leave no valid answer.
    let has_one_shape = schema.contains_key("type") != schema.contains_key("anyOf");
    has_one_shape
        && (!is_object || requires_every_property(schema))
        && (!is_array || schema.contains_key("items"))
        && schema.iter_mut().all(|(keyword, value)| match (keyword.as_str(), value) {
            ("properties", Value::Object(all)) if is_object => all.iter_mut().all(|(name, one)| {
                is_strict_text(name) && make_strict(one, depth + 1, enum_values)
            }),
            ("$defs" | "definitions", Value::Object(all)) => {
                all.values_mut().all(|one| make_strict(one, depth + 1, enum_values))
            }
            ("anyOf", Value::Array(all)) => {
                all.iter_mut().all(|one| make_strict(one, depth + 1, enum_values))
            }
            ("items", items) => make_strict(items, depth + 1, enum_values),
            ("enum", Value::Array(values)) => {
                *enum_values += values.len();
                is_strict_enum(values)
            }
            ("const", value) => is_strict_literal(value),
            ("additionalProperties", allowed) => *allowed == false,
            (keyword, _) => STRICT_KEYWORDS.contains(&keyword),
        })
}

fn is_root_or_definition(target: &str) -> bool {
    let name = target.strip_prefix("#/$defs/").or(target.strip_prefix("#/definitions/"));
    target == "#" || name.is_some_and(|name| !name.contains('/'))
}

fn has_type(schema: &Map<String, Value>, name: &str) -> bool {
    let types = schema.get("type").unwrap_or(&Value::Null);
    types == name || types.as_array().is_some_and(|types| types.contains(&name.into()))
}

fn requires_every_property(schema: &Map<String, Value>) -> bool {
    let required = schema.get("required").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    schema.get("properties").and_then(Value::as_object).is_some_and(|all| {
        all.len() == required.len() && all.keys().all(|key| required.contains(&key.as_str().into()))
    })
}

fn is_strict_enum(values: &[Value]) -> bool {
    let characters = values.iter().filter_map(Value::as_str).flat_map(str::chars).count();
    !values.is_empty()
        && values.iter().all(is_strict_literal)
        && (values.len() <= LARGE_ENUM || characters <= MAX_LARGE_ENUM_TEXT)
}

fn is_strict_literal(value: &Value) -> bool {
    match value {
        Value::String(text) => is_strict_text(text),
        Value::Array(_) | Value::Object(_) => false,
        _ => true,
    }
}

/// OpenAI refuses a name or a value that JSON has to escape.
fn is_strict_text(text: &str) -> bool {
    !text.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::schema::closed_object;

    fn holding(field: Value) -> Value {
        json!({"type": "object", "properties": {"n": field}, "required": ["n"]})
    }

    fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
        schema[keyword] = value;
        schema
    }

    fn one_of(count: usize, width: usize) -> Value {
        let values: Vec<String> = (0..count).map(|number| format!("{number:0width$}")).collect();
        json!({"type": "string", "enum": values})
    }

    fn nested(levels: usize) -> Value {
        (0..levels).fold(json!({"type": "string"}), |inner, _| holding(inner))
    }

    /// Whether Claude and OpenAI are each sent it.
    #[track_caller]
    fn check(schemas: &[Value], expected: (bool, bool)) {
        for document in schemas {
            let schema = Schema::built_in(document.clone());
            let sent = (schema.as_tool_input().is_some(), schema.as_strict().is_some());
            assert_eq!(sent, expected, "{document}");
        }
    }

    #[test]
    fn a_strict_schema_is_closed_at_every_level() {
        let list = json!({"type": "array", "items": holding(json!({"type": ["string", "null"]}))});
        let strict = Schema::built_in(holding(list)).as_strict().unwrap();
        assert_eq!(strict["additionalProperties"], false);
        assert_eq!(strict["properties"]["n"]["items"]["additionalProperties"], false);
    }

    #[test]
    fn a_schema_at_the_limits_is_sent_to_both() {
        let schemas = [
            holding(one_of(1000, 4)),
            holding(one_of(250, 61)),
            holding(one_of(300, 50)),
            nested(10),
            holding(json!({"anyOf": [{"type": "null"}, {"$ref": "#"}]})),
            with(holding(json!({"$ref": "#/$defs/a"})), "$defs", json!({"a": nested(1)})),
            with(nested(1), "$schema", "http://json-schema.org/draft-07/schema#".into()),
        ];
        check(&schemas, (true, true));
    }

    #[test]
    fn what_neither_service_takes_is_not_sent() {
        let either = json!([{"required": ["n"]}]);
        let of_draft = |number: u8, field| {
            let draft = format!("http://json-schema.org/draft-0{number}/schema#");
            with(holding(field), "$schema", draft.into())
        };
        let schemas = [
            json!({"type": "array", "items": {"type": "string"}}),
            with(nested(1), "anyOf", either.clone()),
            with(nested(1), "oneOf", either.clone()),
            with(nested(1), "allOf", either),
            with(nested(1), "enum", json!([{"n": "a"}])),
            of_draft(4, json!({"type": "number", "minimum": 0, "exclusiveMinimum": true})),
            of_draft(7, json!({"type": "array", "items": [{"type": "string"}]})),
            holding(one_of(200, 100)),
        ];
        check(&schemas, (false, false));
    }

    #[test]
    fn what_is_outside_the_strict_subset_is_sent_only_to_claude() {
        let inside_a_definition = holding(json!({"$ref": "#/$defs/a/properties/n"}));
        let schemas = [
            json!({"type": "object", "properties": {"optional": {"type": "string"}}}),
            holding(json!({"type": "object"})),
            holding(json!({"type": "array"})),
            holding(json!({})),
            holding(json!({"type": "string", "format": "uri"})),
            holding(json!({"oneOf": [{"type": "string"}]})),
            with(nested(1), "additionalProperties", true.into()),
            holding(one_of(1200, 4)),
            closed_object(json!({"a": one_of(600, 3), "b": one_of(401, 3)})),
            holding(one_of(251, 60)),
            holding(json!({"type": "string", "enum": ["5\" disk"]})),
            holding(json!({"type": "string", "const": "two\nlines"})),
            holding(with(nested(1), "enum", json!([{"n": "a"}]))),
            holding(with(nested(1), "anyOf", json!([nested(1)]))),
            with(inside_a_definition, "$defs", json!({"a": nested(1)})),
            nested(11),
        ];
        check(&schemas, (true, false));
    }

    #[test]
    fn a_name_that_no_tool_may_have_is_sent_only_to_openai() {
        let names = ["first name", "año", "@id", "ids[]", &"n".repeat(65)];
        check(&names.map(|name| closed_object(json!({name: {"type": "string"}}))), (false, true));
    }
}
