//! The `[admit]` table: what is objected to, and which objections refuse a skill.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_doctor::reach::Reach;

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
    }
}

/// The user's rules for admitting skills. By default every concern refuses a skill except `budget`,
/// `trigger`, `unlicensed` and `new-reach`.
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
}

impl Default for Policy {
    fn default() -> Self {
        let (licences, deny, refuse, accept) = Default::default();
        Self { max_score: 59, licences, deny, refuse, accept }
    }
}

impl Policy {
    /// Lets skills pass despite these concerns.
    pub fn accept(&mut self, concerns: &[Concern]) {
        self.accept.extend(concerns);
    }

    pub(super) fn refuses(&self, concern: Concern) -> bool {
        use Concern::{Budget, NewReach, Trigger, Unlicensed};
        let by_default = !matches!(concern, Budget | Trigger | Unlicensed | NewReach);
        (by_default || self.refuse.contains(&concern)) && !self.accept.contains(&concern)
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
