//! The limit that a listing must fit. If the user asks for a larger budget than the client allows,
//! the client's setting is raised where it has one.

use std::iter::successors;

use skillspec_harness::changes::Change;
use skillspec_harness::{Entry, Inventory, View};

use super::meter::{CHARS_PER_TOKEN, Meter};

/// One client's limit, as it is and as far as it can be raised.
pub(super) struct ListingLimit<'a> {
    view: &'a View<'a>,
    inventory: &'a Inventory,
    /// Measures against the client's present settings.
    pub(super) actual: Meter,
    /// Measures against the settings after raising them as near to the budget as they go.
    pub(super) widest: Meter,
    /// The change of settings that gives `widest`.
    widening: Option<Change>,
}

impl<'a> ListingLimit<'a> {
    pub(super) fn new(view: &'a View<'a>, inventory: &'a Inventory, budget: Option<usize>) -> Self {
        let wanted = budget.map(|tokens| tokens.saturating_mul(CHARS_PER_TOKEN));
        let mut less = successors(wanted, |chars| Some(chars / 4 * 3).filter(|chars| *chars > 0));
        let (widening, limits) = less.find_map(|chars| inventory.make_room(view, chars)).unzip();
        let actual = Meter { limits: inventory.limits.clone(), budget };
        let widest = Meter { limits: limits.unwrap_or_else(|| actual.limits.clone()), budget };
        Self { view, inventory, actual, widest, widening }
    }

    /// The smallest change of settings that lets the client send these entries whole, even on its
    /// smallest models if that is possible.
    pub(super) fn change_for(&self, entries: &[Entry]) -> Option<Change> {
        let widening = self.widening.as_ref()?;
        let demand = entries.iter().map(|entry| self.actual.weigh(entry).whole).sum();
        let least = self.inventory.make_room(self.view, demand).map(|(change, _)| change);
        least.or_else(|| (self.actual.size(entries).cut > 0).then(|| widening.clone()))
    }
}
