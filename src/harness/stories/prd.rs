//! `prd.json`, in Ralph's format: reading it, choosing the next story, and marking one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::files::{self, Object};
use crate::store;

/// Keys of other task formats. They are refused, since ignoring them would silently lose their meaning.
const FOREIGN_STORY_KEYS: [&str; 4] = ["status", "subtasks", "estimated_hours", "files"];
const FOREIGN_TOP_KEYS: [&str; 2] = ["prd", "tasks"];

/// The first of these that a file has names its list.
const NAME_KEYS: [&str; 5] = ["name", "project", "projectName", "title", "branchName"];
const DEFAULT_PRIORITY: f64 = 3.0;

/// The error says what is wrong, and where.
type Parsed<T> = std::result::Result<T, String>;

#[derive(Clone, Debug)]
pub struct Prd {
    pub name: String,
    pub description: String,
    /// A document's path, relative to the file.
    pub source: Option<String>,
    pub branch: Option<String>,
    pub stories: Vec<Story>,
}

#[derive(Clone, Debug)]
pub struct Story {
    pub id: String,
    pub title: String,
    pub description: String,
    pub criteria: Vec<String>,
    pub labels: Vec<String>,
    pub notes: String,
    pub depends_on: Vec<String>,
    pub passes: bool,
    priority: f64,
}

impl Prd {
    pub fn read(path: &Path) -> Result<Self> {
        let bad = |problem: &str, hint| {
            Error::usage(Code::BadPrd, format!("{}: {problem}", path.display())).hint(hint)
        };
        let text = files::read_text(path).map_err(Error::into_usage)?.unwrap_or_default();
        if text.lines().any(|line| line.trim_start().starts_with("```")) {
            let hint = "delete the lines with ``` and any text around them";
            return Err(bad("the JSON is inside a Markdown code fence", hint));
        }
        let document = files::read_json(path).map_err(Error::into_usage)?.ok_or_else(|| {
            bad("the file is missing or empty", "`codexa plan TASK --prd FILE` writes one")
        })?;
        Self::parse(&document).map_err(|problem| bad(&problem, "correct the file, then run again"))
    }

    pub fn parse(document: &Value) -> Parsed<Self> {
        let top = Fields::of(document, "the top level".to_owned())?;
        top.refuse(&FOREIGN_TOP_KEYS, "the stories belong in userStories")?;
        let listed: Vec<Value> = top.required(key_of_stories(top.object), "a list of stories")?;
        let mut names = NAME_KEYS.iter().filter_map(|key| document[key].as_str());
        let prd = Self {
            name: names.find(|name| !name.trim().is_empty()).unwrap_or("Stories").to_owned(),
            branch: top.optional("branchName", "text")?.filter(|name: &String| !name.is_empty()),
            description: top.optional("description", "text")?.unwrap_or_default(),
            source: document["metadata"]["sourcePrd"].as_str().map(str::to_owned),
            stories: listed.iter().zip(1..).map(Story::parse).collect::<Parsed<_>>()?,
        };
        prd.check_order().map(|()| prd)
    }

    /// Ids are unique, and no story waits for itself.
    fn check_order(&self) -> Parsed<()> {
        let mut by_id = HashMap::new();
        if let Some(twin) =
            self.stories.iter().find(|story| by_id.insert(&story.id, *story).is_some())
        {
            return Err(format!("two stories have the id {}", twin.id));
        }
        // A walk with its own stack, since a chain of stories can be longer than the call stack.
        let mut entered = HashSet::new();
        let mut cleared = HashSet::new();
        for first in &self.stories {
            let mut path = vec![(&first.id, first.depends_on.iter())];
            entered.insert(&first.id);
            while let Some((id, dependencies)) = path.last_mut() {
                let Some(next) = dependencies.next() else {
                    cleared.insert(*id);
                    path.pop();
                    continue;
                };
                if cleared.contains(next) {
                    continue;
                }
                let Some(story) = by_id.get(next) else { continue };
                if !entered.insert(next) {
                    let cycle = path.iter().map(|(id, _)| *id).skip_while(|id| *id != next);
                    let cycle: Vec<&str> = cycle.chain([next]).map(String::as_str).collect();
                    return Err(format!("the dependencies form a cycle: {}", cycle.join(" -> ")));
                }
                path.push((next, story.depends_on.iter()));
            }
        }
        Ok(())
    }

