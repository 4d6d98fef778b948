//! The rules, one to a file. A new one needs a line in `ALL` and a file in `fixtures/rules/`.

mod accidental_expansion;
mod anchor_missing;
mod blanket_tools;
mod body_share;
mod body_too_long;
mod buried_obligation;
mod byte_order_mark;
mod client_ignores_field;
mod client_load;
mod compatibility_too_long;
mod contract_conflict;
mod contract_invalid;
mod contract_test_failing;
mod copy_drift;
mod description_cut;
mod description_markup;
mod description_missing;
mod description_overlap;
mod description_too_long;
mod description_truncated;
mod description_vague;
pub(crate) mod download_and_run;
mod duplicate_name;
mod encoding_invalid;
mod field_type;
mod field_unknown;
mod frontmatter_missing;
pub(crate) mod hidden_unicode;
mod late_obligations;
mod late_trigger;
mod licence_missing;
mod listing_over_budget;
mod lost_in_compaction;
mod manifest_invalid;
mod metadata_not_text;
mod name_invalid;
mod name_mismatch;
mod no_contract;
mod no_evidence;
mod not_invocable;
mod obligation_density;
mod prose_drift;
mod reference_case;
mod reference_depth;
mod reference_missing;
mod reference_outside;
mod runs_on_load;
mod script_not_executable;
mod script_syntax;
pub(crate) mod secret;
mod sidecar_invalid;
mod skill_file_name;
mod skill_misplaced;
mod stale_loader;
mod suppression_invalid;
mod symlink_fragile;
mod unclosed_fence;
mod undeclared_dependency;
pub(crate) mod unreadable;
mod unstructured_prose;
mod yaml_invalid;

use skillspec_parser::nearest;

use crate::rule::Rule;

/// What nearly every rule uses.
mod prelude {
    pub(super) use skillspec_parser::Span;

    pub(super) use crate::library::Library;
    pub(super) use crate::repair::Fix;
    pub(super) use crate::rule::{Check, Hits, Location, group_by};
    pub(super) use crate::subject::{Document, Language, Subject};
    pub(super) use crate::text::{self, WordSet, quote};
    pub(super) use crate::{Basis, Group, Rule, Severity};
}

static ALL: &[&Rule] = &[
    &skill_file_name::RULE,
    &skill_misplaced::RULE,
    &manifest_invalid::RULE,
    &symlink_fragile::RULE,
    &unreadable::RULE,
    &encoding_invalid::RULE,
    &byte_order_mark::RULE,
    &frontmatter_missing::RULE,
    &yaml_invalid::RULE,
    &field_type::RULE,
    &field_unknown::RULE,
    &metadata_not_text::RULE,
    &name_invalid::RULE,
    &name_mismatch::RULE,
    &duplicate_name::RULE,
    &copy_drift::RULE,
    &compatibility_too_long::RULE,
    &not_invocable::RULE,
    &sidecar_invalid::RULE,
    &client_load::RULE,
    &client_ignores_field::RULE,
    &suppression_invalid::RULE,
    &description_missing::RULE,
    &description_too_long::RULE,
    &description_truncated::RULE,
    &description_markup::RULE,
    &description_vague::RULE,
    &description_cut::RULE,
    &late_trigger::RULE,
    &description_overlap::RULE,
    &listing_over_budget::RULE,
    &reference_missing::RULE,
    &reference_case::RULE,
    &anchor_missing::RULE,
    &reference_outside::RULE,
    &reference_depth::RULE,
    &script_not_executable::RULE,
    &script_syntax::RULE,
    &undeclared_dependency::RULE,
    &accidental_expansion::RULE,
    &unclosed_fence::RULE,
    &body_too_long::RULE,
    &body_share::RULE,
    &obligation_density::RULE,
    &late_obligations::RULE,
    &buried_obligation::RULE,
    &lost_in_compaction::RULE,
    &unstructured_prose::RULE,
    &no_contract::RULE,
    &no_evidence::RULE,
    &contract_invalid::RULE,
    &contract_test_failing::RULE,
    &contract_conflict::RULE,
    &stale_loader::RULE,
    &prose_drift::RULE,
    &hidden_unicode::RULE,
    &secret::RULE,
    &download_and_run::RULE,
    &blanket_tools::RULE,
    &runs_on_load::RULE,
    &licence_missing::RULE,
];

/// An id that names no rule.
#[derive(Debug, thiserror::Error)]
#[error("there is no rule `{id}`")]
pub struct UnknownRule {
    /// The id as it was written.
    pub id: String,
    /// A rule with a similar id, if there is one.
    pub nearest: Option<&'static str>,
}

impl Rule {
    /// Every rule, group by group.
    pub fn all() -> &'static [&'static Self] {
        ALL
    }

    /// The rule with exactly this id.
    pub fn find(id: &str) -> Result<&'static Self, UnknownRule> {
        ALL.iter().copied().find(|rule| rule.id == id).ok_or_else(|| UnknownRule {
            id: id.to_owned(),
            nearest: nearest(id, ALL.iter().map(|rule| rule.id)),
        })
    }
}
