//! Remembers the token counts of the short texts that were met last. It pays because most of any
//! text is made of the same few thousand words. All threads share it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::vocabulary::mix;

const SLOT_BITS: u32 = 16;
/// A slot holds a count in these bits, and in the others the hash of its text.
const COUNT: u64 = 0xff;

static SLOTS: [AtomicU64; 1 << SLOT_BITS] = [const { AtomicU64::new(0) }; 1 << SLOT_BITS];

/// For each length, the bits of that many bytes.
static MASKS: [u128; 16] = {
    let (mut masks, mut length) = ([0; 16], 0);
    while length < 16 {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// The tokens of a short `part` of `text`, or 0 if they are not known. It has no branch that
/// depends on the answer, so the processor can wait for several slots at once.
#[inline(always)]
pub(super) fn peek(text: &[u8], part: Range<usize>) -> usize {
    let Some(&window) = text[part.start..].first_chunk() else { return 0 };
    let bytes = u128::from_le_bytes(window) & MASKS[part.len() % MASKS.len()];
    let (slot, key) = place(hash(part.len() as u64, bytes));
    let known = slot.load(Ordering::Relaxed) ^ key;
    std::hint::select_unpredictable(known <= COUNT, known as usize, 0)
}

/// The tokens of a `part` of `text`. If they are not known, `count` is asked.
#[inline(always)]
pub(super) fn get(text: &[u8], part: Range<usize>, count: impl FnOnce() -> usize) -> usize {
    let (slot, key) = place(match (text[part.start..].first_chunk(), MASKS.get(part.len())) {
        (Some(&window), Some(mask)) => hash(part.len() as u64, u128::from_le_bytes(window) & mask),
        _ => long_hash(&text[part]),
    });
    if let known @ 1..=COUNT = slot.load(Ordering::Relaxed) ^ key {
        return known as usize;
    }
    let count = count();
    if count as u64 <= COUNT {
        slot.store(key | count as u64, Ordering::Relaxed);
    }
    count
}

#[inline(always)]
fn place(hash: u64) -> (&'static AtomicU64, u64) {
    (&SLOTS[(hash >> (u64::BITS - SLOT_BITS)) as usize], hash << 8)
}

#[inline(always)]
fn hash(state: u64, bytes: u128) -> u64 {
    mix(mix(state.rotate_right(8), bytes as u64), (bytes >> 64) as u64)
}

#[inline(never)]
fn long_hash(bytes: &[u8]) -> u64 {
    let (chunks, rest) = bytes.as_chunks();
    let whole = chunks.iter().map(|chunk| u128::from_le_bytes(*chunk));
    let short = || rest.iter().rev().fold(0, |last, byte| last << 8 | u128::from(*byte));
    let last = bytes.last_chunk().map_or_else(short, |last| u128::from_le_bytes(*last));
    whole.chain([last]).fold(bytes.len() as u64, hash)
}
