//! A budget that the user names is theirs to spend, also where the client would leave less.

use std::iter::successors;

use skillspec_harness::changes::Change;
use skillspec_harness::{Entry, Inventory, View};

use super::meter::{CHARS_PER_TOKEN, Meter};

pub(super) struct ListingLimit<'a> {
    view: &'a View<'a>,
    inventory: &'a Inventory,
    /// Under the client's settings as they are.
    pub(super) actual: Meter,
    /// With as much of the budget as a setting can make room for.
    pub(super) widest: Meter,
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

    /// The least change of settings that lets the client send these entries whole, if it can be
    /// on its smallest models too.
    pub(super) fn change_for(&self, entries: &[Entry]) -> Option<Change> {
        let widening = self.widening.as_ref()?;
        let demand = entries.iter().map(|entry| self.actual.weigh(entry).whole).sum();
        let least = self.inventory.make_room(self.view, demand).map(|(change, _)| change);
        least.or_else(|| (self.actual.size(entries).cut > 0).then(|| widening.clone()))
    }
}
