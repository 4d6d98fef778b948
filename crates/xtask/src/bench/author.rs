//! The author group: the whole corpus imported, compiled, audited and walked.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::Value;
use xtask::{Sandbox, corpus_skills};

use super::Bench;
use super::measure::{median, once};

const TARGETS: [&str; 3] = ["claude", "codex", "markdown"];
const LONG_BODY: usize = 2_000;

pub(super) fn run(bench: &Bench) {
    let sandbox = bench.sandbox();
    let library = bench.shared.join("corpus/library");
    let ids: Vec<String> = (corpus_skills(&bench.shared).iter())
        .map(|skill| skill.strip_prefix(&library).expect("in the corpus").display().to_string())
        .collect();
    let drafts = import(bench, &sandbox, &library, ids.len());
    compile(bench, &sandbox, &library, ids.len());
    scores(bench, &sandbox, &ids);
    step_headings(bench, &sandbox, &ids);
    walks(bench, &sandbox, &ids, &drafts);
}

fn import(bench: &Bench, sandbox: &Sandbox, library: &Path, skills: usize) -> Vec<Value> {
    let import = |flags: &[&str]| {
        let mut command = sandbox.command(["import-skill", "--out", "drafts"]);
        command.args(flags).arg(library);
        command
    };
    let time = once(import(&[]));
    let report = xtask::run(&mut import(&["--force", "--dry-run", "--json"])).json();
    let drafts = report["drafts"].as_array().expect("a list of drafts").clone();
    bench.at_least("skills imported", drafts.len() as f64, skills as f64, time);
    let sum = |key: &str| drafts.iter().filter_map(|draft| draft[key].as_u64()).sum::<u64>();
    bench.figure(
        "obligations that became a rule or a requirement",
        format!("{} of {}", sum("obligations_captured"), sum("obligations")),
    );
    bench.figure(
        "forbids bound to a tool",
        format!("{} of {}", sum("bound_forbids"), sum("forbids")),
    );
    let helped = drafts.iter().filter(|draft| draft["guided_run"] == "helps").count();
    bench.figure("skills that a guided run helps", format!("{helped} of {}", drafts.len()));
    for command in ["validate", "test"] {
        let code = sandbox.run([command, "drafts"]).code;
        bench.at_most(&format!("exit code of `{command}` on all drafts"), code.into(), 0.0, "");
    }
    drafts
}

fn compile(bench: &Bench, sandbox: &Sandbox, library: &Path, skills: usize) {
    let before = doctor_errors(sandbox, library);
    for target in TARGETS {
        let time =
            once(sandbox.command(["compile", "drafts", "--target", target, "--out", target]));
        let checked = sandbox.run(["compile", target, "--check", "--json"]).json();
        let all = checked["skills"].as_array().expect("a list of skills");
        let current = all.iter().filter(|skill| skill["status"] == "current").count();
        bench.at_least(
            &format!("skills compiled for {target}"),
            current as f64,
            skills as f64,
            time,
        );
        let after = doctor_errors(sandbox, &sandbox.path(target));
        let new: Vec<_> = after.difference(&before).collect();
        let detail = new.first().map_or(String::new(), |first| format!("such as {first}"));
        bench.at_most(&format!("new `doctor` errors for {target}"), new.len() as f64, 0.0, detail);
    }
}

/// Holds each loader whose contract enforces nothing against its prose in the same place.
fn scores(bench: &Bench, sandbox: &Sandbox, ids: &[String]) {
    let enforces = |id: &&String| {
        let draft = sandbox.read(&format!("claude/{id}/skill.spec.yml"));
        draft.contains("\nquotes:") || draft.contains("user_turn: true")
    };
    let idle: Vec<_> = ids.iter().filter(|id| !enforces(id)).collect();
    for id in &idle {
        let folder = format!("prose/{id}");
        sandbox.copy(&sandbox.path(&format!("drafts/{id}")), &folder);
        let file = |name: &str| sandbox.path(&folder).join(name);
        fs::rename(file("SKILL.prose.md"), file("SKILL.md")).expect("restore the prose");
        fs::remove_file(file("skill.spec.yml")).expect("remove the draft");
    }
    let [before, after] = ["prose", "claude"].map(|library| {
        let report = sandbox.run(["doctor", library, "--json"]).json();
        let skills = report["skills"].as_array().expect("a list of skills").iter();
        let score =
            |skill: &Value| Some((skill["path"].as_str()?.to_owned(), skill["score"].as_u64()?));
        skills.filter_map(score).collect::<BTreeMap<_, _>>()
    });
    let lowered = idle.iter().filter(|id| after[**id] < before[**id]).count();
    let detail = format!("of {}", idle.len());
    bench.at_most(
        "loaders that enforce nothing and lower the `doctor` score",
        lowered as f64,
        0.0,
        detail,
    );
}

