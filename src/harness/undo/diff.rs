//! What a turn or a session changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::paths::PathFilter;
use super::target::{History, Span, Target, principal, writable_store};
use crate::config::Config;
use crate::error::Result;
use crate::event::tree::{ChangeSummary, one_line_name};
use crate::store::checkpoint::{Change, JobWork, ObjectId, Store};
use crate::store::jobs::Job;
use crate::text;

/// How many withheld files are named.
const NAMED: usize = 5;

pub struct Diff {
    store: Store,
    checkpoint: Option<String>,
    pub summary: ChangeSummary,
    shown: Vec<Change>,
    /// Ignored files. A diff is often piped to a model or a reviewer, so only `--only` shows what is in them.
    withheld: Vec<Change>,
}

#[derive(Serialize)]
pub struct DiffJson<'a> {
    checkpoint: &'a Option<String>,
    changes: &'a ChangeSummary,
    patch: String,
}

impl Diff {
    /// `start` is the tree before the changes.
    fn new(
        store: &Store,
        mut shown: Vec<Change>,
        start: Option<ObjectId>,
        paths: &PathFilter,
    ) -> Result<Self> {
        shown.retain(|change| paths.includes(&change.path));
        let summary = store.summary(&shown)?;
        let mut withheld = match start {
            Some(start) => store.take_copies_of_ignored(start, &mut shown)?,
            None => Vec::new(),
        };
        withheld.extend(shown.extract_if(.., |change| change.is_ignored()));
        shown.extend(withheld.extract_if(.., |change| paths.names(&change.path)));
        Ok(Self { store: store.clone(), checkpoint: None, summary, shown, withheld })
    }

    /// A line for each file, and their sum.
    pub fn stat(&self) -> String {
        format!("{}\n{}", self.summary.listing(usize::MAX), self.summary)
    }

    pub async fn json(&self) -> Result<DiffJson<'_>> {
        let patch = self.patch(Store::unicode_patch).await?;
        Ok(DiffJson { checkpoint: &self.checkpoint, changes: &self.summary, patch })
    }

    /// `form` is one of the store's patch functions.
    pub async fn patch<T: Send + 'static>(
        &self,
        form: fn(&Store, &[Change]) -> Result<T>,
    ) -> Result<T> {
        let shown = self.shown.clone();
        self.store.in_background(move |store| form(store, &shown)).await
    }

    /// What the patch does not show.
    pub fn omission(&self) -> Option<String> {
        let mut names: Vec<String> = self
            .withheld
            .iter()
            .take(NAMED)
            .map(|change| one_line_name(&change.shown_name()))
            .collect();
        if self.withheld.len() > NAMED {
            names.push("...".to_owned());
        }
        let files = text::count(self.withheld.len(), "file");
        let names = names.join(", ");
        (!self.withheld.is_empty()).then(|| {
            format!("{files} with ignored content not shown ({names}); `--only FILE` shows one")
        })
    }
}

/// What a turn or session changed, or all that has changed since a named checkpoint.
pub async fn diff(config: &Config, target: &Target, paths: PathFilter) -> Result<Diff> {
    let store = writable_store(config)?;
    let mut spans = target.find(config, &History::of(&store)?).await?;
    if spans.is_empty()
        && let Some(job) = target.job(config)?
    {
        return of_job(config, &job, paths).await;
    }
    spans.iter().try_for_each(Span::refuse_if_unsaved)?;
    // The user's own edits may be among these, so they are shown only when nothing else is.
    let mut has_more = false;
    for span in spans.iter().filter(|span| !span.is_doubtful()) {
        has_more |= !span.effects(&store)?.changes.is_empty();
    }
    if has_more {
        spans.retain(|span| !span.is_doubtful());
    }
    store
        .in_background(move |store| {
            let start = spans.last().map(|first| first.checkpoint.before);
            let checkpoint = principal(&spans).map(|span| span.checkpoint.id.clone());
            Ok(Diff { checkpoint, ..Diff::new(store, sum(store, &spans)?, start, &paths)? })
        })
        .await
}

/// What an apply would merge.
async fn of_job(config: &Config, job: &Job, paths: PathFilter) -> Result<Diff> {
    if job.is_discarded() {
        return Err(job.refusal());
    }
    let store = Store::of_job(config, job);
    let work = store.work_of_job(job).await?;
    let describe = move |store: &Store| match work {
        Some(JobWork { base, result }) => {
            Diff::new(store, store.changes(base, result)?, Some(base), &paths)
        }
        None => Diff::new(store, Vec::new(), None, &paths),
    };
    store.in_background(describe).await
}

/// Each path from before the first span that changed it to after the last.
fn sum(store: &Store, spans: &[Span]) -> Result<Vec<Change>> {
    let mut by_path: BTreeMap<PathBuf, Change> = BTreeMap::new();
    for span in spans {
        for change in store.effects(span.checkpoint.before, span.after)?.changes {
            by_path
                .entry(change.path.clone())
                .and_modify(|later| later.old = change.old)
                .or_insert(change);
        }
    }
    let mut changes: Vec<Change> =
        by_path.into_values().filter(|change| !change.is_void()).collect();
    changes.sort_by_key(Change::is_ignored);
    Ok(changes)
}
