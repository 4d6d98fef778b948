//! The `[admit]` table: what is objected to, and which objections refuse a skill.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_doctor::reach::Reach;

use super::{Judged, Objection};
use crate::pattern::NamePattern;

skillspec_parser::id_enum! {
    /// A kind of objection.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Concern {
        /// The audit found an error, or the client would not load the skill.
        Broken = "broken",
        /// The risk score is over `max_score`.
        Risk = "risk",
        /// The audit found hidden text, a secret, or code that runs unasked.
        Trust = "trust",
        /// The skill would not be listed whole, or would push another out.
        Budget = "budget",
        /// Another skill has its name.
        Name = "name",
        /// Another skill answers the same requests.
        Trigger = "trigger",
        /// Its contract and another cannot both be followed.
        Conflict = "conflict",
        /// It has no licence file, or one that is not a known open licence.
        Unlicensed = "unlicensed",
        /// Its licence is not among `licences`.
        Licence = "licence",
        /// It touches something that `deny` names.
        Reach = "reach",
        /// An update touches something that the installed version did not.
        NewReach = "new-reach",
        /// An update's contract lacks a safeguard that the installed one has.
        Weakened = "weakened",
        /// It needs a file or a skill that would not be installed with it.
        Needs = "needs",
        /// The installed copy has been edited since it was admitted.
        Edited = "edited",
        /// Its prose has the agent run a command that a similar skill forbids, or the reverse.
        Contradiction = "contradiction",
    }
}

/// The user's rules for admitting skills. By default `broken`, `risk`, `trust`, `name`,
/// `conflict`, `licence` and `reach` refuse a skill, and the other concerns are only shown.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub(super) max_score: u32,
    /// SPDX ids. Empty means any.
    #[serde(alias = "licenses")]
    pub(super) licences: Vec<String>,
    deny: Denied,
    /// Concerns that refuse a skill, in addition to the default ones.
    refuse: BTreeSet<Concern>,
    /// Concerns that are shown, but never refuse a skill.
    accept: BTreeSet<Concern>,
    /// Only what is unsafe or will not load refuses by default.
    #[serde(skip)]
    pub(super) for_packages: bool,
}

impl Default for Policy {
    fn default() -> Self {
        let (licences, deny, refuse, accept) = Default::default();
        Self { max_score: 59, licences, deny, refuse, accept, for_packages: false }
    }
}

impl Policy {
    /// Lets skills pass despite these concerns.
    pub fn accept(&mut self, concerns: &[Concern]) {
        self.accept.extend(concerns);
    }

    /// The policy of `add`, `update` and `sync`. Besides what the settings name, it refuses only a
    /// skill that is unsafe or will not load.
    #[doc(hidden)]
    pub fn for_packages(self) -> Self {
        Self { for_packages: true, ..self }
    }

    /// Adds an objection to `skill`, which refuses it if the policy says so.
    pub(super) fn object(&self, skill: &mut Judged, concern: Concern, message: String) {
        use Concern::{Broken, Conflict, Licence, Name, Reach, Risk, Trust};
        let by_default = match concern {
            Trust | Licence | Reach => true,
            Broken | Risk | Name | Conflict => !self.for_packages,
            _ => false,
        };
        self.add(skill, concern, message, by_default || self.refuse.contains(&concern));
    }

    /// Adds an objection that refuses `skill` unless `concern` is accepted.
    #[doc(hidden)]
    pub fn refuse(&self, skill: &mut Judged, concern: Concern, message: String) {
        self.add(skill, concern, message, true);
    }

    fn add(&self, skill: &mut Judged, concern: Concern, message: String, is_grave: bool) {
        let refuses = is_grave && !self.accept.contains(&concern);
        skill.admitted &= !refuses;
        skill.objections.push(Objection { concern, refuses, message, is_grave });
    }

    pub(super) fn allows_licence(&self, spdx: Option<&str>) -> bool {
        let is_listed = |id: &str| self.licences.iter().any(|own| own.eq_ignore_ascii_case(id));
        self.licences.is_empty() || spdx.is_some_and(is_listed)
    }

    /// The names in `reach` that the policy denies.
    pub(super) fn denied<'a>(&self, reach: &'a Reach) -> Vec<&'a str> {
        let Denied { programs, hosts, paths, variables } = &self.deny;
        let pairs = [
            (programs, &reach.programs),
            (hosts, &reach.hosts),
            (paths, &reach.paths),
            (variables, &reach.variables),
        ];
        let mut denied = Vec::new();
        for (patterns, names) in pairs {
            let names = names.iter().map(String::as_str);
            denied.extend(names.filter(|name| patterns.iter().any(|one| one.0.covers(name))));
        }
        denied
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Denied {
    programs: Vec<NamePattern>,
    hosts: Vec<NamePattern>,
    paths: Vec<NamePattern>,
    variables: Vec<NamePattern>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_the_names_in_settings() {
        for concern in Concern::ALL {
            assert_eq!(serde_json::to_value(concern).unwrap(), concern.id());
        }
    }

    #[test]
    fn a_denied_folder_covers_its_files_and_no_neighbour() {
        let policy: Policy = toml::from_str("deny.paths = ['~/.ssh/**', '~/.aws']").unwrap();
        let paths = ["~/.aws/credentials", "~/.awsome", "~/.ssh"].map(String::from).into();
        let reach = Reach { paths, ..Reach::default() };
        assert_eq!(policy.denied(&reach), ["~/.aws/credentials", "~/.ssh"]);
    }
}
