//! The decoder, on output recorded from Mistral Vibe 3.0.2 and on the protocol's other shapes.

use std::path::Path;

use serde_json::{Value, json};

use super::decode::{AgentAction, Decoder};
use super::{dialect, tools};
use crate::agent::connection::{Incoming, RpcResult, read_json_rpc};
use crate::agent::recordings::{self, WORKSPACE, brief};

fn load(name: &str) -> Vec<Value> {
    recordings::load(&format!("acp/vibe-{name}"))
}

fn play(decoder: &mut Decoder, messages: &[Value]) -> Vec<String> {
    let steps: Vec<AgentAction> = messages
        .iter()
        .flat_map(|message| decoder.decode(read_json_rpc(message.clone())))
        .collect();
    let line = |step| match step {
        AgentAction::Event(event) => brief(&event),
        AgentAction::Permission(_, call, _) => {
            let (approval, _) = tools::approval(Path::new(WORKSPACE), &call, |_| None);
            format!("asks {:?} {}", approval.kind, approval.subject)
        }
        AgentAction::Retry(status, _) => format!("retry {status}"),
        AgentAction::Unsupported(id) => format!("unsupported {id}"),
        _ => "other".to_owned(),
    };
    let steps = steps.into_iter().filter(|step| !matches!(step, AgentAction::Echo(..)));
    steps.chain(decoder.finish_message().map(AgentAction::Event)).map(line).collect()
}

fn as_reply(message: &Value) -> Option<RpcResult> {
    match read_json_rpc(message.clone()) {
        Incoming::Reply { result, .. } => Some(result),
        _ => None,
    }
}

fn decoder() -> Decoder {
    Decoder::new(WORKSPACE.into(), &dialect::STANDARD)
}

fn update(update: Value) -> Value {
    json!({"method": "session/update", "params": {"sessionId": "s", "update": update}})
}

#[test]
fn requests_take_their_subject_from_the_call_and_diffs_cover_the_file() {
    let mut decoder = decoder();
    let expected = [
        "run echo out",
        "asks Command echo out",
        "Completed None out",
        "edit a.txt",
        "asks Edit a.txt",
        "Completed None Add a.txt @@ -0,0 +1 @@\n+one",
        "edit a.txt",
        "asks Edit a.txt",
        "Completed None Update a.txt @@ -1 +1 @@\n-one\n+two",
        "edit a.txt",
        "asks Edit a.txt",
        "Completed None Update a.txt @@ -1 +1 @@\n-two\n+three",
        "plan now:First",
        "delta all ",
        "delta done",
        "message all done",
    ];
    assert_eq!(play(&mut decoder, &load("tools")), expected);
}

#[test]
fn usage_is_what_came_since_the_last_turn() {
    let mut meter = decoder().meter;
    meter.reply(&json!({"inputTokens": 600, "outputTokens": 60}));
    meter.take();
    meter.reply(&json!({"inputTokens": 700, "outputTokens": 75}));
    let usage = meter.take();
    assert_eq!((usage.input_tokens, usage.output_tokens), (100, 15));
}

#[test]
fn a_retried_stream_abandons_its_text() {
    let lines = play(&mut decoder(), &load("cut"));
    assert_eq!(lines[..4], ["delta half", "abandoned", "retry 500", "delta half"]);
}

#[test]
fn the_start_gives_modes_models_and_commands() {
    let mut decoder = decoder();
    let messages = load("start");
    for reply in messages.iter().filter_map(as_reply) {
        decoder.selectors.read(&reply.unwrap());
    }
    play(&mut decoder, &messages);
    let options = &decoder.selectors;
    assert_eq!(options.model.current.as_deref(), Some("scripted"));
    assert_eq!(options.mode.request("s", "ask").unwrap().method(), "session/set_config_option");
    assert!(options.mode.id_of("plan").is_none());
    assert!(decoder.commands.iter().flatten().any(|command| command.name == "compact"));
}

#[test]
fn a_pending_call_is_shown_once_its_arguments_have_come() {
    let messages = [
        json!({"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "hmm"}}),
        json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Terminal", "kind": "execute"}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "rawInput": {"command": ["ls", "a b"]}}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "failed", "rawOutput": {"exit_code": 2}}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "failed"}),
    ];
    let lines = play(&mut decoder(), &messages.map(update));
    assert_eq!(lines, ["thought hmm", "run ls 'a b'", "Failed Some(2) "]);
}

#[test]
fn unknown_notifications_are_skipped_and_unknown_requests_are_not() {
    let request = json!({"id": 1, "method": "fs/write_text_file"});
    let messages = [update(json!({"sessionUpdate": "new"})), json!({"method": "_new"}), request];
    assert_eq!(play(&mut decoder(), &messages), ["unsupported 1"]);
    assert!(as_reply(&messages[2]).is_none());
}

#[test]
fn damaged_messages_cause_no_panic_and_leave_the_decoder_usable() {
    let mut random = fastrand::Rng::with_seed(7);
    let chunk =
        json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "a"}});
    for messages in ["start", "tools", "cut"].map(load) {
        for _ in 0..60 {
            let mut decoder = decoder();
            for message in messages.iter().map(|message| recordings::damaged(message, &mut random))
            {
                if let Some(Ok(result)) = as_reply(&message) {
                    decoder.selectors.read(&result);
                    decoder.meter.reply(&result["usage"]);
                }
                play(&mut decoder, &[message]);
                decoder.meter.take();
            }
            assert_eq!(play(&mut decoder, &[update(chunk.clone())]), ["delta a", "message a"]);
        }
    }
}
