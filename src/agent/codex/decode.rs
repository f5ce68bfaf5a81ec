//! The app-server's notifications as events. No I/O.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::unreported::Unreported;
use super::{items, text};
use crate::event::{
    ChangeKind, Event, FileChange, Level, PlanStep, QuotaWindow, StepStatus, ToolEnd, ToolKind,
    ToolStatus, Usage,
};
use crate::files;

pub struct Decoder {
    pub thread: String,
    /// The running turn, once the server has named it.
    pub turn: Option<String>,
    pub workspace: PathBuf,
    pub context_window: Option<u64>,
    /// The message that is streaming. A steer or a dropped stream leaves it with no `item/completed`.
    streaming: Option<String>,
    reasoning_part: Option<(String, Value)>,
    /// An edit's approval names only its item.
    proposed: HashMap<String, Vec<FileChange>>,
    unreported: Unreported,
    total_tokens: Value,
    warned: HashSet<String>,
}

impl Decoder {
    pub fn new(thread: String, workspace: PathBuf) -> Self {
        Self {
            thread,
            turn: None,
            workspace,
            context_window: None,
            streaming: None,
            reasoning_part: None,
            proposed: HashMap::new(),
            unreported: Unreported::default(),
            total_tokens: Value::Null,
            warned: HashSet::new(),
        }
    }

    pub fn end_turn(&mut self) {
        (self.turn, self.streaming, self.reasoning_part) = (None, None, None);
        self.proposed.clear();
        self.unreported = Unreported::default();
    }

    pub fn proposed_changes(&self, item: &str) -> Vec<FileChange> {
        self.proposed.get(item).cloned().unwrap_or_default()
    }

