//! Reading at a prompt.

use std::path::PathBuf;

use unicode_width::UnicodeWidthStr;

use super::editor::{Editor, Read};
use super::keyboard::{self, Keyboard};
use super::keys::{self, Keypress};
use super::screen::Sink;
use super::style::{ColorDepth, Role};
use super::{Complete, Console, Shortcut, Urgent, signals};
use crate::error::{Code, Error, Result};
use crate::text;

pub enum UserInput {
    Line(String),
    /// What had been typed is kept as the draft.
    Shortcut(Shortcut),
    Interrupted,
    End,
}

impl Console {
    /// Takes the keyboard for a shell. `urgent` recognises the lines that act in the middle of a turn.
    pub fn begin_shell(
        &mut self,
        history_file: Option<PathBuf>,
        urgent: fn(&str) -> Option<Urgent>,
    ) -> Result<()> {
        signals::set_in_shell(true);
        self.editor = Some(Editor::new(
            history_file,
            self.out.screen.is_terminal(Sink::Out),
            self.out.depth(Sink::Prompt) != ColorDepth::None,
        )?);
        self.watch.urgent = Some(urgent);
        self.transcript.is_in_shell = true;
        self.take_keyboard();
        Ok(())
    }

    /// Whether this is a shell with someone at its prompt.
    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// Whether someone is at a terminal to answer, in a shell or not.
    pub fn can_ask(&mut self) -> bool {
        self.take_keyboard();
        self.is_interactive() || self.watch.keyboard.is_some()
    }

    /// Stdin carries a script, so nobody can be asked.
    pub fn begin_script(&mut self) {
        self.watch.unattended = true;
    }

    pub(super) fn take_keyboard(&mut self) {
        if self.watch.keyboard.is_none() && !self.watch.unattended {
            self.watch.keyboard = Keyboard::take();
        }
        if self.watch.keyboard.is_some()
            && self.out.screen.is_rich()
            && Keyboard::READS_DURING_TURNS
        {
            keyboard::enable_bracketed_paste();
        }
    }

    pub fn remember(&mut self, line: &str) {
        if let Some(editor) = &mut self.editor {
            editor.remember(line);
        }
    }

    /// What has been typed and not sent.
    pub fn take_draft(&mut self) -> String {
        std::mem::take(&mut self.watch.draft)
    }

    pub fn set_draft(&mut self, draft: String) {
        self.watch.draft = draft;
    }

    /// At exit: lines that were typed ahead and never ran go into the history.
    pub fn end_shell(&mut self) {
        let draft = self.take_draft();
        for line in std::mem::take(&mut self.watch.queue).into_iter().chain([draft]) {
            self.remember(&line);
        }
    }

    /// The next input: a line typed ahead, or else one read at `prompt`. A final backslash continues it.
    pub async fn read_input(&mut self, prompt: &str, complete: Option<Complete>) -> UserInput {
        let mut entry = String::new();
        loop {
            match self
                .read_one(if entry.is_empty() { prompt } else { "...> " }, complete.clone())
                .await
            {
                UserInput::Line(line)
                    if line.ends_with('\\') && !line.ends_with("\\\\") && !line.contains('\n') =>
                {
                    entry.extend([&line[..line.len() - 1], "\n"]);
                }
                UserInput::Line(line) => return UserInput::Line(entry + &line),
                UserInput::Shortcut(shortcut) => {
                    self.watch.draft.insert_str(0, &entry);
                    return UserInput::Shortcut(shortcut);
                }
                other => return other,
            }
        }
    }

    /// One line in answer to `prompt`. `None` if the user declines, or if there is nobody to ask.
    pub async fn read_line(&mut self, prompt: &str) -> Option<String> {
        if !self.can_ask() {
            return None;
        }
        let draft = self.take_draft();
        let input = self.read_input(prompt, None).await;
        self.watch.draft.insert_str(0, &draft);
        match input {
            UserInput::Line(line) => Some(line.trim().to_owned()).filter(|line| !line.is_empty()),
            _ => None,
        }
    }

    /// Makes `line` the next input.
    pub fn queue_first(&mut self, line: String) {
        self.watch.queue.push_front(line);
    }

    /// Prints a numbered list of `(name, styled detail)`.
    pub fn print_options(&mut self, options: &[(String, String)]) -> Result<()> {
        let widest = options.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
        for (at, (name, detail)) in options.iter().enumerate() {
            let padding = " ".repeat(widest - name.width());
            self.out.print_styled(
                format!("{:>2}. {}{padding}  {detail}", at + 1, self.out.paint(Role::Accent, name))
                    .trim_end(),
            )?;
        }
        if self.can_ask() && !self.out.screen.is_terminal(Sink::Out) {
            let names = options
                .iter()
                .enumerate()
                .map(|(at, (name, _))| format!("{:>2}. {name}\n", at + 1));
            self.out.tell(Role::Accent, names.collect::<String>().trim_end());
        }
        Ok(())
    }

