//! Validates a stored session against the published schema, `docs/events.schema.json`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jsonschema::ValidatorMap;
use serde_json::Value;

use super::{GateResult, Verdict};
use crate::error::{IoContext, Outcome, Result};
use crate::store::log;
use crate::store::sessions::Sessions;
use crate::text;

const SCHEMA: &str = include_str!("../../../../docs/events.schema.json");
const MAX_LINE: u64 = 128 << 20;
/// Reading stops after this many, so a badly damaged log is not read to its end.
const MAX_FAULTS: usize = 1000;

fn schema() -> Value {
    serde_json::from_str(SCHEMA).expect("the schema is a constant that the tests parse")
}

/// Checks a record against its own type's definition, which gives a better message than "none of the above".
struct Validator {
    definitions: ValidatorMap,
    types: Value,
}

impl Validator {
    fn new(schema: &Value) -> Self {
        let definitions = jsonschema::validator_map_for(schema)
            .expect("the schema is a constant that the tests compile");
        Self { definitions, types: schema["oneOf"].clone() }
    }

    fn fault(&self, record: &Value) -> Option<String> {
        let Some(kind) = record["type"].as_str() else { return Some("it has no type".to_owned()) };
        let pointer = format!("#/$defs/{kind}");
        let is_listed = self.types.as_array()?.iter().any(|listed| listed["$ref"] == pointer);
        let definition = match self.definitions.get(&pointer) {
            Some(definition) if is_listed => definition,
            _ => return Some(format!("{kind:?} is not a type of record")),
        };
        let error = definition.validate(record).err()?;
        Some(format!("{kind}{}: {}", error.instance_path(), error.masked()))
    }
}

pub fn check(sessions: &Sessions, id: &str) -> Result<GateResult> {
    let mut result =
        GateResult::new("ledger", &["whether the records are true: the log is not signed"]);
    if !sessions.has_log(id) {
        let summary =
            format!("session {id} is in the original Codexa's format, which has no schema");
        result.add("schema", Verdict::Unknown, summary, Vec::new());
        return Ok(result);
    }
    let folder = sessions.folder(id);
    let path = folder.join(log::FILE);
    let mut file = BufReader::new(File::open(&path).at("read", &path)?);
    let validator = Validator::new(&schema());
    let mut invalid = vec![];
    let mut inconsistent = vec![];
    let mut line = vec![];
    let mut count = 0;
    while invalid.len() + inconsistent.len() < MAX_FAULTS {
        line.clear();
        if file.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).at("read", &path)? == 0 {
            break;
        }
        if line.last() != Some(&b'\n') && log::has_owner(&folder) {
            break;
        }
        count += 1;
        let at_line = |fault: String| format!("line {count}: {fault}");
        match serde_json::from_slice(&line) {
            Ok(record) => {
                invalid.extend(validator.fault(&record).map(at_line));
                inconsistent.extend(inconsistency(&record, count == 1, id, &folder).map(at_line));
            }
            Err(_) => invalid.push(at_line("it is not JSON, or was cut short".to_owned())),
        }
    }
    if count == 0 {
        invalid.push("the log is empty".to_owned());
    }
    let valid = format!("{} of session {id} match the schema", text::count(count, "record"));
    result.require("schema", &valid, &format!("session {id} breaks the schema"), invalid);
    let agree = "ids, times and side files are in order";
    result.require("consistency", agree, "the records are inconsistent", inconsistent);
    if let Ok(outcome @ (Outcome::Running | Outcome::Crashed)) =
        sessions.summary(id).map(|summary| summary.outcome)
    {
        let summary = format!("the last piece of work has no result: it is {outcome}");
        result.add("finished", Verdict::Unknown, summary, Vec::new());
    }
    Ok(result)
}

fn inconsistency(record: &Value, is_first: bool, id: &str, folder: &Path) -> Option<String> {
    let kind = record["type"].as_str()?;
    if is_first != (kind == "session") {
        return Some("the first record, and no other, must be `session`".to_owned());
    }
    if matches!(kind, "session" | "result") && record["id"] != id {
        return Some(format!("the {kind} names another session"));
    }
    if record["at"].as_str().is_none_or(|at| at.parse::<jiff::Timestamp>().is_err()) {
        return Some("`at` is not a time".to_owned());
    }
    let side_file = record["output_file"].as_str().filter(|name| !folder.join(name).is_file());
    side_file.map(|name| format!("the side file {name} is missing"))
}

#[cfg(test)]
mod tests;
