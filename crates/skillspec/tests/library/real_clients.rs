//! What real Claude Code and Codex send, against what was predicted and planned.

use std::path::Path;
use std::sync::OnceLock;

use xtask::rig::{Recording, Rig};

use crate::*;

const SMALL_MODEL: [&str; 2] = ["--model", "claude-sonnet-4-5"];
const COMPILE: &str = "skillspec library compile --budget 1000 --apply --json > plan.json";

/// Runs a client in a home that `stage` fills, after `setup` and a prediction of its listing.
fn record(mut scenario: Value, setup: &str, stage: impl FnOnce(&Path, &Path)) -> Recording {
    let (rig, shared) = (Rig::required(env!("CARGO_BIN_EXE_skillspec")), xtask::data_set());
    let client = scenario["client"].as_str().unwrap();
    scenario["setup"] = format!(
        "cp -r /home/bin/stage/. ~; mkdir -p ~/.{client}\n{setup}\n\
         skillspec budget --harness {client} --json > budget.json"
    )
    .into();
    rig.run_with(&scenario, |home| stage(&shared, home))
}

fn greeting(client: &str) -> Value {
    json!({"client": client, "prompts": ["hello"]})
}

fn root(client: &str) -> &'static str {
    if client == "claude" { ".claude/skills" } else { ".agents/skills" }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(table) => table.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// The listing in the first request.
fn listing(recording: &Recording) -> String {
    let request = &recording.requests()[0];
    let find = |text: &str| {
        if let Some((_, rest)) = text.split_once("for use with the Skill tool:\n\n") {
            let rest = rest.split("\n</system-reminder>").next()?;
            return Some(rest.split("\n\n").next()?.to_owned());
        }
        let (start, end) = (text.find("<skills_instructions>")?, "</skills_instructions>");
        Some(text[start..text.find(end)? + end.len()].to_owned())
    };
    texts(request).into_iter().find_map(find).expect("a listing")
}

fn saved(recording: &Recording, name: &str) -> Value {
    let text = recording.text(&format!("home/project/{name}"));
    serde_json::from_str::<Value>(&text).unwrap()["clients"][0].take()
}

fn last_request(recording: &Recording) -> String {
    texts(recording.requests().last().unwrap()).concat()
}

fn assert_predicted(recording: &Recording) {
    let predicted = saved(recording, "budget.json")["listing_chars"].as_u64().unwrap() as usize;
    let sent = listing(recording).chars().count();
    assert!(predicted.abs_diff(sent) * 100 <= sent * 3, "predicted {predicted}, sent {sent}");
}

