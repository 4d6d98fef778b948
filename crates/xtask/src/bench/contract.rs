//! The contract group: agreement with the reference, speed against it, and growth with size.

use std::fs;
use std::path::Path;

use serde_json::Value;
use xtask::Sandbox;

use super::Bench;
use super::measure::compare;

const DECISION_KEYS: [&str; 6] =
    ["route", "route_order", "forbid", "allow", "elicit", "after_success"];

pub(super) fn run(bench: &Bench) {
    let sandbox = bench.sandbox();
    // The reference writes a cache beside each contract, so it gets copies.
    sandbox
        .copy(&bench.shared.join("v0/specs"), "specs")
        .copy(&bench.shared.join("example"), "example");
    for rules in [1_000, 10_000] {
        sandbox.write(&format!("rules-{rules}/skill.spec.yml"), with_rules(rules));
    }
    agreement(bench, &sandbox);
    growth(bench, &sandbox);
    if let Some(reference) = &bench.reference {
        speed(bench, &sandbox, reference);
    }
}

fn agreement(bench: &Bench, sandbox: &Sandbox) {
    let number = |value: &Value| value.as_f64().expect("a count");
    let tests = sandbox.run(["test", "specs", "--json"]).json();
    let valid = tests["contracts"].as_array().map_or(0, Vec::len);
    bench.at_least("Real v0 contracts that validate", valid as f64, 11.0, "of 11");
    bench.at_least("Their scenario tests that pass", number(&tests["passed"]), 111.0, "of 111");

    let rows = fs::read_to_string(bench.shared.join("v0/decisions.jsonl")).expect("read decisions");
    let agrees = |line: &&str| {
        let row: Value = serde_json::from_str(line).expect("a JSON line");
        let [spec, input] = ["spec", "input"].map(|key| row[key].as_str().expect("text"));
        let ours = sandbox.run(["decide", spec, "--input", input, "--trace-dir", "traces"]).json();
        let rules = ours["matched_rules"].as_array().into_iter().flatten();
        DECISION_KEYS.iter().all(|key| ours[key] == row[key])
            && rules.map(|rule| rule["id"].clone()).collect::<Value>() == row["matched_rules"]
    };
    let same = rows.lines().filter(agrees).count();
    bench.at_least("Decisions equal to the reference's", same as f64, 405.0, "of 405");

    let suite = sandbox.run(["conformance", "--json"]).json();
    let total = format!("of {}", suite["total"]);
    bench.at_least("Conformance cases that pass", number(&suite["passed"]), 120.0, total);
    if let Some(reference) = &bench.reference {
        let mut command =
            sandbox.command(["conformance", "--json", "--filter", "v0-", "--against"]);
        let suite = xtask::run(command.arg(reference)).json();
        let passed = format!("{} of {}", suite["passed"], suite["total"]);
        bench.figure("v0 conformance cases that the reference passes", passed);
    }
}

/// The arguments of `validate` and of `decide` on the contract in `folder`.
fn commands(folder: &str) -> [Vec<String>; 2] {
    let spec = format!("{folder}/skill.spec.yml");
    [&["validate", &spec][..], &["decide", &spec, "--input", "review topic 7 and commit it"]]
        .map(|words| words.iter().map(|&word| word.to_owned()).collect())
}

fn growth(bench: &Bench, sandbox: &Sandbox) {
    for (small, large) in commands("rules-1000").iter().zip(&commands("rules-10000")) {
        let costs = compare(9, [&mut || sandbox.command(large), &mut || sandbox.command(small)]);
        let what = format!("`{}`: time at 10,000 rules over 1,000 (linear is 10)", small[0]);
        bench.ratio_at_most(&what, costs, 12.0);
    }
}

fn speed(bench: &Bench, sandbox: &Sandbox, reference: &Path) {
    let traced = ["--trace-dir", "traces"].map(str::to_owned);
    for (what, folder, rounds, is_traced) in [
        ("a small real contract", "specs/rote-computer", 101, false),
        ("the largest real contract", "specs/skillspec", 31, true),
    ] {
        let cache = sandbox.path(folder).join(".skillspec");
        for mut args in commands(folder) {
            if is_traced && args[0] == "decide" {
                args.extend(traced.clone());
            }
            let theirs = || sandbox.program_with(reference, &args);
            xtask::run(&mut theirs()).ok();
            sandbox.run(&args).ok();
            let mut uncached = || {
                let _ = fs::remove_dir_all(&cache);
                theirs()
            };
            let [ours, cold, warm] =
                compare(rounds, [&mut || sandbox.command(&args), &mut uncached, &mut || theirs()]);
            bench.at_most(
                &format!("`{}` on {what}: time over the reference's best", args[0]),
                ours.ms / warm.ms.min(cold.ms),
                1.0,
                format!("{ours} against {warm} with its cache, {cold} without"),
            );
        }
    }
}

/// A v0 contract with `count` rules over a tenth as many routes.
fn with_rules(count: usize) -> String {
    let routes = (0..count / 10).map(|n| format!("  - id: route_{n}\n    label: Route {n}\n"));
    let rules = (0..count).map(|n| {
        format!(
            "  - id: rule_{n}\n    when:\n      user_says_any: [topic {n}, subject {n}]\n    prefer: route_{}\n    forbid: [tool_{n}]\n    reason: Topic {n} has its own route.\n",
            n / 10
        )
    });
    format!(
        "schema: skillspec/v0\nid: large\ntitle: Large\ndescription: Many rules.\nroutes:\n{}rules:\n{}",
        routes.collect::<String>(),
        rules.collect::<String>()
    )
}
