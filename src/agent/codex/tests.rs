//! The decoder, on a transcript recorded from the app-server.

use serde_json::{Value, json};

use super::decode::Decoder;
use crate::agent::inbox::DecoderOutput;
use crate::agent::json::string;
use crate::event::{ChangeKind, Event, Level, ToolStatus};

const TURN: &str = include_str!("../../../tests/fixtures/transcripts/codex/turn.jsonl");

fn recorded() -> (String, Vec<Value>) {
    let messages: Vec<Value> =
        TURN.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let started = messages.iter().find(|message| message["method"] == "turn/started").unwrap();
    (string(&started["params"]["threadId"]), messages)
}

fn play(decoder: &mut Decoder, messages: &[Value]) -> Vec<Event> {
    let decoded = messages
        .iter()
        .flat_map(|message| decoder.decode(&string(&message["method"]), message["params"].clone()));
    decoded
        .filter_map(|one| if let DecoderOutput::Event(event) = one { Some(event) } else { None })
        .collect()
}

fn decode(thread: &str, messages: &[Value]) -> Vec<Event> {
    play(&mut Decoder::new(thread.to_owned(), "/project".into()), messages)
}

#[test]
fn a_turn_gives_its_plan_tools_text_and_usage() {
    let (thread, messages) = recorded();
    let mut outline = Vec::new();
    let mut streamed = String::new();
    let mut tokens = 0;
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
    let (thread, messages) = recorded();
    let mut random = fastrand::Rng::with_seed(2);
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

fn notification(method: &str, params: Value) -> Value {
    json!({"method": method, "params": params})
}

fn in_a_turn() -> Decoder {
    let mut decoder = Decoder::new("main".to_owned(), "/project".into());
    decoder.begin_turn();
    decoder.decode("turn/started", json!({"threadId": "main", "turn": {"id": "first"}}));
    decoder
}

#[test]
fn unknown_messages_and_null_fields_are_skipped() {
    let item = json!({"type": "new", "id": "1", "status": "newer"});
    let messages = [
        notification("new/method", json!([1])),
        notification("item/started", json!({"item": item, "extra": 1})),
        notification(
            "item/completed",
            json!({"item": {"type": "agentMessage", "text": "hi", "id": null}}),
        ),
    ];
    assert_eq!(play(&mut in_a_turn(), &messages), [Event::Message { text: "hi".to_owned() }]);
}

#[test]
fn an_unreadable_end_of_turn_is_reported_and_ends_the_turn() {
    let mut decoder = in_a_turn();
    let events = play(&mut decoder, &[notification("turn/completed", json!({"turn": 7}))]);
    assert!(matches!(&events[..], [Event::Notice { text, .. }] if text.contains("turn/completed")));
    assert_eq!(decoder.progress.running, None);
    assert_eq!(decoder.progress.failure.unwrap().code, crate::error::Code::BadReply);
}

#[test]
fn a_reroute_is_announced_and_lasts_one_turn() {
    let mut decoder = in_a_turn();
    let params =
        json!({"threadId": "main", "fromModel": "big", "toModel": "small", "reason": "new"});
    let events = play(&mut decoder, &[notification("model/rerouted", params)]);
    assert_eq!(events, [Event::warning("codex switched from big to small (new)")]);
    assert_eq!(decoder.progress.rerouted_to.as_deref(), Some("small"));
    decoder.begin_turn();
    assert_eq!(decoder.progress.rerouted_to, None);
}

#[test]
fn a_side_limit_is_named_in_its_label() {
    for (id, label) in [(None, "5 h"), (Some("codex"), "5 h"), (Some("other"), "5 h (other)")] {
        let limits =
            json!({"limitId": id, "primary": {"usedPercent": 42, "windowDurationMins": 300}});
        let message = notification("account/rateLimits/updated", json!({"rateLimits": limits}));
        let events = play(&mut in_a_turn(), &[message]);
        let [Event::Quota { windows }] = &events[..] else { panic!("{events:?}") };
        assert_eq!(windows[0].label, label);
        assert_eq!(windows[0].side_limit, id == Some("other"));
    }
}

#[test]
fn a_spawned_subagent_is_waited_for_whichever_message_comes_first() {
    let call = json!({"type": "collabAgentToolCall", "tool": "spawnAgent", "receiverThreadIds": ["child"]});
    let spawned = notification("item/completed", json!({"threadId": "main", "item": call}));
    let turn = json!({"threadId": "child", "turn": {"id": "1"}});
    for at in 0..3 {
        let mut messages = vec![
            notification("turn/started", turn.clone()),
            notification("turn/completed", turn.clone()),
        ];
        messages.insert(at, spawned.clone());
        let mut decoder = in_a_turn();
        for message in messages {
            let has_ended =
                message["method"] == "turn/completed" || (at == 2 && message == spawned);
            play(&mut decoder, &[message]);
            let subagents = &decoder.subagents;
            assert_eq!(subagents.any_running() || subagents.any_expected(), !has_ended, "{at}");
        }
    }
}
