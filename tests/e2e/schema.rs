//! `exec --output-schema`.

use serde_json::{Value, json};

use crate::common::answers::{AGENTS, SECOND_TRY, answers, local, says};
use crate::support::World;
use crate::support::command::Cmd;
use crate::support::http::Server;
use crate::support::model::say_exactly;

pub const COUNT: &str =
    r#"{"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}"#;

fn exec(world: &World, schema: &str, script: &str) -> Cmd {
    world.write("schema.json", schema);
    local(world, &["exec", "--output-schema", "schema.json", &format!("@@ {script}")])
}

#[test]
fn stdout_is_the_json_alone_with_every_digit() {
    let world = World::new();
    let json = r#"{"count": 123456789012345678901234567890}"#;
    let fenced = say_exactly(&format!("```json\n{json}\n```"));
    let output = exec(&world, COUNT, &fenced).args(&["-o", "last.json"]).run().success();
    assert_eq!(output.stdout, format!("{json}\n"));
    assert_eq!(world.read("last.json").trim(), json);
}

#[test]
fn an_invalid_answer_is_explained_to_the_model_and_never_printed() {
    let world = World::new();
    world.model.when(SECOND_TRY, &says(&json!({"count": 2})));
    let output = exec(&world, COUNT, &says(&json!({"count": "two"}))).run().success();
    assert_eq!(output.json(), json!({"count": 2}));
    assert!(world.model.last_request().text().contains("at /count"));
}

#[test]
fn two_invalid_answers_fail_with_nothing_on_stdout() {
    let world = World::new();
    for script in [says(&json!({})), "say I would rather not".to_owned(), "empty".to_owned()] {
        assert_eq!(exec(&world, COUNT, &script).run().exits(1).stdout, "", "{script}");
    }
    let result = exec(&world, COUNT, "say no").args(&["--json"]).run().exits(1).result();
    assert_eq!((&result["outcome"], &result["text"]), (&json!("failed"), &json!("")));
}

#[test]
fn a_schema_outside_the_strict_subset_is_asked_for_in_words_and_still_enforced() {
    let world = World::new();
    let list = "\u{feff}{\"type\": \"array\",\r\n\"uniqueItems\": true}";
    assert_eq!(exec(&world, list, "say [1,2]").run().success().json(), json!([1, 2]));
    let request = world.model.last_request();
    assert!(request.body["response_format"].is_null() && request.text().contains("uniqueItems"));
    exec(&world, list, "say [1,1]").run().exits(1).warns("non-unique");
}

#[test]
fn a_bad_schema_is_a_usage_error_and_nothing_is_fetched() {
    let world = World::new();
    let (fetched, fetches) = std::sync::mpsc::channel();
    let server = Server::start(move |_, response| {
        fetched.send(()).unwrap();
        response.json(200, &json!({}))
    });
    let remote = json!({"$ref": format!("{}/schema.json", server.url())}).to_string();
    for schema in ["{", "", r#"{"type": "count"}"#, &remote] {
        exec(&world, schema, "say {}").run().exits(2).warns("schema.json");
    }
    local(&world, &["exec", "--output-schema", "absent.json", "hi"])
        .run()
        .exits(2)
        .warns("absent.json");
    assert_eq!((world.model.request_count(), fetches.try_iter().count()), (0, 0));
}

#[test]
fn a_terminal_shows_the_json_as_it_is() {
    let world = World::new();
    let json = r#"{"count":1,"note":"*a* `b` \"c\" \\d"}"#;
    let mut terminal = exec(&world, COUNT, &say_exactly(json)).pty();
    assert_eq!(terminal.wait(), 0);
    assert!(terminal.text().contains(json), "{}", terminal.text());
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_is_held_to_a_schema() {
    let world = World::with_agents();
    world.write("schema.json", COUNT);
    world.model.when("How many?", "say Two, I think.");
    world.model.when(SECOND_TRY, &answers(&json!({"count": 2})));
    for agent in AGENTS {
        let exec = world.codexa(&[
            "exec",
            "--provider",
            agent,
            "--output-schema",
            "schema.json",
            "How many?",
        ]);
        assert_eq!(exec.run().success().json(), json!({"count": 2}), "{agent}");
        let request = world.model.last_request();
        match agent {
            "codex" => {
                assert_eq!(request.body["text"]["format"]["schema"]["additionalProperties"], false)
            }
            "claude" => assert!(request.tools().any(|tool| tool["name"] == "StructuredOutput")),
            _ => assert!(request.text().contains(r#""required":["count"]"#)),
        }
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_schema_that_the_service_would_refuse_is_asked_for_in_words_and_still_enforced() {
    let world = World::with_agents();
    let either =
        json!({"type": "object", "anyOf": [{"required": ["count"]}, {"required": ["sum"]}]});
    let mut many: Value = serde_json::from_str(COUNT).unwrap();
    many["properties"]["count"]["enum"] = (0..1200).collect();
    world.model.when("How many?", &says(&json!({})));
    world.model.when(SECOND_TRY, &says(&json!({"count": 2})));
    for (agent, schema) in [("claude", either), ("codex", many)] {
        world.write("schema.json", schema.to_string());
        let exec = world.codexa(&["exec", "--provider", agent, "--output-schema", "schema.json"]);
        assert_eq!(
            exec.args(&["How many?"]).run().success().json(),
            json!({"count": 2}),
            "{agent}"
        );
        let request = world.model.last_request();
        assert!(request.text().contains(&schema.to_string()), "{agent}");
        assert!(request.body["text"]["format"].is_null(), "{agent}");
        assert!(request.tools().all(|tool| tool["name"] != "StructuredOutput"), "{agent}");
    }
}
