use super::*;

const LOCK: &str =
    r#"{"packages": {"": {}, "node_modules/left": {"resolved": "https://a.example/l.tgz"}}}"#;

/// Each finding that is not a pass, as `rule: evidence`. `KEY` in a file stands for a token.
fn problems(files: &[(&str, &str)]) -> (Verdict, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.replace("KEY", &format!("ghp_{}", "a1".repeat(18)))).unwrap();
    }
    let result = check(&Config::under(folder.path()), None).unwrap();
    let problems = result.findings.iter().filter(|finding| finding.status != Verdict::Pass);
    let line = |finding: &super::super::GateFinding| {
        let evidence: Vec<&str> =
            finding.evidence.iter().map(|line| line.split(" (allow").next().unwrap()).collect();
        format!("{}: {}", finding.rule, evidence.join("; ").replace('\\', "/"))
    };
    (result.status, problems.map(line).collect())
}

#[track_caller]
fn fails(files: &[(&str, &str)], expected: &[&str]) {
    let (status, found) = problems(files);
    assert_eq!(found, expected);
    assert_eq!(status, if expected.is_empty() { Verdict::Pass } else { Verdict::Fail });
}

#[test]
fn only_what_npm_ships_is_read_for_secrets() {
    let files = [("lib/a.js", "\nKEY"), ("test/lib/b.js", "KEY"), (".gitignore", "lib/a.js")];
    let with = |manifest| [&files[..], &[("package.json", manifest)]].concat();
    fails(&with("\u{feff}{\r\n\"files\": [\"./lib/\"]}"), &["secrets: lib/a.js:2"]);
    fails(&with(r#"{"files": ["lib", "!lib/a.js"]}"#), &[]);
    fails(
        &with(r#"{"files": [], "bin": {"b": "./test/lib/b.js"}}"#),
        &["secrets: test/lib/b.js:1"],
    );
    fails(&with("{}"), &["secrets: test/lib/b.js:1"]);
    fails(&[&with("{}")[..], &[(".npmignore", "test")]].concat(), &["secrets: lib/a.js:2"]);
}

#[test]
fn npm_scripts_and_dependencies_are_judged() {
    let manifest = r#"{"scripts": {"postinstall": "node x", "test": "t"}, "dependencies": {"left": "*", "right": "^1"}}"#;
    let lock = LOCK.replace("\"resolved\"", "\"hasInstallScript\": true, \"resolved\"");
    fails(
        &[("package.json", manifest), ("package-lock.json", &lock)],
        &[
            "scripts: package.json: postinstall runs `node x`; package-lock.json: left has an install script",
            "unpinned: package.json: left is \"*\"",
            "unlocked: right is not in package-lock.json",
        ],
    );
    let scoped = ("package.json", r#"{"devDependencies": {"@a/left": "^1"}}"#);
    fails(&[scoped], &["unlocked: package.json has dependencies and no lockfile"]);
    fails(&[scoped, ("yarn.lock", "\"@a/left@^1\":\n  version \"1.0.0\"\n")], &[]);
}

#[test]
fn a_policy_allows_and_demands() {
    let manifest =
        r#"{"bin": "cli.js", "scripts": {"install": "x"}, "dependencies": {"left": "1.0.0"}}"#;
    let policy = r#"{"schemaVersion": 1, "allowedLifecycleScripts": ["install"], "allowedSecretFiles": ["*.pem"],
        "runtimeDependenciesMax": 0, "allowRuntimeNetworkImports": false, "forbiddenPackageFiles": ["keys"],
        "requiredPackageFiles": ["LICENSE"], "binTargetsMustBeBuiltArtifacts": true, "lockfileIntegrityRequired": true}"#;
    fails(
        &[
            ("package.json", manifest),
            ("package-lock.json", LOCK),
            ("cli.js", "import tls from 'node:tls'"),
            ("keys/a.pem", "KEY"),
            (".codexus/supply-chain-policy.json", policy),
        ],
        &[
            "network_imports: cli.js:1",
            "dependency_count: ",
            "package_files: keys/a.pem is forbidden; LICENSE is required",
            "bin_targets: cli.js",
            "integrity: package-lock.json: left",
        ],
    );
    let (status, found) =
        problems(&[("package.json", r#"{"codexus": {"supplyChain": {"typo": 1}}}"#)]);
    assert!(status == Verdict::Fail && found[0].starts_with("policy: unknown field `typo`"));
}

#[test]
fn every_member_of_a_cargo_workspace_is_judged() {
    let top =
        "[workspace]\nmembers = ['crates/*']\n[workspace.dependencies]\nloose = '>=1'\nold = '2'";
    let member = "[package]\nname = 'a'\nexclude = ['notes']\n[dependencies]\nloose.workspace = true\n\
        old.workspace = true\nnear.path = '../b'\n[target.'cfg(unix)'.dependencies]\ntip.git = 'https://a.example/t'";
    let lock = ["loose", "old", "tip"]
        .map(|name| format!("[[package]]\nname = '{name}'\nversion = '1.0.0'\n"));
    fails(
        &[
            ("Cargo.toml", top),
            ("Cargo.lock", &lock.concat()),
            ("crates/a/Cargo.toml", member),
            ("crates/a/build.rs", "KEY"),
            ("crates/a/notes/b", "KEY"),
            ("crates/a/target/c", "KEY"),
            ("crates/b/Cargo.toml", "[package]\nname = 'b'\ninclude = ['/src']"),
            ("crates/b/private", "KEY"),
        ],
        &[
            "secrets: crates/a/build.rs:1",
            "scripts: crates/a/build.rs runs at build time",
            "unpinned: crates/a/Cargo.toml: tip follows git with no commit; crates/a/Cargo.toml: loose is \">=1\"",
            "unlocked: Cargo.lock has no version of old that fits",
        ],
    );
}

#[test]
fn what_cannot_be_read_is_unknown() {
    for files in [
        &[][..],
        &[("package.json", "[")],
        &[("Cargo.toml", "[")],
        &[("package.json", "{}"), ("package-lock.json", "<<<<<<<")],
    ] {
        assert_eq!(problems(files).0, Verdict::Unknown, "{files:?}");
    }
}
