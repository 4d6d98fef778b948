//! Admitting and installing skills, and compiling the library that they make.

use std::fs;

use skillspec_discovery::Request;
use skillspec_engine::admit::AdmitOptions;
use skillspec_engine::install::{Existing, InstallStatus};
use skillspec_engine::{Error, Harness, Scope};

use crate::sample;

const CLAUDE: Option<Harness> = Some(Harness::Claude);

#[test]
fn only_the_skills_that_pass_are_installed() {
    let (workspace, home) = sample::workspace();
    let mut options = AdmitOptions::default();
    options.skills = vec!["deploy".into(), "commit-message".into()];
    options.install = Some(Scope::User);
    let admission = workspace.admit("library", &options).unwrap();
    assert!(!admission.admitted);
    let installed = fs::read_dir(home.path().join(".claude/skills")).unwrap();
    let installed: Vec<_> = installed.map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(installed, ["commit-message"]);
}

#[test]
fn an_install_replaces_another_skill_only_when_asked_and_keeps_it() {
    let (workspace, _home) = sample::workspace();
    let install = |folder: &str, existing| {
        let to = vec![workspace.destination("claude", None).unwrap()];
        workspace
            .install(folder.as_ref(), "review", to, existing, false)
            .map(|mut all| all.remove(0))
    };
    assert_eq!(
        install("library/review-code", Existing::default()).unwrap().status,
        InstallStatus::Installed
    );
    assert_eq!(
        install("library/review-code", Existing::default()).unwrap().status,
        InstallStatus::Unchanged
    );
    assert!(matches!(install("library/review-pr", Existing::default()), Err(Error::Exists(_))));

    let before = fs::read(workspace.machine().cwd.join(".claude/skills/review/SKILL.md")).unwrap();
    let backup = install("library/review-pr", Existing::ReplaceIfDifferent).unwrap().backup_path;
    assert_eq!(fs::read(backup.unwrap().join("SKILL.md")).unwrap(), before);
}

#[test]
fn a_compile_is_applied_only_within_its_budget_and_can_be_taken_back() {
    let (workspace, home) = sample::workspace();
    let root = home.path().join(".claude/skills");
    let text = |n| {
        let about = format!("Tunes slow SQL queries on shard {n}. ").repeat(8);
        format!("---\nname: sql-{n}\ndescription: {about}\n---\nTune it.\n")
    };
    (0..40).for_each(|n| xtask::write(&root.join(format!("sql-{n}/SKILL.md")), text(n)));
    let within = |budget| Request { budget: Some(budget), ..Request::default() };
    let in_force = || workspace.library_status(CLAUDE).unwrap().clients[0].compiled;

    let refused = workspace.compile_library(CLAUDE, within(1), true).unwrap();
    assert!(matches!(refused.refusal, Some(Error::OverBudget { budget: 1, .. })));
    assert!(!refused.applied && in_force().is_none());

    let compiled = workspace.compile_library(CLAUDE, within(300), true).unwrap();
    assert!(compiled.applied && compiled.plans[0].after.tokens <= 300);
    assert_eq!(in_force().unwrap().budget, Some(300));

    assert!(workspace.restore_library(None, true).unwrap().failures.is_empty());
    assert!(in_force().is_none());
    assert_eq!(fs::read_dir(&root).unwrap().count(), 40);
    (0..40).for_each(|n| {
        assert_eq!(fs::read_to_string(root.join(format!("sql-{n}/SKILL.md"))).unwrap(), text(n));
    });
}
