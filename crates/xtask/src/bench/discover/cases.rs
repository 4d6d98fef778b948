//! Sends the labelled prompts to the real binary on each library, and collects its evidence.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use xtask::Sandbox;

use super::libraries::{self, Skill};
use super::model::{Context, Match, RIVALS};
use crate::bench::Bench;
use crate::bench::prompts::{self, Prompt};

pub(super) const FOLDS: u8 = 5;
pub(super) const OTHER_LANGUAGES: &str = "prompts in six other languages";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    /// The library holds a right skill.
    Positive,
    /// No skill is wanted.
    Negative,
    /// A skill is wanted that this library lacks.
    Absent,
}

pub(super) struct Case {
    pub(super) label: Label,
    /// Prompts for one skill share a fold.
    pub(super) fold: u8,
    pub(super) context: Context,
    /// Each candidate, and whether it is a right skill.
    pub(super) candidates: Vec<(Match, bool)>,
    /// How many skills the binary offered, and whether it gave a directive.
    pub(super) shipped: (usize, bool),
    /// Whether the prompt names a skill, in which case the fitted model is not used.
    pub(super) named: bool,
    /// Whether the binary asked for the prompt in English.
    pub(super) retry_in_english: bool,
}

pub(super) struct Set {
    pub(super) name: String,
    pub(super) cases: Vec<Case>,
    /// The total weight, in the fit, of its positive, negative and absent prompts.
    pub(super) weights: [f32; 3],
}

#[derive(Deserialize)]
struct Answer {
    decision: String,
    decision_reason: String,
    offered: Vec<String>,
    retry_in_english: bool,
    evidence: Context,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    path: String,
    twin: bool,
    evidence: Match,
}

/// The first two sets are the whole corpus, with its own prompts and with ours. The third is the
/// corpus without each prompt's right skills.
pub(super) fn collect(bench: &Bench) -> Vec<Set> {
    let (given, ours) = (prompts::of_corpus(&bench.shared), prompts::ours());
    let both = [&given[..], &ours].concat();
    let corpus = libraries::corpus(&bench.shared);
    let sandbox = bench.sandbox();
    let root = sandbox.path("skills");
    corpus.iter().for_each(|skill| skill.write(&root, false));

    let set = |name: &str, weights, cases| Set { name: name.to_owned(), cases, weights };
    let whole = |prompts: &[Prompt]| {
        let label = |p: &Prompt| if p.gold.is_empty() { Label::Negative } else { Label::Positive };
        ask(&sandbox, &root, &prompts.iter().map(|p| (label(p), p)).collect::<Vec<_>>())
    };
    let partition = |size, without_bodies| {
        subsets(bench, &libraries::partition(&corpus, size), &both, without_bodies)
    };
    let by_author = subsets(bench, &libraries::by_repository(&corpus), &both, false);
    let (terse, longer): (Vec<_>, Vec<_>) = ours.into_iter().partition(Prompt::is_terse);
    let mut sets = vec![
        set("the corpus", [600.0, 220.0, 0.0], whole(&given)),
        set("further model-labelled prompts", [150.0, 140.0, 0.0], whole(&longer)),
        set("the right skill removed", [0.0, 0.0, 200.0], without_gold(&sandbox, &root, &given)),
        set("prompts of up to four words", [100.0, 60.0, 0.0], whole(&terse)),
        set("prompts beside a pasted log", [200.0, 100.0, 0.0], whole(&prompts::with_logs(&given))),
        set(OTHER_LANGUAGES, [0.0; 3], whole(&prompts::in_other_languages(&bench.shared))),
        set("296 skills", [300.0, 150.0, 0.0], partition(296, false)),
        set("100 skills", [300.0, 150.0, 30.0], partition(100, false)),
        set("one repository's skills", [400.0, 200.0, 80.0], by_author),
        set("10 skills", [300.0, 120.0, 120.0], partition(10, false)),
        set("10 skills without bodies", [200.0, 80.0, 50.0], partition(10, true)),
        set("3 skills", [100.0, 40.0, 60.0], partition(3, false)),
        set("3 skills without bodies", [150.0, 60.0, 50.0], partition(3, true)),
    ];
    let labelled = both.iter().flat_map(|p| &p.gold).map(String::as_str).collect();
    libraries::write_blends(&corpus, &labelled, &root, 10_000 - corpus.len());
    sets.push(set("10,000 skills (9,111 blended)", [300.0, 200.0, 0.0], whole(&given)));
    sets
}

