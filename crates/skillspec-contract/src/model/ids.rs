//! One string type for each kind of name, so that a route id cannot stand where a phase id must.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether `text` matches `[a-z][a-z0-9_.-]*`.
pub fn is_identifier(text: &str) -> bool {
    let mut bytes = text.bytes();
    bytes.next().is_some_and(|first| first.is_ascii_lowercase())
        && bytes.all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'-'))
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(JsonSchema)]
        #[serde(transparent)]
        #[schemars(inline, description = "")]
        pub struct $name(String);

        impl $name {
            /// The name as written.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl From<&str> for $name {
            fn from(name: &str) -> Self {
                Self(name.to_owned())
            }
        }

        impl From<String> for $name {
            fn from(name: String) -> Self {
                Self(name)
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.0 == other
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }
    )*};
}

names! {
    /// The id of a contract.
    ContractId,
    /// The id of a route.
    RouteId,
    /// The id of a rule.
    RuleId,
    /// The id of a phase, unique within its route.
    PhaseId,
    /// A key of `requirements`, or a free label in a contract that declares none.
    RequirementId,
    /// A name in `forbid`, `allow` or `permission_required_for`, which `tools` may bind to calls.
    ToolName,
    /// A key of `states`.
    StateId,
    /// A key of `elicitations`.
    ElicitationId,
    /// The id of a choice, unique within its elicitation.
    ChoiceId,
    /// A key of `dependencies`.
    DependencyId,
    /// The id of a provisioning option, unique within its dependency.
    OptionId,
    /// A key of `imports`.
    ImportId,
    /// A key of `resources`.
    ResourceId,
    /// A key of `code`.
    CodeId,
    /// A key of `artifacts`.
    ArtifactId,
    /// A key of `recipes`.
    RecipeId,
    /// A key of `commands`.
    CommandId,
    /// A key of `snippets`.
    SnippetId,
    /// A key of `commands`, `recipes`, `code` or `closures`.
    ActionId,
}
