//! Recognises one inline construct at the start of some text.
//!
//! Stricter than CommonMark on purpose. Answers about code are full of globs, pointers and
//! `__names__`: a stray mark on screen costs little, and a missing one changes the meaning.

use unicode_width::UnicodeWidthChar;

pub enum Markup<'a> {
    /// Text that stands for itself.
    Literal(&'a str),
    /// The character after a backslash.
    Escaped(&'a str),
    Code(&'a str),
    /// The mark, how many of it, and the text between.
    Emphasis(char, usize, &'a str),
    /// The label and the address.
    Link(&'a str, &'a str),
}

/// A construct, and the text after it.
type MarkupAndRest<'a> = Option<(Markup<'a>, &'a str)>;

/// The text ran out before its meaning was certain.
pub struct NeedMore;

pub struct Scanner {
    /// The character before the text; a space at the start of a line.
    pub before: char,
    /// No more text will come.
    pub ended: bool,
}

impl Scanner {
    pub fn scan<'a>(&self, text: &'a str) -> Result<(Markup<'a>, &'a str), NeedMore> {
        let found = match self.peek(text)? {
            '`' => self.code(text)?,
            '\\' => self.escape(text)?,
            '[' if self.at_word_start() || self.before == '/' => self.link(text)?,
            mark @ ('*' | '_' | '~') => self.emphasis(mark, text)?,
            _ => None,
        };
        Ok(found.unwrap_or_else(|| literal(text)))
    }

    /// The first character; the end of the line reads as a space.
    fn peek(&self, text: &str) -> Result<char, NeedMore> {
        text.chars().next().or(self.ended.then_some(' ')).ok_or(NeedMore)
    }

    fn not_found<'a>(&self) -> Result<MarkupAndRest<'a>, NeedMore> {
        if self.ended { Ok(None) } else { Err(NeedMore) }
    }

    /// The length of the run of `mark` that starts `text`, and what follows it.
    fn run<'a>(&self, mark: char, text: &'a str) -> Result<(usize, &'a str), NeedMore> {
        let rest = text.trim_start_matches(mark);
        self.peek(rest)?;
        Ok((text.len() - rest.len(), rest))
    }

    fn at_word_start(&self) -> bool {
        let c = self.before;
        c.is_whitespace() || "([{\"'".contains(c) || (!c.is_ascii() && !is_word(c))
    }

    fn escape<'a>(&self, text: &'a str) -> Result<MarkupAndRest<'a>, NeedMore> {
        let rest = &text[1..];
        let escapes = match self.peek(rest)? {
            // `src\*.rs` is a Windows glob.
            '*' => self.peek(&rest[1..])? != '.',
            c => "_`#".contains(c),
        };
        Ok(escapes.then(|| (Markup::Escaped(&rest[..1]), &rest[1..])))
    }

    fn code<'a>(&self, text: &'a str) -> Result<MarkupAndRest<'a>, NeedMore> {
        let (ticks, body) = self.run('`', text)?;
        let mut rest = body;
        while let Some(at) = rest.find('`') {
            let code = &body[..body.len() - rest.len() + at];
            let (closing, after) = self.run('`', &rest[at..])?;
            if closing == ticks {
                let unpadded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
                let code = if ticks > 1 { unpadded.unwrap_or(code) } else { code };
                // Blank code would be invisible without its marks.
                let whole = Markup::Literal(&text[..text.len() - after.len()]);
                return Ok(Some((
                    if code.trim().is_empty() { whole } else { Markup::Code(code) },
                    after,
                )));
            }
            rest = after;
        }
        self.not_found()
    }

    fn link<'a>(&self, text: &'a str) -> Result<MarkupAndRest<'a>, NeedMore> {
        let Some((label, rest)) = bracketed(text, '[', ']') else { return self.not_found() };
        if label.is_empty() || self.peek(rest)? != '(' {
            return Ok(None);
        }
        let Some((target, rest)) = bracketed(rest, '(', ')') else { return self.not_found() };
        let angled = target.strip_prefix('<').and_then(|target| target.strip_suffix('>'));
        let first_word = target.split(" \"").next().unwrap_or(target);
        let is_address = first_word.contains(['/', '.', '#', ':']) && !first_word.contains(' ');
        let address = angled.or(is_address.then_some(target));
        Ok(address.map(|address| (Markup::Link(label, address), rest)))
    }

    fn emphasis<'a>(&self, mark: char, text: &'a str) -> Result<MarkupAndRest<'a>, NeedMore> {
        if !(self.at_word_start() || (mark == '*' && "/:-,".contains(self.before))) {
            return Ok(None);
        }
        let (count, body) = self.run(mark, text)?;
        let first = self.peek(body)?;
        let opens = match (mark, count) {
            ('*', 1) => self.at_word_start() && !"./,)]}".contains(first),
            ('~', _) => count == 2,
            _ => count <= 3,
        };
        if !opens || first.is_whitespace() {
            return Ok(None);
        }
        // Marks opened inside, as in `**a *b***`, are closed first.
        let mut nested = 0;
        let mut rest = body;
        while let Some(at) = rest.find([mark, '`', '\\']) {
            let (inner, here) = body.split_at(body.len() - rest.len() + at);
            if !here.starts_with(mark) {
                let found = if here.starts_with('`') { self.code(here) } else { self.escape(here) };
                rest = found?.unwrap_or_else(|| literal(here)).1;
                continue;
            }
            let length;
            (length, rest) = self.run(mark, here)?;
            let last = inner.chars().next_back().unwrap_or(' ');
            if last.is_whitespace() || "([{".contains(last) {
                nested = if self.peek(rest)?.is_whitespace() { nested } else { length };
            } else if !self.can_close(length, rest)? {
                continue;
            } else if length == nested {
                nested = 0;
            } else if length == count || length == count + nested {
                let inner = &body[..inner.len() + length - count];
                let is_name = mark == '_' && count > 1 && !inner.contains(' ');
                let is_glob = first == '/' && last == '/';
                let is_symbols = inner.chars().all(|c| c.is_ascii_punctuation() && c != '`');
                let is_text = !(is_name || is_glob || is_symbols);
                return Ok(is_text.then_some((Markup::Emphasis(mark, count, inner), rest)));
            } else if count == 3 && length < 3 {
                // `***a* b**` opens two things at once: this run closes the inner one.
                return self.split_opening(mark, text, length, rest);
            }
        }
        self.not_found()
    }

    fn split_opening<'a>(
        &self,
        mark: char,
        text: &'a str,
        closed: usize,
        rest: &'a str,
    ) -> Result<MarkupAndRest<'a>, NeedMore> {
        let outer = &text[..3 - closed];
        let Some((_, after)) = rest.split_once(outer) else { return self.not_found() };
        let inner = &text[outer.len()..text.len() - after.len() - outer.len()];
        let closes = mark == '*' && self.can_close(outer.len(), after)?;
        Ok(closes.then_some((Markup::Emphasis(mark, outer.len(), inner), after)))
    }

    fn can_close(&self, marks: usize, after: &str) -> Result<bool, NeedMore> {
        Ok(match self.peek(after)? {
            // `*test*.rs` and `(*a)*(*b)` are code.
            '.' if marks == 1 => !is_word(self.peek(&after[1..])?),
            '(' | '/' if marks == 1 => false,
            next => !is_word(next),
        })
    }
}

/// The first character as it is, with the rest of its run if it is a mark.
pub fn literal(text: &str) -> (Markup<'_>, &str) {
    let mut chars = text.chars();
    let rest = match chars.next() {
        Some(mark @ ('*' | '_' | '~' | '`' | '\\')) => text.trim_start_matches(mark),
        _ => chars.as_str(),
    };
    (Markup::Literal(&text[..text.len() - rest.len()]), rest)
}

/// Chinese and Japanese have no spaces, so each of their letters borders a word.
fn is_wide_letter(c: char) -> bool {
    c.width() == Some(2) && c.is_alphabetic()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() && !is_wide_letter(c)
}

/// What lies inside the bracket that starts `text`, and what follows its partner.
fn bracketed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((&text[1..end], &text[end + 1..]))
}
