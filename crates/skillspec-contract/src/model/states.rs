//! What the agent says and asks.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;

/// One state of the contract's state machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// Commands, recipes, code or closures to carry out.
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<ActionId>,
    /// A snippet to say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub say: Option<SnippetId>,
    /// A question to ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask: Option<ElicitationId>,
    /// The state that follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<StateId>,
    /// The state that follows a yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub yes: Option<StateId>,
    /// The state that follows a no.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no: Option<StateId>,
}

/// A question for the user, with fixed choices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Elicitation {
    /// The question as the user should see it.
    pub question: String,
    /// At least one choice.
    pub choices: Vec<Choice>,
    /// When the question must be asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required_when: Vec<Condition>,
    /// The choice to suggest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<ChoiceId>,
    /// How many choices may be taken at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_choices: Option<u32>,
}

/// One answer to a question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// The choice's name, as given to `progress answer`.
    pub id: ChoiceId,
    /// The choice as the user should see it.
    pub label: String,
    /// What the choice means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Facts that the choice establishes.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sets: IndexMap<String, Value>,
    /// The route that the choice leads to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<RouteId>,
    /// The state that the choice leads to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<StateId>,
    /// The worst that the choice can do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safety: Option<Safety>,
}

/// A situation in which a question must be asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// This route was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<RouteId>,
    /// This fact is not known yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
    /// The input matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicate: Option<Predicate>,
}

/// A fixed text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snippet {
    /// The words to say.
    pub text: String,
}
