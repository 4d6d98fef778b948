//! Scores text against each domain's words.
//!
//! The shared stemmer is not used here, because it merges keywords of different domains (`product`
//! and `productivity`, `account` and `accounting`). A keyword matches only itself and its regular
//! inflections.

use rustc_hash::FxHashMap;

use super::Domain;

const KEYWORD: f32 = 3.0;
const HINT: f32 = 1.0;
/// What each further mention of a keyword adds, as a share of its weight.
const REPEAT: f32 = 0.25;

struct Keyword {
    domain: usize,
    weight: f32,
}

#[derive(Default)]
pub(super) struct Keywords {
    all: Vec<Keyword>,
    /// From a first word to the words that must follow it, longest first, and the keyword.
    by_first_word: FxHashMap<String, Vec<(Vec<String>, usize)>>,
    /// Keywords in scripts that may have no spaces, which are looked for anywhere.
    unspaced: Vec<(String, usize)>,
}

impl Keywords {
    pub(super) fn add(&mut self, domain: usize, words: &Domain, scale: f32) {
        let weighted = words
            .keywords
            .iter()
            .map(|word| (word, KEYWORD))
            .chain(words.hints.iter().map(|word| (word, HINT)));
        for (text, weight) in weighted {
            let (text, id) = (text.to_lowercase(), self.all.len());
            self.all.push(Keyword { domain, weight: weight * scale });
            if !text.is_ascii() {
                self.unspaced.push((text, id));
                continue;
            }
            let words: Vec<&str> = split(&text).collect();
            let Some((last, before)) = words.split_last() else { continue };
            for form in forms(last) {
                let mut phrase = before.iter().map(|&word| word.to_owned()).chain([form]);
                let known =
                    self.by_first_word.entry(phrase.next().unwrap_or_default()).or_default();
                known.push((phrase.collect(), id));
                known.sort_by_key(|(rest, _)| std::cmp::Reverse(rest.len()));
            }
        }
    }

    /// Each domain's score for some texts with their weights.
    pub(super) fn score(&self, fields: &[(&str, f32)], domains: usize) -> Vec<f32> {
        let mut found: Vec<(usize, f32)> = Vec::new();
        for &(text, weight) in fields {
            self.find(&text.to_lowercase(), |id| found.push((id, weight)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let mut scores = vec![0.0; domains];
        for mentions in found.chunk_by(|a, b| a.0 == b.0) {
            let (id, strongest) = mentions[0];
            let repeats: f32 =
                mentions[1..].iter().take(4).map(|(_, weight)| weight * REPEAT).sum();
            scores[self.all[id].domain] += self.all[id].weight * (strongest + repeats);
        }
        scores
    }

    /// The longest phrase at each place wins, so `react native` is not also `react`.
    fn find(&self, text: &str, mut hit: impl FnMut(usize)) {
        let words: Vec<&str> = split(text).collect();
        let mut at = 0;
        while let Some(word) = words.get(at) {
            at += 1;
            let follows =
                |rest: &[String]| words.get(at..at + rest.len()).is_some_and(|next| next == rest);
            let matching = self
                .by_first_word
                .get(*word)
                .into_iter()
                .flatten()
                .filter(|(rest, _)| follows(rest));
            let mut longest = None;
            matching
                .take_while(|(rest, _)| *longest.get_or_insert(rest.len()) == rest.len())
                .for_each(|(_, id)| hit(*id));
            at += longest.unwrap_or(0);
        }
        self.unspaced
            .iter()
            .filter(|(word, _)| text.contains(word.as_str()))
            .for_each(|(_, id)| hit(*id));
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '#' && c != '+')
        .filter(|word| !word.is_empty())
}

/// `word` with its regular plural, `-ing` and `-ed` forms.
fn forms(word: &str) -> Vec<String> {
    let mut forms = vec![word.to_owned()];
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => forms.push(format!("{stem}ies")),
        None if word.ends_with(['s', 'x', 'h']) && !word.ends_with("ph") => {
            forms.push(format!("{word}es"))
        }
        None if word.len() > 2 => forms.push(format!("{word}s")),
        None => {}
    }
    if word.len() > 3 {
        let stem = word.strip_suffix('e').unwrap_or(word);
        let doubled = format!("{word}{}", &word[word.len() - 1..]);
        forms.extend([format!("{stem}ing"), format!("{stem}ed"), format!("{doubled}ing")]);
    }
    forms
}
