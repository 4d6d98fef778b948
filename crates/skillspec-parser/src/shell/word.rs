//! A shell word with its quotes removed.

use std::ops::Range;

/// Most words that one brace expression or variable may turn into.
pub(super) const MAX_VALUES: usize = 64;

/// Where one byte of a word came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Bare,
    Quoted,
    /// The first byte of an expansion; `true` if it may become several words.
    Computed(bool),
    /// A later byte of an expansion.
    Continued,
}

/// A word of a command. Expansions stay as they were written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// Its bytes in the line, quotes included. Inside an inner script, those of the word that holds
    /// the script.
    pub span: Range<usize>,
    text: String,
    marks: Vec<Origin>,
    values: Vec<Word>,
    /// It names a command that PowerShell or `cmd` provides, or the POSIX equivalent of one.
    builtin: bool,
}

/// A part of a [`Word`] that is either known or computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Literal text, with its quotes and escapes removed.
    Text(&'a str),
    /// An expansion as written, such as `$HOME` or `$(pwd)`.
    Computed(&'a str),
}

impl Word {
    /// A word that stands for exactly `text`.
    pub fn quoted(text: &str) -> Self {
        let mut word = Self::default();
        word.push(text, Origin::Quoted);
        word
    }

    /// Any number of words that only running the line would reveal.
    pub(super) fn unknown(span: Range<usize>) -> Self {
        let mut word = Self { span, ..Self::default() };
        word.push("$@", Origin::Computed(true));
        word
    }

    /// The value, unless part of it is computed at run time.
    pub fn literal(&self) -> Option<&str> {
        (!self.marks.iter().any(|mark| matches!(mark, Origin::Computed(_)))).then_some(&self.text)
    }

    /// The word without its quotes, and with each expansion as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the shell would match it against file names.
    pub fn is_glob(&self) -> bool {
        self.bare().any(|(at, byte)| {
            matches!(byte, b'*' | b'?') || (byte == b'[' && self.text[at..].contains(']'))
        })
    }

    /// Whether an expansion in it may yield several words, or none.
    pub fn may_split(&self) -> bool {
        self.marks.contains(&Origin::Computed(true))
    }

    /// What it becomes given the variables that the line itself sets; otherwise the word alone.
    pub fn values(&self) -> &[Word] {
        if self.values.is_empty() { std::slice::from_ref(self) } else { &self.values }
    }

    /// The part after the last `/`, unless that is computed.
    pub fn base_name(&self) -> Option<&str> {
        let tail = self
            .marks
            .iter()
            .rposition(|mark| matches!(mark, Origin::Computed(_) | Origin::Continued));
        let known = &self.text[tail.map_or(0, |at| at + 1)..];
        match known.rsplit_once('/') {
            Some((_, name)) => Some(name),
            None => tail.is_none().then_some(known),
        }
    }

    /// The text before the first expansion.
    pub fn prefix(&self) -> &str {
        let end = self.marks.iter().position(|mark| matches!(mark, Origin::Computed(_)));
        &self.text[..end.unwrap_or(self.text.len())]
    }

    /// The word without its first `bytes`, which must lie within [`Word::prefix`].
    pub fn skip(&self, bytes: usize) -> Word {
        let mut rest = self.slice(bytes..self.text.len());
        rest.values = self.values.iter().map(|value| value.skip(bytes)).collect();
        rest
    }

    /// Splits the word into literal text and expansions, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.piece_ranges().map(|range| match self.marks[range.start] {
            Origin::Computed(_) => Piece::Computed(&self.text[range]),
            _ => Piece::Text(&self.text[range]),
        })
    }

    fn piece_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let computed = matches!(self.marks.get(start)?, Origin::Computed(_));
            let more = self.marks[start + 1..].iter().take_while(|mark| match mark {
                Origin::Computed(_) => false,
                Origin::Continued => computed,
                Origin::Bare | Origin::Quoted => !computed,
            });
            let range = start..start + 1 + more.count();
            start = range.end;
            Some(range)
        })
    }

    fn bare(&self) -> impl Iterator<Item = (usize, u8)> {
        self.text.bytes().enumerate().filter(|(at, _)| self.marks[*at] == Origin::Bare)
    }

    fn slice(&self, range: Range<usize>) -> Word {
        let mut part = Word { span: self.span.clone(), ..Word::default() };
        part.append(self, range);
        part
    }

    fn append(&mut self, other: &Word, range: Range<usize>) {
        self.text.push_str(&other.text[range.clone()]);
        self.marks.extend_from_slice(&other.marks[range]);
    }

    pub(super) fn push(&mut self, text: &str, mark: Origin) {
        let start = self.text.len();
        self.text.push_str(text);
        let fill = if matches!(mark, Origin::Computed(_)) { Origin::Continued } else { mark };
        self.marks.resize(self.text.len(), fill);
        if let Some(first) = self.marks.get_mut(start) {
            *first = mark;
        }
    }

    pub(super) fn with_values(mut self, values: Vec<Word>) -> Word {
        if values.len() <= MAX_VALUES {
            self.values = values;
        }
        self
    }

    /// Splits `NAME=value` or `NAME+=value`.
    pub(super) fn assignment(&self) -> Option<(String, Word)> {
        let (left, _) = self.prefix().split_once('=')?;
        let name = left.strip_suffix('+').unwrap_or(left);
        is_name(name).then(|| (name.to_owned(), self.skip(left.len() + 1)))
    }

    /// The word with each `placeholder` (the `{}` of `find -exec`) standing for one of `values`.
    pub(super) fn filled(&self, placeholder: &str, values: &[Word]) -> Word {
        let Some(text) =
            self.literal().filter(|text| !placeholder.is_empty() && text.contains(placeholder))
        else {
            return self.clone();
        };
        let mut word = Word { span: self.span.clone(), ..Word::default() };
        for (index, part) in text.split(placeholder).enumerate() {
            if index > 0 {
                word.push("$_", Origin::Computed(false));
            }
            word.push(part, Origin::Quoted);
        }
        word.resolved(|_| Some(values))
    }

    /// Records what the word becomes when `lookup` knows some of its variables.
    pub(super) fn resolved<'a>(self, lookup: impl Fn(&str) -> Option<&'a [Word]>) -> Word {
        if self.literal().is_some() {
            return self;
        }
        let mut values = vec![self.slice(0..0)];
        let mut changed = false;
        for range in self.piece_ranges() {
            let mark = self.marks[range.start];
            let usable = |known: &&[Word]| {
                let size = |value: &Word| value.text.len() + values[0].text.len();
                let splits = |value: &Word| {
                    mark == Origin::Computed(true) && value.prefix().contains(char::is_whitespace)
                };
                (1..=MAX_VALUES).contains(&(known.len() * values.len()))
                    && !known.iter().any(|value| splits(value) || size(value) > 4096)
            };
            let name = matches!(mark, Origin::Computed(_))
                .then(|| variable(&self.text[range.clone()]))
                .flatten();
            if let Some(known) = name.and_then(&lookup).filter(usable) {
                changed = true;
                values = values
                    .iter()
                    .flat_map(|head| known.iter().map(|tail| head.joined(tail)))
                    .collect();
            } else {
                values.iter_mut().for_each(|value| value.append(&self, range.clone()));
            }
        }
        if changed { self.with_values(values) } else { self }
    }

    pub(super) fn joined(&self, tail: &Word) -> Word {
        let mut word = self.clone();
        word.extend(tail);
        word
    }

    pub(super) fn extend(&mut self, tail: &Word) {
        self.append(tail, 0..tail.text.len());
    }

    /// Brace expansion: `a{b,c}` is `ab` and `ac`. One with too many results stays as it is.
    pub(super) fn expand_braces(self) -> Vec<Word> {
        if self.text.len() > 4096 || self.brace_group().is_none() {
            return vec![self];
        }
        let (mut done, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(word) = pending.pop() {
            let Some(cuts) = word.brace_group() else {
                done.push(word);
                continue;
            };
            if done.len() + pending.len() + cuts.len() > MAX_VALUES {
                return vec![self];
            }
            for choice in cuts.windows(2).rev() {
                let mut next = word.slice(0..cuts[0]);
                next.append(&word, choice[0] + 1..choice[1]);
                next.append(&word, cuts[cuts.len() - 1] + 1..word.text.len());
                pending.push(next);
            }
        }
        done.retain(|word| !word.text.is_empty());
        done
    }

    /// The offsets of the braces and commas of the first group to close that has a comma.
    fn brace_group(&self) -> Option<Vec<usize>> {
        let mut open: Vec<Vec<usize>> = Vec::new();
        for (at, byte) in self.bare() {
            match byte {
                b'{' => open.push(vec![at]),
                b',' => open.last_mut().into_iter().for_each(|cuts| cuts.push(at)),
                b'}' => {
                    if let Some(mut cuts) = open.pop().filter(|cuts| cuts.len() > 1) {
                        cuts.push(at);
                        return Some(cuts);
                    }
                }
                _ => {}
            }
        }
        None
    }
}

