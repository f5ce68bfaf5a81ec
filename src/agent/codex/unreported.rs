//! A command that the sandbox stops at once often gets no item. Only the raw model items show that it was tried.

use std::collections::HashMap;

use serde_json::Value;

use super::text;
use crate::event::{Event, ToolEnd, ToolKind, ToolStatus};

/// The commands that the model has asked for, by call id, until an item reports them.
#[derive(Default)]
pub struct Unreported(HashMap<String, String>);

impl Unreported {
    pub fn forget(&mut self, id: &str) {
        self.0.remove(id);
    }

    pub fn decode(&mut self, raw: &Value, parent: Option<&str>) -> Option<[Event; 2]> {
        let id = raw["call_id"].as_str()?.to_owned();
        if raw["type"] == "function_call" && raw["name"] == "exec_command" {
            let arguments: Value = serde_json::from_str(text(&raw["arguments"])).ok()?;
            self.0.insert(id, arguments["cmd"].as_str()?.to_owned());
            return None;
        }
        let title = self.0.remove(&id)?;
        let (header, output) = text(&raw["output"]).split_once("\nOutput:\n")?;
        let code = header
            .lines()
            .find_map(|line| line.strip_prefix("Process exited with code ")?.parse().ok());
        let exit_code = Some(code.filter(|code| *code != 0)?);
        let end = ToolEnd {
            id: id.clone(),
            status: ToolStatus::Failed,
            exit_code,
            output: output.to_owned(),
            ..ToolEnd::default()
        };
        Some([
            Event::ToolStarted {
                id,
                kind: ToolKind::Command,
                title,
                parent: parent.map(str::to_owned),
            },
            Event::ToolFinished(end),
        ])
    }
}
