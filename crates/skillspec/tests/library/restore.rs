use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::*;

const APPLY: &str = "library compile --budget 150 --apply";
const MANIFEST: &str = "~/.skillspec/library/manifest.json";

#[test]
fn files_come_back_byte_for_byte_however_they_were_saved() {
    let home = claude(11);
    let text = skill("odd", &"Sorts the café's résumés. ".repeat(20), "");
    home.write("~/.claude/skills/odd/SKILL.md", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let json = "\u{feff}{\r\n\t// mine\r\n\t\"permissions\": {\"allow\": [\"Bash(ls)\",],},\r\n}";
    home.write(SETTINGS, json.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let before = home.contents();
    for flags in ["--context-window 200k", "--budget 150", "--budget 400"] {
        run(&home, &format!("library compile {flags} --apply")).ok();
        assert!(home.contents() != before);
    }
    let applied = home.contents();
    run(&home, "library restore --dry-run").ok();
    assert!(home.contents() == applied);
    run(&home, "library restore").ok();
    assert!(home.contents() == before);
    assert_eq!(run(&home, "library restore").ok().stdout, "Nothing to restore.\n");
    assert!(home.contents() == before);
}

#[test]
fn edits_made_since_are_kept() {
    let home = claude(40);
    home.write(SETTINGS, "{\"theme\": \"dark\"}\n");
    run(&home, APPLY).ok();
    let mut edited = settings(&home, SETTINGS);
    edited["theme"] = "light".into();
    edited["skillOverrides"]["react-2"] = "on".into();
    edited["permissions"]["allow"].as_array_mut().unwrap().push("Bash(ls)".into());
    home.write(SETTINGS, edited.to_string());
    let facade = "~/.claude/skills/testing-skills/SKILL.md";
    home.write(facade, home.read(facade) + "My own line.\n");
    let output = run(&home, "library restore").ok();
    assert!(output.stdout.contains(&format!("keep    {facade}")), "{output}");
    let mine = json!({
        "theme": "light",
        "skillOverrides": {"react-2": "on"},
        "permissions": {"allow": ["Bash(ls)"]},
    });
    assert_eq!(settings(&home, SETTINGS), mine);
    run(&home, APPLY).ok();
    assert!(home.read(facade).ends_with("My own line.\n"));
}

#[test]
fn a_broken_file_waits_for_a_later_restore() {
    let home = claude(40);
    let before = home.contents();
    run(&home, APPLY).ok();
    let applied = home.read(SETTINGS);
    home.write(SETTINGS, format!("{applied} oops"));
    assert!(run(&home, "library restore").exits(2).stderr.contains("cannot restore 1 file"));
    home.write(SETTINGS, applied);
    run(&home, "library restore").ok();
    assert!(home.contents() == before);
}

#[test]
fn a_file_in_the_way_stops_the_apply() {
    let home = claude(40);
    // No skill has this facade's name, but something is in the way of its file.
    std::fs::create_dir_all(home.path("~/.claude/skills/testing-skills/SKILL.md")).unwrap();
    let before = home.contents();
    run(&home, APPLY).exits(2);
    assert!(home.contents() == before);
}

#[test]
fn a_kill_while_files_are_written_is_undone_or_completed() {
    let home = xtask::sandbox!();
    install(&home, "~/.agents/skills", 60);
    let (before, mut random) = (home.contents(), fastrand::Rng::with_seed(7));
    for round in 0..8 {
        let mut apply = home.command(APPLY.split(' ')).stdout(Stdio::null()).spawn().unwrap();
        let start = Instant::now();
        while !home.path(MANIFEST).exists() && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..5_000)));
        apply.kill().unwrap();
        apply.wait().unwrap();
        if round % 4 == 0 {
            run(&home, APPLY).ok();
            run(&home, "library status --check").ok();
        }
        run(&home, "library restore").ok();
        assert!(home.contents() == before, "round {round}");
    }
}

#[test]
fn applies_at_the_same_time_take_turns() {
    let home = claude(40);
    let before = home.contents();
    std::thread::scope(|scope| {
        for line in [APPLY, "library restore", "library compile --budget 100 --apply", APPLY] {
            scope.spawn(|| run(&home, line).ok());
        }
    });
    run(&home, "library restore").ok();
    assert!(home.contents() == before);
}

/// The sample is a home in which two skills were compiled, with `HOME` for its path.
#[test]
fn a_stored_manifest_still_restores() {
    let (home, sample) = (xtask::sandbox!(), xtask::repo().join("fixtures/stored/library"));
    let read = |name: &str| std::fs::read_to_string(sample.join(name)).unwrap();
    let path = json!(home.home()).to_string();
    for name in ["manifest.json", "compiles.json"] {
        let text = read(name).replace("HOME", path.trim_matches('"'));
        home.write(&format!("~/.skillspec/library/{name}"), text);
    }
    home.write(SETTINGS, read("settings.json"));
    assert_eq!(report(&home, "library status")["compiled"]["budget"], 20);
    run(&home, "library restore").ok();
    assert_eq!(home.read(SETTINGS), "{\n  \"theme\": \"dark\"\n}\n");
}

/// The sample is a compiled skill as it would arrive on another machine.
#[test]
fn a_stored_restore_file_still_restores() {
    let home = xtask::sandbox!();
    home.copy(&xtask::repo().join("fixtures/stored/restore-v1"), "~/.claude/skills");
    assert_eq!(report(&home, "library status")["compiled"]["budget"], 30);
    run(&home, "library restore").ok();
    let description = "Plans the kiln work of a pottery, from the first test tile to the last firing \
                       of the week. Use when the user asks which pots go on which shelf.";
    assert_eq!(home.read("~/.claude/skills/kiln/SKILL.md"), skill("kiln", description, ""));
}

#[test]
fn a_newer_manifest_is_left_alone() {
    let home = claude(1);
    home.write(MANIFEST, r#"{"schema": "skillspec.manifest/v9"}"#);
    assert!(run(&home, "library restore").exits(2).stderr.contains("skillspec.manifest/v9"));
    assert!(home.read(MANIFEST).contains("v9"));
}
