use crate::*;

#[test]
fn a_library_that_fits_is_left_alone() {
    let home = claude(8);
    let before = home.contents();
    assert_eq!(report(&home, "library compile --apply")["stage"], "nothing");
    assert!(home.contents() == before);
}

#[test]
fn a_plan_shows_every_file_and_changes_none() {
    let home = claude(40);
    let before = home.contents();
    let output = run(&home, "library compile --budget 150");
    insta::assert_snapshot!(home.transcript(&output));
    assert!(home.contents() == before);
}

#[test]
fn shorter_descriptions_come_before_facades_and_the_router_keeps_the_long_ones() {
    let home = claude(12);
    let plan = report(&home, "library compile --context-window 200k --apply");
    assert_eq!((&plan["stage"], &plan["facades"]), (&json!("shorten"), &json!([])));
    assert_eq!(report(&home, "budget --context-window 200k")["fits"], true);
    let short = placed(&plan, "react-2")["description"].as_str().unwrap();
    assert!(short.starts_with("Handles job2 in react") && !short.contains("unrelated"), "{short}");
    let file = home.read("~/.claude/skills/react-2/SKILL.md");
    assert_eq!(file, skill("react-2", &format!("\"{short}\""), ""));
    assert!(run(&home, "catalog").ok().stdout.contains("Use when the user asks for job2"));
}

#[test]
fn an_authors_or_users_short_description_is_used() {
    let home = claude(12);
    let long = "Many words. ".repeat(40);
    let own = skill("own", &long, "metadata:\n  short-description: By the author\n");
    home.write("~/.claude/skills/own/SKILL.md", own);
    home.write(OWN_SETTINGS, "[library.descriptions]\nreact-2 = 'By the user'");
    let plan = report(&home, "library compile --context-window 200k");
    assert_eq!(placed(&plan, "own")["description"], "By the author");
    assert_eq!(placed(&plan, "react-2")["description"], "By the user");
}

#[test]
fn a_hidden_skill_is_found_and_loaded_as_its_facade_says() {
    let home = claude(40);
    run(&home, "library compile --budget 150 --apply").ok();
    let facade = home.read("~/.claude/skills/testing-skills/SKILL.md");
    insta::assert_snapshot!(facade.replace(env!("CARGO_BIN_EXE_skillspec"), "/bin/skillspec"));
    let found = run(&home, "route --harness claude --query job7 --json").ok().json();
    assert_eq!(found["candidates"][0]["name"], "pytest-7");
    assert!(run(&home, "load --harness claude pytest-7").ok().stdout.contains("Steps of pytest-7"));
}

#[test]
fn a_second_apply_changes_nothing_and_a_new_skill_changes_two_files() {
    let home = claude(40);
    run(&home, "library compile --budget 150 --apply").ok();
    let applied = home.contents();
    run(&home, "library compile --budget 150 --apply").ok();
    assert!(home.contents() == applied);
    install(&home, "~/.claude/skills", 41);
    let again = run(&home, "library compile --budget 150 --json").ok().json();
    let paths = items(&again["files"]).map(|file| file["path"].as_str().unwrap().into());
    let facade = home.path("~/.claude/skills/cloud-infrastructure-skills/SKILL.md");
    assert_eq!(paths.collect::<Vec<std::path::PathBuf>>(), [home.path(SETTINGS), facade]);
}

#[test]
fn the_users_overrides_and_pins_stand() {
    let home = claude(40);
    let overrides = json!({"react-2": "on", "react-6": "off", "react-10": "name-only"});
    home.write(SETTINGS, json!({"skillOverrides": overrides}).to_string());
    home.write("skillspec.toml", "[library]\nbudget = 260\npin = ['postgres-1']");
    let plan = report(&home, "library compile --apply");
    assert_eq!(in_tier(&plan, "hot"), ["postgres-1", "react-10", "react-2"]);
    assert!(items(&plan["skills"]).all(|skill| skill["description"].is_null()));
    let now = &settings(&home, SETTINGS)["skillOverrides"];
    overrides.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&now[name], value));
    assert!(!home.read("~/.claude/skills/web-frontend-skills/SKILL.md").contains("react-6"));
    run(&home, "load react-6").exits(1);
}

