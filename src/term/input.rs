//! Reading at a prompt.

use rustyline::ColorMode;

use super::draft::Line;
use super::prompt::{self, Editor, Ending, Inputs, Purpose, RichEditor, Sources, Typed};
use super::screen::{self, Sink};
use super::style::{ColorDepth, Role};
use super::{Complete, Console, Shortcut, signals};
use crate::config::Config;
use crate::text;

pub enum UserInput {
    Line(String),
    /// What had been typed is kept as the draft.
    Shortcut(Shortcut),
    /// With what had been typed.
    Interrupted(String),
    End,
}

/// Whether a line ends in the backslash that asks for another.
pub(super) fn is_continued(line: &str) -> bool {
    line.ends_with('\\') && !line.ends_with("\\\\")
}

impl Console {
    /// Takes the keyboard for a shell, unless that has been done.
    pub fn begin_shell(&mut self, config: &Config) {
        if self.is_interactive() {
            return;
        }
        signals::set_in_shell(true);
        super::keyboard::wait_for_foreground();
        self.take_keyboard();
        let history = || Inputs::load((!config.invocation.ephemeral).then_some(&config.paths));
        let mode = prompt::edit_mode(config);
        let color = match self.out.depth(Sink::Prompt) {
            ColorDepth::None => ColorMode::Disabled,
            _ => ColorMode::Forced,
        };
        // rustyline goes by TERM alone. A dumb terminal also gives no sign of which vi mode it is in.
        let mut rich = None;
        if self.out.screen.is_rich() && !screen::is_named_dumb() {
            self.watch.draft.use_keys(mode);
            match RichEditor::new(history(), mode, color) {
                Ok(editor) => rich = Some(Editor::Rich(Box::new(editor))),
                Err(cause) => self.out.warn(&format!("the prompt is a plain one: {cause}")),
            }
        }
        self.editor = Some(rich.unwrap_or_else(|| Editor::Plain(Box::new(history()))));
        self.transcript.is_in_shell = true;
        self.transcript.tools.keeps_output = !config.invocation.ephemeral;
        self.out.ask_for_background();
    }

    /// Whether this is a shell with someone at its prompt.
    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// Whether someone is at a terminal to answer, in a shell or not.
    pub fn can_ask(&mut self) -> bool {
        self.take_keyboard();
        self.is_interactive() || self.watch.typing.keyboard.is_some()
    }

    /// Like `can_ask`, but what is typed meanwhile stays for the user's own shell.
    pub fn is_attended(&self) -> bool {
        !self.watch.unattended
            && super::stdin::is_terminal()
            && !super::keyboard::is_in_background()
    }

    pub fn has_queued_input(&self) -> bool {
        !self.watch.queue.is_empty()
    }

    /// Stdin carries a script, so nobody can be asked.
    pub fn begin_script(&mut self) {
        self.watch.unattended = true;
    }

    pub fn remember(&mut self, line: &str) {
        if let Some(editor) = &mut self.editor {
            editor.history_mut().remember(line);
        }
    }

    /// Up brings it back, but it is not saved.
    pub fn remember_draft(&mut self, draft: String) {
        if let Some(editor) = &mut self.editor {
            editor.history_mut().keep_unsaved(draft);
        }
    }

    /// What has been typed and not sent.
    pub fn take_draft(&mut self) -> String {
        self.take_line().text
    }

    pub fn set_draft(&mut self, draft: String) {
        self.watch.draft.replace(draft.into());
    }

    /// At exit: lines that were typed ahead and never ran go into the history. Returns them.
    pub fn end_shell(&mut self) -> Vec<String> {
        let mut unsent = Vec::from(std::mem::take(&mut self.watch.queue));
        unsent.extend(Some(self.take_draft()).filter(|draft| !draft.trim().is_empty()));
        for line in &unsent {
            self.remember(line);
        }
        unsent
    }

    /// The next input: a line typed ahead, or else one read at `prompt`.
    pub async fn read_input(&mut self, prompt: &str, complete: Complete) -> UserInput {
        self.read_entry(prompt, Purpose::Input, Some(complete)).await
    }

