//! `sessions search` in long answers, in scripts with no spaces, and from an older index.

use serde_json::Value;

use crate::common::stored::{each, json};
use crate::support::World;

fn snippets(world: &World, words: &str) -> Vec<Value> {
    each(&json(world, &["sessions", "search", words]), "snippet")
}

#[test]
fn a_long_answer_gives_a_short_snippet_around_the_match() {
    let world = World::new();
    world.converse("@@ lines 20000 0\n");
    for (words, shown) in [("line", "line"), ("17123", "line 17123.")] {
        let found = snippets(&world, words);
        let snippet = found[0].as_str().unwrap();
        assert!(snippet.contains(shown) && snippet.len() < 200, "{snippet}");
    }
}

#[test]
fn words_are_found_without_spaces_between_them() {
    let world = World::new();
    let prompts = [
        "部署前必须先运行数据库迁移",
        "本番にデプロイする前にpnpmを更新",
        "ต้องสำรองฐานข้อมูลก่อนติดตั้ง",
    ];
    world.converse(&(prompts.join("\n/clear\n") + "\n"));
    for (words, prompt) in [
        ("部署", 0),
        ("库", 0),
        ("迁移 部署", 0),
        ("怎么部署？", 0),
        ("数据库部署", 0),
        ("デプロイ", 1),
        ("pnpm", 1),
        ("ฐานข้อมูล", 2),
    ] {
        assert_eq!(snippets(&world, words), [format!("{} ok", prompts[prompt])], "{words}");
    }
    for words in ["部署 pnpm", "部署测试", "怎么"] {
        assert_eq!(snippets(&world, words), [""; 0], "{words}");
    }
}

#[test]
fn an_index_of_the_first_version_is_built_again() {
    let world = World::new();
    world.converse("部署前先迁移\n");
    let old = rusqlite::Connection::open(world.workspace_data().join("search.sqlite")).unwrap();
    old.execute_batch(
        "CREATE TABLE sessions(number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, bytes INTEGER NOT NULL);
         CREATE VIRTUAL TABLE turns USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2');
         PRAGMA user_version = 1",
    )
    .unwrap();
    assert_eq!(snippets(&world, "迁移"), ["部署前先迁移 ok"]);
}
