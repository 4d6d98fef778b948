//! The labelled prompts, put to the real binary on each library, with the evidence it found.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::libraries::{self, Skill};
use super::model::{Context, Match, SIGNALS};
use crate::bench::Bench;

pub(super) const FOLDS: u8 = 5;
/// Each model that is fitted orders this many candidates afresh.
const CANDIDATES: &str = "20";

#[derive(Clone, Deserialize)]
struct Prompt {
    id: String,
    query: String,
    gold: Vec<String>,
}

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
    /// Each with whether it is right.
    pub(super) candidates: Vec<(Match, bool)>,
    /// The number that the binary offered and whether as a directive.
    pub(super) shipped: (usize, bool),
    /// The prompt names a skill, so no fitted part decides.
    pub(super) named: bool,
}

pub(super) struct Set {
    pub(super) name: String,
    pub(super) cases: Vec<Case>,
    /// What its positives, negatives and absent prompts each weigh in all when fitting.
    pub(super) weights: [f32; 3],
}

#[derive(Deserialize)]
struct Answer {
    decision: String,
    decision_reason: String,
    offered: Vec<String>,
    context: [f32; 3],
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    path: String,
    evidence: Evidence,
}

#[derive(Deserialize)]
struct Evidence {
    signals: [f32; SIGNALS],
    length: f32,
    twin: bool,
}

/// The whole corpus comes first.
pub(super) fn collect(bench: &Bench) -> Vec<Set> {
    let text =
        fs::read_to_string(bench.shared.join("corpus/queries.jsonl")).expect("read the prompts");
    let prompts: Vec<Prompt> =
        text.lines().map(|l| serde_json::from_str(l).expect("a prompt")).collect();
    let corpus = libraries::corpus(&bench.shared);
    let set = |name: &str, weights, cases| Set { name: name.to_owned(), cases, weights };
    let sandbox = bench.sandbox();
    let root = sandbox.path("skills");
    corpus.iter().for_each(|skill| skill.write(&root, false));
    let ask_all = |reword: fn(&Prompt) -> String| {
        let reworded = prompts.iter().map(|p| Prompt { query: reword(p), ..p.clone() });
        let label =
            |p: Prompt| (if p.gold.is_empty() { Label::Negative } else { Label::Positive }, p);
        ask(bench, &root, &reworded.map(label).collect::<Vec<_>>())
    };
    let small = |size, bare| subsets(bench, &corpus, &prompts, size, bare);
    let mut sets = vec![
        set("the corpus", [800.0, 250.0, 0.0], ask_all(|p| p.query.clone())),
        set("100 skills", [400.0, 125.0, 60.0], small(100, false)),
        set("10 skills", [300.0, 100.0, 200.0], small(10, false)),
        set("10 skills without bodies", [300.0, 100.0, 100.0], small(10, true)),
        set("3 skills", [150.0, 50.0, 100.0], small(3, false)),
        set("prompts cut to three words", [0.0; 3], ask_all(three_words)),
        set("prompts after a 200-line log", [0.0; 3], ask_all(after_a_log)),
    ];
    let labelled = prompts.iter().flat_map(|p| &p.gold).map(String::as_str).collect();
    libraries::write_blends(&corpus, &labelled, &root, 10_000 - corpus.len());
    sets.push(set("10,000 skills (9,111 blended)", [0.0; 3], ask_all(|p| p.query.clone())));
    sets
}

/// Deals the corpus into libraries of `size`. Each is asked the prompts that it can answer, and
/// a sample of the negatives and of the rest.
fn subsets(
    bench: &Bench,
    corpus: &[Skill],
    prompts: &[Prompt],
    size: usize,
    bare: bool,
) -> Vec<Case> {
    let mut rng = Rng::with_seed(size as u64 + u64::from(bare));
    let mut shuffled: Vec<&Skill> = corpus.iter().collect();
    rng.shuffle(&mut shuffled);
    let mut cases = Vec::new();
    for library in shuffled.chunks_exact(size) {
        let sandbox = bench.sandbox();
        library.iter().for_each(|skill| skill.write(&sandbox.project(), bare));
        let ids: HashSet<&str> = library.iter().map(|skill| skill.id.as_str()).collect();
        let label = |prompt: &Prompt| match &prompt.gold {
            gold if gold.is_empty() => Label::Negative,
            gold if gold.iter().any(|id| ids.contains(id.as_str())) => Label::Positive,
            _ => Label::Absent,
        };
        let mut asked = Vec::new();
        for (wanted, count) in
            [(Label::Positive, prompts.len()), (Label::Negative, size), (Label::Absent, size)]
        {
            let chosen = rng.choose_multiple(prompts.iter().filter(|p| label(p) == wanted), count);
            asked.extend(chosen.into_iter().map(|prompt| (wanted, prompt.clone())));
        }
        cases.extend(ask(bench, &sandbox.project(), &asked));
    }
    cases
}

/// The three longest of the first twenty words, which is about what a terse user would type.
fn three_words(prompt: &Prompt) -> String {
    let mut words: Vec<(usize, &str)> =
        prompt.query.split_whitespace().take(20).enumerate().collect();
    words.sort_by_key(|(_, word)| std::cmp::Reverse(word.len()));
    words.truncate(3);
    words.sort_unstable();
    words.into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}

fn after_a_log(prompt: &Prompt) -> String {
    const MESSAGES: [&str; 6] = [
        "INFO  http.server request completed method=GET path=/api/orders status=200",
        "DEBUG pool connection returned to the pool idle=4 open=12",
        "WARN  cache entry expired before it was read key=session:41",
        "ERROR worker job failed, will retry: upstream timed out after 30s",
        "INFO  scheduler starting periodic cleanup of temporary files",
        "INFO  auth token refreshed for user id=9921",
    ];
    let line = |n: usize| {
        format!("2026-03-04T10:{:02}:{:02}Z {}\n", n / 60, n % 60, MESSAGES[n * n % 7 % 6])
    };
    (0..200).map(line).collect::<String>() + &prompt.query
}

fn ask(bench: &Bench, root: &Path, prompts: &[(Label, Prompt)]) -> Vec<Case> {
    let sandbox = bench.sandbox();
    let line =
        |(_, prompt): &(_, Prompt)| format!("{}\n", serde_json::json!({"query": prompt.query}));
    sandbox.write("prompts.jsonl", prompts.iter().map(line).collect::<String>());
    let mut command =
        sandbox.command(["route", "--explain", "--top", CANDIDATES, "--batch", "prompts.jsonl"]);
    let output = xtask::run(command.arg("--roots").arg(root)).ok();
    let answers = output.stdout.lines().map(|line| serde_json::from_str(line).expect("an answer"));
    prompts
        .iter()
        .zip(answers)
        .map(|((label, prompt), answer)| case(*label, prompt, answer))
        .collect()
}

fn case(label: Label, prompt: &Prompt, answer: Answer) -> Case {
    let judged = |Candidate { path, evidence }: Candidate| {
        let found = Match { signals: evidence.signals, length: evidence.length };
        (!evidence.twin).then(|| (found, prompt.gold.contains(&libraries::id_of(&path))))
    };
    let [skills, weight, rarity] = answer.context;
    Case {
        label,
        fold: Sha256::digest(prompt.gold.first().unwrap_or(&prompt.id))[0] % FOLDS,
        context: Context { skills, weight, rarity },
        shipped: (answer.offered.len(), answer.decision == "use_skill"),
        named: answer.decision_reason.contains("names"),
        candidates: answer.candidates.into_iter().filter_map(judged).collect(),
    }
}
