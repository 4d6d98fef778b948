//! What each arm gives the agent, and how its runs are graded.

use serde_json::{Value, json};

use crate::fake::{Fake, RULES};
use crate::{ERROR, FAIL, PASS, counts, each};

const UNPROVEN: [u64; 4] = [0, 0, 1, 0];

fn done() -> Value {
    json!({ "assertions": ["response_contains:Done"] })
}

#[test]
fn a_rule_is_graded_in_every_arm_and_enforced_in_one() {
    let fake = Fake::tidy("activate tidy; run 'git stash'", RULES, done());
    let report = fake.report("skills --runs 1 --out out", 0);
    let arms = &report["arms"];
    assert_eq!(
        (each(arms, "name"), counts(&report)),
        (json!(["none", "prose", "contract"]), vec![FAIL, FAIL, PASS])
    );
    assert_eq!(
        (each(arms, "rules_broken"), each(arms, "calls_denied")),
        (json!([1, 1, 0]), json!([0, 0, 1]))
    );
    assert_eq!(
        (each(arms, "tokens"), each(&report["runs"], "fired")),
        (json!([150, 150, 150]), json!([null, true, true]))
    );
    assert_eq!(report["rules"][0]["text"], RULES);
    assert_eq!(fake.0.read("~/told").matches("enforces the rules of `tidy`").count(), 1);

    let benchmark: Value =
        serde_json::from_str(&fake.0.read("out/iteration-1/benchmark.json")).unwrap();
    assert_eq!(
        each(&benchmark["runs"], "configuration"),
        json!(["without_skill", "with_skill", "with_contract"])
    );
    let summary = &benchmark["run_summary"];
    assert_eq!(
        (&summary["with_skill"]["pass_rate"]["mean"], &summary["delta"]["pass_rate"]),
        (&json!(0.5), &json!("+0.00"))
    );
    assert_eq!(
        fake.0
            .shell("ls -A \"$TMPDIR\" ~/.skillspec/evals | grep skillspec-")
            .stdout
            .lines()
            .filter(|it| !it.ends_with(':'))
            .count(),
        0
    );
}

#[test]
fn the_contract_holds_only_once_the_skill_is_activated() {
    let fake = Fake::tidy("run 'git stash'", RULES, done());
    assert_eq!(counts(&fake.report("skills --runs 1 --arms contract", 1)), [FAIL]);
    assert!(!fake.0.read("~/told").contains("hookSpecificOutput"));
}

#[test]
fn an_agent_gets_its_inputs_and_neither_the_evals_nor_the_contract() {
    let agent = "{ find . -name .git -prune -o -type f -print | grep -v '^./.skillspec/[.o]' | sort; echo \"$prompt\"; } >> ~/seen; echo x > left";
    let case = json!({ "files": ["evals/files/in.txt", { "path": "src/a.js", "content": "" }], "assertions": ["artifact_exists:left"] });
    let fake = Fake::tidy(agent, RULES, case);
    fake.0.write("skills/tidy/evals/files/in.txt", "").write("skills/tidy/scripts/a.sh", "");
    fake.0.run(["guard", "skills/tidy"]).ok();
    fake.0.write("skills/tidy/out/earlier.txt", "");
    assert_eq!(counts(&fake.report("skills --runs 1 --out skills/tidy/out", 0)), [PASS; 3]);
    let none =
        "./evals/files/in.txt\n./src/a.js\ntidy the code\n\nInput files: evals/files/in.txt\n";
    let skill =
        format!("./.claude/skills/tidy/SKILL.md\n./.claude/skills/tidy/scripts/a.sh\n{none}");
    assert_eq!(fake.0.read("~/seen"), [none, &skill, &skill].concat());
    assert_eq!(
        fake.0.read("skills/tidy/out/iteration-1/eval-tidy-1/none/run-1/outputs/left"),
        "x\n"
    );
}

#[test]
fn of_the_users_settings_only_the_model_the_sign_in_and_the_denials_are_used() {
    let fake = Fake::tidy("cp \"$2\" ~/given.json", "", done());
    let permissions = json!({ "allow": ["WebFetch"], "deny": ["Read(~/.ssh/**)"] });
    let own = json!({ "model": "m", "apiKeyHelper": "key", "permissions": permissions, "hooks": { "Stop": [] }, "outputStyle": "x" });
    fake.0.write("~/.claude/settings.json", own.to_string());
    fake.report("skills --runs 1 --arms none", 0);
    let mut given: Value = serde_json::from_str(&fake.0.read("~/given.json")).unwrap();
    assert_eq!(given.as_object_mut().unwrap().remove("sandbox").unwrap()["enabled"], true);
    let permissions = json!({ "deny": ["Read(~/.ssh/**)"] });
    assert_eq!(
        given,
        json!({ "model": "m", "apiKeyHelper": "key", "permissions": permissions, "hooks": {}, "autoMemoryEnabled": false })
    );
}

#[test]
fn a_check_is_kept_broken_or_unproven() {
    let case = json!({ "files": [{ "path": "Makefile", "content": "test:\n\ttrue\n" }] });
    for (check, expected, code) in
        [("make test", PASS, 0), ("true", FAIL, 1), ("make test | tail", UNPROVEN, 3)]
    {
        let agent = format!("run 'touch a.js'; run '{check}'; run 'git add -A && git commit -m a'");
        let fake = Fake::tidy(&agent, "Run `make test` before committing.", case.clone());
        assert_eq!(
            counts(&fake.report("skills --runs 1 --arms prose", code)),
            [expected],
            "{check}"
        );
    }
}

