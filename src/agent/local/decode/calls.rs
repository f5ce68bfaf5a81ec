//! Tool calls, and how a stream's fragments add up to them.

use serde_json::Value;

use super::Echo;
use crate::files::Object;
use crate::text::parse_json;

/// In one answer. A model that writes more is stuck.
pub const MAX_CALLS: usize = 64;

/// How the model is asked to call tools.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum CallForm {
    /// In the API's own fields.
    #[default]
    Native,
    /// Written in its answer.
    Text,
}

#[derive(Debug, Default, PartialEq)]
pub struct Call {
    /// Empty when the server gave none.
    pub id: String,
    pub name: String,
    /// `None` when they are cut off, or not a JSON object.
    pub arguments: Option<Object>,
    pub echo: Echo,
}

impl Call {
    pub(super) fn written(name: &str, arguments: Option<Object>) -> Self {
        // A later request is refused if a call in it has no name.
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("unnamed");
        Self { name: name.to_owned(), arguments, ..Self::default() }
    }
}

/// Arguments come as an object, as JSON text, or as that text encoded again.
pub fn object_of(arguments: Value) -> Option<Object> {
    match arguments {
        Value::Object(object) => Some(object),
        Value::Null => Some(Object::new()),
        Value::String(text) if text.trim().is_empty() => Some(Object::new()),
        Value::String(text) => object_of(parse_json(&text).ok()?),
        _ => None,
    }
}

#[derive(Default)]
struct Partial {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    echo: Echo,
}

#[derive(Default)]
pub struct Fragments(Vec<Partial>);

impl Fragments {
    /// Returns how much the fragment counts towards the answer's size.
    pub fn push(&mut self, fragment: &Value) -> usize {
        let index = fragment["index"].as_u64();
        let function = &fragment["function"];
        let [id, name] =
            [&fragment["id"], &function["name"]].map(|text| text.as_str().unwrap_or_default());
        let arguments = match &function["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            object => object.to_string(),
        };
        // Ollama gives every call index 0, or none, so a new id or a second name also starts a call.
        let same_place = |call: &Partial| index.is_none() || call.index == index;
        let by_id =
            self.0.iter().rposition(|call| !id.is_empty() && call.id == id && same_place(call));
        let continued = by_id.or_else(|| self.0.iter().rposition(same_place)).filter(|at| {
            let call = &self.0[*at];
            let other_id = !id.is_empty() && !call.id.is_empty() && call.id != id;
            let whole = || {
                call.arguments.trim_end().ends_with('}')
                    && parse_json::<Object>(&call.arguments).is_ok()
            };
            let restarts = || {
                call.name != name
                    || other_id
                    || ((by_id.is_none() || !arguments.is_empty()) && whole())
            };
            name.is_empty() || call.name.is_empty() || !restarts()
        });
        if continued.is_none() && self.0.len() < MAX_CALLS {
            self.0.push(Partial { index, ..Partial::default() });
        } else if continued.is_none() {
            return 1 + arguments.len();
        }
        let at = continued.unwrap_or(self.0.len() - 1);
        let call = &mut self.0[at];
        for (field, given) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                given.clone_into(field);
            }
        }
        call.arguments.push_str(&arguments);
        let echoed = fragment.as_object().map_or(0, |fields| call.echo.push(fields));
        1 + id.len() + name.len() + arguments.len() + echoed
    }

    pub fn finish(self) -> Vec<Call> {
        let said = |call: &Partial| !call.name.is_empty() || !call.arguments.is_empty();
        let call = |call: Partial| Call {
            id: call.id,
            echo: call.echo,
            ..Call::written(&call.name, object_of(call.arguments.into()))
        };
        self.0.into_iter().filter(said).map(call).collect()
    }
}
