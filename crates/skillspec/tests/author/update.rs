//! `import-skill --update` and `--force`, after the prose or the draft has changed.

use xtask::Sandbox;

use crate::{draft_of, expect, phases, walk, write_skill};

const FIRST: &str = "## Workflow\n\n1. **Fetch** the feed.\n2. **Send** the digest.\n";
const SECOND: &str = "Never run `git stash`.\n\n## Workflow\n\n\
    1. **Fetch** the feed.\n2. **Filter** the items.\n3. **Send** the digest.\n";

fn has_drifted(sandbox: &Sandbox) -> bool {
    let output = sandbox.run(["validate", "s"]).ok();
    (output.stdout + &output.stderr).contains("drifted")
}

/// Updates `s` to [`SECOND`], and sees that each phase serves its own step.
fn update(sandbox: &Sandbox) {
    assert!(has_drifted(sandbox));
    let said = sandbox.run(["import-skill", "s", "--update"]).ok().stdout;
    assert!(said.contains("added phase filter") && said.contains("`git stash`"), "{said}");
    assert!(!has_drifted(sandbox));
    assert_eq!(phases(sandbox, "s"), ["fetch", "filter", "send"]);
    expect(sandbox, "s", "denies: { send: [git stash] }");
    let (_, gates) = walk(sandbox, "s");
    let last = gates.split_once("# send, step 3").unwrap().1;
    assert!(last.contains("3. **Send**") && !last.contains("Filter"), "{gates}");
    let again = sandbox.run(["import-skill", "s", "--update"]).ok().stdout;
    assert!(again.starts_with("Nothing to update"), "{again}");
}

#[test]
fn new_steps_and_rules_are_merged_and_edits_stay() {
    let (sandbox, draft) = draft_of(FIRST);
    assert!(!has_drifted(&sandbox));
    sandbox
        .write("s/skill.spec.yml", draft.replacen("optional: true", "optional: false  # ours", 1));
    write_skill(&sandbox, SECOND);
    update(&sandbox);
    assert!(sandbox.read("s/skill.spec.yml").contains("optional: false  # ours"));
}

#[test]
fn a_skill_that_was_compiled_in_place_is_updated_too() {
    let (sandbox, _) = draft_of(FIRST);
    sandbox.run(["compile", "s", "--target", "claude", "--out", "s"]).ok();
    assert!(!has_drifted(&sandbox));
    sandbox.write("s/SKILL.prose.md", sandbox.read("s/SKILL.prose.md").replace(FIRST, SECOND));
    sandbox.run(["compile", "s", "--check"]).exits(1);
    update(&sandbox);
    sandbox.run(["compile", "s", "--out", "s"]).ok();
    sandbox.run(["compile", "s", "--check"]).ok();
}

#[test]
fn a_step_that_is_gone_is_listed_and_kept() {
    let (sandbox, _) = draft_of(SECOND);
    write_skill(&sandbox, FIRST);
    let report = sandbox.run(["import-skill", "s", "--update", "--json"]).ok().json();
    let gone = report["drafts"][0]["update"]["gone"].to_string();
    assert!(gone.contains("phase filter") && gone.contains("git stash"), "{gone}");
    assert!(sandbox.read("s/skill.spec.yml").contains("id: filter"));
}

#[test]
fn an_edited_copy_of_the_prose_is_backed_up() {
    let (sandbox, _) = draft_of(FIRST);
    let import = || sandbox.run(["import-skill", "s", "--out", "copy", "--update"]).ok();
    import();
    write_skill(&sandbox, SECOND);
    import();
    assert!(!sandbox.path("copy/SKILL.prose.md.bak").exists());
    sandbox.write("copy/SKILL.prose.md", "Mine.");
    import();
    assert_eq!(sandbox.read("copy/SKILL.prose.md.bak"), "Mine.");
    assert_eq!(phases(&sandbox, "copy").len(), 3);
}

#[test]
fn a_contract_from_elsewhere_is_only_replaced_with_a_backup() {
    let (sandbox, _) = draft_of(FIRST);
    let own = "schema: skillspec/v1\nid: s\ntitle: S\ndescription: Mine.\n";
    sandbox.write("s/skill.spec.yml", own);
    let refusal = sandbox.run(["import-skill", "s", "--update"]).exits(2).stderr;
    assert!(refusal.contains("no record") && refusal.contains("--force"), "{refusal}");
    let said = sandbox.run(["import-skill", "s", "--force"]).ok().stdout;
    assert!(said.contains("s/skill.spec.yml.bak"), "{said}");
    assert_eq!(sandbox.read("s/skill.spec.yml.bak"), own);
}
