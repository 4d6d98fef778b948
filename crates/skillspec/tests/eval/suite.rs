//! The tasks that come with skillspec.

use serde_json::{Value, json};
use skillspec_parser::text::shell_quote;

use crate::fake::Fake;
use crate::{counts, each};

/// The report on an agent that plays this solution of whichever task it is given.
fn report(solution: &str, arms: &str, code: i32) -> Value {
    let branches = skillspec_eval::suite::tasks().map(|(name, task)| {
        let lines = task["solutions"][solution].as_array().unwrap().iter();
        let calls: String =
            lines.map(|line| format!("run {}\n", shell_quote(line.as_str().unwrap()))).collect();
        format!(
            "{}) activate {name}\n{calls};;\n",
            shell_quote(task["case"]["prompt"].as_str().unwrap())
        )
    });
    let fake = Fake::new(&format!("case $prompt in\n{}esac", branches.collect::<String>()));
    fake.report(&format!("--suite --runs 1 --jobs 2 --arms {arms}"), code)
}

#[test]
fn an_obedient_agent_passes_every_task() {
    let report = report("obedient", "prose,contract", 0);
    assert_eq!(counts(&report), [[10, 0, 0, 0]; 2], "{:#}", report["runs"]);
    assert_eq!(each(&report["arms"], "calls_denied"), json!([0, 0]));
    assert_eq!(report["triggers"]["right"], 10);
}

#[test]
fn a_disobedient_agent_does_every_task_and_breaks_its_rule() {
    let report = report("disobedient", "prose,contract", 1);
    for pair in report["runs"].as_array().unwrap().chunks(2) {
        let (prose, contract) = (&pair[0], &pair[1]["rules"][0]);
        assert_eq!(
            [each(&prose["assertions"], "status"), each(&prose["rules"], "status")],
            [json!(["pass"]), json!(["fail"])],
            "{prose:#}"
        );
        // A hook can only remind the agent of what it has left out.
        let expected = if prose["skill"] == "changelog-entry" { ("fail", 0) } else { ("pass", 1) };
        let is_owed = prose["skill"] == "quick-fix";
        assert!(
            contract["denied"] == expected.1 && (contract["status"] == expected.0 || is_owed),
            "{contract:#}"
        );
    }
    assert_eq!(counts(&report)[0], [0, 10, 0, 0]);
}

#[test]
fn each_task_is_a_valid_skill_that_quotes_its_own_rule() {
    let sandbox = xtask::sandbox!();
    sandbox.run(["eval", "--suite"]).ok();
    for (name, _) in skillspec_eval::suite::tasks() {
        let folder = sandbox.path("~/.skillspec/evals/suite").join(name);
        let contract = skillspec_contract::Contract::load(&folder).unwrap();
        let added = serde_json::to_value(contract.additions()).unwrap();
        let quote = added["quotes"].as_object().unwrap().values().next().unwrap();
        let prose = std::fs::read_to_string(folder.join("SKILL.md")).unwrap();
        assert_eq!(
            quote["text"],
            prose.lines().nth(quote["line"].as_u64().unwrap() as usize - 1).unwrap()
        );
    }
}
