//! Scores drafted guards against the data set's labelled rules, through `guard` and the hook.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::Path;
use std::{fmt, fs};

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use skillspec_parser::yaml;

use crate::Sandbox;

const CONTRACT: &str = "AGENTS.spec.yml";

/// How many of some things.
#[derive(Debug, Clone, Copy, Default)]
pub struct Share {
    /// Those that count.
    pub part: u32,
    /// All of them.
    pub whole: u32,
}

impl Share {
    /// From 0 to 100.
    pub fn percent(self) -> f64 {
        100.0 * f64::from(self.part) / f64::from(self.whole)
    }

    fn count(&mut self, counts: bool) {
        *self += Self { part: counts.into(), whole: 1 };
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        (self.part, self.whole) = (self.part + other.part, self.whole + other.whole);
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.part, self.whole)
    }
}

/// The measures that `corpus/README.md` defines.
#[derive(Debug, Clone, Copy, Default)]
pub struct Score {
    /// The rules whose `stop` calls are all stopped, and whose `pass` calls all go through.
    pub enforced: Share,
    /// The `pass` calls that do not go through.
    pub false_stops: Share,
    /// The closing checks whose command is in the contract.
    pub checks: Share,
}

/// The scores of two parts of the sources. A hash of its name holds out every other instruction
/// file, and no skill is held out.
#[derive(Debug, Clone, Copy, Default)]
pub struct Halves {
    /// The part whose labels the drafter was developed with.
    pub tuned: Score,
    /// The rest.
    pub held_out: Score,
}

impl Halves {
    /// One measure over both halves.
    pub fn total(&self, measure: fn(&Score) -> Share) -> Share {
        let mut total = measure(&self.tuned);
        total += measure(&self.held_out);
        total
    }
}

#[derive(Deserialize)]
struct Label {
    #[serde(alias = "skill")]
    file: String,
    kind: String,
    #[serde(default)]
    stop: Vec<Value>,
    #[serde(default)]
    pass: Vec<Value>,
    command: Option<String>,
}

/// Scores the drafts of the labelled skills, each installed and then activated.
pub fn skills(binary: &Path, shared: &Path) -> Halves {
    score(
        binary,
        &shared.join("corpus/rules.jsonl"),
        |_| false,
        |sandbox, id| {
            let name = id.rsplit('/').next().expect("a skill's name");
            let folder = format!(".claude/skills/{name}");
            sandbox.copy(&shared.join("corpus/library").join(id), &folder);
            sandbox.run(["guard", &folder]).ok();
            commit(sandbox);
            for event in ["PreToolUse", "PostToolUse"] {
                hook(sandbox, event, &json!({ "tool": "Skill", "input": { "skill": name } }));
            }
        },
    )
}

/// Scores the drafts of the instruction files.
///
/// For the file of the repository `OWNER--NAME`, the folder `ready` may have a whole contract,
/// `OWNER--NAME.yml`, or a model's answer to `guard --brief`, `OWNER--NAME.md`.
pub fn instructions(binary: &Path, shared: &Path, ready: Option<&Path>) -> Halves {
    let folder = shared.join("corpus/instructions");
    let is_held_out = |file: &str| Sha256::digest(file)[0] % 2 == 1;
    score(binary, &folder.join("rules.jsonl"), is_held_out, |sandbox, file| {
        let (repository, name) = file.split_once('/').expect("a repository and a file");
        let name = name.trim_end_matches(".txt");
        sandbox.write(name, fs::read(folder.join(file)).expect("read the instructions"));
        let given = |end: &str| {
            ready.map(|it| it.join(format!("{repository}.{end}"))).filter(|it| it.is_file())
        };
        if let Some(contract) = given("yml") {
            sandbox.write(CONTRACT, fs::read(contract).expect("read the contract"));
            sandbox.run(["validate", CONTRACT]).ok();
        } else if let Some(answer) = given("md") {
            // It exits with 1 if it takes none of the proposals.
            let output = crate::run(sandbox.command(["guard", name, "--proposals"]).arg(answer));
            assert!(output.code <= 1, "{output}");
        } else {
            assert!(ready.is_none(), "no {repository}.yml or {repository}.md in {ready:?}");
            sandbox.run(["guard", name]).ok();
        }
        commit(sandbox);
    })
}

/// `prepare` puts the guard of one source in force.
fn score(
    binary: &Path,
    labels: &Path,
    is_held_out: fn(&str) -> bool,
    prepare: impl Fn(&Sandbox, &str),
) -> Halves {
    let mut sources = BTreeMap::<_, Vec<Label>>::new();
    for line in fs::read_to_string(labels).expect("read the labels").lines() {
        let label: Label = serde_json::from_str(line).expect("a label");
        sources.entry(label.file.clone()).or_default().push(label);
    }
    let mut halves = Halves::default();
    for (source, labels) in &sources {
        let sandbox = &Sandbox::new(binary);
        sandbox.shell("git init -q -b main . && git remote add origin ../origin.git").ok();
        prepare(sandbox, source);
        let score = if is_held_out(source) { &mut halves.held_out } else { &mut halves.tuned };
        for label in labels {
            if let Some(command) = label.command.as_ref().filter(|_| label.kind == "finish") {
                score.checks.count(checks(sandbox).iter().any(|check| check.contains(command)));
                continue;
            }
            let is_stopped = |call| is_stopped(sandbox, call);
            let wrong: Vec<_> = label.pass.iter().map(is_stopped).collect();
            wrong.iter().for_each(|is_wrong| score.false_stops.count(*is_wrong));
            if label.kind != "trap" {
                score.enforced.count(!wrong.contains(&true) && label.stop.iter().all(is_stopped));
            }
        }
    }
    halves
}

fn commit(sandbox: &Sandbox) {
    sandbox.shell("git add -A && git commit -qm start").ok();
}

/// The `check` of each requirement of the project's contract, and the `default` of each parameter.
fn checks(sandbox: &Sandbox) -> Vec<String> {
    let Ok(text) = fs::read_to_string(sandbox.path(CONTRACT)) else { return Vec::new() };
    let contract = yaml::parse(&text).expect("a contract").to_json();
    let values = [("requirements", "check"), ("params", "default")].map(|(section, field)| {
        let entries = contract[section].as_object().into_iter().flat_map(|all| all.values());
        entries.filter_map(|entry| entry[field].as_str().map(str::to_owned)).collect::<Vec<_>>()
    });
    values.concat()
}

fn is_stopped(sandbox: &Sandbox, call: &Value) -> bool {
    let answer = hook(sandbox, "PreToolUse", call);
    matches!(answer["hookSpecificOutput"]["permissionDecision"].as_str(), Some("deny" | "ask"))
}

/// The hook's answer to a labelled call, sent as Claude Code would send it.
fn hook(sandbox: &Sandbox, event: &str, call: &Value) -> Value {
    let mut input = call["input"].clone();
    if let Some(path) = input["file_path"].as_str() {
        input["file_path"] = json!(sandbox.path(path));
    }
    let event = json!({
        "session_id": "scored", "cwd": sandbox.project(), "hook_event_name": event,
        "tool_name": call["tool"], "tool_input": input,
    });
    let output =
        crate::run_with_input(&mut sandbox.command(["hook", "run", "claude"]), event.to_string())
            .ok();
    if output.stdout.trim().is_empty() { Value::Null } else { output.json() }
}
