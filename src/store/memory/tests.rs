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
fn only_telling_words_recall_an_entry() {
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
