//! Read-only planning: a Markdown draft to revise and then implement.

use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::{Event, ProposedPlan};
use crate::paths::{env_path, short_hash};
use crate::session::{Frontend, Request, Work};
use crate::{files, store};

pub const BRIEF: &str = "Plan the task below, and do not carry it out: this turn is read-only. \
    Read the code that the task touches first. Name files by paths relative to the workspace.";
const AS_MARKDOWN: &str = "Your last message must be the whole plan, in Markdown, under the headings Files, Steps, Assumptions and Risks.";

/// A plan that awaits the user's decision.
#[derive(Clone)]
pub struct Draft {
    task: String,
    text: String,
    /// `None` when nothing is saved. The user may edit the file at any time.
    pub file: Option<PathBuf>,
}

impl From<&ProposedPlan> for Draft {
    fn from(plan: &ProposedPlan) -> Self {
        Self {
            task: plan.task.clone(),
            text: plan.text.clone(),
            file: plan.file.as_ref().map(PathBuf::from),
        }
    }
}

impl Draft {
    pub fn proposal(&self) -> ProposedPlan {
        let file = self.file.as_ref().map(|file| file.to_string_lossy().into_owned());
        ProposedPlan { task: self.task.clone(), text: self.text.clone(), file }
    }

    pub async fn new(work: &mut Work<'_>, request: Request, ui: &mut dyn Frontend) -> Result<Self> {
        Self::ask(work, request.prompt.clone(), request, String::new(), ui).await
    }

    /// A new draft, in a new file.
    pub async fn revise(
        &self,
        work: &mut Work<'_>,
        feedback: &str,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        let request = Request::new(format!("Revise the plan with this feedback:\n\n{feedback}"));
        Self::ask(work, self.task.clone(), request, format!("\n\n{}", self.quoted()), ui).await
    }

    async fn ask(
        work: &mut Work<'_>,
        task: String,
        request: Request,
        earlier: String,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        let framing = Some(format!("{BRIEF} {AS_MARKDOWN}{earlier}"));
        work.turn(Request { framing, read_only: true, ..request }, ui).await?;
        let mut draft = Self { task, text: work.text.trim().replace("\r\n", "\n"), file: None };
        if draft.text.is_empty() {
            let message = format!("{} gave no plan", work.session.provider().name);
            return Err(Error::failed(Code::EmptyAnswer, message)
                .hint("try again, or choose another model"));
        }
        if !work.config().invocation.ephemeral {
            // A plan that cannot be saved can still be implemented.
            let notice = match draft.save(work.config()) {
                Ok(file) => Event::info(format!("the plan is saved as {}", file.display())),
                Err(problem) => Event::warning(format!("the plan is not saved: {problem}")),
            };
            work.record(notice, ui)?;
        }
        Ok(draft)
    }

    fn save(&mut self, config: &Config) -> Result<&PathBuf> {
        let folder = env_path("CODEXA_PLAN_DIR").unwrap_or_else(|| config.paths.data.join("plans"));
        let time = store::log::now().replace([':', '.'], "-");
        let hash = short_hash(config.workspace.as_os_str().as_encoded_bytes());
        let file = folder.join(format!("plan-{time}-{}.md", &hash[..8]));
        files::create_private_folder(&folder)?;
        self.write_to(&file)?;
        Ok(self.file.insert(file))
    }

    fn write_to(&self, file: &Path) -> Result<()> {
        files::write_atomic(file, format!("{}\n", self.text).as_bytes())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Loads the edits that the user has made in the file. Returns whether there were any.
    pub fn reread(&mut self) -> Result<bool> {
        let Some(file) = &self.file else { return Ok(false) };
        match files::read_text(file)? {
            Some(saved) => self.replace(&saved),
            None => Ok(false),
        }
    }

    /// Takes and saves the user's own version. Returns whether it differs.
    pub fn rewrite(&mut self, text: &str) -> Result<bool> {
        let differs = self.replace(text)?;
        if let Some(file) = &self.file {
            self.write_to(file)?;
        }
        Ok(differs)
    }

    fn replace(&mut self, text: &str) -> Result<bool> {
        let text = text.trim().replace("\r\n", "\n");
        if text.is_empty() {
            return Err(Error::usage(Code::EmptyPlan, "the edited plan is empty")
                .hint("`/plan edit` opens its last text, and `/plan cancel` drops it"));
        }
        Ok(std::mem::replace(&mut self.text, text) != self.text)
    }

    /// The request that implements the plan. It is self-contained, so another provider can take it.
    pub fn implementation(&self) -> Request {
        Request::new(format!(
            "Planning is over, and this plan is approved as it stands here. Implement it now.\n\n{}",
            self.quoted()
        ))
    }

    fn quoted(&self) -> String {
        format!("<task>\n{}\n</task>\n\n<plan>\n{}\n</plan>", self.task, self.text)
    }
}
