//! Splits plain text into sentences. For Markdown, see [`crate::obligations::sentences`].

/// The sentences of `text`, which add up to all of it, white space included. A closing quote
/// or bracket stays with its sentence.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end_after = |(at, mark): (usize, &str)| {
            let after = rest[at + mark.len()..].trim_start_matches(['"', '\'', '”', ')']);
            let abbreviated = ["e.g", "i.e", " vs"].iter().any(|short| rest[..at].ends_with(short));
            let is_end = !mark.is_ascii() || after.starts_with(char::is_whitespace) && !abbreviated;
            is_end.then_some(rest.len() - after.len())
        };
        let mut marks = rest.match_indices(['.', '!', '?', '。']);
        let end = marks.find_map(end_after).unwrap_or(rest.len());
        let (sentence, after) = rest.split_at(end);
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

#[test]
fn abbreviations_and_file_names_do_not_end_a_sentence() {
    let found: Vec<_> = sentences("Edit a.md, e.g. its title. Say 'go?' 完成。Next").collect();
    assert_eq!(found, ["Edit a.md, e.g. its title.", " Say 'go?'", " 完成。", "Next"]);
}
