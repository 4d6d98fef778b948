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
