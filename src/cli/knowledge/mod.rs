//! Memory, skills, gates and set-up inside an agent.

mod check;
mod inside;
mod memory;
mod skill;

pub use self::inside::explain_sandbox;
use super::Context;
use crate::error::Result;
use crate::harness::integration::hook;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep notes about this folder, which go to the agent when a prompt bears on them
    Memory(memory::MemoryArgs),
    /// Turn a complete run into a skill, which a replay must prove
    Skill(skill::SkillArgs),
    /// Judge the changes, the package or a stored session: pass, fail or unknown
    Check(check::CheckArgs),
    /// Record what a subagent concluded; it never counts as verification
    Claim(inside::ClaimArgs),
    /// Teach Codex or Claude Code to call Codexa from its own chat
    Setup(inside::SetupArgs),
    #[command(name = hook::SUBCOMMAND, hide = true)]
    Hook(inside::HookArgs),
}

impl Command {
    /// Returns the exit code.
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        match self {
            Self::Memory(args) => args.run(cx).await.map(|()| 0),
            Self::Skill(args) => args.run(cx).await,
            Self::Check(args) => args.run(cx).await,
            Self::Claim(args) => args.run(cx).await.map(|()| 0),
            Self::Setup(args) => args.run(cx).map(|()| 0),
            Self::Hook(args) => args.run(cx).await,
        }
    }
}

/// The words as one text, or stdin if they are `-`.
async fn text_of(words: &[String], cx: &mut Context) -> Result<String> {
    if words == ["-"] { cx.console.read_stdin().await } else { Ok(words.join(" ")) }
}
