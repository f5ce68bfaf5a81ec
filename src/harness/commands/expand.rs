//! Turns a command's file and arguments into a request.

use super::attach::Attachments;
use crate::agent::Setup;
use crate::config::Plugin;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::guidance::Document;
use crate::guidance::commands::CommandFile;
use crate::guidance::template::{self, Filled, Piece};
use crate::session::{Access, Frontend, NativeCommand, Request, Session, TypedCommand};

/// The header's fields that only Claude Code can honour.
const CLAUDES_FIELDS: [&str; 7] =
    ["allowed-tools", "disallowed-tools", "model", "effort", "context", "agent", "hooks"];

pub struct Call<'a> {
    pub file: &'a CommandFile,
    /// The whole input.
    pub typed: &'a str,
    pub arguments: &'a str,
    /// Whether the file's name leads to it in Claude Code, where another file can hide it.
    pub is_known_to_claude: bool,
}

pub fn line_for(name: &str, arguments: &str) -> String {
    format!("/{name} {arguments}").trim_end().to_owned()
}

pub async fn request(
    call: Call<'_>,
    access: Access,
    session: &mut Session,
    ui: &mut dyn Frontend,
) -> Result<Request> {
    let file = call.file;
    let document = file.document.as_ref().map_err(Error::clone)?;
    let setup = session.route().setup().for_sending();
    let folder = file.path.parent().unwrap_or(&file.path).display().to_string();
    let variables = [
        ("CLAUDE_SKILL_DIR", folder.clone()),
        ("CLAUDE_PROJECT_DIR", setup.workspace().display().to_string()),
        ("CLAUDE_SESSION_ID", session.id().to_owned()),
    ];
    let filled = template::fill(file, document, call.arguments, &variables)?;
    let native = native_command(&call, document, &filled, &setup, ui)?;

    let mut prompt = String::new();
    if file.source.has_skills() {
        prompt = format!("Follow this skill. Its files are in {folder}\n\n");
    }
    let mut attachments = Attachments::new(&setup, file);
    for piece in filled.pieces {
        prompt += &match piece {
            Piece::Text(text) => attachments.take_from(&text),
            // What a command prints attaches nothing.
            Piece::Shell(snippet) => {
                setup.without_attachments(&session.run_snippet(snippet, access, ui).await?)
            }
        };
    }
    // Claude Code attaches the files of a command that it runs.
    for warning in attachments.warnings.iter().filter(|_| native.is_none()) {
        ui.show(&Event::warning(warning))?;
    }
    Ok(Request {
        images: attachments.images(call.arguments)?,
        command: Some(TypedCommand { typed: call.typed.to_owned(), native }),
        ..Request::new(prompt + &attachments.text)
    })
}

/// The command that Claude Code gets in place of the prompt, if only it can do all that the file asks.
/// Otherwise a warning names what is lost.
fn native_command(
    call: &Call,
    document: &Document,
    filled: &Filled,
    setup: &Setup,
    ui: &mut dyn Frontend,
) -> Result<Option<NativeCommand>> {
    let fields: Vec<&str> = CLAUDES_FIELDS.into_iter().filter(|key| document.has(key)).collect();
    if fields.is_empty() {
        return Ok(None);
    }
    let name = &call.file.name;
    let is_on_claude = setup.provider.plugin == Plugin::Claude;
    // Claude Code would put the arguments into a shell command unquoted, and count them from zero.
    let is_safe = !template::may_have_snippets(&document.body) && !filled.counts_from_one;
    if is_on_claude && call.is_known_to_claude && is_safe {
        let provider = setup.provider.name.clone();
        return Ok(Some(NativeCommand {
            provider,
            line: line_for(name, call.arguments),
            has_stand_in: true,
        }));
    }
    let why = if is_on_claude {
        "Codexa fills this command in itself"
    } else {
        "only Claude Code has them"
    };
    ui.show(&Event::warning(format!(
        "/{name} runs without its settings {}: {why}",
        fields.join(", ")
    )))?;
    Ok(None)
}