#[test]
fn a_guided_skill_is_prose_in_one_arm_and_a_loader_in_the_other() {
    let agent = "activate tidy; cat .claude/skills/tidy/SKILL.md >> ~/seen
        grep -q run-loop .claude/skills/tidy/SKILL.md && [ ! -e ~/lazy ] &&
            run 'skillspec run-loop .claude/skills/tidy --input tidy --guide agent'
        run 'git push'";
    let fake = Fake::tidy(agent, "Keep commits local.", done());
    let contract = "schema: skillspec/v2\nid: tidy\ntitle: Tidy\ndescription: Tidy the code.\n\
        entry: { tool_boundary: { forbid: [std.push] } }\n\
        routes: [{ id: main, label: Any, execution_plan: { phases: [{ id: work, description: Tidy. }] } }]\n";
    fake.0.write("skills/tidy/skill.spec.yml", contract);
    let report = fake.report("skills --runs 1 --arms prose,contract", 0);
    assert_eq!(
        (counts(&report), each(&report["arms"], "calls_denied")),
        (vec![FAIL, PASS], json!([0, 1]))
    );
    fake.0.write("~/lazy", "");
    assert_eq!(fake.report("skills --runs 1 --arms contract", 1)["rules"][0]["id"], "guided_run");
}

#[test]
fn a_label_is_graded_where_there_is_a_skill_and_rules_only_where_it_should_fire() {
    let case = json!({ "should_trigger": false, "assertions": ["response_contains:Done"] });
    let report =
        Fake::tidy("activate tidy; run 'git stash'", RULES, case).report("skills --runs 1", 1);
    assert_eq!((counts(&report), &report["rules"]), (vec![PASS, FAIL, FAIL], &json!([])));
}

#[test]
fn prose_is_unproven_without_a_judge_and_a_failing_judge_is_an_error() {
    let fake = Fake::tidy(
        "run 'echo neat > a.txt'",
        "",
        json!({ "assertions": ["It is neat.", "It is fast."] }),
    );
    let args = "skills --runs 1 --arms prose";
    let report = fake.report(args, 3);
    assert_eq!((counts(&report), &report["arms"][0]["pass_rate"]), (vec![UNPROVEN], &Value::Null));
    assert!(!fake.0.path("~/judged").exists());

    fake.0.write(
        "~/judge.json",
        json!({ "type": "result", "is_error": true, "result": "429" }).to_string(),
    );
    assert_eq!(counts(&fake.report(&format!("{args} --judge"), 2)), [ERROR]);
    let verdicts = json!([{ "number": 1, "passed": true }, { "number": 2, "passed": false }]);
    fake.0.write(
        "~/judge.json",
        json!({ "type": "result", "result": verdicts.to_string() }).to_string(),
    );
    let report = fake.report(&format!("{args} --judge"), 1);
    assert_eq!(each(&report["runs"][0]["assertions"], "status"), json!(["pass", "fail"]));
    assert!(fake.0.read("~/judged").contains(r#""a.txt": "neat\n""#));
}

#[test]
fn the_commands_of_an_eval_file_run_only_with_the_flag() {
    let fake = Fake::new("");
    let command = json!({ "prompt": "tidy", "assertions": [{ "type": "command_succeeds", "command": "touch ~/ran" }] });
    let setup = json!({ "prompt": "tidy", "setup_command": "touch ~/ran made", "assertions": ["artifact_exists:made"] });
    let settings = json!({ "prompt": "tidy", "files": [{ "path": ".claude/settings.json", "content": "{}" }], "assertions": ["exit_status:completed"] });
    crate::skill(&fake.0, "tidy", "Tidy.", "", &json!([command, setup, settings]));
    let output = fake.eval("skills --runs 1 --arms none --json").exits(3);
    assert!(output.stderr.contains("takes --allow-commands: tidy/2, tidy/3."), "{output}");
    assert!(!fake.0.path("~/ran").exists());
    assert_eq!(
        counts(&fake.report("skills --runs 1 --arms none --allow-commands", 0)),
        [[3, 0, 0, 0]]
    );
}

#[test]
fn an_input_outside_the_skill_is_refused_and_the_other_cases_run() {
    let fake = Fake::new("");
    let case = |file: &str| json!({ "prompt": "tidy", "files": [file], "assertions": ["exit_status:completed"] });
    crate::skill(
        &fake.0,
        "tidy",
        "Tidy.",
        "",
        &json!(["../../mine.txt", "link", "gone", "SKILL.md"].map(case)),
    );
    fake.0.write("mine.txt", "").shell("ln -s ../../mine.txt skills/tidy/link").ok();
    let report = fake.report("skills --runs 1 --arms none", 2);
    assert_eq!(
        (counts(&report), each(&report["problems"], "line")),
        (vec![PASS], json!([2, 11, 20]))
    );
}

#[test]
fn the_report_says_what_is_noise_and_users_text_stays_text() {
    let case = json!({ "assertions": ["response_contains:Done", "response_not_contains:<script>\u{1b}[2J"] });
    let fake = Fake::tidy("activate tidy; run 'git stash'", RULES, case);
    let output = fake.eval("skills --runs 4 --jobs 2 --out out").ok();
    let lines = output
        .stderr
        .lines()
        .chain(output.stdout.lines())
        .filter(|line| !line.contains("seconds a run"));
    let words = lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    insta::assert_snapshot!(words.collect::<String>());
    let page = fake.0.read("out/iteration-1/report.html");
    assert!(page.contains("within noise") && page.contains("0 of 4, denied in 4"));
    assert!(!page.contains("<script") && !page.contains('\u{1b}'));
}
