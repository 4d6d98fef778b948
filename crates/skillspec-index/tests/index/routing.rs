//! Building an index, keeping it current, and routing prompts with it.

use std::fs;

use skillspec_index::{Band, Error, Index, Location, Reason};

use crate::Library;

const PDF_PROMPT: &str = "fill in the fields of this PDF form";

/// The band of the answer to `prompt`, and the names of the offered skills in alphabetical order.
fn route(index: &mut Index, prompt: &str) -> (Band, Vec<String>) {
    let answer = index.route(prompt, 3).unwrap();
    let mut names: Vec<_> = answer.offered().iter().map(|one| one.entry.name.clone()).collect();
    names.sort();
    (answer.band, names)
}

#[test]
fn a_prompt_gets_a_directive_a_hint_or_silence() {
    let library = Library::new();
    let mut index = library.index();
    assert_eq!(route(&mut index, PDF_PROMPT), (Band::Directive, vec!["pdf-forms".into()]));
    assert_eq!(
        route(&mut index, "we need an index on a postgres table"),
        (Band::Hint, vec!["postgres-migrations".into(), "postgres-tuning".into()])
    );
    assert_eq!(route(&mut index, "thanks, that worked"), (Band::Silence, vec![]));
}

#[test]
fn a_skill_that_the_prompt_names_is_chosen() {
    let library = Library::new();
    let answer = library.index().route("use the postgres-tuning skill", 3).unwrap();
    assert_eq!((answer.band, answer.reason), (Band::Directive, Reason::Named));
    assert_eq!(answer.offered()[0].entry.name, "postgres-tuning");
}

#[test]
fn a_manual_only_skill_is_found_by_name_but_never_offered() {
    let library = Library::new();
    assert!(!library.entry("rotate-keys").routable);
    let (_, offered) = route(&mut library.index(), "rotate the production signing keys");
    assert_eq!(offered, [""; 0]);
}

#[test]
fn a_second_build_counts_what_was_added_edited_and_removed() {
    let library = Library::new();
    let build = || Index::build(library.location(), &library.machine(), false).unwrap().1;
    let first = build();
    assert_eq!((first.skills, first.added, first.unroutable), (6, 6, 1));

    xtask::write(&library.path("skills/kiln/SKILL.md"), "---\ndescription: Fires pots.\n---\n");
    xtask::write(&library.path("skills/pdf-forms/SKILL.md"), "---\ndescription: Prints.\n---\n");
    fs::remove_dir_all(library.path("skills/rotate-keys")).unwrap();
    let second = build();
    assert_eq!((second.skills, second.added, second.updated, second.removed), (6, 1, 1, 1));
    assert_eq!(library.entry("pdf-forms").description, "Prints.");
}

#[test]
fn an_open_index_sees_a_removed_skill_after_a_refresh() {
    let library = Library::new();
    let mut index = library.index();
    assert_eq!(index.entries().unwrap().len(), 6);
    fs::remove_dir_all(library.path("skills/pdf-forms")).unwrap();
    index.refresh().unwrap();
    assert_eq!(index.entries().unwrap().len(), 5);
    assert_eq!(route(&mut index, PDF_PROMPT), (Band::Silence, vec![]));
}

#[test]
fn a_saved_index_opens_without_its_roots_being_named() {
    let library = Library::new();
    let saved = || Location::at(&library.path("index.sqlite"), None);
    assert!(matches!(Index::open(saved(), &library.machine(), 0), Err(Error::NoIndex { .. })));

    Index::build(library.location(), &library.machine(), false).unwrap();
    let mut index = Index::open(saved(), &library.machine(), 0).unwrap();
    assert_eq!(route(&mut index, PDF_PROMPT), (Band::Directive, vec!["pdf-forms".into()]));
}

#[test]
fn damage_in_any_page_of_the_catalogue_is_repaired() {
    let library = Library::new();
    let file = library.index().file().unwrap().to_owned();
    for page in 0..fs::read(&file).unwrap().len() / 4096 {
        Index::build(library.location(), &library.machine(), true).unwrap();
        let mut bytes = fs::read(&file).unwrap();
        bytes[page * 4096..][..4096].fill(0);
        fs::write(&file, bytes).unwrap();
        let mut index = Index::open(Location::at(&file, None), &library.machine(), 0).unwrap();
        assert_eq!(route(&mut index, "use pdf-forms").1, ["pdf-forms"], "{page}");
        assert_eq!(index.entries().unwrap().len(), 6, "{page}");
        assert!(index.find_file(&library.path("skills/pdf-forms/SKILL.md")).unwrap().is_some());
    }
}
