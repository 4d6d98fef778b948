//! Remembers the token counts of the pieces that this thread met last. It pays because most of any
//! text is made of the same few thousand pieces.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

const SLOT_BITS: u32 = 14;
/// A slot holds a piece in its low bytes, and in its top byte the piece's length and count.
const LONGEST: usize = 15;
const LONGEST_KEPT: usize = 512;
const LENGTH_SHIFT: u32 = 120;
const COUNT_SHIFT: u32 = 124;

static MASKS: [u128; LONGEST + 1] = {
    let mut masks = [0; LONGEST + 1];
    let mut length = 0;
    while length <= LONGEST {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

pub(super) struct Cache {
    short: Box<[u128]>,
    /// Mostly the lines drawn in tables and diagrams, which are slow to count and often repeated.
    long: FxHashMap<Box<[u8]>, usize>,
}

pub(super) fn with<T>(work: impl FnOnce(&mut Cache) -> T) -> T {
    thread_local!(static CACHE: RefCell<Cache> = RefCell::new(Cache {
        short: vec![0; 1 << SLOT_BITS].into(),
        long: FxHashMap::default(),
    }));
    CACHE.with_borrow_mut(work)
}

impl Cache {
    #[inline(always)]
    pub(super) fn count(&mut self, text: &[u8], piece: Range<usize>) -> usize {
        let length = piece.len();
        let (Some(&window), Some(mask)) = (text[piece.start..].first_chunk(), MASKS.get(length))
        else {
            return self.count_long(&text[piece]);
        };
        let key = u128::from_le_bytes(window) & mask | (length as u128) << LENGTH_SHIFT;
        let hash = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.short[(hash >> (u64::BITS - SLOT_BITS)) as usize];
        if *slot & ((1 << COUNT_SHIFT) - 1) != key {
            *slot = key | (super::count_tokens(&text[piece]) as u128) << COUNT_SHIFT;
        }
        (*slot >> COUNT_SHIFT) as usize
    }

    #[cold]
    fn count_long(&mut self, piece: &[u8]) -> usize {
        if let Some(count) = self.long.get(piece) {
            return *count;
        }
        let count = super::count_tokens(piece);
        if self.long.len() < self.short.len() && piece.len() <= LONGEST_KEPT {
            self.long.insert(piece.into(), count);
        }
        count
    }
}
