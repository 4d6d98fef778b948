//! Escapes a contract's text so that Markdown does not read it as markup.

use skillspec_parser::text::{join, one_line};

/// One line of prose. Its code spans stay code; nothing else in it is markup.
pub(super) fn inline(text: &str) -> String {
    let text = one_line(&text.replace(char::is_control, " "));
    let mut out = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let length = code_span_length(rest).unwrap_or_else(|| {
            out.extend(is_markup(first, &out, &rest[first.len_utf8()..]).then_some('\\'));
            first.len_utf8()
        });
        out.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    out
}

/// [`inline`], ending as a sentence does.
pub(super) fn sentence(text: &str) -> String {
    let text = inline(text);
    if text.is_empty() || text.ends_with(['.', '!', '?', ':', '…', '。']) {
        text
    } else {
        text + "."
    }
}

fn is_markup(c: char, before: &str, after: &str) -> bool {
    let in_word =
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    match c {
        '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
        '_' => !in_word,
        '&' => after.starts_with(|c: char| c.is_alphanumeric() || c == '#'),
        '!' => after.starts_with('`'),
        '#' => before.is_empty() || after.is_empty(),
        '>' | '-' | '+' | '=' | '|' => before.is_empty(),
        '.' | ')' => after.starts_with(' ') && before.bytes().all(|b| b.is_ascii_digit()),
        _ => false,
    }
}

fn code_span_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('`')?;
    let end = inside.find('`').filter(|&end| end > 0 && !inside[end + 1..].starts_with('`'))?;
    Some(end + 2)
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub(super) fn code(text: &str) -> String {
    let text = text.trim().replace(char::is_control, " ");
    let (fence, pad) =
        (fence(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}\n{}\n{fence}", text.trim_end().replace('\r', ""))
}

/// Each item as code, with commas between.
pub(super) fn codes<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    join(items.into_iter().map(|item| code(item.as_ref())), ", ")
}

/// A link to a file, with an optional `#anchor`.
pub(super) fn link(label: &str, target: &str) -> String {
    let encoded = |c: char| match c {
        ' ' | '(' | ')' | '<' | '>' | '%' | '\\' | '\0'..='\x1f' => format!("%{:02X}", c as u8),
        _ => c.to_string(),
    };
    format!("[{}]({})", inline(label), target.chars().map(encoded).collect::<String>())
}

/// Each line after `prefix`.
pub(super) fn prefixed(prefix: &str, text: &str) -> String {
    let line = |line: &str| {
        if line.is_empty() { prefix.trim_end().into() } else { [prefix, line].concat() }
    };
    text.lines().map(line).collect::<Vec<String>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use skillspec_parser::{Outline, Span};

    use super::*;

    #[test]
    fn code_stays_code_and_markup_does_not_act() {
        assert_eq!(
            inline("# Run `a <b>`\n<img> *x* a_b !`ls`"),
            r"\# Run `a <b>` \<img> \*x\* a_b \!`ls`"
        );
        assert_eq!(code("a`b"), "`` a`b ``");
    }

    proptest! {
        #![proptest_config(xtask::seeded!(1000))]

        #[test]
        fn any_text_is_one_paragraph(text in "(<!--|-->|\\]\\(|```|[a1.#>`*_\\[\\]!<~= \n\\\\-]){1,10}") {
            let markdown = format!("{}\n", sentence(&text));
            let outline = Outline::parse(&markdown, Span::new(0, markdown.len()));
            prop_assert!(outline.headings.is_empty() && outline.links.is_empty(), "{markdown}");
            prop_assert!(outline.code_blocks.is_empty() && outline.comments.is_empty(), "{markdown}");
            prop_assert!(outline.blocks.iter().all(|block| block.depth == 0 && !block.quoted));
        }
    }
}
