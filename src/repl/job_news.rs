//! Tells the shell's user when a job ends, or waits for them.

use std::time::Duration;

use super::Shell;
use crate::error::Outcome;
use crate::harness::jobs;
use crate::store::jobs::Job;
use crate::store::log;
use crate::store::sessions::{Sessions, Summary};
use crate::term::one_line;
use crate::text;

const POLL: Duration = Duration::from_millis(200);

/// For the jobs that an earlier shell, or the command line, has started here.
pub fn recall(shell: &mut Shell) {
    let config = shell.session.config();
    let sessions = Sessions::new(&config.paths);
    // `/jobs` reports a record that cannot be read.
    let mut open = jobs::begun(config).unwrap_or_default();
    open.retain(Job::is_open);
    if open.is_empty() {
        return;
    }
    let count = text::count(open.len(), "job");
    shell.console.out.note(&format!("{count} neither applied nor discarded; /jobs lists them"));
    for job in open.into_iter().filter(|job| log::has_owner(&sessions.folder(&job.id))) {
        watch(shell, job.id);
    }
}

pub fn watch(shell: &Shell, id: String) {
    let sessions = Sessions::new(&shell.session.config().paths);
    let news = shell.console.news_sender();
    tokio::spawn(async move {
        let mut was_waiting = false;
        while let Ok(summary) = sessions.summary(&id) {
            if summary.outcome != Outcome::Running {
                news.tell(ending(&summary));
                break;
            }
            let is_waiting = sessions.live(&id).is_waiting();
            if is_waiting && !was_waiting {
                news.tell(format!("{} waits for your answer: /attach {id}", name(&summary)));
            }
            was_waiting = is_waiting;
            tokio::time::sleep(POLL).await;
        }
    });
}

fn name(Summary { id, title, .. }: &Summary) -> String {
    format!("job {id} ({})", one_line(&text::redact(title), 40))
}

fn ending(summary: &Summary) -> String {
    let Summary { id, outcome, .. } = summary;
    let next = match outcome {
        Outcome::Complete | Outcome::Unverified => {
            format!("\n/diff {id} shows it, and /apply {id} merges it")
        }
        Outcome::Cancelled => String::new(),
        _ => format!("\n/attach {id} shows why"),
    };
    format!("{} ended as {outcome}{next}", name(summary))
}
