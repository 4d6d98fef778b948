use skillspec_contract::Contract;

use super::prelude::*;
use crate::subject::contract;

pub(crate) static RULE: Rule = Rule {
    id: "contract-conflict",
    group: Group::Contract,
    severity: Severity::Warning,
    summary: "Two contracts answer the same request, and one forbids what the other needs.",
    explanation: "With both runs open the strictest verdict wins, so the skill that needs the \
        command can never finish.",
    help: "narrow the triggers of one, or lift the forbid",
    basis: Basis::POLICY,
    penalty: Some(8),
    ceiling: 16,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    let members = library.members.iter().enumerate();
    let (owners, contracts): (Vec<usize>, Vec<&Contract>) =
        members.filter_map(|(index, member)| Some((index, member.contract.as_deref()?))).unzip();
    for conflict in skillspec_contract::conflicts(&contracts) {
        let (owner, diagnostic) = (owners[conflict.requiring], conflict.diagnostic);
        let (file, mark) = contract::locate(&diagnostic, &library.members[owner].folder);
        hits.add(Location::Skill(owner, file, Some(mark)), diagnostic.message)
            .help(diagnostic.help);
    }
}
