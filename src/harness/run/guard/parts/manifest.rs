//! Manifests hold a project's dependencies, which may change, beside its checks' settings.

use serde_json::Value;

use crate::harness::run::file_names::is_named_as_check;
use crate::harness::run::reach::Reach;

/// Each list has the keys that are a part of the checks. A `/` goes one level down.
const PACKAGE_KEYS: [&str; 13] = [
    "ava",
    "babel",
    "c8",
    "config",
    "eslintConfig",
    "eslintIgnore",
    "jest",
    "mocha",
    "nyc",
    "prettier",
    "standard",
    "tap",
    "xo",
];
const CARGO_KEYS: [&str; 11] = [
    "lib/doctest",
    "lib/harness",
    "lib/test",
    "lints",
    "package/autotests",
    "profile/dev",
    "profile/test",
    "test",
    "workspace/default-members",
    "workspace/exclude",
    "workspace/lints",
];
const TOOL_SECTIONS: [&str; 12] = [
    "bandit",
    "black",
    "coverage",
    "flake8",
    "isort",
    "mypy",
    "pycodestyle",
    "pylint",
    "pyright",
    "pytest",
    "ruff",
    "tox",
];

pub fn package_json(old: &str, new: &str, reach: &Reach) -> Option<String> {
    let parse = |text| serde_json::from_str::<Value>(text).ok().filter(Value::is_object);
    let Some((before, now)) = parse(old).zip(parse(new)) else { return Some(old.to_owned()) };
    let mut manifest = now.clone();
    for key in PACKAGE_KEYS {
        copy(&before, &mut manifest, &[key]);
    }
    let scripts = [&before, &now].into_iter().filter_map(|one| one["scripts"].as_object());
    for name in scripts.flat_map(|scripts| scripts.keys()) {
        let was_a_check = is_named_as_check(name) && before["scripts"].get(name).is_some();
        // A fix may well change how the product is built.
        let only_builds = name == "build" && !reach.named.contains(name);
        if was_a_check || (reach.package_scripts.contains(name) && !only_builds) {
            copy(&before, &mut manifest, &["scripts", name]);
        }
    }
    keep_members(&before, &mut manifest, &["workspaces"]);
    (manifest != now).then(|| format!("{manifest:#}\n"))
}

pub fn cargo_toml(old: &str, new: &str) -> Option<String> {
    with_toml(old, new, |before, manifest| {
        for key in CARGO_KEYS {
            copy(before, manifest, &Vec::from_iter(key.split('/')));
        }
        keep_members(before, manifest, &["workspace", "members"]);
        keep_members(before, manifest, &["features", "default"]);
        for program in manifest.get_mut("bin").and_then(Value::as_array_mut).into_iter().flatten() {
            let mut earlier = before["bin"].as_array().into_iter().flatten();
            let earlier = earlier.find(|one| one["name"] == program["name"]);
            for key in ["test", "harness", "required-features"] {
                copy(earlier.unwrap_or(&Value::Null), program, &[key]);
            }
        }
    })
}

pub fn pyproject_toml(old: &str, new: &str) -> Option<String> {
    with_toml(old, new, |before, manifest| {
        for tool in TOOL_SECTIONS {
            copy(before, manifest, &["tool", tool]);
        }
    })
}

pub fn setup_cfg(old: &str, new: &str) -> Option<String> {
    let split = |text: &str| {
        let mut is_of_tool = false;
        let (tools, others): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| {
            if line.starts_with('[') {
                is_of_tool = TOOL_SECTIONS.iter().any(|tool| line.contains(tool));
            }
            is_of_tool
        });
        (tools.join("\n").trim().to_owned(), others.join("\n"))
    };
    let (old_tools, _) = split(old);
    let (new_tools, others) = split(new);
    (old_tools != new_tools).then(|| format!("{others}\n\n{old_tools}\n"))
}

fn with_toml(old: &str, new: &str, put_back: impl Fn(&Value, &mut Value)) -> Option<String> {
    let parse = |text| toml::from_str::<Value>(text).ok();
    let Some((before, now)) = parse(old).zip(parse(new)) else { return Some(old.to_owned()) };
    let mut manifest = now.clone();
    put_back(&before, &mut manifest);
    (manifest != now).then(|| toml::to_string(&manifest).unwrap_or_else(|_| old.to_owned()))
}

fn find<'a>(value: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| value.get(key))
}

/// Makes `to` have at `path` what `from` has there.
fn copy(from: &Value, to: &mut Value, path: &[&str]) {
    let wanted = find(from, path);
    let Some((last, parents)) = path.split_last() else { return };
    if wanted == find(to, path) {
        return;
    }
    let Some(mut object) = to.as_object_mut() else { return };
    for parent in parents {
        object = crate::files::object_at(object, parent);
    }
    match wanted {
        Some(value) => object.insert((*last).to_owned(), value.clone()),
        None => object.shift_remove(*last),
    };
}

/// For a list that may grow, and whose members bring tests with them.
fn keep_members(from: &Value, to: &mut Value, path: &[&str]) {
    let members = |value| find(value, path).and_then(Value::as_array).cloned().unwrap_or_default();
    let now = members(to);
    if members(from).iter().any(|member| !now.contains(member)) {
        copy(from, to, path);
    }
}