    /// A sentence for each dependency that names no story.
    pub fn unknown_dependencies(&self) -> Vec<String> {
        let known: HashSet<&String> = self.stories.iter().map(|story| &story.id).collect();
        let pairs =
            self.stories.iter().flat_map(|story| story.depends_on.iter().map(|id| (&story.id, id)));
        pairs
            .filter(|(_, id)| !known.contains(id))
            .map(|(story, id)| format!("{story} depends on {id}, which is not a story"))
            .collect()
    }

    /// The stories that do not pass yet.
    pub fn open(&self) -> impl Iterator<Item = &Story> {
        self.stories.iter().filter(|story| !story.passes)
    }

    /// The open story whose dependencies are met and whose priority number is lowest. Ties keep the file's order.
    pub fn next(&self, skipped: &HashSet<String>) -> Option<&Story> {
        let open: HashSet<&String> = self.open().map(|story| &story.id).collect();
        self.open()
            .filter(|story| !skipped.contains(&story.id))
            .filter(|story| story.depends_on.iter().all(|id| !open.contains(id)))
            .min_by(|a, b| a.priority.total_cmp(&b.priority))
    }
}

#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Open,
    Passed { notes: &'a str },
}

/// Sets `passes` on the stories with these ids, in the file as it is now. The rest of the file is kept.
pub fn mark(path: &Path, ids: &[String], mark: Mark) -> Result<()> {
    files::update_json(path, |document| {
        let listed = document.get_mut(key_of_stories(document)).and_then(Value::as_array_mut);
        let is_meant = |story: &&mut Value| {
            Label::deserialize(&story["id"]).is_ok_and(|id| ids.contains(&id.into()))
        };
        for story in listed.into_iter().flatten().filter(is_meant) {
            match mark {
                Mark::Open => story["passes"] = false.into(),
                Mark::Passed { notes } => {
                    story["passes"] = true.into();
                    story["completionNotes"] = notes.into();
                }
            }
        }
        files::object_at(document, "metadata")
            .insert("updatedAt".to_owned(), store::log::now().into());
    })
}

fn key_of_stories(document: &Object) -> &'static str {
    let has = |key| document.contains_key(key);
    if has("stories") && !has("userStories") { "stories" } else { "userStories" }
}

/// People and models write an id or a priority with quotes or without.
#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Text(String),
    Number(serde_json::Number),
}

impl From<Label> for String {
    fn from(label: Label) -> Self {
        match label {
            Label::Text(text) => text,
            Label::Number(number) => number.to_string(),
        }
    }
}

impl Story {
    pub fn heading(&self) -> String {
        format!("{}: {}", self.id, self.title)
    }

    fn parse((listed, position): (&Value, usize)) -> Parsed<Self> {
        let id = Fields::of(listed, format!("story number {position}"))?.name("id")?;
        let fields = Fields::of(listed, format!("story {id}"))?;
        fields.refuse(&FOREIGN_STORY_KEYS, "use passes for its state and notes for details")?;
        let text = |key| fields.optional(key, "text").map(Option::unwrap_or_default);
        let list = |key| fields.optional(key, "a list of text").map(Option::unwrap_or_default);
        let depends_on: Option<Vec<Label>> = fields.optional("dependsOn", "a list of ids")?;
        Ok(Self {
            title: fields.name("title")?,
            description: text("description")?,
            criteria: list("acceptanceCriteria")?,
            labels: list("labels")?,
            notes: text("notes")?,
            depends_on: depends_on.into_iter().flatten().map(String::from).collect(),
            passes: fields.required("passes", "true or false")?,
            priority: fields.number("priority")?.unwrap_or(DEFAULT_PRIORITY),
            id,
        })
    }
}

struct Fields<'a> {
    object: &'a Object,
    owner: String,
}

impl<'a> Fields<'a> {
    fn of(value: &'a Value, owner: String) -> Parsed<Self> {
        let object = value.as_object().ok_or_else(|| format!("{owner} must be an object"))?;
        Ok(Self { object, owner })
    }

