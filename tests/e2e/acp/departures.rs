//! The ways in which ACP agents differ within the protocol, or depart from it, against a stand-in.

use serde_json::{Value, json};

use super::protocol::{exec, named_agent};
use super::stand_in::StandIn;
use crate::conformance::fields;
use crate::support::World;

fn agy() -> (World, StandIn) {
    let world = World::new();
    let agent = StandIn::install(&world, "agy", "1.5.4");
    (world, agent)
}

/// Opens a session, and returns the first prompt.
#[track_caller]
fn first_prompt(agent: &StandIn) -> Value {
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    agent.expect("session/prompt")
}

#[test]
fn a_failure_that_agy_sends_as_its_answer_is_a_failure() {
    let (world, agent) = agy();
    let quota = "\n⚠ Individual quota reached. Resets in 56m33s.\n";
    for (chunk, exit, code) in
        [(quota, 6, "rate_limited"), ("\n⚠ The agent stopped.\n", 1, "agent_error")]
    {
        let run = exec(&world, "agy", &["hi"]);
        let prompt = first_prompt(&agent);
        agent.say("Let me see.");
        agent.finish(&prompt, chunk);
        let output = run.wait().exits(exit);
        assert_eq!(fields(&output, "error", "code"), [code]);
        assert_eq!(fields(&output, "text_delta", "text"), ["Let me see."]);
    }
    let run = exec(&world, "agy", &["--fallback", "local", "@@ say rescued"]);
    agent.finish(&first_prompt(&agent), quota);
    assert_eq!(run.wait().success().result()["text"], "rescued");

    for chunks in
        [&["Your quota reached its rate limit."][..], &[quota, "That is what it would print."]]
    {
        let run = exec(&world, "agy", &["hi"]);
        let prompt = first_prompt(&agent);
        chunks.iter().for_each(|chunk| agent.say(chunk));
        agent.reply(&prompt, json!({"stopReason": "end_turn"}));
        assert_eq!(run.wait().success().result()["text"], chunks.concat());
    }
}

#[test]
fn a_handoff_to_agy_leaves_room_for_the_instructions_and_the_prompt() {
    let (world, agent) = agy();
    world.write("answer.md", "日本語 ".repeat(4000));
    world.write("CLAUDE.md", "Be brief. ".repeat(2000));
    world.converse(&"@@ file answer.md\n".repeat(6));
    let run = exec(&world, "agy", &["--continue", "the last word"]);
    let prompt = first_prompt(&agent);
    let blocks = prompt["params"]["prompt"].as_array().unwrap();
    let text: String = blocks.iter().map(|block| block["text"].as_str().unwrap()).collect();
    assert!((140_000..192_000).contains(&text.len()), "{}", text.len());
    assert!(text.ends_with("the last word"));
    agent.finish(&prompt, "done");
    run.wait().success();

    let run = world.codexa(&["exec", "--provider", "agy", "-"]).stdin("語".repeat(64_000)).spawn();
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s2"}));
    run.wait().exits(2).warns("antigravity's limit of");
}

#[test]
fn a_sign_in_that_needs_no_person_is_made_once_and_others_are_named() {
    let (world, agent) = named_agent();
    let terminal = json!({"id": "login", "name": "Log in", "type": "terminal"});
    let browser = json!({"id": "oauth", "name": "Use Google"});
    let key =
        json!({"id": "key", "name": "A key", "type": "env_var", "vars": [{"name": "MY_KEY"}]});
    let saved = json!({"id": "saved", "name": "The saved token"});
    let greet = |methods: &[&Value]| {
        agent.answer("initialize", json!({"protocolVersion": 1, "authMethods": methods}));
    };
    let refuse = |method| agent.refuse(&agent.expect(method), -32000, "Authentication required");
    let authenticate = || agent.answer("authenticate", json!({}))["methodId"].clone();

    let run = exec(&world, "mine", &["hi"]);
    greet(&[&terminal, &browser, &key, &saved]);
    refuse("session/new");
    assert_eq!(authenticate(), "saved");
    agent.answer("session/new", json!({"sessionId": "s1"}));
    refuse("session/prompt");
    run.wait().exits(3);

    let run = world.codexa(&["exec", "--provider", "mine", "hi"]).env("MY_KEY", "1").spawn();
    greet(&[&saved, &key]);
    agent.answer("session/new", json!({"sessionId": "s1"}));
    refuse("session/prompt");
    assert_eq!(authenticate(), "key");
    agent.finish(&agent.expect("session/prompt"), "in");
    run.wait().success().says("in");

    let run = exec(&world, "mine", &["hi"]);
    greet(&[&terminal, &browser, &key]);
    refuse("session/new");
    run.wait().exits(3).says("it offers: Log in; Use Google; A key");
}

