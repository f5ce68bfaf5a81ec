//! Finds what kind of line each line is, from as few of its first characters as decide it.

/// The longest start of a line that is held while its kind is open.
const MAX_HELD: usize = 256;
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Prose,
    Heading(usize),
    Rule,
    /// Starts with `|`, so it may belong to a table.
    Row,
    /// Code marked by indentation alone.
    Indented,
    FenceOpen,
    Code,
    FenceClose,
}

/// Each line is a `Start`, its text, and an `End`.
pub enum BlockPiece<'a> {
    /// With the line's margin: its indentation and its quote, list and task marks.
    Start(LineKind, &'a str),
    Text(char),
    End,
}

#[derive(Default)]
pub struct Blocks {
    held: String,
    /// The kind of this line is known, and its text is passing through.
    started: bool,
    fence: Option<Fence>,
    in_list: bool,
    in_paragraph: bool,
}

impl Blocks {
    pub fn feed(&mut self, c: char, emit: &mut impl FnMut(BlockPiece)) {
        let ended = c == '\n';
        if !self.started {
            if !ended {
                self.held.push(c);
            }
            let held = std::mem::take(&mut self.held);
            let Some((kind, margin, text)) = self.classify(&held, ended) else {
                self.held = held;
                return;
            };
            self.started = true;
            emit(BlockPiece::Start(kind, margin));
            text.chars().for_each(|c| emit(BlockPiece::Text(c)));
        } else if !ended {
            emit(BlockPiece::Text(c));
        }
        if ended {
            self.started = false;
            emit(BlockPiece::End);
        }
    }

    /// The number that starts this line, while it is held in case it starts a list item.
    pub fn held_number(&self) -> &str {
        let end = self.held.find(|c: char| !c.is_ascii_digit() && c != '.');
        &self.held[..end.unwrap_or(self.held.len())]
    }

    /// Ends the last line if the text did not.
    pub fn finish(&mut self, emit: &mut impl FnMut(BlockPiece)) {
        if self.started || !self.held.is_empty() {
            self.feed('\n', emit);
        }
    }

    /// The kind, margin and text of a line that starts with `line`, or `None` while that is open.
    fn classify<'a>(&mut self, line: &'a str, ended: bool) -> Option<(LineKind, &'a str, &'a str)> {
        let wait = !ended && line.len() < MAX_HELD;
        if let Some(fence) = &self.fence {
            let code = fence.code(line);
            if wait && code.unwrap_or(line).chars().all(|c| fence.could_delimit(c)) {
                return None;
            }
            match code {
                Some(code) if !(ended && fence.is_closed_by(code)) => {
                    return Some((LineKind::Code, "", code));
                }
                _ => self.fence = None,
            }
            if let Some(marks) = code {
                return Some((LineKind::FenceClose, "", marks.trim()));
            }
        }
        let rest = skip_margin(line);
        let margin = &line[..line.len() - rest.len()];
        if wait && is_open(rest) {
            return None;
        }
        let deep = margin.starts_with("    ") || margin.starts_with('\t');
        if ended && let Some(fence) = Fence::open(margin, rest) {
            self.fence = Some(fence);
            self.in_paragraph = false;
            return Some((LineKind::FenceOpen, margin, rest.trim_end()));
        }
        if deep && !self.in_list && !self.in_paragraph {
            return Some((LineKind::Indented, "", line));
        }
        if margin.contains(|c| !matches!(c, ' ' | '\t' | '>')) {
            self.in_list = true;
        } else if margin.is_empty() && !rest.is_empty() && !self.in_paragraph {
            self.in_list = false;
        }
        let (kind, text) = match heading(rest) {
            Some((level, title)) => (LineKind::Heading(level), title),
            None if ended && is_rule(rest) => (LineKind::Rule, rest),
            None if rest.starts_with('|') => (LineKind::Row, rest),
            None => (LineKind::Prose, rest),
        };
        self.in_paragraph = kind == LineKind::Prose && !text.is_empty();
        Some((kind, margin, text))
    }
}

