//! Divides an allowance of characters among skills and facades. This is only arithmetic, and knows
//! no client or file.
//!
//! Lengths change in fixed steps and ties are broken by name, so adding one skill seldom changes
//! the others.

use std::collections::BTreeMap;

use super::Stage;

/// The lengths that descriptions are cut to, in characters.
const CAPS: [usize; 19] =
    [WHOLE, 1000, 700, 500, 400, 320, 260, 210, 170, 140, 120, 100, 90, 80, 70, 60, 50, 40, BRIEF];
pub(super) const WHOLE: usize = usize::MAX;
/// Below this a description no longer tells a skill from its neighbours, and facades do better.
const SHORTEST: usize = 80;
/// The length of a description that only supplements the name.
pub(super) const BRIEF: usize = 32;
/// Fewer skills than this are not worth a facade of their own.
const FEWEST_MEMBERS: usize = 3;

/// What an entry costs, by how much of its description it keeps.
#[derive(Debug, Clone, Copy)]
pub(super) struct EntryCost {
    pub(super) whole: usize,
    pub(super) bare: usize,
    /// The length of the description; 0 if shortening it is impossible or gains nothing.
    pub(super) chars: usize,
}

impl EntryCost {
    pub(super) fn at(self, cap: usize) -> usize {
        if self.chars <= cap {
            return self.whole;
        }
        self.bare + ((self.whole - self.bare) * cap).div_ceil(self.chars)
    }
}

/// What may be done with a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It keeps an entry: it is pinned, or cannot be hidden.
    Fixed,
    /// A command, which only the client can run. Its name stays.
    Command,
    /// It needs the client's own activation. Its name stays as long as there is room.
    Native,
    /// It may be shortened or hidden.
    Free,
    /// It is listed, though the model is not meant to use it.
    Unwanted,
}

/// The skills that one facade stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FacadeGroup<'a> {
    pub(super) in_project: bool,
    /// `None` for those that no other facade takes.
    pub(super) domain: Option<&'a str>,
}

/// What the layout needs to know about one skill.
#[derive(Debug, Clone)]
pub(super) struct LayoutItem<'a> {
    pub(super) role: Role,
    pub(super) group: FacadeGroup<'a>,
    pub(super) weight: EntryCost,
    /// Its cost when it is listed by name.
    pub(super) named: usize,
    /// How much it has been used lately.
    pub(super) use_score: f64,
    /// Whether it has gone unused for longer than the user's `idle_days`.
    pub(super) idle: bool,
}

/// How a skill appears in the listing: with a description, by name only, or not at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryForm {
    Listed,
    Named,
    Hidden,
}

#[derive(Debug)]
pub(super) struct Layout<'a> {
    pub(super) stage: Stage,
    /// The most characters of a facade's description.
    pub(super) cap: usize,
    /// One for each item.
    pub(super) forms: Vec<EntryForm>,
    /// The hidden items of each facade.
    pub(super) groups: BTreeMap<FacadeGroup<'a>, Vec<usize>>,
}

pub(super) struct LayoutPlanner<'a, 'b> {
    pub(super) items: &'b [LayoutItem<'a>],
    pub(super) facade: &'b dyn Fn(FacadeGroup<'a>) -> EntryCost,
    /// The most skills that may keep an entry because they are in use.
    pub(super) hot: Option<usize>,
}

impl<'a> Layout<'a> {
    pub(super) fn untouched(items: usize) -> Self {
        let forms = vec![EntryForm::Listed; items];
        Self { stage: Stage::Nothing, cap: WHOLE, forms, groups: BTreeMap::new() }
    }

    /// The most characters of a skill's description.
    pub(super) fn share(&self) -> usize {
        self.cap.max(SHORTEST)
    }

    /// Merges the smallest domain into the catch-all facade of its scope. Returns false if no
    /// domain has fewer than `members` skills.
    fn merge_smallest(&mut self, members: usize) -> bool {
        let domains = self.groups.iter().filter(|(group, _)| group.domain.is_some());
        let smallest = domains.map(|(group, all)| (all.len(), *group)).min();
        let Some((_, group)) = smallest.filter(|(size, _)| *size < members) else { return false };
        let moved = self.groups.remove(&group).unwrap_or_default();
        self.groups.entry(FacadeGroup { domain: None, ..group }).or_default().extend(moved);
        true
    }

    fn drop_shown(&mut self) {
        self.groups.retain(|_, members| {
            members.retain(|&at| self.forms[at] == EntryForm::Hidden);
            members.sort_unstable();
            !members.is_empty()
        });
    }
}

