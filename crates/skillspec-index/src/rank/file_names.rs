//! Finds the file names, paths and identifiers in a line. Their words say what a thing is called,
//! which need not be what the user wants done.

use std::ops::Range;

use skillspec_parser::text::is_stop_word;

/// The bytes of `line` that spell such names, in order. An extension is left out, because the type
/// of a file does say what the task is about.
pub(super) fn find(line: &str) -> Vec<Range<usize>> {
    let belongs = |c: char| c.is_ascii_alphanumeric() || "-_./\\~".contains(c);
    let mut found = Vec::new();
    let mut start = 0;
    for piece in line.split_inclusive(|c| !belongs(c)) {
        let token = piece.trim_end_matches(|c| !belongs(c) || c == '.');
        found.extend(name_length(token).map(|length| start..start + length));
        start += piece.len();
    }
    found
}

fn name_length(token: &str) -> Option<usize> {
    let is_extension = |(_, end): &(&str, &str)| {
        end.starts_with(|c: char| c.is_ascii_lowercase())
            && end.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    if let Some((stem, _)) = token.rsplit_once('.').filter(is_extension) {
        return Some(stem.len());
    }
    // One slash between plain words offers a choice, as in "CI/CD".
    let slashes = token.matches(['/', '\\']).count();
    let is_path =
        slashes > 1 || slashes == 1 && (token.contains(['-', '.']) || token.ends_with('/'));
    // English joins two words, or more around a function word: "end-to-end".
    let is_kebab_case = token.matches('-').count() > 1 && !token.split('-').any(is_stop_word);
    (is_path || is_kebab_case || token.contains('_')).then_some(token.len())
}

#[test]
fn names_are_found_without_their_extensions() {
    let line = "Move “tax-form.pdf” from src/a/b to fix/night-shift, MAX_SIZE and CI/CD. See v1.2.";
    let names: Vec<&str> = find(line).into_iter().map(|name| &line[name]).collect();
    assert_eq!(names, ["tax-form", "src/a/b", "fix/night-shift", "MAX_SIZE"]);
    assert_eq!(find("end-to-end well-known old-login-page"), vec![22..36; 1]);
}
