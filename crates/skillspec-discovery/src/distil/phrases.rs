//! Cuts a description into the phrases that say what a skill is for.

use std::ops::Range;

use skillspec_parser::text::{FILLER, WordSet, is_stop_word};

pub(super) struct Phrase {
    pub(super) text: String,
    /// What joins it to the phrase before, if the two are parts of one clause: ` with the `.
    pub(super) link: Option<String>,
}

/// Words that are filler only before a stop word or more filler: `user asks`, but `user research`.
static ALSO_TOPICS: WordSet =
    WordSet::new("agent expert guide guides request requests skill trigger triggers user users");

/// Words at which a long phrase divides into two that still read well.
static CONNECTIVES: WordSet = WordSet::new(
    "across and by for from in including into like on or that through to using via when which \
     with",
);

/// The phrases of one sentence, without filler at their ends. One over `longest` characters is
/// divided.
pub(super) fn phrases(sentence: &str, longest: usize) -> Vec<Phrase> {
    let mut clauses = vec![Vec::new()];
    for raw in sentence.split_inclusive(['、', '，', '；', '：']).flat_map(str::split_whitespace)
    {
        let word = raw.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '.');
        let opens = raw[..raw.len() - word.len()].contains(['(', '['])
            || word.is_empty() && raw != "&" && raw != "/";
        let bare = word.trim_end_matches(|c: char| !c.is_alphanumeric() && !"+#%".contains(c));
        let closes = word[bare.len()..].contains([',', ';', ':', ')', ']', '、', '，', '；', '：']);
        clauses.extend(opens.then(Vec::new));
        if let Some(clause) = clauses.last_mut() {
            clause.extend(
                [bare, raw]
                    .into_iter()
                    .find(|text| !text.is_empty())
                    .filter(|_| !bare.is_empty() || !opens),
            );
        }
        clauses.extend(closes.then(Vec::new));
    }
    let mut out = Vec::new();
    for clause in &clauses {
        let mut ranges = Vec::new();
        divide(clause, 0..clause.len(), longest, &mut ranges);
        let mut end = None;
        for range in ranges {
            let between = end.replace(range.end).map(|end| &clause[end..range.start]);
            let link = between.map(|words| words.iter().fold(" ".to_owned(), |s, w| s + w + " "));
            out.push(Phrase { text: clause[range].join(" "), link });
        }
    }
    out
}

fn divide(clause: &[&str], range: Range<usize>, longest: usize, out: &mut Vec<Range<usize>>) {
    let Range { start, end } = trim(clause, range);
    let words = &clause[start..end];
    let length = |words: &[&str]| {
        words.iter().map(|word| word.chars().count() + 1).sum::<usize>().saturating_sub(1)
    };
    if length(words) <= longest || words.len() == 1 {
        out.extend((!words.is_empty()).then_some(start..end));
        return;
    }
    let fitting =
        (1..words.len()).take_while(|&end| length(&words[..end]) <= longest).last().unwrap_or(1);
    let at = (2..=fitting).rev().find(|&at| CONNECTIVES.has(words[at])).unwrap_or(fitting);
    divide(clause, start..start + at, longest, out);
    divide(clause, start + at..end, longest, out);
}

fn trim(clause: &[&str], range: Range<usize>) -> Range<usize> {
    let mut words = &clause[range.clone()];
    let is_filler = |word: &str| {
        let lower = word.to_lowercase();
        is_stop_word(&lower) && !matches!(word, "A" | "I" | "IT")
            || FILLER.has(&lower)
            || matches!(word, "&" | "/" | "A" | "I")
    };
    let is_topic = |word: &str| ALSO_TOPICS.has(&word.to_lowercase());
    while let [first, rest @ ..] = words
        && is_filler(first)
        && !(is_topic(first) && rest.first().is_some_and(|next| !is_filler(next)))
    {
        words = rest;
    }
    let start = range.end - words.len();
    while let [rest @ .., last] = words
        && is_filler(last)
        && !(is_topic(last) && rest.last().is_some_and(|previous| !is_filler(previous)))
    {
        words = rest;
    }
    start..start + words.len()
}
