//! The user's commands and skills, and the agent's own: which name is whose, and the request that one makes.

mod attach;
mod expand;

use std::collections::HashSet;
use std::path::PathBuf;

use self::expand::{Call, line_for};
use crate::agent::{AgentCommand, Setup};
use crate::error::{Code, Error, Result};
use crate::guidance::commands::{self, CommandFile};
use crate::session::{Access, Frontend, NativeCommand, Request, Session, TypedCommand};

/// Whether a name is one of Codexa's own commands.
pub type IsOurs = fn(&str) -> bool;

pub struct Catalog {
    files: Vec<CommandFile>,
    /// Each names a file that is malformed.
    pub warnings: Vec<String>,
}

/// A command as `/help` lists it.
pub struct Listed {
    /// The shortest that reaches it.
    pub name: String,
    pub hint: String,
    pub about: String,
    /// `None` for one that the agent announces.
    pub file: Option<PathBuf>,
}

/// The name and the arguments, if `text` has the form of a command.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim().strip_prefix('/')?;
    let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    (!name.is_empty() && !name.contains('/')).then_some((name, arguments.trim()))
}

fn names_of(command: &AgentCommand, provider: &str) -> Vec<String> {
    let own = [&command.name].into_iter().chain(&command.aliases);
    own.flat_map(|name| [name.clone(), format!("{provider}:{name}")]).collect()
}

fn has_name(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known.to_lowercase() == name.to_lowercase())
}

impl Catalog {
    pub fn load(setup: &Setup) -> Self {
        let mut warnings = Vec::new();
        let files = commands::all(&setup.config, &|| setup.trusts_project(), &mut warnings);
        Self { files, warnings }
    }

    /// How many the project would add, were it trusted.
    pub fn untrusted(&self) -> usize {
        self.files.iter().filter(|file| is_untrusted(file)).count()
    }

    /// The files, and then those of the `announced` that are not among them.
    pub fn list(&self, announced: &[AgentCommand], provider: &str, is_ours: IsOurs) -> Vec<Listed> {
        let mut taken = HashSet::new();
        let mut free_name = |names: Vec<String>| {
            let mut free = names;
            free.retain(|name| !is_ours(&name.to_lowercase()) && taken.insert(name.to_lowercase()));
            free.into_iter().next()
        };
        let mut listed = Vec::new();
        for file in self.usable() {
            if let Some(name) = free_name(file.names()).filter(|_| file.document.is_ok()) {
                let hint = file.field("argument-hint").unwrap_or_default();
                listed.push(Listed {
                    name,
                    hint,
                    about: file.about(),
                    file: Some(file.path.clone()),
                });
            }
        }
        for command in
            announced.iter().filter(|one| one.refusal.is_none() && !self.has_file_of(one, provider))
        {
            if let Some(name) = free_name(names_of(command, provider)) {
                listed.push(Listed {
                    name,
                    hint: command.hint.clone(),
                    about: command.about.clone(),
                    file: None,
                });
            }
        }
        listed
    }

    fn usable(&self) -> impl Iterator<Item = &CommandFile> {
        self.files.iter().filter(|file| !is_untrusted(file) && file.is_for_the_user())
    }

    /// An agent announces the user's files too.
    fn has_file_of(&self, command: &AgentCommand, provider: &str) -> bool {
        let is_agents =
            |file: &&CommandFile| file.source.agent.is_none_or(|agent| agent.name() == provider);
        self.usable()
            .filter(is_agents)
            .any(|file| file.name == command.name || file.names()[0] == command.name)
    }

    /// The request for `typed`, or `None` if it names no command. Only a file can have one of our names.
    pub async fn request(
        &self,
        typed: &str,
        is_ours: IsOurs,
        access: Access,
        session: &mut Session,
        ui: &mut dyn Frontend,
    ) -> Result<Option<Request>> {
        let Some((name, arguments)) = split(typed) else { return Ok(None) };
        if let Some(file) = self.usable().find(|file| has_name(&file.names(), name)) {
            let first_for_claude =
                self.files.iter().find(|one| one.is_claudes() && one.name == file.name);
            let is_known_to_claude = first_for_claude.is_some_and(|first| first.path == file.path);
            let call = Call { file, typed: typed.trim(), arguments, is_known_to_claude };
            return expand::request(call, access, session, ui).await.map(Some);
        }
        if is_ours(&name.to_lowercase()) {
            return Ok(None);
        }
        let announced = session.agent_commands(access, ui).await?;
        let provider = session.provider().name.clone();
        if let Some(command) =
            announced.iter().find(|one| has_name(&names_of(one, &provider), name))
        {
            if let Some(why) = command.refusal {
                let message = format!("{provider}'s /{} cannot run here: {why}", command.name);
                return Err(Error::usage(Code::Refused, message)
                    .hint("`codexa discuss --continue` opens its own interface"));
            }
            let line = line_for(&command.name, arguments);
            let request = Request::with_images(&line, session.config())?;
            let native = NativeCommand { provider, line, has_stand_in: false };
            let command =
                Some(TypedCommand { typed: typed.trim().to_owned(), native: Some(native) });
            return Ok(Some(Request { command, ..request }));
        }
        match self.files.iter().find(|file| has_name(&file.names(), name)) {
            Some(CommandFile { document: Err(error), .. }) => Err(error.clone()),
            _ => Ok(None),
        }
    }
}

fn is_untrusted(file: &CommandFile) -> bool {
    file.document.as_ref().is_err_and(|error| error.code == Code::Untrusted)
}