    fn optional<T: DeserializeOwned>(&self, key: &str, allowed: &str) -> Parsed<Option<T>> {
        Deserialize::deserialize(self.object.get(key).unwrap_or(&Value::Null))
            .map_err(|_| format!("in {}, {key} must be {allowed}", self.owner))
    }

    fn required<T: DeserializeOwned>(&self, key: &str, allowed: &str) -> Parsed<T> {
        self.optional(key, allowed)?
            .ok_or_else(|| format!("{} has no {key} ({allowed})", self.owner))
    }

    fn name(&self, key: &str) -> Parsed<String> {
        let name = String::from(self.required::<Label>(key, "text")?);
        if name.trim().is_empty() {
            return Err(format!("in {}, {key} is empty", self.owner));
        }
        Ok(name)
    }

    fn number(&self, key: &str) -> Parsed<Option<f64>> {
        let Some(label) = self.optional::<Label>(key, "a number")? else { return Ok(None) };
        let number = String::from(label).trim().parse().ok().filter(|one: &f64| one.is_finite());
        number.map(Some).ok_or_else(|| format!("in {}, {key} must be a number", self.owner))
    }

    fn refuse(&self, keys: &[&str], instead: &str) -> Parsed<()> {
        match keys.iter().find(|key| self.object.contains_key(**key)) {
            Some(key) => Err(format!("{} cannot have {key}; {instead}", self.owner)),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn story(id: &str, extra: Value) -> Value {
        let mut story = json!({"id": id, "title": "t", "passes": false});
        story.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        story
    }

    fn parse(stories: Vec<Value>) -> Parsed<Prd> {
        Prd::parse(&json!({"project": "p", "userStories": stories}))
    }

    #[test]
    fn stories_go_by_dependency_then_priority_then_position() {
        let mut prd = parse(vec![
            story("last", json!({"priority": 99})),
            story("waits", json!({"priority": 1, "dependsOn": ["plain", "absent"]})),
            story("plain", json!({"priority": null})),
            story("first", json!({"priority": 1})),
            story("negative", json!({"priority": -4})),
            story("done", json!({"passes": true})),
            story("sixth", json!({"priority": "6"})),
            story("tied", json!({"priority": 6})),
        ])
        .unwrap();
        let mut order = Vec::new();
        while let Some(id) = prd.next(&HashSet::new()).map(|story| story.id.clone()) {
            prd.stories.iter_mut().find(|story| story.id == id).unwrap().passes = true;
            order.push(id);
        }
        assert_eq!(order, ["negative", "first", "plain", "waits", "sixth", "tied", "last"]);
    }

    #[test]
    fn a_fault_is_named_with_its_story() {
        let after = |id, earlier: &str| story(id, json!({"dependsOn": [earlier]}));
        for (stories, expected) in [
            (vec![after("a", "b"), after("b", "c"), after("c", "b")], "a cycle: b -> c -> b"),
            (vec![after("a", "a")], "a cycle: a -> a"),
            (vec![after("a", "x"), after("a", "y")], "two stories have the id a"),
            (vec![json!({"id": "a", "title": "t"})], "story a has no passes"),
            (vec![after("a", "x"), json!({"title": "t"})], "story number 2 has no id"),
            (vec![json!("a")], "story number 1 must be an object"),
            (vec![story("a", json!({"passes": "no"}))], "in story a, passes must be true or false"),
            (
                vec![story("a", json!({"priority": "high"}))],
                "in story a, priority must be a number",
            ),
            (vec![story("a", json!({"title": " "}))], "in story a, title is empty"),
            (vec![story("a", json!({"status": "done"}))], "story a cannot have status"),
        ] {
            let problem = parse(stories).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }

    #[test]
    fn a_long_chain_with_shared_dependencies_is_no_cycle() {
        let link = |n: usize| {
            story(&n.to_string(), json!({"dependsOn": [(n + 1).to_string(), (n + 2).to_string()]}))
        };
        let prd = parse((0..20_000).map(link).collect()).unwrap();
        assert_eq!(prd.next(&HashSet::new()).unwrap().id, "19999");
    }
}
