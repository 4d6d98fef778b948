//! The values that the `hook` commands take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use skillspec_harness::Harness;
use skillspec_harness::hooks::{CLIENTS, Support};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Deny forbidden calls
    #[default]
    Enforce,
    /// Record what would have been denied, and block nothing
    Observe,
}

pub(crate) fn client_parser() -> impl TypedValueParser<Value = &'static Support> {
    PossibleValuesParser::new(CLIENTS.iter().map(|client| client.id()))
        .try_map(|id| support(&id).ok_or("it has no hooks"))
}

pub(super) fn support(id: &str) -> Option<&'static Support> {
    Support::of(id.parse::<Harness>().ok()?)
}

pub(super) fn all_clients() -> impl Iterator<Item = &'static Support> {
    CLIENTS.iter().filter_map(|client| Support::of(*client))
}
