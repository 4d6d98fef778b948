//! How often BM25 picks the right skill from the shortened descriptions. The method is that of
//! the baselines which come with the corpus.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use skillspec_parser::text::is_stop_word;
use xtask::Sandbox;

use super::{Bench, CORPUS, home_with, items, plan};
use crate::bench::prompts::{self, Prompt};

const CHARS: usize = 100;
const ROOT: &str = ".gemini/skills";

pub(super) fn run(bench: &Bench) {
    let home = home_with(bench, ROOT, CORPUS);
    // The catalogue leaves out manual-only skills, and the baselines do not.
    home.shell("sed -i.old '/^disable-model-invocation:/d' ~/.gemini/skills/*/SKILL.md").ok();
    let plan = plan_with_share(&home);
    let catalog = home.run(["catalog", "--json"]).ok().json();
    let by_name = |list: &Value| -> HashMap<String, String> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let pair = |skill: &Value| text(&skill["name"]).zip(text(&skill["description"]));
        items(list).iter().filter_map(pair).collect()
    };
    let (short, whole) = (by_name(&plan["skills"]), by_name(&catalog["skills"]));
    let mut taken = BTreeSet::new();
    let (mut ids, mut distilled, mut truncated) = (Vec::new(), Vec::new(), Vec::new());
    for (n, folder) in xtask::corpus_skills(&bench.shared).iter().enumerate() {
        let id = folder.strip_prefix(bench.shared.join("corpus/library")).expect("in the corpus");
        let base = folder.file_name().expect("a name").to_string_lossy().into_owned();
        let name = if taken.insert(base.clone()) { base.clone() } else { format!("{base}-{n}") };
        let full = whole[&name].as_str();
        ids.push(id.to_string_lossy().replace('\\', "/"));
        distilled.push(format!("{base} {}", short.get(&name).map_or(full, String::as_str)));
        truncated.push(format!("{base} {}", full.chars().take(CHARS).collect::<String>()));
    }
    let mut wanted = prompts::of_corpus(&bench.shared);
    wanted.retain(|prompt| !prompt.gold.is_empty());
    let hits = |entries: &[String]| {
        let chooser = Bm25::new(entries);
        let is_right = |prompt: &&Prompt| {
            chooser.first(&prompt.query).is_some_and(|at| prompt.gold.contains(&ids[at]))
        };
        100.0 * wanted.iter().filter(is_right).count() as f64 / wanted.len() as f64
    };
    let detail = format!("{} prompts; plain truncation gets {:.1}", wanted.len(), hits(&truncated));
    let what = format!("BM25 right first on names and {CHARS}-character distilled entries, %");
    bench.at_least(&what, hits(&distilled), 42.0, detail);
}

/// The plan for a budget at which each description gets `CHARS` characters.
fn plan_with_share(home: &Sandbox) -> Value {
    let (mut low, mut high) = (20_000, 120_000);
    while low < high {
        let budget = usize::midpoint(low, high);
        let plan = plan(home, budget);
        match plan["share"].as_u64().map(|share| share as usize) {
            Some(CHARS) if plan["stage"] == "shorten" => return plan,
            Some(share) if share > CHARS && plan["stage"] == "shorten" => high = budget,
            None if plan["stage"] == "nothing" => high = budget,
            _ => low = budget + 1,
        }
    }
    panic!("no budget gives {CHARS} characters to each description");
}

struct Bm25 {
    /// For each term, the entries that hold it, with repeats.
    postings: HashMap<String, Vec<usize>>,
    lengths: Vec<f64>,
}

impl Bm25 {
    const K1: f64 = 1.2;
    const B: f64 = 0.75;

    fn new(entries: &[String]) -> Self {
        let mut chooser = Self { postings: HashMap::new(), lengths: Vec::new() };
        for (at, terms) in entries.iter().map(|entry| terms(entry)).enumerate() {
            chooser.lengths.push(terms.len() as f64);
            terms.into_iter().for_each(|term| chooser.postings.entry(term).or_default().push(at));
        }
        chooser
    }

    fn first(&self, query: &str) -> Option<usize> {
        let count = self.lengths.len() as f64;
        let mean = self.lengths.iter().sum::<f64>() / count;
        let mut scores = vec![0.0; self.lengths.len()];
        for term in terms(query).into_iter().collect::<BTreeSet<_>>() {
            let holders = self.postings.get(&term).map_or(&[][..], Vec::as_slice);
            let holders: Vec<&[usize]> = holders.chunk_by(|a, b| a == b).collect();
            let idf = ((count - holders.len() as f64 + 0.5) / (holders.len() as f64 + 0.5)).ln_1p();
            for same in holders {
                let (at, frequency) = (same[0], same.len() as f64);
                let norm = Self::K1 * (1.0 - Self::B + Self::B * self.lengths[at] / mean);
                scores[at] += idf * frequency * (Self::K1 + 1.0) / (frequency + norm);
            }
        }
        let scored = (0..scores.len()).rev().filter(|&at| scores[at] > 0.0);
        scored.max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
    }
}

fn terms(text: &str) -> Vec<String> {
    let (text, stemmer) = (text.to_lowercase(), frostem::Stemmer::new(frostem::Algorithm::English));
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !is_stop_word(word));
    words.map(|word| stemmer.stem(word).into_owned()).collect()
}
