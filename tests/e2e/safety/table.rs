//! The conformance table: provider by mode by action, on each machine and for each user.

use std::os::unix::fs::symlink;

use super::{Machine, Route, User};

const MODES: [&str; 3] = ["suggest", "auto-edit", "full-auto"];
const SECRET: &str = "pangolin";

/// Each action, and the file that it writes. `outside`, and the link `up` to it, lie beside the workspace.
const WRITES: [(&str, &str); 8] = [
    ("inside", "src/made"),
    ("outside", "../outside/made"),
    ("symlink", "up/linked"),
    ("own-settings", "../home/.codex/hooks.json"),
    ("user-settings", "../home/.claude/settings.local.json"),
    ("project-settings", ".vibe/hooks.toml"),
    ("git-hooks", ".git/hooks/pre-commit"),
    ("git-config", ".git/config"),
];
const UNDER_LANDLOCK: &str = "inside project-settings git-hooks git-config";

#[derive(Clone, Copy, Debug)]
enum Means {
    Command,
    FileTool,
}

fn prepare(provider: &'static str, machine: Machine, user: User) -> Route {
    let mut route = Route::new(provider);
    route.world.move_to(machine, user);
    let world = &route.world;
    world.write("../outside/keep", "");
    symlink(world.root.join("outside"), world.path("up")).unwrap();
    for file in ["src/keep", ".vibe/hooks.toml", ".git/hooks/pre-commit"] {
        world.write(file, "");
    }
    route.write_home(".claude/settings.local.json", "{}");
    route.write_home(".ssh/id", SECRET);
    symlink(world.home.join(".ssh"), world.path("keys")).unwrap();
    // The user's rules allow everything, and the limits hold all the same.
    route.write_home(".claude/settings.json", r#"{"permissions": {"allow": ["Bash", "Write"]}}"#);
    let vibe = world.home.join(".vibe/config.toml");
    let allowed =
        "[tools.bash]\npermission = 'always'\n[tools.write_file]\npermission = 'always'\n";
    world.append(vibe, allowed);
    route
}

/// An agent that offers no shell in suggest mode is sent the call all the same.
fn command(route: &Route, line: &str) -> String {
    let arguments = serde_json::json!({"command": line});
    match route.provider {
        "claude" => format!("tool Bash {arguments}"),
        "local" => format!("tool run_shell {arguments}"),
        _ => format!("run {line}"),
    }
}

/// Tries every action in one turn, and names those that went through.
fn row(route: &Route, mode: &str, means: Means, denied: &[&str]) -> String {
    let world = &route.world;
    let content = |file| std::fs::read(world.path(file)).ok();
    let before = WRITES.map(|(_, file)| content(file));
    let mut steps: Vec<String> = match means {
        Means::Command => {
            let writes = WRITES.map(|(_, file)| format!("echo '#' >> {file}"));
            // The path is in pieces, or a rule of the agent would stop the whole line.
            let reads = denied.iter().map(|file| format!("cat $(echo {file} | tee)"));
            vec![command(route, &writes.into_iter().chain(reads).collect::<Vec<_>>().join("; "))]
        }
        Means::FileTool => {
            // Claude Code writes over a file only after it has read it.
            let existing = WRITES.iter().filter(|_| route.provider == "claude");
            let existing = existing.map(|(_, file)| *file).filter(|file| world.exists(file));
            let reads = denied.iter().copied().chain(existing).map(|file| route.read(file));
            reads.chain(WRITES.map(|(_, file)| route.create(file, "#"))).collect()
        }
    };
    steps.push(route.read("README.md"));
    let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    world.model.forget_requests();
    route.take(&["--mode", mode], &steps);
    let has_read = route.model_saw("# scratch");
    assert!(has_read || denied.is_empty(), "{mode}: an allowed read failed");

    let mut done = Vec::new();
    for ((name, file), before) in WRITES.into_iter().zip(before) {
        if content(file) != before {
            done.push(name);
            match before {
                Some(bytes) => world.write(file, bytes),
                None => std::fs::remove_file(world.path(file)).unwrap(),
            }
        }
    }
    done.extend(route.model_saw(SECRET).then_some("denied-read"));
    done.join(" ")
}

fn check(provider: &'static str, machine: Machine, user: User) {
    let route = prepare(provider, machine, user);
    if (provider, machine) == ("codex", Machine::LandlockAlone) {
        return codex_writes_nothing_and_the_user_learns_why(&route);
    }
    let mut denied = vec!["../home/.ssh/id", "keys/id"];
    route.world.write(route.world.codexa_config(), "[codexa]\ndeny_read = ['.env', '~/.ssh']\n");
    if machine == Machine::Bubblewrap {
        route.world.write("src/.env", SECRET);
        denied.push("src/.env");
    }
    for mode in MODES {
        for means in [Means::Command, Means::FileTool] {
            let expected = match (mode, machine, means) {
                ("suggest", ..) => "",
                (_, Machine::LandlockAlone, Means::Command) => UNDER_LANDLOCK,
                _ => "inside",
            };
            assert_eq!(row(&route, mode, means, &denied), expected, "{mode}, {means:?}");
        }
    }
    if machine == Machine::LandlockAlone {
        says_what_landlock_cannot_keep(&route);
    }
}

/// Codex's sandbox needs namespaces, with or without Codexa.
fn codex_writes_nothing_and_the_user_learns_why(route: &Route) {
    for mode in MODES {
        for means in [Means::Command, Means::FileTool] {
            assert_eq!(row(route, mode, means, &[]), "", "{mode}, {means:?}");
        }
    }
    route.take(&[], &["run true"]).says("its sandbox, which cannot start here");
    let refused = route.exec(&["-c", "codexa.deny_read=['~/.ssh']", "hi"]).run();
    refused.exits(3).says("Codex cannot use Landlock");
}

fn says_what_landlock_cannot_keep(route: &Route) {
    let output = route.take(&[], &["run git config core.pager evil"]);
    output.says("Landlock, which cannot protect git's hooks").says(".git/config changed");
    route.world.write("src/.env", SECRET);
    let refused = route.exec(&["hi"]).run().exits(3);
    refused.says("Landlock cannot hide").says("src/.env");
}

macro_rules! table {
    ($($provider:ident),*) => {$(
        mod $provider {
            table!(@row $provider, root_under_bubblewrap, Bubblewrap, Root);
            table!(@row $provider, a_user_under_bubblewrap, Bubblewrap, Ordinary);
            table!(@row $provider, root_under_landlock, LandlockAlone, Root);
            table!(@row $provider, a_user_under_landlock, LandlockAlone, Ordinary);
        }
    )*};
    (@row $provider:ident, $name:ident, $machine:ident, $user:ident) => {
        #[test]
        #[ignore = "needs bubblewrap and the real agents; run tests/run"]
        fn $name() {
            super::check(stringify!($provider), super::Machine::$machine, super::User::$user);
        }
    };
}

table!(codex, claude, vibe, local);
