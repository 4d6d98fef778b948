//! Finding out whether an index is stale without reading any skill.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde::{Deserialize, Serialize};

use super::catalogue::Catalogue;
use super::{hash, scan};

/// Paths are stored, and take turns, in chunks of this many.
const CHUNK: usize = 128;
/// Fewer are not worth starting a thread for.
const SHARED_FROM_CHUNKS: usize = 5;

/// What changes whenever a file does. A missing file has the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp(pub(super) i64);

impl Stamp {
    pub(crate) fn of(path: &Path) -> Self {
        fs::metadata(path).map_or(Self(0), |file| Self::mix(&facts(&file)))
    }

    pub(super) fn mix(facts: &impl std::hash::Hash) -> Self {
        Self(hash(facts).cast_signed() | 1)
    }
}

/// The change time catches an edit whose tool put the modification time back.
#[cfg(unix)]
fn facts(file: &Metadata) -> impl std::hash::Hash {
    use std::os::unix::fs::MetadataExt;
    (file.len(), file.ino(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn facts(file: &Metadata) -> impl std::hash::Hash {
    (file.len(), file.modified().ok(), file.created().ok())
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    /// A bounded number of each tier's chunks; `turn` says which.
    Quick {
        turn: u64,
    },
    Everything,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Tier {
    /// The roots and the folders that hold skills, where one may appear or vanish.
    Shelves,
    /// The files that the index was made from.
    Files,
    /// The skills' own folders, which may gain a contract.
    Folders,
}

impl Tier {
    pub(super) const ALL: [Self; 3] = [Self::Shelves, Self::Files, Self::Folders];

    fn chunks_per_turn(self) -> u32 {
        match self {
            Self::Shelves | Self::Files => 8,
            Self::Folders => 1,
        }
    }
}

pub(super) struct Watched {
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    /// For a folder, the names in it that matter. Others may come and go.
    pub(super) listing: Stamp,
}

/// Each chunk is a run of: stamp, listing, path, NUL.
pub(super) fn chunks(watched: &[Watched]) -> impl Iterator<Item = Vec<u8>> {
    watched.chunks(CHUNK).map(|chunk| {
        let mut bytes = Vec::new();
        for Watched { path, stamp, listing } in chunk {
            bytes.extend(stamp.0.to_le_bytes().into_iter().chain(listing.0.to_le_bytes()));
            bytes.extend(path.to_string_lossy().bytes().chain([0]));
        }
        bytes
    })
}

/// Whether the disk still is as the catalogue recorded it. `counts` has each tier's chunks.
pub(super) fn holds(catalogue: &Catalogue, counts: [u32; 3], check: Check) -> bool {
    let due = Tier::ALL.into_iter().zip(counts).flat_map(|(tier, count)| {
        let (first, taken) = match check {
            Check::Quick { turn } => (hash(&turn) as u32, tier.chunks_per_turn().min(count)),
            Check::Everything => (0, count),
        };
        (0..taken).map(move |n| catalogue.watched(tier, (first % count + n) % count))
    });
    let Ok(chunks) = due.collect::<Result<Vec<_>, _>>() else { return false };
    let next = AtomicUsize::new(0);
    let rest_holds = || {
        std::iter::from_fn(|| chunks.get(next.fetch_add(1, Ordering::Relaxed)))
            .all(|chunk| chunk_holds(chunk) == Some(true))
    };
    // These system calls are half of what `route` costs, so a second thread shares them.
    thread::scope(|scope| {
        let spawn = || thread::Builder::new().spawn_scoped(scope, rest_holds).ok();
        let helper = (chunks.len() >= SHARED_FROM_CHUNKS).then(spawn).flatten();
        rest_holds() && helper.is_none_or(|helper| helper.join().unwrap_or(false))
    })
}

fn chunk_holds(mut chunk: &[u8]) -> Option<bool> {
    while !chunk.is_empty() {
        let (stamp, rest) = chunk.split_first_chunk()?;
        let (listing, rest) = rest.split_first_chunk()?;
        let [stamp, listing] = [stamp, listing].map(|bytes| Stamp(i64::from_le_bytes(*bytes)));
        let text = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
        let path = Path::new(text);
        let same_names = || scan::list(path).is_ok_and(|now| now.stamp() == listing);
        if Stamp::of(path) != stamp && (listing == Stamp::default() || !same_names()) {
            return Some(false);
        }
        chunk = &rest[text.len() + 1..];
    }
    Some(true)
}
