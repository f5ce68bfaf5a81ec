//! Agents one after another on one task. Each starts from the original tree, with a note of what failed.

use std::path::Path;
use std::time::Instant;

use super::own_work::{OwnWork, Span, as_file_name};
use super::rounds::{Account, Run};
use super::supervise::{Brief, conduct, needs_snapshots, sees_every_folder};
use crate::config::{Config, Provider};
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::run::{Entrant, Rules, RunEvent};
use crate::event::tree::ChangeSummary;
use crate::event::{Event, Usage};
use crate::session::{Frontend, Request, Work, milliseconds_since};

const LISTED_FILES: usize = 12;

pub struct Escalation {
    /// Those that follow the session's own.
    pub providers: Vec<Provider>,
    pub request: Request,
    /// What each agent gets with the task, by label.
    pub context: Vec<(String, String)>,
}

impl Escalation {
    /// The providers that follow `first`, if there is one.
    pub fn after(first: &Provider, config: &Config, names: &[String]) -> Result<Vec<Provider>> {
        let named = names.iter().map(|name| config.provider(name.trim()));
        let mut others = named.collect::<Result<Vec<_>>>()?;
        others.retain(|provider| provider.name != first.name);
        if others.is_empty() {
            return Err(Error::usage(Code::Usage, "--escalate needs two or more different agents")
                .hint("as in --escalate local,codex"));
        }
        Ok(others)
    }
}

/// Like `supervise`. The work of the last agent that has had a turn stays in the workspace.
pub async fn escalate(
    work: &mut Work<'_>,
    escalation: Escalation,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    conduct(work, Brief::new(&escalation.request.prompt, rules), ui, async |run| {
        if !sees_every_folder(run.checkpoint)? {
            return Err(needs_snapshots("--escalate"));
        }
        let mut entrants = Vec::new();
        let ended = run.take_turns(&escalation, &mut entrants).await;
        let ended = ended.map_err(|error| run.work.report(error, run.ui));
        if let Some(winner) = entrants.iter().find(|entrant| entrant.won) {
            run.account.summary += &format!("; {} finished it", winner.provider);
        }
        let told = run.record(RunEvent::EscalationFinished { entrants });
        ended.and_then(|outcome| told.map(|()| outcome))
    })
    .await
}

impl Run<'_, '_> {
    async fn take_turns(
        &mut self,
        escalation: &Escalation,
        entrants: &mut Vec<Entrant>,
    ) -> Result<Outcome> {
        let began = jiff::Timestamp::now();
        let mut waiting = escalation.providers.iter();
        let mut context = escalation.context.clone();
        loop {
            for (label, text) in &context {
                self.work.session.add_context(label, text)?;
            }
            let (ended, entrant) = self.attempt(escalation.request.clone()).await?;
            let from = entrant.provider.clone();
            entrants.push(entrant);
            if !self.calls_for_another(&ended) {
                return ended;
            }
            self.work.stop().forget_timeout();
            if !self.switch_to_next(&mut waiting, entrants).await? {
                return ended;
            }
            context.push((format!("an earlier try by {from}"), self.note_on(&ended)));
            self.start_over(from, began).await?;
        }
    }

    async fn attempt(&mut self, request: Request) -> Result<(Result<Outcome>, Entrant)> {
        let started = Instant::now();
        let used_before = self.work.usage().clone();
        let before = self.checkpoint.latest();
        let ended = self.solve(request).await.map_err(|error| self.work.report(error, self.ui));
        let changes = match self.checkpoint.trees().zip(before) {
            Some((trees, before)) => {
                trees.store.summary(&trees.store.changes(before, trees.latest)?)?
            }
            None => ChangeSummary::default(),
        };
        let outcome = ended.as_ref().map_or_else(Error::outcome, |outcome| *outcome);
        let entrant = Entrant {
            provider: self.work.session.provider().name.clone(),
            outcome,
            won: outcome == Outcome::Complete,
            duration_ms: milliseconds_since(started),
            usage: self.work.usage().since(&used_before),
            changes,
        };
        Ok((ended, entrant))
    }

