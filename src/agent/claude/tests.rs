//! The decoder, on output recorded from Claude Code 2.1.358.

use serde_json::{Value, json};

use super::decode::Decoder;
use super::protocol;
use super::report::{RateLimitInfo, TurnResult};
use crate::agent::connection::Incoming;
use crate::agent::inbox::DecoderOutput;
use crate::agent::json::parse;
use crate::agent::recordings::{self, WORKSPACE, brief};
use crate::error::{Code, ErrorKind};
use crate::event::Event;

const RECORDINGS: [&str; 6] =
    ["tools", "denial-and-plan", "subagent", "cut", "rate-limit", "background"];

fn load(name: &str) -> Vec<Value> {
    recordings::load(&format!("claude/{name}"))
}

fn decode(decoder: &mut Decoder, message: &Value) -> Vec<DecoderOutput> {
    match protocol::read(message.clone()) {
        Incoming::Notification { method, params } => decoder.decode(&method, params),
        _ => Vec::new(),
    }
}

/// A decoder whose turn waits for the answer to the recording's prompt.
fn prompted(messages: &[Value]) -> Decoder {
    let queued = messages.iter().find(|message| message["state"] == "queued").unwrap();
    let mut decoder = Decoder::new(WORKSPACE.into());
    // A process tells of its first prompt before anything else.
    decode(&mut decoder, &json!({"type": "command_lifecycle"}));
    decoder.turn.prompts.sent(queued["command_uuid"].as_str().unwrap().to_owned());
    decoder
}

/// Decodes a recording until the decoder calls the turn done.
fn play(name: &str) -> (Vec<String>, Decoder) {
    let messages = load(name);
    let mut lines = Vec::new();
    let mut decoder = prompted(&messages);
    for message in &messages {
        if message["type"] == "control_request" {
            lines.push(format!("asks {}", message["request"]["tool_name"].as_str().unwrap()));
        }
        lines.extend(decode(&mut decoder, message).iter().map(|decoded| match decoded {
            DecoderOutput::Event(event) => brief(event),
            DecoderOutput::Retrying(error) => {
                format!("retry {} {}", message["attempt"], error.code)
            }
            DecoderOutput::SteeringBlocked(reason) => format!("blocked {reason}"),
        }));
        if decoder.is_done() {
            return (lines, decoder);
        }
    }
    panic!("the turn never ended: {lines:#?}");
}

#[test]
fn commands_have_exit_codes_and_edits_have_diffs() {
    let (lines, decoder) = play("tools");
    let expected = [
        "run echo out",
        "asks Bash",
        "Completed Some(0) out",
        "run echo bad; exit 3",
        "asks Bash",
        "Failed Some(3) bad",
        "edit a.txt",
        "asks Write",
        "Completed None Add a.txt @@ -0,0 +1 @@\n+one",
        "edit a.txt",
        "asks Edit",
        "Completed None Update a.txt @@ -1,1 +1,1 @@\n-one\n+two",
        "delta all ",
        "delta done",
        "message all done",
        "usage 500+50",
    ];
    assert_eq!(lines, expected);
    assert_eq!((decoder.turn.failure, decoder.context_window), (None, Some(1_000_000)));
}

#[test]
fn a_denied_call_is_declined_and_tasks_make_a_plan() {
    let (lines, _) = play("denial-and-plan");
    assert_eq!(lines[2..5], ["Declined None no", "plan todo:First", "plan now:First"]);
}

#[test]
fn the_turn_waits_for_a_subagent_in_the_background() {
    let (lines, _) = play("subagent");
    let calls = lines.iter().filter(|line| !line.contains("waiting") && !line.starts_with("usage"));
    let expected = [
        "agent look around",
        "  run sleep 1",
        "asks Bash",
        "Completed Some(0) ",
        "Completed None done",
    ];
    assert_eq!(calls.collect::<Vec<_>>(), expected);
    assert_eq!(lines.iter().filter(|line| *line == "message waiting").count(), 2);
}

#[test]
fn a_cut_stream_is_abandoned_and_the_repeat_is_the_message() {
    let (lines, _) = play("cut");
    assert_eq!(lines[..2], ["delta half", "abandoned"]);
    assert_eq!(lines.iter().filter(|line| line.starts_with("message")).count(), 1);
}

#[test]
fn a_rate_limit_is_an_error_and_no_message() {
    let (lines, decoder) = play("rate-limit");
    assert_eq!(lines, ["retry 1 rate_limited", "usage 0+0"]);
    assert_eq!(decoder.turn.failure.unwrap().kind, ErrorKind::RateLimited);
}

