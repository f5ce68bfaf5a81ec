//! The mode, and the settings that refine it. They last for the session.

use super::{Command, Typed, misuse, split};
use crate::config::keys::{self, Key};
use crate::error::{Code, Error, Result};
use crate::policy::Mode;
use crate::repl::Shell;
use crate::term::style::Role;

const SET_BY: &str = "the shell";
const ROOTS: &str = "writable-roots";

struct Setting {
    name: &'static str,
    key: &'static Key,
    values: &'static [&'static str],
}

/// `/permissions` has the first four, and `/runtime` all.
const SETTINGS: [Setting; 6] = [
    Setting {
        name: "approval-policy",
        key: keys::APPROVAL,
        values: &["inherit", "untrusted", "on-request", "never"],
    },
    Setting {
        name: "sandbox",
        key: keys::SANDBOX,
        values: &["inherit", "read-only", "workspace-write", "danger-full-access"],
    },
    Setting { name: "network", key: keys::NETWORK, values: &["inherit", "on", "off"] },
    Setting { name: ROOTS, key: keys::WRITABLE_ROOTS, values: &["list", "add", "remove", "clear"] },
    Setting { name: "service-tier", key: keys::SERVICE_TIER, values: &["inherit", "flex", "fast"] },
    Setting {
        name: "personality",
        key: keys::PERSONALITY,
        values: &["inherit", "none", "friendly", "pragmatic"],
    },
];

pub const COMMANDS: &[Command] = &[
    Command {
        name: "mode",
        aliases: &[],
        arguments: "[suggest | auto-edit | full-auto | plan]",
        about: "Choose what the agent may do unasked",
        complete: |typed| typed.first(&["suggest", "auto-edit", "full-auto", "plan"]),
        run: |shell, name| Box::pin(async move { mode(shell, name) }),
    },
    Command {
        name: "permissions",
        aliases: &[],
        arguments: "[status | approval-policy | sandbox | network | writable-roots] [VALUE]",
        about: "Show or set the limits, and see what enforces them",
        complete: |typed| complete(typed, &SETTINGS[..4]),
        run: |shell, arguments| Box::pin(permissions(shell, arguments)),
    },
    Command {
        name: "runtime",
        aliases: &[],
        arguments: "[service-tier | personality | ...] [VALUE]",
        about: "The same, with Codex's service tier and the tone of answers",
        complete: |typed| complete(typed, &SETTINGS),
        run: |shell, arguments| {
            Box::pin(async move { change(shell, "runtime", &SETTINGS, arguments) })
        },
    },
];

fn complete(typed: &Typed, settings: &[Setting]) -> Vec<String> {
    let words: Vec<&str> = match typed.before {
        [] => settings.iter().map(|setting| setting.name).chain(["status"]).collect(),
        [name] => settings
            .iter()
            .filter(|setting| setting.name == *name)
            .flat_map(|setting| setting.values)
            .copied()
            .collect(),
        _ => return typed.paths(),
    };
    words.into_iter().map(str::to_owned).collect()
}

/// Where Shift-Tab leads.
pub fn next_mode(shell: &Shell) -> &'static str {
    match shell.session.config().mode() {
        _ if shell.plan_review => "suggest",
        Mode::Suggest => "auto-edit",
        Mode::AutoEdit => "full-auto",
        Mode::FullAuto => "plan",
    }
}

fn mode(shell: &mut Shell, name: &str) -> Result<()> {
    if !name.is_empty() {
        shell
            .session
            .config_mut()
            .set(keys::MODE, name, SET_BY)
            .map_err(|_| misuse("mode", name))?;
        shell.plan_review = name.eq_ignore_ascii_case("plan");
    }
    let others = if name.is_empty() { "\nmodes: suggest, auto-edit, full-auto, plan" } else { "" };
    shell.console.print(&(mode_line(shell) + others))?;
    shell.session.remember_limits()?;
    shell.session.sandbox_warning().into_iter().for_each(|warning| shell.console.warn(warning));
    // The mode stands even when it is refused: turns then fail, and none runs under looser limits.
    shell.session.setup().check()
}

fn mode_line(shell: &Shell) -> String {
    let policy = shell.session.setup().policy;
    let meaning = match policy.mode {
        _ if policy.yolo => "--yolo has lifted every limit",
        Mode::Suggest => "nothing is written",
        Mode::AutoEdit => "edits run unasked; a command asks unless a sandbox confines it",
        Mode::FullAuto => {
            "edits and commands run unasked; leaving the sandbox or the workspace asks"
        }
    };
    format!(
        "mode: {}{} ({meaning})",
        policy.mode,
        if shell.plan_review { ", with plan review" } else { "" }
    )
}

