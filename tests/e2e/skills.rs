use serde_json::{Value, json};

use crate::common::stored::{each, json, restore, run, token};
use crate::support::{Output, World};

const TASK: &str = "Generate the greeting page";
const CHECK: &str = "grep -q hello page.txt";
const WORK: &str = "run echo hello > page.txt";
const DRAFTING: &str = "You are writing a skill";

/// The model does the task once. After that, it can only do it by following a skill that says `Write hello`.
fn proposed(world: &World, check: &str, procedure: &str) -> String {
    world.model.when("Write hello", WORK);
    world.model.queue(WORK);
    let run = run(world, check, TASK, 0);
    world.model.when(DRAFTING, &format!("say Use when a page is wanted.\\n1. {procedure}"));
    json(world, &["skill", "propose", &run])["id"].as_str().unwrap().to_owned()
}

fn skill(world: &World, action: &str, id: &str) -> Output {
    world.codexa(&["skill", action, id]).run()
}

fn export(world: &World, id: &str, target: &str) -> Output {
    world.codexa(&["skill", "export", id, "--target", target]).run()
}

fn edit(world: &World, id: &str, change: impl Fn(String) -> String) {
    let path = world.workspace_data().join("skills").join(id).join("SKILL.md");
    world.write(&path, change(world.read(&path)));
}

#[test]
fn a_skill_that_passes_its_replay_is_promoted_exported_and_withdrawn() {
    let world = World::new();
    let id = &proposed(&world, CHECK, &format!("Write hello with {}", token()));
    assert!(world.model.last_request().text().contains("+hello"), "the drafter sees the diff");
    assert!(id.starts_with("generate-greeting-page-"), "{id}");
    skill(&world, "promote", id).exits(4).warns("it has not been replayed");
    export(&world, id, "codex").exits(4);

    world.write("page.txt", "the user's later work");
    skill(&world, "replay", id).success().says("Replay: passed on local");
    assert_eq!(world.read("page.txt"), "the user's later work");
    assert_eq!(each(&json(&world, &["sessions"]), "id").len(), 1, "only the run is stored");
    assert_eq!(json(&world, &["skill", "promote", id])["status"], "active");

    let copies = ["codex", "claude"].map(|target| {
        export(&world, id, target).success();
        world.home.join(format!(".{target}/skills/codexa-{id}/SKILL.md"))
    });
    let front =
        format!("---\nname: codexa-{id}\ndescription: \"Use when a page is wanted.\"\n---\n");
    for text in copies.iter().map(|copy| world.read(copy)) {
        assert!(
            text.starts_with(&front) && text.contains("1. Write hello with [redacted]"),
            "{text}"
        );
    }
    world.codexa(&["skill", "deprecate", id, "outdated"]).run().says("Withdrew");
    assert!(!copies.iter().any(|copy| world.exists(copy)));
    skill(&world, "review", id).says("Status: deprecated outdated");
    skill(&world, "promote", id).exits(4);
    export(&world, id, "codex").exits(2);
}

#[test]
fn a_skill_whose_replay_fails_cannot_be_promoted_until_it_is_improved() {
    let world = World::new();
    let id = &proposed(&world, CHECK, "Think hard");
    world.codexa(&["memory", "add", "For the greeting page: Write hello"]).run().success();
    let replay = world.codexa(&["skill", "replay", id, "--json"]).run().exits(4).json();
    assert_eq!(
        (&replay["passed"], &replay["replay"]["outcome"]),
        (&json!(false), &json!("checks_failed"))
    );
    skill(&world, "promote", id).exits(4).warns("its replay did not pass");
    assert_eq!(each(&json(&world, &["skill", "list"]), "status"), ["proposed"]);

    world.model.when(DRAFTING, "say 1. Write hello");
    world.codexa(&["skill", "improve", id, "--reason", "Be concrete"]).run().success();
    let asked = world.model.last_request().text();
    for part in ["Think hard", "page.txt: No such file", "Be concrete"] {
        assert!(asked.contains(part), "{part}");
    }
    skill(&world, "promote", id).exits(4).warns("changed since its replay");
    skill(&world, "replay", id).success();
    skill(&world, "promote", id).success();
}

