//! The ledger's hash chain: writes lines that end in their own hash, and verifies them when they
//! are read.

use crate::digest::digest;
use crate::{Fault, Row};
use serde::{Deserialize, Serialize};

const HASH_KEY: &[u8] = br#","hash":""#;
const HASH_LEN: usize = "sha256:".len() + 64;

/// Serializes an object as one line whose last field, `hash`, covers all the bytes before it.
/// Returns the line and the hash.
pub(crate) fn hashed_line(object: &impl Serialize) -> std::io::Result<(Vec<u8>, String)> {
    let mut line = serde_json::to_vec(object)?;
    line.pop();
    let hash = digest(&line);
    line.extend([HASH_KEY, hash.as_bytes(), b"\"}\n"].concat());
    Ok((line, hash))
}

/// The hash of a line from [`hashed_line`], if the line is unchanged.
pub(crate) fn verified_hash(line: &[u8]) -> Option<&str> {
    let line = line.trim_ascii_end().strip_suffix(b"\"}")?;
    let (rest, hash) = line.split_at_checked(line.len().checked_sub(HASH_LEN)?)?;
    let hash = str::from_utf8(hash).ok()?;
    (digest(rest.strip_suffix(HASH_KEY)?) == hash).then_some(hash)
}

/// The last row of a ledger: its number, its hash, and the range of bytes that it occupies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) seq: u64,
    pub(crate) hash: String,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

/// The result of reading and verifying a whole ledger.
#[derive(Debug, Default)]
pub(crate) struct Scan {
    pub(crate) rows: Vec<Row>,
    /// The last complete row. Anything after it that is not blank is left from an interrupted
    /// write.
    pub(crate) head: Head,
    /// The line at which an interrupted write begins.
    pub(crate) torn: Option<usize>,
    /// Lines of a v0 ledger that are not rows.
    pub(crate) skipped: Vec<usize>,
    pub(crate) faults: Vec<Fault>,
}

pub(crate) fn scan(bytes: &[u8]) -> Scan {
    let mut scan = Scan::default();
    let content_end = bytes.trim_ascii_end().len();
    // One command's rows count only if all were written. This remembers where they began.
    let mut unfinished: Option<(usize, usize, Head)> = None;
    let mut end = if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    for (index, line) in bytes[end..].split_inclusive(|byte| *byte == b'\n').enumerate() {
        let (number, start) = (index + 1, end);
        end += line.len();
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Ok(row) = serde_json::from_slice::<Row>(line) else {
            match scan.rows.last() {
                _ if end >= content_end => scan.torn = Some(number),
                Some(row) if row.is_chained() => scan.fault(Fault::Altered { line: number }),
                _ => scan.skipped.push(number),
            }
            continue;
        };
        if !(row.more && row.is_chained()) {
            unfinished = None;
        } else if unfinished.is_none() {
            unfinished = Some((number, scan.rows.len(), scan.head.clone()));
        }
        scan.link(row, line, number);
        (scan.head.start, scan.head.end) = (start as u64, end as u64);
    }
    if let Some((number, rows, head)) = unfinished.filter(|_| scan.faults.is_empty()) {
        scan.rows.truncate(rows);
        (scan.head, scan.torn) = (head, Some(number));
    }
    scan
}

impl Scan {
    /// Verifies a row against the previous one. It then becomes the head even if it is faulty, so
    /// that one edit is reported only once.
    fn link(&mut self, mut row: Row, line: &[u8], number: usize) {
        if row.is_chained() {
            if verified_hash(line).is_none() {
                self.fault(Fault::Altered { line: number });
            } else if row.prev.as_ref() != Some(&self.head.hash)
                || Some(row.seq) != self.head.seq.checked_add(1)
            {
                self.fault(Fault::Unlinked { line: number });
            }
        } else {
            if self.rows.last().is_some_and(Row::is_chained) {
                self.fault(Fault::Unlinked { line: number });
            }
            // v0 rows have no hash. They get a running one, which the first chained row then
            // covers.
            row.seq = self.head.seq.saturating_add(1);
            row.hash = digest(&[self.head.hash.as_bytes(), line.trim_ascii()].concat());
        }
        (self.head.seq, self.head.hash) = (row.seq, row.hash.clone());
        self.rows.push(row);
    }

    fn fault(&mut self, fault: Fault) {
        if self.faults.len() < Fault::MAX_KEPT {
            self.faults.push(fault);
        }
    }

    /// Whether the ledger still has the row that was once its `head`.
    pub(crate) fn holds(&self, head: &Head) -> bool {
        self.rows.iter().rev().any(|row| row.seq == head.seq && row.hash == head.hash)
    }
}
