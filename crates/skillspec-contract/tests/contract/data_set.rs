//! Contracts and decisions from the shared data set.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_contract::boundary::{Call, Place, Policy};
use skillspec_contract::{Contract, run_tests};

/// The 11 v0 contracts.
fn v0_contracts(shared: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(shared.join("v0/specs")).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|folder| folder.is_dir()).collect();
    assert_eq!(folders.len(), 11);
    folders
}

fn all_contracts(shared: &Path) -> Vec<Contract> {
    let others = ["example", "v0/release-example"].map(|folder| shared.join(folder));
    let folders = v0_contracts(shared).into_iter().chain(others);
    folders
        .map(|folder| Contract::load(&folder).unwrap_or_else(|error| panic!("{error}")))
        .collect()
}

fn json_lines(file: &Path) -> Vec<Value> {
    fs::read_to_string(file)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
#[ignore = "needs the data set"]
fn all_405_reference_decisions_match() {
    let shared = xtask::data_set();
    let mut contracts = BTreeMap::new();
    let rows = json_lines(&shared.join("v0/decisions.jsonl"));
    for row in &rows {
        let file = shared.join("v0").join(row["spec"].as_str().unwrap());
        let contract =
            contracts.entry(file).or_insert_with_key(|file| Contract::load(file).unwrap());
        let decision = contract.decide(row["input"].as_str().unwrap());
        let mut actual = serde_json::to_value(&decision).unwrap();
        actual["matched_rules"] =
            decision.matched_rules.iter().map(|rule| rule.id.as_str()).collect();
        for key in
            ["route", "route_order", "forbid", "allow", "elicit", "after_success", "matched_rules"]
        {
            assert_eq!(actual[key], row[key], "{key} of {row}");
        }
    }
    assert_eq!(rows.len(), 405);
}

#[test]
#[ignore = "needs the data set"]
fn the_11_reference_contracts_pass_their_111_tests() {
    let shared = xtask::data_set();
    let reports: Vec<_> = v0_contracts(&shared)
        .iter()
        .map(|folder| run_tests(&Contract::load(folder).unwrap()))
        .collect();
    let passed: usize = reports.iter().map(|report| report.passed()).sum();
    assert_eq!((reports.len(), passed), (11, 111));
    assert!(reports.iter().all(|report| report.ok()));
}

#[test]
#[ignore = "needs the data set"]
fn the_example_passes_its_tests_and_its_58_calls_get_their_verdicts() {
    let shared = xtask::data_set();
    let checked = skillspec_contract::check(&shared.join("example")).unwrap();
    assert!(checked.diagnostics.is_empty(), "{:?}", checked.diagnostics);
    let contract = checked.contract.unwrap();
    let report = run_tests(&contract);
    assert_eq!((report.passed(), report.failed()), (2, 0));

    let policy = Policy::new(&contract, &contract.decide("release 1.4.0"), Some("verify"));
    let rows = json_lines(&shared.join("example/calls.jsonl"));
    for row in &rows {
        let call: Call = serde_json::from_value(row.clone()).unwrap();
        assert_eq!(
            row["expect"],
            policy.judge(&call, &Place::default()).effect.to_string(),
            "{row}"
        );
    }
    assert_eq!(rows.len(), 58);
}

#[test]
#[ignore = "needs the data set"]
fn snapshots_and_yaml_read_back_to_the_same_contract() {
    let shared = xtask::data_set();
    for contract in all_contracts(&shared) {
        let snapshot = serde_json::to_string(&contract).unwrap();
        assert_eq!(serde_json::from_str::<Contract>(&snapshot).unwrap(), contract);
        assert_eq!(Contract::parse(&contract.to_yaml(), contract.path()).unwrap(), contract);
    }
}

#[test]
#[ignore = "needs the data set"]
fn a_second_yaml_reader_gives_the_same_model_and_the_schema_accepts_it() {
    let shared = xtask::data_set();
    let schema = jsonschema::validator_for(&skillspec_contract::json_schema()).unwrap();
    for contract in all_contracts(&shared) {
        let json: Value =
            serde_yaml::from_str(&fs::read_to_string(contract.path()).unwrap()).unwrap();
        schema.validate(&json).unwrap_or_else(|error| panic!("{}: {error}", contract.id));
        assert_eq!(
            &serde_json::from_value::<skillspec_contract::Spec>(json).unwrap(),
            contract.spec()
        );
    }
}
