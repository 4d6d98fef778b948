//! Measures entries against the budget and against the client's own limit.

use skillspec_doctor::budget::line_tokens;
use skillspec_harness::{Entry, Fate, Limits};

use super::Size;
use super::layout::EntryCost;

/// Clients count this many characters to a token, and a budget holds by their count too.
pub(super) const CHARS_PER_TOKEN: usize = 4;
/// Added to an estimate of tokens, in percent, so that the true count is within the budget.
const MARGIN: usize = 2;

pub(super) struct Meter {
    pub(super) limits: Limits,
    /// In tokens.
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

    /// In characters. Against a budget, text that is dense in tokens counts for more.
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
        // What the entries bring with them: a table of their roots, which is mostly paths.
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