    /// One line in answer to `prompt`. `None` if the user declines, or if there is nobody to ask.
    pub async fn read_line(&mut self, prompt: &str) -> Option<String> {
        if !self.can_ask() {
            return None;
        }
        let draft = self.take_line();
        let input = self.read_entry(prompt, Purpose::Answer, None).await;
        if !draft.text.is_empty() {
            self.watch.draft.replace(draft);
        }
        match input {
            UserInput::Line(line) => Some(line.trim().to_owned()).filter(|line| !line.is_empty()),
            _ => None,
        }
    }

    /// A final backslash continues the line.
    async fn read_entry(
        &mut self,
        prompt: &str,
        purpose: Purpose,
        complete: Option<Complete>,
    ) -> UserInput {
        let _ = self.out.end_text();
        self.finish_showing().await;
        self.show_news();
        self.ring_after_long_work();
        self.rest();
        // A late Esc was meant for the work that has ended.
        self.watch.typing.catch_up();
        while self.watch.typing.decoder.keys.pop_front_if(|key| key.stops_work()).is_some() {}
        let mut entry = String::new();
        loop {
            let prompt = if entry.is_empty() { prompt } else { "...> " };
            let Typed { ending, line: Line { text, cursor } } =
                self.read_one(prompt, purpose, complete.clone()).await;
            match ending {
                Ending::Enter if is_continued(&text) => {
                    entry.extend([&text[..text.len() - 1], "\n"]);
                }
                Ending::Enter => return UserInput::Line(entry + &text),
                Ending::Listing(listing) => {
                    self.print_listing(&listing);
                    self.watch.draft.replace(Line { text, cursor });
                }
                Ending::Suspend => {
                    self.watch.draft.replace(Line { text, cursor });
                    self.suspend();
                }
                Ending::Shortcut(shortcut) => {
                    let cursor = entry.len() + cursor;
                    self.watch.draft.replace(Line { text: entry + &text, cursor });
                    return UserInput::Shortcut(shortcut);
                }
                Ending::Interrupt if signals::exit_code().is_none() => {
                    return UserInput::Interrupted(entry + &text);
                }
                Ending::Interrupt | Ending::EndOfInput => return UserInput::End,
            }
        }
    }

    /// Makes `line` the next input.
    pub fn queue_first(&mut self, line: String) {
        self.watch.queue.push_front(line);
    }

    /// Asks something that lines typed ahead must not answer. They stay queued.
    pub async fn ignoring_type_ahead<T>(&mut self, ask: impl AsyncFnOnce(&mut Self) -> T) -> T {
        self.absorb_type_ahead();
        let queued = std::mem::take(&mut self.watch.queue);
        let answer = ask(self).await;
        self.watch.queue.extend(queued);
        answer
    }

    async fn read_one(
        &mut self,
        prompt: &str,
        purpose: Purpose,
        complete: Option<Complete>,
    ) -> Typed {
        self.wait_for_keyboard();
        if self.watch.queue.is_empty() {
            self.watch.typing.catch_up();
        } else {
            self.absorb_type_ahead();
        }
        self.follow_background();
        let prompt = text::clean(prompt);
        let styled = self.out.prompt_theme.paint(Role::Prompt, &prompt);
        self.out.screen.end_terminal_line();
        if signals::exit_code().is_some() || self.watch.typing.keyboard.is_none() {
            return Typed { ending: Ending::EndOfInput, line: Line::default() };
        }
        if let Some(text) = self.watch.queue.pop_front() {
            let _ = self.out.screen.line(Sink::Prompt, &format!("{styled}{}", text::clean(&text)));
            return Typed { ending: Ending::Enter, line: text.into() };
        }
        let draft = self.take_line();
        let typed = match &mut self.editor {
            Some(Editor::Rich(editor)) => {
                let decoder = &mut self.watch.typing.decoder;
                let label = self.out.prompt_theme.paint(Role::Info, "note:");
                let news = &mut self.watch.news;
                let may_come = news.may_come();
                let mut next_news = || Some(format!("{label} {}", news.take()?));
                let feed = Sources { decoder, news: may_come.then_some(&mut next_news) };
                let typed = editor.read((&prompt, &styled), &draft, purpose, complete, feed);
                signals::discard_pending();
                typed
            }
            _ => {
                self.watch.draft.replace(draft);
                self.read_plainly(&styled, purpose).await
            }
        };
        self.follow_background();
        typed
    }

    /// The terminal's answer comes among the keys, so nothing waits for it.
    fn follow_background(&mut self) {
        if let Some(colour) = self.watch.typing.decoder.background.take() {
            self.out.note_background(colour);
        }
    }
}
