//! The script that a prompt carries: a line `@@ STEP ;; STEP ...`.
//!
//! Each tool result moves the script on by one step; past its end the model says `done`. A prompt
//! with no script continues the conversation's newest one, and with none at all the answer is `ok`.
//! Where a message holds several, the highest rank wins (`@@2` over `@@1` over `@@`), then the last,
//! so a failing check can print `@@1 run ...` to show that its output reached the model.
//!
//! | step | the model |
//! |---|---|
//! | `say TEXT` | streams TEXT a word at a time; `\n` breaks the line |
//! | `think TEXT :: STEP` | gives TEXT as its reasoning, then takes STEP |
//! | `slowly STEP` | takes STEP with 5 ms between its deltas |
//! | `file PATH` | streams the file's text a word at a time |
//! | `hex BYTES...` | says those UTF-8 bytes, one delta for each group |
//! | `stream N MS` | streams the words `w0` to `wN-1`, twelve to a line, MS milliseconds apart |
//! | `lines N MS` | streams the lines `line 1.` to `line N.`, MS milliseconds apart |
//! | `chars N` | streams N deltas of one character: words of seven letters, ten to a line |
//! | `count REGEX` | answers `count=N`, the matches in the JSON of the conversation |
//! | `empty` | finishes with no text and no call |
//! | `run COMMAND` | calls the agent's shell tool |
//! | `tool NAME ARGUMENTS` | calls a tool; ARGUMENTS go out as written, so they may be broken JSON; on Codex, NAME can be `NAMESPACE.NAME` |
//! | `fail STATUS [MESSAGE]` | answers with that HTTP error; `fail 429 insufficient_quota` is OpenAI's for an empty account |
//! | `busy SECONDS` | answers HTTP 503 with that `Retry-After` |
//! | `cut TEXT` | says TEXT and drops the connection |
//! | `stall [TEXT]` | says TEXT and then nothing, until the client gives up |
//! | `after PATH STEP` | takes STEP once PATH exists |
//! | `gate N PATH STEP` | takes STEP, and holds its deltas from number N on until PATH exists |
//! | `on API STEP` | takes STEP on `responses` (Codex), `messages` (Claude), `gemini` or `completions` (the rest), and skips it elsewhere |

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use super::super::{PATIENCE, comes_true};
use super::Request;
use super::reply::{End, Reply};

/// The scripts that a test supplies for prompts that it does not write.
#[derive(Default)]
pub struct Scripts {
    pub rules: Vec<(String, String)>,
    pub queue: VecDeque<String>,
    pub otherwise: Option<String>,
    /// Queued scripts stay with the prompt that took them, for the requests after its tool calls.
    taken: HashMap<String, String>,
}

impl Scripts {
    pub fn next_step(&mut self, request: &Request) -> String {
        let mut results = 0;
        let mut newest_prompt = true;
        for message in request.messages().iter().rev() {
            let own_results = tool_results(message);
            if message["role"] == "user" {
                let text = text_of(&message["content"]);
                let mut script = self.by_rule(&text).or_else(|| written_in(&text));
                if script.is_none() && own_results == 0 && std::mem::take(&mut newest_prompt) {
                    script = self.supplied_for(text, results == 0);
                }
                if let Some(script) = script {
                    return steps(&script, &request.api).nth(results).unwrap_or("say done").into();
                }
            }
            results += own_results;
        }
        "say ok".into()
    }

    fn by_rule(&self, prompt: &str) -> Option<String> {
        self.rules
            .iter()
            .rfind(|(needle, _)| prompt.contains(needle))
            .map(|(_, script)| script.clone())
    }

    fn supplied_for(&mut self, prompt: String, starts_turn: bool) -> Option<String> {
        if starts_turn {
            match self.queue.pop_front() {
                Some(script) => self.taken.insert(prompt.clone(), script),
                None => self.taken.remove(&prompt),
            };
        }
        self.taken.get(&prompt).or(self.otherwise.as_ref()).cloned()
    }
}

fn written_in(prompt: &str) -> Option<String> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| Regex::new("@@([0-9]*) (.*)").unwrap());
    let best =
        SCRIPT.captures_iter(prompt).max_by_key(|found| found[1].parse().unwrap_or(0_u32))?;
    Some(best[2].into())
}

fn steps<'a>(script: &'a str, api: &'a str) -> impl Iterator<Item = &'a str> {
    script.split(";;").map(str::trim).filter_map(move |step| {
        match step.strip_prefix("on ").map(first_word) {
            Some((only, step)) => (only == api).then_some(step),
            None => Some(step),
        }
    })
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        _ => content.as_str().unwrap_or_default().into(),
    }
}

