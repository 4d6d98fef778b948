//! Decodes words from source text: quotes, escapes and expansions.
//!
//! The grammar's own leaves are not used for this. It splits a word at a line
//! continuation, joins some lines, and misses substitutions in heredocs and
//! in `${…}` patterns.

use std::ops::Range;

use super::word::{Origin, Word};

/// The source of a command substitution or process substitution.
#[derive(Debug, Clone)]
pub(super) struct Substitution {
    /// From the opening `$(`, `<(` or backquote to just past the closing one.
    pub(super) span: Range<usize>,
    pub(super) body: Range<usize>,
    pub(super) backquoted: bool,
}

/// The words of one command.
#[derive(Debug, Default)]
pub(super) struct Words {
    pub(super) words: Vec<Word>,
    pub(super) substitutions: Vec<Substitution>,
}

pub(super) struct Lexer<'a> {
    source: &'a str,
    /// Where the substitution that opens at an offset ends, if the grammar found it.
    end_of: &'a dyn Fn(usize) -> Option<usize>,
    at: usize,
    end: usize,
    word: Option<Word>,
    line: Words,
    lines: Vec<Words>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a str, end_of: &'a dyn Fn(usize) -> Option<usize>) -> Self {
        Self {
            source,
            end_of,
            at: 0,
            end: 0,
            word: None,
            line: Words::default(),
            lines: Vec::new(),
        }
    }

    /// The commands read, one for each unquoted line break; never empty.
    pub(super) fn finish(mut self) -> Vec<Words> {
        if self.lines.is_empty() || !self.line.words.is_empty() {
            self.lines.push(self.line);
        }
        self.lines
    }

    /// Reads unquoted text as words.
    pub(super) fn words(&mut self, range: Range<usize>) {
        (self.at, self.end) = (range.start, range.end);
        while let Some(c) = self.peek() {
            match c {
                ' ' | '\t' | '\r' | '\n' => self.blank(c),
                '#' if self.word.is_none() => {
                    self.at += self.rest().find('\n').unwrap_or(self.rest().len())
                }
                '\\' => self.escape(|_| true),
                '\'' => self.single_quoted(),
                '"' => self.double_quoted(),
                '$' if self.rest().starts_with("$'") => self.ansi_quoted(),
                '$' if self.rest().starts_with("$\"") => self.at += 1,
                '<' | '>' if self.rest()[1..].starts_with('(') => self.expansion(false),
                '$' | '`' => self.expansion(true),
                _ => self.take(Origin::Bare),
            }
        }
        self.end_word();
    }

    /// Reads the body of a heredoc as one word.
    pub(super) fn heredoc(&mut self, range: Range<usize>, expands: bool) {
        (self.at, self.end) = (range.start, range.end);
        self.current();
        while let Some(c) = self.peek() {
            match c {
                '\\' if expands => self.escape(|c| matches!(c, '$' | '`' | '\\')),
                '$' | '`' if expands => self.expansion(false),
                _ => self.take(Origin::Quoted),
            }
        }
        self.end_word();
    }

    fn rest(&self) -> &'a str {
        self.source.get(self.at..self.end).unwrap_or_default()
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn current(&mut self) -> &mut Word {
        self.word.get_or_insert_with(|| {
            let mut word = Word::default();
            word.span = self.at..self.at;
            word
        })
    }

    fn take(&mut self, mark: Origin) {
        let text = &self.rest()[..self.peek().map_or(0, char::len_utf8)];
        self.current().push(text, mark);
        self.at += text.len();
    }

    fn end_word(&mut self) {
        if let Some(mut word) = self.word.take() {
            word.span.end = self.at.min(self.end);
            self.line.words.push(word);
        }
    }

    fn blank(&mut self, c: char) {
        self.end_word();
        self.at += 1;
        if c == '\n' && !self.line.words.is_empty() {
            self.lines.push(std::mem::take(&mut self.line));
        }
    }

    fn escape(&mut self, escapes: fn(char) -> bool) {
        match self.rest()[1..].chars().next() {
            Some('\n') => self.at += 2,
            Some('\r') if self.rest()[2..].starts_with('\n') => self.at += 3,
            Some(c) if escapes(c) => {
                self.current();
                self.at += 1;
                self.take(Origin::Quoted);
            }
            _ => self.take(Origin::Quoted),
        }
    }

    fn single_quoted(&mut self) {
        let inner = &self.rest()[1..];
        let text = &inner[..inner.find('\'').unwrap_or(inner.len())];
        self.current().push(text, Origin::Quoted);
        self.at += text.len() + 2;
    }

    fn double_quoted(&mut self) {
        self.current();
        self.at += 1;
        while let Some(c) = self.peek().filter(|c| *c != '"') {
            match c {
                '\\' => self.escape(|c| matches!(c, '$' | '`' | '\\' | '"')),
                '$' | '`' => self.expansion(false),
                _ => self.take(Origin::Quoted),
            }
        }
        self.at += 1;
    }

    fn ansi_quoted(&mut self) {
        self.current();
        self.at += 2;
        while let Some(c) = self.peek().filter(|c| *c != '\'') {
            match ansi_escape(self.rest()).filter(|_| c == '\\') {
                Some((decoded, length)) => {
                    self.current().push(decoded.encode_utf8(&mut [0; 4]), Origin::Quoted);
                    self.at += length;
                }
                None => self.take(Origin::Quoted),
            }
        }
        self.at += 1;
    }

    fn expansion(&mut self, unquoted: bool) {
        let rest = self.rest();
        let length = if let Some(found) = self.substitution(self.at) {
            let length = found.span.len();
            self.line.substitutions.push(found);
            length
        } else if rest.starts_with("${") || rest.starts_with("$((") {
            let length = 1 + balanced(&rest[1..]);
            self.substitutions_within(self.at + 2..self.at + length);
            length
        } else {
            match rest.as_bytes().get(1) {
                Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 2,
                _ => {
                    1 + rest
                        .bytes()
                        .skip(1)
                        .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_')
                        .count()
                }
            }
        };
        if length == 1 {
            return self.take(Origin::Quoted);
        }
        let text = &rest[..length];
        let splits = unquoted || text == "$@" || (text.starts_with("${") && text.contains('@'));
        self.current().push(text, Origin::Computed(splits));
        self.at += length;
    }

    /// The substitution that opens at `start`, if one does.
    fn substitution(&self, start: usize) -> Option<Substitution> {
        let rest = self.source.get(start..self.end)?;
        let (opening, length) = match rest.as_bytes() {
            [b'`', ..] => (1, closing(rest, b'`', true)),
            [b'$' | b'<' | b'>', b'(', more @ ..] => match (self.end_of)(start)
                .filter(|end| *end <= self.end)
            {
                Some(end) => (2, end - start),
                None if more.starts_with(b"(") && rest[..=balanced(&rest[1..])].ends_with("))") => {
                    return None;
                }
                None => (2, 1 + balanced(&rest[1..])),
            },
            _ => return None,
        };
        let closed = length > opening && rest[..length].ends_with(['`', ')']);
        let body = start + opening..start + length - usize::from(closed);
        Some(Substitution { span: start..start + length, body, backquoted: opening == 1 })
    }

    fn substitutions_within(&mut self, range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            let byte = self.source.as_bytes()[at];
            match matches!(byte, b'$' | b'`').then(|| self.substitution(at)).flatten() {
                Some(found) => {
                    at = found.span.end;
                    self.line.substitutions.push(found);
                }
                None => at += 1 + usize::from(byte == b'\\'),
            }
        }
    }
}

