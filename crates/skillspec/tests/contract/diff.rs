use crate::{edit, project, run};

#[test]
fn an_earlier_version_can_be_piped_in() {
    let sandbox = project();
    let old = sandbox.read("deploy/skill.spec.yml");
    let against =
        |old: &str| xtask::run_with_input(&mut sandbox.command(["diff", "-", "deploy"]), old);
    assert_eq!(against(&old).ok().stdout, "no change in behaviour\n");

    edit(&sandbox, "[offline]", "[no network]");
    edit(&sandbox, "label: Deploy", "label: Publish");
    insta::assert_snapshot!(against(&old), @r#"
    exit 1
    ~ rules.stay_offline.when.user_says_any: offline -> no network
    for "offline"
      - forbid: web
    for "no network"
      + forbid: web
    weaker: `web` is no longer forbidden for "offline", as the rule `stay_offline` had it
    1 change in behaviour, and 1 in wording or tests; 1 weakening
    "#);
    against("").exits(2);
}

#[test]
fn tightening_exits_0_and_its_reverse_exits_1() {
    let sandbox = project();
    sandbox.write("old.yml", sandbox.read("deploy/skill.spec.yml"));
    edit(&sandbox, "forbid: [push]", "forbid: [push, web]");
    run(&sandbox, "diff old.yml deploy").ok();
    let report = run(&sandbox, "diff deploy old.yml --json").exits(1).json();
    assert_eq!(
        [&report["weakenings"][0]["kind"], &report["weakenings"][0]["name"]],
        ["forbid", "web"]
    );
}
