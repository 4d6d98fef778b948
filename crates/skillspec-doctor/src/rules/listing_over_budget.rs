use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::library::{DEFAULT_LISTING_CHARS, Listing};

pub(crate) static RULE: Rule = Rule {
    id: "listing-over-budget",
    group: Group::Discovery,
    severity: Severity::Warning,
    summary: "The names and descriptions together overflow the listing.",
    explanation: "A client gives its skill listing 1 to 2% of the context window, which is 8,000 \
        characters on a 200k-token model. What overflows loses its description or vanishes. It \
        is only `info` if the skills lie in several packages with a `skills` folder each, such \
        as the plugins of a marketplace, and each fits by itself. With `--listing-budget` or the \
        `listing_budget` setting, the limit is that many tokens and the finding is an error.",
    help: "shorten descriptions, or run `skillspec library compile`; `skillspec budget` \
        shows what each client drops",
    basis: Basis::CLIENTS,
    penalty: Some(0),
    ceiling: 0,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    if let Some((message, severity)) = overflow(library.listing, library.listing_budget) {
        let is_harmless = severity == Severity::Warning && each_package_fits(library);
        hits.add(Location::Collection(0, ".".to_owned(), None), message).severity(if is_harmless {
            Severity::Info
        } else {
            severity
        });
    }
}

fn each_package_fits(library: &Library) -> bool {
    let mut chars: FxHashMap<&str, usize> = FxHashMap::default();
    for member in library.members.iter().filter(|member| member.takes_room()) {
        // Skills in a client's own folder, such as `.claude`, are installed together.
        let package = member.path.rsplit_once("/skills/").map(|(package, _)| package);
        let package = package.filter(|it| !it.starts_with('.')).unwrap_or_default();
        *chars.entry(package).or_default() += member.listing.chars;
    }
    chars.values().all(|chars| *chars <= DEFAULT_LISTING_CHARS)
}

fn overflow(listing: Listing, budget: Option<usize>) -> Option<(String, Severity)> {
    let (used, budget, unit, severity) = match budget {
        Some(budget) => (listing.tokens, budget, "estimated token", Severity::Error),
        None => (listing.chars, DEFAULT_LISTING_CHARS, "character", Severity::Warning),
    };
    let (size, limit) = (text::count(used, unit), text::number(budget));
    (used > budget)
        .then(|| (format!("the listing takes {size}, and the budget is {limit}"), severity))
}
