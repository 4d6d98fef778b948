//! Detects near copies of a skill, with a 32-byte one-permutation MinHash.

use super::hash;

const BUCKETS: usize = 16;

/// The least hash in each bucket, cut to a byte that is never zero; zero is an empty bucket.
type Signature = [u8; BUCKETS];

/// The signatures of a skill's description and of its body.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sketch([Signature; 2]);

impl Sketch {
    pub(super) fn new<'a>(
        description: impl Iterator<Item = &'a str>,
        body: impl Iterator<Item = &'a str>,
    ) -> Self {
        Self([signature(description), signature(body)])
    }

    /// Whether the descriptions, and the bodies too, share about nine terms in ten.
    pub(crate) fn is_twin_of(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| {
            let used = ours.iter().zip(theirs).filter(|(a, b)| **a != 0 || **b != 0);
            let differing = used.clone().filter(|(a, b)| a != b).count();
            differing * 10 <= used.count()
        })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    pub(super) fn from_bytes(bytes: [u8; 2 * BUCKETS]) -> Self {
        Self(std::array::from_fn(|half| std::array::from_fn(|n| bytes[half * BUCKETS + n])))
    }
}

fn signature<'a>(terms: impl Iterator<Item = &'a str>) -> Signature {
    let mut least = [u64::MAX; BUCKETS];
    for hashed in terms.map(hash) {
        let bucket = &mut least[hashed as usize % BUCKETS];
        *bucket = hashed.min(*bucket);
    }
    least.map(|hashed| if hashed == u64::MAX { 0 } else { (hashed / 16 % 255) as u8 + 1 })
}
