//! Finds the words in a prompt that may be a skill's name. The caller looks them up in the
//! catalogue.

use skillspec_parser::text::is_unspaced;

const MAX_MENTIONS: usize = 24;
const MAX_NAME_WORDS: usize = 5;
const VERBS: [&str; 6] = ["use", "using", "load", "invoke", "activate", "apply"];
const AFTER_A_NAME: [&str; 5] = ["to", "for", "on", "and", "please"];
const NEGATIONS: [&str; 7] = ["not", "don't", "don’t", "dont", "never", "without", "instead"];

/// A name of one plain word counts only where the prompt marks it as a name: `$pdf`, `/pdf`,
/// "the pdf skill", "use pdf to…", or nothing else in the prompt.
pub(super) fn find(prose: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for line in prose {
        let tokens =
            line.split(|c: char| c.is_whitespace() || is_unspaced(c) || "，。、".contains(c));
        let bare =
            |token: &str| token.trim_matches(|c| "`\"'“”‘’*()[],.;:!?".contains(c)).to_lowercase();
        let words: Vec<String> = tokens.map(bare).filter(|word| !word.is_empty()).collect();
        if prose.len() == 1 && line.split_whitespace().count() <= MAX_NAME_WORDS {
            found.push(line.split_whitespace().map(bare).collect::<Vec<_>>().join("-"));
        }
        (0..words.len()).for_each(|at| found.extend(mentions_at(&words, at)));
    }
    found.dedup();
    found.truncate(MAX_MENTIONS);
    found
}

/// The names that could end with the word at `at`.
fn mentions_at(words: &[String], at: usize) -> Vec<String> {
    let near = |offset: isize| words.get(at.checked_add_signed(offset)?).map(String::as_str);
    let word = &words[at];
    if (-3..0).filter_map(near).any(|word| NEGATIONS.contains(&word)) {
        return Vec::new();
    }
    if let Some(name) = word.strip_prefix(['$', '/']) {
        return vec![name.to_owned()];
    }
    if near(1) == Some("skill") {
        let starts = at.saturating_sub(MAX_NAME_WORDS - 1)..=at;
        return starts.map(|start| words[start..=at].join("-")).collect();
    }
    let used = near(-1).is_some_and(|verb| VERBS.contains(&verb))
        && near(1).is_none_or(|next| AFTER_A_NAME.contains(&next));
    let compound = word.contains(['-', ':']) && !word.starts_with('-');
    (used || compound || near(-1) == Some("skill")).then(|| word.clone()).into_iter().collect()
}

#[test]
fn only_marked_words_are_names() {
    let names = |text: &str, name: &str| find(&[text]).iter().any(|found| found == name);
    for text in ["pdf", "$pdf it", "/pdf x", "try the `pdf` skill", "Use PDF to read it"] {
        assert!(names(text, "pdf"), "{text}");
    }
    for text in ["merge the pdf files", "see src/pdf", "use pdf output", "don't use the pdf skill"]
    {
        assert!(!names(text, "pdf"), "{text}");
    }
    for text in
        ["Code review", "run code-review.", "use the code review skill", "请用code-review看看"]
    {
        assert!(names(text, "code-review"), "{text}");
    }
}
