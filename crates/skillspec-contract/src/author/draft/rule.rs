//! What the drafter finds: rules that a hook can enforce, and sentences that it left alone.

use serde_json::{Map, Value, json};

use crate::model::Tool;
use crate::v2::{Quote, std_tools};

/// A sentence, and what a hook does about it.
#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    /// The name of its tool or requirement. It follows from what is bound and not from the line,
    /// and no two rules of a draft share one. A `std.*` name needs no declaration.
    pub name: String,
    /// The author's sentence.
    pub quote: Quote,
    /// What the hook does.
    pub action: Action,
    /// Shell lines that are denied or asked about, as `action` says.
    pub stops: Vec<String>,
    /// Similar lines that pass every rule of the draft.
    pub passes: Vec<String>,
}

/// What a hook does for a rule.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// The calls are denied.
    Deny(Calls),
    /// The user is asked about the calls.
    Ask(Calls),
    /// A command must pass once files have changed.
    Check(Check),
}

/// The fields of a tool. All are empty for a `std.*` one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Calls {
    /// Its patterns.
    pub tool: Tool,
    /// Its `content`.
    pub content: Vec<String>,
    /// Its `except`.
    pub except: Tool,
    /// Its `direct`.
    pub direct: bool,
}

/// The fields of a requirement.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Check {
    /// Its `check`.
    pub command: String,
    /// Its `before`. Without any, it is owed before the agent finishes.
    pub before: Vec<String>,
    /// Its `watch`.
    pub watch: Vec<String>,
}

/// A sentence that reads as a rule, and is not enforced.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    /// The author's sentence.
    pub quote: Quote,
    /// Why it is not enforced, as a phrase in lower case.
    pub reason: String,
    /// The rule that it would be, if it names calls and is only in doubt.
    pub candidate: Option<Rule>,
}

impl Rule {
    /// Whether its name is that of a built-in tool.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with(std_tools::PREFIX)
    }

    /// The parts of a guard contract that the rule adds: `tools` or `requirements`, `quotes`,
    /// `entry.tool_boundary` or `routes`, and `tests`. The route is [`super::ROUTE`], and its
    /// phase [`super::PHASE`].
    pub fn fragment(&self) -> Value {
        let name = self.name.as_str();
        let mut parts = json!({});
        match &self.action {
            Action::Deny(calls) | Action::Ask(calls) => {
                if !self.is_built_in() {
                    parts["tools"] = json!({ name: calls.fields() });
                }
                let denies = matches!(self.action, Action::Deny(_));
                let list = if denies { "forbid" } else { "permission_required_for" };
                parts["entry"] = json!({ "tool_boundary": { list: [name] } });
            }
            Action::Check(Check { command, before, watch }) => {
                let fields = json!({
                    "description": self.quote.text, "check": command, "before": before, "watch": watch,
                });
                parts["requirements"] = json!({ name: without_empty(fields) });
                let phases = json!([{ "id": super::PHASE, "requires": [name] }]);
                parts["routes"] =
                    json!([{ "id": super::ROUTE, "execution_plan": { "phases": phases } }]);
            }
        }
        parts["quotes"] = json!({ name: self.quote });
        parts["tests"] = json!([self.test()]);
        parts
    }

    fn test(&self) -> Value {
        let stopped = if matches!(self.action, Action::Ask(_)) { "asks" } else { "denies" };
        let lists = [(stopped, &self.stops), ("allows", &self.passes)].into_iter();
        let mut expect: Map<_, _> = lists
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(field, lines)| (field.to_owned(), json!({ super::PHASE: lines })))
            .collect();
        if expect.is_empty() {
            expect.insert("plan_phases".to_owned(), json!([super::PHASE]));
        }
        json!({ "name": self.name, "input": "any task", "expect": expect })
    }
}

impl Calls {
    /// The tool as a contract declares it.
    pub fn fields(&self) -> Value {
        let mut fields = json!(self.tool);
        fields["content"] = json!(self.content);
        fields["except"] = json!(self.except);
        fields["direct"] = json!(self.direct);
        without_empty(fields)
    }
}

fn without_empty(mut fields: Value) -> Value {
    let empty = [json!([]), json!({}), json!(false)];
    fields.as_object_mut().into_iter().for_each(|all| all.retain(|_, it| !empty.contains(it)));
    fields
}
