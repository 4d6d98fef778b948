//! Fits text on one line, or within a number of characters.

/// Replaces each run of white space with one space, and trims both ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts `text` to at most `max_chars` characters. A text that is cut ends with `ellipsis`, which
/// counts towards the limit.
pub fn truncate(text: &str, max_chars: usize, ellipsis: &str) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    let kept = max_chars.saturating_sub(ellipsis.chars().count());
    text.chars().take(kept).chain(ellipsis.chars()).take(max_chars).collect()
}

/// Like [`truncate`] with `…`, but cuts after a whole word unless that would lose more than half
/// of the text that fits.
pub fn truncate_words(text: &str, max_chars: usize) -> String {
    let cut = truncate(text, max_chars, "…");
    let Some(kept) = cut.strip_suffix('…').filter(|_| cut != text) else { return cut };
    let last_space = text[..text.ceil_char_boundary(kept.len() + 1)].rfind(' ');
    let end = last_space.filter(|at| *at > kept.len() / 2).unwrap_or(kept.len());
    format!("{}…", text[..end].trim_end_matches([',', ';', ':', '.', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ellipsis_counts_towards_the_limit() {
        assert_eq!(truncate("abcdef", 6, "..."), "abcdef");
        assert_eq!(truncate("abcdef", 5, "..."), "ab...");
        assert_eq!(truncate("abcdef", 2, "..."), "..");
        assert_eq!(truncate("数据库迁移", 3, ""), "数据库");
    }

    #[test]
    fn text_is_cut_between_words_if_it_has_any() {
        assert_eq!(truncate_words("Fill forms, merge files", 23), "Fill forms, merge files");
        assert_eq!(truncate_words("Fill forms, merge files", 14), "Fill forms…");
        assert_eq!(truncate_words("数据库迁移工具", 4), "数据库…");
        assert_eq!([truncate_words("any", 0), truncate_words("a b…", 4)], ["", "a b…"]);
    }
}
