//! A change to a file, shown before it is made.

use similar::TextDiff;
use skillspec_parser::Source;

/// A unified diff, escaped for the terminal. `None` stands for no file.
pub(crate) fn unified(path: &str, before: &Option<Vec<u8>>, after: &Option<Vec<u8>>) -> String {
    let [before, after] =
        [before, after].map(|bytes| Source::decode(bytes.clone().unwrap_or_default()).into_text());
    let diff = TextDiff::from_lines(&before, &after);
    crate::escape::terminal(&diff.unified_diff().header(path, path).to_string()).into_owned()
}
