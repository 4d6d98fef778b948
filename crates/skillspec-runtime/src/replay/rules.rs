//! A contract, prepared once for the many sessions that are held against it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::Gitignore;
use indexmap::IndexSet;
use skillspec_contract::Contract;
use skillspec_contract::boundary::{Policy, Reach};
use skillspec_contract::v2::params::Values;
use skillspec_parser::files;

use crate::plan_additions::PlanAdditions;
use crate::{Brief, Context, Outline, params, tree};

/// A contract with the values of its parameters.
pub struct Rules {
    contract: Contract,
    values: Values,
    is_skill: bool,
    project: PathBuf,
    /// The plan of a contract in which the prompt decides nothing.
    only_plan: OnceLock<Arc<Plan>>,
}

/// What a contract asks for one request.
pub(super) struct Plan {
    pub(super) outline: Outline,
    pub(super) additions: PlanAdditions,
    /// One for each phase, or just one if there are none.
    pub(super) policies: Vec<Policy>,
    /// The commands of its checks.
    pub(super) checks: IndexSet<String>,
    pub(super) reads_content: bool,
    pub(super) is_skill: bool,
    ignored: Gitignore,
}

impl Rules {
    /// `skill` is where the contract's skill lay, unless it is the project's contract. The values of
    /// parameters are those of the project of `context`, as it is now.
    pub fn new(contract: Contract, skill: Option<&Path>, context: &Context) -> Self {
        let values = params::values(&contract, skill.unwrap_or(contract.dir()), context);
        let project = context.project.clone();
        Self { contract, values, is_skill: skill.is_some(), project, only_plan: OnceLock::new() }
    }

    /// The contract as it is written.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    pub(super) fn plan(&self, prompt: &str) -> Arc<Plan> {
        let plan = || Arc::new(Plan::new(self, prompt));
        if self.contract.rules.is_empty() {
            Arc::clone(self.only_plan.get_or_init(plan))
        } else {
            plan()
        }
    }
}

impl Plan {
    fn new(rules: &Rules, prompt: &str) -> Self {
        let (spec, dir) = (rules.contract.spec().clone(), rules.contract.dir().to_owned());
        let brief = Brief::with_params(spec, dir, prompt, None, rules.values.clone());
        let outline = Outline::new(&brief.spec, &brief.decision);
        let gates = 0..outline.phases.len().max(1);
        let policies: Vec<_> = gates.map(|gate| brief.policy(outline.phase_id(gate))).collect();
        let needs = (0..=outline.phases.len()).flat_map(|gate| outline.needs(gate));
        Self {
            additions: PlanAdditions::new(&brief.spec, &brief.decision),
            checks: needs.filter_map(|need| need.test.command()).map(str::to_owned).collect(),
            reads_content: policies.iter().any(Policy::reads_content),
            is_skill: rules.is_skill,
            ignored: Gitignore::new(rules.project.join(".gitignore")).0,
            outline,
            policies,
        }
    }

    /// The paths that a call writes and that a run's trees would record, from the project's `root`.
    pub(super) fn recorded_paths(&self, reach: &Reach, root: &Path) -> Vec<String> {
        let inside = reach.written_paths().filter_map(|path| path.strip_prefix(root).ok());
        let kept =
            inside.filter(|path| !self.ignored.matched_path_or_any_parents(path, true).is_ignore());
        kept.map(files::slashed).filter(|path| !tree::is_own_record(&format!("{path}/"))).collect()
    }
}
