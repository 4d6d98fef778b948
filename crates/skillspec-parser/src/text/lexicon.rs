//! Counts the terms of a collection of texts, and weighs them by TF-IDF.

use rustc_hash::FxHashMap;

/// Term ids in ascending order, with weights whose squares sum to one.
pub type TermVector = Vec<(usize, f32)>;

/// The terms of a collection of texts. Ids count up from 0 in order of first appearance.
#[derive(Default)]
pub struct Lexicon {
    ids: FxHashMap<String, usize>,
    /// For each term, the number of texts that have it.
    texts_with: Vec<usize>,
    /// Each text's term ids, sorted, with repeats.
    texts: Vec<Vec<usize>>,
}

impl Lexicon {
    /// Each of `texts` is a list of terms with a space after each.
    pub fn new(texts: &[String]) -> Self {
        let mut lexicon = Self::default();
        for terms in texts {
            let mut ids: Vec<_> =
                terms.split_terminator(' ').map(|term| lexicon.id(term)).collect();
            ids.sort_unstable();
            ids.chunk_by(|a, b| a == b).for_each(|same| lexicon.texts_with[same[0]] += 1);
            lexicon.texts.push(ids);
        }
        lexicon
    }

    fn id(&mut self, term: &str) -> usize {
        self.ids.get(term).copied().unwrap_or_else(|| {
            self.ids.insert(term.to_owned(), self.texts_with.len());
            self.texts_with.push(0);
            self.texts_with.len() - 1
        })
    }

    /// The number of distinct terms.
    pub fn terms(&self) -> usize {
        self.texts_with.len()
    }

    /// How rare `term` is, from 0 for one that most texts share. It rises by one each time the
    /// share halves, so adding a text seldom changes it.
    pub fn rarity(&self, term: &str) -> u32 {
        let texts_with = self.ids.get(term).map_or(1, |&id| self.texts_with[id]);
        self.texts.len().max(16).ilog2().saturating_sub(texts_with.ilog2())
    }

    /// Each text as a vector. `idf` gives the weight of a term that so many texts have.
    pub fn vectors(&self, idf: impl Fn(f32) -> f32) -> Vec<TermVector> {
        let idf: Vec<f32> = self.texts_with.iter().map(|&texts| idf(texts as f32)).collect();
        let vector = |ids: &Vec<usize>| {
            let weigh = |same: &[usize]| (same[0], (same.len() as f32).sqrt() * idf[same[0]]);
            let weights: TermVector = ids.chunk_by(|a, b| a == b).map(weigh).collect();
            let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            weights.into_iter().map(|(id, weight)| (id, weight / length)).collect()
        };
        self.texts.iter().map(vector).collect()
    }
}