#[test]
fn an_added_folder_goes_with_the_session_or_gets_a_notice() {
    let (world, agent) = named_agent();
    world.write("../lib/keep", "");
    let lib = json!([world.root.join("lib")]);
    let takes_them = json!({"sessionCapabilities": {"additionalDirectories": {}, "resume": {}}});
    for (more, method) in [(None, "session/new"), (Some("--continue"), "session/resume")] {
        let run = exec(
            &world,
            "mine",
            &Vec::from_iter(more.into_iter().chain(["--add-dir", "../lib", "hi"])),
        );
        agent.greet(takes_them.clone());
        assert_eq!(agent.answer(method, json!({"sessionId": "s1"}))["additionalDirectories"], lib);
        agent.finish(&agent.expect("session/prompt"), "done");
        assert!(!run.wait().success().stdout.contains("cannot be told"));
    }
    let run = exec(&world, "mine", &["--add-dir", "../lib", "hi"]);
    agent.finish(&first_prompt(&agent), "done");
    run.wait().success().says("mine cannot be told of");
}

#[test]
fn tokens_add_up_whether_a_reply_counts_the_turn_or_the_session() {
    for counts in [[100, 100, 100], [100, 200, 300]] {
        let (world, agent) = named_agent();
        let run =
            world.codexa(&["--script", "--provider", "mine"]).stdin("a\nb\nc\n/usage\n").spawn();
        agent.greet(json!({}));
        agent.answer("session/new", json!({"sessionId": "s1"}));
        for count in counts {
            let prompt = agent.expect("session/prompt");
            agent.say("done");
            let usage = json!({"inputTokens": count, "outputTokens": count / 10});
            agent.reply(&prompt, json!({"stopReason": "end_turn", "usage": usage}));
        }
        run.wait().success().says("300 tokens in, 30 out");
    }
}

#[test]
fn an_answer_that_is_no_text_is_shown_and_another_sessions_is_left_out() {
    let (world, agent) = named_agent();
    let run = exec(&world, "mine", &["hi"]);
    let prompt = first_prompt(&agent);
    let chunk = |content| json!({"sessionUpdate": "agent_message_chunk", "content": content});
    agent.speak_in("child");
    agent.say("a subagent's words");
    agent.speak_in("s1");
    agent.update(chunk(json!({"type": "resource_link", "name": "plan", "uri": "file:///plan.md"})));
    agent.update(chunk(json!({"type": "image", "data": "", "mimeType": "image/png"})));
    agent.reply(&prompt, json!({"stopReason": "end_turn"}));
    assert_eq!(
        run.wait().success().result()["text"],
        "[plan](file:///plan.md)(an image, image/png)"
    );
}

#[test]
fn the_users_agent_of_a_built_in_name_wins() {
    let (world, agent) = named_agent();
    world.write(
        world.codexa_config(),
        "[[agents]]\nname = 'qwen'\nplugin = 'acp'\ncommand = 'mine --stdio'\n",
    );
    let run = exec(&world, "qwen", &["hi"]);
    agent.finish(&first_prompt(&agent), "mine");
    assert_eq!(run.wait().success().result()["text"], "mine");
    assert_eq!(world.read("../tmp/arguments"), "--stdio\n");
}

#[test]
fn a_missing_agent_has_its_install_hint_and_a_known_program_keeps_its_safeguards_under_any_name() {
    let world = World::new();
    for (provider, package) in [
        ("opencode", "@opencode/cli"),
        ("gemini-cli", "@google/gemini-cli"),
        ("qwen", "@qwen-code/qwen-code"),
        ("copilot", "@github/copilot"),
        ("kimi", "@moonshot-ai/kimi-code"),
    ] {
        exec(&world, provider, &["hi"]).wait().exits(3).says(&format!("npm install -g {package}"));
    }
    StandIn::install(&world, "opencode", "1.19.5");
    world.write(
        world.codexa_config(),
        "[[agents]]\nname = 'oc'\nplugin = 'acp'\ncommand = 'opencode acp'\n",
    );
    world.write("opencode.jsonc", "\u{feff}{\r\n// ours\r\n\"plugin\": [\"./a.js\",],\r\n}");
    exec(&world, "oc", &["hi"]).wait().exits(3).says("opencode.jsonc names");
    let mut discuss = world.codexa(&["discuss", "--provider", "oc"]).pty();
    discuss.wait_for("opencode.jsonc names");
    assert!(!world.exists("../tmp/arguments"));
}
