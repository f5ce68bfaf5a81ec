//! What a failover may and may not change.

use crate::exec::exec;
use crate::support::World;

fn with_agents_named(world: World, tables: &str) -> World {
    world.write(world.codexa_config(), tables);
    world
}

#[test]
fn work_before_a_failover_does_not_pass_for_the_next_providers_answer() {
    let world = with_agents_named(World::new(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
    world.model.when("earlier_conversation", "empty");
    world.model.queue("run echo working ;; fail 429");
    world.model.otherwise("empty");
    let output = exec(&world).args(&["--json", "--fallback", "twin", "do it"]).run().exits(1);
    assert_eq!(output.result()["provider"], "twin");
    output.says("\"failover\"").says("empty_answer");
}

#[test]
fn an_account_out_of_credit_is_named_and_not_waited_for() {
    for script in ["@@ fail 402", "@@ fail 429 insufficient_quota"] {
        let world = World::new();
        let alone = exec(&world).args(&["-c", "codexa.rate_limit_wait=600", script]).run();
        alone.exits(6).warns("out of credit");
        assert_eq!(world.model.request_count(), 1);
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_fallback_is_held_to_the_limits_in_force_and_leaves_the_settings_alone() {
    let wild = "[[agents]]\nname = 'wild'\nplugin = 'local'\noptions = { sandbox = 'danger-full-access' }\n";
    let world = with_agents_named(World::new(), wild);
    let touch = |name: &str| format!("run touch {} ;; say tried", world.home.join(name).display());
    world.model.queue("fail 429");
    world.model.otherwise(&touch("by-failover"));
    let shell = world.codexa(&["--script", "--provider", "local", "--fallback", "wild"]);
    let output = shell.stdin("go\n/permissions sandbox\n").run().success();
    assert!(output.stdout.contains("sandbox: workspace-write\n"), "{}", output.stdout);
    output.warns("wild takes over");
    world.codexa(&["exec", "--continue", &format!("@@9 {}", touch("by-resume"))]).run().success();
    assert!(
        !world.exists(world.home.join("by-failover"))
            && !world.exists(world.home.join("by-resume"))
    );

    let chosen = format!("/provider wild\n@@9 {}\n", touch("by-choice"));
    world.codexa(&["--script", "--continue"]).stdin(chosen).run().success();
    assert!(world.exists(world.home.join("by-choice")));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn claude_still_takes_turns_after_a_fallback_with_looser_options_was_tried() {
    let wild = "[[agents]]\nname = 'wild'\nplugin = 'codex'\noptions = { sandbox = 'danger-full-access' }\n";
    let world = with_agents_named(World::with_agents(), wild);
    let shell = world.codexa(&["--script", "--provider", "claude", "--fallback", "wild"]);
    let inputs =
        "@@ on messages fail 429 ;; say codex answers\n/provider claude\n@@9 say claude answers\n";
    shell.stdin(inputs).run().success().says("codex answers").says("claude answers");
}
