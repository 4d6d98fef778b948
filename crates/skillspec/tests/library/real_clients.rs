//! What the real clients send, against what was predicted and planned. With `--nocapture`, the
//! tests print the figures that `docs/benchmarks.md` gives.

#![allow(clippy::print_stdout, reason = "the figures are printed for the docs")]

use std::path::Path;

use xtask::rig::{Recording, Rig};

use crate::*;

const SMALL_MODEL: [&str; 2] = ["--model", "claude-sonnet-4-5"];
const COMPILE: &str =
    "skillspec library compile --harness $NAME --budget 1000 --apply --json > plan.json";

/// Runs a client in a home that `stage` fills, after `setup` and a prediction of its listing.
fn record(mut scenario: Value, setup: &str, stage: impl FnOnce(&Path, &Path)) -> Recording {
    let (rig, shared) = (Rig::required(env!("CARGO_BIN_EXE_skillspec")), xtask::data_set());
    let client = scenario["client"].as_str().unwrap();
    scenario["setup"] = format!(
        "NAME={client}; cp -r /home/bin/stage/. ~; mkdir -p ~/.{client}; git init -q .\n{setup}\n\
         skillspec budget --harness {client} --json > ~/project/budget.json"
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

/// The listing in the first request that has one.
fn listing(recording: &Recording) -> String {
    let find = |text: &str| {
        if let Some((_, rest)) = text.split_once("for use with the Skill tool:\n\n") {
            let rest = rest.split("\n</system-reminder>").next()?;
            return Some(rest.split("\n\n").next()?.to_owned());
        }
        ["skills_instructions", "available_skills"].into_iter().find_map(|tag| {
            let (open, close) = (format!("<{tag}>\n"), format!("</{tag}>"));
            let end = text.rfind(&close)?;
            Some(text[text[..end].rfind(&open)?..end + close.len()].to_owned())
        })
    };
    texts(&recording.requests().into()).into_iter().find_map(find).expect("a listing")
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
    println!("predicted {predicted} characters, sent {sent}");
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

#[test]
#[ignore = "needs the data set and real clients"]
fn geminis_listing_is_predicted_within_three_percent() {
    predicts("gemini");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn opencodes_listing_is_predicted_within_three_percent() {
    predicts("opencode");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn copilots_listing_is_predicted_within_three_percent() {
    predicts("copilot");
}

/// The listing has grown by at most 1,000 tokens over an empty home's, and holds each facade whole.
fn assert_within_budget(client: &str, recording: &Recording) {
    let empty = listing(&record(greeting(client), "", |_, _| {}));
    let sent = listing(recording);
    let is_xml = sent.starts_with("<available_skills>");
    // Entries are compared, not totals: a skill that pushes out a built-in one still counts as growth.
    let (end, name_end) = if is_xml { ("</skill>\n", "</name>") } else { ("\n", ": ") };
    let entries = |listing: &str| -> Vec<String> {
        listing
            .trim_start_matches("<available_skills>\n")
            .split_inclusive(end)
            .map(str::to_owned)
            .collect()
    };
    let head = |entry: &str| entry.split(name_end).next().map(|head| head.trim_end().to_owned());
    let is_old = |entry: &String| {
        entry.trim_end().ends_with("/.system`")
            || entries(&empty).iter().any(|old| head(old) == head(entry))
    };
    let new: String = entries(&sent).into_iter().filter(|entry| !is_old(entry)).collect();
    let plan = saved(recording, "plan.json");
    let facades = items(&plan["facades"]).count();
    println!("{client}: {facades} facades add {} tokens", tokens(&new));
    assert!(new.chars().count() <= 4_000 && tokens(&new) <= 1_000, "{new}");
    assert!(facades >= 15);
    for facade in items(&plan["facades"]) {
        let [name, description] = ["name", "description"].map(|key| facade[key].as_str().unwrap());
        let expected = match client {
            "claude" => [format!("- {name}: "), format!(": {description}\n")],
            "codex" => [format!("- {name}: "), format!("{name}/SKILL.md)")],
            _ => [format!("<name>{name}</name>"), format!(">{description}</description>")],
        };
        assert!(expected.iter().all(|part| new.contains(part)), "{name} is cut:\n{sent}");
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

/// The model opens a facade with `activation`, and loads a hidden skill with the tool `shell`.
fn reaches_a_hidden_skill(client: &str, flag: &[&str], activation: Value, shell: &str) {
    let load = format!("/home/bin/skillspec load --harness {client} glaze");
    let mut replies =
        json!([activation, {"tool": shell, "input": {"command": load, "description": "Load"}}]);
    // OpenCode first asks for a title, in a request without the listing.
    replies
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|one| one["when"] = "available_skills".into());
    let scenario =
        json!({"client": client, "prompts": ["hello"], "args": flag, "replies": replies});
    let recording = record(scenario, COMPILE, corpus(client));
    assert_within_budget(client, &recording);
    assert_predicted(&recording);
    let seen = last_request(&recording);
    for step in ["\n- glaze", "Steps of glaze"] {
        assert!(seen.contains(step), "the model never saw {step:?}");
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn gemini_reaches_a_hidden_skill_through_its_facade() {
    let activation = json!({"tool": "activate_skill", "input": {"name": "marketing-sales-skills"}});
    reaches_a_hidden_skill("gemini", &["--yolo"], activation, "run_shell_command");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn opencode_reaches_a_hidden_skill_through_its_facade() {
    let activation = json!({"tool": "skill", "input": {"name": "marketing-sales-skills"}});
    reaches_a_hidden_skill("opencode", &[], activation, "bash");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn copilot_reaches_a_hidden_skill_through_its_facade() {
    let activation = json!({"tool": "skill", "input": {"skill": "marketing-sales-skills"}});
    reaches_a_hidden_skill("copilot", &["--allow-all"], activation, "bash");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn a_compile_works_from_a_subfolder_and_against_a_wildcard() {
    for (client, root) in [
        ("claude", "project/.claude/skills"),
        ("gemini", "project/sub/.gemini/skills"),
        ("opencode", ".agents/skills"),
        ("copilot", "project/.github/skills"),
    ] {
        let permissions = json!({"permission": {"skill": {"x": "deny"}, "*": "allow"}});
        let mut scenario = greeting(client);
        scenario["cwd"] = "sub".into();
        scenario["files"] =
            json!({".config/opencode/opencode.json": permissions, "project/sub/a": ""});
        let setup = format!("cd sub; {}", COMPILE.replace("plan.json", "../plan.json"));
        let stage =
            |shared: &Path, home: &Path| xtask::write_library(shared, &home.join(root), 100);
        let recording = record(scenario, &setup, stage);
        assert_predicted(&recording);
        assert!(listing(&recording).len() < 12_000, "{client}");
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claudes_agents_and_start_hooks_are_counted_as_they_are_sent() {
    let answer = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "one two three"}});
    let commands = ["seq 101 109".to_owned(), format!("echo '{answer}' | cat")];
    let handlers = commands.map(|command| json!({"type": "command", "command": command}));
    let files = json!({
        "project/.claude/settings.json": {"hooks": {"SessionStart": [{"hooks": handlers}]}},
        ".claude/plugins/cache/market/kit/1.0.0/agents/a.md": skill("reviewer", "Reviews a diff.", "tools: Read, Grep\n"),
    });
    let command = "claude -p hello; skillspec budget --harness claude --json > budget.json";
    let scenario = json!({"client": "claude", "files": files, "command": command});
    let stage =
        |_: &Path, home: &Path| register_plugins(home, "/home/user", &["kit".into()], "1.0.0");
    let recording = record(scenario, "", stage);
    let (startup, seen) =
        (saved(&recording, "budget.json")["startup"].take(), last_request(&recording));
    let numbers = (101..110).map(|n| n.to_string()).collect::<Vec<_>>().join("\n");
    for (cost, text) in [
        (&startup["hooks"][0], numbers.as_str()),
        (&startup["hooks"][1], "one two three"),
        (&startup["agents"][0], "- kit:reviewer: Reviews a diff. (Tools: Read, Grep)\n"),
    ] {
        assert!(seen.contains(text), "the model never saw {text:?}");
        assert!(cost["tokens"].as_u64().unwrap().abs_diff(tokens(text) as u64) <= 1, "{cost}");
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
