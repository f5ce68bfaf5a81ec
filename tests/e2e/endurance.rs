//! Long sessions, sudden death, crowds, full disks and SSH.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::common::ssh::ssh_into;
use crate::support::command::Cmd;
use crate::support::{Output, Signal, World, wait_until};

/// `tests/run` leaves this module out, unless it is given `--endurance`.
mod long {
    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    #[ignore = "long; run tests/run --endurance"]
    fn a_thousand_local_turns_leak_nothing() {
        let world = World::new();
        world.limit_local_context(8192);
        // Were each answer kept, memory would grow by 3 MiB.
        leaks_nothing(&world, "local", &"A sentence of an answer, forty bytes in.\n".repeat(100));
    }

    #[cfg(target_os = "linux")]
    #[test]
    #[ignore = "long, and needs the real agents; run tests/run --endurance"]
    fn a_thousand_codex_turns_leak_nothing() {
        leaks_nothing(&World::with_agents(), "codex", "A sentence.\n");
    }

    #[cfg(target_os = "linux")]
    fn leaks_nothing(world: &World, provider: &str, answer: &str) {
        use crate::support::model::say_exactly;
        use crate::support::processes::resident_memory;

        world.model.otherwise(&say_exactly(answer));
        world.model.when("an edit", &format!("run date >> notes.txt ;; {}", say_exactly(answer)));
        let mut shell = world.codexa(&["--provider", provider]).pty();
        let pid = shell.pid();
        let mut take = |turns: std::ops::Range<u32>| {
            for n in turns {
                let prompt =
                    if n % 20 == 0 { format!("an edit {n}") } else { format!("a question {n}") };
                assert!(shell.ask(&prompt).contains("A sentence"), "turn {n}: {}", shell.recent());
                world.model.forget_requests();
            }
        };
        let descriptors = || std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
        // Unlike the world's list, this one has children that were never reaped.
        let children = || {
            world
                .command("ps", &["-o", "pid=", "--ppid", &pid.to_string()])
                .run()
                .stdout
                .lines()
                .count()
        };
        let held = || [descriptors(), children(), world.processes().len()];

        take(0..200);
        let memory = resident_memory(pid);
        let before = held();
        take(200..1000);
        let growth = resident_memory(pid).saturating_sub(memory);
        assert!(growth < 1536, "memory grew by {growth} KiB, from {memory} KiB");
        wait_until(
            &format!("descriptors, children and processes to go from {:?} to {before:?}", held()),
            || held().iter().zip(before).all(|(now, before)| *now <= before),
        );
        assert_eq!(world.read("notes.txt").lines().count(), 50);
        shell.send_line("/exit");
        assert_eq!(shell.wait(), 0);
        world.wait_until_gone("");
    }

    #[test]
    #[ignore = "long; run tests/run --endurance"]
    fn a_session_of_ten_thousand_turns_resumes() {
        let world = World::new();
        world.limit_local_context(4096);
        world.converse(&(1..=10_000).map(|n| format!("question {n}.\n")).collect::<String>());
        let resumed =
            world.codexa(&["exec", "--json", "--continue", "go on"]).run().success().result();
        let sent = world.model.last_request().text();
        assert!(sent.contains("question 10000.") && !sent.contains("question 5000."), "{sent}");
        let stored = transcript(&world, resumed["id"].as_str().unwrap());
        assert!(stored.contains("question 1.") && stored.contains("question 10000."));
    }

    #[test]
    #[ignore = "long; run tests/run --endurance"]
    fn two_hundred_kills_lose_nothing() {
        survives_kills(200, 200);
    }
}

#[test]
fn twenty_kills_lose_nothing() {
    survives_kills(20, 20);
}