/// The value in force, which `suggest` or `--yolo` can make differ from the one that is set.
fn describe(shell: &Shell, setting: &Setting) -> String {
    let (setup, config) = (shell.session.setup(), shell.session.config());
    let policy = &setup.policy;
    let unconfined = !(setup.driver().has_sandbox)() && policy.may_write();
    let value = match setting.name {
        "approval-policy" => policy.approval.to_string(),
        "sandbox" | "network" if unconfined => {
            format!("nothing limits {}'s commands", setup.provider.name)
        }
        "sandbox" => policy.sandbox.to_string(),
        "network" => if policy.network { "on" } else { "off" }.to_owned(),
        ROOTS if policy.writable_roots.is_empty() => "none".to_owned(),
        ROOTS => policy
            .writable_roots
            .iter()
            .map(|root| root.display().to_string())
            .collect::<Vec<_>>()
            .join(", "),
        _ => config.text(setting.key).unwrap_or("the agent's default").to_owned(),
    };
    let source = config.winner(setting.key).map(|entry| format!(" (from {})", entry.source.label));
    format!("{}: {value}{}", setting.name, source.unwrap_or_default())
}

fn summary(shell: &Shell, settings: &[Setting]) -> String {
    let setup = shell.session.setup();
    let enforced = setup.check().map_or_else(
        |refusal| refusal.to_string(),
        |()| (setup.driver().enforcement)(&setup.policy).to_owned(),
    );
    let lines = settings.iter().map(|setting| describe(shell, setting));
    std::iter::once(mode_line(shell))
        .chain(lines)
        .chain([format!("enforced by: {enforced}")])
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn status(shell: &Shell) -> String {
    summary(shell, &SETTINGS)
}

async fn permissions(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    change(shell, "permissions", &SETTINGS[..4], arguments)?;
    if !arguments.is_empty() || !shell.console.is_interactive() {
        return Ok(());
    }
    let options: Vec<_> = SETTINGS[..3]
        .iter()
        .map(|setting| {
            (setting.name.to_owned(), shell.console.paint(Role::Muted, &setting.values.join(", ")))
        })
        .collect();
    let Some(setting) =
        shell.console.pick("change", &options).await?.map(|picked| &SETTINGS[picked])
    else {
        return Ok(());
    };
    let Some(value) = shell.console.pick_word(setting.name, setting.values).await? else {
        return Ok(());
    };
    change(shell, "permissions", &SETTINGS, &format!("{} {value}", setting.name))
}

fn change(shell: &mut Shell, command: &str, settings: &[Setting], arguments: &str) -> Result<()> {
    let (name, value) = split(arguments);
    if ["", "status"].contains(&name) {
        return shell.console.print(&summary(shell, settings));
    }
    let setting = settings
        .iter()
        .find(|setting| setting.name.eq_ignore_ascii_case(name))
        .ok_or_else(|| misuse(command, name))?;
    let (word, path) = split(value);
    let word = word.to_lowercase();
    let takes_path = ["add", "remove"].contains(&word.as_str());
    if !(["", "status"].contains(&word.as_str()) || setting.values.contains(&word.as_str()))
        || takes_path == path.is_empty()
    {
        let allowed = setting.values.join(", ").replace("add, remove", "add PATH, remove PATH");
        return Err(Error::usage(Code::Usage, format!("{} cannot be {value:?}", setting.name))
            .hint(format!("allowed: {allowed}")));
    }
    let config = shell.session.config_mut();
    match word.as_str() {
        "" | "status" | "list" => {}
        "inherit" => config.unset(setting.key),
        "on" | "off" => config.set(setting.key, word == "on", SET_BY)?,
        "clear" => config.set(setting.key, Vec::<String>::new(), SET_BY)?,
        "add" | "remove" => {
            let (mut roots, folder) =
                (config.list(setting.key), super::path_argument(config, path));
            let resolved = crate::paths::existing_folder(&folder, "writable-roots");
            let before = roots.len();
            roots.retain(|root| {
                folder.as_os_str() != root.as_str()
                    && !resolved
                        .as_ref()
                        .is_ok_and(|resolved| resolved.as_os_str() == root.as_str())
            });
            if word == "add" {
                roots.push(resolved?.to_string_lossy().into_owned());
            } else if roots.len() == before {
                return Err(Error::usage(Code::Usage, format!("{path} is not a writable root"))
                    .hint(format!("/{command} {ROOTS} lists them")));
            }
            config.set(setting.key, roots, SET_BY)?;
        }
        word => config.set(setting.key, word, SET_BY)?,
    }
    shell.console.print(&describe(shell, setting))?;
    shell.session.remember_limits()?;
    if shell.session.config().mode() == Mode::Suggest
        && SETTINGS[..4].iter().any(|limit| limit.name == setting.name)
    {
        shell.console.note("the mode is suggest, which only /mode lifts");
    }
    shell.session.setup().check()
}
