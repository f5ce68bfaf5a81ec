//! aichat, the nearest line-oriented chat shell, as a reference.

use std::path::{Path, PathBuf};

use crate::support::World;

/// Points aichat at the world's model, and returns the program's path.
pub fn set_up(world: &mut World) -> String {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/aichat/bin/aichat");
    let program = std::env::var_os("CODEXA_BENCH_AICHAT").map_or(installed, PathBuf::from);
    assert!(
        program.exists(),
        "{} is missing: run benches/run, or set CODEXA_BENCH_AICHAT",
        program.display()
    );
    let folder = world.home.join("aichat");
    let config = serde_json::json!({"model": "scripted:scripted", "clients": [{"type": "openai-compatible",
        "name": "scripted", "api_base": format!("{}/v1", world.model.url()), "models": [{"name": "scripted"}]}]});
    world.write(folder.join("config.yaml"), config.to_string());
    world.set_env("AICHAT_CONFIG_DIR", folder);
    program.display().to_string()
}
