//! A plan as data, which becomes the stories of a `prd.json`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::prd::Prd;
use crate::error::Result;
use crate::harness::plan::BRIEF;
use crate::harness::schema::{Invalid, Schema, answer_as, closed_object};
use crate::session::{Frontend, Request, Work};
use crate::store;

const AS_STEPS: &str = "Make each step small enough for one sitting, and clear to an agent that has seen none of the others. \
    Give it acceptance criteria that can be checked.";

#[derive(Serialize, Deserialize)]
pub struct Outline {
    title: String,
    summary: String,
    steps: Vec<Step>,
    assumptions: Vec<String>,
    risks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    id: String,
    title: String,
    description: String,
    files: Vec<String>,
    acceptance_criteria: Vec<String>,
    depends_on: Vec<String>,
}

impl Outline {
    /// Leaves the outline for the caller to show.
    pub async fn new(work: &mut Work<'_>, request: Request, ui: &mut dyn Frontend) -> Result<Self> {
        let framing = Some(format!("{BRIEF} {AS_STEPS}"));
        let request = Request { framing, read_only: true, ..request };
        answer_as(work, request, &schema(), Self::check, Invalid::Hidden, ui).await
    }

    /// Only an outline that `run --prd` would take is valid.
    fn check(&self) -> std::result::Result<(), String> {
        match Prd::parse(&self.to_prd())?.unknown_dependencies().first() {
            Some(problem) => Err(problem.clone()),
            None => Ok(()),
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// In the format of `prd.json`. Equal priorities leave the stories in the order of the steps.
    pub fn to_prd(&self) -> Value {
        let story = |step: &Step| {
            let mut story = json!({
                "id": step.id,
                "title": step.title,
                "description": step.description,
                "acceptanceCriteria": step.acceptance_criteria,
                "priority": 3,
                "passes": false,
                "dependsOn": step.depends_on,
            });
            if !step.files.is_empty() {
                story["notes"] = format!("Files: {}", step.files.join(", ")).into();
            }
            story
        };
        let caveats = section("Assumptions", &self.assumptions) + &section("Risks", &self.risks);
        json!({
            "name": self.title,
            "description": format!("{}{caveats}", self.summary),
            "userStories": self.steps.iter().map(story).collect::<Vec<_>>(),
            "metadata": {"createdAt": store::log::now(), "version": "1"},
        })
    }
}

/// Markdown.
impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |step: &Step| match step.depends_on.join(", ").as_str() {
            "" => format!("{}: {}", step.id, step.title),
            earlier => format!("{}: {} (after {earlier})", step.id, step.title),
        };
        let steps: Vec<String> = self.steps.iter().map(line).collect();
        write!(f, "# {}\n\n{}", self.title, self.summary)?;
        f.write_str(&section("Steps", &steps))?;
        f.write_str(&section("Assumptions", &self.assumptions))?;
        f.write_str(&section("Risks", &self.risks))
    }
}

/// Empty if there are no items.
pub(super) fn section(heading: &str, items: &[String]) -> String {
    let list: String = items.iter().map(|item| format!("\n- {item}")).collect();
    if list.is_empty() { list } else { format!("\n\n## {heading}\n{list}") }
}

fn schema() -> Schema {
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let step = closed_object(json!({
        "id": {"type": "string", "description": "Short and unique, such as S1"},
        "title": {"type": "string"},
        "description": {"type": "string"},
        "files": texts,
        "acceptance_criteria": texts,
        "depends_on": texts,
    }));
    Schema::built_in(closed_object(json!({
        "title": {"type": "string"},
        "summary": {"type": "string"},
        "steps": {"type": "array", "items": step, "minItems": 1},
        "assumptions": texts,
        "risks": texts,
    })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_agent_can_take_the_schema_natively() {
        assert_eq!(schema().as_strict().as_ref(), Some(schema().document()));
    }
}
