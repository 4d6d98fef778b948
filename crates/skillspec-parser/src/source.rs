//! Bytes to text, however the file was saved.

use std::path::Path;
use std::sync::OnceLock;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::files::{self, ReadError};
use crate::{Position, Span};

/// The character encoding that a file was saved in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8 with no byte order mark.
    Utf8,
    /// UTF-8 after one or more byte order marks.
    Utf8Bom,
    /// UTF-16, as some Windows tools write.
    Utf16 {
        /// Whether the high byte of each unit comes first.
        big_endian: bool,
        /// Whether the file starts with a byte order mark.
        bom: bool,
    },
    /// Not valid UTF-8. Valid sequences are kept, and other bytes are read as Windows-1252, which
    /// is a guess.
    Legacy {
        /// The offset in the decoded text of the first byte that was not UTF-8.
        first_bad: usize,
    },
}

/// A decoded text file, with every line ending in LF and no byte order mark. [`Source::edited`] and
/// [`Source::encode`] restore the original line ends and encoding for writing it back.
#[derive(Debug, Clone)]
pub struct Source {
    text: String,
    encoding: Encoding,
    /// Offsets of the line feeds that were something else on disk, ascending.
    folded: Vec<(usize, &'static str)>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Reads a regular file of at most `limit` bytes.
    pub fn read(path: &Path, limit: u64) -> Result<Self, ReadError> {
        files::read(path, limit).map(Self::decode)
    }

    /// Detects the encoding of `bytes` and decodes them. It never fails: see [`Encoding::Legacy`].
    pub fn decode(bytes: Vec<u8>) -> Self {
        let (text, encoding) = decode(bytes);
        Self::fold(text, encoding)
    }

    /// Text that did not come from a file.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::decode(text.into().into_bytes())
    }

    fn fold(raw: String, mut encoding: Encoding) -> Self {
        let mut folded = Vec::new();
        let mut text = raw;
        if text.contains('\r') {
            if let Encoding::Legacy { first_bad } = &mut encoding {
                *first_bad -= text[..*first_bad].matches("\r\n").count();
            }
            let mut pieces = text.split('\r');
            let mut clean = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let rest = piece.strip_prefix('\n');
                folded.push((clean.len(), if rest.is_some() { "\r\n" } else { "\r" }));
                clean.push('\n');
                clean.push_str(rest.unwrap_or(piece));
            }
            text = clean;
        }
        Self { text, encoding, folded, line_starts: OnceLock::new() }
    }

    /// The decoded text, to which all spans refer.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The decoded text, without a copy.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The encoding that was detected.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The text of `span`, or nothing if the span is not in this text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The line and column of `offset`. One past the end of the text counts as the end.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let column = self.text[self.line_starts()[line - 1]..offset].chars().count() + 1;
        Position { line, column }
    }

    /// Line `line` (from 1) without its line feed; the end of the text if there is none.
    pub fn line_span(&self, line: usize) -> Span {
        let starts = self.line_starts();
        let start = starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        let end = starts.get(line.max(1)).map_or(self.text.len(), |next| next - 1);
        Span::new(start, end)
    }

    /// The text with each span replaced and every other line end as it was on disk. New
    /// line ends follow the file's first. Edits that overlap an earlier one are dropped.
    pub fn edited(&self, edits: &[(Span, String)]) -> String {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|(span, _)| *span);
        let mut out = String::with_capacity(self.text.len() + self.folded.len());
        let mut done = 0;
        for (span, replacement) in edits {
            if span.start >= done && self.text.get(span.range()).is_some() {
                self.unfold(Span::new(done, span.start), &mut out);
                out.push_str(&replacement.replace('\n', self.line_end()));
                done = span.end;
            }
        }
        self.unfold(Span::new(done, self.text.len()), &mut out);
        out
    }

    /// The file's first line end: `"\n"`, `"\r\n"` or `"\r"`.
    pub fn line_end(&self) -> &'static str {
        match self.folded.first() {
            Some(&(at, end)) if self.text.find('\n') == Some(at) => end,
            _ => "\n",
        }
    }

    fn unfold(&self, span: Span, out: &mut String) {
        let first = self.folded.partition_point(|(at, _)| *at < span.start);
        let mut done = span.start;
        for &(at, end) in self.folded[first..].iter().take_while(|(at, _)| *at < span.end) {
            out.push_str(&self.text[done..at]);
            out.push_str(end);
            done = at + 1;
        }
        out.push_str(&self.text[done..span.end]);
    }

    /// `text` in this file's encoding, with its byte order mark. Legacy files become UTF-8.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 | Encoding::Legacy { .. } => text.into(),
            Encoding::Utf8Bom => format!("\u{feff}{text}").into(),
            Encoding::Utf16 { big_endian, bom } => {
                let units = bom.then_some(0xfeff).into_iter().chain(text.encode_utf16());
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                units.flat_map(bytes).collect()
            }
        }
    }
}

fn decode(mut bytes: Vec<u8>) -> (String, Encoding) {
    if let Some((big_endian, bom)) = sniff_utf16(&bytes) {
        let codec = if big_endian { UTF_16BE } else { UTF_16LE };
        let (text, _) = codec.decode_with_bom_removal(&bytes);
        return (text.into_owned(), Encoding::Utf16 { big_endian, bom });
    }
    let mut encoding = Encoding::Utf8;
    // Tools that add a mark to a file that has one leave several.
    let marks = bytes.chunks(3).take_while(|chunk| *chunk == b"\xef\xbb\xbf").count();
    if marks > 0 {
        bytes.drain(..3 * marks);
        encoding = Encoding::Utf8Bom;
    }
    match String::from_utf8(bytes) {
        Ok(text) => (text, encoding),
        Err(error) => {
            let mut text = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
            }
            (text, Encoding::Legacy { first_bad: error.utf8_error().valid_up_to() })
        }
    }
}

/// Recognises UTF-16 by its byte order mark or, without one, by the zero byte beside each ASCII
/// letter. Returns whether it is big-endian and whether it has the mark.
fn sniff_utf16(bytes: &[u8]) -> Option<(bool, bool)> {
    match bytes {
        [0xff, 0xfe, ..] => Some((false, true)),
        [0xfe, 0xff, ..] => Some((true, true)),
        [1..=255, 0, 1..=255, 0, ..] => Some((false, false)),
        [0, 1..=255, 0, 1..=255, ..] => Some((true, false)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike_and_round_trip() {
        let windows = "é: 1\r\nb: 2\r\n";
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        let marked = format!("\u{feff}{windows}");
        for bytes in [
            windows.as_bytes().to_vec(),
            "é: 1\rb: 2\n".into(),
            marked.clone().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(windows, u16::to_le_bytes),
        ] {
            let source = Source::decode(bytes.clone());
            assert_eq!(source.text(), "é: 1\nb: 2\n");
            assert_eq!(source.encode(&source.edited(&[])), bytes);
        }
    }

    #[test]
    fn a_legacy_byte_is_placed_and_the_rest_is_kept() {
        let source = Source::decode(b"\xc3\xa9\r\ncaf\xe9".to_vec());
        assert_eq!(source.text(), "é\ncafé");
        let Encoding::Legacy { first_bad } = source.encoding() else { panic!("not legacy") };
        assert_eq!(source.position(first_bad), Position { line: 2, column: 4 });
    }

    #[test]
    fn edits_keep_mixed_line_ends() {
        let source = Source::from_text("a\r\nb\nc\r\n");
        assert_eq!(source.edited(&[(Span::new(2, 3), "x\ny".into())]), "a\r\nx\r\ny\nc\r\n");
    }
}
