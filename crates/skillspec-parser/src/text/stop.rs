//! English function words and chat fillers. `go`, `make`, `r` and `c` are not listed, because they
//! also name tools.

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "about", "above", "after", "again", "against", "all", "almost", "along", "already",
    "also", "although", "always", "am", "among", "an", "and", "another", "any", "anybody",
    "anyone", "anything", "anyway", "are", "aren", "around", "as", "at", "be", "became",
    "because", "become", "been", "before", "being", "below", "between", "both", "but", "by",
    "can", "cannot", "could", "couldn", "d", "did", "didn", "do", "does", "doesn", "doing",
    "don", "done", "down", "during", "each", "either", "else", "enough", "etc", "even", "ever",
    "every", "everyone", "everything", "few", "for", "from", "further", "had", "hadn", "has",
    "hasn", "have", "haven", "having", "he", "hello", "her", "here", "hers", "herself", "hey",
    "hi", "him", "himself", "his", "how", "however", "i", "if", "in", "instead", "into", "is",
    "isn", "it", "its", "itself", "just", "let", "ll", "m", "may", "maybe", "me", "might",
    "mine", "more", "most", "much", "must", "my", "myself", "neither", "never", "no", "nor",
    "not", "nothing", "now", "of", "off", "often", "oh", "ok", "okay", "on", "once", "only",
    "onto", "or", "other", "others", "otherwise", "our", "ours", "ourselves", "out", "over",
    "own", "per", "perhaps", "please", "quite", "rather", "re", "really", "s", "same", "shall",
    "she", "should", "shouldn", "since", "so", "some", "someone", "something", "sometimes",
    "still", "such", "t", "than", "thank", "thanks", "that", "the", "their", "theirs", "them",
    "themselves", "then", "there", "therefore", "these", "they", "this", "those", "though",
    "through", "thus", "to", "together", "too", "toward", "towards", "under", "unless", "until",
    "up", "upon", "us", "ve", "very", "via", "was", "wasn", "we", "well", "were", "weren",
    "what", "whatever", "when", "whenever", "where", "whereas", "wherever", "whether", "which",
    "while", "who", "whoever", "whom", "whose", "why", "will", "with", "within", "without",
    "won", "would", "wouldn", "yeah", "yep", "yes", "yet", "you", "your", "yours", "yourself",
    "yourselves",
];

/// Whether `word`, in lower case, says nothing about a topic.
pub fn is_stop_word(word: &str) -> bool {
    WORDS.binary_search(&word).is_ok()
}

#[test]
fn the_list_is_sorted() {
    assert!(WORDS.is_sorted());
}
