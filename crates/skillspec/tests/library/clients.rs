//! Each client's own way to hide a skill.

use crate::*;

const APPLY: &str = "library compile --budget 400 --apply";

#[test]
fn claude_hides_a_plugins_skills_in_their_files_and_may_read_them() {
    let home = claude(0);
    let root = install_kit(&home, "1.0.0", 60);
    run(&home, APPLY).ok();
    let file = home.read(&format!("{root}/react-2/SKILL.md"));
    assert!(file.ends_with("disable-model-invocation: true\n---\nSteps of react-2.\n"));
    let allowed = &settings(&home, SETTINGS)["permissions"]["allow"];
    assert!(items(allowed).any(|rule| *rule == format!("Read({root}/**)")));
    run(&home, "load --harness claude kit:react-2").ok();
}

#[test]
fn codex_keeps_the_dollar_name_except_for_tracked_skills() {
    let home = xtask::sandbox!();
    install(&home, "~/.agents/skills", 80);
    let sidecar = "~/.agents/skills/react-2/agents/openai.yaml";
    home.write(sidecar, "interface:\n  display_name: Two\n");
    home.write("~/.codex/config.toml", "# mine\nmodel = \"m\"\n");
    home.shell("cd ~/.agents/skills && git init -q . && git add pytest-3").ok();
    let plan = report(&home, "library compile --budget 200 --apply");
    assert_eq!(
        home.read(sidecar),
        "interface:\n  display_name: Two\npolicy:\n  allow_implicit_invocation: false\n"
    );
    assert!(!home.path("~/.agents/skills/pytest-3/agents").exists());
    let config = home.read("~/.codex/config.toml");
    assert!(config.starts_with("# mine\n") && config.contains("pytest-3/SKILL.md"), "{config}");
    assert!(plan["notes"][0].as_str().unwrap().starts_with("pytest-3: turned off"));
    run(&home, "load --harness codex pytest-3").ok();
}

#[test]
fn settings_that_cannot_be_read_stop_a_compile_that_would_not_write_them() {
    let home = xtask::sandbox!();
    install(&home, "~/.agents/skills", 80);
    home.write("~/.codex/config.toml", "[[skills.config]]\nname = oops\n");
    let before = home.contents();
    assert!(run(&home, APPLY).exits(2).stderr.contains("config.toml:2:"));
    assert!(home.contents() == before);
}

#[test]
fn gemini_and_opencode_turn_skills_off_and_say_so() {
    for (client, folder, file, pointer, hidden) in [
        ("gemini", "~/.gemini", "settings.json", "/skills/disabled/0", "kubernetes-0"),
        ("opencode", "~/.config/opencode", "opencode.json", "/permission/skill/react-2", "deny"),
    ] {
        let home = xtask::sandbox!();
        install(&home, &format!("{folder}/skills"), 40);
        assert_eq!(report(&home, "library compile")["stage"], "nothing");
        let plan = report(&home, APPLY);
        assert_eq!(settings(&home, &format!("{folder}/{file}")).pointer(pointer).unwrap(), hidden);
        assert!(plan["notes"][0].as_str().unwrap().contains("by name"), "{plan}");
        assert_eq!(items(&report(&home, "budget")["skills"]).count(), 4);
        run(&home, &format!("load --harness {client} react-2")).ok();
    }
}

#[test]
fn a_client_that_cannot_hide_says_so() {
    let home = xtask::sandbox!();
    install(&home, "~/.cursor/skills", 40);
    let output = run(&home, APPLY).exits(1);
    assert!(output.stdout.contains("Cursor has no measured way to hide a skill"), "{output}");
}

#[cfg(unix)]
#[test]
fn clients_that_share_skills_settle_in_one_apply_and_restore_one_by_one() {
    let link = "ln -s ../.agents/skills ~/.claude/skills";
    let both = format!("{link}; ln -s ../.agents/skills ~/.codex/skills");
    for (budget, links) in [(300, link), (1_700, link), (300, &both)] {
        let home = xtask::sandbox!();
        install(&home, "~/.agents/skills", 24);
        home.shell("mkdir -p ~/.claude ~/.codex ~/.config/opencode").ok();
        home.shell(links).ok();
        let (before, apply) =
            (home.contents(), format!("library compile --budget {budget} --apply"));
        run(&home, &apply).ok();
        let applied = home.contents();
        run(&home, &apply).ok();
        assert!(home.contents() == applied);
        run(&home, "library status --check").ok();
        for client in items(&run(&home, "budget --json").json()["clients"]) {
            assert!(client["listing_tokens"].as_u64().unwrap() <= budget, "{client}");
        }
        for client in ["codex", "claude", "opencode"] {
            run(&home, &format!("library restore --harness {client}")).ok();
        }
        assert!(home.contents() == before);
    }
}

#[test]
fn a_compile_elsewhere_leaves_a_projects_skills_reachable() {
    let home = claude(40);
    install(&home, ".claude/skills", 100);
    run(&home, APPLY).ok();
    let project = home.read(".claude/settings.local.json");
    home.shell("cd ~ && skillspec library compile --budget 5000 --apply").ok();
    assert!(!home.path(SETTINGS).exists());
    assert_eq!(home.read(".claude/settings.local.json"), project);
    assert!(home.read(".claude/skills/project-testing-skills/SKILL.md").contains("pytest-43"));
}

