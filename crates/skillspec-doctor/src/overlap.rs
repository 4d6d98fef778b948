//! Finds, for each text, the most similar other one, in time linear in their number.
//!
//! Similarity is the cosine of TF-IDF vectors over the router's terms. To stay linear, a text is
//! compared only with texts that share one of its heaviest terms, and only with a fixed number of
//! those for each term.

use std::collections::BTreeSet;

use rayon::prelude::*;
use skillspec_parser::text::{Analyzer, FILLER, Lexicon, TermVector};

/// The cosine from which two descriptions count as alike.
pub(crate) const ALIKE: f32 = 0.6;
/// The cosine from which two descriptions are about the same kind of request.
const RELATED: f32 = 0.25;
/// How many of a text's heaviest terms are used to find candidates.
const SIGNATURE: usize = 10;
/// Among the texts that share such a term, how many before and after it are candidates.
const WINDOW: usize = 12;
/// How many candidates are compared in full.
const FINALISTS: usize = 6;
/// Only this much of each text is read.
const MAX_BYTES: usize = 4096;
/// Added to the number of texts, so that a small library does not discount every term that two
/// texts share.
const PRIOR_TEXTS: f32 = 50.0;

/// For each of the `new` descriptions, the index of the most similar `known` one and their
/// similarity from 0 to 1. It is `None` if no known one is similar enough to be confused with it.
pub fn lookalikes(new: &[&str], known: &[&str]) -> Vec<Option<(usize, f32)>> {
    let found = nearest(&[new, known].concat(), |own, other| own < new.len() && other >= new.len());
    let alike = |(other, cosine)| (cosine >= ALIKE).then(|| (other - new.len(), cosine));
    found[..new.len()].iter().map(|pair| pair.and_then(alike)).collect()
}

/// The pairs of descriptions that one request could well match both of. The first of each pair is
/// among the first `new` of `texts`, and before the second.
#[doc(hidden)]
pub fn overlapping(texts: &[&str], new: usize) -> Vec<(usize, usize)> {
    let found = neighbours(texts, |own, other| own.min(other) < new).into_iter().enumerate();
    let pairs = found.flat_map(|(own, others)| {
        let close = others.into_iter().filter(|(_, cosine)| *cosine >= RELATED);
        close.map(move |(other, _)| (own.min(other), own.max(other)))
    });
    pairs.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The index of each text's nearest neighbour among those that `may_pair` allows, and the cosine.
pub(crate) fn nearest(
    texts: &[&str],
    may_pair: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Option<(usize, f32)>> {
    let best = |found: Vec<(usize, f32)>| found.into_iter().min_by(|a, b| b.1.total_cmp(&a.1));
    neighbours(texts, may_pair).into_iter().map(best).collect()
}

/// For each text, the few others that were compared with it in full, each with the cosine.
fn neighbours(
    texts: &[&str],
    may_pair: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Vec<(usize, f32)>> {
    // Each share of the work starts with an empty cache of stems, so the shares are large.
    let shares = texts.par_iter().with_min_len(texts.len() / rayon::current_num_threads());
    let terms: Vec<_> =
        shares.map_init(Analyzer::default, |a, text| topic_terms(a, text)).collect();
    let lexicon = Lexicon::new(&terms);
    let vectors = lexicon.vectors(|with| ((texts.len() as f32 + PRIOR_TEXTS) / with).ln());
    let mut postings: Vec<Vec<usize>> = vec![Vec::new(); lexicon.terms()];
    let signatures: Vec<_> = vectors.par_iter().map(signature).collect();
    for (index, signature) in signatures.iter().enumerate() {
        signature.iter().for_each(|&word| postings[word].push(index));
    }
    let best = |(index, signature): (usize, &Vec<usize>)| {
        let mut met = Vec::with_capacity(2 * SIGNATURE * WINDOW);
        for filed in signature.iter().map(|&word| &postings[word]) {
            let own = filed.partition_point(|&other| other < index);
            met.extend(&filed[own.saturating_sub(WINDOW)..own]);
            met.extend(filed[own + 1..].iter().take(WINDOW));
        }
        met.sort_unstable();
        let mut votes: Vec<(usize, usize)> =
            met.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect();
        votes.sort_unstable_by_key(|&(shared, other)| (std::cmp::Reverse(shared), other));
        let allowed = votes.into_iter().filter(|&(_, other)| may_pair(index, other));
        let scored = allowed
            .take(FINALISTS)
            .map(|(_, other)| (other, cosine(&vectors[index], &vectors[other])));
        scored.collect()
    };
    signatures.par_iter().enumerate().map(best).collect()
}

/// The terms of `text` other than filler, with a space after each.
fn topic_terms(analyzer: &mut Analyzer, text: &str) -> String {
    let text = text[..text.floor_char_boundary(MAX_BYTES)].to_lowercase();
    let mut terms = String::new();
    analyzer.each(&text, |term, at| {
        if !FILLER.has(&text[at]) {
            terms.extend([term, " "]);
        }
    });
    terms
}

/// The ids of a text's heaviest terms.
fn signature(vector: &TermVector) -> Vec<usize> {
    let mut heaviest = vector.clone();
    heaviest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    heaviest.into_iter().take(SIGNATURE).map(|(id, _)| id).collect()
}

fn cosine(a: &TermVector, b: &TermVector) -> f32 {
    let mut b = b.iter().peekable();
    let product = |&(id, weight): &(usize, f32)| {
        while b.next_if(|(other, _)| *other < id).is_some() {}
        b.next_if(|(other, _)| *other == id).map_or(0.0, |(_, other)| weight * other)
    };
    a.iter().map(product).sum()
}

#[test]
fn a_planted_pair_is_found_among_thousands() {
    let word = |n: usize| format!("w{}x", n.wrapping_mul(2_654_435_761) % 5_003);
    let text = |n: usize| (0..20).map(|k| word(n * 31 + k * (n % 97 + 1))).collect::<Vec<_>>();
    let mut texts: Vec<_> = (0..3_000).map(|n| text(n).join(" ")).collect();
    texts.push(format!("{} again", text(7)[..18].join(" ")));
    let found = nearest(&texts.iter().map(String::as_str).collect::<Vec<_>>(), |_, _| true);
    assert!(matches!(found[3_000], Some((7, 0.8..))), "{:?}", found[3_000]);
}
