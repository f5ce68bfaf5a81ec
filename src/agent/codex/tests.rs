//! The decoder, on a transcript recorded from the app-server.

use serde_json::{Value, json};

use super::decode::Decoder;
use super::text;
use crate::event::{ChangeKind, Event, Level, ToolStatus};

const TURN: &str = include_str!("../../../tests/fixtures/transcripts/codex/turn.jsonl");

fn recorded() -> (String, Vec<Value>) {
    let messages: Vec<Value> =
        TURN.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let started = messages.iter().find(|message| message["method"] == "turn/started").unwrap();
    (text(&started["params"]["threadId"]).to_owned(), messages)
}

fn decode(thread: &str, messages: &[Value]) -> Vec<Event> {
    let mut decoder = Decoder::new(thread.to_owned(), "/project".into());
    messages
        .iter()
        .flat_map(|message| decoder.decode(text(&message["method"]), &message["params"]))
        .collect()
}

#[test]
fn a_turn_gives_its_plan_tools_text_and_usage() {
    let (thread, messages) = recorded();
    let (mut outline, mut streamed, mut tokens) = (Vec::new(), String::new(), 0);
    for event in decode(&thread, &messages) {
        match event {
            Event::Plan { steps } => outline.push(format!("plan {}", steps[0].text)),
            Event::ToolStarted { kind, title, .. } => {
                outline.push(format!("{} {title}", kind.verb()))
            }
            Event::ToolFinished(end) if end.status == ToolStatus::Failed => {
                outline.push(format!("{:?} {}", end.exit_code, end.output.trim()))
            }
            Event::ToolFinished(end) => assert!(
                end.changes[0].kind == ChangeKind::Add && end.changes[0].diff.contains("+one")
            ),
            Event::TextDelta { text } => streamed += &text,
            Event::Message { text } => outline.push(text),
            Event::Usage(used) => tokens += used.input_tokens,
            _ => {}
        }
    }
    assert_eq!(
        outline,
        ["plan look", "run echo out; exit 3", "Some(3) out", "edit a.txt", "all done"]
    );
    assert_eq!((streamed.as_str(), tokens), ("all done", 400));
}

#[test]
fn a_subagents_tools_get_a_parent_and_its_talk_is_left_out() {
    let (child, mut messages) = recorded();
    messages.insert(0, json!({"method": "turn/started", "params": {"threadId": "parent", "turn": {"id": "first"}}}));
    let events = decode("parent", &messages);
    let parents: Vec<_> = events
        .iter()
        .filter_map(|event| {
            if let Event::ToolStarted { parent, .. } = event { parent.clone() } else { None }
        })
        .collect();
    assert_eq!(parents, [&*child, &*child]);
    assert!(
        !events
            .iter()
            .any(|event| matches!(event, Event::TextDelta { .. } | Event::Message { .. }))
    );
}

#[test]
fn warnings_come_once_and_not_about_our_own_keys() {
    let warning = |message: &str| json!({"method": "warning", "params": {"message": message}});
    let both = warning("Some settings:\n`codexa` is ignored\n`modle` is ignored");
    let events =
        decode("thread", &[warning("`gemini_command_path` is ignored"), both.clone(), both]);
    assert_eq!(
        events,
        [Event::Notice { level: Level::Warning, text: "codex: `modle` is ignored".to_owned() }]
    );
}

fn scramble(value: &mut Value, random: &mut fastrand::Rng) {
    let odd = [
        json!(null),
        json!(-1),
        json!(u64::MAX),
        json!(1e300),
        json!("é\u{1b}`"),
        json!([[]]),
        json!({"type": "fileChange"}),
    ];
    match value {
        _ if random.u8(..12) == 0 => *value = odd[random.usize(..odd.len())].clone(),
        Value::Object(fields) => fields.values_mut().for_each(|field| scramble(field, random)),
        Value::Array(items) => items.iter_mut().for_each(|item| scramble(item, random)),
        _ => {}
    }
}

#[test]
fn any_shape_of_message_gives_events_that_can_be_stored() {
    let ((thread, messages), mut random) = (recorded(), fastrand::Rng::with_seed(2));
    for _ in 0..200 {
        let mut scrambled = messages.clone();
        scrambled.iter_mut().for_each(|message| scramble(&mut message["params"], &mut random));
        for event in decode(&thread, &scrambled) {
            let line = crate::text::to_json(&event);
            assert!(!line.contains(char::is_control), "{line:?}");
            assert_eq!(serde_json::from_str::<Event>(&line).unwrap(), event);
        }
    }
}