    /// Prints the options, and reads a number or a name. A script gets only the list.
    pub async fn pick(
        &mut self,
        what: &str,
        options: &[(String, String)],
    ) -> Result<Option<usize>> {
        self.print_options(options)?;
        let Some(answer) =
            self.read_line(&format!("{what} (number or name, Enter for none)> ")).await
        else {
            return Ok(None);
        };
        let by_name = options.iter().position(|(name, _)| name.eq_ignore_ascii_case(&answer));
        let by_number = answer
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1))
            .filter(|at| *at < options.len());
        let mut by_start = options
            .iter()
            .enumerate()
            .filter(|(_, (name, _))| name.starts_with(&answer))
            .map(|(at, _)| at);
        let only_by_start = match (by_start.next(), by_start.next()) {
            (Some(at), None) => Some(at),
            _ => None,
        };
        let picked = by_name.or(by_number).or(only_by_start);
        if picked.is_none() && answer.starts_with('/') {
            self.queue_first(answer);
            return Ok(None);
        }
        picked.map(Some).ok_or_else(|| {
            Error::usage(Code::BadChoice, format!("{answer} is not in the list"))
                .hint(format!("type a number from 1 to {}, or a name", options.len()))
        })
    }

    /// Asks something that lines typed ahead must not answer. They stay queued.
    pub async fn ignoring_type_ahead<T>(&mut self, ask: impl AsyncFnOnce(&mut Self) -> T) -> T {
        self.absorb_type_ahead();
        let queued = std::mem::take(&mut self.watch.queue);
        let answer = ask(self).await;
        self.watch.queue.extend(queued);
        answer
    }

    /// A `pick` among bare words.
    pub async fn pick_word<'w>(
        &mut self,
        what: &str,
        words: &[&'w str],
    ) -> Result<Option<&'w str>> {
        let options: Vec<_> =
            words.iter().map(|word| ((*word).to_owned(), String::new())).collect();
        Ok(self.pick(what, &options).await?.map(|picked| words[picked]))
    }

    async fn read_one(&mut self, prompt: &str, complete: Option<Complete>) -> UserInput {
        let _ = self.out.end_text();
        self.rest();
        self.absorb_type_ahead();
        let prompt = text::clean(prompt);
        let styled = self.out.prompt_theme.paint(Role::Prompt, &prompt);
        let _ = self.out.screen.end_line(Sink::Prompt);
        if signals::exit_code().is_some() {
            return UserInput::End;
        }
        if let Some(line) = self.watch.queue.pop_front() {
            let _ = self.out.screen.line(Sink::Prompt, &format!("{styled}{}", text::clean(&line)));
            return UserInput::Line(line);
        }
        let editor = match &mut self.editor {
            Some(editor) if self.out.screen.is_rich() => editor,
            _ => return self.read_plainly(&styled).await,
        };
        let read = editor.read(
            (&prompt, &styled),
            &text::clean(&std::mem::take(&mut self.watch.draft)),
            complete,
        );
        signals::discard_pending();
        // The editor has switched bracketed paste off.
        self.take_keyboard();
        match read {
            Read::Line(line) => UserInput::Line(line),
            Read::Shortcut(shortcut, draft) => {
                self.watch.draft = draft;
                UserInput::Shortcut(shortcut)
            }
            Read::Interrupted => UserInput::Interrupted,
            Read::End => UserInput::End,
        }
    }

    /// A dumb terminal's line reader. The terminal's own would cut a line at 4095 bytes and ignore Ctrl-C.
    async fn read_plainly(&mut self, prompt: &str) -> UserInput {
        let mut line = self.take_draft();
        let _ = self.out.screen.write(Sink::Prompt, prompt);
        self.echo(&mut String::new(), &Keypress::Text(line.clone()));
        let input = loop {
            match self.next_key().await {
                None => break UserInput::End,
                Some(Keypress::Enter) => break UserInput::Line(line),
                Some(Keypress::Interrupt) => break UserInput::Interrupted,
                Some(Keypress::EndOfFile) if line.is_empty() => break UserInput::End,
                Some(key) => self.echo(&mut line, &key),
            }
        };
        self.end_typed_line(matches!(input, UserInput::Line(_)));
        input
    }

    /// Applies a key to a line that the user can see.
    pub(super) fn echo(&mut self, line: &mut String, key: &Keypress) {
        let erased = keys::edit(line, key);
        if self.watch.keyboard.as_ref().is_some_and(|keyboard| keyboard.echoes) {
            let typed = if let Keypress::Text(typed) | Keypress::Paste(typed) = key {
                text::clean(typed)
            } else {
                "\x08 \x08".repeat(erased.width())
            };
            let _ = self.out.screen.write(Sink::Prompt, &typed);
        }
    }

    /// A terminal that echoes typing itself has already echoed the Enter.
    pub(super) fn end_typed_line(&mut self, by_enter: bool) {
        if by_enter && self.watch.keyboard.as_ref().is_some_and(|keyboard| !keyboard.echoes) {
            self.out.screen.note_line_ended();
        }
        let _ = self.out.screen.end_line(Sink::Prompt);
    }
}
