use serde_json::json;

use crate::*;

#[test]
fn an_overflowing_listing_names_its_losses_and_its_dearest_source() {
    let home = claude(5);
    install_kit(&home, "1.0.0", 8);
    home.write(
        "~/.claude/skills/mine/SKILL.md",
        skill("mine", "d", "disable-model-invocation: true\n"),
    );
    home.write(".claude/skills/react-2/SKILL.md", skill("react-2", "The project's own.", ""));
    let output = run(&home, "budget --context-window 200k");
    insta::assert_snapshot!(home.transcript(&output));
}

#[test]
fn the_clients_settings_change_the_prediction() {
    let home = claude(12);
    assert_eq!(report(&home, "budget")["budget"], 30_000);
    home.write(SETTINGS, "\u{feff}{\r\n// mine\r\n\"model\": \"claude-sonnet-4-5\",\r\n}");
    let small = report(&home, "budget");
    assert_eq!((&small["budget"], &small["fits"]), (&json!(8_000), &json!(false)));
    home.write(SETTINGS, r#"{"model": "claude-sonnet-4-5", "disableBundledSkills": true}"#);
    assert_eq!(report(&home, "budget")["visible_share"], 1.0);
}

#[test]
fn codex_lists_nested_skills_and_skips_a_marked_file() {
    let home = xtask::sandbox!();
    home.write("~/.agents/skills/group/deep/SKILL.md", skill("deep", "d", ""));
    home.write("~/.agents/skills/marked/SKILL.md", format!("\u{feff}{}", skill("marked", "d", "")));
    let codex = report(&home, "budget --harness codex");
    assert_eq!(items(&codex["skills"]).map(|s| &s["name"]).collect::<Vec<_>>(), ["deep"]);
    assert_eq!(codex["unlisted"][0]["reason"], "it starts with a byte-order mark");
}

#[test]
fn paths_hold_back_a_skill_unless_it_is_a_plugins() {
    let (home, text) = (claude(0), skill("go", "d", "paths: '**/*.go'\n"));
    let root = install_kit(&home, "1.0.0", 0);
    home.write("~/.claude/skills/go/SKILL.md", &text).write(&format!("{root}/go/SKILL.md"), &text);
    let claude = report(&home, "budget");
    assert_eq!(items(&claude["skills"]).map(|s| &s["name"]).collect::<Vec<_>>(), ["kit:go"]);
}

#[test]
fn a_body_competes_for_what_compaction_keeps_unless_it_is_forked() {
    let home = xtask::sandbox!();
    let cost = |lines: usize, extra: &str| {
        let body = "one two three four five six seven\n".repeat(lines);
        home.write("a/SKILL.md", skill("a", "d", extra) + &body);
        report(&home, "budget a --harness claude")
    };
    let (medium, long, forked) = (cost(600, ""), cost(700, ""), cost(600, "context: fork\n"));
    assert!(medium["activation"].as_u64().unwrap().abs_diff(4_800) < 20);
    assert_eq!(medium["after_compaction"], medium["activation"]);
    assert_eq!(medium["room_for_others"], 4);
    assert_eq!(long["after_compaction"], 5_000);
    assert_eq!(long["first_lost_line"], 630);
    assert_eq!((&forked["activation"], &forked["room_for_others"]), (&json!(0), &json!(5)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_not_utf8_is_reported_and_stops_nothing() {
    use std::os::unix::ffi::OsStrExt;
    let home = claude(2);
    let folder = home.path("~/.claude/skills").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    xtask::write(&folder.join("SKILL.md"), skill("cafe", "d", ""));
    let claude = report(&home, "budget");
    assert_eq!(items(&claude["skills"]).count(), 2);
    assert!(claude["problems"][0]["message"].as_str().unwrap().ends_with("is not UTF-8"));
}

#[test]
fn a_mistyped_name_gets_the_nearest() {
    let output = run(&claude(3), "budget postgres-l").exits(2);
    assert!(output.stderr.contains("did you mean `postgres-1`?"), "{output}");
}

#[test]
fn a_plugin_in_the_folder_of_skills_counts_and_a_plain_group_does_not() {
    let home = xtask::sandbox!();
    home.write("~/.claude/skills/books/.claude-plugin/plugin.json", r#"{"name": "books"}"#);
    home.write("~/.claude/skills/books/skills/totals/SKILL.md", skill("totals", "d", ""));
    home.write("~/.claude/skills/group/skills/rates/SKILL.md", skill("rates", "d", ""));
    let claude = report(&home, "budget --harness claude");
    assert_eq!(items(&claude["skills"]).map(|s| &s["name"]).collect::<Vec<_>>(), ["books:totals"]);
}
