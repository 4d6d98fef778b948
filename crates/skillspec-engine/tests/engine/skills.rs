//! Auditing, routing and loading.

use skillspec_doctor::Rule;
use skillspec_engine::audit::AuditOptions;
use skillspec_engine::index::Skills;
use skillspec_engine::load::LoadOptions;
use skillspec_engine::{Error, Workspace};

use crate::sample;

#[test]
fn an_audit_takes_its_options_and_its_settings() {
    let (workspace, _home) = sample::workspace();
    let mut options = AuditOptions::default();
    options.rules = vec![Rule::find("download-and-run").unwrap()];
    let report = workspace.audit(&["library"], &options).unwrap().run().unwrap();
    assert_eq!(report.skills.len(), 8);
    let found: Vec<_> = report.findings.iter().map(|one| (one.rule, one.file.as_str())).collect();
    assert_eq!(found, [("download-and-run", "deploy/SKILL.md")]);

    xtask::write(&workspace.machine().cwd.join("skillspec.toml"), "\n[docter]\n");
    let error = workspace.audit(&["library"], &options).unwrap_err();
    assert!(error.to_string().ends_with("skillspec.toml:2:2: unknown table `docter`"), "{error}");
}

#[test]
fn a_mistyped_folder_is_not_taken_for_a_repository() {
    let (workspace, _home) = sample::workspace();
    match workspace.audit(&["library/depoly"], &Default::default()) {
        Err(Error::Source(skillspec_packages::Error::NotFound { nearest, .. })) => {
            assert_eq!(nearest.as_deref(), Some("deploy"));
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_routed_skill_is_loaded_once_in_a_session() {
    let (workspace, _home) = sample::workspace();
    let mut machine = workspace.machine().clone();
    machine.vars.insert("CODEX_SESSION_ID".into(), "s".into());
    let shell = Workspace::new(machine);
    let mut options = LoadOptions::default();
    options.skills = Skills::Below(vec!["library".into()]);

    let routed =
        shell.route("write a commit message for these changes", &options.skills, 1).unwrap();
    let id = &routed.answer.candidates[0].entry.id;
    assert_eq!(id, "commit-message");
    assert!(shell.load(id, &options).unwrap().body.is_some());
    let again = shell.load(id, &options).unwrap();
    assert!(again.already_loaded && again.body.is_none());
    assert!(!workspace.load(id, &options).unwrap().already_loaded, "that is no session");

    match shell.load("commit-mesage", &options) {
        Err(Error::UnknownSkill { nearest, .. }) => assert_eq!(nearest.as_ref(), Some(id)),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_project_routes_to_the_folders_that_it_indexed_until_it_goes_back() {
    let (workspace, _home) = sample::workspace();
    let count = || workspace.open_index(&Skills::Installed).unwrap().entries().unwrap().len();
    workspace.build_index(&Skills::Below(vec!["library/deploy".into()]), None, false).unwrap();
    assert_eq!(count(), 1);
    workspace.build_index(&Skills::Installed, None, false).unwrap();
    assert_eq!(count(), 0);
}
