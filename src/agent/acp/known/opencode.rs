//! OpenCode. Versions 1 and 2 are different programs of one name.

use std::path::PathBuf;

use semver::Version;
use serde_json::Value;

use super::opencode_rules::{self, Rules};
use super::{first_in, opencode_store, would_run_untrusted};
use crate::agent::acp::dialect::{self, Aside, Dialect, UsageReport};
use crate::agent::acp::errors::{NO_REPLY, status_of};
use crate::agent::acp::flavor::{ANY, ExtraFolders, Flavor, Launch, OwnMode, Request};
use crate::agent::consent::Action;
use crate::agent::json::{items, string};
use crate::agent::{Driver, OwnReading, Setup};
use crate::error::{Code, Error, Result};
use crate::files;
use crate::paths::env_path;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "OpenCode",
        program: "opencode",
        program_variables: &["OPENCODE_EXECUTABLE"],
        install: "npm install -g @opencode/cli",
        login: "opencode auth login",
        logout: "opencode auth logout",
        interface: "opencode",
        guarantees_suggest: true,
        ..ANY.driver
    },
    protocol_arguments: &["acp"],
    launch,
    needs_version: true,
    // Its modes are agents. Our rules are written for `build`; with none, the user's default agent stays.
    mode: |setup| {
        if opencode_rules::limits_tools(setup) {
            OwnMode::Required("build")
        } else {
            (ANY.mode)(setup)
        }
    },
    extra_folders: ExtraFolders::Reached,
    own_reading: |setup| {
        OwnReading::in_project(setup, if setup.config.trusted { &["AGENTS.md"] } else { &[] })
    },
    reason_to_ask,
    unguarded_settings: &[".opencode", "opencode.json", "opencode.jsonc"],
    dialect: &DIALECT_2,
    ..ANY
};

pub static DIALECT_1: Dialect = Dialect {
    usage: UsageReport::Turn,
    journals: &[opencode_store::LOG],
    read_store: opencode_store::requests_since,
    opens_signed_out: true,
    stops_at_denial: true,
    may_authenticate: false,
    ..dialect::STANDARD
};

pub static DIALECT_2: Dialect = Dialect {
    read_update,
    usage: UsageReport::Turn,
    stops_at_denial: true,
    is_slow_to_be_ready: true,
    may_authenticate: false,
    ..dialect::STANDARD
};

fn launch(setup: &Setup, version: Option<&Version>) -> Result<Launch> {
    let is_version_1 = version.is_none_or(|version| version.major < 2);
    let mut launch = if is_version_1 { launch_version_1(setup)? } else { Launch::default() };
    let mut settings = Rules::read(&setup.config)?.settings_for(setup)?;
    if !setup.config.trusted {
        launch.env.push(("OPENCODE_DISABLE_PROJECT_CONFIG", "1".into()));
        // Version 2 reads this name first.
        launch.env.push(("OPENCODE_CONFIG_PROJECT_DISABLE", "1".into()));
        // Formatters and language servers run the project's own tools, and the code in their settings.
        settings.extend(["formatter", "lsp"].map(|key| (key.to_owned(), false.into())));
    }
    if !settings.is_empty() {
        launch
            .env
            .push((opencode_rules::INLINE_VARIABLE, Value::from(settings).to_string().into()));
    }
    Ok(launch)
}

fn launch_version_1(setup: &Setup) -> Result<Launch> {
    const IGNORED: &str = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore";
    let config = &setup.config;
    let mut launch = Launch::default();
    // It exits if it cannot put a `.gitignore` in each folder of settings.
    let mut folders = vec![config.paths.home.join(".opencode")];
    folders.extend(env_path("OPENCODE_CONFIG_DIR"));
    if config.trusted {
        let project = opencode_rules::project_folders(config);
        folders.extend(project.iter().map(|folder| folder.join(".opencode")));
        if !project.iter().any(|folder| folder.join("AGENTS.md").exists()) {
            launch.also_reads = OwnReading::in_project(setup, &["CLAUDE.md"]).files;
        }
    } else if let Some(plugin) = project_plugin(setup) {
        return Err(would_run_untrusted(setup, &plugin));
    }
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let file = folder.join(".gitignore");
        if !setup.policy.may_write() && folder.starts_with(&config.project_root) && !file.exists() {
            let name = files::relative(setup.workspace(), &file);
            let message =
                format!("OpenCode 1 has to write {name} first, and suggest mode writes nothing");
            return Err(Error::unavailable(Code::CannotEnforce, message)
                .hint("run `opencode` here once, or take a turn in another mode"));
        }
        launch.own_files.push((file, IGNORED));
    }
    Ok(launch)
}

/// Version 1 loads a project's plugins even when it is told to skip the project's config.
fn project_plugin(setup: &Setup) -> Option<PathBuf> {
    let config = &setup.config;
    let names_plugins = |file: &PathBuf| match files::read_jsonc::<Value>(file) {
        Ok(None) => false,
        Ok(Some(settings)) => ["plugin", "plugins"].iter().any(|key| match &settings[key] {
            Value::Array(plugins) => !plugins.is_empty(),
            other => !other.is_null(),
        }),
        // OpenCode may read what we cannot.
        Err(_) => true,
    };
    let folders = opencode_rules::project_folders(config);
    let mut plugins = folders
        .iter()
        .flat_map(|folder| [".opencode/plugin", ".opencode/plugins"].map(|name| folder.join(name)));
    let in_a_folder = plugins.find_map(|folder| first_in(&folder));
    in_a_folder.or_else(|| opencode_rules::project_files(config).into_iter().find(names_plugins))
}

/// By itself it asks nothing that matters to a mode. So a question is ours only if our rules have caused it.
fn reason_to_ask(setup: &Setup, request: &Request) -> Option<String> {
    // Version 1 asks before it touches another folder, and a writable root has been allowed already.
    let input = request.call.raw_input.as_ref().unwrap_or(&Value::Null);
    let mut folders = items(&input["directories"]).chain(input.get("parentDir"));
    let is_allowed =
        |folder: &Value| setup.policy.covers(setup.workspace(), string(folder).as_ref());
    if let Some(first) = folders.next() {
        let are_allowed = is_allowed(first) && folders.all(is_allowed);
        return (!are_allowed).then(|| "OpenCode asks before it leaves the project".to_owned());
    }
    let tool = match request.action {
        Action::Command => "bash",
        Action::Edit(_) => "edit",
        _ => "",
    };
    let is_ours = opencode_rules::asking_tools(setup).contains(&tool)
        && Rules::read(&setup.config).is_ok_and(|rules| !rules.asks_about(tool));
    (!is_ours).then(|| "OpenCode's permission settings ask".to_owned())
}

fn read_update(update: &Value) -> Option<Aside> {
    let error = update["_meta"]["opencode/retry"].get("error")?;
    Some(Aside::Retry(status_of(&error["status"]).unwrap_or(NO_REPLY), string(&error["message"])))
}
