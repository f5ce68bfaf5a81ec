//! `/plan`.

use super::{DuringTurn, SlashCommand, misuse, split};
use crate::error::{Code, Error, Outcome, Result};
use crate::harness::plan::Draft;
use crate::repl::Shell;
use crate::repl::parse::is_farewell;
use crate::session::Request;
use crate::term::style::Role;
use crate::term::{Console, Picked, not_listed};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "plan",
    aliases: &[],
    arguments: "[TASK | on | off | status | show | implement | revise FEEDBACK | edit | cancel]",
    about: "Plan a task first, toggle plan review, or decide on a plan",
    complete: |typed| {
        typed.first(&["on", "off", "status", "show", "implement", "revise", "edit", "cancel"])
    },
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(plan(shell, arguments)),
};

#[derive(Clone, Copy)]
enum PlanCommand {
    Implement,
    Revise,
    Edit,
    Show,
    SwitchProvider,
    Cancel,
}

const CHOICES: [(&str, PlanCommand, &str); 5] = [
    ("implement", PlanCommand::Implement, "build it as it stands"),
    ("revise", PlanCommand::Revise, "plan again, with your feedback"),
    ("edit", PlanCommand::Edit, "change it in your editor"),
    ("provider", PlanCommand::SwitchProvider, "let another provider revise or build it"),
    ("cancel", PlanCommand::Cancel, "drop it"),
];
const MENU: &str = "plan (number, name or feedback; Enter for none)> ";
const WAITING: &str = "The plan is waiting: /plan implement, /plan revise FEEDBACK, \
                       /plan edit, /plan show or /plan cancel.";

async fn plan(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let (word, rest) = split(arguments);
    shell.plan_review = match (word.to_lowercase().as_str(), rest) {
        ("", _) => !shell.plan_review,
        ("on", "") => true,
        ("off", "") => false,
        ("status", "") => shell.plan_review,
        ("show", "") => return act_then_decide(shell, PlanCommand::Show, "").await,
        ("implement", "") => return act_then_decide(shell, PlanCommand::Implement, "").await,
        ("edit", "") => return act_then_decide(shell, PlanCommand::Edit, "").await,
        ("cancel", "") => return act_then_decide(shell, PlanCommand::Cancel, "").await,
        ("revise", feedback) => return act_then_decide(shell, PlanCommand::Revise, feedback).await,
        // One word is more likely a slip than a task.
        _ if !is_sentence(arguments) || (shell.plan.is_some() && is_decision(arguments)) => {
            return Err(misuse("plan", arguments));
        }
        _ => {
            let request = shell.with_images(arguments)?;
            return plan_prompt(shell, request).await;
        }
    };
    shell.console.out.print(if shell.plan_review {
        "Plan review is on: each prompt gets a read-only plan for you to approve."
    } else {
        "Plan review is off."
    })?;
    if shell.plan.is_some() { shell.console.out.print(WAITING) } else { Ok(()) }
}

/// Some languages put no spaces between words.
fn is_sentence(typed: &str) -> bool {
    typed.contains(char::is_whitespace) || !typed.is_ascii()
}

/// As `implement it now` is, which must not be taken for a task or for feedback.
fn is_decision(typed: &str) -> bool {
    ["implement", "cancel"].contains(&split(typed).0.to_lowercase().as_str())
}

/// Takes up the plan that the session has waiting, if any.
pub fn recall_plan(shell: &mut Shell) -> Result<()> {
    shell.load_plan();
    let Some(draft) = &mut shell.plan else { return Ok(()) };
    // If the file was emptied, the log's text is shown.
    let _ = draft.reread();
    if !shell.has_caught_up {
        shell.console.out.print_markdown(draft.text())?;
    }
    shell.console.out.print(WAITING)
}

async fn act_then_decide(shell: &mut Shell<'_>, action: PlanCommand, feedback: &str) -> Result<()> {
    let still_open = act(shell, action, feedback).await?;
    if still_open { decide(shell).await } else { Ok(()) }
}

/// Handles each prompt while plan review is on.
pub async fn plan_prompt(shell: &mut Shell<'_>, request: Request) -> Result<()> {
    let mut draft = None;
    shell
        .work(async |work, ui| {
            draft = Some(Draft::new(work, request, ui).await?);
            Ok(Outcome::Complete)
        })
        .await;
    if adopt(shell, draft)? { decide(shell).await } else { Ok(()) }
}

