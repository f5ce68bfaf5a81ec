//! The user's commands and skills, and the agent's own: which name is whose, and the request that one makes.

use std::collections::HashSet;
use std::path::Path;

use crate::agent::{AgentCommand, Setup};
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::guidance::commands::{self, CommandFile};
use crate::guidance::template::{self, Piece};
use crate::guidance::{self, Document};
use crate::session::{
    Access, Frontend, NativeCommand, Request, Session, TypedCommand, attachments,
};
use crate::{files, text};

/// The header's fields that only Claude Code can honour.
const CLAUDES_FIELDS: [&str; 7] =
    ["allowed-tools", "disallowed-tools", "model", "effort", "context", "agent", "hooks"];
const MAX_ATTACHED_FILE: u64 = 256 << 10;
const MAX_ATTACHED_FILES: usize = 20;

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
    pub file: Option<std::path::PathBuf>,
}

/// The name and the arguments, if `text` has the form of a command.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim().strip_prefix('/')?;
    let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    (!name.is_empty() && !name.contains('/')).then_some((name, arguments.trim()))
}

fn names_of(command: &AgentCommand, provider: &str) -> Vec<String> {
    let own = || [&command.name].into_iter().chain(&command.aliases);
    let qualified = own().map(|name| format!("{provider}:{name}"));
    let mut names: Vec<String> = own().cloned().chain(qualified).collect();
    // A clash is shown by its full name, and not by an alias.
    names[1..=command.aliases.len() + 1].rotate_right(1);
    names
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
        let invoked = |native| Some(TypedCommand { typed: typed.trim().to_owned(), native });
        if let Some(file) = self.usable().find(|file| has_name(&file.names(), name)) {
            let (prompt, native) = expand(file, arguments, access, session, ui).await?;
            let request = Request::with_images(&prompt, session.config())?;
            return Ok(Some(Request { command: invoked(native), ..request }));
        }
        if is_ours(&name.to_lowercase()) {
            return Ok(None);
        }
        let announced = session.agent_commands(ui).await?;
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
            return Ok(Some(Request { command: invoked(Some(native)), ..request }));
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

fn line_for(name: &str, arguments: &str) -> String {
    format!("/{name} {arguments}").trim_end().to_owned()
}

/// The prompt, and the command that Claude Code gets in its place if only it can do all that the file asks.
async fn expand(
    file: &CommandFile,
    arguments: &str,
    access: Access,
    session: &mut Session,
    ui: &mut dyn Frontend,
) -> Result<(String, Option<NativeCommand>)> {
    let document = file.document.as_ref().map_err(Error::clone)?;
    let setup = session.route().setup();
    let folder = file.path.parent().unwrap_or(&file.path).display().to_string();
    let variables = [
        ("CLAUDE_SKILL_DIR", folder.clone()),
        ("CLAUDE_PROJECT_DIR", setup.workspace().display().to_string()),
        ("CLAUDE_SESSION_ID", session.id().to_owned()),
    ];
    let filled = template::fill(file, document, arguments, &variables)?;
    let is_on_claude = setup.provider.plugin == Plugin::Claude;
    // Claude Code would put the arguments into a shell command unquoted, and count them from zero.
    let can_be_native = is_on_claude
        && file.is_claudes()
        && !filled.counts_from_one
        && filled.pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
    let fields = fields_for_claude(document);
    let mut native = None;
    if !fields.is_empty() && can_be_native && is_claudes_first(file, &setup) {
        let provider = setup.provider.name.clone();
        native = Some(NativeCommand {
            provider,
            line: line_for(&file.name, arguments),
            has_stand_in: true,
        });
    } else if !fields.is_empty() {
        let why = if is_on_claude {
            "Codexa fills this command in itself"
        } else {
            "only Claude Code has them"
        };
        let fields = fields.join(", ");
        ui.show(&Event::warning(format!(
            "/{} runs without its settings {fields}: {why}",
            file.name
        )))?;
    }

    let mut prompt = String::new();
    if file.source.has_skills() {
        prompt = format!("Follow this skill. Its files are in {folder}\n\n");
    }
    let mut mentioned = Vec::new();
    for piece in filled.pieces {
        prompt += &match piece {
            Piece::Text(text) => {
                mentioned.extend(guidance::mentioned_paths(&text));
                text
            }
            Piece::Shell(snippet) => session.run_snippet(snippet, access, ui).await?,
        };
    }
    let attaches_by_itself = is_on_claude || setup.provider.plugin == Plugin::Vibe;
    if file.is_claudes() && !attaches_by_itself && !mentioned.is_empty() {
        prompt += &attached(&mentioned, &setup.for_sending(), ui)?;
    }
    Ok((prompt, native))
}

fn fields_for_claude(document: &Document) -> Vec<&'static str> {
    CLAUDES_FIELDS.into_iter().filter(|key| document.has(key)).collect()
}

/// Of two files with one name, Claude Code can reach only the first.
fn is_claudes_first(file: &CommandFile, setup: &Setup) -> bool {
    let all = Catalog::load(setup).files;
    all.iter()
        .find(|one| one.is_claudes() && one.name == file.name)
        .is_some_and(|first| first.path == file.path)
}

/// The text of the files that a command names with `@`.
fn attached(mentioned: &[String], setup: &Setup, ui: &mut dyn Frontend) -> Result<String> {
    let config = &setup.config;
    let mut seen = HashSet::new();
    let mut parts = String::new();
    for name in mentioned {
        let Ok(real) = config.paths.expand(name, &config.workspace).canonicalize() else {
            continue;
        };
        if !real.is_file() || attachments::is_image_name(name) || !seen.insert(real.clone()) {
            continue;
        }
        match read_attachment(&real, seen.len(), setup) {
            Ok(text) => parts += &format!("\n\n<file path={name:?}>\n{}\n</file>", text.trim_end()),
            Err(why) => ui.show(&Event::warning(format!("@{name} is not attached: {why}")))?,
        }
    }
    Ok(parts)
}

fn read_attachment(
    real: &Path,
    number: usize,
    setup: &Setup,
) -> std::result::Result<String, String> {
    if number > MAX_ATTACHED_FILES {
        return Err(format!("the limit is {}", text::count(MAX_ATTACHED_FILES, "file")));
    }
    if setup.denies_reading(real) {
        return Err("a rule denies reading it".to_owned());
    }
    if !setup.policy.covers(setup.workspace(), real) && !setup.config.is_in_project(real) {
        return Err("it is outside the project".to_owned());
    }
    let text = files::read_text_up_to(real, MAX_ATTACHED_FILE).map_err(|error| error.message)?;
    Ok(text.unwrap_or_default())
}
