//! `import-skill`: from prose to a draft contract.

use serde_json::json;

use crate::{compiled, draft_of, walk, with_prose};

#[test]
fn a_draft_cites_its_lines_and_enforces_only_what_is_certain() {
    let sandbox = with_prose();
    insta::assert_snapshot!(
        sandbox.run(["import-skill", "release"]).ok().stdout
            + "\n"
            + &sandbox.read("release/skill.spec.yml")
    );
    assert_eq!(sandbox.run(["validate", "release"]).ok().stderr, "");
    sandbox.run(["test", "release"]).ok();
}

#[test]
fn what_is_only_mentioned_or_proposed_is_not_denied() {
    let sandbox = with_prose();
    sandbox.run(["import-skill", "release"]).ok();
    let test = "  - name: near misses\n    input: go\n    expect:\n      \
        allows: { test: [npm test], publish: [git push origin main] }\n      \
        denies: { test: [npm publish], publish: [git push -f] }\n      \
        asks: { publish: [npm publish] }\n";
    sandbox.write("release/skill.spec.yml", sandbox.read("release/skill.spec.yml") + test);
    sandbox.run(["test", "release"]).ok();
}

#[test]
fn every_line_of_the_prose_is_served_by_a_gate() {
    let sandbox = compiled("claude");
    let (_, served) = walk(&sandbox, "dist/release");
    for line in sandbox.read("release/SKILL.md").lines().skip(6) {
        assert!(served.contains(line), "{line} is missing from\n{served}");
    }
}

#[test]
fn alternative_workflows_become_routes() {
    let (sandbox, _) = draft_of(
        "# S\n\n## Mode 1: Audit\n\n1. Read it\n2. Report it\n\n## Mode 2: Repair\n\n1. Find it\n2. Fix it\n",
    );
    let route = |input| sandbox.run(["decide", "s", "--input", input]).ok().json()["route"].take();
    assert_eq!(["an audit", "repair it", "hello"].map(route), ["audit", "repair", "general"]);
}

#[test]
fn a_numbered_procedure_becomes_phases_but_numbered_tips_do_not() {
    let (_, draft) =
        draft_of("## Workflow\n\n1. Run it\n2. Check it\n\n## Tips\n\n1. Use x\n2. Read y\n");
    assert!(draft.contains("SKILL.md#workflow/2") && !draft.contains("#tips"), "{draft}");
    assert!(!draft_of("## Tips\n\n1. Use x\n2. Read y\n").1.contains("phases"));
}

#[test]
fn nothing_is_overwritten_without_force() {
    let sandbox = with_prose();
    sandbox.write("release/skill.spec.yml", "mine");
    assert!(sandbox.run(["import-skill", "release"]).exits(1).stderr.contains("--force"));
    sandbox.run(["import-skill", "release", "--force", "--dry-run"]).ok();
    sandbox.run(["import-skill", "release", "--force", "--out", "release/SKILL.md"]).exits(2);
    assert_eq!(sandbox.read("release/skill.spec.yml"), "mine");
    sandbox.run(["import-skill", "release", "--force"]).ok();
    sandbox.run(["validate", "release"]).ok();
}

#[test]
fn a_draft_elsewhere_takes_the_skill_along_and_none_of_its_neighbours() {
    let sandbox = with_prose();
    sandbox.write("crowded/notes.txt", "not the skill's");
    let specs = ["new/skill.spec.yml", "crowded/skill.spec.yml", "crowded/other.yml"];
    for (spec, out) in specs.into_iter().zip(["a", "b", "c"]) {
        sandbox.run(["import-skill", "release/SKILL.md", "--out", spec]).ok();
        sandbox.run(["compile", spec, "--target", "codex", "--out", out]).ok();
        sandbox.run(["test", out]).ok();
        assert_eq!(
            sandbox.read(&format!("{out}/SKILL.prose.md")),
            sandbox.read("release/SKILL.md")
        );
        assert!(sandbox.path(out).join("scripts/changes.sh").exists());
        assert!(!sandbox.path(out).join("notes.txt").exists());
    }
    assert!(!sandbox.path("release/skill.spec.yml").exists());
}

#[test]
fn one_bad_skill_does_not_stop_a_library() {
    let sandbox = with_prose();
    sandbox.write("empty/SKILL.md", "").write("team/bare/SKILL.md", "Just one line.");
    let output = sandbox.run(["import-skill", ".", "--out", "out", "--json"]).exits(2);
    assert!(output.stderr.contains("empty/SKILL.md has no text"), "{output}");
    let drafts = output.json()["drafts"].take();
    let contracts: Vec<_> = drafts.as_array().unwrap().iter().map(|d| &d["contract"]).collect();
    assert_eq!(
        json!(contracts),
        json!(["out/release/skill.spec.yml", "out/team/bare/skill.spec.yml"])
    );
    sandbox.run(["test", "out"]).ok();
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let sandbox = with_prose();
    let text = sandbox.read("release/SKILL.md");
    let draft = |bytes: Vec<u8>| {
        sandbox.write("release/SKILL.md", bytes).run(["import-skill", "release", "--force"]).ok();
        sandbox.run(["compile", "release", "--target", "claude"]).ok().stdout
            + &sandbox.read("release/skill.spec.yml")
    };
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let clean = draft(text.into());
    assert_eq!(draft(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    assert_eq!(draft(windows.into()), clean);
}

#[test]
fn a_catalogue_of_workflows_stays_prose() {
    let modes: String =
        (1..=31).map(|n| format!("## Mode {n}: Job\n\n1. Run it\n2. Check it\n\n")).collect();
    let (_, draft) = draft_of(&modes);
    assert!(draft.contains("31 workflows are too many") && !draft.contains("phases"), "{draft}");
}

#[test]
fn a_command_that_the_skill_itself_runs_is_only_proposed() {
    let (sandbox, draft) =
        draft_of("Never run `make clean`.\n\nStart with:\n\n```sh\nmake clean\n```\n");
    crate::expect(&sandbox, "s", "allows: { main: [make clean] }");
    assert!(draft.contains("forbid a tool with `{ run: [make clean] }`"), "{draft}");
}

#[test]
fn only_programs_that_must_be_installed_are_dependencies() {
    let (_, draft) = draft_of("```sh\ntidy() { make clean; }\ntidy\nnpx tsc\n```\n");
    assert!(draft.contains("command: npx") && !draft.contains("command: t"), "{draft}");
}
