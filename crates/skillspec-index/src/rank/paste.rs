//! Which lines of a prompt the user wrote, and which were pasted: code, logs and errors.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use skillspec_parser::text::is_unspaced;

/// Of a longer prompt, this much of the start and of the end is read.
const EDGE_BYTES: usize = 12_000;
/// This many pasted lines make a log.
const LOG_LINES: usize = 8;
const LOG_LEVELS: [&str; 8] =
    ["INFO", "WARN", "WARNING", "ERROR", "ERR", "DEBUG", "FATAL", "Traceback"];
/// Before a colon, these open an error message.
const FAULTS: [&str; 6] = ["Error", "Exception", "error", "fatal", "warning", "panic"];

pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) pasted: bool,
}

/// `text` without the colour codes that come along from a terminal.
pub(super) fn without_colour_codes(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once("\u{1b}[") else { return text.into() };
    let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
    let pieces = rest.split("\u{1b}[").map(|piece| piece.trim_start_matches(is_parameter));
    let pieces = pieces.map(|piece| piece.strip_prefix(['m', 'K']).unwrap_or(piece));
    std::iter::once(start).chain(pieces).collect()
}

/// The lines that are not blank.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let several = text.trim().contains('\n');
    let is_fence = |line: &&str| line.trim_start().starts_with("```");
    let mut lines = Vec::new();
    for (n, edge) in edges(text).into_iter().enumerate() {
        // The end of a cut prompt starts inside a fence if it closes one that it did not open.
        let mut fenced = n == 1 && edge.lines().filter(is_fence).count() % 2 == 1;
        for text in edge.lines().filter(|line| !line.trim().is_empty()) {
            let one_line_fence = text.matches("```").count() > 1;
            fenced ^= is_fence(&text) && !one_line_fence;
            let is_output = is_message(text) || several && !reads_as_prose(text);
            lines.push(Line { text, pasted: fenced || is_fence(&text) || is_output });
        }
    }
    mark_log(&mut lines);
    lines
}

/// Marks the lines of a log that read as prose: those that recur, numbers apart, and those in
/// the midst of pasted ones.
fn mark_log(lines: &mut [Line<'_>]) {
    if lines.len() < LOG_LINES {
        return;
    }
    let shape = |line: &Line<'_>| line.text.replace(|c: char| c.is_ascii_digit(), "");
    let shapes: Vec<String> = lines.iter().map(shape).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    shapes.iter().for_each(|shape| *counts.entry(shape).or_default() += 1);
    let is_pasted = |(line, shape): (&Line<'_>, &String)| line.pasted || counts[&**shape] > 1;
    let pasted: Vec<bool> = lines.iter().zip(&shapes).map(is_pasted).collect();
    if pasted.iter().filter(|pasted| **pasted).count() < LOG_LINES {
        return;
    }
    for (n, line) in lines.iter_mut().enumerate() {
        let before = pasted[n.saturating_sub(2)..n].contains(&true);
        line.pasted = pasted[n] || before && pasted[n + 1..].iter().take(2).any(|pasted| *pasted);
    }
}

fn edges(text: &str) -> [&str; 2] {
    let Some(tail) = text.len().checked_sub(EDGE_BYTES).filter(|tail| *tail > EDGE_BYTES) else {
        return [text, ""];
    };
    let start = &text[..text.floor_char_boundary(EDGE_BYTES)];
    let end = &text[text.ceil_char_boundary(tail)..];
    // Half a line of a log could pass for prose.
    [
        start.rsplit_once('\n').map_or(start, |cut| cut.0),
        end.split_once('\n').map_or(end, |cut| cut.1),
    ]
}

/// Whether the line opens as a program's message does: `[WARN] …`, `main.c:9: error: …`.
fn is_message(line: &str) -> bool {
    let is_mark = |token: &str| {
        let label = token.strip_suffix(':').and_then(|label| label.split('[').next());
        LOG_LEVELS.contains(&token.trim_matches(|c: char| !c.is_alphanumeric()))
            || label.is_some_and(|label| FAULTS.iter().any(|fault| label.ends_with(fault)))
    };
    let mut tokens = line.split_whitespace();
    let (first, second) = (tokens.next().unwrap_or_default(), tokens.next().unwrap_or_default());
    is_mark(first) || is_mark(second) && (!is_word(first) || LOG_LEVELS.contains(&second))
}

fn is_word(token: &str) -> bool {
    let word = token.trim_matches(|c| ".,:!?\"'“”*-`$".contains(c));
    word.contains(is_unspaced) || word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
}

/// Whether the line is mostly plain words, and opens with no timestamp. An indented line that
/// is no item of a list has to be plain words throughout.
fn reads_as_prose(line: &str) -> bool {
    let tokens = line.split_whitespace();
    let is_item = line.trim_start().starts_with(|c: char| "-*•".contains(c) || c.is_ascii_digit());
    if (line.starts_with("  ") || line.starts_with('\t')) && !is_item {
        return tokens.clone().all(is_word);
    }
    let opening = tokens.clone().take(3).flat_map(str::chars).filter(char::is_ascii_digit).count();
    opening < 6 && tokens.clone().filter(|token| is_word(token)).count() * 5 >= tokens.count() * 3
}

#[test]
fn messages_and_code_are_pasted_and_requests_are_not() {
    let pasted = |text: &str| lines(text).iter().map(|line| line.pasted).collect::<Vec<_>>();
    for message in ["KeyError: the key is missing", "a.c:9: error: bad", "[WARN] disk is full"] {
        assert_eq!(pasted(message), [true], "{message}");
    }
    assert_eq!(pasted("this error: what does it mean?"), [false]);
    assert_eq!(pasted("fix it\n```\nplain words\n```\n$pdf"), [false, true, true, true, false]);
    assert_eq!(
        pasted("look\n   Compiling the crate v1.2\n  - keep v1.2 as it is"),
        [false, true, false]
    );
    let log = "the job was started\n".repeat(LOG_LINES) + "why so often?";
    assert_eq!(pasted(&log).iter().position(|pasted| !pasted), Some(LOG_LINES));
    assert_eq!(pasted("```ls```\nwhat does it do"), [true, false]);
}
