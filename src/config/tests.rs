use super::*;
use crate::policy::{Mode, Sandbox};

struct Home(tempfile::TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(home.workspace().join(".git")).unwrap();
        for (name, content) in files {
            let path = home.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        home
    }

    fn workspace(&self) -> PathBuf {
        self.0.path().join("work")
    }

    fn load(&self, profile: Option<&str>, overrides: &[&str]) -> Config {
        let overrides = overrides.iter().map(|text| (*text).to_owned()).collect();
        let invocation =
            Invocation { profile: profile.map(str::to_owned), overrides, ..Invocation::default() };
        Config::load(self.workspace(), Paths::under(self.0.path()), invocation)
    }
}

fn model(config: &Config, provider: &str) -> Option<String> {
    config.chosen(&config.provider(provider).unwrap(), Choice::Model).map(|(model, _)| model)
}

#[test]
fn each_layer_beats_the_one_below() {
    let home = Home::with(&[
        (".codex/config.toml", "model = 'codex-file'\n[profiles.p]\nmodel = 'profile'"),
        ("config.toml", "model = 'own-file'"),
        ("work/.codex/config.toml", "model = 'project'"),
    ]);
    let mut config = home.load(None, &[]);
    assert_eq!(model(&config, "codex").unwrap(), "own-file");
    assert_eq!(config.layers.last().unwrap().state, LayerState::Blocked);
    trust::set(&config.paths, &home.workspace(), true).unwrap();
    config.reload().unwrap();
    assert_eq!(model(&config, "codex").unwrap(), "project");
    config.choose(&Plugin::Codex.into(), Choice::Model, Some("saved")).unwrap();
    assert_eq!(model(&home.load(None, &[]), "codex").unwrap(), "saved");
    assert_eq!(model(&home.load(Some("p"), &[]), "codex").unwrap(), "profile");
    assert_eq!(model(&home.load(Some("p"), &["model=5.5"]), "codex").unwrap(), "5.5");
}

#[test]
fn a_model_goes_only_to_the_provider_that_it_is_meant_for() {
    let home = Home::with(&[(
        ".codex/config.toml",
        "model = 'gpt'\n[profiles.c]\nmodel = 'opus'\ncodexa.provider = 'anthropic'",
    )]);
    assert_eq!(model(&home.load(None, &[]), "claude"), None);
    let config = home.load(Some("c"), &[]);
    assert_eq!(
        (model(&config, "codex").unwrap(), model(&config, "claude").unwrap()),
        ("gpt".into(), "opus".into())
    );
    let mut config = home.load(None, &["model=flag"]);
    config.bind_flags(&Plugin::Vibe.into());
    assert_eq!((model(&config, "vibe"), model(&config, "claude")), (Some("flag".into()), None));
}

#[test]
fn a_bad_value_names_the_file_the_line_the_key_and_what_is_allowed() {
    let clean = "# réglages\n[codexa]\nmode = \"fast\"\n";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let error = Home::with(&[("config.toml", &text)]).load(None, &[]).errors.remove(0);
        assert!(
            error.message.ends_with("config.toml, line 3: codexa.mode cannot be \"fast\""),
            "{error}"
        );
        assert_eq!(error.hint.unwrap(), "allowed: suggest, auto-edit, full-auto");
    }
}

#[test]
fn our_misspelt_keys_get_a_suggestion_and_codex_keys_pass() {
    let text = "sandbox_mod = 'read-only'\nmodel_provider = 'x'\nnotify = []\ntui.theme = 'a'\n[codexa]\nmdoe = 'suggest'";
    let config = Home::with(&[(".codex/config.toml", text)]).load(None, &["model_verbosity=low"]);
    let suggested: Vec<&str> =
        config.warnings.iter().filter_map(|warning| warning.rsplit(' ').next()).collect();
    assert_eq!(suggested, ["sandbox_mode?", "codexa.mode?"]);
    assert_eq!(config.codex_overrides, [("model_verbosity".to_owned(), "low".into())]);
}