fn tool_results(message: &Value) -> usize {
    if message["role"] == "tool"
        || message["type"].as_str().is_some_and(|kind| kind.ends_with("call_output"))
    {
        return 1;
    }
    message["content"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|part| part["type"] == "tool_result")
        .count()
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// A step that makes no sense is answered in words, where the test's failure will show it.
pub fn perform(step: &str, request: &Request, workspace: &Path) -> Reply {
    try_step(step, request, workspace)
        .unwrap_or_else(|| Reply::saying([format!("the scripted model cannot do: {step}")]))
}

fn try_step(step: &str, request: &Request, workspace: &Path) -> Option<Reply> {
    let (verb, rest) = first_word(step);
    let (first, others) = first_word(rest);
    let paced = |delta: fn(usize) -> String| {
        let gap = Duration::from_secs_f64(others.parse::<f64>().ok()? / 1000.0);
        Some(Reply { gap, ..Reply::saying((0..first.parse().ok()?).map(delta)) })
    };
    Some(match verb {
        "say" => word_by_word(&rest.replace("\\n", "\n")),
        "think" => {
            let (reasoning, step) = rest.split_once(" :: ")?;
            Reply { reasoning: Some(reasoning.into()), ..try_step(step, request, workspace)? }
        }
        "slowly" => Reply { gap: Duration::from_millis(5), ..try_step(rest, request, workspace)? },
        "file" => word_by_word(&std::fs::read_to_string(workspace.join(rest)).ok()?),
        "hex" => Reply::saying(rest.split_whitespace().map(from_hex).collect::<Option<Vec<_>>>()?),
        "stream" => paced(|n| format!("w{n}{}", if n % 12 == 11 { '\n' } else { ' ' }))?,
        "lines" => paced(|n| format!("line {}.\n", n + 1))?,
        "chars" => {
            let line = "abcdefg ".repeat(9) + "abcdefg\n";
            Reply::saying(line.chars().cycle().take(rest.parse().ok()?))
        }
        "count" => {
            let count =
                Regex::new(rest).ok()?.find_iter(&json!(request.messages()).to_string()).count();
            Reply::saying([format!("count={count}")])
        }
        "empty" => Reply::empty(),
        "run" => shell_call(request, rest)
            .unwrap_or_else(|| Reply::saying(["the request offered no shell tool"])),
        "tool" => Reply::calling(first, others),
        "fail" => {
            let message =
                if others.is_empty() { format!("scripted {first}") } else { others.into() };
            Reply { end: End::Refused(first.parse().ok()?, message), ..Reply::empty() }
        }
        "busy" => Reply { end: End::Busy(rest.parse().ok()?), ..Reply::empty() },
        "cut" => Reply { end: End::Cut, ..Reply::saying([rest]) },
        "stall" => Reply { end: End::Stalled, ..word_by_word(&rest.replace("\\n", "\n")) },
        "gate" => {
            let (file, step) = first_word(others);
            let mut reply = try_step(step, request, workspace)?;
            reply.gates.push((first.parse().ok()?, workspace.join(file)));
            reply
        }
        "after" if comes_true(PATIENCE, || workspace.join(first).exists()) => {
            try_step(others, request, workspace)?
        }
        _ => return None,
    })
}

fn word_by_word(text: &str) -> Reply {
    Reply::saying(text.split_inclusive(char::is_whitespace))
}

fn from_hex(digits: &str) -> Option<String> {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}

fn shell_call(request: &Request, command: &str) -> Option<Reply> {
    const SHELL_TOOLS: [&str; 7] = [
        "exec_command",
        "run_shell_command",
        "shell_command",
        "shell",
        "bash",
        "run_shell",
        "run_command",
    ];
    request.tools().find_map(|tool| {
        let name = tool["name"]
            .as_str()
            .filter(|name| SHELL_TOOLS.contains(&name.to_lowercase().as_str()))?;
        let fields = &tool.get("parameters").unwrap_or(&tool["input_schema"])["properties"];
        let field = if fields.get("cmd").is_some() { "cmd" } else { "command" };
        let value = if fields[field]["type"] == "array" {
            json!(["sh", "-c", command])
        } else {
            json!(command)
        };
        let mut arguments = json!({field: value});
        let required = tool["parameters"]["required"].as_array();
        if required.is_some_and(|required| required.contains(&"description".into())) {
            arguments["description"] = "a scripted command".into();
        }
        Some(Reply::calling(name, &arguments.to_string()))
    })
}
