//! Plans a compile. Nothing here writes.

mod access;
mod candidate;
mod client;
mod domains;
mod draft;
mod facade;
mod layout;
mod limit;
mod meter;
mod notes;
mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_harness::changes::{self, Change, Edit, Owner, Selection};
use skillspec_harness::{Choices, Harness, View};

pub use self::domains::domains;
pub use self::report::{Facade, Placement, Plan, Size, Stage, TierTotal};
use crate::state::{Edits, Snapshot};
use crate::{History, Policy, Request, State, Update};

/// What a compile depends on, besides the skills themselves.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// The user's settings.
    pub policy: Policy,
    /// The past use of skills, which decides which keep an entry.
    pub history: History,
    /// Where the `skillspec` program is, for an agent whose shell does not find it.
    pub program: Option<PathBuf>,
}

/// What every client's plan is made from.
struct Inputs<'a> {
    state: &'a State,
    policy: &'a Policy,
    history: &'a History,
    program: Option<&'a Path>,
    choices: Choices,
}

/// The plans for some clients, and the changes that carry them out.
#[derive(Debug)]
pub struct Compilation {
    /// One plan for each client that was asked for.
    pub plans: Vec<Plan>,
    /// The file changes for all of them, to pass to [`State::commit`].
    pub update: Update,
    /// What the plans saw, for the user and for this project.
    pub(crate) seen: Vec<Snapshot>,
}

/// Plans a compile for each client in `requests`. Nothing is written.
///
/// Each plan starts from the files as they would be without any compile, so the same library,
/// settings and history give the same plan whatever was applied before.
pub fn compile(
    state: &State,
    requests: &BTreeMap<Harness, Request>,
    Context { policy, history, program }: &Context,
) -> Compilation {
    let choices = Choices::without(&state.machine, state.manifest.clone());
    let inputs = Inputs { state, policy, history, program: program.as_deref(), choices };
    let replaced: Vec<Selection> = requests.keys().map(|&harness| state.here(harness)).collect();
    let (mut edits, mut plans) = (Edits::new(), Vec::new());
    let (mut seen, mut in_force) = (Vec::new(), Vec::new());
    for (&harness, &request) in requests {
        // Some clients read others' roots, and so list their facades.
        let facades = other_facades(state, &replaced, &edits);
        let view = View::without(&state.machine, &state.manifest, &Selection::All).with(&facades);
        let planned = client::plan(&inputs, &view, harness, request);
        let snapshots = planned.snapshots.into_iter().filter(|one| !one.skills.is_empty());
        let snapshots: Vec<Snapshot> = snapshots.collect();
        if !planned.changes.is_empty() {
            in_force.extend(snapshots.iter().cloned());
        }
        seen.extend(snapshots);
        let own = |(in_project, change): (bool, Change)| {
            (changes::identity(&change.path), state.owner(harness, in_project), change.edit)
        };
        let owned: Vec<_> = planned.changes.into_par_iter().map(own).collect();
        owned.into_iter().for_each(|(path, owner, edit)| add(&mut edits, path, owner, edit));
        plans.push(planned.plan);
    }
    Compilation { plans, update: Update::new(state, &replaced, edits, in_force), seen }
}

fn add(edits: &mut Edits, path: PathBuf, owner: Owner, edit: Edit) {
    let known = edits.entry(path).or_default();
    let mut own = known.iter_mut().filter(|(other, _)| *other == owner);
    if let Some(edit) = own.try_fold(edit, |edit, (_, earlier)| earlier.absorb(edit)) {
        known.push((owner, edit));
    }
}

/// The facades that stay in force, and those that are planned so far.
fn other_facades(state: &State, replaced: &[Selection], planned: &Edits) -> Vec<(PathBuf, String)> {
    let stays = |owner: &Owner| !replaced.iter().any(|selection| selection.includes(owner));
    let kept = state.manifest.files.keys().flat_map(|path| {
        let edits = state.manifest.edits(path).filter(|(owner, _)| stays(owner));
        edits.map(move |(_, edit)| (path, edit))
    });
    let new = planned.iter().flat_map(|(path, all)| all.iter().map(move |(_, edit)| (path, edit)));
    let created = |(path, edit): (&PathBuf, &Edit)| match edit {
        Edit::Create { text } => Some((path.clone(), text.clone())),
        _ => None,
    };
    kept.chain(new).filter_map(created).collect()
}
