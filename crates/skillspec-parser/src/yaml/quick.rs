//! A short cut for the YAML that most files keep to, several times quicker than the full parser.
//!
//! It gives the same tree as that parser, or nothing. It reports no errors: anchors, tags, tabs,
//! rare forms of scalar and every mistake make it give up, and the full parser starts afresh.

use super::{MAX_DEPTH, Node, Style, Value};
use crate::Span;

/// YAML limits a key that has no `?` before it to 1,024 characters.
const MAX_KEY: usize = 1000;

/// Parses a document that starts `offset` bytes into its file.
pub(super) fn parse(text: &str, offset: usize) -> Option<Node> {
    let is_odd = |byte: u8| (byte < b' ' && byte != b'\n') || byte == 0x7f;
    let is_special = |c| {
        matches!(
            c,
            '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    // A fold has no early exit, so it is vectorised.
    if text.bytes().fold(false, |odd, byte| odd | is_odd(byte))
        || (!text.is_ascii() && text.contains(is_special))
    {
        return None;
    }
    let at = if text.starts_with("---\n") { 4 } else { 0 };
    let mut reader = Reader { text, offset, at, ..Reader::default() };
    reader.next_line();
    let root = reader.block(reader.indent?)?;
    reader.indent.is_none().then_some(root)
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    offset: usize,
    at: usize,
    /// The indentation of the current line; none at the end of the text.
    indent: Option<usize>,
    depth: usize,
    /// The children of all open lists and maps, so that each gets one allocation of the right size.
    items: Vec<Node>,
    entries: Vec<(Node, Node)>,
}

impl Reader<'_> {
    /// The byte at `at`. The end of the text reads as the end of a line.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn rest(&self) -> &[u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Whether `mark` stands here, before a space or the end of the line.
    fn is_at(&self, mark: u8) -> bool {
        self.byte(self.at) == mark && matches!(self.byte(self.at + 1), b' ' | b'\n')
    }

    fn spaces(&mut self) -> usize {
        let count = self.rest().iter().take_while(|&&byte| byte == b' ').count();
        self.at += count;
        count
    }

    fn line_end(&self) -> usize {
        self.at + memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len())
    }

    /// From the start of a line, moves to the first text that is not a comment.
    fn next_line(&mut self) {
        self.indent = None;
        while self.at < self.text.len() {
            let indent = self.spaces();
            if !matches!(self.byte(self.at), b'\n' | b'#') {
                self.indent = Some(indent);
                return;
            }
            self.at = self.line_end() + 1;
        }
    }

    /// Moves on to the next line if only spaces and a comment are left on this one.
    fn finish_line(&mut self) -> bool {
        self.spaces();
        match self.byte(self.at) {
            b'\n' => self.at += 1,
            b'#' if self.byte(self.at - 1) == b' ' => self.at = self.line_end() + 1,
            _ => return false,
        }
        self.next_line();
        true
    }

    fn node(&self, start: usize, end: usize, value: Value) -> Node {
        Node { span: Span::new(start + self.offset, end + self.offset), value }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        self.depth += 1;
        let node = if self.depth < MAX_DEPTH { read(self) } else { None };
        self.depth -= 1;
        node
    }

    fn block(&mut self, indent: usize) -> Option<Node> {
        if self.is_at(b'-') {
            return self.nested(|reader| reader.list(indent));
        }
        let key = self.scalar(false)?;
        self.nested(|reader| reader.map(key, indent))
    }

    fn list(&mut self, indent: usize) -> Option<Node> {
        let (start, first) = (self.at, self.items.len());
        while self.indent == Some(indent) && self.is_at(b'-') {
            self.at += 1;
            let column = indent + 1 + self.spaces();
            let item = if self.is_at(b'-') {
                self.indent = Some(column);
                self.block(column)?
            } else if matches!(self.byte(self.at), b'[' | b'{' | b'|' | b'>') {
                self.value(indent)?
            } else {
                let scalar = self.scalar(false)?;
                if self.is_at(b':') {
                    self.nested(|reader| reader.map(scalar, column))?
                } else {
                    self.continued(scalar, indent)?
                }
            };
            self.items.push(item);
        }
        let end = self.items.last()?.span.end - self.offset;
        let items = self.items.split_off(first);
        (self.indent <= Some(indent)).then(|| self.node(start, end, Value::List(items)))
    }

    /// A map whose first key has been read.
    fn map(&mut self, mut key: Node, indent: usize) -> Option<Node> {
        let (start, first) = (key.span.start, self.entries.len());
        loop {
            let colon = self.colon_after(&key)?;
            let value = if !self.finish_line() {
                self.value(indent)?
            } else if self.indent > Some(indent) {
                self.block(self.indent?)?
            } else if self.indent == Some(indent) && self.is_at(b'-') {
                // The full parser starts a list that is not indented after its first dash.
                let dash = self.rest().len() - self.rest()[1..].trim_ascii_start().len();
                self.block(indent).map(|list| Node {
                    span: Span::new(list.span.start + dash, list.span.end),
                    ..list
                })?
            } else {
                self.node(colon, colon, Value::Scalar(String::new(), Style::Plain))
            };
            let span = Span::new(start, value.span.end);
            self.entries.push((key, value));
            if self.indent < Some(indent) {
                return Some(Node { span, value: Value::Map(self.entries.split_off(first)) });
            }
            key = self.scalar(false).filter(|_| self.indent == Some(indent))?;
        }
    }

    fn colon_after(&mut self, key: &Node) -> Option<usize> {
        let is_key = self.is_at(b':') && self.at + self.offset - key.span.start <= MAX_KEY;
        self.at += 1;
        is_key.then_some(self.at - 1)
    }

    /// A value that starts on the line of its key or dash, whose indentation is `parent`.
    fn value(&mut self, parent: usize) -> Option<Node> {
        match self.byte(self.at) {
            b'[' | b'{' => self.flow(parent).filter(|_| self.finish_line()),
            b'|' | b'>' => self.block_scalar(parent),
            _ => self.scalar(false).and_then(|scalar| self.continued(scalar, parent)),
        }
    }

    /// Ends the line of a scalar. A plain one takes in the indented lines right below it.
    fn continued(&mut self, mut scalar: Node, parent: usize) -> Option<Node> {
        loop {
            self.finish_line().then_some(())?;
            let Some(indent) = self.indent.filter(|&indent| indent > parent) else {
                return Some(scalar);
            };
            let is_adjacent = scalar.span.end + 1 + indent == self.at + self.offset;
            let more = self.plain(false).filter(|_| is_adjacent)?;
            let Value::Scalar(text, Style::Plain) = &mut scalar.value else { return None };
            text.extend([" ", &self.text[more.range()]]);
            scalar.span.end = more.end + self.offset;
        }
    }

    /// A plain or quoted scalar on one line.
    fn scalar(&mut self, in_flow: bool) -> Option<Node> {
        let start = self.at;
        if let quote @ (b'"' | b'\'') = self.byte(start) {
            let text = self.quoted(quote)?;
            return Some(self.node(start, self.at, Value::Scalar(text, Style::Quoted)));
        }
        let span = self.plain(in_flow)?;
        Some(self.node(
            start,
            span.end,
            Value::Scalar(self.text[span.range()].to_owned(), Style::Plain),
        ))
    }

    fn plain(&mut self, in_flow: bool) -> Option<Span> {
        let start = self.at;
        match self.rest() {
            [b'-', b'-', word, ..] | [b'-', word, ..] if word.is_ascii_alphanumeric() => {}
            [] | [b'.', b'.', b'.', ..] => return None,
            [first, ..] if INDICATOR[usize::from(*first)] => return None,
            _ => {}
        }
        loop {
            self.at += self.rest().iter().take_while(|&&byte| !MAY_END[usize::from(byte)]).count();
            match self.byte(self.at) {
                b'\n' => break,
                b':' if self.is_at(b':') => break,
                b'#' if self.byte(self.at - 1) == b' ' => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                _ => self.at += 1,
            }
        }
        let text = self.text[start..self.at].trim_ascii_end();
        // Parsers differ on a colon or a dash just before a bracket.
        (!in_flow || !text.ends_with([':', '-'])).then(|| Span::new(start, start + text.len()))
    }

    fn quoted(&mut self, quote: u8) -> Option<String> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut text = String::new();
        self.at += 1;
        loop {
            let end = self.at + memchr::memchr3(quote, escape, b'\n', self.rest())?;
            text += &self.text[self.at..end];
            text.push(match (self.byte(end), self.byte(end + 1)) {
                (b'\'', b'\'') => '\'',
                (b'\\', b'n') => '\n',
                (b'\\', escaped @ (b'"' | b'\\')) => char::from(escaped),
                (b'\\' | b'\n', _) => return None,
                _ => {
                    self.at = end + 1;
                    return Some(text);
                }
            });
            self.at = end + 2;
        }
    }

    /// A list in `[]` or a map in `{}`, or a scalar within one.
    fn flow(&mut self, parent: usize) -> Option<Node> {
        match self.byte(self.at) {
            b'[' => self.nested(|reader| reader.bracketed(b']', parent)),
            b'{' => self.nested(|reader| reader.bracketed(b'}', parent)),
            _ => self.scalar(true),
        }
    }

    fn bracketed(&mut self, close: u8, parent: usize) -> Option<Node> {
        let (start, items, entries) = (self.at, self.items.len(), self.entries.len());
        self.at += 1;
        while self.next_in_flow(parent)? != close {
            if close == b']' {
                let item = self.flow(parent)?;
                self.items.push(item);
            } else {
                let key = self.scalar(true)?;
                self.colon_after(&key)?;
                self.spaces();
                let value = self.flow(parent)?;
                self.entries.push((key, value));
            }
            match self.next_in_flow(parent)? {
                b',' => self.at += 1,
                next => (next == close).then_some(())?,
            }
        }
        self.at += 1;
        let value = match close {
            b']' => Value::List(self.items.split_off(items)),
            _ => Value::Map(self.entries.split_off(entries)),
        };
        Some(self.node(start, self.at, value))
    }

    /// The next byte between brackets, which may be on a line that is indented past `parent`.
    fn next_in_flow(&mut self, parent: usize) -> Option<u8> {
        self.spaces();
        if self.byte(self.at) == b'\n' {
            self.at += 1;
            (self.spaces() > parent).then_some(())?;
        }
        Some(self.byte(self.at))
    }

    /// Text after `|`, `|-`, `>` or `>-`.
    fn block_scalar(&mut self, parent: usize) -> Option<Node> {
        let (is_folded, is_stripped) = (self.byte(self.at) == b'>', self.byte(self.at + 1) == b'-');
        self.at += 1 + usize::from(is_stripped);
        self.rest().starts_with(b"\n").then_some(())?;
        self.at += 1;
        let mut line = self.at;
        let indent = Some(self.spaces()).filter(|&indent| indent > parent)?;
        let (start, mut text, mut breaks) = (self.at, String::new(), 0);
        while line < self.text.len() {
            self.at = line;
            let (spaces, end) = (self.spaces(), self.line_end());
            if end > line {
                (end > self.at && end < self.text.len()).then_some(())?;
                if spaces < indent {
                    break;
                }
                (!is_folded || spaces == indent).then_some(())?;
                match breaks {
                    1 if is_folded => text.push(' '),
                    2.. if is_folded => text += &"\n".repeat(breaks - 1),
                    _ => text += &"\n".repeat(breaks),
                }
                text += &self.text[line + indent..end];
                breaks = 0;
            }
            breaks += 1;
            line = end + 1;
        }
        text.extend((!is_stripped).then_some('\n'));
        let end = self.at.max(line);
        self.at = line;
        self.next_line();
        Some(self.node(start, end, Value::Scalar(text, Style::Block)))
    }
}

