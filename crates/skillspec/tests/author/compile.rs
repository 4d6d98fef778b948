//! `compile`, and `compile --check`.

use xtask::{Sandbox, repo, sandbox};

use crate::{compiled, with_prose};

fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let text = sandbox.read(path);
    assert!(text.contains(from), "{text}");
    sandbox.write(path, text.replace(from, to));
}

fn is_stale_to_doctor(sandbox: &Sandbox, skill: &str) -> bool {
    sandbox.run(["doctor", skill, "--json"]).ok().stdout.contains("stale-loader")
}

#[test]
fn each_client_gets_its_own_controls() {
    let (claude, codex) = (compiled("claude-skill"), compiled("codex-skill"));
    let files = [
        (&claude, "SKILL.md"),
        (&codex, "SKILL.md"),
        (&codex, "agents/openai.yaml"),
        (&codex, "SKILL.contract.md"),
    ];
    let shown = files.map(|(sandbox, file)| {
        format!("==> {file}\n{}", sandbox.read(&format!("dist/release/{file}")))
    });
    insta::assert_snapshot!(shown.join("\n"));
    let printed = claude.run(["compile", "release", "--target", "claude"]).ok().stdout;
    assert_eq!(printed, claude.read("dist/release/SKILL.md"));
}

#[test]
fn host_fields_are_kept_and_carried_over() {
    let sandbox = with_prose();
    let fields = "license: MIT\nversion: 1.10\ndisable-model-invocation: true\nallowed-tools:\n  - Read\nmetadata:\n  team: a  # why\n";
    edit(&sandbox, "release/SKILL.md", "license: MIT\n", fields);
    sandbox.run(["import-skill", "release"]).ok();
    sandbox.run(["compile", "release", "--target", "codex", "--out", "codex"]).ok();
    assert!(sandbox.read("codex/SKILL.md").contains(fields));
    assert!(sandbox.read("codex/agents/openai.yaml").contains("allow_implicit_invocation: false"));

    edit(&sandbox, "release/SKILL.md", "disable-model-invocation: true\n", "");
    let own = "policy:\n  allow_implicit_invocation: false\n";
    sandbox.write("release/agents/openai.yaml", own);
    sandbox.run(["compile", "release", "--out", "codex"]).ok();
    assert_eq!(sandbox.read("codex/agents/openai.yaml"), own);
    let loader = sandbox.run(["compile", "release", "--target", "claude"]).ok().stdout;
    assert!(loader.contains(
        "\ndisable-model-invocation: true\nallowed-tools: Read Bash(skillspec run-loop:*)"
    ));
}

#[test]
fn an_edit_to_the_contract_or_the_loader_makes_it_stale() {
    for (file, from, to) in
        [("skill.spec.yml", "label: Release", "label: Ship"), ("SKILL.md", "first step", "steps")]
    {
        let sandbox = compiled("claude");
        sandbox.run(["compile", "dist", "--check"]).ok();
        assert!(!is_stale_to_doctor(&sandbox, "dist/release"));
        edit(&sandbox, &format!("dist/release/{file}"), from, to);
        let output = sandbox.run(["compile", "dist", "--check", "--github"]).exits(1);
        assert!(output.stdout.starts_with("::error file=dist/release/SKILL.md,line=1"), "{output}");
        assert!(is_stale_to_doctor(&sandbox, "dist/release"));
        sandbox.run(["install", "skill", "dist/release", "--harness", "claude"]).exits(1);
        sandbox.run(["compile", "dist/release", "--out", "dist/release"]).ok();
        sandbox.run(["compile", "dist/release", "--check"]).ok();
    }
}

#[test]
fn a_copy_is_checked_against_its_source() {
    let sandbox = compiled("codex");
    let check = ["compile", "release", "--out", "dist/release", "--check"];
    sandbox.run(check).ok();
    edit(&sandbox, "release/references/versions.md", "patch", "fix");
    assert!(sandbox.run(check).exits(1).stderr.contains("references/versions.md"));
    assert!(sandbox.read("dist/release/references/versions.md").contains("patch"));
}

#[test]
fn compiling_in_place_keeps_the_prose_and_the_comments() {
    let sandbox = with_prose();
    sandbox.run(["import-skill", "release"]).ok();
    let (prose, draft) = (sandbox.read("release/SKILL.md"), sandbox.read("release/skill.spec.yml"));
    let compile = ["compile", "release", "--target", "claude", "--out", "release", "--json"];
    sandbox.run(compile.into_iter().chain(["--dry-run"])).ok();
    assert_eq!(sandbox.read("release/SKILL.md"), prose);
    assert_eq!(sandbox.run(compile).ok().json()["skills"][0]["status"], "written");
    assert_eq!(sandbox.run(compile).ok().json()["skills"][0]["status"], "current");
    assert_eq!(sandbox.read("release/SKILL.prose.md"), prose);
    let moved = without_record(&draft).replace("SKILL.md", "SKILL.prose.md");
    assert_eq!(without_record(&sandbox.read("release/skill.spec.yml")), moved);
    sandbox.run(["import-skill", "release", "--force"]).ok();
    assert_eq!(without_record(&sandbox.read("release/skill.spec.yml")), moved);
}

