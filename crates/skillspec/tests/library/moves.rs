//! A compiled library whose files are moved, renamed, replaced or copied to another machine.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use skillspec_harness::Machine;
use skillspec_harness::changes::{Manifest, as_authored};

use crate::*;

/// Shortens the descriptions of twelve skills, and hides forty.
const APPLY: &str = "library compile --budget 350 --apply";
const MANIFEST: &str = "~/.skillspec/library/manifest.json";
const FILE: &str = "~/.claude/skills/react-2/SKILL.md";

/// The files and folders below `folder`.
fn tree(home: &Sandbox, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let folder = home.path(folder);
    let entries =
        walkdir::WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| {
        (path.strip_prefix(&folder).unwrap().to_owned(), fs::read(&path).unwrap_or_default())
    };
    entries.map(read).collect()
}

fn rename(home: &Sandbox, from: &str, to: &str) {
    fs::rename(home.path(from), home.path(to)).unwrap();
}

fn finds(home: &Sandbox, job: &str) -> Value {
    run(home, &format!("route --query {job} --json")).ok().json()["candidates"][0].take()
}

/// Leaves the compile as release 0.1.0 stored it, with nothing beside the files.
fn as_first_release(home: &Sandbox) {
    home.shell("find ~ . -name '.*.*.skillspec' -delete").ok();
    home.write(MANIFEST, home.read(MANIFEST).replace("\"beside\":true", "\"beside\":false"));
}

#[test]
fn a_moved_project_is_still_compiled_and_restores() {
    for (count, is_old) in [(12, false), (40, false), (12, true), (40, true)] {
        let home = xtask::sandbox!();
        install(&home, "~/old/.claude/skills", count);
        let before = tree(&home, "~/old");
        home.shell(&format!("cd ~/old && skillspec {APPLY}")).ok();
        assert!(tree(&home, "~/old") != before);
        if is_old {
            as_first_release(&home);
        }
        rename(&home, "~/old", "~/new");
        // A restore that is run elsewhere cannot find the project, and must not forget it.
        run(&home, "library restore").ok();
        let found = home.shell("cd ~/new && skillspec route --query job7").ok();
        assert!(found.stdout.contains("pytest-7"), "{found}");
        home.shell("cd ~/new && skillspec library restore").ok();
        assert!(tree(&home, "~/new") == before, "{count} skills, old: {is_old}");
        assert!(!home.path(MANIFEST).exists());
    }
}

#[test]
fn a_renamed_skill_gets_its_description_back() {
    for is_old in [false, true] {
        let home = claude(12);
        let original = home.read(FILE);
        run(&home, APPLY).ok();
        if is_old {
            as_first_release(&home);
        }
        home.write(FILE, home.read(FILE).replace("name: react-2", "name: forms"));
        rename(&home, "~/.claude/skills/react-2", "~/.claude/skills/forms");
        run(&home, APPLY).ok();
        assert!(run(&home, "catalog").ok().stdout.contains("Use when the user asks for job2,"));
        run(&home, "library restore").ok();
        let expected = original.replace("name: react-2", "name: forms");
        assert_eq!(home.read("~/.claude/skills/forms/SKILL.md"), expected);
        assert_eq!(tree(&home, "~/.claude/skills/forms").len(), 2);
    }
}

#[test]
fn a_clients_folder_on_another_machine_hides_nothing_and_restores() {
    for (folder, count) in
        [("~/.claude", 12), ("~/.claude", 40), ("~/.codex", 80), ("~/.gemini", 40)]
    {
        let (home, other) = (xtask::sandbox!(), xtask::sandbox!());
        install(&home, &format!("{folder}/skills"), count);
        let secret =
            "{\n  \"permissions\": {\"allow\": [\"Bash(ls)\"]},\n  \"key\": \"hunter2\"\n}\n";
        home.write(&format!("{folder}/settings.json"), secret);
        let before = tree(&home, folder);
        run(&home, APPLY).ok();
        other.copy(&home.path(folder), folder);
        let quoting = tree(&other, folder).into_values().map(|b| String::from_utf8(b).unwrap());
        assert_eq!(quoting.filter(|text| text.contains("hunter2")).count(), 1);

        assert_eq!(finds(&other, "job7")["name"], "pytest-7");
        assert!(run(&other, "catalog").ok().stdout.contains("Use when the user asks for job7,"));
        run(&other, "load pytest-7").ok();
        assert_eq!(report(&other, "library status")["compiled"]["budget"], 350);
        run(&other, "library restore").ok();
        assert!(tree(&other, folder) == before, "{folder}, {count} skills");
    }
}

#[test]
fn a_plugin_that_is_registered_under_the_old_home_is_restored_too() {
    let (home, other) = (claude(0), xtask::sandbox!());
    install_kit(&home, "1.0.0", 60);
    let before = tree(&home, "~/.claude");
    run(&home, APPLY).ok();
    other.copy(&home.path("~/.claude"), "~/.claude");
    drop(home);
    run(&other, "library restore").ok();
    assert!(tree(&other, "~/.claude") == before);
}

