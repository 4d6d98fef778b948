//! Merges the forms of a word that the stemmer would keep apart.

/// A British ending, the American one, and the fewest letters that come before it.
const ENDINGS: [(&str, &str, usize); 14] = [
    ("ise", "ize", 5),
    ("ises", "izes", 5),
    ("ised", "ized", 5),
    ("iser", "izer", 5),
    ("ising", "izing", 5),
    ("isation", "ization", 5),
    ("isations", "izations", 5),
    ("yse", "yze", 4),
    ("ysed", "yzed", 4),
    ("ysing", "yzing", 4),
    ("our", "or", 3),
    ("ours", "ors", 3),
    ("oured", "ored", 3),
    ("oural", "oral", 3),
];

/// Replaces a British ending with the American one.
pub(super) fn american(mut word: String) -> String {
    for (british, american, stem) in ENDINGS {
        if word.ends_with(british) && word.len() >= stem + british.len() {
            word.replace_range(word.len() - british.len().., american);
            break;
        }
    }
    word
}

/// Takes the plural off an acronym: `PRs`, `pdfs`. `folded` is `written` in lower case.
pub(super) fn singular(written: &str, mut folded: String) -> String {
    let is_capitals = |stem: &str| stem.len() > 1 && stem.bytes().all(|b| b.is_ascii_uppercase());
    let is_consonants = |stem: &str| {
        let is_consonant = |b: u8| b.is_ascii_lowercase() && !b"aeiouy".contains(&b);
        stem.len() > 2 && !stem.ends_with('s') && stem.bytes().all(is_consonant)
    };
    if written.strip_suffix('s').is_some_and(is_capitals)
        || folded.strip_suffix('s').is_some_and(is_consonants)
    {
        folded.pop();
    }
    folded
}
