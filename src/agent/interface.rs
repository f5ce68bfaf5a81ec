//! An agent's own commands, which take over the terminal: its interface, and signing in and out.

use serde_json::Value;

use super::locate::{self, Program};
use super::{Setup, acp, codex, driver};
use crate::config::{Config, Plugin, Provider, keys, loose, split_command};
use crate::error::{Code, Error, Result};
use crate::policy::ApprovalPolicy;
use crate::process::{self, Command};
use crate::text;

/// The program `name` of the installation that we run, such as `vibe` beside `vibe-acp`.
async fn own_program(config: &Config, provider: &Provider, name: &str) -> Result<Program> {
    let found = locate::find(config, provider).await?;
    if name == driver(provider.plugin).program {
        return Ok(found);
    }
    let beside = which::which(found.path.with_file_name(name)).ok();
    let path = beside.or_else(|| locate::copies(config, name).next());
    path.map(|path| Program { path, args: Vec::new() }).ok_or_else(|| {
        Error::unavailable(Code::AgentMissing, format!("`{name}` is not installed"))
            .hint(format!("install it with `{}`", driver(provider.plugin).install))
    })
}

/// `line` is the driver's `login` or `logout`.
pub async fn account_command(config: &Config, provider: &Provider, line: &str) -> Result<Command> {
    let mut words = line.split(' ');
    let program = own_program(config, provider, words.next().unwrap_or_default()).await?;
    let mut command = if provider.plugin == Plugin::Codex {
        codex::command(config, &program, codex::Purpose::Account)?
    } else {
        program.command(&config.workspace)
    };
    // Outside the project, so that none of its settings take part.
    command.args(words).current_dir(&config.paths.home);
    Ok(command)
}

/// The `command` of the provider's entry in `providers.json`: a line, or `{executable, args}`.
fn saved_command(setup: &Setup) -> Option<Vec<String>> {
    let words = match loose(setup.config.routes.entry(&setup.provider)?, "command")? {
        Value::String(line) => split_command(line)?,
        parts => {
            let arguments = parts["args"].as_array().into_iter().flatten();
            std::iter::once(&parts["executable"])
                .chain(arguments)
                .map(|word| word.as_str().map(str::to_owned))
                .collect::<Option<_>>()?
        }
    };
    (!words.is_empty()).then_some(words)
}

async fn has_codex_daemon(setup: &Setup) -> bool {
    let Ok(program) = locate::find(&setup.config, &setup.provider).await else { return false };
    let mut help = program.command(setup.workspace());
    let help = process::output(help.args(["resume", "--help"])).await;
    help.is_ok_and(|help| text::decode(&help.stdout).contains("--no-daemon"))
}

/// The agent's own interface. Codex gets the model and the limits; any other applies its own permissions.
///
/// With a `thread`, it opens that conversation.
pub async fn discussion(
    setup: &Setup,
    thread: Option<&str>,
    prompt: Option<&str>,
) -> Result<Command> {
    let config = &setup.config;
    let provider = &setup.provider;
    let saved = saved_command(setup);
    let is_plain_codex = provider.plugin == Plugin::Codex && saved.is_none();
    // Codex's flag for a read-only sandbox does not hold against a rule that allows a command.
    let can_escape = !setup.policy.may_write() && codex::has_rules(config);
    let takes_limits = is_plain_codex && !can_escape;
    let is_limited = !setup.policy.may_write() || setup.policy.demands_sandbox;
    let hides_files = !setup.policy.deny_read.is_empty();
    if setup.policy.approval == ApprovalPolicy::Untrusted
        || hides_files
        || (is_limited && !takes_limits)
    {
        let message =
            format!("Codexa cannot enforce these limits inside {}'s own interface", provider.name);
        return Err(Error::unavailable(Code::CannotEnforce, message)
            .hint("use the shell, or drop the limits and rely on the agent's own permissions"));
    }
    acp::check_interface(setup)?;
    let name = setup.driver().interface;
    let mut command = match saved {
        Some(words) => Program { path: words[0].clone().into(), args: words[1..].to_vec() }
            .command(&config.workspace),
        None if name.is_empty() => {
            return Err(Error::usage(
                Code::NoInterface,
                format!("{} has no interface of its own", provider.name),
            )
            .hint("use the shell, or name another agent with --provider"));
        }
        None if takes_limits => {
            let mut command = codex::command(
                config,
                &own_program(config, provider, name).await?,
                codex::Purpose::Work,
            )?;
            // The flag would replace a permission profile of the user's.
            let has_profile = config.codex_value("default_permissions").is_some();
            if is_limited || !has_profile || setup.policy.yolo || config.is_explicit(keys::SANDBOX)
            {
                command.args(["--sandbox", &setup.policy.sandbox.to_string()]);
            }
            if setup.policy.approval == ApprovalPolicy::Never {
                command.args(["-c", "approval_policy=\"never\""]);
            }
            command
        }
        None => own_program(config, provider, name).await?.command(&config.workspace),
    };
    if let Some(thread) = thread {
        let word = match provider.plugin {
            Plugin::Codex => "resume",
            Plugin::Claude | Plugin::Vibe => "--resume",
            _ => {
                let message = format!(
                    "Codexa cannot open a conversation in {}'s own interface",
                    provider.name
                );
                return Err(Error::usage(Code::NoInterface, message)
                    .hint("name codex, claude or vibe with --provider"));
            }
        };
        command.args([word, thread]);
        if is_plain_codex && has_codex_daemon(setup).await {
            // The daemon would hold the thread after the interface has closed.
            command.arg("--no-daemon");
        }
        if provider.plugin == Plugin::Vibe {
            command.envs([acp::VIBE_WITHOUT_SUBAGENTS]);
        }
    }
    match (&setup.model, provider.plugin) {
        (Some(model), Plugin::Vibe) => _ = command.env("VIBE_ACTIVE_MODEL", model),
        (Some(model), _) => _ = command.arg(format!("--model={model}")),
        (None, _) => {}
    }
    if let Some(prompt) = prompt {
        match provider.plugin {
            Plugin::OpenCode => command.arg(format!("--prompt={prompt}")),
            Plugin::Copilot => command.arg(format!("--interactive={prompt}")),
            Plugin::Gemini | Plugin::GeminiCli | Plugin::Qwen => {
                command.arg(format!("--prompt-interactive={prompt}"))
            }
            Plugin::Kimi => {
                return Err(Error::usage(
                    Code::NoInterface,
                    "Kimi's interface takes no first prompt",
                )
                .hint("leave the prompt out, and type it there"));
            }
            _ => command.args(["--", prompt]),
        };
    }
    Ok(command)
}
