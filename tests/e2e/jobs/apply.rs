//! A job from its start to `apply` or `discard`.

use serde_json::json;

use super::{copies_of, job, listed};
use crate::common::answers::AGENTS;
use crate::common::runs::{CHECK, collect_notices, notices, status, tree, with_a_failing_check};
use crate::common::stored::{each, json, restore};
use crate::support::World;

#[test]
fn a_job_leaves_the_workspace_alone_until_it_is_applied_as_one_undoable_change() {
    let world = with_a_failing_check(World::new());
    world.write(".gitignore", ".env\n");
    world.write(".env", "ignored");
    let before = tree(&world);
    let id = job(&world, "cp .env seen && echo more >> .env && rm README.md", &["--verify", CHECK]);
    assert_eq!(tree(&world), before);
    let row = listed(&world, &id);
    let facts = ["outcome", "state", "provider", "checks"].map(|field| row[field].clone());
    assert_eq!(facts, ["complete", "ready", "local", "passed"]);
    world.codexa(&["jobs"]).run().says(&format!("{id}  complete  local  passed  3 files, +2 -2"));
    assert_eq!(status(&world, &[&id])["evidence"], "passed");
    world.codexa(&["diff", &id[..5]]).run().success().says("-41\n+42");
    world.codexa(&["attach", &id]).run().success().says("job done");
    world.codexa(&["undo", &id]).run().exits(2).warns("still in its copy");

    world.write("mine", "saved meanwhile");
    let with_mine = tree(&world);
    for _ in 0..2 {
        world.codexa(&["apply", &id]).run().success().says("3 files").warns("1 ignored file");
        assert_eq!([world.read("answer.txt"), world.read("seen")], ["42\n", "ignored"]);
        assert!(!world.exists("README.md") && world.read(".env") == "ignored");
        assert_eq!(
            (listed(&world, &id)["state"].clone(), copies_of(&world, "seen")),
            (json!("applied"), 0)
        );
        world.codexa(&["apply", &id]).run().exits(2).warns("applied already");
        world.codexa(&["undo", &id]).run().success();
        assert_eq!(tree(&world), with_mine);
        world.codexa(&["sessions", "prune", "--older-than", "0"]).run().success();
    }
    world.codexa(&["discard", &id]).run().success();
    world.codexa(&["apply", &id]).run().exits(2).warns("discarded");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn eight_jobs_run_at_once_and_apply_in_any_order() {
    let world = World::with_agents();
    let lines = |mark: &str| (0..8).map(|n| format!("{mark} {n}\n\n\n")).collect::<String>();
    world.write("shared", lines("old"));
    let before = tree(&world);
    let go = world.root.join("go");
    let start = |n: usize| {
        let edit = format!("sed -i 's/old {n}/new {n}/' shared && touch own{n}");
        let task = format!("@@ run {edit} ;; after {} say over", go.display());
        let flags =
            ["--provider", AGENTS[n % AGENTS.len()], "--verify", &format!("test -f own{n}")];
        let started = world.codexa(&["run", "--isolate", "--detach", &task]).args(&flags).run();
        started.success().stdout.trim().to_owned()
    };
    let mut ids: Vec<String> = (0..8).map(start).collect();
    let all = json(&world, &["jobs"]);
    assert_eq!(each(&all, "outcome"), ["running"; 8]);
    assert!(each(&all, "id").iter().eq(ids.iter().rev()));
    world.codexa(&["apply", &ids[0]]).run().exits(1).warns("still running");
    world.write(&go, "");
    for id in &ids {
        world.codexa(&["attach", id]).run().success();
    }
    assert_eq!(tree(&world), before);

    let mut random = fastrand::Rng::with_seed(16);
    for at_once in [false, true] {
        random.shuffle(&mut ids);
        for group in ids.chunks(if at_once { 8 } else { 1 }) {
            let applies: Vec<_> =
                group.iter().map(|id| world.codexa(&["apply", id]).spawn()).collect();
            for apply in applies {
                apply.wait().success();
            }
        }
        assert_eq!(world.read("shared"), lines("new"));
        assert!((0..8).all(|n| world.exists(format!("own{n}"))));
        random.shuffle(&mut ids);
        for id in &ids {
            world.codexa(&["undo", id]).run().success();
        }
        assert_eq!(tree(&world), before);
    }
    world.wait_until_gone("");
}

#[test]
fn a_clash_names_its_files_and_changes_nothing() {
    let world = World::new();
    let id = job(&world, "echo job > README.md; echo job > new; touch free", &[]);
    world.write("README.md", "mine\n");
    world.write("new", "mine\n");
    let before = tree(&world);
    world.codexa(&["apply", &id]).run().exits(1).warns("later edits to:\n  README.md\n  new\n");
    assert_eq!((tree(&world), listed(&world, &id)["state"].clone()), (before, json!("ready")));

    world.codexa(&["apply", &id, "--skip", "."]).run().exits(1).warns("nothing was changed");
    let applied = json(&world, &["apply", &id, "--skip", "README.md", "--skip", "new"]);
    assert_eq!(applied["left"], json!(["README.md", "new"]));
    assert!(world.exists("free") && world.read("new") == "mine\n");
    let copy = listed(&world, &id)["copy"].as_str().unwrap().to_owned();
    assert_eq!(world.read(format!("{copy}/new")), "job\n");
    world.codexa(&["discard", &id]).run().success().says("stays applied");
    assert_eq!(copies_of(&world, "new"), 0);
}

#[test]
fn a_job_and_a_turn_in_the_workspace_do_not_disturb_each_other() {
    let world = World::new();
    let id = json(&world, &["run", "--isolate", "--detach", "@@ run touch its; sleep 979"])["id"]
        .clone();
    let id = id.as_str().unwrap();
    world.wait_until_running("sleep 979");
    world.codexa(&["diff", id, "--stat"]).run().success().says("its");
    let turn = world.codexa(&["exec", "@@ run touch made"]).run().success();
    assert!(!turn.stderr.contains("another Codexa session"), "{turn}");
    world.codexa(&["undo"]).run().success();

    world.codexa(&["discard", id]).run().success().says("Discarded");
    world.wait_until_gone("");
    assert_eq!(
        (listed(&world, id)["outcome"].clone(), copies_of(&world, "its")),
        (json!("cancelled"), 0)
    );
    for command in [&["apply", id][..], &["diff", id], &["resume", id], &["apply", "nosuchjob"]] {
        world.codexa(command).run().exits(2);
    }
}

#[test]
fn a_job_goes_on_in_its_copy_and_only_its_id_leads_to_it() {
    let world = with_a_failing_check(World::new());
    world.codexa(&["exec", "@@ hex 7a65627261"]).run().success();
    let before = tree(&world);
    let id = job(&world, "touch first", &["--verify", CHECK, "--max-repairs", "0"]);
    assert_eq!(listed(&world, &id)["checks"], "failed");
    world.codexa(&["exec", "--continue", "@@1 count z[e]bra"]).run().success().says("count=1");
    world.codexa(&["exec", "--resume", &id, "hi"]).run().exits(2).warns("still in its copy");
    world.codexa(&["sessions", "rm", &id]).run().exits(2).warns("discard");
    world.codexa(&["resume", &id]).run().success();
    world.codexa(&["verify", &id]).run().success();
    assert_eq!(tree(&world), before);

    world.codexa(&["apply", &id]).run().success();
    assert!(world.exists("first") && world.read("answer.txt") == "42\n");
    world.codexa(&["resume", &id, "@@2 run touch here"]).run().success();
    assert!(world.exists("here"));
}

#[test]
fn an_edit_to_the_checks_awaits_review_through_a_resume_an_apply_and_the_next_job() {
    let world = with_a_failing_check(World::new());
    let id = job(&world, "echo true > check.sh", &["--verify", CHECK]);
    world.codexa(&["resume", &id, "@@2 say nothing to do"]).run().exits(5);
    world.codexa(&["apply", &id]).run().success().warns("ended as needs_review");
    for flags in [&[][..], &["--isolate"]] {
        world.codexa(&["run", "hello", "--verify", CHECK]).args(flags).run().exits(5);
    }
}

#[test]
fn a_job_does_not_pass_on_checks_that_a_killed_run_has_edited() {
    let world = with_a_failing_check(World::new());
    let task = "@@ run echo true > check.sh; sleep 977";
    let killed = world.codexa(&["run", task, "--verify", CHECK]).spawn();
    world.wait_until_running("sleep 977");
    drop(killed);
    world.wait_until_gone("");
    world.codexa(&["run", "--isolate", "hello", "--verify", CHECK]).run().exits(5).says("killed");
}

#[test]
fn a_job_needs_neither_git_nor_checkpoints_and_can_be_applied_by_notify() {
    let world = World::new().without_git();
    let apply = r#"codexa apply "$(sed 's/.*"id":"\([0-9a-f]*\)".*/\1/')""#;
    world.write(
        world.codexa_config(),
        format!("[codexa]\ncheckpoints = false\nnotify = '''{apply}'''\n"),
    );
    let id = job(&world, "cp prepared made", &["--setup", "touch prepared"]);
    assert!(world.exists("made") && !world.exists("prepared"));
    world.codexa(&["undo", &id]).run().success();
    assert!(!world.exists("made"));
}

#[test]
fn a_full_path_does_not_lead_the_agent_out_of_its_copy() {
    let world = World::new();
    collect_notices(&world);
    job(&world, &format!("touch {}/stray", world.workspace.display()), &[]);
    assert!(!world.exists("stray"));
    assert!(world.model.requests()[0].text().contains("Leave the original as it is"));
    assert_eq!(notices(&world, 1)[0]["workspace"], json!(world.workspace));
}

#[test]
fn nothing_that_is_applied_leads_back_to_the_copy_unannounced() {
    let world = World::new();
    let id = job(&world, "ln -s $PWD/README.md link; pwd > place; touch plain", &[]);
    world.codexa(&["apply", &id]).run().success().warns("may be meant:\n  place\n");
    assert_eq!(std::fs::read_link(world.path("link")).unwrap(), world.path("README.md"));
    world.codexa(&["undo", &id]).run().success();
    assert!(!world.exists("link"));
}

#[test]
fn work_that_is_all_ignored_or_too_large_stays_in_the_copy() {
    let world = World::new();
    world.write(".gitignore", "report\n");
    let ignored = job(&world, "touch report", &[]);
    world.codexa(&["apply", &ignored]).run().success().says("no file changed").warns("report");
    let limit = ["-c", "codexa.checkpoint_max_mib=1"];
    let large = job(&world, "touch small; head -c 3000000 /dev/zero > large", &limit);
    world.codexa(&["apply", &large]).args(&limit).run().success().warns("prune`:\n  large");
    assert!(world.exists("small") && !world.exists("large") && !world.exists("report"));
    assert_eq!([copies_of(&world, "report"), copies_of(&world, "large")], [1, 1]);
}

#[test]
fn a_job_is_found_from_another_folder_and_after_a_rename() {
    let world = World::new().without_git();
    world.write("old/a", "a");
    let [first, second] =
        ["one", "two"].map(|name| job(&world, &format!("touch {name}"), &["-C", "old"]));
    world.codexa(&["apply", &first]).cwd(&world.home).run().success();
    world.sh("mv old new").run().success();
    world.codexa(&["apply", &second]).cwd(&world.home).run().exits(2).warns("is gone");
    world.codexa(&["-C", "new", "apply", &second]).run().success();
    assert!(world.exists("new/one") && world.exists("new/two"));
}

#[test]
fn the_first_format_opens_and_a_newer_one_is_refused() {
    let world = World::new();
    let id = job(&world, "true", &[]);
    let record = format!("jobs/{id}/job.json");
    restore(&world, "job-v1.json", &record);
    let row = listed(&world, &id);
    assert_eq!([&row["state"], &row["changes"]["files"][0]["path"]], ["applied", "answer.txt"]);
    world.write(world.workspace_data().join(record), r#"{"version": 2}"#);
    world.codexa(&["sessions", "prune"]).run().exits(1).warns("newer Codexa");
    assert_eq!(copies_of(&world, "README.md"), 1);
}
