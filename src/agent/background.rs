//! The commands that an agent has running. They are followed as its messages arrive, so between turns too.

use std::collections::BTreeSet;

use serde_json::Value;
use tokio::sync::watch;

/// With the id that the agent gives the command.
pub enum CommandNews<'a> {
    Started(&'a str),
    Ended(&'a str),
}

pub type ReadNews = fn(&Value) -> Option<CommandNews<'_>>;

#[derive(Clone)]
pub struct RunningCommands(watch::Receiver<BTreeSet<String>>);

impl RunningCommands {
    /// Also returns the function that has to see each of the agent's messages.
    pub(super) fn follow(read: ReadNews) -> (Self, impl Fn(&Value) + Send + Sync + 'static) {
        let (sender, receiver) = watch::channel(BTreeSet::new());
        let observe = move |message: &Value| match read(message) {
            Some(CommandNews::Started(id)) => {
                sender.send_modify(|all| _ = all.insert(id.to_owned()))
            }
            Some(CommandNews::Ended(id)) => sender.send_modify(|all| _ = all.remove(id)),
            None => {}
        };
        (Self(receiver), observe)
    }

    pub fn any(&self) -> bool {
        self.0.has_changed().is_ok() && !self.0.borrow().is_empty()
    }

    /// Waits until none is left. `false` if that is because the agent has ended.
    pub async fn all_end(mut self) -> bool {
        self.0.wait_for(BTreeSet::is_empty).await.is_ok()
    }
}