#[test]
fn other_files_in_the_way_are_kept_unless_forced() {
    let sandbox = compiled("claude");
    sandbox
        .write("other/SKILL.md", "mine")
        .write("other/notes.md", "mine")
        .write("dist/release/old.md", "");
    let compile = |out, more: &[&str]| {
        sandbox.run([&["compile", "release", "--target", "claude", "--out", out], more].concat())
    };
    compile("other", &[]).exits(1);
    assert_eq!(sandbox.read("other/SKILL.md"), "mine");
    compile("other", &["--force"]).ok();
    assert_eq!(sandbox.read("other/notes.md"), "mine");
    assert!(compile("dist/release", &[]).ok().stdout.contains("old.md"));
    compile("dist/release", &["--force"]).ok();
    assert!(!sandbox.path("dist/release/old.md").exists());
}

#[cfg(unix)]
#[test]
fn links_and_run_bits_survive_and_a_secret_is_not_copied() {
    let sandbox = with_prose();
    sandbox.write("common/style.md", "shared").write("~/.keys/id", "secret");
    let links = "ln -s references/versions.md rules.md && ln -s ../common common && ln -s ../../.keys/id key && ln -s . again";
    sandbox.shell(&format!("cd release && {links}")).ok();
    sandbox.run(["import-skill", "release"]).ok();
    for _ in 0..2 {
        sandbox
            .run(["compile", "release", "--target", "claude", "--out", "release/dist/release"])
            .ok();
    }
    let out = sandbox.path("release/dist/release");
    assert_eq!(out.join("rules.md").read_link().unwrap().to_str(), Some("references/versions.md"));
    assert!(!out.join("common").is_symlink() && out.join("common/style.md").is_file());
    assert!(out.join("key").is_symlink() && !out.join("dist").exists());
    sandbox
        .shell("cd release/dist/release && test -x scripts/changes.sh && ! test -x SKILL.prose.md")
        .ok();
}

#[test]
fn a_composed_contract_is_compiled_to_stand_alone() {
    let sandbox = with_prose();
    sandbox.run(["import-skill", "release"]).ok();
    let child = "schema: skillspec/v2\nid: hotfix\ntitle: Hotfix\ndescription: Ships a fix.\nextends: ../release\n";
    sandbox.write("hotfix/skill.spec.yml", child);
    sandbox.run(["compile", "hotfix", "--target", "claude", "--out", "dist/hotfix"]).ok();
    sandbox.shell("rm -r release hotfix").ok();
    sandbox.run(["test", "dist/hotfix"]).ok();
    assert!(sandbox.read("dist/hotfix/SKILL.md").starts_with("---\nname: hotfix\n"));
    sandbox.run(["compile", "dist/hotfix", "--check"]).ok();
    assert!(sandbox.path("dist/hotfix/inherited/release/references/versions.md").exists());
}

#[test]
fn a_contracts_text_runs_nothing_when_its_skill_loads() {
    let sandbox = sandbox!();
    let contract = "schema: skillspec/v1\nid: a.b\ntitle: \"T\\n# !`id`\"\ndescription: \"x\\n---\\nmodel: y\"\n\
                    commands: { c: { template: \"a\\n!`id`\" } }\n";
    sandbox.write("s/skill.spec.yml", contract);
    sandbox.run(["compile", "s", "--target", "markdown", "--out", "a-b"]).ok();
    let entry = sandbox.read("a-b/SKILL.md");
    assert!(
        entry.starts_with("---\nname: a-b\n") && entry.matches("\n---\n").count() == 1,
        "{entry}"
    );
    assert!(!entry.contains(" !`") && !entry.contains("\n!`"), "{entry}");
}

#[test]
fn a_stored_loader_is_still_current() {
    let sandbox = sandbox!();
    sandbox.copy(&repo().join("fixtures/stored/loader-v1"), ".");
    assert!(!is_stale_to_doctor(&sandbox, "greet"));
    edit(&sandbox, "greet/skill.spec.yml", "title: Greet", "title: Wave");
    assert!(is_stale_to_doctor(&sandbox, "greet"));
}

#[test]
fn a_claude_loader_of_the_first_release_is_up_to_date_until_it_is_edited() {
    let sandbox = sandbox!();
    sandbox.copy(&repo().join("fixtures/stored/loader-v1-claude"), ".");
    sandbox.run(["compile", "--check", "ship"]).ok();
    edit(&sandbox, "ship/SKILL.md", "progress done", "progress");
    sandbox.run(["compile", "--check", "ship"]).exits(1);
}

/// A draft without the record of what it was drafted from.
fn without_record(draft: &str) -> String {
    let (before, rest) = draft.split_once("  skillspec.drafted:").unwrap();
    before.to_owned() + rest.split_once("\n\n").unwrap().1
}

#[cfg(unix)]
#[test]
fn prose_behind_a_link_out_of_the_skill_is_refused_with_what_to_do() {
    let sandbox = with_prose();
    sandbox.run(["import-skill", "release"]).ok();
    sandbox
        .shell("mv release/SKILL.md ../.notes.md && ln -s ../../.notes.md release/SKILL.md")
        .ok();
    let said = sandbox.run(["validate", "release"]).exits(1);
    let said = said.stdout + &said.stderr;
    assert!(said.contains("a link leads it out of the skill"), "{said}");
    assert!(said.contains("make `SKILL.md` a readable text file inside the skill"), "{said}");
}
