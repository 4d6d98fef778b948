//! The GitHub Action's script and the pre-commit hooks, on this repository's own skills.

use skillspec_parser::yaml;
use xtask::{Output, Sandbox};

fn repository() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/skills"), "my skills");
    sandbox
}

fn action(sandbox: &Sandbox, checks: &str) -> Output {
    let mut script = sandbox.program("bash");
    script.arg(xtask::repo().join(".github/actions/skillspec/check.sh"));
    script.envs([("FOLDER", "my skills"), ("CHECKS", checks), ("FAIL_ON", "error")]);
    xtask::run(script.envs(["CHANGED_SINCE", "SHARD", "CASES"].map(|name| (name, ""))))
}

#[test]
fn the_action_runs_every_check_and_annotates_a_failure() {
    let sandbox = repository();
    action(&sandbox, "check doctor validate\ntest compile conformance").ok();
    sandbox.write("my skills/bad/skill.spec.yml", "schema: skillspec/v1\nid: bad\nrutes: []\n");
    let output = action(&sandbox, "validate doctor").exits(1).stdout;
    assert!(output.contains("::error file=my skills/bad/skill.spec.yml,line=3"), "{output}");
    assert!(output.contains("::group::skillspec doctor"), "{output}");
    action(&sandbox, "docter").exits(2);
}

#[test]
fn the_pre_commit_hooks_pass_with_and_without_a_contract() {
    let sandbox = repository();
    let text = std::fs::read_to_string(xtask::repo().join(".pre-commit-hooks.yaml")).unwrap();
    let run_all = || {
        for hook in yaml::parse(&text).unwrap().to_json().as_array().unwrap() {
            let entry = hook["entry"].as_str().unwrap().split(' ').skip(1);
            let args = hook["args"].as_array().into_iter().flatten().filter_map(|arg| arg.as_str());
            sandbox.run(entry.chain(args)).ok();
        }
    };
    run_all();
    std::fs::remove_dir_all(sandbox.path("my skills")).unwrap();
    sandbox.write(
        "a/SKILL.md",
        "---\nname: a\ndescription: Sorts mail. Use for an inbox.\n---\nSort.\n",
    );
    run_all();
}
