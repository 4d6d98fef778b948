//! Parsers for the values that several commands take. Use as `#[arg(value_parser = …)]`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use skillspec_discovery::admit::Concern;
use skillspec_harness::loader::Target;
use skillspec_harness::{Harness, Scope};

pub(crate) fn harness_parser() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::ALL.iter().map(|h| h.id()))
        .try_map(|id| id.parse::<Harness>())
}

pub(crate) fn scope_parser() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new(["project", "user"])
        .map(|word| if word == "user" { Scope::User } else { Scope::Project })
}

pub(crate) fn target_parser() -> impl TypedValueParser<Value = Target> {
    let values = [
        PossibleValue::new("claude").alias("claude-skill").help("A loader for Claude Code"),
        PossibleValue::new("codex")
            .alias("codex-skill")
            .help("A loader for Codex and the other clients"),
        PossibleValue::new("markdown").help("The whole contract as prose"),
    ];
    PossibleValuesParser::new(values).try_map(|id| id.parse::<Target>())
}

/// Parses `200000`, `200,000`, `200k` or `1m`.
pub(crate) fn token_count(text: &str) -> Result<usize, String> {
    let plain = text.to_ascii_lowercase().replace([',', '_'], "");
    let (digits, scale) = match (plain.strip_suffix('k'), plain.strip_suffix('m')) {
        (Some(digits), _) => (digits, 1_000),
        (_, Some(digits)) => (digits, 1_000_000),
        _ => (plain.as_str(), 1),
    };
    let count = digits.parse::<usize>().ok().and_then(|n| n.checked_mul(scale));
    count
        .filter(|n| (1..=1_000_000_000).contains(n))
        .ok_or_else(|| "give a number of tokens from 1 to 1000m, such as 1000 or 200k".to_owned())
}

/// The clients that `--with` can start.
pub(crate) fn headless_parser() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(skillspec_harness::headless::CLIENTS.iter().map(|client| client.id()))
        .try_map(|id| id.parse::<Harness>())
}

pub(crate) fn concern_parser() -> impl TypedValueParser<Value = Concern> {
    PossibleValuesParser::new(Concern::ALL.iter().map(|concern| concern.id()))
        .try_map(|id| serde_json::from_value::<Concern>(id.into()))
}
