//! The ledger file: locking it, reading it, and appending to it so that a failed write leaves no
//! partial rows.

pub(crate) mod chain;
pub(crate) mod checkpoint;

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use self::chain::Head;
use crate::{Error, Row};

pub(crate) const FILE: &str = "execution.jsonl";
const TORN_FILE: &str = "execution.torn";
const MAX_BYTES: u64 = 1 << 30;

/// An open ledger. Its lock is held until it is dropped.
pub(crate) struct Ledger {
    /// `None` for a v0 run that has no rows yet, and so no file.
    file: Option<File>,
    path: PathBuf,
}

/// Rows that will be appended together.
pub(crate) struct Batch {
    rows: Vec<Row>,
    after: Head,
}

impl Batch {
    pub(crate) fn after(head: &Head) -> Self {
        Self { rows: Vec::new(), after: head.clone() }
    }

    /// Gives a row the next number, the run's id and the time. Its hashes are added by
    /// [`Self::encode`].
    pub(crate) fn stamp(&self, row: Row, run_id: &str, now_ms: u64) -> Row {
        Row {
            schema: Row::SCHEMA.to_owned(),
            run_id: run_id.to_owned(),
            seq: self.after.seq.saturating_add(self.rows.len() as u64 + 1),
            at_unix_ms: now_ms,
            prev: Some(String::new()),
            ..row
        }
    }

    pub(crate) fn push(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    /// Links the rows by their hashes, adds their lines to `bytes`, and returns the new head.
    /// `bytes` will be written directly after the old head.
    pub(crate) fn encode(&mut self, bytes: &mut Vec<u8>) -> io::Result<Head> {
        let (mut head, count) = (self.after.clone(), self.rows.len());
        for (index, row) in self.rows.iter_mut().enumerate() {
            row.more = index + 1 < count;
            row.prev = Some(head.hash);
            let (line, hash) = chain::hashed_line(row)?;
            let start = self.after.end + bytes.len() as u64;
            head = Head { seq: row.seq, hash: hash.clone(), start, end: start + line.len() as u64 };
            row.hash = hash;
            bytes.extend(line);
        }
        Ok(head)
    }
}

impl Ledger {
    /// Opens the ledger for reading. Other readers may have it open too.
    pub(crate) fn shared(dir: &Path) -> Result<Self, Error> {
        let path = Self::path_in(dir)?;
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.map_err(Error::reading(&path))?),
        };
        if let Some(file) = &file {
            file.lock_shared().map_err(Error::reading(&path))?;
        }
        Ok(Self { file, path })
    }

    /// Opens the ledger for writing, once no other process has it open.
    pub(crate) fn exclusive(dir: &Path) -> Result<Self, Error> {
        let path = Self::path_in(dir)?;
        let opened =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
        let file = opened.and_then(|file| file.lock().map(|()| file));
        Ok(Self { file: Some(file.map_err(Error::writing(&path))?), path })
    }

    fn path_in(dir: &Path) -> Result<PathBuf, Error> {
        let path = dir.join(FILE);
        match path.metadata() {
            Ok(found) if !found.is_file() => Err(Error::damaged(&path, "it is not a regular file")),
            Ok(found) if found.len() > MAX_BYTES => Err(Error::damaged(&path, "it is over 1 GiB")),
            Ok(_) => Ok(path),
            Err(_) if crate::trace::is_in(dir) => Ok(path),
            Err(_) => Err(Error::NotARun(dir.to_owned())),
        }
    }

    /// The file's length and modification time, which change if anyone else writes to it.
    pub(crate) fn stamp(&self) -> Option<(u64, u64)> {
        let metadata = self.file.as_ref()?.metadata().ok()?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some((metadata.len(), modified.as_nanos().try_into().ok()?))
    }

    pub(crate) fn read_all(&self) -> Result<Vec<u8>, Error> {
        self.read(0, MAX_BYTES).map_err(Error::reading(&self.path))
    }

    fn read(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
        if let Some(mut file) = self.file.as_ref() {
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Whether the row `head` is still at its place in the file. Only that row is read.
    pub(crate) fn holds(&self, head: &Head) -> bool {
        let line = self.read(head.start, head.end.saturating_sub(head.start));
        line.is_ok_and(|line| chain::verified_hash(&line) == Some(&head.hash))
    }

    /// Copies the bytes after `head` to `execution.torn`. The next append removes them from the
    /// ledger.
    pub(crate) fn set_aside(&self, head: &Head) -> Result<(), Error> {
        let mut torn = self.read(head.end, MAX_BYTES).map_err(Error::reading(&self.path))?;
        torn.push(b'\n');
        let aside = self.path.with_file_name(TORN_FILE);
        let file = OpenOptions::new().create(true).append(true).open(&aside);
        file.and_then(|mut file| file.write_all(&torn)).map_err(Error::writing(&aside))
    }

    /// Writes either all of the batch or none of it. With `durable`, it also waits until the rows
    /// are on the disk.
    pub(crate) fn append(&self, batch: &mut Batch, durable: bool) -> Result<Head, Error> {
        let end = batch.after.end;
        let mut write = |mut file: &File| {
            let unended = end > 0 && self.read(end - 1, 1)? != b"\n";
            let mut bytes = if unended { b"\n".to_vec() } else { Vec::new() };
            let head = batch.encode(&mut bytes)?;
            if file.metadata()?.len() != end {
                file.set_len(end)?;
            }
            file.seek(SeekFrom::Start(end))?;
            let written = file.write_all(&bytes);
            let written = written.and_then(|()| if durable { file.sync_data() } else { Ok(()) });
            // If truncating fails too, the next reader finds a torn line and sets it aside.
            written.map(|()| head).inspect_err(|_| drop(file.set_len(end)))
        };
        let file = self.file.as_ref().ok_or_else(|| io::ErrorKind::NotFound.into());
        file.and_then(&mut write).map_err(Error::writing(&self.path))
    }
}