/// What follows the indentation and any quote, list and task marks.
fn skip_margin(line: &str) -> &str {
    let mut rest = line.trim_start_matches(BLANKS);
    while !is_rule(rest) {
        let Some(after) = skip_quote_mark(rest).or_else(|| skip_item_mark(rest)) else { break };
        rest = after.trim_start_matches(BLANKS);
    }
    rest
}

/// Without its space, `>` is more likely `>=` or a Python prompt.
fn skip_quote_mark(text: &str) -> Option<&str> {
    text.strip_prefix("> ").or((text == ">").then_some(""))
}

fn skip_item_mark(text: &str) -> Option<&str> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_mark = match text.len() - after_digits.len() {
        0 => text.strip_prefix(['-', '*', '+']),
        1..=9 => after_digits.strip_prefix(['.', ')']),
        _ => None,
    };
    let item = after_mark?.strip_prefix(BLANKS)?;
    Some(TASK_BOXES.iter().find_map(|task| item.strip_prefix(task)).unwrap_or(item))
}

const TASK_BOXES: [&str; 3] = ["[ ] ", "[x] ", "[X] "];

/// Whether more characters could still change the kind or margin of a line with this text.
fn is_open(rest: &str) -> bool {
    let only = |marks: &str| rest.chars().all(|c| marks.contains(c));
    let number = rest.strip_suffix(['.', ')']).unwrap_or(rest);
    ["- ", "* ", "_ ", "# ", "`", "~", "+"].into_iter().any(only)
        || (matches!(number.len(), 1..=9) && number.bytes().all(|b| b.is_ascii_digit()))
        || TASK_BOXES.iter().any(|task| task.starts_with(rest))
        || Fence::open("", rest).is_some()
}

fn is_rule(text: &str) -> bool {
    ['-', '*', '_']
        .into_iter()
        .any(|mark| text.chars().all(|c| c == mark || c == ' ') && text.matches(mark).count() >= 3)
}

fn heading(text: &str) -> Option<(usize, &str)> {
    let after = text.trim_start_matches('#');
    let level = text.len() - after.len();
    let title = after.strip_prefix(' ')?.trim_start();
    ((1..=6).contains(&level) && !title.is_empty()).then_some((level, title))
}

struct Fence {
    mark: char,
    length: usize,
    quotes: usize,
    /// The opening line's indentation, which is not part of the code.
    indent: String,
}

impl Fence {
    fn open(margin: &str, text: &str) -> Option<Fence> {
        let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = text.trim_start_matches(mark);
        let length = text.len() - info.len();
        (length >= 3 && !info.contains(mark)).then(|| {
            let unquoted = margin.rsplit("> ").next().unwrap_or(margin);
            let indent = unquoted.replace(|c| c != '\t', " ");
            Fence { mark, length, quotes: margin.matches('>').count(), indent }
        })
    }

    /// The code in `line`, or `None` if the line has left the quote that holds the fence.
    fn code<'a>(&self, line: &'a str) -> Option<&'a str> {
        let mut code = line;
        for _ in 0..self.quotes {
            code = code.trim_start_matches(BLANKS).strip_prefix('>')?;
            code = code.strip_prefix(' ').unwrap_or(code);
        }
        let shared = code.bytes().zip(self.indent.bytes()).take_while(|(a, b)| a == b).count();
        Some(&code[shared..])
    }

    fn could_delimit(&self, c: char) -> bool {
        c == self.mark || BLANKS.contains(&c)
    }

    fn is_closed_by(&self, code: &str) -> bool {
        let marks = code.trim_matches(BLANKS);
        !code.starts_with("    ")
            && !code.starts_with('\t')
            && marks.len() >= self.length
            && marks.chars().all(|c| c == self.mark)
    }
}