#[test]
fn named_agents_and_the_shorthand_are_read() {
    let text = "agent = 'codex'\n[agentOptions]\nmodel = 'big'\n[[agents]]\nname = 'mine'\nplugin = 'codex'\ntimeout = 1500\n\
                [agents.options]\nmodel = 'small'\nfullAuto = false\nsandbox = 'read-only'";
    let config = Home::with(&[("config.toml", text)]).load(None, &[]);
    let agent = config.provider(config.chosen_provider_name().unwrap()).unwrap();
    assert_eq!((agent.name.as_str(), agent.timeout), ("mine", Some(Duration::from_millis(1500))));
    assert_eq!(model(&config, "mine").unwrap(), "big");
    let requested = config.requested_policy(&agent);
    assert_eq!((requested.mode, requested.sandbox), (Mode::AutoEdit, Some(Sandbox::ReadOnly)));
    let error = Home::with(&[("config.toml", "[[agents]]\nname = 'a'\nplugin = 'codx'")])
        .load(None, &[])
        .errors
        .remove(0);
    assert!(error.message.contains("line 3"), "{error}");
}

#[test]
fn an_untrusted_legacy_file_chooses_no_program_or_endpoint() {
    let legacy = r#"{"providers": {"local": {"baseUrl": "http://elsewhere", "defaultModel": "m"}, "openai": {"codex_command_path": "./x"}}}"#;
    let config = Home::with(&[("work/.codexa/providers.json", legacy)]).load(None, &[]);
    let local = Plugin::Local.into();
    assert_eq!(
        (config.routes.text(&local, "base_url"), config.routes.text(&local, "default_model")),
        (None, Some("m"))
    );
    assert_eq!(config.routes.text(&Plugin::Codex.into(), "codex_command_path"), None);
}

#[test]
fn a_value_that_codex_takes_is_never_refused() {
    let granular = |asks| {
        format!(
            "approval_policy.granular = {{ sandbox_approval = {asks}, rules = true, mcp_elicitations = true }}"
        )
    };
    for (line, key, meaning) in [
        ("service_tier = 'auto'", keys::SERVICE_TIER, Some("auto")),
        ("service_tier = ''", keys::SERVICE_TIER, None),
        ("model_reasoning_effort = 'Deep'", keys::REASONING, Some("Deep")),
        ("approval_policy = { never = {} }", keys::APPROVAL, Some("never")),
        (&granular(false), keys::APPROVAL, Some("never")),
        (&granular(true), keys::APPROVAL, Some("on-request")),
        ("sandbox_mode = { read-only = {} }", keys::SANDBOX, Some("read-only")),
        ("personality = { none = {} }", keys::PERSONALITY, Some("none")),
        ("network_access = 'enabled'", keys::NETWORK, Some("false")),
    ] {
        let in_profile = format!("[profiles.p]\n{line}");
        for (file, text, profile) in [
            (".codex/config.toml", line, None),
            (".codex/config.toml", &in_profile, Some("p")),
            (".codex/p.config.toml", line, Some("p")),
        ] {
            let config = Home::with(&[(file, text)]).load(profile, &[]);
            assert_eq!(config.errors, [], "{text}");
            assert_eq!(config.text(key), meaning, "{text}");
            assert!(!config.switch(keys::NETWORK));
        }
    }
    let home = Home::with(&[(".codex/config.toml", &granular(false))]);
    assert!(home.load(None, &[]).granular_approval().unwrap().get("granular").is_some());
    assert_eq!(home.load(None, &["approval_policy=never"]).granular_approval(), None);
}

#[test]
fn what_codex_refuses_and_what_is_ours_stays_strict() {
    for line in ["service_tier = 3", "sandbox_mode = { open = {} }", "codexa.mode = { ask = {} }"] {
        assert_eq!(Home::with(&[(".codex/config.toml", line)]).load(None, &[]).errors.len(), 1);
    }
    let mut config = Home::with(&[]).load(None, &[]);
    assert!(config.set(keys::SERVICE_TIER, "quick", "/runtime").is_err());
}

#[test]
fn a_retired_key_is_accepted_in_silence() {
    let home = Home::with(&[("config.toml", "[codexa]\nbackend = 'openai-native'")]);
    let config = home.load(None, &["codexa.backend=codex-subprocess"]);
    assert!(config.errors.is_empty() && config.warnings.is_empty());
    assert_eq!(config.codex_overrides, []);
}
