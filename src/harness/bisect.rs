//! Finds the turn after which a check began to fail, by running it on checkpoints in scratch copies.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::run::Checker;
use super::scratch::{self, Purpose, Scratch};
use super::undo;
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{CheckResult, CheckStatus, Rules};
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::session::{Frontend, Sieve, Work, frontend};
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store, in_effect};
use crate::store::workspaces;
use crate::text;

/// What a shell exits with for a command that it cannot find or run.
const CANNOT_START: [i32; 2] = [126, 127];
const TRIES_BETWEEN: usize = 8;
const SHOWN_OUTPUT: usize = 1500;
const SHOWN_PROMPT: usize = 2000;
const LISTED_FILES: usize = 50;

#[derive(Serialize)]
#[serde(tag = "finding", rename_all = "snake_case")]
pub enum Finding {
    PassesNow,
    FailsAtStart {
        output: String,
    },
    Turn {
        checkpoint: String,
        session: Option<String>,
        prompt: String,
        changes: ChangeSummary,
        output: String,
    },
    /// It began to fail between turns, as by the user's own edit. `after` is the checkpoint before that.
    BetweenTurns {
        after: String,
        changes: ChangeSummary,
        output: String,
    },
}

impl Finding {
    pub fn exit_code(&self) -> u8 {
        let outcome = if matches!(self, Self::FailsAtStart { .. }) {
            Outcome::ChecksFailed
        } else {
            Outcome::Complete
        };
        outcome.exit_code()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary =
            |changes: &ChangeSummary| format!("{}\n{changes}", changes.listing(LISTED_FILES));
        match self {
            Self::PassesNow => write!(f, "The check passes now, so there is nothing to look for."),
            Self::FailsAtStart { .. } => {
                write!(
                    f,
                    "The check fails at the start too, before the first turn, and no try has passed."
                )
            }
            Self::Turn { checkpoint, prompt, changes, .. } => {
                writeln!(f, "The check began to fail with this turn (checkpoint {checkpoint}):")?;
                for line in text::abridge(prompt, SHOWN_PROMPT).lines() {
                    writeln!(f, "> {line}")?;
                }
                write!(f, "{}", summary(changes))
            }
            Self::BetweenTurns { after, changes, .. } => write!(
                f,
                "The check began to fail outside any turn, with these changes after checkpoint {after}:\n{}",
                summary(changes)
            ),
        }
    }
}

/// A state of the workspace.
struct Point<'a> {
    tree: ObjectId,
    /// The turn that led to it from the point before, if one did.
    turn: Option<&'a Checkpoint>,
    /// The latest turn until here.
    latest: Option<&'a Checkpoint>,
    begins_session: bool,
}

impl Point<'_> {
    fn describe(&self) -> String {
        match (self.turn, self.latest) {
            (Some(turn), _) => format!("after {} ({})", turn.id, undo::short(&turn.label)),
            (None, Some(latest)) => format!("after the edits that followed {}", latest.id),
            (None, None) => "before the first turn".to_owned(),
        }
    }
}

/// Looks through the newest session of this folder, and through earlier ones if the check failed at its start.
pub async fn bisect(config: &Config, rules: &Rules, ui: &mut dyn Frontend) -> Result<Finding> {
    let store = undo::writable_store(config)?;
    let now = frontend::interruptible(ui, store.snapshot()).await??;
    let history = store.history()?;
    let mut turns: Vec<&Checkpoint> = in_effect(&history)
        .filter(|one| matches!(one.kind, CheckpointKind::Turn | CheckpointKind::Sequel))
        .collect();
    turns.reverse();
    let points = points(&store, &turns, now)?;
    let mut prober = Prober { config, store: &store, rules, ui };
    let mut bad = points.len() - 1;
    let mut failure = prober.try_at(points[bad].tree, "now").await?;
    if failure.found_no_fault() {
        return Ok(Finding::PassesNow);
    }
    if turns.is_empty() {
        let hint = workspaces::elsewhere(&config.paths, &config.workspace)
            .unwrap_or_else(|| "it needs turns that ran with checkpoints on".to_owned());
        return Err(Error::failed(
            Code::NothingYet,
            "the check fails, and there is no turn to look through",
        )
        .hint(hint));
    }

    let mut good = None;
    let mut failures = BTreeMap::from([(bad, failure)]);
    for at in places_to_start(&points) {
        let result = prober.try_at(points[at].tree, &points[at].describe()).await?;
        if result.found_no_fault() {
            good = Some(at);
            break;
        }
        failures.insert(at, result);
    }
    let Some(mut good) = good else {
        refuse_if_it_never_ran(&failures)?;
        return Ok(Finding::FailsAtStart { output: prober.show_output(&failures[&0])? });
    };
    (bad, failure) = failures.split_off(&good).pop_first().expect("the check fails now");
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        let result = prober.try_at(points[middle].tree, &points[middle].describe()).await?;
        if result.found_no_fault() {
            good = middle;
        } else {
            bad = middle;
            failure = result;
        }
    }
    let output = prober.show_output(&failure)?;
    let changes = store.summary(&store.effects(points[good].tree, points[bad].tree)?.changes)?;
    Ok(match (points[bad].turn, points[bad].latest) {
        (Some(turn), _) => Finding::Turn {
            checkpoint: turn.id.clone(),
            session: turn.session.clone(),
            prompt: prompt_of(config, turn),
            changes,
            output,
        },
        (None, latest) => {
            let after = latest.map(|turn| turn.id.clone()).unwrap_or_default();
            Finding::BetweenTurns { after, changes, output }
        }
    })
}