/// Each error as its rule and its skill's folder.
fn doctor_errors(sandbox: &Sandbox, library: &Path) -> BTreeSet<String> {
    let report = xtask::run(sandbox.command(["doctor", "--json"]).arg(library)).json();
    let findings = report["findings"].as_array().expect("a list of findings").iter();
    let name = |finding: &Value| {
        let folder: Vec<_> = finding["file"].as_str()?.split('/').take(2).collect();
        Some(format!("{} in {}", finding["rule"].as_str()?, folder.join("/")))
    };
    findings.filter(|finding| finding["severity"] == "error").filter_map(name).collect()
}

/// The lines of the outermost "Step N" and "Phase N" headings, found without the importer's parser.
fn step_lines(prose: &str) -> Vec<usize> {
    let (mut found, mut fence) = (Vec::new(), "");
    for (line, number) in prose.lines().zip(1..) {
        let text = line.trim();
        let marks = &text[..text.len() - text.trim_start_matches(['`', '~']).len()];
        if marks.len() >= 3 && fence.is_empty() {
            fence = marks;
        } else if !fence.is_empty() {
            fence = if text == marks && marks.starts_with(fence) { "" } else { fence };
        } else if line.starts_with('#') {
            let title = line.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            let count = title.strip_prefix("step ").or(title.strip_prefix("phase "));
            let level = line.len() - line.trim_start_matches('#').len();
            found
                .extend(count.filter(|n| n.starts_with(char::is_numeric)).map(|_| (level, number)));
        }
    }
    let top = found.iter().map(|(level, _)| *level).min();
    found.into_iter().filter(|(level, _)| Some(*level) == top).map(|(_, line)| line).collect()
}

fn step_headings(bench: &Bench, sandbox: &Sandbox, ids: &[String]) {
    let (mut in_order, mut all) = (0, 0);
    for id in ids {
        let wanted = step_lines(&sandbox.read(&format!("drafts/{id}/SKILL.prose.md")));
        let draft = sandbox.read(&format!("drafts/{id}/skill.spec.yml"));
        let phases = draft.lines().filter(|line| line.starts_with("        - id: "));
        let cited = phases.filter_map(|line| line.rsplit_once("# line ")?.1.parse().ok());
        let got: Vec<usize> = cited.filter(|line| wanted.contains(line)).collect();
        all += u32::from(!wanted.is_empty());
        in_order += u32::from(!wanted.is_empty() && got == wanted);
    }
    let share = 100.0 * f64::from(in_order) / f64::from(all);
    bench.at_least(
        "% of skills with step headings that get them as phases, in order",
        share,
        90.0,
        format!("{in_order} of {all}"),
    );
}

/// What a run of one compiled skill showed.
struct Walk {
    /// The gates up to the first of a workflow.
    opening: String,
    served: String,
    /// How many proofs the agent had to write.
    notes: usize,
    passed: bool,
}

/// Does what each gate prints. Of several workflows it takes the first, and it skips a step with a
/// check, as no command from the corpus may run.
fn walk(sandbox: &Sandbox, id: &str) -> Walk {
    let (skill, project) =
        (sandbox.path(&format!("claude/{id}")), sandbox.path(&format!("work/{id}")));
    fs::create_dir_all(project.join(".skillspec")).expect("make a project");
    let progress = |line: &str| {
        xtask::run(sandbox.command(["progress"]).args(line.split(' ')).current_dir(&project))
    };
    let mut start = sandbox.command(["run-loop", "--input", "go", "--guide", "agent"]);
    let mut output = xtask::run(start.arg(skill).current_dir(&project));
    let mut opening = output.stdout.clone();
    if let Some((_, routes)) = output.stdout.split_once("progress route ID`: ") {
        output = progress(&format!("route {}", routes.split(' ').next().unwrap_or_default()));
        opening += &output.stdout;
    }
    let mut walk = Walk { served: opening.clone(), opening, notes: 0, passed: false };
    while let Some(line) =
        output.stdout.lines().find_map(|line| line.strip_prefix("  $ skillspec progress "))
    {
        walk.notes += line.matches("--proof").count();
        let line = match line.starts_with("check ") {
            true => "skip --reason unsafe".to_owned(),
            false => line.replace("'<note or file>'", "done"),
        };
        output = progress(&line);
        walk.served += &output.stdout;
        if output.code != 0 || line.starts_with("finish") {
            walk.passed = output.code == 0;
            break;
        }
    }
    walk
}

