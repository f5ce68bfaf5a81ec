//! Failover from the real agents with their default retries, which the other tests turn off.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use super::{Route, fields};

const FAILOVER_LIMIT: Duration = Duration::from_secs(30);
const APIS: [(&str, &str); 3] =
    [("codex", "responses"), ("claude", "messages"), ("vibe", "completions")];

/// `provider` sends its model requests to `url`, if there is one, and has to fail over for `reason`.
#[track_caller]
fn check_failover(provider: &'static str, url: Option<&str>, failing_step: &str, reason: &str) {
    let route = Route::new(provider);
    let world = &route.world;
    let model = world.model.url();
    let url = url.unwrap_or(&model);
    for path in [world.codex_config(), world.home.join(".vibe/config.toml")] {
        let config = world.read(&path);
        let lines: Vec<&str> =
            config.lines().filter(|line| !line.contains("max_retries")).collect();
        let config = lines.join("\n");
        let is_failing = path.to_string_lossy().contains(&format!("/.{provider}/"));
        world.write(path, if is_failing { config.replace(&model, url) } else { config });
    }
    // Vibe and the local route speak the same API, so a script cannot tell them apart.
    let fallback = if provider == "vibe" { "codex" } else { "local" };
    let (_, api) = APIS.into_iter().find(|(name, _)| *name == provider).unwrap();
    let prompt = format!("@@ on {api} {failing_step} ;; say rescued");
    let started = Instant::now();
    let output = route
        .exec(&["--fallback", fallback, &prompt])
        .env("ANTHROPIC_BASE_URL", url)
        .env_remove("CLAUDE_CODE_MAX_RETRIES")
        .env_remove("VIBE_API_RETRY_MAX_ELAPSED_TIME")
        .run()
        .success();
    assert_eq!(fields(&output, "failover", "reason"), [reason], "{provider}: {failing_step}");
    assert_eq!(output.result()["text"], "rescued");
    assert!(started.elapsed() < FAILOVER_LIMIT, "{provider}: {:?}", started.elapsed());
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_address_where_nothing_listens_fails_over() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (provider, _) in APIS {
        check_failover(provider, Some(&format!("http://{closed}")), "say unreachable", "outage");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_rate_limit_fails_over() {
    for (provider, _) in APIS {
        check_failover(provider, None, "fail 429", "rate_limited");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_outage_with_a_long_retry_after_fails_over() {
    for (provider, _) in APIS {
        check_failover(provider, None, "busy 50", "outage");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_account_with_no_credit_fails_over() {
    for (provider, _) in APIS {
        check_failover(provider, None, "fail 402", "out_of_credit");
    }
    check_failover("codex", None, "fail 429 insufficient_quota", "out_of_credit");
    let low_balance = "fail 400 Your credit balance is too low to access the Anthropic API.";
    check_failover("claude", None, low_balance, "out_of_credit");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_stream_that_keeps_dropping_fails_over() {
    for provider in ["codex", "vibe"] {
        check_failover(provider, None, "cut half", "outage");
    }
}
