//! An agent that does only what each gate prints passes, on every route of every real contract.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use skillspec_contract::Contract;
use xtask::{agent, sandbox};

/// An input for each route. A route that no rule or rank leads to gets a rule of its own.
fn inputs(file: &Path) -> BTreeMap<String, String> {
    let contract = Contract::load(file).unwrap();
    let mut spec = contract.to_json();
    let phrases = contract.rules.iter().flat_map(|rule| &rule.when.user_says_any).cloned();
    let tried =
        contract.tests.iter().map(|test| test.input.clone()).chain(phrases).chain(["hello".into()]);
    let mut inputs = BTreeMap::new();
    for input in tried {
        let route = contract.decide(&input).route.map(|route| route.to_string());
        inputs.entry(route.unwrap_or_default()).or_insert(input);
    }
    let unreached: Vec<_> =
        contract.routes.iter().filter(|route| !inputs.contains_key(route.id.as_str())).collect();
    for (index, route) in unreached.iter().enumerate() {
        let word = format!("detour{index}");
        let rule = json!({ "id": word, "when": { "user_says_any": [word] }, "prefer": route.id });
        let mut rules = spec["rules"].as_array().cloned().unwrap_or_default();
        rules.push(rule);
        spec["rules"] = rules.into();
        inputs.insert(route.id.to_string(), word);
    }
    if !unreached.is_empty() {
        xtask::write(file, spec.to_string());
    }
    inputs
}

/// Returns the number of routes that were run.
fn follow_every_route(folder: &Path) -> usize {
    let sandbox = sandbox!();
    sandbox.copy(folder, "skill").write("test.sh", "true\n");
    sandbox.shell("git init -q . && git commit -q --allow-empty -m first && git tag v1").ok();
    let file = sandbox.path("skill/skill.spec.yml");
    let (inputs, contract) = (inputs(&file), Contract::load(&file).unwrap());
    for (route, input) in &inputs {
        let choices = contract.elicitations.values().flat_map(|question| &question.choices);
        let detours =
            choices.filter(|choice| choice.route.as_ref().is_some_and(|to| to != route.as_str()));
        let detours: Vec<_> = detours.map(|choice| choice.id.to_string()).collect();
        let first = sandbox.run(["run-loop", "skill", "--input", input, "--guide", "agent"]);
        let outputs = agent::follow(&sandbox, first, &detours, |gate| {
            if gate.contains("`CHANGELOG.md` must differ") {
                sandbox.write("CHANGELOG.md", route);
            }
        });
        let last = outputs.last().unwrap();
        // Some routes exist only to ask which other route to take.
        let must_leave = contract.decide(input).elicit.iter().any(|id| {
            contract.elicitations[id]
                .choices
                .iter()
                .all(|choice| detours.contains(&choice.id.to_string()))
        });
        let on_route =
            route.is_empty() || must_leave || last.stdout.contains(&format!("route {route},"));
        let passed = last.code == 0 && last.stdout.contains("Verdict: pass");
        assert!(passed && on_route, "{} on {route}:\n{last}", folder.display());
    }
    inputs.len()
}

#[test]
#[ignore = "needs the data set"]
fn following_the_gates_passes_on_every_route() {
    let shared = xtask::data_set();
    let specs =
        std::fs::read_dir(shared.join("v0/specs")).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = specs.filter(|folder| folder.is_dir()).collect();
    folders.extend([shared.join("v0/release-example"), shared.join("example")]);
    let routes: usize = std::thread::scope(|scope| {
        let running: Vec<_> =
            folders.iter().map(|folder| scope.spawn(|| follow_every_route(folder))).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!((folders.len(), routes), (13, 78));
}

#[test]
#[ignore = "needs the data set"]
fn the_release_example_takes_few_commands_and_bytes() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    sandbox.copy(&shared.join("v0/release-example"), "release");
    let input = "release the next minor version";
    let first = sandbox.run(["run-loop", "release", "--input", input, "--guide", "agent"]);
    let outputs = agent::follow(&sandbox, first, &[], |_| {});
    let bytes: usize = outputs.iter().map(|output| output.stdout.len() + output.stderr.len()).sum();
    assert!(outputs.last().unwrap().stdout.contains("Verdict: pass"));
    assert!(outputs.len() <= 8 && bytes <= 4_500, "{} commands, {bytes} bytes", outputs.len());
}