impl<'a> LayoutPlanner<'a, '_> {
    /// The layout with the least change that fits `allowance` or, if none fits, the smallest layout
    /// there is.
    pub(super) fn arrange(&self, allowance: usize) -> Layout<'a> {
        let mut layout = Layout { stage: Stage::Shorten, ..Layout::untouched(self.items.len()) };
        layout.cap = self.widest_cap(&layout, allowance);
        if self.cost(&layout, layout.cap) > allowance {
            self.add_facades(&mut layout, allowance);
        }
        layout
    }

    /// Hides every skill that may be hidden behind a facade, then gives entries back as far as the
    /// allowance goes.
    fn add_facades(&self, layout: &mut Layout<'a>, allowance: usize) {
        for (at, item) in self.items.iter().enumerate() {
            layout.forms[at] = match item.role {
                Role::Fixed => EntryForm::Listed,
                Role::Command => EntryForm::Named,
                Role::Native | Role::Free | Role::Unwanted => EntryForm::Hidden,
            };
            if matches!(item.role, Role::Native | Role::Free) {
                layout.groups.entry(item.group).or_default().push(at);
            }
        }
        while layout.merge_smallest(FEWEST_MEMBERS) {}
        let mut spare = allowance.saturating_sub(self.skills_cost(layout, SHORTEST));
        let mut ranked: Vec<usize> = (0..self.items.len()).collect();
        ranked.sort_by(|&a, &b| self.items[b].use_score.total_cmp(&self.items[a].use_score));
        let natives = ranked.iter().copied().filter(|&at| self.items[at].role == Role::Native);
        spare -= self.promote(layout, natives, EntryForm::Named, spare / 3);
        let hot = self.first_in_line(ranked, spare);
        let claim: usize = hot.iter().map(|&at| self.upgrade(layout, at, EntryForm::Listed)).sum();
        let for_facades = spare - claim.min(spare * 2 / 5);
        while self.facades_cost(layout, BRIEF) > for_facades && layout.merge_smallest(WHOLE) {}
        let facades = self.facades_cost(layout, WHOLE).min(for_facades);
        let left = spare.saturating_sub(facades.max(self.facades_cost(layout, BRIEF)));
        self.promote(layout, hot.into_iter(), EntryForm::Listed, left);
        layout.drop_shown();
        layout.cap = self.widest_cap(layout, allowance);
        if layout.cap == WHOLE && self.hot.is_none() {
            self.relist_domains(layout, allowance.saturating_sub(self.cost(layout, WHOLE)));
        }
        if layout.forms.iter().any(|form| *form != EntryForm::Listed) {
            layout.stage = Stage::Facades;
        }
    }

    /// The skills with the best claim to an entry: those in recent use, the most used first, and
    /// then the project's own if there is room for them all.
    fn first_in_line(&self, mut ranked: Vec<usize>, spare: usize) -> Vec<usize> {
        ranked.retain(|&at| !matches!(self.items[at].role, Role::Fixed | Role::Unwanted));
        let in_project = |at: &usize| self.items[*at].group.in_project;
        let project = ranked.iter().copied().filter(in_project);
        let few = project.map(|at| self.items[at].weight.at(SHORTEST)).sum::<usize>() <= spare / 3;
        let in_use = |at: &usize| self.items[*at].use_score > 0.0 && !self.items[*at].idle;
        let claims = ranked.into_iter().filter(|at| in_use(at) || few && in_project(at));
        claims.take(self.hot.unwrap_or(usize::MAX)).collect()
    }

    /// Gives `form` to each in turn until one does not fit in `room`, and returns what that cost.
    fn promote(
        &self,
        layout: &mut Layout,
        order: impl Iterator<Item = usize>,
        form: EntryForm,
        room: usize,
    ) -> usize {
        let mut spent = 0;
        for at in order {
            let more = self.upgrade(layout, at, form);
            if spent + more > room {
                break;
            }
            spent += more;
            layout.forms[at] = form;
        }
        spent
    }

    /// Spends the `spare` room on listing whole domains again, the smallest first, and then single
    /// skills that have no domain.
    fn relist_domains(&self, layout: &mut Layout<'a>, mut spare: usize) {
        let mut groups: Vec<(FacadeGroup, Vec<usize>)> =
            layout.groups.clone().into_iter().collect();
        groups.sort_by_key(|(group, members)| (group.domain.is_none(), members.len().ilog2()));
        let mut full = false;
        for (group, members) in groups {
            let (idle, active): (Vec<usize>, Vec<usize>) =
                members.into_iter().partition(|&at| self.items[at].idle);
            let freed = if idle.is_empty() { (self.facade)(group).whole } else { 0 };
            let cost: usize = active.iter().map(|&at| self.items[at].weight.whole).sum();
            full |= cost > spare + freed;
            if !full {
                spare = spare + freed - cost;
                active.into_iter().for_each(|at| layout.forms[at] = EntryForm::Listed);
            } else if group.domain.is_none() && layout.groups.len() <= FEWEST_MEMBERS {
                for at in active {
                    let Some(rest) = spare.checked_sub(self.items[at].weight.whole) else { break };
                    (spare, layout.forms[at]) = (rest, EntryForm::Listed);
                }
            }
        }
        layout.drop_shown();
    }

    fn widest_cap(&self, layout: &Layout<'a>, allowance: usize) -> usize {
        CAPS.into_iter().find(|&cap| self.cost(layout, cap) <= allowance).unwrap_or(BRIEF)
    }

    pub(super) fn cost(&self, layout: &Layout<'a>, cap: usize) -> usize {
        self.skills_cost(layout, cap.max(SHORTEST)) + self.facades_cost(layout, cap)
    }

    fn skills_cost(&self, layout: &Layout, cap: usize) -> usize {
        self.items.iter().zip(&layout.forms).map(|(item, &form)| item.cost(form, cap)).sum()
    }

    fn facades_cost(&self, layout: &Layout<'a>, cap: usize) -> usize {
        layout.groups.keys().map(|&group| (self.facade)(group).at(cap)).sum()
    }

    fn upgrade(&self, layout: &Layout, at: usize, form: EntryForm) -> usize {
        let item = &self.items[at];
        item.cost(form, SHORTEST).saturating_sub(item.cost(layout.forms[at], SHORTEST))
    }
}

