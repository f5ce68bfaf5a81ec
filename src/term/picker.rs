//! Numbered lists to choose from.

use unicode_width::UnicodeWidthStr;

use super::Console;
use super::screen::Sink;
use super::style::Role;
use crate::error::{Code, Error, Result};

pub enum Picked {
    Option(usize),
    Other(String),
}

pub fn not_listed(typed: &str, options: usize) -> Error {
    Error::usage(Code::BadChoice, format!("{typed} is not in the list"))
        .hint(format!("type a number from 1 to {options}, or a name"))
}

impl Console {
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
        match self
            .pick_or_say(&format!("{what} (number or name, Enter for none)> "), options)
            .await?
        {
            Some(Picked::Option(at)) => Ok(Some(at)),
            Some(Picked::Other(typed)) => Err(not_listed(&typed, options.len())),
            None => Ok(None),
        }
    }

    /// A slash command picks nothing, and runs next.
    pub async fn pick_or_say(
        &mut self,
        prompt: &str,
        options: &[(String, String)],
    ) -> Result<Option<Picked>> {
        self.print_options(options)?;
        let Some(answer) = self.read_line(prompt).await else { return Ok(None) };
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
        Ok(Some(picked.map_or(Picked::Other(answer), Picked::Option)))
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
}