/// Asks each prompt that wants a skill while its right skills, and only those, are out of `root`.
fn without_gold(sandbox: &Sandbox, root: &Path, prompts: &[Prompt]) -> Vec<Case> {
    let mut by_gold = BTreeMap::<&[String], Vec<_>>::new();
    for prompt in prompts.iter().filter(|prompt| !prompt.gold.is_empty()) {
        by_gold.entry(&prompt.gold).or_default().push((Label::Absent, prompt));
    }
    let mut cases = Vec::new();
    for (gold, asked) in by_gold {
        let places =
            || (0..).zip(gold).map(|(n, id)| (root.join(id), sandbox.path(&format!("{n}"))));
        places().for_each(|(own, aside)| fs::rename(own, aside).expect("take a skill out"));
        cases.extend(ask(sandbox, root, &asked));
        places().for_each(|(own, aside)| fs::rename(aside, own).expect("put a skill back"));
    }
    cases
}

/// Asks each library the prompts that it can answer, and a sample of the negatives and of the rest.
fn subsets(
    bench: &Bench,
    libraries: &[Vec<&Skill>],
    prompts: &[Prompt],
    without_bodies: bool,
) -> Vec<Case> {
    let mut rng = Rng::with_seed(libraries.len() as u64);
    let mut cases = Vec::new();
    for library in libraries {
        let sandbox = bench.sandbox();
        library.iter().for_each(|skill| skill.write(&sandbox.project(), without_bodies));
        let ids: HashSet<&str> = library.iter().map(|skill| skill.id.as_str()).collect();
        let label = |prompt: &Prompt| match &prompt.gold {
            gold if gold.is_empty() => Label::Negative,
            gold if gold.iter().any(|id| ids.contains(id.as_str())) => Label::Positive,
            _ => Label::Absent,
        };
        let mut asked = Vec::new();
        for wanted in [Label::Positive, Label::Negative, Label::Absent] {
            let count = if wanted == Label::Positive { prompts.len() } else { library.len() };
            let chosen = rng.choose_multiple(prompts.iter().filter(|p| label(p) == wanted), count);
            asked.extend(chosen.into_iter().map(|prompt| (wanted, prompt)));
        }
        cases.extend(ask(&bench.sandbox(), &sandbox.project(), &asked));
    }
    cases
}

fn ask(sandbox: &Sandbox, root: &Path, prompts: &[(Label, &Prompt)]) -> Vec<Case> {
    let line =
        |(_, prompt): &(_, &Prompt)| format!("{}\n", serde_json::json!({"query": prompt.query}));
    sandbox.write("prompts.jsonl", prompts.iter().map(line).collect::<String>());
    let mut command = sandbox.command([
        "route",
        "--explain",
        "--top",
        &RIVALS.to_string(),
        "--batch",
        "prompts.jsonl",
    ]);
    let output = xtask::run(command.arg("--roots").arg(root)).ok();
    let answers = output.stdout.lines().map(|line| serde_json::from_str(line).expect("an answer"));
    prompts
        .iter()
        .zip(answers)
        .map(|((label, prompt), answer)| case(*label, prompt, answer))
        .collect()
}

fn case(label: Label, prompt: &Prompt, answer: Answer) -> Case {
    let judged = |Candidate { path, twin, evidence }: Candidate| {
        (!twin).then(|| (evidence, prompt.gold.contains(&libraries::id_of(&path))))
    };
    Case {
        label,
        fold: Sha256::digest(prompt.gold.first().unwrap_or(&prompt.id))[0] % FOLDS,
        context: answer.evidence,
        shipped: (answer.offered.len(), answer.decision == "use_skill"),
        named: answer.decision_reason.contains("names"),
        retry_in_english: answer.retry_in_english,
        candidates: answer.candidates.into_iter().filter_map(judged).collect(),
    }
}
