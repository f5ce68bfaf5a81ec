//! Which words say what a text is about.

use std::collections::HashSet;
use std::sync::LazyLock;

/// English function words, and the words that any request to a coding agent may hold.
const COMMON: &str = "
    a about above after again against all almost already also always am an and another any anything
    are aren around as at avoid back bad be because been before being below best better between both
    but by can cannot could couldn did didn do does doesn don done down during each either else even
    ever every everything few first for from further go good got had has hasn have haven he hello her
    here hey hi him his how however i if in inside instead into is isn it its just last least less
    let like ll made many may maybe me might more most much must my never new next no none nor not
    nothing now of off ok okay old on once one only onto or other our out over own per please quite
    rather re really right same shall she should shouldn since so some something still such sure than
    thank that the their them then there these they thing this those though three through time to
    today too two under unless until up upon us ve very via was wasn way we well were weren what
    when where whether which while who whole whose why will with within without won would wouldn yes
    yet you your
    add answer ask bug call change check code codebase come continue create edit error explain fail
    failure file find fix folder function get getting give help implement issue keep know line
    look make mean need note pass prefer problem project put question read remember remove repo
    repository run running said say see set show start take task tell think try update use user want
    work write wrong";

fn is_common(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON.split_whitespace().collect());
    let stems = ["", "s", "es", "d", "ed", "ing"].iter().filter_map(|end| word.strip_suffix(end));
    let with_its_e = word.strip_suffix("ing").map(|stem| format!("{stem}e"));
    stems.chain(with_its_e.as_deref()).any(|stem| SET.contains(stem))
}

/// Every word, in lower case.
pub fn all(text: &str) -> impl Iterator<Item = String> {
    // A combining accent belongs to its letter.
    let separates = |c: char| !c.is_alphanumeric() && !('\u{300}'..='\u{36f}').contains(&c);
    text.split(separates).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Each word once, but for common ones, single letters and small numbers.
pub fn telling(text: &str) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    let is_slight = |word: &str| word.len() < 2 || (word.len() < 3 && word.parse::<u8>().is_ok());
    all(text).filter(move |word| !is_slight(word) && !is_common(word) && seen.insert(word.clone()))
}