fn predicts(client: &str) {
    for count in [10, 100, 800] {
        let stage = |shared: &Path, home: &Path| {
            xtask::write_library(shared, &home.join(root(client)), count);
        };
        let recording = record(greeting(client), "", stage);
        assert_predicted(&recording);
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claudes_listing_is_predicted_within_three_percent() {
    predicts("claude");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codexs_listing_is_predicted_within_three_percent() {
    predicts("codex");
}

/// The listing has grown by at most 1,000 tokens over an empty home's, and holds each facade whole.
fn assert_within_budget(client: &str, recording: &Recording) {
    static EMPTY: [OnceLock<String>; 2] = [const { OnceLock::new() }; 2];
    let empty = EMPTY[usize::from(client == "claude")]
        .get_or_init(|| listing(&record(greeting(client), "", |_, _| {})));
    let sent = listing(recording);
    // Lines are compared, not totals: a skill that pushes out a built-in one still counts as growth.
    let head = |line: &str| line.split(": ").next().map(str::to_owned);
    let is_old = |line: &str| {
        line.ends_with("/.system`") || empty.lines().any(|old| head(old) == head(line))
    };
    let new: Vec<&str> = sent.lines().filter(|line| !is_old(line)).collect();
    let new = new.join("\n") + "\n";
    assert!(new.chars().count() <= 4_000 && tokens(&new) <= 1_000, "{new}");
    let plan = saved(recording, "plan.json");
    assert!(items(&plan["facades"]).count() >= 15);
    for facade in items(&plan["facades"]) {
        let [name, description] = ["name", "description"].map(|key| facade[key].as_str().unwrap());
        let rest = if client == "claude" { &format!("{description}\n") } else { "(file: " };
        assert!(new.contains(&format!("- {name}: {rest}")), "{name} is cut:\n{sent}");
    }
}

/// The corpus, and one skill with a reference file.
fn corpus(client: &str) -> impl FnOnce(&Path, &Path) {
    move |shared, home| {
        let root = home.join(root(client));
        xtask::write_library(shared, &root, 889);
        let description = "Plans SEO for a pottery shop's glaze pages.";
        xtask::write(&root.join("glaze/SKILL.md"), skill("glaze", description, ""));
        xtask::write(&root.join("glaze/notes.md"), "Cone six.");
        xtask::write(
            &root.join("kiln/SKILL.md"),
            skill("kiln", description, "").replace("glaze", "kiln"),
        );
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_reaches_a_hidden_skill_through_its_facade() {
    let bash = |command: &str| json!({"tool": "Bash", "input": {"command": command}});
    let replies = json!([
        {"tool": "Skill", "input": {"skill": "marketing-sales-skills"}},
        bash("skillspec route --harness claude --query 'SEO for pottery glaze pages'"),
        bash("skillspec load --harness claude glaze"),
        {"tool": "Read", "input": {"file_path": "/home/user/.claude/skills/glaze/notes.md"}},
    ]);
    let scenario = json!({"client": "claude", "prompts": ["hello", "/kiln"], "replies": replies});
    let recording = record(scenario, COMPILE, corpus("claude"));
    assert_within_budget("claude", &recording);
    assert_predicted(&recording);
    let seen = last_request(&recording);
    for step in ["\n- glaze", "pottery shop's glaze", "Steps of glaze", "Cone six", "Steps of kiln"]
    {
        assert!(seen.contains(step), "the model never saw {step:?}");
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_reaches_a_hidden_skill_through_its_facade() {
    let shell = |line: &str| {
        let call = json!({"cmd": line, "yield_time_ms": 30_000});
        let script = format!("text((await tools.exec_command({call})).output)");
        json!({"tool": "exec", "namespace": "functions", "input": script})
    };
    let scenario = json!({
        "client": "codex",
        "args": ["--sandbox", "workspace-write"],
        "prompts": ["hello $kiln"],
        "replies": [
            shell("cat ~/.codex/skills/marketing-sales-skills/SKILL.md"),
            shell("/home/bin/skillspec load --harness codex glaze"),
        ],
    });
    let recording = record(scenario, COMPILE, corpus("codex"));
    assert_within_budget("codex", &recording);
    let seen = last_request(&recording);
    for step in ["\n- glaze", "run it as `/home/bin/skillspec`", "Steps of glaze", "Steps of kiln"]
    {
        assert!(seen.contains(step), "the model never saw {step:?}");
    }
}

/// Twenty plugins of forty skills.
fn plugins(client: &str) -> impl FnOnce(&Path, &Path) {
    move |shared, home| {
        let names: Vec<String> = (0..20).map(|n| format!("kit-{n}")).collect();
        let mut config = String::new();
        for (name, skills) in names.iter().zip(xtask::corpus_skills(shared).chunks(40)) {
            let folder = home.join(format!(".{client}/plugins/cache/market/{name}/1.0.0"));
            let manifest = folder.join(format!(".{client}-plugin/plugin.json"));
            xtask::write(&manifest, json!({"name": name}).to_string());
            for skill in skills {
                let copy = folder.join("skills").join(skill.file_name().unwrap());
                xtask::write(
                    &copy.join("SKILL.md"),
                    std::fs::read(skill.join("SKILL.md")).unwrap(),
                );
            }
            config += &format!("[plugins.\"{name}@market\"]\nenabled = true\n");
        }
        match client {
            "claude" => register_plugins(home, "/home/user", &names, "1.0.0"),
            _ => xtask::write(&home.join(".codex/config.toml"), config),
        }
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn twenty_plugins_fit_in_claude_on_a_200k_model() {
    let scenario = json!({"client": "claude", "prompts": ["hello"], "args": SMALL_MODEL});
    let recording = record(scenario, COMPILE, plugins("claude"));
    assert_within_budget("claude", &recording);
    assert_predicted(&recording);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn twenty_plugins_fit_in_codex() {
    let recording = record(greeting("codex"), COMPILE, plugins("codex"));
    assert_within_budget("codex", &recording);
    assert_predicted(&recording);
}
