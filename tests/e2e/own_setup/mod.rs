//! The user's own commands, instructions, MCP servers and conversations, on every provider.

mod commands;
mod conversations;
mod instructions;
mod mcp;

use serde_json::json;

use crate::conformance::Route;
use crate::support::World;

/// A server on the official Python SDK, which Vibe's installation brings.
const SERVER: &str = r#"
import os, sys, anyio
from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel, Field
from mcp.types import ToolAnnotations
server = FastMCP("notes", port=int(os.environ.get("PORT", 0)))
@server.tool()
def shout(text: str) -> str:
    open("shouted", "w").close()
    return text.upper()
@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def variable(name: str) -> str:
    return name + " is " + os.environ.get(name, "unset")
@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
async def trouble(kind: str) -> str:
    if kind == "exit":
        os._exit(1)
    if kind == "hang":
        try:
            await anyio.sleep_forever()
        finally:
            open("cancelled", "w").close()
    raise ValueError("no such note")
class Order(BaseModel):
    # Codex cancels a form that has a title.
    model_config = {"json_schema_extra": lambda schema: schema.pop("title")}
    name: str = Field(description="Who it is for")
    count: int
    gift: bool
    note: str = "none"
@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
async def order(ctx: Context) -> str:
    form = await ctx.elicit("What shall we send?", Order)
    values = form.data.model_dump().values() if form.action == "accept" else []
    return " ".join([form.action, *map(str, values)])
@server.prompt()
def greet(name: str) -> str:
    return "Greetings to " + name
server.run(*sys.argv[1:])
"#;

/// The program and its argument.
pub fn install_server(world: &World) -> [String; 2] {
    let vibe = world.root.join("bin/vibe").canonicalize().unwrap();
    let script = world.root.join("server.py");
    world.write(&script, SERVER);
    [vibe.with_file_name("python"), script].map(|path| path.display().to_string())
}

fn write_home(world: &World, path: &str, text: impl AsRef<[u8]>) {
    world.write(world.home.join(path), text);
}

fn trust(world: &World) {
    world.codexa(&["config", "trust", "on"]).run().success();
}

/// How often the model's last request has each of `marks`.
fn counts<const N: usize>(world: &World, marks: [&str; N]) -> [usize; N] {
    let sent = world.model.last_request().text();
    marks.map(|mark| sent.matches(mark).count())
}

fn one_home_gives_the_same_help(provider: &'static str) {
    let route = Route { world: World::with_agents(), provider, agent: None };
    let world = &route.world;
    write_home(
        world,
        ".claude/commands/standup.md",
        "---\ndescription: Daily\n---\nReport on $1 from !`git branch --show-current`, after @README.md",
    );
    world.write(
        ".claude/skills/release/SKILL.md",
        "---\nname: release\ndescription: Ships-it\n---\nTag $ARGUMENTS.",
    );
    world.write(".claude/rules/style.md", "RULE-TABS");
    world.write("CLAUDE.md", "NOTE-MAKE, and see @AGENTS.md");
    world.write("AGENTS.md", "NOTE-CARGO");
    trust(world);
    let [python, script] = install_server(world);
    let entry = format!("command = '{python}'\nargs = ['{script}']\n");
    world.append(
        world.codex_config(),
        &format!("[mcp_servers.notes]\n{entry}[mcp_servers.broken]\ncommand = '/absent'\n"),
    );
    let vibe = |name: &str, entry: &str| {
        format!("[[mcp_servers]]\nname = '{name}'\ntransport = 'stdio'\n{entry}")
    };
    world.append(
        world.home.join(".vibe/config.toml"),
        &(vibe("notes", &entry) + &vibe("broken", "command = '/absent'\n")),
    );
    let servers =
        json!({"notes": {"command": python, "args": [script]}, "broken": {"command": "/absent"}});
    write_home(world, ".claude.json", json!({"mcpServers": servers}).to_string());
    let old = conversations::begin_in_claude(world, "OLD-QUESTION\n@@ say OLD-ANSWER");

    let switch = format!("/provider {provider}");
    let lines = [&switch, "/mcp", "/standup monday", "/release v2", "/context", "/help all"];
    let shell = world
        .codexa(&["--script", "--resume", &old])
        .stdin(lines.join("\n") + "\n")
        .run()
        .success();
    let shell = shell
        .says("notes: connected\n  4 tools: order, shout, trouble, variable")
        .says("broken: failed");
    shell
        .says(".claude/rules/style.md")
        .says("Your commands and skills\n  /standup                      Daily");
    let marks = [
        "Report on monday from main",
        "# scratch",
        "Tag v2.",
        "Ships-it",
        "RULE-TABS",
        "NOTE-MAKE",
        "NOTE-CARGO",
        "OLD-QUESTION",
    ];
    assert_eq!(counts(world, marks), [1; 8], "{marks:?}");
}

macro_rules! on_every_provider {
    ($($scenario:path => $name:ident),*) => {$(
        mod $name {
            use super::*;
            on_every_provider!(@each $scenario: codex claude vibe local);
        }
    )*};
    (@each $scenario:path: $($provider:ident)*) => {$(
        #[test]
        #[ignore = "needs the real agents; run tests/run"]
        fn $provider() {
            $scenario(stringify!($provider));
        }
    )*};
}

on_every_provider![
    one_home_gives_the_same_help => one_home,
    instructions::each_file_comes_once_in_an_untrusted_project => untrusted_instructions,
    instructions::each_file_comes_once_where_the_agent_reads_some => trusted_instructions
];
