//! Packing and publishing a release. npm's `view` and `publish` are stand-ins, whose registry is a file.

use crate::support::{Output, World};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PACKAGING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging");

const NPM: &str = r#"case $1 in
view) grep -qs "^$2 " published && echo "${2##*@}" ;;
publish)
  id=$(tar -xzOf "$6" package/package.json | node -p 'p = JSON.parse(fs.readFileSync(0)); p.name + "@" + p.version')
  ! grep -qs "^$id " published && ! grep -qsx "$id" refused && echo "$id $5" >> published ;;
esac"#;

fn with_node() -> World {
    let world = World::new();
    for tool in ["node", "npm"] {
        world.install(tool, &format!("exec '{}' \"$@\"", which::which(tool).unwrap().display()));
    }
    world
}

fn publish(world: &World, tarballs: &[&str]) -> Output {
    world.install("npm", NPM);
    world.command(format!("{PACKAGING}/publish"), tarballs).run()
}

#[test]
#[ignore = "needs npm; run tests/run"]
fn a_platform_that_fails_holds_back_the_main_package_and_a_rerun_finishes() {
    let world = with_node();
    let binaries = [".", "linux-x64=README.md", "darwin-arm64=README.md", "win32-x64=README.md"];
    let repository = "git+https://example.invalid/codexa.git";
    let pack = world.command(format!("{PACKAGING}/pack"), &binaries);
    let packed = pack.env("CODEXA_BUILD_REPOSITORY", repository).run().success().stdout;
    let tarballs: Vec<&str> = packed.lines().collect();
    for tarball in &tarballs {
        let manifest = world.command("tar", &["-xzOf", tarball, "package/package.json"]).run();
        assert_eq!(manifest.json()["repository"]["url"], repository, "{tarball}");
    }
    let published = || -> Vec<String> {
        let lines = world.read("published");
        lines.lines().map(|line| line.split('@').next().unwrap().replace("codexa-", "")).collect()
    };

    world.write("refused", format!("codexa-shell-darwin-arm64@{VERSION}\n"));
    publish(&world, &tarballs).exits(1);
    assert_eq!(published(), ["shell-linux-x64"]);

    world.write("refused", "");
    for _ in 0..2 {
        publish(&world, &tarballs).success().says("already published");
        assert_eq!(
            published(),
            ["shell-linux-x64", "shell-darwin-arm64", "shell-win32-x64", "shell"]
        );
    }
}

#[test]
#[ignore = "needs npm; run tests/run"]
fn only_a_pre_release_is_published_as_next() {
    let world = with_node();
    for version in ["1.0.0-rc.1", "1.0.0+build-1"] {
        world.write(
            "package/package.json",
            format!(r#"{{"name": "@a/b", "version": "{version}"}}"#),
        );
        world.sh("tar -czf b.tgz package").run().success();
        publish(&world, &["b.tgz"]).success();
    }
    assert_eq!(world.read("published"), "@a/b@1.0.0-rc.1 next\n@a/b@1.0.0+build-1 latest\n");
}
