//! What is drafted, where it goes, and what is left alone.

use std::os::unix::fs::symlink;

use serde_json::json;
use skillspec_harness::hooks::installed_guard_path;
use xtask::sandbox;

use crate::{CONTRACT, RULES, each, guard, project, skill};

#[test]
fn a_project_gets_one_contract_for_its_instructions_and_one_for_each_skill() {
    let sandbox = project();
    sandbox.write(".github/copilot-instructions.md", "Never run `dropdb`.\n");
    sandbox.write(".claude/skills/tidy/SKILL.md", skill("tidy", "Never run `git clean`."));
    sandbox.write("skills/chat/SKILL.md", skill("chat", "Say hello."));
    sandbox.write("node_modules/x/SKILL.md", skill("x", "Never run `git clean`."));
    let before = sandbox.contents();
    let planned = guard(&sandbox, &["--dry-run", "--install"]);
    assert_eq!(sandbox.contents(), before);

    let report = guard(&sandbox, &[]);
    assert_eq!(report["guards"], planned["guards"]);
    assert_eq!(each(&report["guards"], "status"), ["written", "written", "empty"]);
    let mut after = sandbox.contents();
    for contract in [CONTRACT, ".claude/skills/tidy/skill.spec.yml"] {
        assert!(after.remove(&sandbox.path(contract)).is_some(), "{contract}");
    }
    assert_eq!(after, before);
    sandbox.run(["validate", "--fail-on", "warning"]).ok();
    sandbox.run(["test", "."]).ok();

    let written = sandbox.contents();
    for args in [&[][..], &["--update"], &["--force"]] {
        assert_eq!(
            each(&guard(&sandbox, args)["guards"], "status"),
            ["unchanged", "unchanged", "empty"]
        );
        assert_eq!(sandbox.contents(), written, "{args:?}");
    }
}

#[test]
fn the_output_has_each_sentence_with_its_place_and_what_the_hook_does() {
    let sandbox = project();
    sandbox
        .write("AGENTS.md", format!("{RULES}\nNever write \x1b[2Jclever code.\n"))
        .write("sub/file", "");
    let output = sandbox.shell("cd sub && skillspec guard --all").ok().stdout;
    for text in [
        "../AGENTS.md:3  Never run `git stash`.\n    denies running `git stash`\n",
        "requires `make lint` before finishing, and before calls that make a commit",
        "Not enforced: ",
        "../AGENTS.md:7  Never write \\u{1b}[2Jclever code.",
        "`skillspec guard --install`",
    ] {
        assert!(output.contains(text), "{text}\n{output}");
    }
    assert!(sandbox.path(CONTRACT).exists());
}

