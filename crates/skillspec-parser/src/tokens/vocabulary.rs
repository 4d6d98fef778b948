//! The o200k vocabulary (from OpenAI's tiktoken, MIT) as a Bloom filter.
//!
//! A word sets six bits of one 64-bit block, so a look-up reads one place and nothing is loaded.

const BLOCKS: usize = 1 << 16;

static FILTER: &[u8] = include_bytes!("o200k.bloom");

#[inline]
pub(super) fn contains(word: &[u8]) -> bool {
    let (block, bits) = place(word);
    FILTER.as_chunks().0.get(block).is_some_and(|&block| u64::from_le_bytes(block) & bits == bits)
}

#[inline(always)]
pub(super) fn mix(state: u64, input: u64) -> u64 {
    let product = u128::from(state ^ input) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

#[inline]
fn place(word: &[u8]) -> (usize, u64) {
    let (chunks, rest) = word.as_chunks();
    let seed = (word.len() as u64).rotate_right(7);
    let state = chunks.iter().fold(seed, |state, &chunk| mix(state, u64::from_le_bytes(chunk)));
    let tail = match (rest.first_chunk(), rest.last_chunk(), rest) {
        (Some(&a), Some(&b), _) => {
            u64::from(u32::from_le_bytes(a)) << 32 | u64::from(u32::from_le_bytes(b))
        }
        (_, _, []) => 0,
        _ => {
            u64::from(u32::from_le_bytes([rest[0], rest[rest.len() / 2], rest[rest.len() - 1], 0]))
        }
    };
    let hash = mix(mix(state, 0), tail);
    let hash = mix(hash, 0x243f_6a88_85a3_08d3);
    let bits = (0..6).fold(0, |bits, n| bits | 1 << ((hash >> (16 + 6 * n)) & 63));
    (hash as usize % BLOCKS, bits)
}

#[test]
fn generated_filter_holds_the_vocabulary() {
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    let mut blocks = vec![0u64; BLOCKS];
    for word in (0..199_998).map(|rank| tokenizer.decode_bytes(&[rank]).unwrap()) {
        let (block, bits) = place(&word);
        blocks[block] |= bits;
    }
    let bytes: Vec<u8> = blocks.into_iter().flat_map(u64::to_le_bytes).collect();
    xtask::assert_generated_bytes("crates/skillspec-parser/src/tokens/o200k.bloom", &bytes);
}
