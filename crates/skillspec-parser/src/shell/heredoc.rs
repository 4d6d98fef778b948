//! Finds heredocs ahead of the grammar, which rejects much that may stand on their first line
//! (`2>&1 | tail`, `;`, a second heredoc) and ends them at any line that starts like the delimiter.

use std::ops::Range;

use super::lex::{Lexer, closing};

#[derive(Debug, Clone)]
pub(super) struct Heredoc {
    /// `<<` or `<<-`.
    pub(super) operator: Range<usize>,
    pub(super) delimiter: Range<usize>,
    pub(super) body: Range<usize>,
    /// Just past the closing delimiter; `None` if there is none.
    pub(super) end: Option<usize>,
}

impl Heredoc {
    /// Whether `$x` and `$(x)` mean something in its body.
    pub(super) fn expands(&self, source: &str) -> bool {
        !source[self.delimiter.clone()].contains(['\'', '"', '\\'])
    }

    /// Reads the body from `start`, and returns where the script goes on.
    fn read_body(&mut self, source: &str, start: usize, substituted: bool) -> usize {
        let mut lexer = Lexer::new(source, &|_| None);
        lexer.words(self.delimiter.clone());
        let words = lexer.finish().swap_remove(0).words;
        let wanted = words.first().map_or("", |word| word.text());
        let (mut line_start, mut at, mut joined) = (start, start, String::new());
        let expands = self.expands(source);
        for piece in source[start..].split_inclusive('\n') {
            at += piece.len();
            let text = piece.trim_end_matches(['\r', '\n']);
            let backslashes = text.len() - text.trim_end_matches('\\').len();
            let continues = expands && backslashes % 2 == 1;
            joined.push_str(&text[..text.len() - usize::from(continues)]);
            if continues {
                continue;
            }
            let line =
                if self.operator.len() == 3 { joined.trim_start_matches('\t') } else { &joined };
            let closes = |rest: &&str| rest.is_empty() || (substituted && rest.starts_with(')'));
            if let Some(rest) = line.strip_prefix(wanted).filter(closes) {
                let end = at - (piece.len() - text.len()) - rest.len().min(text.len());
                (self.body, self.end) = (start..line_start, Some(end));
                return end;
            }
            line_start = at;
            joined.clear();
        }
        self.body = start..at;
        at
    }
}

/// What the text at some point lies inside.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    Subshell,
    Substitution,
    Arithmetic,
    Expansion,
    Quotes,
}

/// The heredocs of `source` in order, without those inside backquotes or other heredocs.
pub(super) fn find(source: &str) -> Vec<Heredoc> {
    let mut found: Vec<Heredoc> = Vec::new();
    let bytes = if source.contains("<<") { source.as_bytes() } else { &[] };
    // Each heredoc whose body is yet to come, and the number of substitutions around it.
    let mut waiting: Vec<(usize, usize)> = Vec::new();
    let (mut stack, mut depth, mut at) = (Vec::new(), 0, 0);
    while at < bytes.len() {
        let top = stack.last().copied();
        let code = matches!(top, None | Some(Inside::Subshell | Inside::Substitution));
        let mut open = |inside, length| {
            stack.push(inside);
            depth += usize::from(inside == Inside::Substitution);
            length
        };
        at += match &bytes[at..] {
            [b'\\', ..] | [b'$', b'$', ..] => 2,
            [b'`', ..] => closing(&source[at..], b'`', true),
            [b'$', b'(', b'(', ..] => open(Inside::Arithmetic, 2),
            [b'$', b'(', ..] => open(Inside::Substitution, 2),
            [b'$', b'{', ..] => open(Inside::Expansion, 2),
            [byte, ..] if top.map(closer) == Some(*byte) => {
                depth -= usize::from(stack.pop() == Some(Inside::Substitution));
                1
            }
            _ if top == Some(Inside::Quotes) => 1,
            [b'"', ..] => open(Inside::Quotes, 1),
            [b'\'', ..] => closing(&source[at..], b'\'', false),
            [b'$', b'\'', ..] => 1 + closing(&source[at + 1..], b'\'', true),
            [b'(', ..] if top == Some(Inside::Arithmetic) => open(Inside::Arithmetic, 1),
            _ if !code => 1,
            [b'(', b'(', ..] => open(Inside::Arithmetic, 1),
            [b'(', ..] => open(Inside::Subshell, 1),
            [b'#', ..] if starts_word(&bytes[..at]) => {
                source[at..].find('\n').unwrap_or(bytes.len() - at)
            }
            [b'<', b'<', b'<', ..] => 3,
            [b'<', b'<', rest @ ..] => {
                let operator = at..at + 2 + usize::from(rest.starts_with(b"-"));
                let delimiter = word_after(source, operator.end);
                let length = delimiter.end - at;
                waiting.push((found.len(), depth));
                found.push(Heredoc {
                    operator,
                    body: delimiter.end..delimiter.end,
                    delimiter,
                    end: None,
                });
                length
            }
            [b'\n', ..] => {
                let due =
                    waiting.iter().rposition(|(_, around)| *around < depth).map_or(0, |at| at + 1);
                let mut next = at;
                for (index, _) in waiting.drain(due..) {
                    let start =
                        source[next..].find('\n').map_or(source.len(), |found| next + found + 1);
                    next = found[index].read_body(source, start, depth > 0);
                }
                (next - at).max(1)
            }
            _ => 1,
        };
    }
    found
}

fn closer(inside: Inside) -> u8 {
    match inside {
        Inside::Quotes => b'"',
        Inside::Expansion => b'}',
        _ => b')',
    }
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b";&|()<>".contains(&byte)
}

fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b')'] => false,
        [.., last] => ends_word(*last),
        [] => true,
    }
}

fn word_after(source: &str, from: usize) -> Range<usize> {
    let start = source.len() - source[from..].trim_start_matches([' ', '\t']).len();
    let mut end = start;
    while let Some(&byte) = source.as_bytes().get(end).filter(|byte| !ends_word(**byte)) {
        end += match byte {
            b'\\' => 2,
            b'\'' | b'"' => closing(&source[end..], byte, byte == b'"'),
            _ => 1,
        };
    }
    start..end.min(source.len())
}

/// `source` with blanks for the bodies.
pub(super) fn without_bodies(source: &str, heredocs: &[Heredoc]) -> String {
    let mut bytes = source.as_bytes().to_vec();
    for heredoc in heredocs {
        bytes[heredoc.body.clone()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).expect("bodies are whole lines")
}
