use serde_json::json;

use super::*;

#[derive(Debug, PartialEq)]
struct Decoded {
    text: String,
    reasoning: String,
    outcome: Result<Reply, Fault>,
}

impl Decoded {
    /// Each as `name arguments`, with `broken` for arguments that cannot be used.
    fn calls(&self) -> Vec<String> {
        let show = |call: &Call| match &call.arguments {
            Some(arguments) => format!("{} {}", call.name, json!(arguments)),
            None => format!("{} broken", call.name),
        };
        self.outcome.as_ref().unwrap().calls.iter().map(show).collect()
    }
}

fn decode<'a>(parts: impl IntoIterator<Item = &'a [u8]>, form: CallForm) -> Decoded {
    let mut decoder = Decoder::new(form, vec!["f".to_owned()]);
    let mut pieces: Vec<Piece> = parts.into_iter().flat_map(|part| decoder.push(part)).collect();
    let (last, outcome) = decoder.finish();
    pieces.extend(last);
    let mut decoded = Decoded { text: String::new(), reasoning: String::new(), outcome };
    for piece in pieces {
        match piece {
            Piece::Text(text) => decoded.text += &text,
            Piece::Reasoning(text) => decoded.reasoning += &text,
        }
    }
    decoded
}

fn whole(body: &str) -> Decoded {
    decode([body.as_bytes()], CallForm::Native)
}

fn event(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": null}]}))
}

fn stream(deltas: impl IntoIterator<Item = Value>) -> String {
    deltas.into_iter().map(event).collect::<String>() + "data: [DONE]\n\n"
}

fn saying<'a>(parts: impl IntoIterator<Item = &'a str>, form: CallForm) -> Decoded {
    let body = stream(parts.into_iter().map(|text| json!({"content": text})));
    decode([body.as_bytes()], form)
}

#[test]
fn every_framing_gives_the_same_answer() {
    let hi = r#"{"choices":[{"delta":{"content":"hé"}}]}"#;
    let stop = r#"{"choices":[{"delta":{},"finish_reason":"stop"}]}"#;
    let message = json!({"choices": [{"message": {"content": "hé", "tool_calls": null}}]});
    for body in [
        format!("data: {hi}\n\ndata: [DONE]\n\n"),
        format!("\u{feff}data:{hi}\r\n\r\n: ping\r\n\r\nevent: x\r\ndata:\r\ndata: [DONE]"),
        format!("data: {hi}\ndata: keep-alive\ndata: {stop}"),
        format!("data: {hi}\n\ndata: {message}\n\ndata: [DONE]\n\ndata: {hi}\n\n"),
        stream([json!({"role": "assistant", "content": null}), json!({"content": "hé"})]),
        stream([json!({"content": [{"type": "text", "text": "hé"}]})]),
        format!("{message}"),
        format!("{message:#}\n"),
    ] {
        let decoded = whole(&body);
        assert_eq!((&*decoded.text, decoded.outcome), ("hé", Ok(Reply::default())), "{body}");
    }
}

#[test]
fn usage_can_follow_the_finish_with_no_choices() {
    let reply = whole(concat!(
        "data: {\"choices\":[{\"finish_reason\":\"length\",\"delta\":{}}],\"usage\":null}\n\n",
        "data: {\"choices\":[],\"usage\":{\"completion_tokens\":8,\"prompt_tokens\":37,",
        "\"prompt_tokens_details\":{\"cached_tokens\":30}}}\n\n",
    ));
    let Reply { usage: Some(usage), hit_limit: true, .. } = reply.outcome.unwrap() else {
        panic!("the usage or the limit is missing");
    };
    assert_eq!((usage.input_tokens, usage.cached_input_tokens, usage.output_tokens), (37, 30, 8));
}

