//! Reads transcripts that have one JSON object on each line, and merges those of one session.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memchr::memmem::{self, Finder};

use super::{Record, Session, Step, claude, codex, copilot, gemini};
use crate::Harness;
use crate::hooks::fields::Fields;

/// The longest line that is read.
const MAX_LINE_BYTES: usize = 16 << 20;

/// Turns one client's rows into steps.
pub(super) trait Parser {
    /// A row is parsed only if it contains one of these.
    fn marks(&self) -> &'static [&'static str];
    fn row(&mut self, row: &Fields, steps: &mut Vec<Step>);
    /// Adds what is left at the end of the file.
    fn finish(&mut self, steps: &mut Vec<Step>);
}

/// The lines of a file.
pub(super) struct Lines {
    reader: BufReader<File>,
    line: Vec<u8>,
    pub(super) number: usize,
}

impl Lines {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for a writer.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, File::open(path)?),
            line: Vec::new(),
            number: 0,
        })
    }

    /// The next line without the space around it, and whether all of it was read.
    pub(super) fn next(&mut self) -> io::Result<Option<(&[u8], bool)>> {
        self.line.clear();
        self.line.shrink_to(1 << 20);
        let length =
            self.reader.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut self.line)?;
        let is_whole = length < MAX_LINE_BYTES || self.line.ends_with(b"\n");
        if !is_whole {
            self.reader.skip_until(b'\n')?;
        }
        self.number += 1;
        let text = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii();
        Ok((length > 0).then_some((text, is_whole)))
    }
}

/// The records of one file.
struct Stream<'a> {
    file: &'a Path,
    lines: Option<Lines>,
    parser: Box<dyn Parser>,
    marks: Vec<Finder<'static>>,
    at_ms: i64,
    ready: VecDeque<Record<'a>>,
}

impl<'a> Stream<'a> {
    fn open(client: Harness, file: &'a Path, is_subagent: bool) -> Self {
        let parser: Box<dyn Parser> = match client {
            Harness::Codex => Box::new(codex::Rows::new(is_subagent)),
            Harness::Gemini => Box::new(gemini::Rows::new(is_subagent)),
            Harness::Copilot => Box::new(copilot::Rows::default()),
            _ => Box::new(claude::Rows::default()),
        };
        let marks = parser.marks().iter().map(Finder::new).collect();
        let mut stream =
            Self { file, lines: None, parser, marks, at_ms: 0, ready: VecDeque::new() };
        match Lines::open(file) {
            Ok(lines) => stream.lines = Some(lines),
            Err(error) => stream.push(None, vec![Step::Gap(error.to_string())]),
        }
        stream
    }

    fn push(&mut self, line: Option<usize>, steps: Vec<Step>) {
        let (file, at_ms) = (self.file, self.at_ms);
        self.ready.extend(steps.into_iter().map(|step| Record { file, line, at_ms, step }));
    }

    /// The time of the next record. `None` at the end of the file.
    fn peek(&mut self) -> Option<i64> {
        while self.ready.is_empty() {
            let (lines, mut steps) = (self.lines.as_mut()?, Vec::new());
            let number = lines.number + 1;
            match lines.next() {
                Ok(Some((text, true))) => {
                    let at_ms = parse(text, &self.marks, &mut *self.parser, &mut steps);
                    self.at_ms = at_ms.unwrap_or(self.at_ms);
                }
                // An image is no call, and its result is not needed.
                Ok(Some((text, false)))
                    if memmem::find(&text[..text.len().min(4096)], b"base64").is_some() => {}
                Ok(Some(_)) => steps.push(Step::Gap(format!(
                    "the line is longer than {} MiB",
                    MAX_LINE_BYTES >> 20
                ))),
                end => {
                    steps.extend(end.err().map(|error| Step::Gap(error.to_string())));
                    self.parser.finish(&mut steps);
                    self.lines = None;
                }
            }
            self.push(self.lines.is_some().then_some(number), steps);
        }
        self.ready.front().map(|record| record.at_ms)
    }
}

/// Adds the steps of one line, and returns its time if it has any.
fn parse(
    line: &[u8],
    marks: &[Finder],
    parser: &mut dyn Parser,
    steps: &mut Vec<Step>,
) -> Option<i64> {
    let is_object = line.starts_with(b"{") && line.ends_with(b"}");
    if line.is_empty() || (is_object && marks.iter().all(|mark| mark.find(line).is_none())) {
        return None;
    }
    let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
    match Fields::salvage(&text) {
        (row, None) => {
            parser.row(&row, steps);
            let time = row.get::<&str>("timestamp").filter(|_| !steps.is_empty())?;
            return Some(time.parse::<jiff::Timestamp>().ok()?.as_millisecond());
        }
        (_, Some(error)) if error.is_eof() => {
            steps.push(Step::Gap("the line is cut off".to_owned()))
        }
        _ => steps.push(Step::Gap("the line is not a JSON object".to_owned())),
    }
    None
}

/// Reads a session's files in order of time. That of a subagent is open only while it is at work.
pub(super) fn read(session: &Session, subagents: &[PathBuf], visit: &mut dyn FnMut(Record)) {
    let of_subagent = |file| Stream::open(session.client, file, true);
    let starts = subagents.iter().filter_map(|file| Some((of_subagent(file).peek()?, file)));
    let mut waiting: Vec<_> = starts.collect();
    waiting.sort_by(|a, b| b.cmp(a));
    let mut open = vec![Stream::open(session.client, &session.transcript, false)];
    loop {
        open.retain_mut(|stream| stream.peek().is_some());
        let next = open.iter_mut().enumerate().filter_map(|(at, it)| Some((it.peek()?, at))).min();
        if let Some((_, file)) =
            waiting.pop_if(|(start, _)| next.is_none_or(|(time, _)| *start <= time))
        {
            open.push(of_subagent(file));
        } else if let Some(record) = next.and_then(|(_, at)| open[at].ready.pop_front()) {
            visit(record);
        } else {
            return;
        }
    }
}
