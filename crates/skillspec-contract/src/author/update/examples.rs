//! Takes out of drafted tests the examples that a later rule stops.
//!
//! A rule's test has similar calls that must pass, such as a push to another branch. Once the prose
//! also forbids those, the example is out of date, and nobody chose it.

use serde_json::Value;
use skillspec_parser::Source;
use skillspec_parser::yaml::Node;

use super::edit::Editor;
use super::parts::{Known, Path};
use super::{File, UpdateError};
use crate::Contract;
use crate::author::drift::Record;
use crate::boundary::{Call, Effect, Place, Policy};

impl File<'_> {
    /// The text without those examples in `record` that it judges more strictly than `old` did.
    pub(super) fn without_stopped_examples(
        &self,
        old: &File,
        record: Option<&Record>,
    ) -> Result<Source, UpdateError> {
        let hashes = record.map(|record| format!("{}{}", record.parts, record.proposed));
        let known = Known::new(hashes.as_deref().unwrap_or_default());
        let mut editor = Editor::new(self.source.text());
        let [old, new] =
            [old, self].map(|file| Contract::parse(file.source.text(), file.path).ok());
        let tests = self.tree.get("tests").map_or(&[][..], Node::items);
        for (test, (old, new)) in tests.iter().zip(old.as_ref().zip(new.as_ref()).iter().cycle()) {
            let [name, input] = ["name", "input"].map(|key| test.get(key)?.text());
            let (Some(name), Some(input)) = (name, input) else { continue };
            for field in ["allows", "asks"] {
                let Some(by_phase) = test.get("expect").and_then(|it| it.get(field)) else {
                    continue;
                };
                for (key, list) in by_phase.entries() {
                    let phase = key.text().unwrap_or_default();
                    let path =
                        Path(["tests", name, "expect", field, phase].map(String::from).into());
                    let [before, after] = [old, new].map(|contract| judge(contract, input, phase));
                    let is_outdated = |line: &str| {
                        known.has(&path.join(line).hash()) && after(line) > before(line)
                    };
                    let lines = list.items().iter().filter_map(Node::text);
                    let kept: Vec<Value> =
                        lines.filter(|it| !is_outdated(it)).map(Value::from).collect();
                    if kept.len() < list.items().len() {
                        editor.replace(by_phase, key, list, &kept.into());
                    }
                }
            }
        }
        self.edited(&editor).map(Source::from_text)
    }
}

fn judge(contract: &Contract, input: &str, phase: &str) -> impl Fn(&str) -> Effect + use<> {
    let policy = Policy::new(contract, &contract.decide(input), Some(phase));
    move |line| policy.judge(&Call::Run(line.to_owned()), &Place::default()).effect
}
