//! The update check, `codexa update` and the npm packages, against a loopback registry.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::support::command::Cmd;
use crate::support::http::Server;
use crate::support::{World, wait_until};

const CURRENT: &str = env!("CARGO_PKG_VERSION");
const NEWER: &str = "99.0.0";
const CACHE: &str = ".codexa-update-check.json";

#[derive(Clone)]
enum Answer {
    Whole(Vec<u8>),
    Half(Vec<u8>),
    Status(u16),
    Silence,
}

/// A world whose npm settings name a registry that starts empty.
struct Setup {
    world: World,
    server: Server,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Setup {
    fn new() -> Self {
        let (answers, asked) = <(Arc<Mutex<HashMap<_, Answer>>>, Arc<Mutex<Vec<_>>>)>::default();
        let shared = (answers.clone(), asked.clone());
        let server = Server::start(move |request, mut response| {
            shared.1.lock().unwrap().push(request.path.clone());
            let answer = shared.0.lock().unwrap().get(&request.path).cloned();
            match answer.unwrap_or(Answer::Status(404)) {
                Answer::Whole(body) => response.bytes(200, "application/json", &body),
                Answer::Half(body) => {
                    response.head(200, "application/octet-stream", Some(body.len()))?;
                    response.write(&body[..body.len() / 2])
                }
                Answer::Status(status) => response.json(status, &json!({"error": "no"})),
                Answer::Silence => response.stall(),
            }
        });
        let mut world = World::new();
        world.set_env("npm_config_registry", server.url());
        world.set_env("CODEXA_CHANNEL", "release");
        Self { world, server, answers, asked }
    }

    fn answer(&self, path: &str, answer: Answer) {
        self.answers.lock().unwrap().insert(format!("/{path}"), answer);
    }

    fn list(&self, manifest: Value) {
        let name = manifest["name"].as_str().unwrap();
        let version = manifest["version"].as_str().unwrap();
        let listing = json!({"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}});
        self.answer(&name.replace('/', "%2F"), Answer::Whole(listing.to_string().into()));
    }

    fn announce(&self, version: &str) {
        self.list(json!({"name": "codexa-shell", "version": version}));
    }

    fn publish(&self, mut manifest: Value, tarball: &[u8], integrity: Option<String>) {
        let path = format!("{}.tgz", manifest["name"].as_str().unwrap());
        manifest["dist"] =
            json!({"tarball": format!("{}/{path}", self.server.url()), "integrity": integrity});
        self.answer(&path, Answer::Whole(tarball.into()));
        self.list(manifest);
    }

    /// Publishes `NEWER`, whose binary is the shell script `program`, and returns its tarball.
    fn release(&self, program: &str, integrity: fn(&[u8]) -> Option<String>) -> Vec<u8> {
        self.world.write("package/bin/codexa", format!("#!/bin/sh\n{program}\n"));
        self.world
            .sh("chmod +x package/bin/codexa && tar -czf release.tgz package")
            .run()
            .success();
        let tarball = std::fs::read(self.world.path("release.tgz")).unwrap();
        self.announce(NEWER);
        self.publish(
            json!({"name": format!("codexa-shell-{}", platform()), "version": NEWER}),
            &tarball,
            integrity(&tarball),
        );
        tarball
    }

    /// Copies the binary under test to `path`, below the world's root.
    fn copy_to(&self, path: &str) -> PathBuf {
        let copy = self.world.root.join(path);
        let paths = [World::binary(), copy.clone()].map(|path| path.display().to_string());
        self.world
            .sh(r#"mkdir -p "${1%/*}" && cp "$0" "$1""#)
            .args(&[&paths[0], &paths[1]])
            .run()
            .success();
        copy
    }

    fn check(&self) -> Cmd {
        self.world.codexa(&["update", "--check"])
    }

    fn shell(&self) -> Cmd {
        self.world.codexa(&["--provider", "local"])
    }

    fn configure(&self, keys: &str) {
        self.world.write(self.world.codexa_config(), format!("[codexa]\n{keys}\n"));
    }

    fn use_real_npm(&self) {
        for tool in ["node", "npm"] {
            self.world
                .install(tool, &format!("exec '{}' \"$@\"", which::which(tool).unwrap().display()));
        }
        self.world.write(
            self.world.home.join(".npmrc"),
            format!("registry={}\nupdate-notifier=false\n", self.server.url()),
        );
    }
}

fn platform() -> String {
    let os = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    format!("{os}-{}", if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" })
}

fn true_hash(bytes: &[u8]) -> Option<String> {
    Some(format!(
        "sha512-{}",
        base64::engine::general_purpose::STANDARD.encode(Sha512::digest(bytes))
    ))
}

#[test]
fn a_check_compares_by_semver() {
    let setup = Setup::new();
    setup.check().run().success().says("codexa-shell is not published");
    for (latest, status) in [
        (NEWER, "available"),
        (CURRENT, "up_to_date"),
        ("0.0.1", "up_to_date"),
        ("99.0.0-rc.1", "up_to_date"),
    ] {
        setup.announce(latest);
        let report = setup.check().args(&["--json"]).run().success().json();
        assert_eq!((&report["status"], &report["latest"]), (&json!(status), &json!(latest)));
    }
}

#[test]
fn a_registry_that_fails_is_named_without_its_password() {
    let setup = Setup::new();
    let address = setup.server.url().replace("//", "//user:hunter2@");
    for (answer, message) in [
        (Answer::Silence, "did not answer"),
        (Answer::Status(503), "503"),
        (Answer::Status(401), "npm's tokens"),
        (Answer::Whole("<html>".into()), "as an npm registry"),
        (Answer::Whole(r#"{"dist-tags": {"latest": "new"}}"#.into()), "no valid latest version"),
    ] {
        setup.answer("codexa-shell", answer);
        let output = setup
            .check()
            .env("npm_config_registry", &address)
            .run()
            .exits(1)
            .warns(message)
            .warns(&setup.server.url());
        assert!(!output.stderr.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_dev_build_and_the_off_switch_ask_nobody() {
    let setup = Setup::new();
    setup.announce(NEWER);
    let dev = |command: Cmd| {
        if cfg!(debug_assertions) {
            command.env_remove("CODEXA_CHANNEL")
        } else {
            command.env("CODEXA_CHANNEL", "local-dev")
        }
    };
    dev(setup.check()).run().success().says("dev build");
    let mut shell = dev(setup.shell()).pty();
    shell.wait_for_prompt();
    assert!(shell.text().contains("dev"), "{}", shell.text());
    shell.ask("hello");

    setup.configure("update_check = false");
    let mut shell = setup.shell().pty();
    shell.wait_for_prompt();
    // Once a shell that started later has checked, the earlier ones would have too.
    let other = ["-c", "codexa.update_check=true", "-c", "codexa.update_package=other"];
    let _later = setup.shell().args(&other).pty();
    wait_until("the later shell's check", || !setup.asked.lock().unwrap().is_empty());
    assert!(shell.ask("/update status").contains("No update check"));
    assert_eq!(*setup.asked.lock().unwrap(), ["/other"]);
    assert!(shell.ask("/update check").contains(NEWER));
}

#[test]
fn only_the_user_chooses_the_package_and_the_registry() {
    let setup = Setup::new();
    setup.announce(CURRENT);
    setup.list(json!({"name": "@acme/codexa", "version": NEWER}));
    let keys =
        format!("update_package = \"@acme/codexa\"\nupdate_registry = \"{}\"", setup.server.url());
    setup.world.write(".codex/config.toml", format!("[codexa]\n{keys}\n"));
    setup.world.codexa(&["config", "trust", "on"]).run().success();
    setup.check().run().success().says("up to date");

    setup.configure(&keys);
    setup.check().env("npm_config_registry", setup.world.model.url()).run().success().says(NEWER);
    setup.configure("update_package = \"@golba98/codexa\"");
    setup.check().run().exits(2).warns("another program");
}

#[test]
fn the_shell_tells_of_a_newer_version_and_falls_back_on_the_last_answer() {
    let setup = Setup::new();
    setup.announce(NEWER);
    for term in ["xterm-256color", "dumb"] {
        let mut shell = setup.shell().term(term).pty();
        wait_until("the notice", || {
            shell.ask("hello");
            shell.text().lines().any(|line| line.contains(NEWER) && !line.contains("> "))
        });
        assert!(shell.ask("/update status").contains("Last checked"));
        assert!(setup.world.read(setup.world.home.join(CACHE)).contains(NEWER));
        setup.answer("codexa-shell", Answer::Status(503));
    }
}

#[test]
fn a_silent_registry_does_not_hold_up_the_shell() {
    let setup = Setup::new();
    setup.answer("codexa-shell", Answer::Silence);
    setup.world.write(
        setup.world.home.join(CACHE),
        include_str!("../fixtures/update-check/original.json"),
    );
    let mut shell = setup.shell().pty();
    assert!(shell.ask("@@ say hello").contains("hello"));
    assert!(shell.ask("/update status").contains("No update check"));
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);
}

#[test]
fn a_standalone_binary_is_replaced_only_by_a_download_that_matches_and_runs() {
    let setup = Setup::new();
    let program = setup.copy_to("opt/codexa");
    let run = |args: &[&str]| setup.world.command(&program, args).run();
    let is_refused = |message| {
        run(&["update"]).exits(1).warns(message);
        run(&["--version"]).success().says(CURRENT);
    };
    let working = &format!("echo codexa {NEWER}");

    setup.announce(CURRENT);
    run(&["update"]).success().says("up to date");
    setup.announce(NEWER);
    is_refused("not published");
    setup.release(working, |_| true_hash(b"another file"));
    is_refused("does not match its integrity hash");
    for missing in [|_: &[u8]| None, |_: &[u8]| Some("sha1-2jmj7l5rSw0yVb/vlWAYkK/YBwk=".into())] {
        setup.release(working, missing);
        is_refused("no SHA-512 integrity hash");
    }
    setup.release("echo a library is missing >&2; exit 127", true_hash);
    is_refused("a library is missing");
    let tarball = setup.release(working, true_hash);
    setup.answer(&format!("codexa-shell-{}.tgz", platform()), Answer::Half(tarball));
    is_refused("cut the download short");

    setup.release(working, true_hash);
    run(&["update", "--check"]).success().says("run: codexa update");
    run(&["--version"]).says(CURRENT);
    run(&["update"]).success().says("Updated");
    run(&["--version"]).success().says(NEWER);
    assert_eq!(program.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn a_copy_that_cargo_installed_is_left_to_cargo() {
    let setup = Setup::new();
    setup.release(&format!("echo codexa {NEWER}"), true_hash);
    let program = setup.copy_to("cargo/bin/codexa");
    let entry = format!(
        "[v1]\n\"codexa-shell {CURRENT} (registry+https://example.invalid/)\" = [\"codexa\"]\n"
    );
    setup.world.write(setup.world.root.join("cargo/.crates.toml"), entry);
    setup
        .world
        .command(&program, &["update"])
        .run()
        .success()
        .says("cargo install --locked codexa-shell");
    setup.world.command(&program, &["--version"]).run().says(CURRENT);
}

#[test]
#[ignore = "needs npm; run tests/run"]
fn npm_is_asked_for_the_registry_outside_the_project() {
    let setup = Setup::new();
    setup.use_real_npm();
    setup.announce(NEWER);
    setup.world.write("package.json", r#"{"scripts": {"check": "codexa update --check"}}"#);
    setup.world.write(".npmrc", format!("registry={}\n", setup.world.model.url()));
    for command in [setup.check(), setup.world.sh("npm run check")] {
        command.env_remove("npm_config_registry").run().success().says(NEWER);
    }
}

#[test]
#[ignore = "needs npm; run tests/run"]
fn a_scope_has_the_registry_that_npm_gives_it() {
    let setup = Setup::new();
    let world = &setup.world;
    setup.use_real_npm();
    setup.configure("update_package = \"@acme/codexa\"");
    let listing = json!({"dist-tags": {"latest": NEWER}}).to_string();
    setup.answer("acme/@acme%2Fcodexa", Answer::Whole(listing.into()));
    let scoped = format!("{}/acme", setup.server.url());
    setup.check().run().success().says("not published");
    setup.check().env("npm_config_@acme:registry", &scoped).run().success().says(NEWER);

    world.write(world.home.join(".npmrc"), "@acme:registry = ${ACME}/\n");
    setup.check().env("ACME", &scoped).run().success().says(NEWER);
    let secret = scoped.replace("//", "//user:hunter2@");
    let output = setup.check().env("ACME", secret).run().exits(1).warns("codexa.update_registry");
    assert!(!output.stderr.contains("hunter2"), "{output}");
}

/// Serves one listing over HTTPS, as a proxy too, and sends plain HTTP there. Prints the two ports.
const TLS_REGISTRY: &str = r#"
const manifest = {name: "codexa-shell", version: "99.0.0"};
const listing = {...manifest, "dist-tags": {latest: "99.0.0"}, versions: {"99.0.0": manifest}};
const keys = {key: fs.readFileSync("server.key"), cert: fs.readFileSync("server.pem")};
const secure = https.createServer(keys, (_, response) => response.end(JSON.stringify(listing)));
const plain = http.createServer((request, response) =>
  response.writeHead(301, {location: `https://127.0.0.1:${secure.address().port}${request.url}`}).end());
plain.on("connect", (_, client) => {
  client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
  client.pipe(net.connect(secure.address().port, "127.0.0.1").on("error", () => {})).pipe(client);
});
secure.listen(0, "127.0.0.1", () => plain.listen(0, "127.0.0.1", () =>
  console.log(secure.address().port, plain.address().port, "ready")));
"#;

const MAKE_CERTIFICATES: &str = "make='openssl req -x509 -newkey rsa:2048 -nodes -days 2'
$make -subj /CN=authority -keyout ca.key -out ca.pem &&
$make -subj /CN=registry -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \\
  -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:registry.invalid";

#[test]
#[ignore = "needs npm and openssl; run tests/run"]
fn a_registry_is_reached_with_the_certificates_and_proxy_that_npm_view_uses() {
    let mut setup = Setup::new();
    // The machine's own file may name certificates.
    setup.world.set_env("npm_config_globalconfig", setup.world.path("absent"));
    let world = &setup.world;
    setup.use_real_npm();
    world.sh(MAKE_CERTIFICATES).run().success();
    let server = world.command("node", &["-e", TLS_REGISTRY]).spawn();
    server.wait_for_stdout("ready");
    let ports = server.stdout();
    let ports: Vec<&str> = ports.split(' ').collect();
    let secure = format!("registry=https://127.0.0.1:{}", ports[0]);
    let plain = format!("http://127.0.0.1:{}", ports[1]);
    let ca = world.path("ca.pem").display().to_string();
    let inline = world.read("ca.pem").replace('\n', "\\n");
    let unset = ("UNUSED", "");

    for (settings, (name, value), is_found) in [
        (secure.clone(), unset, false),
        (format!("{secure}\ncafile={ca}"), unset, true),
        (format!("{secure}\nca=\"{inline}\""), unset, true),
        (format!("{secure}\nca[]=\"{inline}\""), unset, true),
        (format!("{secure}\nstrict-ssl=false"), unset, true),
        (secure.clone(), ("NPM_CONFIG_CAFILE", &ca), true),
        (secure.clone(), ("NODE_EXTRA_CA_CERTS", &ca), true),
        (format!("registry={plain}\ncafile={ca}"), unset, true),
        (
            format!("registry=https://registry.invalid\nhttps-proxy={plain}\ncafile={ca}"),
            unset,
            true,
        ),
    ] {
        world.write(world.home.join(".npmrc"), format!("{settings}\nupdate-notifier=false\n"));
        let view = world.sh("npm view codexa-shell version --fetch-retries=0 --prefer-online");
        for command in [view, setup.check()] {
            let output = command.env_remove("npm_config_registry").env(name, value).run();
            assert_eq!(output.stdout.contains(NEWER), is_found, "{settings} {name}: {output}");
        }
    }
}

#[test]
#[ignore = "needs npm; run tests/run"]
fn the_npm_packages_install_the_native_binary() {
    let setup = Setup::new();
    let world = &setup.world;
    setup.use_real_npm();
    let binary = format!("{}={}", platform(), World::binary().display());
    let packed = world
        .command(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/pack"), &[".", &binary])
        .run()
        .success();
    for name in packed.stdout.lines() {
        let manifest =
            world.command("tar", &["-xzOf", name, "package/package.json"]).run().success().json();
        let tarball = std::fs::read(world.path(name)).unwrap();
        setup.publish(manifest, &tarball, true_hash(&tarball));
    }

    for (prefix, flag) in [("native", ""), ("launcher", "--ignore-scripts")] {
        world.sh(&format!("npm install -g --prefix {prefix} {flag} codexa-shell")).run().success();
        let program = world.path(prefix).join("bin/codexa");
        assert_eq!(std::fs::read(&program).unwrap().starts_with(b"#!"), prefix == "launcher");
        world
            .command(&program, &["exec", "--provider", "local", "-"])
            .stdin("@@ say hello")
            .run()
            .success()
            .says("hello");
        world.command(&program, &["--no-such-flag"]).run().exits(2);
    }
    setup.announce(NEWER);
    world.sh("native/bin/codexa update").run().success().says("npm install -g codexa-shell@latest");
}
