//! Choosing a stored session, with a search.

use jiff::Timestamp;

use crate::config::Config;
use crate::error::{Code, Result};
use crate::store::resumable::{Entry, Found, Resumable};
use crate::term::style::Role;
use crate::term::{Console, one_line};

const LISTED: usize = 20;
const QUESTION: &str = "session (number, id or words to search; Enter for none)> ";

pub struct Picker<'a> {
    store: Resumable<'a>,
    is_listed: Box<dyn Fn(&Entry) -> bool + 'a>,
    console: &'a mut Console,
}

impl<'a> Picker<'a> {
    pub fn new(
        config: &'a Config,
        is_listed: impl Fn(&Entry) -> bool + 'a,
        console: &'a mut Console,
    ) -> Self {
        Self { store: Resumable::new(config), is_listed: Box::new(is_listed), console }
    }

    /// The session whose id starts with `prefix`.
    pub fn find(&mut self, prefix: &str) -> Result<Found> {
        let found = self.store.find(prefix);
        self.warn();
        found
    }

    /// `typed` is an id, words to search for, or empty. A script gets only the list.
    pub async fn pick(mut self, typed: &str) -> Result<Option<Found>> {
        let mut entries = if typed.is_empty() {
            self.store.newest(LISTED + 1)
        } else {
            match self.find(typed) {
                Err(unknown) if unknown.code == Code::UnknownSession => {
                    let matches = self.store.search(typed, LISTED + 1);
                    if !matches.iter().any(&self.is_listed) {
                        return Err(unknown);
                    }
                    matches
                }
                found => return found.map(Some),
            }
        };
        if !self.show(&mut entries)? {
            self.console.out.print("There is no other session in this folder.")?;
            return Ok(None);
        }
        while let Some(answer) = self.console.read_line(QUESTION).await {
            if answer.starts_with('/') {
                self.console.queue_first(answer);
                break;
            }
            let number = answer.parse::<usize>().ok();
            if let Some(entry) = number.and_then(|number| entries.get(number.checked_sub(1)?)) {
                return self.find(&entry.id).map(Some);
            }
            // A short word, such as `add`, can also start an id.
            if answer.len() >= 4
                && let Ok(found) = self.find(&answer)
            {
                return Ok(Some(found));
            }
            let mut matches = self.store.search(&answer, LISTED + 1);
            if self.show(&mut matches)? {
                entries = matches;
            } else {
                self.console.out.tell(Role::Muted, "No session matches.");
            }
        }
        Ok(None)
    }

    /// Keeps those that it lists, and returns whether there are any.
    fn show(&mut self, entries: &mut Vec<Entry>) -> Result<bool> {
        self.warn();
        entries.retain(&self.is_listed);
        entries.truncate(LISTED);
        let now = Timestamp::now();
        let agent = |entry: &Entry| {
            format!("{}{}", entry.provider, if entry.is_foreign { " alone" } else { "" })
        };
        let widest = entries.iter().map(|entry| agent(entry).len()).max().unwrap_or(0);
        let row = |entry: &Entry| {
            let age = entry
                .updated
                .map(|then| age(now.as_second() - then.as_second()))
                .unwrap_or_default();
            let facts = self
                .console
                .out
                .paint(Role::Muted, &format!("{age:>8}  {:<widest$}", agent(entry)));
            let title = self.console.out.paint(Role::Info, &one_line(&entry.title, 60));
            // Codex's ids begin with the time, so fewer characters are often the same.
            let id =
                if uuid::Uuid::try_parse(&entry.id).is_ok() { &entry.id[..18] } else { &entry.id };
            (id.to_owned(), format!("{facts}  {title}"))
        };
        let rows: Vec<_> = entries.iter().map(row).collect();
        self.console.print_options(&rows)?;
        Ok(!rows.is_empty())
    }

    fn warn(&mut self) {
        for warning in self.store.take_warnings() {
            self.console.out.warn(&warning);
        }
    }
}

fn age(seconds: i64) -> String {
    const HOUR: i64 = 3600;
    const DAY: i64 = 24 * HOUR;
    match seconds {
        ..60 => "now".to_owned(),
        60..HOUR => format!("{}m ago", seconds / 60),
        HOUR..DAY => format!("{}h ago", seconds / HOUR),
        DAY.. => format!("{}d ago", seconds / DAY),
    }
}
