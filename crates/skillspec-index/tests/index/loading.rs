//! Listing skills, loading one, and reading its files.

use skillspec_harness::hooks::{Event, EventKind};
use skillspec_index::activation::{Activation, denying_rule};
use skillspec_index::listing::{self, Listing};
use skillspec_index::resources::{self, FileError};
use skillspec_index::session::{Loaded, Note, Session};
use skillspec_parser::Skill;

use crate::Library;

#[test]
fn a_listing_is_shortened_to_its_budget() {
    let library = Library::new();
    let entries = library.index().find("pdf-forms").unwrap();
    let render = |listing: &Listing<'_>| -> String {
        listing.skills.iter().map(|(entry, text)| format!("{}: {text}", entry.name)).collect()
    };
    let whole = listing::fit(&entries, None, render).unwrap();
    assert_eq!(whole, format!("pdf-forms: {}", entries[0].description));
    let short = listing::fit(&entries, Some(18), render).unwrap();
    assert!(short.starts_with("pdf-forms: Fills in") && short.ends_with('…'), "{short}");
}

#[test]
fn an_activation_fills_in_arguments_and_variables() {
    let library = Library::new();
    let file = library.path("skills/kiln/SKILL.md");
    xtask::write(&file, "---\nallowed-tools: Read Grep\n---\nFire $0 as ${DIR}/cones.md says.\n");
    let skill = Skill::read(&file).unwrap();
    let activation = Activation::new(&skill, &["mugs".into()], &[("DIR", "/kiln".into())]);
    assert_eq!(activation.body, "Fire mugs as /kiln/cones.md says.");
    assert_eq!(activation.allowed_tools, ["Read", "Grep"]);
}

#[test]
fn a_loaded_skill_disallows_its_tools_until_the_next_prompt() {
    let library = Library::new();
    let skill = Skill::read(&library.entry("incident-review").path).unwrap();
    let disallowed = Activation::new(&skill, &[], &[]).disallowed_tools;
    let session = || Session::read(&library.places(), "session");
    let denying = |line: &str| {
        let payload = serde_json::json!({
            "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": line },
        });
        let event =
            Event::parse(skillspec_harness::Harness::Claude, payload.to_string().as_bytes());
        let EventKind::BeforeCall(call) = event.kind else { panic!("{event:?}") };
        let session = session();
        let mut skills = session.restricting(None);
        skills.find_map(|skill| denying_rule(&skill.disallowed, &call)).map(str::to_owned)
    };

    let loaded = Loaded { skill: "incident-review".into(), printed: None, disallowed };
    session().note(None, 1, Note::Loaded(loaded)).unwrap();
    assert_eq!(denying("cd app && kubectl get pods").as_deref(), Some("Bash(kubectl *)"));
    assert_eq!(denying("echo kubectl"), None);

    session().note(None, 2, Note::Prompt).unwrap();
    assert_eq!(denying("kubectl get pods"), None);
    assert_eq!(session().active(None).count(), 1);
    session().note(None, 3, Note::Compacted).unwrap();
    assert_eq!(session().active(None).count(), 0);
}

#[test]
fn only_files_inside_a_skill_are_read() {
    let library = Library::new();
    xtask::write(&library.path("skills/postgres-tuning/notes/slow plans.md"), "Read the plan.");
    let entries = [library.entry("postgres-tuning")];
    let uri = resources::uri(&entries[0], "notes/slow plans.md");
    let (skill, path) = resources::locate(&entries, &uri).unwrap();
    assert_eq!(resources::read(skill, &path).unwrap(), b"Read the plan.");
    assert!(resources::bundled(skill).contains(&path));
    assert!(matches!(resources::read(skill, "../pdf-forms/SKILL.md"), Err(FileError::Outside(_))));
}