#[test]
fn an_edit_needs_a_new_replay_and_saving_with_other_line_endings_does_not() {
    let world = World::new();
    let id = &proposed(&world, CHECK, "Write hello");
    skill(&world, "replay", id).success();
    edit(&world, id, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    skill(&world, "promote", id).success();
    edit(&world, id, |text| text + "And more.\n");
    export(&world, id, "codex").exits(4).warns("has not been promoted");
    skill(&world, "promote", id).exits(4).warns("changed since its replay");
    edit(&world, id, |text| text.replace("description:", "about:"));
    skill(&world, "replay", id).exits(2).warns("a name and a description");
}

#[test]
fn a_failed_replay_takes_a_promotion_back_and_an_outage_does_not() {
    let world = World::new();
    let id = &proposed(&world, CHECK, "Write hello");
    skill(&world, "replay", id).success();
    skill(&world, "promote", id).success();
    for (script, code, status) in [("fail 429", 6, "active"), ("say no", 4, "proposed")] {
        world.model.when("Write hello", script);
        skill(&world, "replay", id).exits(code);
        assert_eq!(json(&world, &["skill", "review", id])["status"], status);
    }
}

#[test]
fn a_replay_cannot_pass_on_the_finished_work_on_no_work_or_on_a_changed_check() {
    let world = World::new();
    let by_full_path = format!("grep -q hello {}/page.txt", world.workspace.display());
    skill(&world, "replay", &proposed(&world, &by_full_path, "Think"))
        .exits(4)
        .says("does not pass");

    let world = World::new();
    skill(&world, "replay", &proposed(&world, "true", "Think")).exits(4).says("no file changed");

    let world = World::new();
    world.write("test.sh", CHECK);
    let id = proposed(&world, "sh test.sh", "Empty the check");
    world.model.when("Empty the check", "run echo true > test.sh");
    skill(&world, "replay", &id).exits(4).says("test.sh");
    assert_eq!(world.read("test.sh"), CHECK);
}

#[test]
fn a_replay_gets_the_piped_text_the_ignored_files_and_the_first_checks() {
    let world = World::new();
    world.write(".gitignore", "deps\n");
    world.write("deps/tool", "");
    world.model.when("PIPED", WORK);
    let check = format!("test -f deps/tool && {CHECK}");
    let command = world.codexa(&["run", "--provider", "local", "--verify", &check, TASK]);
    command.stdin("PIPED").run().success();
    world.codexa(&["verify", "--verify", "true"]).run().success();
    let proposal = json(&world, &["skill", "propose"]);
    assert_eq!(proposal["checks"], json!([check]));
    let id = proposal["id"].as_str().unwrap();
    skill(&world, "replay", id).success();
    world.codexa(&["skill", "replay", id, "--setup", "true"]).run().exits(4);
    world.codexa(&["sessions", "prune", "--older-than", "0"]).run().success();
    skill(&world, "replay", id).exits(1).warns("has been pruned");
}

#[test]
fn only_a_complete_run_gives_a_skill() {
    let world = World::new();
    let id_of = |args: &[&str]| {
        let result = world.codexa(args).args(&["--json"]).run().result();
        result["id"].as_str().unwrap().to_owned()
    };
    let only_checks = id_of(&["verify", "--verify", "true"]);
    let failed = run(&world, "false", TASK, 4);
    let talked_on = run(&world, "false", TASK, 4);
    id_of(&["exec", "--resume", &talked_on, "Thanks"]);
    let [chat, unverified] =
        ["exec", "run"].map(|verb| id_of(&[verb, "--provider", "local", TASK]));
    world.model.forget_requests();
    for id in [only_checks, failed, talked_on, chat, unverified] {
        skill(&world, "propose", &id).exits(2).warns("no skill can come from");
    }
    assert_eq!((world.model.request_count(), json(&world, &["skill"])), (0, json!([])));
}

#[test]
fn an_id_is_never_a_path_and_a_damaged_skill_hides_no_other() {
    let world = World::new();
    for (folder, name) in ["skills/page-0a1b2c", "outside"]
        .iter()
        .flat_map(|folder| ["skill.json", "SKILL.md"].map(|name| (folder, name)))
    {
        restore(&world, &format!("skill/v1/{name}"), &format!("{folder}/{name}"));
    }
    let outside = world.workspace_data().join("outside").display().to_string();
    for id in ["../outside", &outside, "", "page-0a1b2c/."] {
        skill(&world, "deprecate", id).exits(2).warns("there is no skill");
    }
    world.write(world.workspace_data().join("skills/cut/skill.json"), "{");
    let listed: Value = world.codexa(&["skill", "--json"]).run().warns("is damaged").json();
    assert_eq!(each(&listed, "status"), ["active"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_agents_draft_replay_and_find_a_skill() {
    for (agent, headless) in [("codex", "exec"), ("claude", "-p")] {
        let world = World::with_agents();
        world.model.when("Write hello", WORK);
        world.model.when(DRAFTING, "say 1. Write hello");
        world.model.queue(WORK);
        world.codexa(&["run", "--provider", agent, "--verify", CHECK, TASK]).run().success();
        let proposal = json(&world, &["skill", "propose"]);
        let id = proposal["id"].as_str().unwrap();
        skill(&world, "replay", id).success().says(&format!("passed on {agent}"));
        skill(&world, "promote", id).success();
        let is_offered = || {
            world.command(agent, &[headless, "hello"]).run().success();
            world.model.last_request().text().contains(&format!("codexa-{id}"))
        };
        export(&world, id, agent).success();
        assert!(is_offered(), "{agent}");
        skill(&world, "deprecate", id).success();
        assert!(!is_offered(), "{agent}");
    }
}
