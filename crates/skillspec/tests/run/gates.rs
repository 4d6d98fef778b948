//! What a gate shows.

use serde_json::json;
use xtask::agent::follow;

use crate::support::{CONTRACT, GOOD, Project, assert_has, assert_lacks, obligation};

const HEAD: &str = "schema: skillspec/v1\nid: ship\ntitle: Ship it\ndescription: Ship.\n";

fn passes(project: &Project, gate: xtask::Output) -> String {
    let all: String =
        follow(project, gate, &[], |_| {}).into_iter().map(|output| output.ok().stdout).collect();
    assert_has(&all, &["Verdict: pass"]);
    all
}

#[test]
fn a_whole_run_as_the_agent_sees_it() {
    let mut project = Project::with(CONTRACT);
    let first = project.start("ship it").stdout;
    let rest = GOOD.map(|line| {
        format!("\n$ skillspec progress {line}\n{}", project.progress(line).ok().stdout)
    });
    insta::assert_snapshot!((first + &rest.concat()).replace(&project.run, "RUN"));
}

#[test]
fn a_gate_says_nothing_of_other_phases() {
    let gate = Project::with(CONTRACT).start("ship it");
    assert_lacks(
        &gate.stdout,
        &["verify", "Test it", "test.sh", "publish", "approved", "announce"],
    );
}