/// What the readers of PowerShell and `cmd` need.
impl Word {
    pub(super) fn mark_as_builtin(&mut self) {
        self.builtin = true;
    }

    pub(super) fn is_builtin(&self) -> bool {
        self.builtin
    }

    /// Whether its first character is outside quotes.
    pub(super) fn starts_bare(&self) -> bool {
        self.marks.first().is_some_and(|mark| *mark != Origin::Quoted)
    }

    /// Puts the part after the last `/` in lower case, unless it is computed.
    pub(super) fn lower_base_name(&mut self) {
        let start = self.text.len() - self.base_name().map_or(0, str::len);
        self.text[start..].make_ascii_lowercase();
        self.values.iter_mut().for_each(Word::lower_base_name);
    }

    /// The word with `/` for each `\`.
    pub(super) fn with_slashes(&self) -> Word {
        let values = self.values.iter().map(Word::with_slashes).collect();
        Word { text: self.text.replace('\\', "/"), values, ..self.clone() }
    }

    /// For a word that may or may not be a path: its text stays, and its value has `/` for `\`.
    pub(super) fn or_with_slashes(self) -> Word {
        match self.literal() {
            Some(text) if text.contains('\\') => Word { values: vec![self.with_slashes()], ..self },
            Some(_) => self,
            None => self.with_slashes(),
        }
    }

    /// The word as the path of a command that expands wildcards itself, quoted or not.
    pub(super) fn as_wildcard_path(&self) -> Word {
        self.with_slashes().marking(Origin::Quoted, Origin::Bare)
    }

    /// The word with its wildcards quoted.
    pub(super) fn as_plain_text(&self) -> Word {
        self.clone().marking(Origin::Bare, Origin::Quoted)
    }

    fn marking(mut self, from: Origin, to: Origin) -> Word {
        self.marks.iter_mut().filter(|mark| **mark == from).for_each(|mark| *mark = to);
        self
    }
}

impl Piece<'_> {
    /// The variable that a plain `$NAME` or `${NAME}` reads.
    pub fn variable(&self) -> Option<&str> {
        match self {
            Piece::Computed(text) => variable(text),
            Piece::Text(_) => None,
        }
    }
}

fn variable(expansion: &str) -> Option<&str> {
    let rest = expansion.strip_prefix('$')?;
    let name = rest.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(rest);
    is_name(name).then_some(name)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
