//! `codexa review` and `/review`.

use serde_json::json;

use crate::common::answers::{AGENTS, REVIEWING, answers, blocker, local, verdict};
use crate::support::World;
use crate::support::http::Server;

fn with_reviewer(script: &str) -> World {
    let world = World::new();
    world.model.when(REVIEWING, script);
    world
}

#[test]
fn staged_unstaged_and_untracked_changes_are_reviewed_and_git_is_left_alone() {
    let world = with_reviewer(&verdict(true, json!([])));
    let edits = "echo in-index > staged; git add staged; echo in-tree >> README.md; echo ignored > .gitignore
                 echo in-ignored > ignored; mkdir sub; echo in-untracked > 'sub/é new'; printf 'a\\0b' > blob
                 echo in-outside > ../outside; ln -s ../outside link; touch -t 200001010000 staged";
    world.sh(edits).run().success();
    let repository = || world.sh("find .git -type f | sort | xargs cksum").run().success().stdout;
    let before = repository();
    local(&world, &["review"]).cwd("sub").run().success().says("Verdict: approved");
    let sent = world.model.last_request().text();
    for part in ["+in-index", "+in-tree", "+in-untracked", "b/sub/é new", "b/blob", "b/link"] {
        assert!(sent.contains(part), "{part}: {sent}");
    }
    assert!(!sent.contains("in-ignored") && !sent.contains("in-outside"));
    assert_eq!(repository(), before);
}

#[test]
fn a_base_leaves_out_what_it_gained_since_the_branch() {
    let world = with_reviewer(&verdict(true, json!([])));
    let history = "git branch topic; echo on-main > a; git add a; git commit -qm a
                   git checkout -q topic; echo on-topic > b; git add b; git commit -qm b";
    world.sh(history).run().success();
    local(&world, &["review"]).run().success().says("no changes");
    assert_eq!(world.model.request_count(), 0);
    local(&world, &["review", "--base", "main"]).run().success();
    let sent = world.model.last_request().text();
    assert!(sent.contains("+on-topic") && !sent.contains("on-main"));
    for base in ["--base=absent", "--base=--all"] {
        local(&world, &["review", base]).run().exits(2).warns("no branch or commit");
    }
}

#[test]
fn a_repository_with_no_commit_is_reviewed_whole() {
    let world = with_reviewer(&verdict(true, json!([]))).without_git();
    local(&world, &["review"]).run().exits(2).warns("not in a git repository");
    world.sh("git init -q && git add README.md").run().success();
    local(&world, &["review"]).run().success();
    assert!(world.model.last_request().text().contains("+# scratch"));
}

#[test]
fn a_rejection_of_a_piped_diff_exits_4_with_its_findings() {
    let world = with_reviewer(&verdict(false, blocker())).without_git();
    let review = local(&world, &["review"]).stdin("+piped line\n");
    review
        .clone()
        .run()
        .exits(4)
        .says("Verdict: rejected")
        .says("`sum.sh:3` blocker: It subtracts.");
    assert!(world.model.last_request().text().contains("+piped line"));
    let json = review.args(&["--json"]).run().exits(4).json();
    assert_eq!((&json["approved"], &json["findings"]), (&json!(false), &blocker()));
    assert_eq!(world.codexa(&["sessions", "--json"]).run().json()[0]["outcome"], "checks_failed");
}

#[test]
fn an_approval_with_a_blocker_is_a_rejection() {
    let world = with_reviewer(&verdict(true, blocker()));
    local(&world, &["review"]).stdin("+x\n").run().exits(4).says("Verdict: rejected");
}

