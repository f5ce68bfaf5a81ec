//! Lending the terminal to another program.

use std::path::Path;
use std::process::Stdio;

use super::screen::Sink;
use super::signals::Activity;
use super::{Console, signals};
use crate::error::{Code, Error, IoContext, Result};
use crate::paths::env_text;
use crate::process::{self, Bounded, Command};
use crate::{files, text};

impl Console {
    async fn lend<T>(&mut self, work: impl AsyncFnOnce(&mut Self) -> T) -> T {
        let _ = self.out.end_text();
        self.rest();
        self.absorb_type_ahead();
        let had_keyboard = self.watch.typing.keyboard.take().is_some();
        // Ctrl-C reaches the child and us alike, and is meant for the child.
        let was_in_shell = signals::set_in_shell(true);
        signals::set_activity(Activity::Lending);
        let result = work(self).await;
        signals::set_activity(Activity::Other);
        signals::set_in_shell(was_in_shell);
        signals::discard_pending();
        if had_keyboard {
            self.wait_for_keyboard();
        }
        result
    }

    fn stdin_for_child(&self) -> Stdio {
        if super::stdin::is_terminal() && !self.watch.unattended {
            Stdio::inherit()
        } else {
            Stdio::null()
        }
    }

    /// Runs a program on the terminal, and returns its exit code.
    pub async fn run_foreground(&mut self, command: &mut Command) -> Result<i32> {
        command.stdin(self.stdin_for_child());
        let code = self.lend(async |_| process::foreground::run(command).await).await;
        self.out.screen.regain_line_start();
        code
    }

    /// Runs a command with its output shown as it comes, and returns its exit code and that output, bounded.
    pub async fn run_captured(
        &mut self,
        command: &mut Command,
        limit: usize,
    ) -> Result<(i32, String)> {
        command.stdin(self.stdin_for_child());
        let mut kept = Bounded::new(limit);
        let mut filter = text::Filter::default();
        let mut decoder = text::StreamDecoder::default();
        let show = async |console: &mut Self| {
            let sink = |bytes: &[u8]| {
                kept.push(bytes);
                let _ = console.out.screen.write(Sink::Out, &filter.push(&decoder.push(bytes)));
            };
            process::foreground::tee(command, sink).await
        };
        let code = self.lend(show).await?;
        self.out.screen.end_line(Sink::Out)?;
        Ok((code, text::clean(&kept.text())))
    }

    /// Opens `text` in the user's editor, and returns what they saved.
    pub async fn edit(&mut self, text: &str) -> Result<String> {
        let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let path = folder.path().join("codexa.md");
        files::write_atomic(&path, text.as_bytes())?;
        self.edit_file(&path).await?;
        Ok(files::read_text(&path)?.unwrap_or_default().replace("\r\n", "\n"))
    }

    pub async fn edit_file(&mut self, path: &Path) -> Result<()> {
        let editor = env_text("VISUAL")
            .or_else(|| env_text("EDITOR"))
            .unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
        let words = crate::config::split_command(&editor).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            Error::usage(Code::BadEditor, format!("cannot read {editor:?} as a command"))
                .hint("correct VISUAL or EDITOR")
        })?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).arg(path);
        if !self.out.screen.is_terminal(Sink::Out)
            && let Ok(terminal) = std::fs::File::options().write(true).open("/dev/tty")
        {
            command.stdout(terminal);
        }
        let ran = self.run_foreground(&mut command).await;
        match ran.map_err(|error| error.hint("set VISUAL or EDITOR to your editor"))? {
            0 => Ok(()),
            code => Err(Error::failed(
                Code::EditorFailed,
                format!("{editor} exited with status {code}"),
            )
            .hint("save and quit normally")),
        }
    }
}
