//! Finds the values of a contract's parameters for one project.

mod branch;
mod toolchains;

use std::path::Path;

use skillspec_contract::Spec;
use skillspec_contract::v2::params::{self, DEFAULT_BRANCH, SKILL, SKILL_DIR, Values};
use skillspec_parser::files;

use crate::Context;

/// The values for the contract `spec` in the folder `skill`. The project's setting wins, then what
/// is detected, then the contract's default. A parameter with none of those is left out.
pub(crate) fn values(spec: &Spec, skill: &Path, context: &Context) -> Values {
    let (additions, root) = (spec.additions(), context.project.as_path());
    let value = |name: &str| {
        if [SKILL, SKILL_DIR].contains(&name) {
            return Some(files::slashed(skill));
        }
        let detected = || match name {
            DEFAULT_BRANCH => branch::default_branch(root),
            _ => toolchains::detect(root, name),
        };
        let default = || additions.default_of(name).or((name == DEFAULT_BRANCH).then_some("main"));
        context.params.get(name).cloned().or_else(detected).or_else(|| default().map(str::to_owned))
    };
    params::used(spec).into_iter().filter_map(|name| Some((name.clone(), value(&name)?))).collect()
}

/// The values for a contract that was edited during a run. The parameters that the `earlier` text
/// used stay as they were `recorded`.
pub(crate) fn after_edit(mut values: Values, earlier: &Spec, recorded: &Values) -> Values {
    let fixed = params::used(earlier);
    values.retain(|name, _| !fixed.contains(name));
    values.extend(recorded.clone());
    values
}
