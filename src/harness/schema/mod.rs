//! A JSON Schema that answers must match.

mod answer;
mod native;

use std::path::Path;

use serde_json::Value;

pub use self::answer::{Invalid, answer, answer_as, closed_object};
use crate::error::{Code, Error, Result};
use crate::{files, text};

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
}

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
}
