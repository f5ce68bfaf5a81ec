//! Diffs are of bytes and apply, and hold nothing of an ignored file.

use super::{turn, with_ignored_files};
use crate::common::answers::{REVIEWING, verdict};
use crate::common::runs::tree;
use crate::conformance::Route;
use crate::support::World;

#[test]
fn a_patch_applies_both_ways_whatever_the_files_hold() {
    for folder in [".", "sub"] {
        let world = World::new();
        let files: [(&str, &[u8]); 8] = [
            ("crlf", b"\xef\xbb\xbfa\r\nb\r\n"),
            ("latin", b"caf\xe9\n"),
            ("cr", b"a\rb\rc"),
            ("escape", b"\x1b[31mred\n"),
            ("binary", b"\0\x01\x02"),
            ("to link", b"text\n"),
            ("gone", b""),
            ("private", b"x\n"),
        ];
        for (name, content) in files {
            world.write(format!("{folder}/{name}"), content);
        }
        let before = tree(&world);
        let change = r#"printf 'c\r\n' >> crlf; printf 'caf\350\n' > latin; printf 'a\rB\rc' > cr; echo more >> escape;
            head -c 300 /dev/urandom >> binary; printf '\0' > new.bin; rm 'to link' gone; ln -s crlf 'to link';
            echo x > "$(printf 'odd\t"\351')"; touch empty; chmod +x private"#;
        let prompt = format!("@@ run {}", change.replace('\n', " "));
        world.codexa(&["exec", "-C", folder, &prompt]).run().success();
        let after = tree(&world);
        let stat = world.codexa(&["diff", "-C", folder, "--json"]).run().success().json();
        let latin = stat["changes"]["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|file| file["path"] == "latin");
        assert_eq!((&latin.unwrap()["added"], &latin.unwrap()["removed"]), (&1.into(), &1.into()));
        world
            .sh(&format!("cd {folder} && codexa diff > $TMPDIR/p && git apply -R $TMPDIR/p"))
            .run()
            .success();
        assert_eq!(tree(&world), before, "{folder}");
        world.sh("git apply $TMPDIR/p").run().success();
        assert_eq!(tree(&world), after, "{folder}");
        world.write("../tmp/p", stat["patch"].as_str().unwrap());
        world
            .sh(&format!("git apply -R --directory={folder} $TMPDIR/p")
                .replace(" --directory=.", ""))
            .run()
            .success();
        assert_eq!(tree(&world), before, "{folder}");
    }
}

#[test]
fn a_terminal_sees_which_byte_changed_and_no_escape_from_a_file() {
    let world = World::new();
    world.write("latin", b"caf\xe9\n");
    turn(&world, r"printf 'caf\350\n\033[31m\n' > latin");
    let mut terminal = world.codexa(&["diff"]).term("dumb").pty();
    assert_eq!(terminal.wait(), 0);
    assert!(terminal.text().contains(r"+caf\xe8") && !terminal.raw().contains(&0x1b));
}

#[test]
fn a_races_patch_holds_its_binary_files() {
    let world = World::new();
    let agents =
        "[[agents]]\nname = 'a'\nplugin = 'local'\n[[agents]]\nname = 'b'\nplugin = 'local'\n";
    world.write(world.codexa_config(), agents);
    let prompt = r"@@ run printf '\0\1' > logo.png";
    world
        .codexa(&["run", prompt, "--race", "a,b", "--verify", "false", "--max-repairs", "0"])
        .run()
        .exits(4);
    let apply = format!(
        "git apply {}/sessions/*/entrants/a/changes.patch",
        world.workspace_data().display()
    );
    world.sh(&apply).run().success();
    assert_eq!(world.read("logo.png"), "\0\u{1}");
}

#[test]
fn ignored_content_is_shown_only_to_a_user_who_names_the_file() {
    for command in
        ["echo B=2 >> .env", "mv .env public", "cp .env public", "rm .gitignore; echo B=2 >> .env"]
    {
        let world = with_ignored_files(World::new());
        world.model.when(REVIEWING, &verdict(true, serde_json::json!([])));
        let prompt = format!("@@ run {command}; echo visible > a");
        let run =
            world.codexa(&["run", "--json", &prompt, "--review-with", "local"]).run().success();
        let reviewed = world.model.last_request().text();
        assert!(reviewed.contains("+visible"), "{reviewed}");
        let diff = world.codexa(&["diff"]).run().success().warns("not shown");
        let json = world.codexa(&["diff", "--json"]).run().success();
        for shown in [reviewed, run.stdout, diff.stdout, json.stdout] {
            assert!(!shown.contains("heliotrope"), "{command}: {shown}");
        }
        let named = if world.exists("public") { "public" } else { ".env" };
        world.codexa(&["diff", "--only", named]).run().success().says("heliotrope");
    }
}

#[test]
fn an_export_leaves_out_what_the_agent_wrote_to_an_ignored_file() {
    let route = Route::new("local");
    let world = &route.world;
    world.write(".gitignore", "local/\n");
    world.model.queue(&format!(
        "{} ;; {}",
        route.create("local/notes", "heliotrope"),
        route.create("a", "visible")
    ));
    world.codexa(&["exec", "write them"]).run().success();
    let export =
        world.codexa(&["sessions", "export"]).run().success().says("+visible").says("local/notes");
    assert!(!export.stdout.contains("heliotrope"), "{export}");
}
