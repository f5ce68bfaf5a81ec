//! Lines from work in the background, which are shown at the prompt or between the lines of a turn.

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::Console;
use crate::text;

#[derive(Clone)]
pub struct NewsSender(UnboundedSender<String>);

pub(super) struct News {
    sender: NewsSender,
    receiver: UnboundedReceiver<String>,
}

impl NewsSender {
    pub fn tell(&self, news: String) {
        // The shell may have ended.
        let _ = self.0.send(text::clean(&news));
    }
}

impl News {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { sender: NewsSender(sender), receiver }
    }

    pub fn may_come(&self) -> bool {
        self.receiver.sender_strong_count() > 1 || !self.receiver.is_empty()
    }

    pub fn take(&mut self) -> Option<String> {
        self.receiver.try_recv().ok()
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> String {
        // It never closes, since `self` has a sender.
        self.receiver.recv().await.unwrap_or_default()
    }
}

impl Console {
    pub fn news_sender(&self) -> NewsSender {
        self.watch.news.sender.clone()
    }

    /// Shows what has come, before a prompt.
    pub fn show_news(&mut self) {
        while let Some(news) = self.watch.news.take() {
            self.out.note(&news);
        }
    }
}
