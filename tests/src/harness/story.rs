//! What happened in a failing case, one line for each step.

use std::cell::RefCell;

use serde::Serialize;
use serde_json::Value;

thread_local! {
    static STORY: RefCell<Option<String>> = const { RefCell::new(None) };
}

const TRUE_BY_DEFAULT: [&str; 5] =
    ["ready", "open", "reclaimable", "required", "selectedNodesOnly"];

/// Adds a line to the story. It costs nothing until a failure is replayed.
pub fn note(step: &impl Serialize) {
    STORY.with_borrow_mut(|story| {
        if let Some(story) = story {
            *story += &brief(&serde_json::to_value(step).expect("plain data"));
            story.push('\n');
        }
    });
}

pub(super) fn of<R>(run: impl FnOnce() -> R) -> (String, R) {
    STORY.set(Some(String::new()));
    let outcome = run();
    (STORY.take().unwrap_or_default(), outcome)
}

/// JSON without its quotes, and without the fields that say nothing.
fn brief(value: &Value) -> String {
    let enclose = |open, parts: Vec<String>, close| match parts.is_empty() {
        true => String::new(),
        false => format!("{open}{}{close}", parts.join(" ")),
    };
    let field = |(key, value): (&String, &Value)| {
        let text = brief(value);
        let usual = TRUE_BY_DEFAULT.contains(&key.as_str()).to_string();
        (!text.is_empty() && text != usual && *value != 0).then(|| format!("{key}={text}"))
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => enclose('[', items.iter().map(brief).collect(), ']'),
        Value::Object(fields) => enclose('{', fields.iter().filter_map(field).collect(), '}'),
        plain => plain.to_string(),
    }
}
