//! The author group: the whole corpus imported, compiled, audited and walked.

use std::collections::BTreeSet;
use std::fs;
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
        "obligations captured",
        format!("{} of {}", sum("obligations_captured"), sum("obligations")),
    );
    bench.figure(
        "forbids bound to a tool",
        format!("{} of {}", sum("bound_forbids"), sum("forbids")),
    );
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
    /// The first gate that has a phase, with any question before it.
    opening: String,
    served: String,
    passed: bool,
}

/// Does what each gate prints, and takes the first choice of a question.
fn walk(sandbox: &Sandbox, id: &str) -> Walk {
    let (skill, project) =
        (sandbox.path(&format!("claude/{id}")), sandbox.path(&format!("work/{id}")));
    fs::create_dir_all(project.join(".skillspec")).expect("make a project");
    let mut start = sandbox.command(["run-loop", "--input", "go", "--guide", "agent"]);
    let mut output = xtask::run(start.arg(skill).current_dir(&project));
    let (mut opening, mut served) = (output.stdout.clone(), output.stdout.clone());
    while let Some(line) =
        output.stdout.lines().find_map(|line| line.strip_prefix("  $ skillspec progress "))
    {
        let line = line.replace("'<note or file>'", "done").replace('<', "");
        let words = line.split(['|', '>']).next().unwrap_or_default().split(' ');
        output = xtask::run(sandbox.command(["progress"]).args(words).current_dir(&project));
        if line.starts_with("answer") {
            opening += &output.stdout;
        }
        served += &output.stdout;
        if output.code != 0 || line.starts_with("finish") {
            return Walk { opening, served, passed: output.code == 0 };
        }
    }
    Walk { opening, served, passed: false }
}

/// Counts the lines of the body that no gate printed or pointed to. Headings are not counted.
fn unserved(prose: &str, served: &str) -> usize {
    let range = |after: &str| {
        let (first, rest) = after.split_once('-')?;
        let last = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(first.parse::<usize>().ok()?..=last.parse().ok()?)
    };
    let pointed: Vec<_> = served.split("lines ").skip(1).filter_map(range).collect();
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
        lost += unserved(&prose, &walk.served);
        let loader = tokens(body(&loader));
        largest = largest.max(loader).max(tokens(body(&read("codex", "SKILL.md"))));
        let contract = format!("drafts/{id}/skill.spec.yml");
        let has_phases =
            drafts.iter().any(|draft| draft["contract"] == contract && draft["phases"] != 0);
        let whole = if has_phases { tokens(body(&prose)) } else { 0 };
        if whole > LONG_BODY {
            ratios.push((loader + tokens(&walk.opening)) as f64 / whole as f64);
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
    bench.at_most("o200k tokens in the largest loader body", largest as f64, 200.0, "");
    let detail = format!("{} skills with phases and over 2,000 tokens", ratios.len());
    bench.at_most("median of (loader + first gate) / body", median(ratios), 0.35, detail);
}
