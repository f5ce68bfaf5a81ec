//! Tool calls that a model writes in its answer's text, in the forms that models are trained on.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::calls::{Call, MAX_CALLS, object_of};
use crate::files::Object;
use crate::text::{parse_json, pattern, replace_lone_surrogates};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";
const FUNCTION: &str = "<function=";
const MISTRAL: &str = "[TOOL_CALLS]";
const GLM_KEY: &str = "<arg_key>";
const MISTRAL_ARGUMENTS: &str = "[ARGS]";
pub const MARKS: [&str; 3] = [OPEN, FUNCTION, MISTRAL];
const MAX_NAME_BYTES: usize = 128;

/// Splits `text` after the tool's name that it starts with.
fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    text.split_at(text.bytes().take(MAX_NAME_BYTES).take_while(is_in_name).count())
}

/// Whether `text` starts with one of `starts`, or `None` until more of it has come.
fn starts_with_any(text: &str, starts: &[&str]) -> Option<bool> {
    let text = text.trim_start();
    if starts.iter().any(|start| text.starts_with(start)) {
        return Some(true);
    }
    (!starts.iter().any(|start| start.starts_with(text))).then_some(false)
}

/// Whether a call follows the mark that `text` starts with, or `None` until more has come.
pub fn opens_call(text: &str) -> Option<bool> {
    if let Some(body) = text.strip_prefix(FUNCTION) {
        let (name, rest) = split_name(body);
        return match rest.strip_prefix('>') {
            Some(inside) if !name.is_empty() => {
                starts_with_any(inside, &["<parameter=", "{", "</function>"])
            }
            _ => (!rest.is_empty()).then_some(false),
        };
    }
    let is_mistral = text.starts_with(MISTRAL);
    let (name, rest) =
        split_name(text[if is_mistral { MISTRAL } else { OPEN }.len()..].trim_start());
    match (is_mistral, name) {
        (false, "") => starts_with_any(rest, &["{", FUNCTION]),
        (false, _) => starts_with_any(rest, &[GLM_KEY]),
        (true, "") => starts_with_any(rest, &["[{"]),
        (true, _) => starts_with_any(rest, &[MISTRAL_ARGUMENTS, "{"]),
    }
}

/// The calls in `text`, which starts with a mark.
pub fn calls_in(mut text: &str) -> Vec<Call> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(&MARKS.map(regex::escape).join("|")));
    let mut calls = Vec::new();
    // What follows a result that the model made up rests on that result.
    while let Some(mark) = MARK.find(text)
        && !text[..mark.start()].contains("<tool_result")
        && calls.len() < MAX_CALLS
        && opens_call(&text[mark.start()..]) == Some(true)
    {
        let body = text[mark.end()..].trim_start();
        text = match mark.as_str() {
            FUNCTION => read_function(body, &mut calls),
            _ if body.starts_with(FUNCTION) => body,
            _ if body.starts_with(['{', '[']) => read_json(body, &mut calls),
            OPEN => read_glm(body, &mut calls),
            _ => read_mistral(body, &mut calls),
        };
    }
    calls.truncate(MAX_CALLS);
    calls
}

/// Whether `text` starts as a JSON call with no mark does, or `None` until more has come.
pub fn opens_bare_json(text: &str) -> Option<bool> {
    match text.trim_start().strip_prefix('{') {
        Some(inside) => starts_with_any(inside, &["\"name\""]),
        None => starts_with_any(text, &["{"]),
    }
}

/// The call that all of `text` is. With no mark, only the name of a tool tells it from an answer in JSON.
pub fn bare_json_call(text: &str, tools: &[String]) -> Option<Call> {
    let fields: Object = parse_json(text).ok()?;
    let has_arguments = fields.contains_key("arguments") || fields.contains_key("parameters");
    let is_only_a_call = has_arguments && fields.len() == 2;
    let call = call_of(fields.into());
    (is_only_a_call && tools.contains(&call.name)).then_some(call)
}

/// The JSON value that `text` starts with, and what follows it.
fn leading_json(text: &str) -> Option<(Value, &str)> {
    let repaired = replace_lone_surrogates(text);
    let mut values = serde_json::Deserializer::from_str(&repaired).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

fn call_of(fields: Value) -> Call {
    let arguments = fields.get("arguments").or(fields.get("parameters")).cloned();
    Call::written(fields["name"].as_str().unwrap_or_default(), object_of(arguments.into()))
}

/// `{"name": NAME, "arguments": {...}}`, or a list of those. Each reader returns the text after its call.
fn read_json<'a>(body: &'a str, calls: &mut Vec<Call>) -> &'a str {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#""name"\s*:\s*"([^"]*)""#));
    let Some((value, rest)) = leading_json(body) else {
        let name = NAME.captures(body).and_then(|found| found.get(1));
        calls.push(Call::written(name.map_or("", |name| name.as_str()), None));
        return "";
    };
    match value {
        Value::Array(list) => calls.extend(list.into_iter().map(call_of)),
        one => calls.push(call_of(one)),
    }
    rest
}

fn read_json_arguments<'a>(name: &str, text: &'a str, calls: &mut Vec<Call>) -> &'a str {
    let (arguments, rest) = leading_json(text).unzip();
    calls.push(Call::written(name, arguments.and_then(object_of)));
    rest.unwrap_or_default()
}

/// `pair` captures an argument's name and value. A call with no end was cut off.
fn read_pairs<'a>(
    name: &str,
    inside_and_rest: Option<(&str, &'a str)>,
    pair: &Regex,
    calls: &mut Vec<Call>,
) -> &'a str {
    let (inside, rest) = inside_and_rest.unzip();
    let arguments = inside.map(|inside| {
        pair.captures_iter(inside).map(|found| (found[1].to_owned(), found[2].into())).collect()
    });
    calls.push(Call::written(name, arguments));
    rest.unwrap_or_default()
}

/// Qwen writes `NAME><parameter=KEY>VALUE</parameter></function>`, and Llama puts JSON in place of the parameters.
fn read_function<'a>(body: &'a str, calls: &mut Vec<Call>) -> &'a str {
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)<parameter=([^>]+)>\n?(.*?)\n?</parameter>"));
    static END: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(^|</parameter>)\s*</(function|tool_call)>"));
    let (name, rest) = split_name(body);
    let inside = rest[1..].trim_start();
    if inside.starts_with('{') {
        return read_json_arguments(name, inside, calls);
    }
    let whole = END.find(inside).map(|end| inside.split_at(end.end()));
    read_pairs(name, whole, &PARAMETER, calls)
}

/// `NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value></tool_call>`
fn read_glm<'a>(body: &'a str, calls: &mut Vec<Call>) -> &'a str {
    static ARGUMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>"));
    let (name, rest) = split_name(body);
    read_pairs(name, rest.split_once(CLOSE), &ARGUMENT, calls)
}

/// `NAME[ARGS]{...}`
fn read_mistral<'a>(body: &'a str, calls: &mut Vec<Call>) -> &'a str {
    let (name, rest) = split_name(body);
    read_json_arguments(name, rest.trim_start().trim_start_matches(MISTRAL_ARGUMENTS), calls)
}
