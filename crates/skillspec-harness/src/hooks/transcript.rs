//! Reads from the end of a client's transcript what its payloads leave out.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use super::fields::Fields;

/// How many bytes at the end of a transcript are searched: first a few, and then enough for a row
/// with long output.
const TAILS: [u64; 2] = [32 << 10, 4 << 20];

/// How long after an event Copilot may take to write it to its transcript.
const WRITE_DELAY_MS: u64 = 1_000;

/// The exit status of Codex's call with the id `call`.
pub(super) fn codex_exit(file: &Path, call: &str) -> Option<i32> {
    search(file, call, |rows| {
        rows.map(|row| row.object("payload").object("item")).find_map(|item| {
            item.get("exit_code").filter(|_| item.text("id").as_deref() == Some(call))
        })
    })
}

/// What Copilot's agent said last. Copilot writes its transcript in batches, so for a stop that has
/// only just been `announced`, this waits until the announcement is there.
pub(super) fn copilot_last_message(file: &Path, announced: Option<Timestamp>) -> Option<String> {
    const KIND: &str = "assistant.message";
    if let Some(at_ms) = announced.map(Timestamp::as_millisecond) {
        let mark = format!("\"timestamp\":{at_ms}");
        while Timestamp::now().as_millisecond().abs_diff(at_ms) < WRITE_DELAY_MS
            && search(file, &mark, |rows| rows.next().map(drop)).is_none()
        {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    search(file, KIND, |rows| {
        let last = rows
            .filter(|row| row.text("type").as_deref() == Some(KIND))
            .map(|row| row.object("data"));
        last.map(|data| data.text("content").unwrap_or_default()).next()
    })
}

/// Whether Gemini CLI's last request was smaller than the one before it by a quarter or more, which
/// is the only trace that a compaction leaves.
pub(super) fn gemini_context_shrank(file: &Path) -> bool {
    let shrank = search(file, "\"tokens\"", |rows| {
        let mut sizes =
            rows.filter_map(|row| row.text("id").zip(row.object("tokens").get::<u32>("input")));
        // A message is written again each time that it changes.
        let (id, last) = sizes.next()?;
        let (_, before) = sizes.find(|(other, _)| *other != id)?;
        Some(u64::from(last) * 4 < u64::from(before) * 3)
    });
    shrank.unwrap_or(false)
}

/// Gives `find` the last rows that contain `mark`, newest first. If it finds nothing, it is given
/// more.
fn search<T>(
    path: &Path,
    mark: &str,
    find: impl for<'a> Fn(&mut dyn Iterator<Item = Fields<'a>>) -> Option<T>,
) -> Option<T> {
    let length = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    TAILS.iter().find_map(|&tail| {
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(length.saturating_sub(tail))).ok()?;
        file.take(tail).read_to_end(&mut bytes).ok()?;
        let rows = bytes
            .rsplit(|byte| *byte == b'\n')
            .filter(|row| memchr::memmem::find(row, mark.as_bytes()).is_some());
        find(&mut rows.filter_map(|row| Some(Fields::salvage(str::from_utf8(row).ok()?).0)))
    })
}
