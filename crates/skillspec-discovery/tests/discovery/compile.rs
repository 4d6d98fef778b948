//! Planning a compile, applying it, checking it and undoing it.

use std::fs;

use skillspec_discovery::{
    Action, Compilation, Context, Plan, Request, Stage, State, Taxonomy, Tier, compile, status,
};
use skillspec_harness::Harness;

use crate::Home;

const SETTINGS: &str = ".claude/settings.json";

fn compile_for(state: &State, budget: usize) -> Compilation {
    let request = Request { budget: Some(budget), ..Request::default() };
    compile(state, &[(Harness::Claude, request)].into(), &Context::default())
}

fn preview(home: &Home, budget: usize) -> Compilation {
    compile_for(&State::read(&home.machine()).unwrap(), budget)
}

fn apply(home: &Home, budget: usize) -> Plan {
    let state = State::lock(&home.machine()).unwrap();
    let mut compilation = compile_for(&state, budget);
    state.commit(&compilation.update, || {}).unwrap();
    compilation.plans.remove(0)
}

#[test]
fn a_library_that_fits_is_left_alone() {
    let compilation = preview(&Home::new(), 5_000);
    let plan = &compilation.plans[0];
    assert_eq!((plan.stage, plan.fits, plan.after.entries), (Stage::Nothing, true, 5));
    assert!(compilation.update.files.is_empty());
}

#[test]
fn a_small_budget_moves_skills_behind_a_facade_and_planning_writes_nothing() {
    let home = Home::new();
    let compilation = preview(&home, 80);
    let plan = &compilation.plans[0];
    assert_eq!((plan.stage, plan.fits), (Stage::Facades, true));
    assert!(plan.before.tokens > 80 && plan.after.tokens <= 80, "{plan:?}");
    let in_tier = |tier| plan.skills.iter().filter(|skill| skill.tier == tier).count();
    assert_eq!([Tier::Hot, Tier::Named, Tier::Warm].map(in_tier), [1, 1, 3]);

    let files = &compilation.update.files;
    assert_eq!(files.iter().map(|file| file.action).collect::<Vec<_>>(), [Action::Create; 2]);
    assert!(files.iter().all(|file| !file.path.exists()));
}

#[test]
fn a_budget_that_cannot_be_met_names_one_that_can() {
    let home = Home::new();
    let plan = preview(&home, 1).plans.remove(0);
    assert!(!plan.fits);
    assert!(preview(&home, plan.needs).plans[0].fits);
}

#[test]
fn an_apply_is_repeatable_and_a_restore_undoes_it_byte_for_byte() {
    let home = Home::new();
    let settings = "{\r\n\t\"theme\": \"dark\"\r\n}";
    xtask::write(&home.path(SETTINGS), settings);
    let plan = apply(&home, 80);
    let facade = fs::read_to_string(&plan.facades[0].path).unwrap();
    let warm = plan.skills.iter().filter(|skill| skill.tier == Tier::Warm);
    assert_eq!(warm.filter(|skill| facade.contains(&skill.name)).count(), 3, "{facade}");
    assert!(fs::read_to_string(home.path(SETTINGS)).unwrap().contains("skillOverrides"));
    assert!(preview(&home, 80).update.files.is_empty());

    let state = State::lock(&home.machine()).unwrap();
    assert_eq!(state.request(Harness::Claude).unwrap().budget, Some(80));
    let restoration = state.restoration(None);
    state.commit(&restoration, || {}).unwrap();
    assert_eq!(fs::read_to_string(home.path(SETTINGS)).unwrap(), settings);
    assert!(!plan.facades[0].path.exists());
}

#[test]
fn the_status_names_skills_that_came_or_went_since_the_apply() {
    let home = Home::new();
    apply(&home, 80);
    let current = || {
        let state = State::read(&home.machine()).unwrap();
        status(&state, Harness::Claude, &Context::default()).unwrap()
    };
    assert!(current().up_to_date);

    home.write_skill(".claude/skills", "kiln", "Load the shelves.\n");
    fs::remove_dir_all(home.path(".claude/skills/pdf-forms")).unwrap();
    let later = current();
    assert!(!later.up_to_date);
    assert_eq!([later.skills.new, later.skills.removed], [["kiln"], ["pdf-forms"]]);
}

#[test]
fn the_taxonomy_places_a_skill_by_its_keywords() {
    let taxonomy = Taxonomy::builtin();
    let placed = taxonomy.place("seo-audit", "Audits a site's SEO for a marketing campaign.");
    assert_eq!(placed, Some("marketing-sales"));
    assert_eq!(taxonomy.place("kiln", "Fires pots."), None);
}
