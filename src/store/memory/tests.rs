use super::*;

fn memory_of(texts: &[&str]) -> (tempfile::TempDir, Memory) {
    let folder = tempfile::tempdir().unwrap();
    let mut memory = Memory::open(&Paths::under(folder.path())).unwrap();
    memory
        .add(texts.iter().map(|text| Note::new(text, None, &[], None).unwrap()).collect())
        .unwrap();
    (folder, memory)
}

fn ids(entries: Result<Vec<Entry>>) -> Vec<i64> {
    entries.unwrap().iter().map(|entry| entry.id).collect()
}

#[test]
fn only_significant_words_recall_an_entry() {
    let (_folder, memory) = memory_of(&[
        "Migrations must be reversible",
        "Always use the formatter when you change any file in this project",
        "The staging database listens on port 6543, behind the bastion in Zürich",
        "Run tests with `pnpm test:unit`",
    ]);
    let long = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike";
    for (prompt, expected) in [
        ("write a migration for the orders table", vec![1]),
        (
            "Please fix the code in this project, and tell me when you have changed the files",
            vec![],
        ),
        ("how do I run the tests?", vec![4]),
        ("which port does the staging database use for migrations", vec![3, 1]),
        ("zurich", vec![3]),
        ("Zu\u{308}rich", vec![3]),
        (&format!("{long} port"), vec![]),
        (&format!("{long} staging port"), vec![3]),
        (&format!("{long} migration"), vec![1]),
        ("", vec![]),
    ] {
        assert_eq!(ids(memory.relevant_to(prompt)), expected, "{prompt}");
    }
}

#[test]
fn a_word_that_most_entries_hold_recalls_none() {
    let texts: Vec<String> = (0..40).map(|n| format!("widget number{n}")).collect();
    let (_folder, memory) = memory_of(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(ids(memory.relevant_to("the widget")), [0; 0]);
    assert_eq!(ids(memory.relevant_to("the widget number7")), [8]);
}

#[test]
fn search_ranks_and_falls_back_to_parts_of_words() {
    let (_folder, memory) = memory_of(&[
        "the parser is slow",
        "a parser regression in CRLF",
        "数据库端口是6543",
        "c++",
    ]);
    assert_eq!(ids(memory.search("the parser regressions", 5)), [2, 1]);
    assert_eq!(ids(memory.search("parser NOT slow", 1)), [1]);
    assert_eq!(ids(memory.search("端口", 5)), [3]);
    assert_eq!(ids(memory.search("++", 5)), [4]);
    assert_eq!(ids(memory.search("%", 5)), [0; 0]);
}

#[test]
fn a_forgotten_entry_leaves_the_file_and_its_id_is_not_used_again() {
    let (_folder, mut memory) = memory_of(&["kept", "xylophone"]);
    memory.revise(&[2], &[]).unwrap();
    let file = std::fs::read(&memory.path).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("xylophon"));
    assert_eq!(ids(memory.add(vec![Note::new("later", None, &[], None).unwrap()])), [3]);
}

#[test]
fn recall_and_search_need_no_spaces_between_words() {
    let (_folder, memory) = memory_of(&[
        "部署前必须先运行数据库迁移",
        "デプロイの前に鍵を更新してください",
        "ต้องสำรองฐานข้อมูลก่อนติดตั้ง",
        "安装依赖用pnpm而不是yarn",
        "Logos are exported as SVG",
    ]);
    for (prompt, expected) in [
        ("怎么部署？", vec![1]),
        ("请帮我把新的版本部署到生产环境，然后通知团队", vec![1]),
        ("デプロイはどうやりますか", vec![2]),
        ("鍵はどこですか", vec![2]),
        ("ติดตั้งอย่างไร", vec![3]),
        ("why pnpm?", vec![4]),
        ("怎么导出SVG图标", vec![5]),
        ("必须运行这个吗", vec![]),
        ("テストを書いてください", vec![]),
        ("ช่วยเขียนบทความหน่อย", vec![]),
    ] {
        assert_eq!(ids(memory.relevant_to(prompt)), expected, "{prompt}");
        assert_eq!(ids(memory.search(prompt, 5)), expected, "{prompt}");
    }
}

#[test]
fn an_upgrade_keeps_every_entry_and_leaves_no_copy_of_a_forgotten_one() {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths::under(folder.path());
    let path = paths.workspace_data.join(FILE);
    std::fs::create_dir_all(&paths.workspace_data).unwrap();
    std::fs::write(&path, include_bytes!("../../../tests/fixtures/memory/v1.sqlite")).unwrap();
    let old = Memory { connection: Connection::open(&path).unwrap(), path: path.clone() };
    let add =
        "INSERT INTO entries (text, tags, created_at) VALUES ('部署前先迁移 xylophone', '', 0)";
    old.connection.execute(add, []).unwrap();
    let id = old.connection.last_insert_rowid();
    let before = old.list(usize::MAX).unwrap();
    drop(old);

    let mut memory = Memory::existing(&paths).unwrap().unwrap();
    assert_eq!(memory.list(usize::MAX).unwrap(), before);
    assert_eq!(ids(memory.relevant_to("怎么部署？")), [id]);
    memory.revise(&[id], &[]).unwrap();
    assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("xylophon"));
}