    pub fn decode(&mut self, method: &str, params: &Value) -> Vec<Event> {
        // Any other thread is a subagent's: its tools are shown under it, and its talk is not.
        let subagent = params["threadId"].as_str().filter(|thread| *thread != self.thread);
        let (item, delta) = (&params["item"], || text(&params["delta"]).to_owned());
        match method {
            "configWarning" => {
                self.warning(&format!("{}\n{}", text(&params["summary"]), text(&params["details"])))
            }
            "warning" => self.warning(text(&params["message"])),
            "account/rateLimits/updated" => quota(&params["rateLimits"]),
            "turn/started" if subagent.is_none() => {
                self.turn = params["turn"]["id"].as_str().map(str::to_owned);
                Vec::new()
            }
            _ if self.turn.is_none() => Vec::new(),
            "item/started" | "item/completed" if item["type"] == "subAgentActivity" => {
                subagent_activity(item, subagent)
            }
            "item/started" => self.tool_started(item, subagent).into_iter().collect(),
            "item/completed" if item["type"] == "agentMessage" || item["type"] == "plan" => {
                self.message(item, subagent)
            }
            // A web search has its query only by now.
            "item/completed" if item["type"] == "webSearch" => vec![
                tool(item, ToolKind::Web, text(&item["query"]), subagent),
                self.tool_finished(item),
            ],
            "item/completed" if describe(item, &self.workspace).is_some() => {
                vec![self.tool_finished(item)]
            }
            "item/completed" if item["type"] == "contextCompaction" => vec![Event::Notice {
                level: Level::Debug,
                text: "codex compacted its context".to_owned(),
            }],
            "rawResponseItem/completed" => {
                self.unreported.decode(item, subagent).into_iter().flatten().collect()
            }
            "item/commandExecution/outputDelta" => {
                vec![Event::ToolOutput { id: text(&params["itemId"]).to_owned(), text: delta() }]
            }
            _ if subagent.is_some() => Vec::new(),
            "item/agentMessage/delta" => {
                let id = text(&params["itemId"]);
                let cut =
                    self.streaming.replace(id.to_owned()).is_some_and(|earlier| earlier != id);
                cut.then(|| abandoned("restarted"))
                    .into_iter()
                    .chain([Event::TextDelta { text: delta() }])
                    .collect()
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                let part = (text(&params["itemId"]).to_owned(), params["summaryIndex"].clone());
                let is_next_part = self
                    .reasoning_part
                    .replace(part.clone())
                    .is_some_and(|earlier| earlier.0 == part.0 && earlier != part);
                vec![Event::ReasoningDelta {
                    text: if is_next_part { format!("\n{}", delta()) } else { delta() },
                }]
            }
            "turn/plan/updated" => {
                let step = |step: &Value| PlanStep {
                    text: text(&step["step"]).to_owned(),
                    status: StepStatus::from_wire(text(&step["status"])),
                };
                vec![Event::Plan { steps: items(&params["plan"]).map(step).collect() }]
            }
            "thread/tokenUsage/updated" => {
                self.usage(&params["tokenUsage"], params["turnId"].as_str())
            }
            "error" if params["willRetry"] == true => {
                let cut = self.streaming.take().map(|_| abandoned("retry"));
                cut.into_iter()
                    .chain([Event::warning(format!(
                        "codex: {}",
                        text(&params["error"]["message"])
                    ))])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Each once, and without the complaints about keys and trust that are ours to handle.
    fn warning(&mut self, message: &str) -> Vec<Event> {
        let is_ours = |line: &str| {
            let key =
                line.split('`').nth(1).filter(|_| line.contains("is ignored")).unwrap_or_default();
            key == "codexa"
                || key.starts_with("profiles")
                || crate::config::keys::find(key).is_some()
        };
        let lines: Vec<&str> = message.trim().lines().collect();
        let is_key_list = lines.iter().any(|line| line.contains("is ignored"));
        let kept: Vec<&str> = lines
            .into_iter()
            .filter(|line| !is_ours(line) && (!is_key_list || line.contains("is ignored")))
            .map(str::trim)
            .collect();
        let text = format!("codex: {}", kept.join(" "));
        // We apply a project's profiles ourselves.
        let only_profiles = text.contains("project-local config keys")
            && [": profiles.", ": profile.", ": profile, profiles."]
                .iter()
                .any(|keys| text.contains(keys));
        let level = if only_profiles || text.contains("trusted project") {
            Level::Debug
        } else {
            Level::Warning
        };
        if kept.is_empty() || !self.warned.insert(text.clone()) {
            Vec::new()
        } else {
            vec![Event::Notice { level, text }]
        }
    }

    fn message(&mut self, item: &Value, subagent: Option<&str>) -> Vec<Event> {
        if subagent.is_some() {
            return Vec::new();
        }
        let cut = self.streaming.take().is_some_and(|streaming| item["id"] != *streaming);
        cut.then(|| abandoned("restarted"))
            .into_iter()
            .chain([Event::Message { text: text(&item["text"]).to_owned() }])
            .collect()
    }

    fn tool_started(&mut self, item: &Value, subagent: Option<&str>) -> Option<Event> {
        self.unreported.forget(text(&item["id"]));
        let (kind, title) = describe(item, &self.workspace)?;
        if kind == ToolKind::Edit {
            self.proposed.insert(text(&item["id"]).to_owned(), changes(item, &self.workspace));
        }
        Some(tool(item, kind, &title, subagent))
    }

    fn tool_finished(&mut self, item: &Value) -> Event {
        self.proposed.remove(text(&item["id"]));
        let results = items(&item["result"]["content"]).map(|part| text(&part["text"]));
        let output: Vec<&str> = [&item["aggregatedOutput"], &item["error"]["message"]]
            .into_iter()
            .filter_map(Value::as_str)
            .chain(results)
            .collect();
        Event::ToolFinished(ToolEnd {
            id: text(&item["id"]).to_owned(),
            status: match text(&item["status"]) {
                "failed" => ToolStatus::Failed,
                "declined" => ToolStatus::Declined,
                _ => ToolStatus::Completed,
            },
            exit_code: item["exitCode"].as_i64().and_then(|code| code.try_into().ok()),
            duration_ms: item["durationMs"].as_u64().filter(|duration| *duration > 0),
            output: output.join("\n"),
            output_file: None,
            changes: changes(item, &self.workspace),
        })
    }

    fn usage(&mut self, usage: &Value, turn: Option<&str>) -> Vec<Event> {
        self.context_window = usage["modelContextWindow"].as_u64();
        // The same totals are sent again with rate limits, and on a resume.
        if std::mem::replace(&mut self.total_tokens, usage["total"].clone()) == usage["total"]
            || turn != self.turn.as_deref()
        {
            return Vec::new();
        }
        let last = |name: &str| usage["last"][name].as_u64().unwrap_or(0);
        vec![Event::Usage(Usage {
            input_tokens: last("inputTokens"),
            cached_input_tokens: last("cachedInputTokens"),
            output_tokens: last("outputTokens"),
            cost_usd: None,
            context_tokens: Some(last("totalTokens")),
            context_window: self.context_window,
        })]
    }
}

fn abandoned(reason: &str) -> Event {
    Event::restarted(reason)
}

fn tool(item: &Value, kind: ToolKind, title: &str, parent: Option<&str>) -> Event {
    Event::ToolStarted {
        id: text(&item["id"]).to_owned(),
        kind,
        title: title.to_owned(),
        parent: parent.map(str::to_owned),
    }
}

/// A subagent is a tool call named by its thread, so that the thread's own calls find their parent.
fn subagent_activity(item: &Value, parent: Option<&str>) -> Vec<Event> {
    let id = text(&item["agentThreadId"]).to_owned();
    vec![match text(&item["kind"]) {
        "completed" => Event::ToolFinished(ToolEnd { id, ..ToolEnd::default() }),
        "interrupted" => Event::ToolFinished(ToolEnd {
            id,
            status: ToolStatus::Interrupted,
            ..ToolEnd::default()
        }),
        _ => Event::ToolStarted {
            id,
            kind: ToolKind::Subagent,
            title: text(&item["agentPath"]).to_owned(),
            parent: parent.map(str::to_owned),
        },
    }]
}

fn describe(item: &Value, workspace: &Path) -> Option<(ToolKind, String)> {
    Some(match text(&item["type"]) {
        "commandExecution" => (ToolKind::Command, command_line(text(&item["command"]))),
        "fileChange" => (
            ToolKind::Edit,
            items(&item["changes"])
                .map(|change| path_of(change, workspace))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        "mcpToolCall" => {
            (ToolKind::Other, format!("{}.{}", text(&item["server"]), text(&item["tool"])))
        }
        "dynamicToolCall" => (ToolKind::Other, text(&item["tool"]).to_owned()),
        "collabAgentToolCall" => (
            ToolKind::Subagent,
            format!("{} {}", text(&item["tool"]), text(&item["prompt"])).trim_end().to_owned(),
        ),
        "imageView" => (ToolKind::Read, files::relative(workspace, text(&item["path"]))),
        "imageGeneration" => (ToolKind::Other, "generate an image".to_owned()),
        _ => return None,
    })
}

fn path_of(change: &Value, workspace: &Path) -> String {
    let path = files::relative(workspace, text(&change["path"]));
    match change["kind"]["move_path"].as_str() {
        Some(moved) => format!("{path} -> {}", files::relative(workspace, moved)),
        None => path,
    }
}

/// For an added or deleted file, `diff` is its content.
fn changes(item: &Value, workspace: &Path) -> Vec<FileChange> {
    let read = |change: &Value| {
        let (path, diff) = (path_of(change, workspace), text(&change["diff"]));
        match text(&change["kind"]["type"]) {
            "add" => FileChange::between(path, None, Some(diff)),
            "delete" => FileChange::between(path, Some(diff), None),
            _ => FileChange { path, kind: ChangeKind::Update, diff: diff.to_owned() },
        }
    };
    items(&item["changes"]).map(read).collect()
}

/// What the model wrote, without the system shell that Codex wraps it in.
pub fn command_line(command: &str) -> String {
    let is_system_shell = |program: &str| {
        let (folder, name) = program.rsplit_once('/').unwrap_or(("/bin", program));
        ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].contains(&folder)
            && ["sh", "bash", "zsh"].contains(&name)
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script])
            if is_system_shell(shell) && (flag == "-lc" || flag == "-c") =>
        {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

fn quota(limits: &Value) -> Vec<Event> {
    let window = |window: &Value| {
        let label = match window["windowDurationMins"].as_u64() {
            Some(minutes) if minutes % 1440 == 0 => format!("{} d", minutes / 1440),
            Some(minutes) if minutes % 60 == 0 => format!("{} h", minutes / 60),
            Some(minutes) => format!("{minutes} min"),
            None => "current".to_owned(),
        };
        Some(QuotaWindow {
            label,
            used_percent: Some(window["usedPercent"].as_f64()?),
            resets_at: window["resetsAt"].as_i64(),
        })
    };
    let windows: Vec<QuotaWindow> =
        [&limits["primary"], &limits["secondary"]].into_iter().filter_map(window).collect();
    if windows.is_empty() { Vec::new() } else { vec![Event::Quota { windows }] }
}
