use skillspec_contract::FILE_NAME;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "contract-test-failing",
    group: Group::Contract,
    severity: Severity::Error,
    summary: "A scenario test of the skill's contract fails.",
    explanation: "The contract does not steer as its author says that it should.",
    help: "run `skillspec test` on the skill to see what was expected",
    basis: Basis::specification("the skillspec contract grammar"),
    penalty: Some(8),
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let tests = subject.contract.iter().filter_map(|reading| reading.tests.as_ref());
    let file = subject.documents.iter().position(|document| document.path == FILE_NAME);
    for test in tests.flat_map(|tests| &tests.results).filter(|test| !test.failures.is_empty()) {
        let written = file.and_then(|index| {
            let at = subject.documents[index].text().rfind(test.name.as_str())?;
            Some(Location::Text(index, Span::new(at, at + test.name.len())))
        });
        let place = written.unwrap_or_else(|| Location::File(FILE_NAME.to_owned(), None));
        hits.add(place, format!("the test {} fails", quote(&test.name)));
    }
}
