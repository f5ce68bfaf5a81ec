//! The commands that an agent has running. They are followed as its messages arrive, so between turns too.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

use crate::process::TreeMark;

/// Between looks for a process, which tells nobody when it ends.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// With the id that the agent gives the command.
pub enum CommandNews<'a> {
    Started(&'a str),
    Ended(&'a str),
}

pub type ReadNews = fn(&Value) -> Option<CommandNews<'_>>;

type Reported = watch::Receiver<BTreeSet<String>>;

/// The ids of the commands that the agent says are running, and the function that has to see each of its messages.
pub fn follow(read: ReadNews) -> (Reported, impl Fn(&Value) + Send + Sync + 'static) {
    let (sender, reported) = watch::channel(BTreeSet::new());
    let observe = move |message: &Value| match read(message) {
        Some(CommandNews::Started(id)) => sender.send_modify(|all| _ = all.insert(id.to_owned())),
        Some(CommandNews::Ended(id)) => sender.send_modify(|all| _ = all.remove(id)),
        None => {}
    };
    (reported, observe)
}

/// Those that it reports, and those that a shell left behind without its knowledge.
#[derive(Clone)]
pub struct RunningCommands {
    reported: Reported,
    tree: TreeMark,
}

impl RunningCommands {
    pub(super) fn new(reported: Reported, tree: TreeMark) -> Self {
        Self { reported, tree }
    }

    pub fn any(&self) -> bool {
        self.reported.has_changed().is_ok()
            && (!self.reported.borrow().is_empty() || self.tree.has_strays())
    }

    /// Waits until none is left. `false` if that is because the agent has ended.
    pub async fn all_end(mut self) -> bool {
        let mut pause = FIRST_PAUSE;
        while self.reported.wait_for(BTreeSet::is_empty).await.is_ok() {
            if !self.tree.has_strays() {
                return self.reported.has_changed().is_ok();
            }
            if let Ok(Err(_)) = tokio::time::timeout(pause, self.reported.changed()).await {
                break;
            }
            pause = LONGEST_PAUSE.min(pause.mul_f32(1.1));
        }
        false
    }
}
