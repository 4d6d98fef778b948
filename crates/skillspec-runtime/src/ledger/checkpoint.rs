//! Files that record the ledger's last row. They make a replay unnecessary, and they reveal rows
//! that were cut from the ledger's end, which a hash chain alone cannot do.

use std::borrow::Cow;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use super::Ledger;
use super::chain::{self, Head};
use crate::{State, setup};

const FILE: &str = "state.json";
const SCHEMA: &str = "skillspec.checkpoint/v1";
/// An older skillspec trusts a checkpoint without looking at the run's version.
const SCHEMA_V2: &str = "skillspec.checkpoint/v2";
const HEAD_SCHEMA: &str = "skillspec.chain-head/v1";
const MAX_BYTES: u64 = 64 << 20;

/// Reads a file from [`write_hashed`]. `None` if it is missing or fails its hash.
pub(crate) fn read_hashed<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = files::read(path, MAX_BYTES).ok()?;
    chain::verified_hash(&bytes)?;
    serde_json::from_slice(&bytes).ok()
}

pub(crate) fn write_hashed(path: &Path, object: &impl Serialize) -> io::Result<()> {
    files::write_derived(path, &chain::hashed_line(object)?.0)
}

/// Like [`write_hashed`], but in place, because replacing a file makes some file systems flush it.
/// An interrupted write fails its hash, and so is treated as a missing file.
fn overwrite_hashed(path: &Path, object: &impl Serialize) -> io::Result<()> {
    if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return write_hashed(path, object);
    }
    let (line, _) = chain::hashed_line(object)?;
    let mut file = OpenOptions::new().write(true).open(path)?;
    file.write_all(&line)?;
    file.set_len(line.len() as u64)
}

/// A run's state as of the row `head`, saved in the run directory.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint<'a> {
    schema: Cow<'a, str>,
    /// The ledger's length and modification time when this was written.
    stamp: Option<(u64, u64)>,
    pub(crate) head: Head,
    /// The number of the last row that was there before the latest command wrote its rows.
    pub(crate) settled: u64,
    pub(crate) state: Cow<'a, State>,
}

impl Checkpoint<'_> {
    pub(crate) fn read(dir: &Path) -> Option<Self> {
        read_hashed(&dir.join(FILE))
            .filter(|found: &Self| [SCHEMA, SCHEMA_V2].contains(&&*found.schema))
    }

    /// Errors are ignored, because a missing checkpoint costs only one replay of the ledger.
    pub(crate) fn write(dir: &Path, ledger: &Ledger, head: &Head, settled: u64, state: &State) {
        let checkpoint = Checkpoint {
            schema: if state.origin().schema == setup::SCHEMA { SCHEMA } else { SCHEMA_V2 }.into(),
            stamp: ledger.stamp(),
            head: head.clone(),
            settled,
            state: Cow::Borrowed(state),
        };
        let _ = overwrite_hashed(&dir.join(FILE), &checkpoint);
    }

    /// Whether the ledger is unchanged since the checkpoint was written.
    pub(crate) fn describes(&self, ledger: &Ledger) -> bool {
        self.stamp.is_some() && self.stamp == ledger.stamp() && ledger.holds(&self.head)
    }
}

/// The last row of a run's ledger as a hook saw it. It is kept in the user folder, where the agent
/// cannot write.
#[derive(Serialize, Deserialize)]
pub(crate) struct TrustedHead {
    schema: String,
    pub(crate) head: Head,
}

impl TrustedHead {
    pub(crate) fn path(user_dir: &Path, run_id: &str) -> PathBuf {
        user_dir.join("heads").join(run_id)
    }

    pub(crate) fn read(path: &Path) -> Option<Self> {
        read_hashed(path).filter(|found: &Self| found.schema == HEAD_SCHEMA)
    }

    pub(crate) fn write(path: &Path, head: &Head) -> io::Result<()> {
        overwrite_hashed(path, &Self { schema: HEAD_SCHEMA.to_owned(), head: head.clone() })
    }
}