/// The bytes that cannot start a plain scalar.
const INDICATOR: [bool; 256] = set(b"-?:,[]{}#&*!|>'\"%@` \n");
/// The bytes that can end one.
const MAY_END: [bool; 256] = set(b"\n:#,[]{}");

const fn set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::yaml::parse_events;

    const ORDINARY: &str = r#"---
# A comment.
a: plain é text, http://x#y [z] # another
"b": 'it''s'
c:
  - --flag
  - k: "q\"\n"
    l:
    - - 1
      - -2
    m:
  - [x, { y: [], "z": 'w' },
     v, ]
  - >-
    folded
    text

    again
d: |
  literal
    more

e: one
  two
f: {}
"#;
    const PIECES: &[&str] = &[
        "", "", "\n", "\n  ", "\n    ", " ", "  ", ":", ": ", "-", "- ", "[", "]", "{", "}", ",",
        "'", "\"", "\\", "&a ", "*a", "#", " #", "|", ">", "|\n", "? ", "!", "---", "...", "é",
        "x", "\t",
    ];

    /// Whether the short cut takes `text`. If it does, it must agree with the full parser.
    fn takes(text: &str) -> bool {
        let Some(tree) = parse(text, 3) else { return false };
        let full = parse_events(text, 3).unwrap_or_else(|error| panic!("{error} in {text:?}"));
        assert_same(&tree, &full, text);
        true
    }

    /// Children come first, so that a failure shows the smallest node that differs.
    fn assert_same(quick: &Node, full: &Node, text: &str) {
        for (quick, full) in quick.items().iter().zip(full.items()) {
            assert_same(quick, full, text);
        }
        for (quick, full) in quick.entries().iter().zip(full.entries()) {
            assert_same(&quick.0, &full.0, text);
            assert_same(&quick.1, &full.1, text);
        }
        assert!(quick == full, "{quick:?}\n{full:?}\nin {text:.600?}");
    }

    #[test]
    fn ordinary_yaml_takes_the_short_cut() {
        assert!(takes(ORDINARY));
    }

    #[test]
    fn real_contracts_take_it_and_real_frontmatter_reads_the_same() {
        let Some(shared) = xtask::shared() else { return };
        let contracts = std::fs::read_dir(shared.join("v0/specs")).unwrap().flatten();
        let texts =
            contracts.map(|entry| std::fs::read_to_string(entry.path().join("skill.spec.yml")));
        assert_eq!(texts.flatten().filter(|text| takes(text)).count(), 11);

        let taken = xtask::corpus_skills(&shared).into_iter().filter(|folder| {
            let text = std::fs::read_to_string(folder.join("SKILL.md")).unwrap();
            text.find("\n---").is_some_and(|end| takes(&text[..=end]))
        });
        assert!(taken.count() > 800);
    }

    proptest! {
        #![proptest_config(xtask::seeded!(3000))]

        #[test]
        fn damaged_yaml_reads_the_same_or_is_passed_on(
            edits in vec((any::<Index>(), 0..6_usize, select(PIECES)), 1..4),
            kept in prop::option::weighted(0.3, any::<Index>()),
        ) {
            let mut text: Vec<char> = ORDINARY.chars().collect();
            for (at, removed, piece) in edits {
                let start = at.index(text.len());
                text.splice(start..text.len().min(start + removed), piece.chars());
            }
            text.truncate(kept.map_or(text.len(), |kept| kept.index(text.len())));
            takes(&String::from_iter(text));
        }

        #[test]
        fn so_does_any_run_of_pieces(
            pieces in vec(prop_oneof![select(PIECES), select(&["x", "k: ", "\n", "\n- ", "\n  x"][..])], 0..9),
        ) {
            takes(&format!("a: {}", pieces.concat()));
            takes(&format!("- {}\n", pieces.concat()));
            takes(&format!("a: [{}]\n", pieces.concat()));
        }
    }
}
