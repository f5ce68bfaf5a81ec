use crate::support::{Output, World};

/// Its origin is on GitHub by name, and git is told to use a bare repository on disk in its place.
fn world_with_origin() -> World {
    let world = World::new();
    let origin = "https://plain-words@github.com/own/name.git";
    let bare = world.root.join("bare.git").display().to_string();
    world.git(&["init", "-q", "--bare", &bare]);
    world.git(&["config", &format!("url.{bare}.insteadOf"), origin]);
    world.git(&["remote", "add", "origin", origin]);
    world
}

fn install_gh(world: &World, status: &str) {
    world.install(
        "gh",
        &format!("case $1 in --version) echo gh version 2.0.0;; *) {status};; esac"),
    );
}

fn diagnose(world: &World) -> Output {
    let output = world.codexa(&["--script"]).stdin("/diagnose github\n").run();
    assert!(!format!("{}{}", output.stdout, output.stderr).contains("plain-words"));
    output
}

#[test]
fn a_sound_set_up_passes_and_the_repository_is_left_as_it_was() {
    let world = world_with_origin();
    install_gh(
        &world,
        r#"echo "Logged in to github.com"; echo "- Token: plain-words"; echo "- Token scopes: 'repo'""#,
    );
    let listing =
        || world.sh("find . -type f -exec cksum {} + -o -print | sort").run().success().stdout;
    let before = listing();
    diagnose(&world).success().says("You can publish to own/name");
    assert_eq!(listing(), before);
}

#[test]
fn each_blocker_has_its_remedy() {
    let world = world_with_origin();
    install_gh(&world, "exit 1");
    world.write(".git/index.lock", "");
    std::fs::remove_dir_all(world.root.join("bare.git")).unwrap();
    diagnose(&world)
        .says("gh auth login")
        .says("cannot reach https://github.com/own/name.git")
        .says("index.lock exists")
        .says("cannot publish");
    assert!(world.exists(".git/index.lock"));
}

#[test]
fn outside_a_repository_it_says_so() {
    let world = World::new().without_git();
    install_gh(&world, r#"echo "Logged in to github.com" >&2; echo "Token scopes: 'gist'" >&2"#);
    diagnose(&world).says("gh auth refresh").says("no remote named origin").says("git init");
}

#[test]
fn only_the_active_account_counts_and_an_ssh_alias_is_its_host() {
    let stale = "X Failed to log in to github.com account old";
    let sound = "Logged in to github.com account new\n- Token scopes: 'repo'";
    for (other, active, host, verdict) in [
        (stale, sound, "github.com", "You can publish to own/name"),
        (sound, stale, "github.com", "not signed in"),
        (stale, sound, "example.test", "not a repository on github.com"),
    ] {
        let world = world_with_origin();
        let origin = "git@work:own/name.git";
        world.git(&["remote", "set-url", "origin", origin]);
        world.git(&[
            "config",
            &format!("url.{}.insteadOf", world.root.join("bare.git").display()),
            origin,
        ]);
        world.install("ssh", &format!(r#"[ "$*" = "-G -- work" ] && echo hostname {host}"#));
        let status = format!("{other}\n- Active account: false\n{active}\n- Active account: true");
        install_gh(&world, &format!("echo \"{status}\"; exit 1"));
        diagnose(&world).says(verdict);
    }
}
