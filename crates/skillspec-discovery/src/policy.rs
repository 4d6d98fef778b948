//! What the user asks of a compile: in `skillspec.toml`, and on the command line.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pattern::NamePattern;
use crate::taxonomy::{Domain, OTHER, Taxonomy};

const IDLE_DAYS: u32 = 30;

/// The `[library]` table of `skillspec.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Table")]
pub struct Policy(Table, Option<Box<Policy>>);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    budget: Option<NonZeroUsize>,
    #[serde(alias = "context-window")]
    context_window: Option<NonZeroUsize>,
    hot: Option<usize>,
    #[serde(alias = "idle-days")]
    idle_days: Option<NonZeroU32>,
    pin: Vec<NamePattern>,
    descriptions: BTreeMap<String, String>,
    place: BTreeMap<String, String>,
    domain: Vec<Domain>,
}

impl TryFrom<Table> for Policy {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        if !table.place.is_empty() {
            let taxonomy = Taxonomy::extended(&table.domain);
            let names = taxonomy.domains().iter().map(|domain| domain.name.as_str());
            let names: Vec<&str> = names.chain([OTHER]).collect();
            if let Some(name) = table.place.values().find(|name| !names.contains(&name.as_str())) {
                return Err(format!("no domain is named `{name}`; they are {}", names.join(", ")));
            }
        }
        Ok(Self(table, None))
    }
}

impl Policy {
    /// Marks these settings as a project's. Their descriptions and domains then apply only to the
    /// project's own skills, and those of `users` to all others.
    #[doc(hidden)]
    pub fn of_project(self, users: Self) -> Self {
        Self(self.0, Some(Box::new(users)))
    }

    /// The user's own settings, if these are a project's.
    pub(crate) fn users(&self) -> Option<&Self> {
        self.1.as_deref()
    }

    /// Whether it sets any description or domain.
    pub(crate) fn has_words(&self) -> bool {
        !(self.0.descriptions.is_empty() && self.0.place.is_empty() && self.0.domain.is_empty())
    }

    /// Fills in from the settings whatever `request` leaves unset.
    pub(crate) fn complete(&self, request: Request) -> Request {
        Request {
            budget: request.budget.or(self.0.budget.map(usize::from)),
            context_window: request.context_window.or(self.0.context_window.map(usize::from)),
            hot: request.hot.or(self.0.hot),
            ..request
        }
    }

    pub(crate) fn idle_days(&self) -> u32 {
        self.0.idle_days.map_or(IDLE_DAYS, u32::from)
    }

    pub(crate) fn pins(&self, id: &str) -> bool {
        self.0.pin.iter().any(|pattern| pattern.0.matches(id))
    }

    pub(crate) fn description(&self, id: &str) -> Option<&str> {
        self.0.descriptions.get(id).map(String::as_str)
    }

    pub(crate) fn domain(&self, id: &str) -> Option<&str> {
        self.0.place.get(id).map(String::as_str)
    }

    pub(crate) fn taxonomy(&self) -> Taxonomy {
        Taxonomy::extended(&self.0.domain)
    }
}

/// The options of one compile. They are kept with it, so that it can be repeated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// The most tokens that the skills may add to the listing; null for all that the client leaves.
    pub budget: Option<usize>,
    /// The model's context window in tokens; null for that of the client's model.
    pub context_window: Option<usize>,
    /// The most skills that keep an entry beside the facades, not counting pinned ones.
    pub hot: Option<usize>,
    /// Whether skills that git tracks may be changed.
    pub edit_tracked: bool,
}
