//! `/permissions`.

use std::path::Path;

use super::mode::mode_line;
use super::{DuringTurn, SlashCommand, Typed, misuse, path_argument, split};
use crate::config::keys::Key;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::paths;
use crate::policy::{ApprovalPolicy, Mode, Sandbox};
use crate::process::sandbox::Blocked;
use crate::repl::SET_BY;
use crate::repl::Shell;
use crate::session::frontend::confirm;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "permissions",
    aliases: &["approvals"],
    arguments: "[status | approval-policy | sandbox | network | writable-roots] [VALUE]",
    about: "Show or set the agent's permissions, and see what enforces them",
    complete: |typed| complete(typed, &SETTINGS[..4]),
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(permissions(shell, arguments)),
};

pub(super) const ROOTS: &str = "writable-roots";

pub(super) struct Setting {
    name: &'static str,
    key: &'static Key,
    values: &'static [&'static str],
}

/// `/permissions` has the first four, and `/runtime` all.
pub(super) const SETTINGS: [Setting; 6] = [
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

pub(super) fn complete(typed: &Typed, settings: &[Setting]) -> Vec<String> {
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

/// Shows the effective value. Under `suggest` or `--yolo`, it can differ from the one that is set.
fn describe(shell: &Shell, setting: &Setting) -> String {
    let setup = shell.session.route().setup();
    let config = shell.session.config();
    let policy = &setup.policy;
    let unconfined = setup.protection().is_unconfined() && !policy.is_lifted();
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
    // A value in Codex's files that does not apply to this provider is not where the one shown comes from.
    let is_codexs_alone =
        setting.name == "network" && policy.network != config.switch(keys::NETWORK);
    let source = config
        .winner(setting.key)
        .filter(|_| !is_codexs_alone)
        .map(|entry| format!(" (from {})", entry.source.label));
    format!("{}: {value}{}", setting.name, source.unwrap_or_default())
}

fn summary(shell: &Shell, settings: &[Setting]) -> String {
    let setup = shell.session.route().setup();
    let enforced = match setup.check() {
        Ok(()) => setup.protection().enforcement().join("\n  "),
        Err(refusal) => refusal.to_string(),
    };
    let denied = &setup.policy.deny_read;
    let denied = if denied.is_empty() { "none".to_owned() } else { denied.join(", ") };
    let lines = settings.iter().map(|setting| describe(shell, setting));
    std::iter::once(mode_line(shell))
        .chain(lines)
        .chain([format!("deny-read: {denied}"), format!("enforced by: {enforced}")])
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn status(shell: &Shell) -> String {
    summary(shell, &SETTINGS)
}

async fn permissions(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    change(shell, "permissions", &SETTINGS[..4], arguments).await?;
    if !arguments.is_empty() || !shell.console.is_interactive() {
        return Ok(());
    }
    let options: Vec<_> = SETTINGS[..3]
        .iter()
        .map(|setting| {
            (
                setting.name.to_owned(),
                shell.console.out.paint(Role::Muted, &setting.values.join(", ")),
            )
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
    change(shell, "permissions", &SETTINGS, &format!("{} {value}", setting.name)).await
}

pub(super) async fn change(
    shell: &mut Shell<'_>,
    command: &str,
    settings: &[Setting],
    arguments: &str,
) -> Result<()> {
    shell.session.survey(shell.console).await?;
    let (name, value) = split(arguments);
    if ["", "status"].contains(&name) {
        return shell.console.out.print(&summary(shell, settings));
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
    if !["", "status", "list"].contains(&word.as_str()) {
        shell.change_config(|config| match word.as_str() {
            "inherit" => {
                config.unset(setting.key);
                Ok(())
            }
            "on" | "off" => config.set(setting.key, word == "on", SET_BY),
            "clear" => config.set(setting.key, Vec::<String>::new(), SET_BY),
            "add" => add_root(config, path),
            "remove" => remove_root(config, command, path),
            word => config.set(setting.key, word, SET_BY),
        })?;
    }
    shell.console.out.print(&describe(shell, setting))?;
    if shell.session.config().mode() == Mode::Suggest
        && SETTINGS[..4].iter().any(|limit| limit.name == setting.name)
    {
        shell
            .console
            .out
            .note("the mode is suggest, so nothing is written until you change it with /mode");
    }
    shell.session.route().setup().check()
}

/// Offers to lift the limit that stopped a command, where the command itself could not be run again.
pub async fn offer_to_allow(shell: &mut Shell<'_>, blocked: &Blocked) -> Result<()> {
    let policy = shell.session.route().setup().policy;
    if policy.sandbox != Sandbox::WorkspaceWrite || policy.approval == ApprovalPolicy::Never {
        return Ok(());
    }
    let (question, setting) = match (blocked, blocked.root_needed()) {
        (Blocked::Network, _) => ("use the network".to_owned(), "network on".to_owned()),
        (_, Some(root)) => {
            (format!("write in {}", root.display()), format!("{ROOTS} add {}", root.display()))
        }
        _ => return Ok(()),
    };
    let question = format!("The sandbox can let commands {question} for the rest of this session.");
    if confirm(shell.console, &question).await? != Some(true) {
        return Ok(());
    }
    change(shell, "permissions", &SETTINGS, &setting).await?;
    shell.console.out.note("ask the agent to try again");
    Ok(())
}

/// The writable roots other than the folder that `typed` names.
fn roots_without(config: &Config, typed: &str) -> Vec<String> {
    let folder = path_argument(config, typed);
    let resolved = paths::existing_folder(&folder, ROOTS).ok();
    let mut roots = config.list(keys::WRITABLE_ROOTS);
    roots.retain(|root| Path::new(root) != folder && Some(Path::new(root)) != resolved.as_deref());
    roots
}

fn add_root(config: &mut Config, typed: &str) -> Result<()> {
    let folder = paths::existing_folder(&path_argument(config, typed), ROOTS)?;
    let mut roots = roots_without(config, typed);
    roots.push(folder.to_string_lossy().into_owned());
    config.set(keys::WRITABLE_ROOTS, roots, SET_BY)
}

fn remove_root(config: &mut Config, command: &str, typed: &str) -> Result<()> {
    let roots = roots_without(config, typed);
    if roots.len() == config.list(keys::WRITABLE_ROOTS).len() {
        return Err(Error::usage(Code::Usage, format!("{typed} is not a writable root"))
            .hint(format!("/{command} {ROOTS} lists them")));
    }
    config.set(keys::WRITABLE_ROOTS, roots, SET_BY)
}
