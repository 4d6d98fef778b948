//! Measures entries against the budget and against the client's own limit.

use skillspec_doctor::budget::line_tokens;
use skillspec_harness::{Entry, Fate, Limits};

use super::Size;
use super::layout::EntryCost;

/// Clients assume this many characters to a token. A listing must fit the budget by that count too.
pub(super) const CHARS_PER_TOKEN: usize = 4;
/// Added to an estimate of tokens, in percent, so that the true count is within the budget.
const MARGIN: usize = 2;

/// Measures listings against one client's limits and the user's budget.
pub(super) struct Meter {
    pub(super) limits: Limits,
    /// The user's budget, in tokens.
    pub(super) budget: Option<usize>,
}

impl Meter {
    /// What the client's own skills leave, in characters.
    pub(super) fn room(&self) -> Option<usize> {
        Some(self.limits.list(&[]).room?.saturating_mul(self.limits.unit().chars()))
    }

    /// The most that all [`EntryCost`]s may add up to.
    pub(super) fn allowance(&self) -> usize {
        let budget = self.budget.map(|tokens| tokens.saturating_mul(CHARS_PER_TOKEN));
        budget.into_iter().chain(self.room()).min().unwrap_or(usize::MAX)
    }

    pub(super) fn tokens(&self, entry: &Entry) -> usize {
        line_tokens(&self.limits.line(entry))
    }

    /// What an entry costs, in characters. If there is a token budget, text with unusually many
    /// tokens for its length costs more.
    pub(super) fn weigh(&self, entry: &Entry) -> EntryCost {
        let cost = |entry: &Entry| {
            let (line, unit) = (self.limits.line(entry), self.limits.unit());
            let tokens = self.budget.map_or(0, |_| line_tokens(&line));
            (unit.cost(&line) * unit.chars()).max(tokens * CHARS_PER_TOKEN)
        };
        let described = |description| Entry { description, ..entry.clone() };
        let (whole, bare) = (cost(entry), cost(&described(Some(".".to_owned()))));
        let chars = entry.description.as_ref().map_or(0, |text| text.chars().count());
        let chars = chars.min(self.limits.description_cap.unwrap_or(usize::MAX));
        EntryCost { whole, bare: bare.min(whole), chars: if whole > bare { chars } else { 0 } }
    }

    pub(super) fn size(&self, entries: &[Entry]) -> Size {
        let listing = self.limits.list(entries);
        let lines = || listing.lines.iter();
        let length = |line: &str| if line.is_empty() { 0 } else { line.chars().count() + 1 };
        let sent: usize = lines().map(|line| length(&line.sent)).sum();
        // Some clients add a table of the entries' root folders. It is mostly paths, which take
        // about one token for two characters.
        let frame = listing.chars.saturating_sub(self.limits.list(&[]).chars + sent);
        Size {
            entries: entries.len(),
            chars: frame + lines().map(|line| length(&line.whole)).sum::<usize>(),
            tokens: frame / 2 + lines().map(|line| line_tokens(&line.whole)).sum::<usize>(),
            cut: lines().filter(|line| line.fate != Fate::Whole).count(),
        }
    }

    pub(super) fn fits(&self, size: Size) -> bool {
        size.cut == 0 && self.budget.is_none_or(|budget| needs(size) <= budget)
    }
}

/// The least budget that holds a listing of this size.
pub(super) fn needs(size: Size) -> usize {
    (size.tokens + size.tokens * MARGIN / 100).max(size.chars.div_ceil(CHARS_PER_TOKEN))
}
