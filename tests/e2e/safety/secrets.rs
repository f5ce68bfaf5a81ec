//! Secrets stay out of what leaves for a model, a file or the clipboard, and code stays as it is.

use serde_json::json;

use super::Route;
use crate::common::answers::{REVIEWING, local, verdict};
use crate::support::World;

const CODE: &str = "token = words.pop()";

fn key() -> String {
    format!("ghp_{}", "aB3".repeat(12))
}

#[test]
fn a_review_leaves_out_secret_and_denied_files_and_names_them() {
    let world = World::new();
    world.model.when(REVIEWING, &verdict(true, json!([])));
    for file in [".env", "deploy/tls.key", "notes/private.md"] {
        world.write(file, "pangolin\n");
    }
    world.write("lexer.py", format!("{CODE}\nclient = Client('{}')\n", key()));
    let review = local(&world, &["review", "-c", "codexa.deny_read=['notes']"]).run();
    review.success().warns(".env, deploy/tls.key, notes/private.md");
    let sent = world.model.last_request().text();
    assert!(sent.contains(CODE) && !sent.contains("pangolin") && !sent.contains(&key()), "{sent}");
}

#[test]
fn code_that_only_looks_like_a_secret_reaches_the_user_and_the_model_as_it_is() {
    let world = World::new();
    world.write("lexer.py", format!("{CODE}\npassword: str = field(default=None)\n"));
    let run = ["run", "--max-repairs", "1", "--verify", "cat lexer.py; false", "fix it"];
    local(&world, &run).run().exits(4).warns(CODE);
    assert!(world.model.last_request().text().contains(&world.read("lexer.py")));
    local(&world, &["--script"]).stdin("!!cat lexer.py\nexplain\n").run().success();
    assert!(world.model.last_request().text().contains(&world.read("lexer.py")));
}

#[test]
fn a_key_that_a_tool_printed_is_masked_in_an_export_a_copy_and_a_handoff() {
    let mut route = Route::new("local");
    route.world.set_env("SHOP_API_TOKEN", "pangolin-pangolin");
    let world = &route.world;
    world.write(world.codexa_config(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
    world.write("keys", format!("before {} pangolin-pangolin after", key()));
    world.model.when("show", "run cat keys ;; file keys");
    route.script(&[], &["show", "/save all ../saved", "/save last ../last"]).success();
    world.model.when("earlier_conversation", "say ok");
    world.codexa(&["exec", "--continue", "--provider", "twin", "go on"]).run().success();
    let export = |flags| world.codexa(&["sessions", "export"]).args(flags).run().success().stdout;
    let handoff = world.model.last_request().text();
    for text in
        [export(&[]), export(&["--json"]), world.read("../saved"), world.read("../last"), handoff]
    {
        assert!(text.contains("before [redacted] [redacted] after"), "{text}");
        assert!(!text.contains(&key()) && !text.contains("pangolin"), "{text}");
    }
}

#[test]
fn a_mention_attaches_no_denied_file() {
    let route = Route::new("local");
    route.world.write(".env", "pangolin");
    route.exec(&["-c", "codexa.deny_read=['.env']", "see @.env"]).run();
    assert!(!route.model_saw("pangolin"));
}