fn listed(budget: &Value) -> Vec<&str> {
    items(&budget["skills"]).map(|skill| skill["name"].as_str().unwrap()).collect()
}

/// What a command reports when it is run in the project's folder `sub`.
fn report_in_subfolder(home: &Sandbox, line: &str) -> Value {
    let line = format!("git init -q . && mkdir -p sub && cd sub && skillspec {line} --json");
    home.shell(&line).ok().json()["clients"][0].take()
}

#[test]
fn claude_reads_only_the_local_settings_of_a_folder_above() {
    let home = xtask::sandbox!();
    install(&home, ".claude/skills", 3);
    let off = |name: &str| json!({"skillOverrides": {name: "off"}}).to_string();
    home.write(".claude/settings.json", off("kubernetes-0"));
    home.write(".claude/settings.local.json", off("postgres-1"));
    assert_eq!(listed(&report_in_subfolder(&home, "budget")), ["kubernetes-0", "react-2"]);
    assert_eq!(listed(&report(&home, "budget")), ["react-2"]);
}

#[test]
fn gemini_is_compiled_for_the_folder_that_it_starts_in() {
    let home = xtask::sandbox!();
    install(&home, ".gemini/skills", 40);
    assert_eq!(listed(&report_in_subfolder(&home, "budget")), [""; 0]);
    install(&home, "sub/.gemini/skills", 30);
    run(&home, APPLY).ok();
    let at_root = home.read(".gemini/settings.json");
    report_in_subfolder(&home, APPLY);
    assert_eq!(home.read(".gemini/settings.json"), at_root);
    assert!(listed(&report_in_subfolder(&home, "budget")).iter().all(|n| n.ends_with("-skills")));
}

#[test]
fn gemini_changes_names_and_disables_them_in_any_case() {
    let home = xtask::sandbox!();
    home.write("~/.gemini/skills/a/SKILL.md", skill("kit:a/b", "d", ""))
        .write("~/.gemini/skills/b/SKILL.md", skill("Loud", "d", ""))
        .write("~/.gemini/settings.json", r#"{"skills": {"disabled": ["lOUD"]}}"#);
    assert_eq!(listed(&report(&home, "budget")), ["kit-a-b"]);
}

#[test]
fn opencodes_last_matching_permission_wins() {
    let (home, file) = (xtask::sandbox!(), "~/.config/opencode/opencode.json");
    install(&home, "~/.config/opencode/skills", 40);
    home.write(file, r#"{"permission": {"skill": {"react-2": "deny"}, "*": "allow"}}"#);
    assert_eq!(listed(&report(&home, "budget")).len(), 40);
    run(&home, APPLY).ok();
    assert_eq!(settings(&home, file)["permission"]["skill*"]["react-2"], "deny");
    assert_eq!(listed(&report(&home, "budget")).len(), 4);
    run(&home, "load react-2").ok();
}

#[test]
fn each_client_reads_its_own_roots() {
    let home = xtask::sandbox!();
    let folders = "~/.claude/skills/claude ~/.agents/skills/shared ~/.agents/skills/shared/inner \
        ~/.agents/skills/.x/dot ~/.agents/skills/1/2/3/4/5/6/7/deep ~/.opencode/skill/single ~/more/extra";
    for folder in folders.split_whitespace() {
        let name = folder.rsplit('/').next().unwrap();
        home.write(&format!("{folder}/SKILL.md"), skill(name, "d", ""));
    }
    home.write(".claude/commands/ship.md", "Ship it.\n")
        .write(
            "~/.copilot/settings.json",
            json!({"skillDirectories": [home.path("~/more")]}).to_string(),
        )
        .write("opencode.json", r#"{"skills": {"paths": ["~/more"]}}"#);
    for (client, expected) in [
        ("copilot", "deep shared extra ship"),
        ("opencode", "claude deep dot extra inner shared single"),
        ("windsurf", "shared"),
        ("amp", "shared claude"),
    ] {
        let budget = report(&home, &format!("budget --harness {client}"));
        assert_eq!(listed(&budget).join(" "), expected);
    }
    home.write(".agents/skills/shared/SKILL.md", skill("shared", "d", ""));
    let amp = report(&home, "budget --harness amp");
    assert_eq!(amp["unlisted"][0]["path"], json!(home.path(".agents/skills/shared/SKILL.md")));
}

#[test]
fn copilot_has_a_budget_and_hides_skills_in_its_settings_or_their_files() {
    let home = xtask::sandbox!();
    install(&home, "~/.copilot/skills", 480);
    let budget = report(&home, "budget");
    let with = |fate: &str| items(&budget["skills"]).filter(|s| s["fate"] == fate).count();
    assert!(["whole", "name-only", "dropped"].iter().all(|fate| with(fate) > 0));
    home.write(".github/skills/forms/SKILL.md", skill("forms", "Writes React forms.", ""));
    run(&home, "library compile --hot 0 --apply").ok();
    assert_eq!(items(&settings(&home, "~/.copilot/settings.json")["disabledSkills"]).count(), 480);
    assert!(home.read(".github/skills/forms/SKILL.md").contains("disable-model-invocation: true"));
    assert!(home.read(".github/skills/project-other-skills/SKILL.md").contains("- forms"));
    assert_eq!(report(&home, "budget")["fits"], true);
    run(&home, "load --harness copilot forms").ok();
}
