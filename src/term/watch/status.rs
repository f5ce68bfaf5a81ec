//! What the footer says while work runs.

use std::time::Duration;

use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use crate::term::footer::{self, Footer};
use crate::term::keyboard::{self, Keyboard};
use crate::term::style::{Role, shorten};
use crate::term::{Console, one_line};
use crate::text;

const QUEUED_ROWS: usize = 3;
const DRAFT_ROWS: usize = 5;
/// With fewer rows than this, a terminal gets one of each kind.
const ROOMY: usize = 16;

impl Console {
    pub(super) fn draw_footer(&mut self) {
        self.watch.status_due = Instant::now() + Duration::from_secs(1);
        match self.footer().filter(|_| !keyboard::is_in_background()) {
            Some(footer) => self.out.screen.show_footer(footer),
            None => self.out.screen.hide_footer(),
        }
    }

    fn footer(&self) -> Option<Footer> {
        let watch = &self.watch;
        let room = keyboard::usable_columns() - 1;
        let stays = watch.has_type_ahead() && watch.typing.keyboard.is_some();
        let mut rows = Vec::new();
        if self.out.screen.is_rich() {
            let shows_activity = watch.shows_activity && !self.out.is_quiet();
            let is_pausing = !self.out.is_mid_message() && watch.question.is_none();
            if shows_activity && (stays || is_pausing) {
                rows.push(self.status_line());
            }
            rows.extend(self.queued_lines(room).into_iter().filter(|_| stays));
        }
        let muted = |row: &String| self.out.prompt_theme.paint(Role::Muted, &shorten(row, room));
        let mut rows: Vec<String> = rows.iter().map(muted).collect();
        let mut cursor = None;
        // A terminal that shows typing by itself would show it twice.
        let echoes = watch.typing.keyboard.as_ref().is_some_and(|keyboard| keyboard.echoes);
        if stays && (self.out.screen.is_rich() || (echoes && !watch.draft.is_empty())) {
            let (draft, (row, column)) = self.draft_rows(room);
            cursor = Some((rows.len() + row, column));
            rows.extend(draft);
        }
        (!rows.is_empty()).then_some(Footer { rows, cursor, stays })
    }

    fn status_line(&self) -> String {
        let watch = &self.watch;
        let seconds = watch.busy_since.map_or(0, |since| since.elapsed().as_secs());
        let reads_keys = watch.typing.keyboard.is_some() && Keyboard::READS_DURING_TURNS;
        let stop = if reads_keys && !watch.draft.wants_escape() { "Esc" } else { "Ctrl-C" };
        let context = match (watch.usage.context_percent(), watch.usage.context_tokens) {
            (Some(percent), _) => format!(", context {percent}%"),
            (None, Some(tokens)) => format!(", context {:.1}k", tokens as f64 / 1000.0),
            (None, None) => String::new(),
        };
        let line = format!(
            "working {seconds}s ({stop} stops{context}) {}",
            self.transcript.tools.activity
        );
        text::clean(&line).replace(['\n', '\t'], " ").trim_end().to_owned()
    }

    fn queued_lines(&self, room: usize) -> Vec<String> {
        let queue = &self.watch.queue;
        let hidden = queue.len().saturating_sub(rows_for(QUEUED_ROWS));
        let line = |(at, input): (usize, &String)| {
            let number = if hidden > 0 { format!(" {}", at + 1) } else { String::new() };
            let is_next_up = at + 1 == queue.len() && self.watch.draft.is_empty();
            let hint = if is_next_up { "  (Up edits)" } else { "" };
            let label = format!("queued{number}: ");
            let input = one_line(input, room.saturating_sub(label.len() + hint.len()));
            format!("{label}{input}{hint}").replace('\t', " ")
        };
        queue.iter().enumerate().skip(hidden).map(line).collect()
    }

    fn draft_rows(&self, room: usize) -> (Vec<String>, (usize, usize)) {
        let draft = &self.watch.draft;
        let label = match draft.search() {
            Some(term) => format!("search {}: ", one_line(&term.replace('\n', " "), room / 4)),
            None => "next: ".to_owned(),
        };
        let indent = label.width();
        let height = if self.out.screen.is_rich() { rows_for(DRAFT_ROWS) } else { 1 };
        let (mut rows, (row, column)) =
            footer::rows_around_cursor(draft.line(), room.saturating_sub(indent).max(2), height);
        let label = self.out.prompt_theme.paint(Role::Prompt, &label);
        for (at, row) in rows.iter_mut().enumerate() {
            row.insert_str(0, &if at == 0 { label.clone() } else { " ".repeat(indent) });
        }
        (rows, (row, indent + column))
    }
}

fn rows_for(wanted: usize) -> usize {
    if (1..ROOMY).contains(&keyboard::rows()) { 1 } else { wanted }
}
