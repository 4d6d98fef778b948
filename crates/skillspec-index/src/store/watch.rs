//! Finds out whether an index is stale, without reading any skill.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde::{Deserialize, Serialize};
use skillspec_contract::FILE_NAME as CONTRACT_FILE;
use skillspec_parser::walker::Listing;

use super::hash;
use crate::Error;

/// Added to the catalogue's name, it names the folder of segments.
pub(super) const POSTINGS_SUFFIX: &str = ".postings";

/// Watched paths are stored and checked in chunks of this many.
const CHUNK: usize = 128;
/// The number of chunks from which a check is worth a second thread.
const MIN_CHUNKS_FOR_THREAD: usize = 5;

/// A number that changes whenever a file does. A missing file has the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp(pub(super) i64);

impl Stamp {
    pub(crate) fn of(path: &Path) -> Self {
        fs::metadata(path).map_or(Self(0), |file| Self::mix(&facts(&file)))
    }

    /// The stamp of those names in a folder that decide what a scan finds there.
    pub(super) fn of_listing(listing: &Listing) -> Self {
        let children: Vec<_> =
            listing.children().filter(|(name, _)| can_hold_skills(name)).collect();
        Self::mix(&(listing.entry_files(), listing.has_file(CONTRACT_FILE), children))
    }

    /// The stamp of any value. It is never the default.
    pub(super) fn mix(facts: &impl std::hash::Hash) -> Self {
        Self(hash(facts).cast_signed() | 1)
    }
}

/// Whether a scan looks into a subfolder of this name. The index stores paths as text, and one
/// that is written below a root must not make itself stale.
pub(super) fn can_hold_skills(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| !name.ends_with(POSTINGS_SUFFIX))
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

/// How many of the watched paths are compared with the disk.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    /// A bounded number of each tier's chunks. `turn` picks them, so that repeated checks cover all.
    Quick {
        turn: u64,
    },
    Everything,
}

/// A kind of watched path. A quick check takes some chunks of each kind.
#[derive(Debug, Clone, Copy)]
pub(super) enum Tier {
    /// The roots and the folders that hold skills, where one may appear or vanish.
    Containers,
    /// The files that the index was made from.
    Files,
    /// The skills' own folders, which may gain a contract.
    SkillFolders,
}

impl Tier {
    pub(super) const ALL: [Self; 3] = [Self::Containers, Self::Files, Self::SkillFolders];

    fn chunks_per_turn(self) -> u32 {
        match self {
            Self::Containers | Self::Files => 8,
            Self::SkillFolders => 1,
        }
    }
}

/// A path as the scan saw it.
pub(super) struct Watched {
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    /// For a folder that was listed, [`Stamp::of_listing`], so that other files may come and go
    /// without making the index stale. Otherwise the default.
    pub(super) listing: Stamp,
}

/// Packs the paths for storage. Each is written as its two stamps, its text and a NUL byte.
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

/// Whether the disk is still as it was recorded. `counts` gives each tier's number of chunks, and
/// `read_chunk` fetches one of them.
pub(super) fn holds(
    counts: [u32; 3],
    check: Check,
    read_chunk: impl Fn(Tier, u32) -> Result<Vec<u8>, Error>,
) -> bool {
    let due = Tier::ALL.into_iter().zip(counts).flat_map(|(tier, count)| {
        let (first, taken) = match check {
            Check::Quick { turn } => (hash(&turn) as u32, tier.chunks_per_turn().min(count)),
            Check::Everything => (0, count),
        };
        (0..taken).map(move |n| (tier, (first % count + n) % count))
    });
    let chunks = due.map(|(tier, n)| read_chunk(tier, n));
    let Ok(chunks) = chunks.collect::<Result<Vec<_>, _>>() else { return false };
    let next = AtomicUsize::new(0);
    let rest_holds = || {
        std::iter::from_fn(|| chunks.get(next.fetch_add(1, Ordering::Relaxed)))
            .all(|chunk| chunk_holds(chunk) == Some(true))
    };
    // These system calls are half of what `route` costs, so a second thread shares them.
    thread::scope(|scope| {
        let spawn = || thread::Builder::new().spawn_scoped(scope, rest_holds).ok();
        let helper = (chunks.len() >= MIN_CHUNKS_FOR_THREAD).then(spawn).flatten();
        rest_holds() && helper.is_none_or(|helper| helper.join().unwrap_or(false))
    })
}

/// Whether every path of a chunk is unchanged, or `None` if the chunk is damaged.
fn chunk_holds(mut chunk: &[u8]) -> Option<bool> {
    while !chunk.is_empty() {
        let (stamp, rest) = chunk.split_first_chunk()?;
        let (listing, rest) = rest.split_first_chunk()?;
        let [stamp, listing] = [stamp, listing].map(|bytes| Stamp(i64::from_le_bytes(*bytes)));
        let text = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
        let path = Path::new(text);
        let same_names = || Listing::read(path).is_ok_and(|now| Stamp::of_listing(&now) == listing);
        if Stamp::of(path) != stamp && (listing == Stamp::default() || !same_names()) {
            return Some(false);
        }
        chunk = &rest[text.len() + 1..];
    }
    Some(true)
}
