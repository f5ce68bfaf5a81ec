//! The plan, which one tool writes whole and others change a task at a time.

use serde::Deserialize;
use serde_json::Value;

use super::tools::ToolDetails;
use crate::event::{Event, PlanStep, StepStatus};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlanInput {
    todos: Vec<Todo>,
    task_id: String,
    subject: Option<String>,
    status: Option<String>,
}

#[derive(Deserialize)]
struct Todo {
    content: String,
    status: String,
}

/// Each step, with its task's id.
#[derive(Default)]
pub struct Tasks(Vec<(String, PlanStep)>);

impl Tasks {
    /// Applies a call to the tool `name` that succeeded.
    pub fn apply(&mut self, name: &str, input: &Value, details: &ToolDetails) -> Option<Event> {
        let input = PlanInput::deserialize(input).ok()?;
        match name {
            "TodoWrite" => {
                let read = |todo: Todo| {
                    let status = StepStatus::from_wire(&todo.status);
                    (String::new(), PlanStep { text: todo.content, status })
                };
                self.0 = input.todos.into_iter().map(read).collect();
            }
            "TaskCreate" => {
                let id = details.task.as_ref().map(|task| task.id.clone()).unwrap_or_default();
                self.0.push((id, PlanStep { text: input.subject?, status: StepStatus::Pending }));
            }
            "TaskUpdate" => {
                let at = self.0.iter().position(|(id, _)| *id == input.task_id)?;
                if let Some(subject) = input.subject {
                    self.0[at].1.text = subject;
                }
                match input.status.as_deref() {
                    Some("deleted") => _ = self.0.remove(at),
                    Some(status) => self.0[at].1.status = StepStatus::from_wire(status),
                    None => {}
                }
            }
            _ => return None,
        }
        Some(Event::Plan { steps: self.0.iter().map(|(_, step)| step.clone()).collect() })
    }
}