#[test]
fn only_the_last_message_counts_and_prose_is_never_an_approval() {
    let approval = json!({"approved": true, "summary": "Fine.", "findings": []}).to_string();
    let chunk = |delta, end| {
        format!(
            "data: {}\n\n",
            json!({"choices": [{"index": 0, "delta": delta, "finish_reason": end}]})
        )
    };
    for last in
        ["On second thought it is broken.".to_owned(), String::new(), format!("Not {approval}")]
    {
        let call = json!([{"index": 0, "id": "1", "type": "function",
            "function": {"name": "read_file", "arguments": r#"{"path": "README.md"}"#}}]);
        let early = chunk(json!({"content": approval, "tool_calls": call}), "tool_calls");
        let late = chunk(json!({"content": last}), "stop");
        let server = Server::start(move |request, mut response| {
            if request.method == "GET" {
                return response.json(200, &json!({"data": [{"id": "scripted"}]}));
            }
            let body: serde_json::Value = serde_json::from_slice(&request.body).unwrap();
            let has_result = body["messages"].as_array().unwrap().last().unwrap()["role"] == "tool";
            response.head(200, "text/event-stream", None)?;
            let reply = if has_result { &late } else { &early };
            response.write(format!("{reply}data: [DONE]\n\n").as_bytes())
        });
        let world = World::new();
        let review = local(&world, &["review"]).env("CODEXA_LOCAL_BASE_URL", server.url() + "/v1");
        let output = review.stdin("+x\n").run().exits(1).warns("no valid answer");
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_reviewer_cannot_write_even_with_yolo() {
    let write = r#"tool write_file {"path": "made", "content": "x"}"#;
    let world = with_reviewer(&format!("{write} ;; {}", verdict(true, json!([]))));
    local(&world, &["review", "--yolo"]).stdin("+x\n").run().success();
    assert!(!world.exists("made"));
}

#[test]
fn a_diff_past_the_limit_is_refused() {
    let world = World::new();
    local(&world, &["review"]).stdin("+line\n".repeat(200_000)).run().exits(2).warns("1 MiB");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn the_shell_reviews_in_the_conversation_so_that_findings_can_be_fixed() {
    let world = with_reviewer(&verdict(false, blocker()));
    world.write("sum.sh", "expr 1 - 1\n");
    let output = local(&world, &["--script"]).stdin("/review\n@@ count It subtracts\n").run();
    assert_ne!(output.says("Verdict: rejected").says("count=2").code, 0);
}

#[test]
fn a_second_agents_findings_are_repaired_and_its_prose_approves_nothing() {
    let world = with_reviewer(&verdict(false, blocker()));
    world.model.when("+expr 1 + 1", &verdict(true, json!([])));
    world.model.when("blocker: It subtracts.", "run echo expr 1 + 1 > sum.sh ;; say fixed it");
    world.model.queue("run echo expr 1 - 1 > sum.sh ;; say private reasons");
    let run = local(&world, &["run", "--verify", "true", "--review-with", "local", "Add up"]);
    run.clone().run().success().says("fixed it");
    let review = world.model.last_request().text();
    assert!(review.contains("Add up") && !review.contains("private reasons"));

    world.model.when(REVIEWING, "say Approved!");
    world.model.queue("run echo more >> sum.sh ;; say done");
    run.run().exits(1).warns("no valid answer");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_reviews_without_writing_and_prose_approves_nothing() {
    let world = World::with_agents();
    world.write("sum.sh", "expr 1 - 1\n");
    for agent in AGENTS {
        let review = world.codexa(&["review", "--provider", agent]);
        let rejection = json!({"approved": false, "summary": "No.", "findings": blocker()});
        // Claude is offered no shell here, so the model calls for one by name.
        let touch = if agent == "claude" {
            r#"tool Bash {"command": "touch made"}"#
        } else {
            "run touch made"
        };
        world.model.when(REVIEWING, &format!("{touch} ;; {}", answers(&rejection)));
        review.clone().run().exits(4).says("sum.sh:3");
        assert!(!world.exists("made"), "{agent}");
        world.model.when(REVIEWING, "say Approved!");
        assert_eq!(review.run().exits(1).stdout, "", "{agent}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agent_can_reject_another_ones_run() {
    let world = World::with_agents();
    let rejection = json!({"approved": false, "summary": "No.", "findings": blocker()});
    world.model.when("Add up", "run echo $$ >> sum.sh ;; say done");
    world.model.when(REVIEWING, &answers(&rejection));
    world.model.when("blocker: It subtracts.", "say It is fine as it is.");
    for (author, reviewer) in [("codex", "claude"), ("claude", "vibe"), ("local", "codex")] {
        let run = world.codexa(&["run", "--agent", author, "--review-with", reviewer, "Add up"]);
        run.run().exits(4).says("It is fine").says(&format!("{reviewer} rejects the change"));
    }
}
