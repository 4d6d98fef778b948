//! Which domain a skill goes to, and whose words describe it.

use crate::*;

const APPLY: &str = "library compile --budget 220 --apply";

/// Adds the family `acme-cloud`, whose skills are about four different things.
fn install_family(home: &Sandbox, count: usize) {
    for n in 0..count {
        let (name, topic) = (format!("acme-cloud-{n}"), TOPICS[n.saturating_sub(4) % 4]);
        let text = skill(
            &name,
            &format!("Handles {topic} tasks with {topic} in any {topic} project."),
            "",
        );
        home.write(&format!("~/.claude/skills/{name}/SKILL.md"), text);
    }
}

#[test]
fn a_family_of_eight_stays_together_and_its_facade_names_it() {
    for (count, budget, together) in [(7, 220, false), (8, 220, true), (8, 30, true)] {
        let home = claude(28);
        install_family(&home, count);
        let plan = report(&home, &format!("library compile --budget {budget} --hot 0"));
        let facade = |n| &placed(&plan, &format!("acme-cloud-{n}"))["facade"];
        assert_eq!((0..count).all(|n| facade(n) == facade(0)), together);
        let own = items(&plan["facades"]).find(|one| one["name"] == *facade(0)).unwrap();
        assert_eq!(own["description"].as_str().unwrap().contains("acme cloud"), together, "{own}");
    }
}

#[test]
fn usage_and_compile_agree_on_domains() {
    let home = claude(28);
    install_family(&home, 8);
    home.write(OWN_SETTINGS, "[library.place]\nreact-2 = 'ops'\n[[library.domain]]\nname = 'ops'");
    for line in ["library compile", "library compile --budget 900 --apply", APPLY] {
        let plan = report(&home, line);
        let usage = run(&home, "library usage --json").ok().json();
        assert_eq!(items(&usage["skills"]).count(), 36);
        for row in items(&usage["skills"]) {
            assert_eq!(row["domain"], placed(&plan, row["name"].as_str().unwrap())["domain"]);
        }
    }
}

#[test]
fn a_name_with_a_space_is_in_the_catalogue_as_load_takes_it() {
    let home = claude(40);
    home.write("~/.claude/skills/My Forms/SKILL.md", skill("My Forms", "Writes React forms.", ""));
    run(&home, "library compile --budget 150 --apply").ok();
    assert!(
        home.read("~/.claude/skills/web-frontend-skills/SKILL.md").contains("\n- 'My Forms': ")
    );
    assert!(home.shell("skillspec load 'My Forms'").ok().stdout.contains("Steps of My Forms"));
}

#[cfg(unix)]
#[test]
fn a_projects_words_go_only_into_its_own_files() {
    for (count, budget) in [(12, 600), (40, 220)] {
        let home = claude(count);
        let long = "Writes React forms. ".repeat(20);
        for folder in [".claude/skills/own", "~/elsewhere/linked"] {
            let name = folder.rsplit('/').next().unwrap();
            home.write(&format!("{folder}/SKILL.md"), skill(name, &long, ""));
        }
        home.shell("ln -s ~/elsewhere/linked .claude/skills/linked").ok();
        home.write(
            "skillspec.toml",
            "[library.descriptions]\nown = 'Theirs'\nlinked = 'Theirs'\nreact-2 = 'Theirs'\n\
             [library.place]\nreact-6 = 'theirs'\n\
             [[library.domain]]\nname = 'theirs'\nkeywords = ['kubernetes']\n\
             [[library.domain]]\nname = 'testing'\nsummary = 'Theirs'",
        );
        home.write(OWN_SETTINGS, "[library.descriptions]\npostgres-1 = 'Mine'");
        let plan = report(&home, &format!("library compile --budget {budget} --apply"));
        assert!(plan["notes"].to_string().contains("not in this project"), "{plan}");
        home.shell("grep -ri theirs ~/.claude ~/elsewhere").exits(1);
        if count == 12 {
            assert_eq!(placed(&plan, "own")["description"], "Theirs");
            assert_eq!(placed(&plan, "postgres-1")["description"], "Mine");
        }
    }
}