/// The length of `text` up to and including the first `quote` after its first byte. With
/// `escapes`, one after a backslash does not count.
pub(super) fn closing(text: &str, quote: u8, escapes: bool) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return at + 1;
        } else if byte == b'\\' && escapes {
            bytes.next();
        }
    }
    text.len()
}

/// The length of the bracketed group that `text` starts with, or of all of it if unclosed.
fn balanced(text: &str) -> usize {
    let (open, close) = if text.starts_with('{') { (b'{', b'}') } else { (b'(', b')') };
    let (mut depth, mut at) = (0usize, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        at += match byte {
            b'\\' => 2,
            b'\'' | b'"' => closing(&text[at..], byte, byte == b'"'),
            _ => 1,
        };
        depth = depth + usize::from(byte == open) - usize::from(byte == close);
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

/// Decodes the escape that `text` starts with inside `$'…'`, and gives its length.
fn ansi_escape(text: &str) -> Option<(char, usize)> {
    let (skip, radix, most) = match text.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b't' => return Some(('\t', 2)),
        b'r' => return Some(('\r', 2)),
        byte @ (b'\\' | b'\'' | b'"') => return Some((char::from(*byte), 2)),
        b'x' => (2, 16, 2),
        b'u' => (2, 16, 4),
        b'U' => (2, 16, 8),
        b'0'..=b'7' => (1, 8, 3),
        _ => return None,
    };
    let digits = text[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok()?;
    Some((char::from_u32(code)?, skip + digits))
}
