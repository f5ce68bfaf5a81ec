//! Gives a fresh agent the task and the skill, in a copy of the run's starting point, and runs the run's checks.

use super::store::{self, Replay};
use super::{Skill, document};
use crate::config::Config;
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::Event;
use crate::event::run::{CheckStatus, Rules, RunEvent};
use crate::harness::run;
use crate::harness::scratch::{self, Purpose, Scratch};
use crate::session::{Frontend, Request, Sieve};
use crate::store::checkpoint::Store;
use crate::store::log;
use crate::store::sessions::Sessions;
use crate::text;

const KEPT_OUTPUT: usize = 2000;

/// What is collected from a replay's events.
#[derive(Default)]
struct Seen {
    summary: String,
    output: String,
    changed_files: bool,
}

/// An error says nothing about the skill, so its record stays as it was. `setup` replaces the copying of ignored files.
pub async fn replay(
    config: &Config,
    id: &str,
    setup: Option<&str>,
    ui: &mut dyn Frontend,
) -> Result<Skill> {
    let skill = store::load(config, id)?;
    skill.refuse_if_deprecated()?;
    if let Some(fault) = document::fault(&skill.text) {
        return Err(
            Error::usage(Code::BadSkill, fault).hint(format!("correct {}", skill.path.display()))
        );
    }
    let verdict = attempt(config, &skill, setup, ui).await?;
    store::update(config, id, |skill| {
        let is_promoted_text = skill.record.promoted.as_ref() == Some(&verdict.text_hash);
        if is_promoted_text && verdict.outcome != Outcome::Complete {
            skill.record.promoted = None;
        }
        skill.record.replay = Some(verdict);
        Ok(())
    })
}

async fn attempt(
    config: &Config,
    skill: &Skill,
    setup: Option<&str>,
    ui: &mut dyn Frontend,
) -> Result<Replay> {
    let origin = &skill.record.origin;
    if !Sessions::new(&config.paths).has_log(&origin.run) {
        let message = format!("run {}, where the replay would start, has been pruned", origin.run);
        return Err(
            Error::failed(Code::RunPruned, message).hint("propose a skill from a newer run")
        );
    }
    let run_changed_files =
        run::standing(config, &origin.run)?.changes.files.iter().any(|file| !file.ignored);
    let own = origin.config_for_agent(config)?;
    let purpose = Purpose::Work { setup };
    let scratch = Scratch::new(&Store::new(&own), &own, origin.start, purpose, ui).await?;
    // A full path would lead the agent, or a check, back to the finished work.
    let in_copy = |text: &str| scratch::repointed(text, &config.workspace, scratch.path());
    // No repairs: a pass after one would show that the check's output helps, not that the skill does.
    let checks = origin.rules.checks.iter().map(|check| in_copy(check)).collect();
    let rules = Rules { checks, max_repairs: 0, review_with: None, ..origin.rules.clone() };
    let mut session = scratch.session(None)?;
    for (label, text) in origin.context(config)? {
        session.add_context(&label, &in_copy(&text))?;
    }
    let framing =
        format!("Follow this skill.\n\n<skill>\n{}</skill>\n\nTask:", in_copy(&skill.text));
    let request = Request { framing: Some(framing), ..Request::new(in_copy(&origin.task)) };

    let mut seen = Seen::default();
    let mut watched = Sieve::new(ui, |event: &Event| seen.observe(event));
    let finished = session
        .work(&mut watched, async |work, ui| run::supervise(work, request, &rules, ui).await)
        .await;
    let provider = session.provider().name.clone();
    session.close().await;

    let (outcome, summary) = match finished.error {
        Some(error) if matches!(error.kind, ErrorKind::TimedOut) => {
            (finished.outcome, error.message)
        }
        Some(error) => return Err(error),
        None if finished.outcome == Outcome::Complete
            && run_changed_files
            && !seen.changed_files =>
        {
            let why =
                "the checks pass with no file changed, so they do not show that the task is done";
            (Outcome::ChecksFailed, why.to_owned())
        }
        None => (finished.outcome, seen.summary),
    };
    let text_hash = skill.text_hash();
    Ok(Replay { at: log::now(), text_hash, provider, outcome, summary, output: seen.output })
}

impl Seen {
    /// Returns whether the event is shown. The run's own verdict is not, since the replay's may differ.
    fn observe(&mut self, event: &Event) -> bool {
        match event {
            Event::Run(RunEvent::FilesChanged { .. }) => self.changed_files = true,
            Event::Run(RunEvent::CheckFinished(check)) if check.status != CheckStatus::Passed => {
                text::tail(&check.output, KEPT_OUTPUT).clone_into(&mut self.output);
            }
            Event::Run(RunEvent::RunFinished { summary, concerns, .. }) => {
                self.summary.clone_from(summary);
                self.summary.extend(concerns.iter().map(|concern| format!("; {concern}")));
                return false;
            }
            _ => {}
        }
        true
    }
}