#[test]
fn errors_are_found_in_every_shape() {
    for (body, status) in [
        (r#"data: {"error":{"code":503,"message":"no"}}"#, Some(503)),
        ("error: {\"code\":400,\"message\":\"no\"}\n\ndata: [DONE]\n\n", Some(400)),
        ("event: error\ndata: {\"error\":{\"code\":\"x\",\"message\":\"no\"}}\n\n", None),
        (r#"{"object":"error","message":"no","code":400}"#, Some(400)),
        (r#"{"error":"no"}"#, None),
        (r#"[{"error":{"code":429,"message":"no","status":"RESOURCE_EXHAUSTED"}}]"#, Some(429)),
        (r#"data: [{"error":{"code":500,"message":"no"}}]"#, Some(500)),
    ] {
        let refusal = Refusal { status, message: "no".to_owned(), ..Refusal::default() };
        assert_eq!(whole(body).outcome, Err(Fault::Refused(refusal)), "{body}");
    }
}

#[test]
fn an_error_is_shown_as_its_words() {
    let passed_on = json!({"error": {"message": "too long"}}).to_string();
    let gateway =
        json!({"error": {"message": "Provider returned error", "metadata": {"raw": passed_on}}});
    for (body, message) in [
        (&*gateway.to_string(), "Provider returned error: too long"),
        (
            r#"{"message":{"detail":[{"loc":["body","tools"],"msg":"Not permitted"}]}}"#,
            "Not permitted: tools",
        ),
        (r#"{"errors":[{"message":"one"},{"message":"two"}]}"#, "one; two"),
        ("<html>\n<head><title>502 Bad Gateway</title></head></html>", "502 Bad Gateway"),
        ("404 page not found", "404 page not found"),
        (r#"{"unheard":"of"}"#, r#"{"unheard":"of"}"#),
    ] {
        assert_eq!(Refusal::of_response(400, body.as_bytes()).message, message);
    }
}

#[test]
fn an_answer_that_stops_short_is_never_taken_as_finished() {
    let start = event(json!({"content": "a"}));
    for body in [String::new(), start.clone(), format!("{start}data: {{\"choi")] {
        assert_eq!(whole(&body).outcome, Err(Fault::Cut), "{body}");
    }
    for body in ["<html>hello</html>", "{}", "data: {oops}\n\ndata: [DONE]\n\n"] {
        assert!(matches!(whole(body).outcome, Err(Fault::Garbled(_))), "{body}");
    }
}

#[test]
fn an_endless_line_is_refused() {
    let mut decoder = Decoder::new(CallForm::Native, Vec::new());
    let block = vec![b'x'; 1 << 20];
    (0..=MAX_BYTES >> 20).for_each(|_| drop(decoder.push(&block)));
    assert!(matches!(decoder.finish().1, Err(Fault::Garbled(what)) if what.contains("16 MiB")));
}

#[test]
fn reasoning_is_kept_apart() {
    for deltas in [
        vec![json!({"reasoning_content": "why"}), json!({"content": "so"})],
        vec![json!({"reasoning": "why", "content": ""}), json!({"content": "so"})],
        vec![json!({"reasoning": "why", "reasoning_content": "why", "content": "so"})],
        vec![json!({"content": "\n<think>why</think>\n\nso"})],
    ] {
        let decoded = whole(&stream(deltas));
        assert_eq!((&*decoded.reasoning, &*decoded.text), ("why", "so"));
    }
}

#[test]
fn calls_are_put_together_however_the_server_numbers_them() {
    let part = |index: Option<u8>, id: &str, name: &str, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let one = r#"{"n":1}"#;
    let two = r#"{"n":2}"#;
    let first = Some(0);
    let second = Some(1);
    for fragments in [
        vec![part(first, "x", "f", ""), part(second, "y", "f", two), part(first, "", "", one)],
        vec![part(first, "x", "f", one), part(first, "y", "f", two)],
        vec![
            part(None, "", "f", &one[..3]),
            part(None, "", "", &one[3..]),
            part(None, "", "f", two),
        ],
        vec![
            part(first, "x", "f", &one[..3]),
            part(first, "x", "f", &one[3..]),
            part(first, "x", "f", ""),
            part(second, "x", "f", two),
        ],
        vec![part(first, "x", "f", ""), part(first, "z", "", one), part(second, "y", "f", two)],
        vec![
            json!({"function": {"name": "f", "arguments": {"n": 1}}}),
            part(None, "", "f", &json!(two).to_string()),
        ],
    ] {
        let body = stream(fragments.iter().map(|fragment| json!({"tool_calls": [fragment]})));
        assert_eq!(whole(&body).calls(), [format!("f {one}"), format!("f {two}")], "{body}");
    }
    for (arguments, call) in [("", "f {}"), (r#"{"n": "cut of"#, "f broken"), ("[1]", "f broken")] {
        let body = stream([json!({"tool_calls": [part(first, "x", "f", arguments)]})]);
        assert_eq!(whole(&body).calls(), [call]);
    }
}

const CALL: &str = r#"<tool_call>{"name": "f", "arguments": {"s": "</tool_call>"}}</tool_call>"#;

#[test]
fn calls_written_as_text_leave_the_answer() {
    let f = r#"f {"s":"</tool_call>"}"#;
    let xml =
        "<tool_call>\n<function=g>\n<parameter=s>\n a\n</parameter>\n</function>\n</tool_call>";
    for (said, text, calls) in [
        (format!("\n{CALL}\n{CALL}"), "", vec![f, f]),
        (format!("Look: {CALL}<tool_result>made up</tool_result>{CALL}"), "Look: ", vec![f]),
        (xml.to_owned(), "", vec![r#"g {"s":" a"}"#]),
        (CALL[..40].to_owned(), "", vec!["f broken"]),
    ] {
        let decoded = saying([&*said], CallForm::Native);
        assert_eq!(decoded.text, text);
        assert_eq!(decoded.calls(), calls);
    }
    assert_eq!(saying([&*format!("```\n{CALL}\n```")], CallForm::Text).calls(), [f]);
}

#[test]
fn each_family_of_models_has_its_own_way_to_write_a_call() {
    let call = r#"f {"s":"a"}"#;
    let qwen = "<function=f>\n<parameter=s>\na\n</parameter>\n</function>";
    for (said, text, calls) in [
        (qwen, "", vec![call]),
        (&format!("Look.\n{qwen}\n</tool_call>\n{qwen}"), "Look.\n", vec![call, call]),
        ("<function=f></function>", "", vec!["f {}"]),
        (
            "<function=f><parameter=s></function></parameter></function>",
            "",
            vec![r#"f {"s":"</function>"}"#],
        ),
        (&qwen[..28], "", vec!["f broken"]),
        (r#"<function=f>{"s": "a"}</function>"#, "", vec![call]),
        (
            "<tool_call>f\n<arg_key>s</arg_key>\n<arg_value>a</arg_value>\n</tool_call>",
            "",
            vec![call],
        ),
        (r#"[TOOL_CALLS] [{"name": "f", "arguments": {"s": "a"}}]"#, "", vec![call]),
        (r#"[TOOL_CALLS]f[ARGS]{"s": "a"}[TOOL_CALLS]f{"s": "a"}"#, "", vec![call, call]),
        ("{\n  \"name\": \"f\", \"parameters\": {\"s\": \"a\"}}\n", "", vec![call]),
    ] {
        for decoded in [saying([said], CallForm::Native), saying(said.split(""), CallForm::Native)]
        {
            assert_eq!(decoded.text, text, "{said}");
            assert_eq!(decoded.calls(), calls, "{said}");
        }
    }
}

#[test]
fn an_answer_can_talk_about_the_tags() {
    let quoted = format!("Like so:\n```\n{CALL}\n```");
    for said in [
        "Use <think> here",
        "<tool_call> is a tag",
        "<tool_call><b>",
        "a < b <tool",
        &quoted,
        "<function=f> starts a call",
        "Write `<function=f></function>`",
        "[TOOL_CALLS] is a mark [",
        r#"{"name": "Ada", "arguments": {}}"#,
        r#"{"name": "f"}"#,
        r#"{"name": "f", "arguments": {}} calls f"#,
    ] {
        let decoded = saying([said], CallForm::Native);
        assert_eq!((&*decoded.text, decoded.calls().len()), (said, 0));
    }
}

fn split_anywhere(length: usize, random: &mut fastrand::Rng) -> Vec<std::ops::Range<usize>> {
    let mut cuts: Vec<usize> = (0..random.usize(..40)).map(|_| random.usize(..=length)).collect();
    cuts.extend([0, length]);
    cuts.sort_unstable();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

#[test]
fn text_gives_the_same_result_however_it_is_split() {
    let words = [
        "<think>",
        "</think>",
        "<tool_call>",
        CALL,
        "<",
        "<t",
        "`",
        " ",
        "\n",
        "é",
        "{",
        "<function=g>",
        "</function>",
        "[TOOL_CALLS]",
        "f",
        r#""name":"f","arguments":{}}"#,
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let said: String =
            (0..random.usize(..8)).map(|_| words[random.usize(..words.len())]).collect();
        let edge = |at| said.floor_char_boundary(at);
        let parts = split_anywhere(said.len(), &mut random);
        let parts = parts.iter().map(|part| &said[edge(part.start)..edge(part.end)]);
        let form = if random.bool() { CallForm::Text } else { CallForm::Native };
        assert_eq!(saying(parts, form), saying([&*said], form), "{said:?}");
    }
}

#[test]
fn any_bytes_give_the_same_result_however_they_are_split() {
    let call = json!({"tool_calls": [{"index": 0, "function": {"name": "f", "arguments": "{}"}}]});
    let valid = stream([json!({"content": "<think>é</think>a"}), call, json!({"content": CALL})]);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        let mut bytes = valid.clone().into_bytes();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => bytes[at] = random.u8(..),
                1 => bytes.insert(at, b"\n\r\"{<:"[random.usize(..6)]),
                _ => bytes.truncate(at + 1),
            }
        }
        let parts = split_anywhere(bytes.len(), &mut random).into_iter().map(|part| &bytes[part]);
        assert_eq!(decode(parts, CallForm::Native), decode([&bytes[..]], CallForm::Native));
    }
}
