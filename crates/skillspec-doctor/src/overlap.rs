//! Finds, for each text, the most similar other one, in time linear in their number.
//!
//! Similarity is the cosine of TF-IDF vectors. Only texts that share one of their few heaviest
//! words are compared, and only with a fixed number of neighbours under each word.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::text::{self, Words};

/// The cosine from which two descriptions count as alike.
pub(crate) const ALIKE: f32 = 0.6;
/// How many of a text's heaviest words it is filed under.
const SIGNATURE: usize = 10;
/// How many texts before and after it under one word are candidates.
const WINDOW: usize = 12;
/// How many candidates are compared in full.
const FINALISTS: usize = 6;

pub(crate) static STOP_WORDS: Words = Words::new(
    "a about after all also an and any are as asks at be before by can do does for from has have \
     how i if in including into is it its me my need needs not of on or other s should skill \
     skills so such that the their them these they this to use used user users using via want \
     wants what when whenever which will with you your",
);

/// Word ids, ascending, with weights whose squares sum to one.
type Vector = Vec<(u32, f32)>;

/// For each of the `new` descriptions, the most alike of the `known` ones, with their likeness
/// from 0 to 1; `None` if a model could tell it from them all.
pub fn lookalikes(new: &[&str], known: &[&str]) -> Vec<Option<(usize, f32)>> {
    let found = nearest(&[new, known].concat(), |own, other| own < new.len() && other >= new.len());
    let alike = |(other, cosine)| (cosine >= ALIKE).then(|| (other - new.len(), cosine));
    found[..new.len()].iter().map(|pair| pair.and_then(alike)).collect()
}

/// The index of each text's nearest neighbour among those that `may_pair` allows, and the cosine.
pub(crate) fn nearest(
    texts: &[&str],
    may_pair: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Option<(usize, f32)>> {
    let (vectors, vocabulary) = vectors(texts);
    let mut postings: Vec<Vec<usize>> = vec![Vec::new(); vocabulary];
    let signatures: Vec<_> = vectors.par_iter().map(signature).collect();
    for (index, signature) in signatures.iter().enumerate() {
        signature.iter().for_each(|&word| postings[word as usize].push(index));
    }
    let best = |(index, signature): (usize, &Vec<u32>)| {
        let mut met = Vec::with_capacity(2 * SIGNATURE * WINDOW);
        for filed in signature.iter().map(|&word| &postings[word as usize]) {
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
        scored.min_by(|a, b| b.1.total_cmp(&a.1))
    };
    signatures.par_iter().enumerate().map(best).collect()
}

fn vectors(texts: &[&str]) -> (Vec<Vector>, usize) {
    let bags: Vec<_> = texts.par_iter().map(|text| bag(text)).collect();
    let mut ids: FxHashMap<u64, u32> = FxHashMap::default();
    let mut texts_with: Vec<u32> = Vec::new();
    let mut entry = |same: &[u64]| {
        let id = *ids.entry(same[0]).or_insert_with(|| {
            texts_with.push(0);
            texts_with.len() as u32 - 1
        });
        texts_with[id as usize] += 1;
        (id, same.len() as f32)
    };
    let mut vectors: Vec<Vector> =
        bags.iter().map(|bag| bag.chunk_by(|a, b| a == b).map(&mut entry).collect()).collect();
    // The prior keeps a small library from discounting every word that two texts share.
    let rarity = |with: &u32| ((texts.len() as f32 + 50.0) / *with as f32).ln();
    let rarities: Vec<f32> = texts_with.iter().map(rarity).collect();
    vectors.par_iter_mut().for_each(|vector| {
        vector.iter_mut().for_each(|(id, weight)| *weight = weight.sqrt() * rarities[*id as usize]);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        vector.iter_mut().for_each(|(_, weight)| *weight /= length);
        vector.sort_unstable_by_key(|(id, _)| *id);
    });
    (vectors, rarities.len())
}

/// The sorted hashes of a text's words. Scripts written without spaces give pairs of letters.
fn bag(text: &str) -> Vec<u64> {
    let text = text[..text.floor_char_boundary(4096)].to_lowercase();
    let mut hashes = Vec::with_capacity(text.len() / 6);
    for word in text::words(&text).filter(|word| !STOP_WORDS.has(word)) {
        if word.is_ascii() || !word.contains(is_unspaced) {
            hashes.push(FxBuildHasher.hash_one(word.strip_suffix('s').unwrap_or(word)));
        } else {
            let pairs = word.chars().zip(word.chars().skip(1));
            hashes.extend(pairs.map(|pair| FxBuildHasher.hash_one(pair)));
        }
    }
    hashes.sort_unstable();
    hashes
}

/// Thai, and the scripts of China and Japan.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

fn signature(vector: &Vector) -> Vec<u32> {
    let mut heaviest = vector.clone();
    heaviest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    heaviest.into_iter().take(SIGNATURE).map(|(id, _)| id).collect()
}

fn cosine(a: &Vector, b: &Vector) -> f32 {
    let mut b = b.iter().peekable();
    let product = |&(id, weight): &(u32, f32)| {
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