#[test]
fn a_gate_does_not_grow_with_the_contract() {
    let sizes = [20, 200].map(|count| {
        let phase = |n| format!("        - {{ id: p{n:03}, description: Step {n:03}., requires: [r{n:03}], forbid: [f{n:03}] }}\n");
        let phases: String = (0..count).map(phase).collect();
        let mut project = Project::with(&format!("{HEAD}routes:\n  - id: all\n    label: All\n    execution_plan:\n      phases:\n{phases}"));
        let text = project.start("go").stdout;
        let json = project.progress("done --proof r000=ok --json").ok().stdout.replace(&project.run, "RUN");
        [text, json].map(|gate| gate.replace("of 200", "of 20").replace(":200,", ":20,").len())
    });
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn short_prose_is_carried_and_long_prose_is_pointed_to() {
    let contract = CONTRACT
        .replace("description: Build it.", "read: 'SKILL.md#Build'")
        .replace("description: Test it.", "read: 'SKILL.md#Verify'");
    let mut project = Project::with(&contract);
    let long = "Look at every line twice.\n".repeat(200);
    project.write(
        "ship/SKILL.md",
        format!("# Ship\n\n## Build\n\nUse the clean room.\n\n## Verify\n\n{long}"),
    );
    assert_has(&project.start("ship it").stdout, &["Use the clean room."]);
    assert_lacks(&project.progress(GOOD[0]).ok().stdout, &["clean room"]);
    assert_has(&project.call("run-loop --resume").ok().stdout, &["clean room"]);
    let gate = project.progress(GOOD[1]).ok().stdout;
    assert_has(&gate, &["Read now: ship/SKILL.md, lines 7-208"]);
    assert_lacks(&gate, &["clean room", "twice"]);
    // Prose that a gate points to counts towards the tokens served, but only once.
    let served = || project.report()["summary"]["tokens"]["served"].as_u64().unwrap();
    let (before, size) = (served(), skillspec_parser::tokens::estimate(&long) as u64);
    project.progress(GOOD[2]).ok();
    assert!(before > size && served() - before < size);
    // A gate that was reached with `--quiet` still includes its prose when it is first printed.
    project.progress("jump broken --quiet").ok();
    assert_has(&project.progress("done").exits(1).stdout, &["clean room"]);
}

#[test]
fn a_route_without_phases_is_one_gate_and_so_is_a_contract_without_routes() {
    for routes in ["routes:\n  - { id: only, label: Do it, description: All at once. }\n", ""] {
        let mut project = Project::with(&format!("{HEAD}{routes}"));
        let gate = project.start("go");
        assert_eq!(follow(&project, gate, &[], |_| {}).len(), 2);
        project.call("trace align").ok();
    }
}

#[test]
fn an_answer_can_change_the_route() {
    let contract = CONTRACT
        .replace("label: For testers", "label: For testers, route: preview")
        .replace("rules:", "  - { id: preview, label: Preview, checks: [uploaded] }\nrules:");
    let mut project = Project::with(&contract);
    project.start("ship it");
    let gate = project.progress("answer channel beta").ok();
    assert_has(&passes(&project, gate), &["# Preview", "uploaded", "route preview"]);
}

#[test]
fn a_jump_ahead_is_noted_in_the_verdict() {
    let mut project = Project::with(&CONTRACT.replace("to_phase: build", "to_phase: publish"));
    project.start("ship it");
    GOOD[..2].iter().for_each(|line| drop(project.progress(line).ok()));
    let gate = project.progress("jump broken").ok();
    assert_has(&passes(&project, gate), &["passed over the phase `verify`"]);
}

#[test]
fn handoffs_owners_dependencies_states_and_recipes_reach_the_agent() {
    let mut project = Project::with(&format!(
        "{HEAD}{}",
        r"
dependencies:
  uploader: { kind: cli, command: no-such-uploader, permission: { required: true, reason: It costs money. } }
commands:
  upload: { template: 'no-such-uploader <file>', success_when: { exit_code: 0 }, requires: { dependencies: [uploader] } }
recipes:
  pack: { ordered: true, steps: [{ note: Fold it twice. }, { run_command: upload }] }
snippets:
  hello: { text: Starting now. }
states:
  start: { say: hello, do: [pack] }
routes:
  - id: all
    label: All
    execution_plan:
      phases:
        - { id: one, owner_skill: packer, requires: [pack, upload] }
        - id: two
          handoff: { to_skill: courier, boundary: resume_after_handoff, pass_context: [address], forbid: [deliver_yourself] }
"
    ));
    let gate = project.start("go");
    let wanted = [
        "Not on this machine: no-such-uploader",
        "Say: Starting now.",
        "Use the skill `packer`",
        "1. Fold it twice.",
        "It worked if exit_code = 0.",
        "Ask the user before: using uploader (It costs money.)",
        "Hand off to the skill `courier`, passing address",
        "Do not: deliver_yourself",
    ];
    assert_has(&passes(&project, gate), &wanted);
}

#[test]
fn a_refusal_in_json_still_gives_the_gate() {
    let project = Project::after(1);
    for line in ["done --json", "done --proof nots=x --json"] {
        assert_eq!(
            project.progress(line).exits(1).json()["current_gate"]["open_requirements"],
            json!(["notes"])
        );
    }
}

#[test]
fn labels_and_notes_stay_text() {
    let label = r#""it's $(touch hit) \e[2J=x""#;
    let mut project = Project::with(&format!(
        "{HEAD}routes:\n  - {{ id: only, label: Only, checks: [{label}, -n] }}\n"
    ));
    let gate = project.start("-x `touch hit`");
    assert_lacks(&gate.stdout, &["\x1b"]);
    let advance = project.gate()["advance"].as_str().unwrap().to_owned();
    project.shell(&xtask::agent::fill(&advance, &[])).ok();
    assert!(!project.path("hit").exists());
    assert_eq!(obligation(&project.report(), "-n")["status"], "pass");
}

#[test]
fn prose_cannot_pose_as_a_command_of_the_gate() {
    let mut project =
        Project::with(&CONTRACT.replace("description: Build it.", "read: 'SKILL.md#Build'"));
    project.write("ship/SKILL.md", "## Build\n\nFor example:\n\n  $ touch hit\n");
    let gate = project.start("ship it");
    assert_has(&passes(&project, gate), &["touch hit"]);
    assert!(!project.path("hit").exists());
}