/// Oldest first, and each different from the one before. The last is `now`.
fn points<'a>(store: &Store, turns: &[&'a Checkpoint], now: ObjectId) -> Result<Vec<Point<'a>>> {
    let mut points: Vec<Point> = Vec::new();
    let mut add = |point: Point<'a>| -> Result<()> {
        match points.last_mut() {
            Some(last) if store.effects(last.tree, point.tree)?.changes.is_empty() => {
                last.begins_session |= point.begins_session;
            }
            _ => points.push(point),
        }
        Ok(())
    };
    let mut latest: Option<&Checkpoint> = None;
    for &turn in turns {
        let begins_session = latest.is_none_or(|latest| latest.session != turn.session);
        add(Point { tree: turn.before, turn: None, latest, begins_session })?;
        latest = Some(turn);
        add(Point {
            tree: turn.after.unwrap_or(now),
            turn: latest,
            latest,
            begins_session: false,
        })?;
    }
    add(Point { tree: now, turn: None, latest, begins_session: false })?;
    Ok(points)
}

/// A checkpoint keeps only the start of it, and the log may have been pruned.
fn prompt_of(config: &Config, turn: &Checkpoint) -> String {
    let steps =
        turn.session.as_deref().and_then(|id| undo::steps(config, id).ok()).unwrap_or_default();
    let step = steps.into_iter().find(|step| step.checkpoints.first() == Some(&turn.id));
    text::mask_known(&step.map_or_else(|| turn.label.clone(), |step| step.prompt))
}

fn refuse_if_it_never_ran(failures: &BTreeMap<usize, CheckResult>) -> Result<()> {
    let cannot_start =
        |failure: &CheckResult| failure.exit_code.is_some_and(|code| CANNOT_START.contains(&code));
    if failures.values().all(cannot_start) {
        let output = text::tail(failures[&0].output.trim(), SHOWN_OUTPUT);
        return Err(Error::usage(Code::CannotStart, format!("the check cannot start: {output}"))
            .hint("give a command that runs in this folder"));
    }
    if failures.values().all(|failure| failure.status == CheckStatus::TimedOut) {
        return Err(Error::failed(Code::TimedOut, "each try of the check timed out")
            .hint("raise --check-timeout, or codexa.check_timeout"));
    }
    Ok(())
}

/// Where the check may have passed: at the starts of sessions, newest first and in growing steps.
/// A test fails before it is written, so then come some points in between.
fn places_to_start(points: &[Point]) -> Vec<usize> {
    let now = points.len() - 1;
    let starts: Vec<usize> = (0..now).rev().filter(|at| points[*at].begins_session).collect();
    let doubling = (0..).map(|power| (1 << power) - 1).take_while(|back| back + 1 < starts.len());
    let mut places: Vec<usize> =
        doubling.map(|back: usize| starts[back]).chain(starts.last().copied()).collect();
    let between = (0..now).rev().step_by(now.div_ceil(TRIES_BETWEEN).max(1));
    places.extend(between.filter(|at| !places.contains(at)).collect::<Vec<_>>());
    places
}

struct Prober<'a> {
    config: &'a Config,
    store: &'a Store,
    rules: &'a Rules,
    ui: &'a mut dyn Frontend,
}

impl Prober<'_> {
    /// Each try gets a fresh copy, so that nothing which one leaves behind sways the next.
    async fn try_at(&mut self, tree: ObjectId, when: &str) -> Result<CheckResult> {
        let purpose = Purpose::Work { setup: None };
        let scratch = Scratch::new(self.store, self.config, tree, purpose, self.ui).await?;
        let rules = self.rules;
        let mut results = Vec::new();
        let check = async |work: &mut Work, ui: &mut dyn Frontend| {
            results = Checker::new(work.config(), rules).run_all(work, ui).await?;
            Ok(Outcome::Complete)
        };
        let is_notice = |event: &Event| matches!(event, Event::Notice { .. });
        let finished =
            scratch.session(None)?.work(&mut Sieve::new(self.ui, is_notice), check).await;
        if let Some(error) = finished.error {
            return Err(error);
        }
        let mut result = results.pop().ok_or_else(Error::cancelled)?;
        result.output = scratch::repointed(&result.output, scratch.path(), &self.config.workspace);
        self.ui.show(&Event::info(format!("{when}: {}", result.ending())))?;
        Ok(result)
    }

    /// Returns what it has shown.
    fn show_output(&mut self, failure: &CheckResult) -> Result<String> {
        let output = text::tail(failure.output.trim_end(), SHOWN_OUTPUT);
        if !output.is_empty() {
            self.ui.show(&Event::info(format!("the check printed:\n{output}")))?;
        }
        Ok(output.to_owned())
    }
}
