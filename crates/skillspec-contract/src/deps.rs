//! Looks for a contract's dependencies on this machine. Nothing is installed or run, and the value
//! of a variable is never read.

use std::ffi::OsString;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::load::Contract;
use crate::model::{Dependency, DependencyId, DependencyKind, Permission, Provision, Spec};
use crate::navigate::UnknownName;

/// What may be known of the machine.
pub struct Host<'a> {
    /// The value of `PATH`.
    pub path: Option<OsString>,
    /// The folder from which relative programs are found.
    pub cwd: &'a Path,
    /// Whether an environment variable is set.
    pub is_set: &'a dyn Fn(&str) -> bool,
}

/// The state of a contract's dependencies.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    /// Whether none is missing.
    pub ok: bool,
    /// The dependencies, sorted by id.
    pub dependencies: Vec<Found>,
}

/// The state of one dependency.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Found {
    /// Its key in `dependencies`.
    pub id: DependencyId,
    /// What sort of thing it is.
    pub kind: DependencyKind,
    /// Whether it is there.
    pub status: Status,
    /// How it was looked for.
    pub check: &'static str,
    /// Whether the user must agree to its use.
    pub permission_required: bool,
    /// Whether the contract says how to get it.
    pub provisionable: bool,
    /// The finding in words.
    pub message: String,
    /// Its permission gate.
    pub permission: Option<Permission>,
    /// The ways to get it, unless it is present.
    pub provision: Option<Provision>,
}

/// Whether a dependency is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was found.
    Present,
    /// It was not found.
    Missing,
    /// Only the agent's client can tell.
    Deferred,
}

/// Checks every dependency, or only those that `command` requires.
pub fn check(
    contract: &Contract,
    command: Option<&str>,
    host: &Host<'_>,
) -> Result<Report, UnknownName> {
    let command = command.map(|id| {
        let known = contract.commands.keys().map(|id| id.as_str());
        contract.commands.get(id).ok_or_else(|| UnknownName::new("command", id, known))
    });
    let needed = command.transpose()?.map(|command| &command.requires.dependencies);
    let chosen = contract
        .dependencies
        .iter()
        .filter(|(id, _)| needed.is_none_or(|needed| needed.contains(id)));
    let mut dependencies: Vec<_> =
        chosen.map(|(id, dependency)| look(id, dependency, contract.dir(), host)).collect();
    dependencies.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(Report {
        ok: dependencies.iter().all(|found| found.status != Status::Missing),
        dependencies,
    })
}

/// The dependencies that are known not to be there. `dir` is the contract's folder.
pub fn missing<'a>(spec: &'a Spec, dir: &Path, host: &Host<'_>) -> Vec<&'a DependencyId> {
    let all = spec.dependencies.iter();
    let lacking = all.filter(|(id, one)| look(id, one, dir, host).status == Status::Missing);
    lacking.map(|(id, _)| id).collect()
}

fn look(id: &DependencyId, dependency: &Dependency, dir: &Path, host: &Host<'_>) -> Found {
    let target = dependency.target(id);
    let answer = |found, name: &str, yes, no| match found {
        true => (Status::Present, format!("`{name}` {yes}")),
        false => (Status::Missing, format!("`{name}` {no}")),
    };
    let (check, (status, message)) = match dependency.kind {
        DependencyKind::Cli => {
            let program = target.split_whitespace().next().unwrap_or(target);
            let is_on_path = |from| which::which_in(program, host.path.as_ref(), from).is_ok();
            let found = is_on_path(host.cwd) || is_on_path(dir);
            ("path_lookup", answer(found, program, "is on PATH", "is not on PATH"))
        }
        DependencyKind::File => {
            ("file_exists", answer(dir.join(target).exists(), target, "exists", "does not exist"))
        }
        DependencyKind::Env => {
            ("env_present", answer((host.is_set)(target), target, "is set", "is not set"))
        }
        _ => (
            "harness_required",
            (Status::Deferred, "only the agent's client can check this".to_owned()),
        ),
    };
    Found {
        id: id.clone(),
        kind: dependency.kind,
        status,
        check,
        permission_required: dependency
            .permission
            .as_ref()
            .is_some_and(|permission| permission.required),
        provisionable: dependency.provision.is_some(),
        message,
        permission: dependency.permission.clone(),
        provision: dependency.provision.clone().filter(|_| status != Status::Present),
    }
}
