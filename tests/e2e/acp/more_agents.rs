//! One conversation through every real agent.

use crate::support::World;
use crate::support::more_agents::Agent;

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn the_last_agent_still_knows_the_first_answer() {
    let agents = [Agent::OpenCode2, Agent::Gemini, Agent::Qwen, Agent::Copilot, Agent::Kimi];
    let world = agents.into_iter().fold(World::with_agents(), World::with);
    let mut shell = world.codexa(&["--provider", "codex"]).term("dumb").pty();
    shell.ask("@@ hex 7a65627261");
    let providers = ["claude", "vibe", "local"].into_iter().chain(agents.map(Agent::provider));
    for (rank, provider) in providers.enumerate() {
        shell.ask(&format!("/provider {provider}"));
        let answer = shell.ask(&format!("@@{} count z[e]bra", rank + 1));
        assert!(answer.contains("count=1") && answer.contains(&format!("({provider}")), "{answer}");
    }
    assert!(!shell.raw().contains(&0x1b));
}
