//! Fills in the form that MCP and ACP call an elicitation, with a question for each field.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::Outlet;
use super::json::{items, string};
use super::question::{Choice, Choices, Question};
use crate::event::{Approval, ApprovalKind};

pub struct Form {
    /// What it is for, with who asks and any address to visit.
    pub message: String,
    pub schema: Value,
}

impl Form {
    pub fn has_fields(&self) -> bool {
        self.schema["properties"].as_object().is_some_and(|fields| !fields.is_empty())
    }

    /// Returns the reply. One with no field only needs a yes.
    pub fn answer(self, out: &Outlet) -> BoxFuture<'static, Value> {
        let out = out.clone();
        let content = async move {
            if self.has_fields() {
                return self.fill_in(&out).await;
            }
            let approval = Approval::new(ApprovalKind::Tool, self.message);
            out.approve(approval).await.allows().then(Map::new)
        };
        let reply = |content| match content {
            Some(content) => json!({"action": "accept", "content": content}),
            None => json!({"action": "decline"}),
        };
        content.map(reply).boxed()
    }

    /// `None` if a required field gets no answer, or if nobody is there.
    async fn fill_in(&self, out: &Outlet) -> Option<Map<String, Value>> {
        let mut content = Map::new();
        let mut lead = self.message.clone();
        for (name, schema) in self.schema["properties"].as_object()? {
            let is_required = items(&self.schema["required"]).any(|required| required == name);
            let field = Field { name, schema, is_required };
            loop {
                let answer = out.ask(field.question(&std::mem::take(&mut lead))).await?;
                match field.value(&answer) {
                    Ok(Value::Null) if is_required => return None,
                    Ok(Value::Null) => {}
                    Ok(value) => drop(content.insert(name.clone(), value)),
                    Err(problem) => {
                        lead = format!("That does not fit: {problem}.");
                        continue;
                    }
                }
                break;
            }
        }
        Some(content)
    }
}

struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

impl Field<'_> {
    fn question(&self, lead: &str) -> Question {
        let mut text = self.schema["title"].as_str().unwrap_or(self.name).to_owned();
        if let Some(description) = self.schema["description"].as_str() {
            text += &format!(": {description}");
        }
        text += &match &self.schema["default"] {
            Value::Null if self.is_required => " (Enter declines)".to_owned(),
            Value::Null => " (Enter skips it)".to_owned(),
            default => format!(" (Enter takes {default})"),
        };
        Question {
            text: format!("{lead}\n{text}").trim_start().to_owned(),
            options: self.options().into_iter().map(|(choice, _)| choice).collect(),
            choices: if self.schema["type"] == "array" { Choices::Several } else { Choices::One },
        }
    }

    /// Each with its value.
    fn options(&self) -> Vec<(Choice, Value)> {
        let bare = |label: String| Choice { label, description: String::new() };
        if self.schema["type"] == "boolean" {
            return vec![
                (bare("yes".to_owned()), true.into()),
                (bare("no".to_owned()), false.into()),
            ];
        }
        let schema = self.schema.get("items").unwrap_or(self.schema);
        let titled = items(&schema["oneOf"]).chain(items(&schema["anyOf"]));
        let titled = titled.filter_map(|one| {
            let value = one.get("const")?;
            let label = string(one.get("title").unwrap_or(value));
            Some((Choice { label, description: string(&one["description"]) }, value.clone()))
        });
        let named = items(&schema["enum"]).enumerate().map(|(at, value)| {
            (bare(string(schema["enumNames"].get(at).unwrap_or(value))), value.clone())
        });
        titled.chain(named).collect()
    }

    /// Null if there is no answer and no default.
    fn value(&self, answer: &[String]) -> Result<Value, String> {
        let options = self.options();
        let one_value = |typed: &String| {
            let chosen = options.iter().find(|(choice, _)| choice.label == *typed);
            match (chosen, self.schema["type"].as_str()) {
                (Some((_, value)), _) => value.clone(),
                (None, Some("boolean")) if typed.eq_ignore_ascii_case("y") => true.into(),
                (None, Some("boolean")) if typed.eq_ignore_ascii_case("n") => false.into(),
                (None, Some("number" | "integer")) => {
                    typed.parse().map_or_else(|_| typed.as_str().into(), Value::Number)
                }
                (None, _) => typed.as_str().into(),
            }
        };
        let value = match answer {
            [] => return Ok(self.schema["default"].clone()),
            _ if self.schema["type"] == "array" => answer.iter().map(one_value).collect(),
            [first, ..] => one_value(first),
        };
        // A schema that we cannot use is left for its owner to check.
        match jsonschema::options().offline().build(self.schema) {
            Ok(validator) => validator.validate(&value).map_err(|problem| problem.to_string())?,
            Err(_) => return Ok(value),
        }
        Ok(value)
    }
}
