//! A list of skills for a system prompt, cut to a budget.
//!
//! The order is alphabetical and nothing depends on time or use, so the same library gives the same
//! bytes, and the provider's prompt cache stays valid.

use skillspec_parser::{text, tokens};

use crate::Entry;

/// A description with fewer characters than this is not worth its tokens.
const SHORTEST: usize = 24;
/// The share of a budget that is held back, because the count is an estimate.
const MARGIN_PERCENT: usize = 6;

/// The skills to print, already cut to size.
#[derive(Debug, Clone, Default)]
pub struct Listing<'a> {
    /// Each skill with as much of its description as fits, which may be none.
    pub skills: Vec<(&'a Entry, String)>,
    /// The number of skills for which not even the name had room.
    pub omitted: usize,
}

/// The routable skills among `entries`, as `render` prints them, within `budget` tokens.
///
/// The longest descriptions are shortened first. Then all descriptions are dropped, and then the
/// skills of the last roots. Returns `None` if even an empty listing is over the budget.
pub fn fit(
    entries: &[Entry],
    budget: Option<usize>,
    render: impl Fn(&Listing<'_>) -> String,
) -> Option<String> {
    let entries: Vec<&Entry> = entries.iter().filter(|entry| entry.routable).collect();
    let allowed = budget.map(|budget| budget.saturating_mul(100 - MARGIN_PERCENT) / 100);
    let attempt = |count: usize, chars: usize| {
        let mut skills: Vec<_> = entries[..count]
            .iter()
            .map(|entry| (*entry, shorten(&entry.description, chars)))
            .collect();
        skills.sort_by_cached_key(|(entry, _)| (entry.name.to_lowercase(), &entry.id));
        let text = render(&Listing { skills, omitted: entries.len() - count });
        allowed.is_none_or(|allowed| tokens::estimate(&text) <= allowed).then_some(text)
    };
    let longest = entries.iter().map(|entry| entry.description.len()).max().unwrap_or(0);
    attempt(entries.len(), usize::MAX)
        .or_else(|| largest(SHORTEST, longest, |chars| attempt(entries.len(), chars)))
        .or_else(|| attempt(entries.len(), 0))
        .or_else(|| largest(0, entries.len(), |count| attempt(count, 0)))
}

/// Searches `low..high` by bisection for the largest number at which `attempt` succeeds, and
/// returns that result.
fn largest(
    mut low: usize,
    mut high: usize,
    attempt: impl Fn(usize) -> Option<String>,
) -> Option<String> {
    let mut best = attempt(low)?;
    while low + 1 < high {
        let middle = low.midpoint(high);
        match attempt(middle) {
            Some(text) => (best, low) = (text, middle),
            None => high = middle,
        }
    }
    Some(best)
}

/// `text` in at most `chars` characters, cut between words if it has any.
pub fn shorten(text: &str, chars: usize) -> String {
    text::truncate_words(text, chars)
}