/// The lines that `gates` point to.
fn ranges(gates: &str) -> Vec<RangeInclusive<usize>> {
    let range = |after: &str| {
        let (first, rest) = after.split_once('-')?;
        let last = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    gates.split("lines ").skip(1).filter_map(range).collect()
}

/// The prose that `gates` tell the agent to read at once.
fn assigned(prose: &str, gates: &str) -> String {
    let orders = gates.lines().filter(|line| line.starts_with("Read now: "));
    let pointed: Vec<_> = orders.flat_map(ranges).collect();
    let lines = prose.split_inclusive('\n').zip(1..);
    lines.filter(|(_, n)| pointed.iter().any(|r| r.contains(n))).map(|(line, _)| line).collect()
}

/// Counts the lines of the body that no gate printed or pointed to. Headings are not counted.
fn unserved(prose: &str, served: &str) -> usize {
    let pointed = ranges(served);
    let skipped = prose.lines().count() - body(prose).lines().count();
    let lines = prose.lines().zip(1..).skip(skipped).filter(|(line, _)| !line.starts_with('#'));
    lines
        .filter(|(line, n)| !pointed.iter().any(|r| r.contains(n)) && !served.contains(line.trim()))
        .count()
}

fn body(skill: &str) -> &str {
    skill
        .split_once("\n---")
        .map_or(skill, |(_, rest)| rest.split_once('\n').map_or("", |(_, body)| body))
}

fn walks(bench: &Bench, sandbox: &Sandbox, ids: &[String], drafts: &[Value]) {
    let encoder = tiktoken_rs::o200k_base().expect("load the tokenizer");
    let tokens = |text: &str| encoder.encode_ordinary(text).len();
    let (mut passed, mut lost, mut unlinked, mut largest, mut ratios) =
        (0u32, 0, 0u32, 0, Vec::new());
    let (mut notes, mut with_reading) = (0, Vec::new());
    for id in ids {
        let read = |target: &str, file: &str| sandbox.read(&format!("{target}/{id}/{file}"));
        let (loader, prose, walk) =
            (read("claude", "SKILL.md"), read("claude", "SKILL.prose.md"), walk(sandbox, id));
        let original =
            fs::read_to_string(bench.shared.join("corpus/library").join(id).join("SKILL.md"));
        unlinked += u32::from(
            !loader.contains("](SKILL.prose.md)") || original.ok().as_ref() != Some(&prose),
        );
        passed += u32::from(walk.passed);
        notes = notes.max(walk.notes);
        lost += unserved(&prose, &walk.served);
        let loader = tokens(body(&loader));
        largest = largest.max(loader).max(tokens(body(&read("codex", "SKILL.md"))));
        let contract = format!("drafts/{id}/skill.spec.yml");
        let has_phases =
            drafts.iter().any(|draft| draft["contract"] == contract && draft["phases"] != 0);
        let whole = if has_phases { tokens(body(&prose)) } else { 0 };
        if whole > LONG_BODY {
            let first = loader + tokens(&walk.opening);
            ratios.push(first as f64 / whole as f64);
            let read = tokens(&assigned(&prose, &walk.opening));
            with_reading.push((first + read) as f64 / whole as f64);
        }
    }
    bench.at_least("compiled skills walked to `pass`", passed.into(), ids.len() as f64, "");
    bench.at_most("loaders that do not link to the whole original", unlinked.into(), 0.0, "");
    bench.at_most(
        "lines of prose that no gate of a run carries or points to",
        lost as f64,
        0.0,
        "",
    );
    bench.at_most("most notes that one run requires", notes as f64, 12.0, "");
    bench.at_most("o200k tokens in the largest loader body", largest as f64, 200.0, "");
    let detail = format!("{} skills with phases and over 2,000 tokens", ratios.len());
    bench.at_most("median of (loader + first gate) / body", median(ratios), 0.35, detail);
    let name = "the same with the prose that the gate says to read now";
    bench.figure(name, format!("{:.2}", median(with_reading)));
}
