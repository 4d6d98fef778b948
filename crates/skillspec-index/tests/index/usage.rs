//! Recording and summarising the use of skills.

use skillspec_index::usage::{Event, Filter, Kind, Source, Usage, record};

use crate::Library;

#[test]
fn a_skill_counts_once_per_session_and_an_ignored_suggestion_is_a_miss() {
    let library = Library::new();
    let places = library.places();
    for (skill, kind, source, session, at) in [
        ("pdf-forms", Kind::Suggested, Source::Route, "first", 100),
        ("pdf-forms", Kind::Loaded, Source::Load, "first", 110),
        ("pdf-forms", Kind::Loaded, Source::Hook, "first", 110),
        ("pdf-forms", Kind::Loaded, Source::Load, "second", 200),
        ("postgres-tuning", Kind::Suggested, Source::Route, "second", 210),
    ] {
        let event = Event { session: Some(session.into()), ..Event::new(skill, kind, source, at) };
        record(&places, &event).unwrap();
    }
    let usage = Usage::open(&places).unwrap();
    let counts = |filter: Filter| -> Vec<String> {
        let skills = usage.skills(&filter).unwrap().into_iter();
        skills.map(|one| format!("{} {} {}", one.skill, one.uses.len(), one.misses.len())).collect()
    };
    assert_eq!(counts(Filter::default()), ["pdf-forms 2 0", "postgres-tuning 0 1"]);
    let recent = Filter { since: Some(150), ..Filter::default() };
    assert_eq!(counts(recent), ["pdf-forms 1 0", "postgres-tuning 0 1"]);
    let elsewhere = Filter { project: Some(library.path("elsewhere")), ..Filter::default() };
    assert_eq!(counts(elsewhere), [""; 0]);
}
