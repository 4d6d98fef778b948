//! Judges the prose behind a loader that only serves it.
//!
//! Compiling moves a skill's instructions out of `SKILL.md`. Unless the contract does something
//! with them, an agent is as likely to miss one as before, so their findings still count.

use skillspec_contract::FILE_NAME;
use skillspec_harness::loader::RENDERING_FILE;
use skillspec_parser::Skill;

use crate::library::SkillInfo;
use crate::reporter::Examined;
use crate::subject::contract::CheckedContract;
use crate::subject::{Subject, Surroundings};
use crate::{Finding, Group, Rule};

/// The rules that look only at an entry file, or that a contract's mere presence satisfies.
const HIDDEN_BY_A_LOADER: [&str; 3] =
    ["accidental-expansion", "runs-on-load", "undeclared-dependency"];

/// If the entry file of `loader` is such a loader, replaces its findings about the body with those
/// of its prose.
pub(super) fn check(
    member: &SkillInfo,
    loader: &mut Subject,
    around: &Surroundings,
    findings: &mut Vec<Finding>,
) {
    let Some(file) = loader.contract.as_ref().and_then(|contract| contract.served_prose()) else {
        return;
    };
    let Some(document) = loader.documents.iter().find(|document| document.path == file) else {
        return;
    };
    let prose = Skill::parse(member.folder.join(file), document.source().clone());
    let mut bundle = loader.bundle.clone();
    let generated = [member.entry.as_str(), RENDERING_FILE, FILE_NAME];
    bundle.files.retain(|file| !generated.contains(&file.path.as_str()));
    let enforces_nothing = loader.contract.as_ref().is_some_and(CheckedContract::enforces_nothing);
    let subject = Subject::of(&prose, false, bundle, loader.contract.take(), around);
    let applies = |finding: &Finding| {
        let group = Rule::find(finding.rule).map(|rule| rule.group);
        matches!(group, Ok(Group::FollowThrough))
            || matches!(finding.rule, "no-contract" | "no-evidence")
    };
    findings.retain(|finding| !applies(finding));
    for finding in Examined::of(member, &subject).findings {
        let is_same = |known: &Finding| {
            (known.rule, &known.file, known.line) == (finding.rule, &finding.file, finding.line)
        };
        let is_hidden = enforces_nothing && HIDDEN_BY_A_LOADER.contains(&finding.rule);
        if applies(&finding) || (is_hidden && !findings.iter().any(is_same)) {
            findings.push(finding);
        }
    }
    loader.contract = subject.contract;
}