    /// Another agent cannot help with the user's own error, or with a concern that the run began with.
    fn calls_for_another(&self, ended: &Result<Outcome>) -> bool {
        let is_agents_failure = match ended {
            Ok(Outcome::NeedsReview) => !self.account.began_with_concerns,
            Ok(outcome) => *outcome == Outcome::ChecksFailed,
            Err(error) if matches!(error.code, Code::Io | Code::PromptBlocked) => false,
            Err(error) => {
                error.allows_failover()
                    || matches!(
                        error.kind,
                        ErrorKind::Failed | ErrorKind::TimedOut | ErrorKind::Unavailable
                    )
            }
        };
        is_agents_failure && self.checkpoint.trees().is_some() && !self.checkpoint.is_behind()
    }

    /// Returns whether one could start.
    async fn switch_to_next(
        &mut self,
        waiting: &mut std::slice::Iter<'_, Provider>,
        entrants: &mut Vec<Entrant>,
    ) -> Result<bool> {
        let stop = self.work.stop().clone();
        for next in waiting {
            if entrants.iter().any(|entrant| entrant.provider == next.name) {
                continue;
            }
            let error = match stop.guard(self.work.session.switch(next.clone(), self.ui)).await {
                Ok(_) => return Ok(true),
                Err(error) if error.is_stop() => return Err(error),
                Err(error) => error,
            };
            self.record(Event::warning(format!("cannot escalate to {}: {error}", next.name)))?;
            entrants.push(Entrant {
                provider: next.name.clone(),
                outcome: error.outcome(),
                won: false,
                duration_ms: 0,
                usage: Usage::default(),
                changes: ChangeSummary::default(),
            });
        }
        Ok(false)
    }

    fn note_on(&self, ended: &Result<Outcome>) -> String {
        let what_failed = match ended {
            Ok(Outcome::NeedsReview) => {
                let concerns = self.guard.concerns();
                let list: String = concerns.iter().map(|one| format!("\n- {one}")).collect();
                format!("{}. Do not do that:{list}", self.account.summary)
            }
            Ok(_) => self.account.complaint.clone().unwrap_or_default(),
            Err(error) => error.message.clone(),
        };
        format!(
            "Another agent tried this task and failed. Its changes have been taken back.\n\n{what_failed}"
        )
    }

    /// Puts the tree back as the run found it, and begins a new conversation.
    async fn start_over(&mut self, from: String, began: jiff::Timestamp) -> Result<()> {
        self.checker.end_daemons();
        // Nothing of the last agent may write from here on, and the next must not start with its files.
        self.work.session.end_agent();
        self.work.refresh(self.checkpoint, self.ui).await?;
        let watch = self.guard.watch(self.checkpoint.trees())?;
        let trees = self.checkpoint.trees().ok_or_else(|| needs_snapshots("--escalate"))?;
        let span = Span { before: trees.start(), after: trees.latest };
        let own = OwnWork { store: &trees.store, spans: &[span], now: span.after };
        let name = Path::new("entrants").join(as_file_name(&from)).join("changes.patch");
        let aside = own.set_aside(&name, &|_| true, began, self.work, self.ui)?;
        for change in trees.store.ref_changes(span.before, span.after)? {
            self.work.record(Event::warning(change.to_string()), self.ui)?;
        }
        self.work.refresh(self.checkpoint, self.ui).await?;
        self.attribute(watch)?;
        let to = self.work.session.provider().name.clone();
        if let Some(aside) = aside {
            let told = format!(
                "these are taken back, and kept in {}:\n{}",
                aside.patch.display(),
                aside.changes.listing(LISTED_FILES)
            );
            self.record(Event::info(told))?;
        }
        *self.account = Account {
            is_announced: true,
            began_with_concerns: self.account.began_with_concerns,
            ..Account::default()
        };
        self.record(RunEvent::Escalated { from, to })
    }
}