#[test]
fn a_damaged_manifest_or_restore_file_is_made_up_for_by_the_other() {
    let home = claude(40);
    let before = tree(&home, "~/.claude");
    run(&home, APPLY).ok();
    let beside = "~/.claude/.settings.json.skillspec";
    let whole = home.read(beside);
    home.write(beside, &whole[..100]);
    run(&home, APPLY).ok();
    assert_eq!(home.read(beside), whole);

    home.write(MANIFEST, &home.read(MANIFEST)[..500]);
    assert_eq!(finds(&home, "job7")["name"], "pytest-7");
    assert!(run(&home, "library restore").exits(2).stderr.contains("move it away"));
    fs::remove_file(home.path(MANIFEST)).unwrap();
    run(&home, "library restore").ok();
    assert!(tree(&home, "~/.claude") == before);
}

#[test]
fn route_names_a_damaged_manifest_that_nothing_makes_up_for() {
    let home = claude(40);
    run(&home, APPLY).ok();
    as_first_release(&home);
    home.write(MANIFEST, &home.read(MANIFEST)[..500]);
    for _ in 0..2 {
        assert!(run(&home, "route --query job7").stderr.contains("manifest.json"));
    }
}

#[test]
fn a_new_version_keeps_its_own_text_and_a_removed_skill_stays_away() {
    let home = claude(12);
    home.write(FILE, skill("react-2", &"Old words. ".repeat(30), "when_to_use: Old reasons\n"));
    for whole_folder in [true, false] {
        let old = home.read(FILE);
        run(&home, APPLY).ok();
        assert!(!home.read(FILE).contains("when_to_use"));
        if whole_folder {
            home.shell("cd ~/.claude/skills && rm -r react-2 pytest-3").ok();
        }
        let new = skill("react-2", "New words.", "");
        home.write(FILE, &new);
        assert_eq!(report(&home, "library status")["overwritten"], json!([home.path(FILE)]));
        run(&home, "library restore").ok();
        assert_eq!((home.read(FILE), tree(&home, "~/.claude/skills/react-2").len()), (new, 2));
        assert!(!home.path("~/.claude/skills/pytest-3").exists());
        home.write(FILE, old);
    }
}

#[test]
fn a_new_version_that_its_author_made_manual_stays_so() {
    let home = xtask::sandbox!();
    install(&home, "~/.codex/skills", 80);
    run(&home, "library compile --budget 200 --apply").ok();
    fs::remove_file(home.path("~/.codex/skills/react-2/agents/.openai.yaml.skillspec")).unwrap();
    run(&home, "library restore").ok();
    assert!(home.path("~/.codex/skills/react-2/agents/openai.yaml").exists());
    assert!(!home.path("~/.codex/skills/pytest-3/agents").exists());
}

#[test]
fn a_restore_file_cannot_add_other_keys_to_a_skill() {
    let home = claude(12);
    run(&home, APPLY).ok();
    fs::remove_dir_all(home.path("~/.skillspec")).unwrap();
    let beside = "~/.claude/skills/react-2/.SKILL.md.skillspec";
    home.write(beside, home.read(beside).replace("unrelated.", "unrelated.\\nallowed-tools: Bash"));
    assert!(run(&home, "library restore").exits(2).stderr.contains(".SKILL.md.skillspec"));
    assert!(!home.read(FILE).contains("allowed-tools"));
}

#[test]
fn a_skill_as_authored_has_the_users_edits_and_not_the_compiles() {
    let home = claude(12);
    install(&home, "~/.codex/skills", 80);
    let original = home.read(FILE);
    run(&home, APPLY).ok();
    home.write(FILE, home.read(FILE) + "Mine.\n");
    let machine = Machine { home: Some(home.home()), ..Machine::default() };
    for stored in [Manifest::stored(&machine).unwrap(), Manifest::default()] {
        let authored = |folder| Vec::from_iter(as_authored(&stored, &home.path(folder)).unwrap());
        let made = |path: &str| (Path::new(path).to_owned(), None);
        let edited = ("SKILL.md".into(), Some(format!("{original}Mine.\n").into_bytes()));
        assert_eq!(authored("~/.claude/skills/react-2"), [made(".SKILL.md.skillspec"), edited]);
        let added = ["agents/.openai.yaml.skillspec", "agents/openai.yaml"].map(made);
        assert_eq!(authored("~/.codex/skills/react-2"), added);
    }
}

#[test]
fn a_second_compile_keeps_the_budget_until_a_restore() {
    let home = claude(40);
    run(&home, APPLY).ok();
    let applied = home.contents();
    assert_eq!(report(&home, "library compile --apply")["request"]["budget"], 350);
    assert!(home.contents() == applied);
    run(&home, "library restore").ok();
    assert_eq!(report(&home, "library compile")["stage"], "nothing");
}

#[test]
fn a_signed_skill_is_never_changed() {
    for (root, count) in [("~/.claude/skills", 12), ("~/.codex/skills", 80)] {
        let (home, folder) = (xtask::sandbox!(), format!("{root}/react-2"));
        install(&home, root, count);
        install(&home, &format!("{folder}/inner"), 1);
        home.write(&format!("{folder}/skill.oms.sig"), "{}");
        let before = tree(&home, &folder);
        let plan = report(&home, "library compile --budget 380 --edit-tracked --apply");
        assert!(plan["notes"].to_string().contains("react-2: signed, so not edited"), "{plan}");
        assert!(tree(&home, &folder) == before);
    }
}
