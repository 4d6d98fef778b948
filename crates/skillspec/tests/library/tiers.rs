//! Use moves skills between tiers.

use crate::*;

const APPLY: &str = "library compile --budget 250 --apply --json";
/// 2026-01-01.
const START_MS: u64 = 1_767_225_600_000;

fn on_day(home: &Sandbox, day: u64, args: &[&str]) -> Output {
    let now = START_MS + day * 24 * 60 * 60 * 1000;
    xtask::run(home.command(args).env("SKILLSPEC_NOW_MS", now.to_string())).ok()
}

fn compile_on(home: &Sandbox, day: u64) -> Value {
    on_day(home, day, &APPLY.split(' ').collect::<Vec<_>>()).json()["clients"][0].take()
}

#[test]
fn the_first_compile_knows_the_transcripts() {
    let home = claude(40);
    let call = json!({"type": "tool_use", "name": "Skill", "input": {"skill": "react-6"}});
    let row = json!({
        "type": "assistant", "sessionId": "s", "timestamp": "2026-01-01T10:00:00Z",
        "cwd": home.project(), "message": {"content": [call]},
    });
    home.write("~/.claude/projects/p/s.jsonl", format!("{row}\n"));
    assert_eq!(in_tier(&compile_on(&home, 1), "hot"), ["react-6"]);
}

#[test]
fn use_makes_a_skill_hot_and_idle_days_make_it_cold() {
    let home = claude(40);
    assert_eq!(in_tier(&compile_on(&home, 0), "warm").len(), 40);
    on_day(&home, 10, &["load", "pytest-3"]);
    let status = on_day(&home, 10, &["library", "status"]);
    assert!(status.stdout.contains("pytest-3 (warm to hot)"), "{status}");
    let later = compile_on(&home, 39);
    assert_eq!((in_tier(&later, "hot"), in_tier(&later, "cold").len()), (vec!["pytest-3"], 39));
    assert_eq!(in_tier(&compile_on(&home, 40), "cold").len(), 40);
    on_day(&home, 40, &["load", "react-2"]);
    assert_eq!(in_tier(&compile_on(&home, 40), "hot"), ["react-2"]);
}

#[test]
fn a_confident_match_that_was_never_loaded_is_promoted() {
    let home = claude(40);
    let description = "Schedules kiln firings and glaze cooling curves for pottery.";
    home.write("~/.claude/skills/kiln/SKILL.md", skill("kiln", description, ""));
    let event = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": home.project(),
        "prompt": "schedule the kiln firing and glaze cooling curve for my pottery",
    });
    let mut hook = home.command(["hook", "run", "claude", "--route"]);
    assert!(xtask::run_with_input(&mut hook, event.to_string()).ok().stdout.contains("kiln"));
    assert_eq!(in_tier(&report(&home, "library compile --budget 250"), "hot"), ["kiln"]);
}

#[test]
fn the_most_used_win_the_places_and_this_projects_use_counts_more() {
    let home = claude(40);
    home.shell("mkdir ~/other && cd ~/other && for n in 1 2 3; do skillspec load react-2; done")
        .ok();
    home.shell("for name in pytest-3 pytest-3 react-6; do skillspec load $name; done").ok();
    assert_eq!(
        in_tier(&report(&home, "library compile --budget 250 --hot 1"), "hot"),
        ["pytest-3"]
    );
}
