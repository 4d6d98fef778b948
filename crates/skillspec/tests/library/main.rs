//! `budget`, and `library compile`, `status` and `restore`.

mod budget;
mod clients;
mod compile;
mod corpus;
mod domains;
mod moves;
mod real_clients;
mod restore;
mod startup;
mod status;
mod tiers;

use serde_json::{Map, Value, json};
use xtask::{Output, Sandbox};

const SETTINGS: &str = "~/.claude/settings.json";
const OWN_SETTINGS: &str = "~/.skillspec/skillspec.toml";
const TOPICS: [&str; 4] = ["kubernetes", "postgres", "react", "pytest"];

fn skill(name: &str, description: &str, extra: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n{extra}---\nSteps of {name}.\n")
}

/// Writes `kubernetes-0`, `postgres-1`, `react-2`, `pytest-3`, `kubernetes-4` and so on.
fn install(home: &Sandbox, root: &str, count: usize) {
    for n in 0..count {
        let topic = TOPICS[n % TOPICS.len()];
        let description = format!(
            "Handles job{n} in {topic}. Use when the user asks for job{n}, wants a checklist for \
             it, or needs its history, its owners and its open questions gathered in one place. Do \
             not use for anything that is unrelated."
        );
        let name = format!("{topic}-{n}");
        home.write(&format!("{root}/{name}/SKILL.md"), skill(&name, &description, ""));
    }
}

/// A home with `count` skills for Claude Code.
fn claude(count: usize) -> Sandbox {
    let home = xtask::sandbox!();
    install(&home, "~/.claude/skills", count);
    home
}

/// Registers Claude Code plugins, as its own installer does, in a home that is seen at `seen_at`.
fn register_plugins(home: &std::path::Path, seen_at: &str, names: &[String], version: &str) {
    let write = |path: &str, value: Value| xtask::write(&home.join(path), value.to_string());
    let each = |value: &dyn Fn(&str) -> Value| -> Map<String, Value> {
        names.iter().map(|name| (format!("{name}@market"), value(name))).collect()
    };
    let folder = |name: &str| format!(".claude/plugins/cache/market/{name}/{version}");
    for name in names {
        write(&format!("{}/.claude-plugin/plugin.json", folder(name)), json!({"name": name}));
    }
    let path = |name: &str| format!("{seen_at}/{}", folder(name));
    let plugins =
        each(&|name| json!([{"scope": "user", "installPath": path(name), "version": version}]));
    write(".claude/plugins/installed_plugins.json", json!({"version": 2, "plugins": plugins}));
    let market = json!({
        "source": {"source": "github", "repo": "example/market"},
        "installLocation": format!("{seen_at}/.claude/plugins/marketplaces/market"),
        "lastUpdated": "2026-01-01T00:00:00.000Z",
    });
    write(".claude/plugins/known_marketplaces.json", json!({"market": market}));
    let offered: Vec<Value> =
        names.iter().map(|name| json!({"name": name, "source": format!("./{name}")})).collect();
    write(
        ".claude/plugins/marketplaces/market/.claude-plugin/marketplace.json",
        json!({"name": "market", "owner": {"name": "test"}, "plugins": offered}),
    );
    if !home.join(".claude/settings.json").exists() {
        write(".claude/settings.json", json!({"enabledPlugins": each(&|_| true.into())}));
    }
}

/// Installs the Claude Code plugin `kit`, and returns its folder of skills.
fn install_kit(home: &Sandbox, version: &str, count: usize) -> String {
    let root = format!("~/.claude/plugins/cache/market/kit/{version}/skills");
    register_plugins(&home.home(), &home.home().to_string_lossy(), &["kit".to_owned()], version);
    install(home, &root, count);
    root
}

fn run(home: &Sandbox, line: &str) -> Output {
    home.run(line.split_whitespace())
}

/// The first client of a command's JSON report.
fn report(home: &Sandbox, line: &str) -> Value {
    run(home, &format!("{line} --json")).ok().json()["clients"][0].take()
}

fn settings(home: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&home.read(path)).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn placed<'a>(plan: &'a Value, name: &str) -> &'a Value {
    items(&plan["skills"]).find(|skill| skill["name"] == name).unwrap()
}

fn in_tier<'a>(plan: &'a Value, tier: &str) -> Vec<&'a str> {
    let skills = items(&plan["skills"]).filter(|skill| skill["tier"] == tier);
    skills.map(|skill| skill["name"].as_str().unwrap()).collect()
}

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
