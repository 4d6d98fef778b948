//! The labelled prompts.

use std::fs;
use std::path::Path;

use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub(super) struct Prompt {
    pub(super) id: String,
    pub(super) query: String,
    /// The skills that count as right. If there are none, the router should offer nothing.
    pub(super) gold: Vec<String>,
}

impl Prompt {
    pub(super) fn is_terse(&self) -> bool {
        self.query.split_whitespace().count() <= 4
    }
}

fn parse(lines: &str) -> Vec<Prompt> {
    lines.lines().map(|line| serde_json::from_str(line).expect("a prompt")).collect()
}

pub(super) fn of_corpus(shared: &Path) -> Vec<Prompt> {
    parse(&fs::read_to_string(shared.join("corpus/queries.jsonl")).expect("read the prompts"))
}

pub(super) fn in_other_languages(shared: &Path) -> Vec<Prompt> {
    let read = |file| fs::read_to_string(shared.join(file)).expect("read the prompts");
    let files = ["corpus/other-languages.jsonl", "corpus/other-languages-negatives.jsonl"];
    files.into_iter().flat_map(|file| parse(&read(file))).collect()
}

/// Model-written and model-labelled, from the skills' names alone. They add what the corpus has
/// little of: terse requests, prompts for its other skills, and more that want no skill.
pub(super) fn ours() -> Vec<Prompt> {
    parse(include_str!("prompts.jsonl"))
}

/// Each prompt before or after 10 to 200 lines of a log that has nothing to do with it, and
/// then such logs alone.
pub(super) fn with_logs(prompts: &[Prompt]) -> Vec<Prompt> {
    let kinds: Vec<&str> = include_str!("logs.txt").split("\n\n").collect();
    let log = |n: usize| -> String {
        let lines = kinds[n % kinds.len()].lines().cycle().take([10, 40, 200][n % 3]);
        (10..).zip(lines).map(|(at, line)| line.replace("{n}", &format!("{at}")) + "\n").collect()
    };
    let beside = |(n, prompt): (usize, &Prompt)| {
        let (log, query) = (log(n), &prompt.query);
        let query = if n % 2 == 0 { log + query } else { format!("{query}\n{log}") };
        Prompt { query, ..prompt.clone() }
    };
    let alone = |n| Prompt { id: format!("log{n}"), query: log(n), gold: Vec::new() };
    prompts.iter().enumerate().map(beside).chain((0..3 * kinds.len()).map(alone)).collect()
}
