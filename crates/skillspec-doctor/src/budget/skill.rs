//! What one skill costs over a session.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Harness, Inventory, Retention};
use skillspec_parser::{Skill, tokens};

use super::line_tokens;

/// One skill's costs in one client, in estimated o200k tokens.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct SkillCost {
    /// The client.
    pub harness: Harness,
    /// The model's context window, in tokens.
    pub context_window: usize,
    /// Why the client skips it; null if it loads.
    pub skipped: Option<&'static str>,
    /// Its entry, paid on every request; 0 if it is not listed.
    pub listing: usize,
    /// It runs in a subagent, whose context pays for the body.
    pub forked: bool,
    /// What activating it adds to the conversation.
    pub activation: usize,
    /// What every session would pay if a hook injected it at the start, used or not.
    pub injected: usize,
    /// What is left of `activation` after compaction; null if that is not known.
    pub after_compaction: Option<usize>,
    /// The first line of the file that compaction loses, where it keeps only a part.
    pub first_lost_line: Option<usize>,
    /// How many other skills of the largest retained size survive compaction beside it.
    pub room_for_others: Option<usize>,
}

impl SkillCost {
    /// The costs under the settings of `inventory`'s client.
    pub fn of(inventory: &Inventory, skill: &Skill) -> Self {
        let harness = inventory.harness;
        let loading = harness.load(skill);
        let start = if harness.sends_frontmatter() { 0 } else { skill.body_span().start };
        let text = &skill.source().text()[start..];
        let injected = tokens::estimate(text);
        let forked = harness.fields().contains(&"context")
            && skill.frontmatter().text("context") == Some("fork");
        let activation = if forked || !loading.loads() { 0 } else { injected };
        let retention = harness.retention();
        let partial = retention.filter(|kept| kept.each > 0);
        let lost_at = partial
            .filter(|kept| activation > kept.each)
            .and_then(|kept| tokens::offset_of(text, kept.each));
        Self {
            harness,
            context_window: inventory.limits.context_window,
            skipped: loading.reason.filter(|_| !loading.loads()),
            listing: inventory
                .newcomer(skill)
                .map_or(0, |entry| line_tokens(&inventory.limits.line(&entry))),
            forked,
            activation,
            injected,
            after_compaction: retention.map(|kept| activation.min(kept.each)),
            first_lost_line: lost_at.map(|offset| skill.source().line(start + offset)),
            room_for_others: partial
                .map(|Retention { each, shared }| (shared - activation.min(each)) / each),
        }
    }
}
