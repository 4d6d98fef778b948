//! Text as one YAML scalar, for the files that are written by hand to keep their comments.

use std::borrow::Cow;
use std::fmt::Write as _;

use skillspec_parser::text::join;

/// Words that YAML 1.1 or 1.2 reads as something other than text.
const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// `text` as a one-line value after `key: ` or `- `, quoted only when it has to be.
pub fn yaml_scalar(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { quoted(text).into() }
}

/// `text` as a value between `[ ]` or `{ }`.
pub(super) fn flow_scalar(text: &str) -> Cow<'_, str> {
    let breaks_flow = text.contains([',', '[', ']', '{', '}', '?', ':']);
    if breaks_flow { quoted(text).into() } else { yaml_scalar(text) }
}

/// `[a, b]`.
pub(super) fn flow_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", join(items.into_iter().map(|i| flow_scalar(i.as_ref()).into_owned()), ", "))
}

fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !text.ends_with(|c: char| c.is_whitespace() || c == ':')
        && ![": ", " #", "---"].iter().any(|mark| text.contains(mark))
        && !text.contains(needs_escape)
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && !text.contains(needs_escape) && !text.contains("---") {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            // Some readers end the frontmatter at three hyphens, wherever they stand.
            '-' if out.ends_with("--") => out.push_str("\\x2d"),
            _ if needs_escape(c) => drop(write!(out, "\\u{:04x}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out + "\""
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(xtask::seeded!(2000))]

        #[test]
        fn any_text_reads_back(text in "(no|[a-c]|[ -~]|---|: | #|[\n\t\u{85}\u{a0}\u{2028}é公]){0,6}") {
            let yaml = format!("a: {}  # note\nb: {}\n", yaml_scalar(&text), flow_list([&text]));
            let expected = serde_json::json!({ "a": text, "b": [text] });
            prop_assert_eq!(&serde_yaml::from_str::<serde_json::Value>(&yaml).unwrap(), &expected);
            prop_assert_eq!(skillspec_parser::yaml::parse(&yaml).unwrap().to_json(), expected);
            prop_assert!(!yaml.contains("---"));
        }
    }
}
