//! Passes the skills of a job through admission, once for each client.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use skillspec_discovery::admit::{Admission, Concern, Gate, Judged, Offer, Policy, Register};
use skillspec_harness::Harness;
use skillspec_packages::Source;
use skillspec_parser::files;

use super::job::{Item, Job, Mode};
use super::{ListingCost, Outcome};
use crate::Error;
use crate::admit::refuse_incomplete;

impl Job<'_> {
    /// Gives each item its objections, and refuses it if any client does. `left_out` are the
    /// submodules that `source` lacks.
    pub(super) fn judge(
        &mut self,
        source: &Source,
        items: &mut [Item],
        left_out: &[(PathBuf, String)],
        mode: Mode,
    ) -> Result<(), Error> {
        let mut items: Vec<_> = items.iter_mut().filter(|item| item.needs_judging).collect();
        if items.is_empty() {
            return Ok(());
        }
        let mut policy = self.workspace.settings::<Policy>("admit")?.value.for_packages();
        policy.accept(&self.options.accept);
        let folders = items.iter().flat_map(|item| {
            item.want.paths.keys().map(|it| self.store.entry(&item.want.name, *it))
        });
        let folders: Vec<_> = folders.collect::<Result<_, _>>()?;
        let register = Register::of_folders(folders.iter().map(|it| &**it))
            .with_compiles(self.compiles.clone());
        let from_top: HashSet<_> = self
            .offered(source, source.top())
            .0
            .into_values()
            .flatten()
            .map(|it| it.path)
            .collect();

        // A search from the top does not find a skill inside another, which is offered on its own.
        let mut offers: BTreeMap<(Harness, &str), HashMap<String, usize>> = BTreeMap::new();
        let wanted: Vec<_> = items.iter().map(|item| item.want.paths.clone()).collect();
        for (index, paths) in wanted.iter().enumerate() {
            for (client, path) in
                paths.iter().flat_map(|(client, all)| all.iter().map(move |it| (*client, it)))
            {
                let (at, inside) =
                    if from_top.contains(path) { (".", &**path) } else { (&**path, ".") };
                offers.entry((client, at)).or_default().insert(inside.to_owned(), index);
            }
        }
        for ((client, at), indexes) in offers {
            let inventory = self
                .inventories
                .entry(client)
                .or_insert_with(|| self.workspace.inventory(client, None));
            let gate = Gate {
                inventory,
                register: &register,
                policy: &policy,
                compiled: self.workspace.is_compiled(client),
            };
            let _judging = self.workspace.task("Judging the skills", None);
            let mut admission = gate.judge(&Offer {
                path: &files::normalize(&source.top().join(at)),
                root: &source.root,
                source: &source.written,
                clone: source.repository.as_deref().zip(source.commit.as_deref()),
                only: &indexes.keys().cloned().collect::<Vec<_>>(),
            })?;
            refuse_incomplete(&mut admission, left_out, &policy);
            self.add_cost(&admission);
            for skill in admission.skills {
                items[indexes[&skill.path]].take(skill, &self.options.accept, mode);
            }
        }
        Ok(())
    }

    fn add_cost(&mut self, Admission { harness, budget, compiled, .. }: &Admission) {
        match self.report.listing.iter_mut().find(|cost| cost.harness == *harness) {
            None => self.report.listing.push(ListingCost {
                harness: *harness,
                compiled: *compiled,
                fit: budget.clone(),
            }),
            Some(ListingCost { fit, .. }) => {
                (fit.fits, fit.added_tokens) =
                    (fit.fits && budget.fits, fit.added_tokens + budget.added_tokens);
                fit.unlisted.extend_from_slice(&budget.unlisted);
                let pushed_out: BTreeSet<_> =
                    fit.pushed_out.iter().chain(&budget.pushed_out).cloned().collect();
                fit.pushed_out = pushed_out.into_iter().collect();
            }
        }
    }
}

impl Item {
    /// Takes in one client's judgement. What is `accepted` now is pinned, so that `sync` can install the
    /// same files for a colleague.
    fn take(&mut self, judged: Judged, accepted: &[Concern], mode: Mode) {
        let (pinned, report) = (&mut self.pinned, &mut self.report);
        if mode != Mode::Pinned {
            pinned.licence = judged.licence.map(str::to_owned);
            report.licence.clone_from(&pinned.licence);
        }
        for mut objection in judged.objections {
            let id = objection.concern.id();
            // A lock may come with a repository, so it cannot overrule the limits of the user's settings.
            let is_the_users =
                matches!(objection.concern, Concern::Reach | Concern::Licence | Concern::Name);
            objection.refuses &= is_the_users || !pinned.accepted.contains(id);
            if objection.refuses {
                report.status = Outcome::Refused;
            } else if objection.is_grave
                && accepted.contains(&objection.concern)
                && !is_the_users
                && mode != Mode::Pinned
            {
                pinned.accepted.insert(id.to_owned());
            }
            // The listing's cost is told once for all skills, unless it refuses one.
            let is_told = objection.concern == Concern::Budget && !objection.refuses;
            if !is_told && !report.objections.contains(&objection) {
                report.objections.push(objection);
            }
        }
        report.signature = report.signature.take().or(judged.signature);
        report.reach.add(judged.reach);
        report.new_reach.add(judged.update.map(|update| update.new_reach).unwrap_or_default());
    }
}