/// Kills turns and saves at random moments. Every fifth is left alone, to show recovery and set the pace.
fn survives_kills(kills: u32, seed: u64) {
    const USER_FILE: &str = "caf\u{e9}\r\nnot committed\r\n";
    let world = World::new();
    world.write("draft.txt", USER_FILE);
    let saved_model = || {
        let saved: Value =
            serde_json::from_str(&world.read(world.workspace_data().join("providers.json")))
                .unwrap();
        saved["providers"]["local"]["current_model"].as_str().unwrap().to_owned()
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pace = [Duration::ZERO; 2];
    let mut finished = Vec::new();
    let mut model = String::new();
    let mut killed = 0;
    for round in 0.. {
        let spared = round % 5 == 0 || killed >= kills;
        let mut run = |command: Cmd, pace: &mut Duration| -> Output {
            let start = Instant::now();
            let mut running = command.spawn();
            if spared {
                let output = running.wait().success();
                *pace = start.elapsed();
                return output;
            }
            std::thread::sleep(pace.mul_f64(random.f64() * 1.1));
            running.signal(Signal::KILL);
            let output = running.wait();
            assert!([0, 137].contains(&output.code), "{output}");
            killed += u32::from(output.code == 137);
            output
        };

        let prompt = format!("@@ run echo {round} >> notes.txt ;; say answer {round}.");
        let turn = world.codexa(&["exec", "--json", &prompt]).args(if round > 0 {
            &["--continue"]
        } else {
            &[]
        });
        let turn = run(turn, &mut pace[0]);
        let mut events =
            turn.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        if let Some(result) = events.find(|event| event["type"] == "result") {
            finished.push((round, result["id"].as_str().unwrap().to_owned()));
        }

        let wanted = format!("model-{round}");
        let save = run(
            world.codexa(&["--script", "--provider", "local"]).stdin(format!("/model {wanted}\n")),
            &mut pace[1],
        );
        let before = std::mem::replace(&mut model, saved_model());
        assert!(
            model == wanted || (model == before && !save.stdout.contains(&wanted)),
            "{model} is saved after\n{save}"
        );
        assert_eq!(world.read("draft.txt"), USER_FILE);
        if spared && killed >= kills {
            break;
        }
    }

    let sessions: BTreeSet<_> = finished.iter().map(|(_, id)| id).collect();
    let stored: String = sessions.into_iter().map(|id| transcript(&world, id)).collect();
    let notes = world.read("notes.txt");
    for (round, _) in &finished {
        // Once in the prompt and once as the answer.
        assert!(
            stored.matches(&format!("answer {round}.")).count() >= 2,
            "turn {round} is lost:\n{stored}"
        );
        assert!(
            notes.lines().any(|line| line == round.to_string()),
            "the edit of turn {round} is lost"
        );
    }
    assert_eq!(world.git(&["status", "--porcelain"]), "?? draft.txt\n?? notes.txt\n");
}

fn transcript(world: &World, id: &str) -> String {
    world.codexa(&["sessions", "export", id]).run().success().stdout
}

#[test]
fn twenty_shells_share_a_workspace() {
    let world = World::new();
    let mut shells: Vec<_> =
        (0..20).map(|_| world.codexa(&["--provider", "local"]).pty()).collect();
    let mut all_type = |line: fn(usize) -> String| {
        for (n, shell) in shells.iter_mut().enumerate() {
            shell.wait_for_prompt();
            shell.send_line(&line(n));
        }
    };
    all_type(|n| format!("/model model-{n}"));
    all_type(|n| format!("@@ run echo {n} > file{n}.txt ;; say answer {n}."));
    all_type(|_| "/exit".into());
    for (n, shell) in shells.iter_mut().enumerate() {
        assert_eq!(shell.wait(), 0);
        let text = shell.text();
        assert!(
            text.matches(&format!("answer {n}.")).count() == 2 && !text.contains("cannot"),
            "{text}"
        );
        assert!(world.exists(format!("file{n}.txt")), "{text}");
        assert_eq!(world.read(format!("file{n}.txt")), format!("{n}\n"));
    }

    let sessions = world.codexa(&["sessions", "--json", "--limit", "100"]).run().success().json();
    let outcomes: Vec<_> =
        sessions.as_array().unwrap().iter().map(|session| &session["outcome"]).collect();
    assert_eq!(outcomes, ["complete"; 20]);
    let models: BTreeSet<_> =
        world.model.requests().iter().map(|request| request.body["model"].to_string()).collect();
    assert_eq!(models.len(), 20, "each shell keeps the model that it chose");
    world.codexa(&["exec", "hello"]).run().success();
    assert!(world.model.last_request().body["model"].as_str().unwrap().starts_with("model-"));
    world.wait_until_gone("");
}

/// Runs `script` with the data folder on a small file system of its own, which nothing else sees.
#[cfg(target_os = "linux")]
fn on_a_small_disk(world: &World, script: &str) -> Output {
    let mount = r#"mkdir "$CODEXA_DATA_DIR" && mount -t tmpfs -o size=2m tmpfs "$CODEXA_DATA_DIR""#;
    let script = format!("{mount} && codexa exec '@@ say the first answer' || exit\n{script}");
    let output =
        world.command("unshare", &["--map-root-user", "--mount", "sh", "-c", &script]).run();
    assert!(!output.stderr.contains("panicked"), "{output}");
    output
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn a_full_disk_is_named_and_loses_no_finished_turn() {
    let world = World::new();
    let script = r#"
        cat /dev/zero > "$CODEXA_DATA_DIR/filler" 2>/dev/null
        codexa exec --continue '@@ stream 3000 0'; echo "old session: $?"
        codexa exec hello; echo "new session: $?"
        rm "$CODEXA_DATA_DIR/filler"
        codexa exec --continue '@@ say the last answer'"#;
    let output =
        on_a_small_disk(&world, script).success().says("old session: 1").says("new session: 1");
    output.warns("No space left").warns(world.data.to_str().unwrap()).says("the last answer");
    assert!(world.model.last_request().text().contains("the first answer"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn a_read_only_data_folder_is_named_and_can_still_be_read() {
    let world = World::new();
    let script = r#"
        mount -o remount,ro,bind "$CODEXA_DATA_DIR"
        codexa exec hello; echo "saved turn: $?"
        codexa exec --ephemeral '@@ say not saved' && codexa status"#;
    let output = on_a_small_disk(&world, script)
        .success()
        .says("saved turn: 1")
        .says("not saved")
        .says("complete");
    output.warns("Read-only file system").warns(world.data.to_str().unwrap());
}

#[test]
#[ignore = "needs the real agents and sshd; run tests/run"]
fn a_dumb_terminal_works_over_ssh_and_a_detached_run_outlives_the_connection() {
    let world = World::with_agents();
    let ssh = ssh_into(&world);

    let mut shell = ssh("codexa -c codexa.on_hangup=stop").pty();
    assert!(shell.ask("@@ run echo hi > a.txt ;; say made it").contains("made it"));
    assert_eq!(world.read("a.txt"), "hi\n");
    shell.send_line("@@ stall still going on");
    shell.wait_for("still going");
    shell.signal(Signal::KILL);
    assert!(!shell.raw().contains(&0x1b), "an escape byte in:\n{}", shell.text());
    world.wait_until_gone("codex ");

    let mut shell = ssh("codexa --continue").pty();
    shell.ask("@@ say back again");
    assert!(world.model.last_request().text().contains("made it"));
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);

    let asked = world.model.request_count();
    let run = "codexa run --detach '@@ after ../go run touch done.txt ;; say finished' --verify 'test -f done.txt'";
    let mut connection = ssh(&format!("{run} && echo following && codexa attach")).pty();
    connection.wait_for("following");
    wait_until("the run's turn", || world.model.request_count() > asked);
    connection.signal(Signal::KILL);
    world.wait_until_gone("codexa attach");
    let outcome = || world.codexa(&["status", "--json"]).run().json()["outcome"].clone();
    assert_eq!(outcome(), "running");
    world.write("../go", "");
    wait_until("the run's end", || outcome() != "running");
    assert_eq!(outcome(), "complete");
    let mut again = ssh("codexa attach").pty();
    assert_eq!(again.wait(), 0);
    assert!(again.text().contains("complete"), "{}", again.text());
}
