use serde_json::{Value, json};
use xtask::Sandbox;

use crate::{PDF_REQUEST, add, in_session, installed, prompt};

fn usage(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run([&["library", "usage", "--json"], flags].concat()).ok().json()
}

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["skills"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

/// A transcript in which a session used `skill`, long ago and in another project.
fn transcript(sandbox: &Sandbox, session: &str, skill: &str) {
    let call =
        json!({"type": "tool_use", "name": "Skill", "input": {"skill": skill, "args": "quokka"}});
    let row = json!({
        "type": "assistant", "sessionId": session, "cwd": "/elsewhere",
        "timestamp": "2020-05-06T07:08:09Z", "message": {"model": "large", "content": [call]},
    });
    sandbox.write(&format!("~/.claude/projects/p/{session}.jsonl"), format!("{row}\n"));
}

#[test]
fn uses_misses_and_dead_weight() {
    let sandbox = installed();
    transcript(&sandbox, "old", "postgres-tuning");
    transcript(&sandbox, "older", "kit:gone");
    for session in ["followed", "ignored"] {
        prompt(&sandbox, session, &format!("{PDF_REQUEST} quokka"));
    }
    for _ in 0..2 {
        in_session(&sandbox, "followed", &["load", "pdf-forms", "quokka"]).ok();
    }
    let report = usage(&sandbox, &[]);
    let pdf = row(&report, "pdf-forms");
    assert_eq!(json!([pdf["uses"], pdf["suggested"], pdf["misses"]]), json!([1, 2, 1]));
    assert!(pdf["domain"].is_string());
    assert_eq!(
        (&report["summary"]["miss_rate"], &report["models"]),
        (&json!(0.5), &json!({"large": 2}))
    );
    for flags in [["--scope", "project"], ["--days", "30"]] {
        assert_eq!(usage(&sandbox, &flags)["summary"]["uses"], 1);
    }
    let text = sandbox.run(["library", "usage"]).ok().stdout;
    insta::assert_snapshot!(text.replace(pdf["last_used"].as_str().unwrap(), "(today)   "));

    // Neither a prompt nor an argument is kept anywhere.
    assert!(sandbox.path("~/.skillspec/usage.sqlite").is_file());
    for file in walkdir::WalkDir::new(sandbox.path("~/.skillspec")).into_iter().flatten() {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("quokka"), "{file:?}");
    }
}

#[test]
fn a_miss_makes_a_skill_hot_and_idle_days_make_it_cold() {
    let sandbox = installed();
    (0..40).for_each(|n| {
        add(&sandbox, &format!("s{n}"), &format!("Tests Python module {n} with pytest fixtures."))
    });
    let tier = |days_on: u128| {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() + days_on * 86_400_000;
        let mut command = sandbox.command(["library", "compile", "--harness", "claude", "--json"]);
        command.args(["--budget", "250", "--hot", "1"]).env("SKILLSPEC_NOW_MS", now.to_string());
        row(&xtask::run(&mut command).ok().json()["clients"][0], "pdf-forms")["tier"].clone()
    };
    assert_eq!(tier(0), "warm");
    prompt(&sandbox, "ignored", PDF_REQUEST);
    assert_eq!([tier(1), tier(60)], ["hot", "cold"]);
}

#[test]
fn the_stored_usage_is_understood() {
    let sandbox = installed();
    let sample = std::fs::read(xtask::repo().join("fixtures/stored/usage/v1.sqlite")).unwrap();
    let report = usage(sandbox.write("~/.skillspec/usage.sqlite", sample), &[]);
    let pdf = row(&report, "pdf-forms");
    assert_eq!(json!([pdf["uses"], pdf["misses"], pdf["last_used"]]), json!([1, 1, "2026-01-01"]));
}

#[test]
fn the_page_has_a_tile_for_each_skill_and_keeps_names_as_text() {
    let sandbox = installed();
    sandbox.run(["load", "pdf-forms"]).ok();
    let name = "\"><script>alert(1)</script>";
    sandbox.write(
        "~/.agents/skills/odd/SKILL.md",
        crate::skill(&json!(name).to_string(), "Is odd.", ""),
    );
    sandbox.write("~/.codex/config.toml", "");
    sandbox.run(["library", "usage", "--html", "--out", "usage.html"]).ok();
    let page = sandbox.read("usage.html");
    assert!(page.contains("alert(1)") && !page.contains("<script"));
    let tiles = |class: &str| page.matches(&format!("<div class=\"{class}\" style=")).count();
    assert_eq!(["busy", "dead", "hidden"].map(tiles), [1, 5, 1]);
}
