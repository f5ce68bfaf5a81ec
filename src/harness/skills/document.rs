//! The `SKILL.md` around a procedure, in the form that Codex and Claude Code both load.

use super::origin::SourceRun;
use crate::store::memory::words;
use crate::{paths, text};

/// Both agents allow 64 characters in a name.
const MAX_SLUG: usize = 40;
const MAX_DESCRIPTION: usize = 300;
const PROCEDURE: &str = "\n## Procedure\n";
const CHECKS: &str = "\n## Checks\n";
pub const TRIGGER: &str = "Use when";

/// The task's first significant words, and a random suffix so that skills from different folders do not collide.
pub fn new_id(task: &str) -> String {
    let mut slug = String::new();
    let plain = |word: &String| word.len() < 20 && word.bytes().all(|b| b.is_ascii_alphanumeric());
    for word in words::significant(&summary(task)).filter(plain).take(4) {
        if slug.len() + word.len() < MAX_SLUG {
            slug.extend([&word, "-"]);
        }
    }
    let end = paths::short_hash(uuid::Uuid::new_v4().as_bytes());
    format!("{}{}", if slug.is_empty() { "skill-" } else { &slug }, &end[..6])
}

/// The skill's name as agents see it.
pub fn name(id: &str) -> String {
    format!("codexa-{id}")
}

/// One line, without secrets or the angle brackets that a description may not hold.
fn summary(text: &str) -> String {
    let start = text::redact(&text::clean(&text[..text.floor_char_boundary(8 << 10)]));
    let line = start.replace(['<', '>'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    line[..line.floor_char_boundary(MAX_DESCRIPTION)].to_owned()
}

/// `draft` is the agent's answer. A first line that starts with `TRIGGER` becomes the description.
pub fn compose(id: &str, origin: &SourceRun, draft: &str) -> String {
    let draft = text::redact(&text::clean(draft));
    let (description, procedure) = match draft.trim().split_once('\n') {
        Some((first, rest)) if first.starts_with(TRIGGER) => (summary(first), rest),
        _ => (summary(&format!("{TRIGGER} the task is like this one: {}", origin.task)), &*draft),
    };
    let checks =
        origin.rules.checks.iter().map(|check| text::redact(check).replace('\n', "\n    "));
    format!(
        "---\nname: {}\ndescription: {}\n---\n\n# {id}\n{PROCEDURE}\n{}\n{CHECKS}\n\
         The work is done only when these pass. Leave them and the existing tests as they are.\n\n    {}\n",
        name(id),
        // A JSON string is a YAML string, whatever it holds.
        text::to_json(&description),
        procedure.trim(),
        checks.collect::<Vec<_>>().join("\n    ")
    )
}

fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (front, _) = text.strip_prefix("---\n")?.split_once("\n---\n")?;
    let value = front.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.trim()).filter(|value| !value.is_empty())
}

/// Why an agent would not load the text, or should not be given it.
pub fn fault(text: &str) -> Option<String> {
    if field(text, "name").and(field(text, "description")).is_none() {
        return Some("SKILL.md does not start with a name and a description".to_owned());
    }
    text::KNOWN_SECRET.is_match(text).then(|| "SKILL.md contains a key or token".to_owned())
}

impl super::Skill {
    pub fn description(&self) -> String {
        let written = field(&self.text, "description").unwrap_or_default();
        serde_json::from_str(written).unwrap_or_else(|_| written.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::run::Rules;
    use crate::event::tree::ObjectId;

    #[test]
    fn any_task_gives_a_safe_id_and_a_file_that_loads() {
        let pieces =
            ["../", "\n---\n", "name: x", "\"", "é", "<b>", " ", "parser", "\0", "Long123456"];
        let mut random = fastrand::Rng::with_seed(6);
        let safe = regex::Regex::new("^[a-z0-9]+(-[a-z0-9]+)+$").unwrap();
        for length in 0..200 {
            let task: String = (0..length).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let id = new_id(&task);
            assert!(safe.is_match(&id) && name(&id).len() <= 64, "{id}");
            let run = String::new();
            let provider = String::new();
            let rules = Rules::default();
            let origin =
                SourceRun { run, provider, task: task.clone(), start: ObjectId([0; 32]), rules };
            let text = compose(&id, &origin, &task);
            assert_eq!((fault(&text), field(&text, "name")), (None, Some(name(&id).as_str())));
            assert_eq!(text.lines().nth(3), Some("---"), "{text}");
        }
    }
}
