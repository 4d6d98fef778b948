//! Where the values of parameters come from, and what happens without one.

use crate::repository::{DONE, FINISH, START, plan, with_v2};
use crate::session::Session;

#[test]
fn a_setting_wins_over_detection_and_that_over_the_default() {
    let fields =
        "params: { test: { default: sh test.sh } }\nrequirements: { it: { check: '${test}' } }\n";
    let sandbox = with_v2(&(plan("{ id: work, requires: [it] }") + fields));
    let check = || {
        let gate = sandbox.shell(START).ok().stdout;
        gate.split_once(" it -- ").unwrap().1.lines().next().unwrap().to_owned()
    };
    assert_eq!(check(), "sh test.sh");
    sandbox.write("go.mod", "");
    assert_eq!(check(), "go test ./...");
    sandbox.write("skillspec.toml", "[params]\ntest = 'make check'\n");
    assert_eq!(check(), "make check");
    sandbox.write("skillspec.toml", "[params]\ntest = true\n");
    assert!(sandbox.shell(START).exits(2).stderr.contains("skillspec.toml:2:8"));
}

#[test]
fn values_are_fixed_until_the_user_replans() {
    let fields = "requirements: { it: { description: 'Run ${lint}.', check: '${lint}' } }\n";
    let sandbox = with_v2(&(plan("{ id: work, requires: [it] }") + fields));
    let session = Session::new(&sandbox, "claude", "first");
    let gate = session.shell(START).ok().stdout;
    assert!(gate.contains("only be claimed until the user sets `lint` under [params]"), "{gate}");
    sandbox.write("skillspec.toml", "[params]\nlint = 'true'\n");
    session.shell("skillspec progress check it -- true").exits(1);
    assert!(
        session.user("skillspec run-loop --resume --replan").ok().stdout.contains("it: Run true.")
    );
    sandbox.write("skillspec.toml", "[params]\nlint = 'false'\n");
    session.all(&["skillspec progress check it -- true", DONE, FINISH]);
    assert_eq!(session.line("it"), "pass | verified | `true`, exit 0");
}

#[test]
fn detected_globs_and_the_default_branch_bind_tools() {
    let fields = "tools: { code: { write: ['${sources}'], except: { write: ['${tests}'] } } }\n";
    let sandbox =
        with_v2(&(plan("{ id: work, forbid: [code, std.push_default_branch] }") + fields));
    sandbox.write("package.json", "{}").shell("git branch -m trunk").ok();
    let session = Session::fixing(&sandbox);
    let lines = [
        "touch web/a.ts",
        "touch web/a.test.ts",
        "touch test/a.js",
        "git push origin HEAD",
        "git push origin HEAD:main",
    ];
    assert_eq!(
        lines.map(|line| session.before(line).decision().to_owned()),
        ["deny", "pass", "pass", "deny", "pass"]
    );
}

#[test]
fn a_forbid_with_a_pattern_that_lacks_a_value_is_enforced_in_part_and_claimed() {
    let fields = "params: { deploy: {} }\ntools: { ship: { run: [git push, '${deploy}'] } }\n";
    let sandbox = with_v2(&(plan("{ id: work, forbid: [ship] }") + fields));
    let session = Session::fixing(&sandbox);
    assert_eq!(session.before("git push").decision(), "deny");
    session.all(&[DONE, FINISH]);
    assert!(
        session
            .line("ship")
            .starts_with("pass | claimed | kept, the agent says; the parameter `deploy`")
    );
}

#[test]
fn a_v1_skill_runs_its_own_script_from_a_folder_with_any_name() {
    let sandbox = crate::repository::repository();
    let requirements = "requirements: { it: { check: 'sh ${CLAUDE_SKILL_DIR}/lint.sh' } }\n";
    let head = "schema: skillspec/v1\nid: lint\ntitle: Lint\ndescription: Lint.\n";
    let contract =
        [head, requirements, &plan("{ id: work, requires: [it], read: SKILL.md }")].concat();
    sandbox
        .write("it's a $kill/skill.spec.yml", contract)
        .write("it's a $kill/lint.sh", "echo linted");
    sandbox.write("it's a $kill/SKILL.md", "See ${CLAUDE_SKILL_DIR}/lint.sh and ${HOME}.\n");
    let gate =
        sandbox.run(["run-loop", "it's a $kill", "--input", "x", "--guide", "agent"]).ok().stdout;
    assert!(gate.contains("it's a $kill/lint.sh and ${HOME}."), "{gate}");
    let printed = gate.lines().find_map(|line| line.strip_prefix("  $ ")).unwrap();
    for line in [printed, "skillspec progress check it -- sh -c 'sh ${CLAUDE_SKILL_DIR}/lint.sh'"] {
        assert!(sandbox.shell(line).ok().stdout.starts_with("linted"), "{line}");
    }
}
