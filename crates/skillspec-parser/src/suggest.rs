//! Finds the name to offer in a "did you mean" hint.

/// The candidate that `word` is most likely a misspelling of, if any is close. Differences in
/// letter case, and between `-` and `_`, are ignored.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace('_', "-");
    let word = fold(word);
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| {
            word.len() <= 256 && candidate.len().abs_diff(word.len()) <= 4 * allowed
        })
        .map(|candidate| (strsim::osa_distance(&word, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

#[test]
fn only_close_words_are_suggested() {
    assert_eq!(nearest("depoly", ["destroy", "deploy"]), Some("deploy"));
    assert_eq!(nearest("Allowed_Tools", ["allowed-tools"]), Some("allowed-tools"));
    assert_eq!(nearest("verify", ["deploy"]), None);
}
