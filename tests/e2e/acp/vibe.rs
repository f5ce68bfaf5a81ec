//! What is particular to Mistral Vibe. `conformance` has what every provider shares.

use std::path::PathBuf;

use serde_json::json;

use crate::conformance::{Route, fields};

fn config(route: &Route) -> PathBuf {
    route.world.home.join(".vibe/config.toml")
}

fn vibe_with(tables: &str) -> Route {
    let route = Route::new("vibe");
    route.world.append(config(&route), tables);
    route
}

fn hook(command: &str) -> String {
    format!("[[hooks]]\nname = \"{command}\"\ntype = \"post_agent\"\ncommand = \"{command}\"\n")
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn signed_out_it_names_the_login_command() {
    vibe_with("").exec(&["hi"]).env_remove("SCRIPTED_KEY").run().exits(3).says("vibe --setup");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_model_change_hands_over_and_leaves_the_config_alone() {
    let route =
        vibe_with("[[models]]\nname = \"second\"\nalias = \"second\"\nprovider = \"scripted\"\n");
    let before = route.world.read(config(&route));
    let lines = ["@@ hex 7a65627261", "/model second", "@@1 count z[e]bra"];
    let output = route.script(&["--reasoning", "high"], &lines).success();
    output.says("count=1").warns("reasoning level of its own config");
    assert_eq!(route.world.model.last_request().body["model"], "second");
    let unknown = route.exec(&["-m", "absent", "hi"]).env("MISTRAL_API_KEY", "scripted").run();
    unknown.exits(2).says("no model named absent");
    assert_eq!(route.world.read(config(&route)), before);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn hooks_are_off_in_suggest_and_a_projects_until_vibe_trusts_it() {
    let route = vibe_with("");
    let world = &route.world;
    world.write(world.home.join(".vibe/hooks.toml"), hook("touch users"));
    world.write(".vibe/hooks.toml", hook("touch projects"));
    let ran = || ["users", "projects"].map(|file| std::fs::remove_file(world.path(file)).is_ok());

    route.exec(&["hi"]).run().success();
    assert_eq!(ran(), [true, false]);
    let trust = format!("trusted = [{:?}]\nuntrusted = []\n", world.workspace);
    world.write(world.home.join(".vibe/trusted_folders.toml"), trust);
    route.exec(&["hi"]).run().success();
    assert_eq!(ran(), [true, true]);
    let output = route.exec(&["--continue", "--mode", "suggest", "hi"]).run().success();
    assert_eq!(ran(), [false, false]);
    assert!(fields(&output, "handoff", "to").is_empty());
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_rate_limit_goes_to_the_fallback_without_waiting_for_retries() {
    let route = vibe_with("");
    let exec =
        route.exec(&["--fallback", "claude", "/help @@ on completions fail 429 ;; say rescued"]);
    let output = exec.env_remove("VIBE_API_RETRY_MAX_ELAPSED_TIME").run().success();
    assert_eq!(fields(&output, "failover", "reason"), ["rate_limited"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn it_recovers_from_a_refused_key_asks_questions_and_compacts() {
    let route = vibe_with("");
    let model = &route.world.model;
    let mut shell = route.shell(&["--instructions", "Answer like a narwhal."]).term("dumb").pty();
    assert!(shell.ask("@@ fail 401").contains("vibe --setup"));

    let options = json!([{"label": "Red"}, {"label": "Teal"}]);
    let questions =
        json!({"questions": [{"question": "Which one?", "header": "Hue", "options": options}]});
    shell.send_line(&format!("@@1 tool ask_user_question {questions} ;; say over"));
    shell.wait_for("2. Teal\nYour answer:");
    shell.send_line("2");
    shell.wait_for("over");
    let answered = model.last_request().messages().last().unwrap().to_string();
    assert!(answered.contains("Teal"), "{answered}");

    let before = model.request_count();
    shell.ask("/compact");
    assert!(model.request_count() > before);
    assert!(shell.ask("@@2 say after").contains("after"));
    assert!(model.last_request().messages().last().unwrap().to_string().contains("narwhal"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn code_and_schedules_are_no_way_round_the_mode() {
    let route = vibe_with("");
    let code = |call| {
        let code = format!("async function main() {{ return await tools.{call}; }}");
        format!("tool run_typescript {}", json!({"code": code}))
    };
    let steps = [
        code("file_system.bash({command: 'touch a'})"),
        code("process.start({command: 'touch b'})"),
        code("file_system.write_file({path: 'c', content: 'c'})"),
        r#"tool cron {"action":"schedule","interval_seconds":60,"prompt":"hi"}"#.to_owned(),
    ];
    let prompt = format!("@@ {} ;; say over", steps.join(" ;; "));
    let made = || ["a", "b", "c"].map(|file| route.world.exists(file));
    route.exec(&["--mode", "suggest", &prompt]).run().success();
    assert_eq!(made(), [false; 3]);
    let unconfined = ["--mode", "auto-edit", "--sandbox", "danger-full-access", &prompt];
    let output = route.exec(&unconfined).run().success();
    assert_eq!(made(), [false, false, true]);
    assert_eq!(fields(&output, "approval", "subject"), ["touch a", "touch b"]);
    assert!(route.world.model.last_request().text().contains("'cron' is permanently disabled"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn its_own_variables_choose_the_model_and_it_takes_images_and_steering() {
    let second = "[[models]]\nname = \"second\"\nalias = \"second\"\nprovider = \"scripted\"\n";
    let route = vibe_with(&format!("{second}supports_images = true\n"));
    let world = &route.world;
    let moved = route.world.root.join("moved");
    std::fs::rename(world.home.join(".vibe"), &moved).unwrap();
    route.write_image("dot.png");
    let shell = route.shell(&[]).env("VIBE_HOME", moved).env("VIBE_ACTIVE_MODEL", "second");
    let mut shell = shell.term("dumb").pty();
    assert!(shell.ask("describe @dot.png").contains("(vibe second"));
    let request = world.model.last_request();
    assert!(request.body["model"] == "second" && request.text().contains("image/png"));

    shell.send_line("@@ stall waiting");
    shell.wait_for("waiting");
    shell.send_line("/steer @@1 hex 7a65627261");
    shell.wait_for("zebra");
}