/// Returns whether there is a new plan. A turn that gave none leaves the old one waiting.
fn adopt(shell: &mut Shell, draft: Option<Draft>) -> Result<bool> {
    let Some(draft) = draft else { return Ok(false) };
    let proposal = shell.plan.insert(draft).proposal();
    shell.session.note_plan(Some(proposal))?;
    Ok(true)
}

/// Offers the choices until the plan is built, dropped or left waiting.
async fn decide(shell: &mut Shell<'_>) -> Result<()> {
    while shell.console.is_interactive() {
        let options = CHOICES
            .map(|(name, _, about)| (name.to_owned(), shell.console.out.paint(Role::Muted, about)));
        let ask = async |console: &mut Console| console.pick_or_say(MENU, &options).await;
        let still_open = match shell.console.ignoring_type_ahead(ask).await {
            Ok(None) => break,
            Ok(Some(Picked::Option(at))) => act(shell, CHOICES[at].1, "").await,
            Ok(Some(Picked::Other(typed))) if typed.starts_with('!') || is_farewell(&typed) => {
                shell.console.queue_first(typed);
                break;
            }
            Ok(Some(Picked::Other(typed))) if is_sentence(&typed) && !is_decision(&typed) => {
                act(shell, PlanCommand::Revise, &typed).await
            }
            Ok(Some(Picked::Other(typed))) => Err(not_listed(&typed, options.len())),
            Err(error) => Err(error),
        };
        match still_open {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) if error.code == Code::BadChoice => shell.console.error(&error),
            Err(error) => return Err(error),
        }
    }
    shell.console.out.print(WAITING)
}

/// Returns whether the choices should be offered again.
async fn act(shell: &mut Shell<'_>, action: PlanCommand, feedback: &str) -> Result<bool> {
    let draft = shell.plan.as_mut().ok_or_else(|| {
        Error::usage(Code::NoPlan, "there is no plan waiting").hint("type `/plan on`, then a task")
    })?;
    match action {
        PlanCommand::Implement => {
            if draft.reread()? {
                shell.console.out.note("your edits to the plan's file are included");
            }
            let request = draft.implementation();
            implement(shell, request).await?;
            return Ok(false);
        }
        PlanCommand::Revise => {
            let feedback = match feedback {
                "" if !shell.console.is_interactive() => {
                    return Err(Error::usage(Code::Usage, "/plan revise needs your feedback")
                        .hint("usage: /plan revise FEEDBACK"));
                }
                "" => {
                    shell
                        .console
                        .ignoring_type_ahead(async |ask| ask.read_line("feedback> ").await)
                        .await
                }
                given => Some(given.to_owned()),
            };
            let Some(feedback) = feedback else { return Ok(true) };
            draft.reread()?;
            let earlier = draft.clone();
            let mut revised = None;
            shell
                .work(async |work, ui| {
                    revised = Some(earlier.revise(work, &feedback, ui).await?);
                    Ok(Outcome::Complete)
                })
                .await;
            return adopt(shell, revised);
        }
        PlanCommand::Edit => {
            // If the file was emptied, open the editor anyway so that the user can fix it.
            let _ = draft.reread();
            let edited = shell.console.edit(&format!("{}\n", draft.text())).await?;
            let shown =
                if draft.rewrite(&edited)? { draft.text() } else { "The plan is unchanged." };
            shell.console.out.print_markdown(shown)?;
        }
        PlanCommand::Show => {
            draft.reread()?;
            shell.console.out.print_markdown(draft.text())?;
        }
        PlanCommand::Cancel => {
            let file = shell.plan.take().and_then(|draft| draft.file);
            shell.session.note_plan(None)?;
            let kept = file.map(|file| format!(" Its text stays in {}.", file.display()));
            shell
                .console
                .out
                .print(&format!("The plan is dropped.{}", kept.unwrap_or_default()))?;
            return Ok(false);
        }
        PlanCommand::SwitchProvider => (super::provider::COMMAND.run)(shell, "").await?,
    }
    Ok(true)
}

/// If the turn fails, the plan is kept for another try or another provider.
async fn implement(shell: &mut Shell<'_>, request: Request) -> Result<()> {
    if !shell.session.route().setup().policy.may_write() {
        return Err(Error::usage(Code::ReadOnly, "nothing can be built in suggest mode").hint(
            "the plan is kept: change /mode or the read-only sandbox, then `/plan implement`",
        ));
    }
    if shell.send(request).await.error.is_some() {
        return shell.console.out.print(WAITING);
    }
    shell.plan = None;
    shell.session.note_plan(None)
}