#[test]
fn a_turn_that_a_background_command_starts_does_not_answer_the_prompt() {
    let (lines, _) = play("background");
    let notice = "notice claude, after a background command: started";
    assert_eq!(lines, [notice, "usage 100+10", "delta answer", "message answer", "usage 100+10"]);
}

#[test]
fn cost_is_the_turns_own_and_not_the_running_total() {
    let result = load("denial-and-plan").into_iter().find(|line| line["type"] == "result").unwrap();
    let cost = parse::<TurnResult>(result.clone()).unwrap().usage().cost_usd.unwrap();
    assert!((cost - 0.0024).abs() < 1e-9 && result["total_cost_usd"].as_f64() > Some(0.005));
}

#[test]
fn errors_are_classed_by_the_protocol_and_never_by_their_words() {
    let class = |status: Value, class: &str| {
        let result = json!({"result": "429 rate limit", "api_error_status": status});
        parse::<TurnResult>(result).unwrap().failure(class).kind
    };
    assert_eq!(class(Value::Null, ""), ErrorKind::Failed);
    assert_eq!(class(Value::Null, "authentication_failed"), ErrorKind::Unavailable);
    assert_eq!(class(Value::Null, "server_error"), ErrorKind::Outage);
    assert_eq!(class(json!(529), "unknown"), ErrorKind::Outage);
}

#[test]
fn quota_covers_every_window_and_marks_the_spent_one() {
    let info = json!({"status": "rejected", "rateLimitType": "five_hour", "resetsAt": 9,
        "unifiedWindows": {"seven_day": {"utilization": 0.5, "resetsAt": 70}}});
    let windows = parse::<RateLimitInfo>(info)
        .unwrap()
        .into_windows()
        .into_iter()
        .map(|w| (w.label, w.used_percent, w.resets_at));
    let expected = [("7 d".into(), Some(50.0), Some(70)), ("5 h".into(), Some(100.0), Some(9))];
    assert_eq!(windows.collect::<Vec<_>>(), expected);
}

#[test]
fn damaged_messages_cause_no_panic_and_leave_the_decoder_usable() {
    let mut random = fastrand::Rng::with_seed(7);
    let answer =
        json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "X"}]}});
    for messages in RECORDINGS.map(load) {
        for _ in 0..40 {
            let mut decoder = prompted(&messages);
            for message in &messages {
                decode(&mut decoder, &recordings::damaged(message, &mut random));
            }
            assert!(matches!(
                decode(&mut decoder, &answer)[..],
                [DecoderOutput::Event(Event::ToolStarted { .. })]
            ));
        }
    }
}

#[test]
fn a_side_limit_is_named_in_its_label() {
    let info = json!({"rateLimitType": "seven_day_opus", "utilization": 0.9});
    assert_eq!(parse::<RateLimitInfo>(info).unwrap().into_windows()[0].label, "7 d (opus)");
}

#[test]
fn a_billing_error_is_no_credit_whatever_its_status() {
    let result = json!({"result": "Credit balance is too low", "api_error_status": 400});
    let error = parse::<TurnResult>(result).unwrap().failure("billing_error");
    assert_eq!(error.code, Code::OutOfCredit);
}

#[test]
fn a_fallback_model_is_announced_and_becomes_the_model() {
    let mut decoder = Decoder::new(WORKSPACE.into());
    let fallback = json!({"type": "system", "subtype": "model_fallback", "original_model": "a",
        "fallback_model": "b"});
    let warning = Event::warning("claude switched from a to b");
    assert_eq!(decode(&mut decoder, &fallback), [warning.into()]);
    assert_eq!(decoder.model.as_deref(), Some("b"));
}

#[test]
fn unknown_messages_are_skipped_and_an_unreadable_result_ends_the_turn() {
    let mut decoder = Decoder::new(WORKSPACE.into());
    decoder.turn.prompts.sent("prompt".to_owned());
    for unknown in [
        json!({"type": "new", "message": 1}),
        json!({"type": "system", "subtype": "new"}),
        json!({"type": "assistant", "error": null, "message": {"content": [{"type": "new"}]}}),
    ] {
        assert_eq!(decode(&mut decoder, &unknown), [], "{unknown}");
    }
    let decoded = decode(&mut decoder, &json!({"type": "result", "is_error": "perhaps"}));
    assert!(
        matches!(&decoded[..], [DecoderOutput::Event(Event::Notice { text, .. })] if text.contains("`result`"))
    );
    assert!(decoder.is_done());
    assert_eq!(decoder.turn.failure.unwrap().code, Code::BadReply);
}
