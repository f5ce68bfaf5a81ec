use std::collections::BTreeSet;

use regex::Regex;
use serde_json::json;

use super::*;
use crate::event::Event;

/// One event of each type, with every optional field set.
const SAMPLES: &str = include_str!("samples.jsonl");

/// Read from the source, so that a new variant fails these tests until the schema has it.
fn variants() -> BTreeSet<String> {
    let sources = [
        (include_str!("../../../event/mod.rs"), "pub enum Event {"),
        (include_str!("../../../event/run.rs"), "pub enum RunEvent {"),
    ];
    let variant = Regex::new(r"(?m)^    ([A-Z]\w*)").unwrap();
    let hump = Regex::new(r"\B[A-Z]").unwrap();
    let mut names = BTreeSet::new();
    for (source, start) in sources {
        let body = source.split_once(start).unwrap().1.split_once("\n}").unwrap().0;
        names.extend(
            variant
                .captures_iter(body)
                .map(|found| hump.replace_all(&found[1], "_$0").to_lowercase()),
        );
    }
    assert!(names.remove("run"), "its variants are merged into the same JSON");
    names
}

fn samples() -> impl Iterator<Item = Value> {
    SAMPLES.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// The published schema allows fields that later versions add; this one finds a field that it lacks today.
fn forbid_unknown_fields(schema: &mut Value) {
    if schema.get("properties").is_some() {
        schema["additionalProperties"] = false.into();
    }
    for inner in schema.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        forbid_unknown_fields(inner);
    }
}

#[test]
fn every_variant_is_in_the_schema_and_has_a_sample() {
    let schema = schema();
    let listed = schema["oneOf"].as_array().unwrap().iter();
    let listed = listed.map(|entry| entry["$ref"].as_str().unwrap().replace("#/$defs/", ""));
    assert_eq!(listed.collect::<BTreeSet<_>>(), variants());
    let sampled = samples().map(|sample| sample["type"].as_str().unwrap().to_owned());
    assert_eq!(sampled.collect::<BTreeSet<_>>(), variants());
}

#[test]
fn what_we_write_matches_the_schema_field_for_field() {
    let mut strict = schema();
    forbid_unknown_fields(&mut strict);
    let whole = jsonschema::validator_for(&schema()).unwrap();
    let by_type = Validator::new(&strict);
    for sample in samples() {
        let event: Event =
            serde_json::from_value(sample.clone()).unwrap_or_else(|_| panic!("{sample}"));
        let logged = serde_json::from_str(&log::line_of(&event, &log::now())).unwrap();
        for written in [json!(event), logged] {
            assert_eq!(by_type.fault(&written), None, "{written}");
            assert!(whole.is_valid(&written), "{written}");
        }
    }
}

#[test]
fn a_fault_is_named_without_its_value() {
    let fault = |record| Validator::new(&schema()).fault(&record).unwrap();
    let wrong = fault(json!({"type": "notice", "level": "private", "text": ""}));
    assert!(wrong.starts_with("notice/level:") && !wrong.contains("private"), "{wrong}");
    assert!(fault(json!({"type": "message"})).contains("\"text\""));
    assert!(fault(json!({"type": "Outcome"})).contains("not a type of record"));
}