#[test]
fn what_needs_the_clients_activation_stays_by_name() {
    let home = claude(40);
    home.write(
        "~/.claude/skills/forked/SKILL.md",
        skill("forked", "Runs apart.", "context: fork\n"),
    );
    home.write("~/.claude/commands/ship.md", "Ship it.\n");
    let plan = report(&home, "library compile --budget 150 --apply");
    assert_eq!(in_tier(&plan, "named"), ["forked", "ship"]);
    assert_eq!(settings(&home, SETTINGS)["skillOverrides"]["forked"], "name-only");
}

#[test]
fn a_tracked_skill_is_edited_only_with_the_flag() {
    let home = xtask::sandbox!();
    install(&home, ".claude/skills", 12);
    home.shell("git init -q . && git add . && git commit -qm skills").ok();
    let plan = report(&home, "library compile --context-window 200k --apply");
    assert_eq!((&plan["stage"], &plan["fits"]), (&json!("facades"), &json!(true)));
    home.shell("git diff --exit-code").ok();
    assert!(home.path(".claude/settings.local.json").exists() && !home.path("~/.claude").exists());
    let plan = report(&home, "library compile --context-window 200k --edit-tracked --apply");
    assert_eq!(plan["stage"], "shorten");
    home.shell("git diff --exit-code").exits(1);
}

#[test]
fn users_add_domains_and_place_skills() {
    let home = claude(40);
    home.write(
        OWN_SETTINGS,
        "[library.place]\nreact-2 = 'ops'\n[[library.domain]]\nname = 'ops'\nkeywords = ['kubernetes']",
    );
    let plan = report(&home, "library compile --budget 150");
    assert_eq!(placed(&plan, "kubernetes-0")["facade"], "ops-skills");
    assert_eq!(placed(&plan, "react-2")["facade"], "ops-skills");
    home.write(OWN_SETTINGS, "[library.place]\nreact-2 = 'opps'");
    assert!(run(&home, "library compile").exits(2).stderr.contains("no domain is named `opps`"));
}

#[test]
fn a_facade_takes_no_skills_name_and_runs_no_authors_text() {
    let home = claude(40);
    let own =
        skill("testing-skills", "Runs pytest with a!`date` for $ARGUMENTS and a/@notes.md", "");
    home.write("~/.claude/skills/testing-skills/SKILL.md", &own);
    run(&home, "library compile --budget 150 --apply").ok();
    assert_eq!(home.read("~/.claude/skills/testing-skills/SKILL.md"), own);
    let facade = home.read("~/.claude/skills/testing-skills-2/SKILL.md");
    let (_, catalogue) = facade.split_once("## Catalogue").unwrap();
    assert!(catalogue.contains("- testing-skills: Runs") && !catalogue.contains(['`', '$', '@']));
}

#[test]
fn a_budget_over_the_clients_room_widens_it() {
    for budget in [700, 50_000] {
        let home = claude(30);
        home.write(SETTINGS, r#"{"model": "claude-sonnet-4-5"}"#);
        let plan = report(&home, &format!("library compile --budget {budget} --apply"));
        assert!(plan["after"]["chars"].as_u64().unwrap() > 1_550, "{budget}");
        assert_eq!(report(&home, "budget")["fits"], true, "{budget}");
    }
}

#[test]
fn what_cannot_be_done_changes_nothing() {
    let home = claude(40);
    let before = home.contents();
    let output = run(&home, "library compile --budget 3 --apply").exits(1);
    assert!(home.contents() == before);
    let (_, advice) = output.stderr.split_once("pass `").unwrap();
    run(&home, &format!("library compile {}", advice.split('`').next().unwrap())).ok();
    home.write(SETTINGS, "{\n  \"model\": oops\n}");
    let before = home.contents();
    let output = run(&home, "library compile --budget 150 --apply").exits(2);
    assert!(output.stderr.contains("settings.json:2:"), "{output}");
    assert!(home.contents() == before);
}
