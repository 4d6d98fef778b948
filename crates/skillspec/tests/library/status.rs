use crate::*;

const APPLY: &str = "library compile --budget 150 --apply";

#[test]
fn new_changed_and_removed_skills_and_an_updated_plugin_are_noticed() {
    let home = claude(40);
    let old = install_kit(&home, "1.0.0", 2);
    run(&home, APPLY).ok();
    run(&home, "library status --check").ok();
    home.write("~/.claude/skills/fresh/SKILL.md", skill("fresh", "Writes React forms.", ""));
    home.write("~/.claude/skills/react-2/SKILL.md", skill("react-2", "Writes React lists.", ""));
    std::fs::remove_dir_all(home.path("~/.claude/skills/pytest-3")).unwrap();
    std::fs::remove_dir_all(home.path(&old)).unwrap();
    install_kit(&home, "1.1.0", 2);
    let output = run(&home, "library status --check");
    insta::assert_snapshot!(home.transcript(&output));
    run(&home, APPLY).ok();
    run(&home, "library status --check").ok();
    assert!(!home.path(&old).exists());
}

#[test]
fn a_reinstalled_skill_has_lost_its_edit_and_keeps_its_new_text() {
    let home = claude(0);
    let file = format!("{}/react-2/SKILL.md", install_kit(&home, "1.0.0", 40));
    run(&home, APPLY).ok();
    let new = skill("react-2", "Writes React lists.", "");
    home.write(&file, &new);
    let status = report(&home, "library status");
    assert_eq!(status["overwritten"], json!([home.path(&file)]));
    assert_eq!(status["plugins"]["changed"], json!(["kit"]));
    run(&home, APPLY).ok();
    run(&home, "library restore").ok();
    assert_eq!(home.read(&file), new);
}

#[test]
fn without_a_compile_it_says_whether_one_is_needed() {
    run(&claude(4), "library status --check").ok();
    let output = run(&claude(120), "library status --check").exits(1);
    assert!(output.stdout.contains("not compiled, over budget"), "{output}");
}