#[test]
fn a_link_or_a_copy_counts_once_however_it_was_saved() {
    let sandbox = project();
    symlink("AGENTS.md", sandbox.path("CLAUDE.md")).unwrap();
    let windows = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    sandbox
        .write("GEMINI.md", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(guard(&sandbox, &[])["guards"][0]["sources"], json!(["AGENTS.md"]));

    sandbox.write("GEMINI.md", format!("{RULES}\nNever run `dropdb`.\n"));
    assert!(sandbox.run(["validate"]).ok().stderr.contains("GEMINI.md has changed"));
    assert_eq!(
        each(&guard(&sandbox, &["--update"])["guards"][0]["update"]["added"], "file"),
        ["GEMINI.md"]
    );
}

#[test]
fn with_nothing_to_enforce_nothing_is_written() {
    let sandbox = sandbox!();
    assert!(sandbox.run(["guard", "--install"]).ok().stdout.starts_with("Nothing to enforce"));
    let before = sandbox.write("AGENTS.md", "This is a calculator.\n").contents();
    assert!(
        sandbox.run(["guard", "--install"]).ok().stdout.contains("nothing that a hook can enforce")
    );
    assert_eq!(sandbox.contents(), before);
}

#[test]
fn a_guided_skill_and_a_loader_are_left_alone() {
    let sandbox = sandbox!();
    let guided = "schema: skillspec/v1\nid: a\ntitle: A\ndescription: Tidies.\nroutes: [{ id: a, label: A }]\n";
    sandbox
        .write("a/SKILL.md", skill("a", "Never run `git clean`."))
        .write("a/skill.spec.yml", guided);
    sandbox.run(["compile", "a", "--target", "claude", "--out", "b"]).ok();
    sandbox
        .write("c/SKILL.md", skill("c", "Never run `git clean`."))
        .write("c/skill.spec.yml", "id: [");
    let before = sandbox.contents();
    for args in [&[][..], &["--update"], &["--force"]] {
        let reasons = [
            "it has a guided contract",
            "it is a compiled loader",
            "it has an invalid contract that is not a guard",
        ];
        assert_eq!(each(&guard(&sandbox, args)["guards"], "reason"), reasons);
    }
    assert!(sandbox.run(["guard", "b", "--force"]).ok().stdout.contains("left alone"));
    assert_eq!(sandbox.contents(), before);

    assert_eq!(guard(&sandbox, &["a", "--force"])["guards"][0]["status"], "replaced");
    assert_eq!(sandbox.read("a/skill.spec.yml.bak"), guided);
}

#[test]
fn force_keeps_every_version_that_it_replaces() {
    let sandbox = project();
    guard(&sandbox, &[]);
    let drafted = sandbox.read(CONTRACT);
    for (edited, backup) in [(format!("# ours\n{drafted}"), "bak"), ("a: [".to_owned(), "2.bak")] {
        sandbox.write(CONTRACT, &edited);
        assert_eq!(
            guard(&sandbox, &["--force"])["guards"][0]["backup"],
            format!("{CONTRACT}.{backup}")
        );
        assert_eq!(sandbox.read(&format!("{CONTRACT}.{backup}")), edited);
        assert_eq!(sandbox.read(CONTRACT), drafted);
    }
}

#[test]
fn any_text_file_is_read_as_instructions_and_stays_covered() {
    let sandbox = project();
    sandbox.write("docs/rules.txt", "Never run `dropdb`.\n");
    assert_eq!(guard(&sandbox, &["docs/rules.txt"])["guards"][0]["contract"], CONTRACT);
    let report = guard(&sandbox, &["--update"]);
    assert_eq!(report["guards"][0]["sources"], json!(["docs/rules.txt", "AGENTS.md"]));
    assert_eq!(report["guards"][0]["update"]["gone"], json!([]));
    assert_eq!(guard(&sandbox, &["AGENTS.md"])["guards"][0]["status"], "unchanged");
}

#[test]
fn a_contract_below_the_root_is_said_not_to_hold_there() {
    let sandbox = project();
    sandbox.write("web/AGENTS.md", RULES);
    assert!(sandbox.run(["guard", "web"]).ok().stdout.contains("holds only for sessions"));
    assert_eq!(guard(&sandbox, &[])["guards"][0]["is_elsewhere"], false);
}

#[test]
fn the_guards_of_unrelated_skills_do_not_conflict() {
    let sandbox = sandbox!();
    sandbox.write("a/SKILL.md", skill("a", "Never run `make lint`."));
    sandbox.write("b/SKILL.md", skill("b", "Run `make lint` before committing."));
    assert_eq!(each(&guard(&sandbox, &[])["guards"], "status"), ["written"; 2]);
    sandbox.run(["validate", "--fail-on", "warning"]).ok();
}

#[test]
fn out_names_a_file_or_a_folder() {
    let sandbox = project();
    sandbox.write("lib/2 Tidy/SKILL.md", skill("2 Tidy", "Never run `git clean`."));
    guard(&sandbox, &["AGENTS.md", "--out", "one.yml"]);
    guard(&sandbox, &["--out", "../drafts"]);
    let drafts = ["one.yml", "../drafts/AGENTS.spec.yml", "../drafts/lib/2 Tidy/skill.spec.yml"];
    sandbox.run([&["validate", "--fail-on", "warning"], &drafts[..]].concat()).ok();
    assert!(!sandbox.path(CONTRACT).exists());
}

#[test]
fn installed_skills_are_guarded_from_the_user_folder() {
    let sandbox = project();
    sandbox.write("~/.agents/skills/tidy/SKILL.md", skill("tidy", "Never run `git clean`."));
    sandbox.write("~/.claude/skills/own/SKILL.md", skill("own", "Never run `git clean`."));
    sandbox.write("~/.claude/skills/own/skill.spec.yml", "");
    symlink(sandbox.path("~/.agents/skills/tidy"), sandbox.path("~/.claude/skills/tidy")).unwrap();
    let report = guard(&sandbox, &["--installed", "--install"]);
    assert_eq!(each(&report["guards"], "status"), ["skipped", "written"]);
    assert_eq!(report["hooks"][0]["file"], json!(sandbox.path("~/.claude/settings.json")));
    assert_eq!(sandbox.path("~/.agents/skills/tidy").read_dir().unwrap().count(), 1);
    let contract =
        installed_guard_path(&sandbox.path("~/.skillspec"), &sandbox.path("~/.claude/skills/tidy"));
    sandbox.run(["validate", "--fail-on", "warning", contract.to_str().unwrap()]).ok();

    sandbox.write("~/.agents/skills/tidy/SKILL.md", skill("tidy", "Never run `dropdb`."));
    assert_eq!(guard(&sandbox, &["--installed", "--update"])["guards"][1]["status"], "updated");
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let sandbox = project();
    sandbox.write("binary.md", "Rules\nof\0").write("broken.yml", "schema: skillspec/v2\nid: [\n");
    let before = sandbox.write("a/SKILL.md", skill("a", "Hello.")).contents();
    for (line, message) in [
        ("skillspec guard nowhere", "cannot read nowhere"),
        ("skillspec guard binary.md", "binary.md:2: a NUL byte"),
        ("skillspec guard /dev/null --out x.yml", "not a regular file"),
        ("skillspec guard AGENTS.md --out AGENTS.md --force", "take the place of"),
        ("skillspec guard AGENTS.md --out broken.yml", "broken.yml:"),
        ("skillspec guard --out x.yml", "2 contracts"),
        ("skillspec guard --mode observe", "--install"),
        ("cd && skillspec guard", "guard --installed"),
    ] {
        let error = sandbox.shell(line).exits(2).stderr;
        assert!(error.contains(message), "{line}: {error}");
    }
    assert_eq!(sandbox.contents(), before);
}