impl LayoutItem<'_> {
    fn cost(&self, form: EntryForm, cap: usize) -> usize {
        match form {
            EntryForm::Listed => self.weight.at(cap),
            EntryForm::Named => self.named,
            EntryForm::Hidden => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DOMAINS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

    fn weight(chars: usize) -> EntryCost {
        EntryCost { whole: 20 + chars, bare: 20, chars }
    }

    fn item(domain: usize, chars: usize, use_score: f64) -> LayoutItem<'static> {
        let group = FacadeGroup { in_project: false, domain: DOMAINS.get(domain).copied() };
        LayoutItem {
            role: Role::Free,
            group,
            weight: weight(chars),
            named: 18,
            use_score,
            idle: false,
        }
    }

    fn planner<'b>(items: &'b [LayoutItem<'static>]) -> LayoutPlanner<'static, 'b> {
        LayoutPlanner { items, facade: &|_| weight(100), hot: None }
    }

    fn listed(layout: &Layout) -> Vec<usize> {
        (0..layout.forms.len()).filter(|&at| layout.forms[at] == EntryForm::Listed).collect()
    }

    #[test]
    fn only_long_descriptions_are_shortened_and_only_as_far_as_needed() {
        let items = [item(0, 50, 0.0), item(0, 900, 0.0)];
        let layout = planner(&items).arrange(500);
        assert_eq!((layout.stage, layout.cap), (Stage::Shorten, 400));
    }

    #[test]
    fn recent_use_keeps_an_entry_and_idle_use_does_not() {
        let mut items: Vec<LayoutItem> = (0..60).map(|n| item(n % 3, 300, 0.0)).collect();
        (items[7].use_score, items[9].use_score, items[9].idle) = (1.0, 5.0, true);
        let layout = planner(&items).arrange(1000);
        assert_eq!((listed(&layout), layout.groups.len(), layout.cap), (vec![7], 3, WHOLE));
    }

    #[test]
    fn a_domain_that_fits_whole_is_not_folded() {
        let items: Vec<LayoutItem> = (0..64).map(|n| item(usize::from(n < 4), 300, 0.0)).collect();
        let layout = planner(&items).arrange(1500);
        assert_eq!((listed(&layout), layout.groups.len()), (vec![0, 1, 2, 3], 1));
    }

    proptest! {
        #![proptest_config(xtask::seeded!(200))]

        #[test]
        fn any_library_fits_with_each_hidden_skill_behind_one_facade(
            specs in prop::collection::vec((0..7_usize, 1..900_usize, 0..3_u8, 0..9_u8), 0..120),
            allowance in 100..9000_usize,
        ) {
            let make = |&(domain, chars, use_score, kind): &(usize, usize, u8, u8)| LayoutItem {
                role: if kind == 0 { Role::Native } else { Role::Free },
                idle: kind == 1,
                ..item(domain, chars, use_score.into())
            };
            let items: Vec<LayoutItem> = specs.iter().map(make).collect();
            let layout = planner(&items).arrange(allowance);
            prop_assert!(planner(&items).cost(&layout, layout.cap) <= allowance);
            let mut behind: Vec<usize> = layout.groups.values().flatten().copied().collect();
            behind.sort_unstable();
            let hidden = (0..items.len()).filter(|&at| layout.forms[at] == EntryForm::Hidden);
            prop_assert_eq!(behind, hidden.collect::<Vec<_>>());
        }
    }
}
