//! Which words say what a text is about.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::unspaced::{self, Script};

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

/// Every word, in lower case. In a script with no spaces, that is each run of its letters.
pub fn all(text: &str) -> impl Iterator<Item = String> {
    // A combining accent belongs to its letter.
    let is_letter = |c: char| {
        c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c) || Script::of(c).is_some()
    };
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_letter(c));
        let script = Script::of(rest.chars().next()?);
        let end = rest.find(|c| !is_letter(c) || Script::of(c) != script).unwrap_or(rest.len());
        let word = rest[..end].to_lowercase();
        rest = &rest[end..];
        Some(word)
    })
}

fn script_of(word: &str) -> Option<Script> {
    Script::of(word.chars().next()?)
}

/// What is left of `text` without common words, single letters and small numbers. A part is one word, or in a script
/// with no spaces, the overlapping groups of letters that may be words.
pub fn significant_parts(text: &str) -> Vec<Vec<String>> {
    let is_slight = |word: &str| word.len() < 2 || (word.len() < 3 && word.parse::<u8>().is_ok());
    // Beside other scripts, hiragana spells endings and particles.
    let only_hiragana = all(text).all(|word| script_of(&word) == Some(Script::Hiragana));
    let mut parts = Vec::new();
    for word in all(text) {
        match script_of(&word) {
            Some(Script::Hiragana) if !only_hiragana => {}
            Some(script) => parts.extend(unspaced::parts(&word, script)),
            None if is_slight(&word) || is_common(&word) => {}
            None => parts.push(vec![word]),
        }
    }
    parts
}

/// Each significant word once.
pub fn significant(text: &str) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    significant_parts(text).into_iter().flatten().filter(move |word| seen.insert(word.clone()))
}

/// About how many real words these are. Overlapping groups of letters cover each word more than once.
pub fn count(words: &[String]) -> usize {
    let groups = words.iter().filter(|word| unspaced::occurs_in(word)).count();
    words.len() - groups + groups.div_ceil(3)
}
