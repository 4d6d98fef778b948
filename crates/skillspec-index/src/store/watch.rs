//! Finds out whether an index is stale, without reading any skill.

use std::ffi::OsStr;
use std::fs::File;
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
        Folder::default().stamp(path)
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

/// An open folder. The system finds a path below it sooner than one from the root.
#[derive(Default)]
#[cfg_attr(not(unix), allow(dead_code))]
struct Folder<'a>(Option<(&'a Path, File)>);

impl<'a> Folder<'a> {
    /// The deepest folder that holds all of `paths`, where such a folder can be used.
    fn above(mut paths: impl Iterator<Item = &'a str>) -> Self {
        let first = paths.next().filter(|_| cfg!(unix)).unwrap_or_default();
        let shared =
            |path: &str| path.bytes().zip(first.bytes()).take_while(|(a, b)| a == b).count();
        let shared = first.floor_char_boundary(paths.map(shared).min().unwrap_or(0));
        let folder = first[..shared].rfind('/').map(|slash| Path::new(&first[..=slash]));
        Self(folder.filter(|it| it.is_dir()).and_then(|it| Some((it, File::open(it).ok()?))))
    }

    #[cfg(unix)]
    fn stamp(&self, path: &Path) -> Stamp {
        use rustix::fs::{AtFlags, CWD, statat};
        use std::os::fd::AsFd;
        let whole = path.as_os_str().as_encoded_bytes();
        let inside = self.0.as_ref().and_then(|(folder, open)| {
            let rest = whole.strip_prefix(folder.as_os_str().as_encoded_bytes())?;
            (!rest.is_empty() && !rest.starts_with(b"/")).then(|| (open.as_fd(), rest))
        });
        let (from, path) = inside.unwrap_or((CWD, whole));
        // The change time catches an edit whose tool put the modification time back.
        statat(from, path, AtFlags::empty()).map_or(Stamp(0), |it| {
            let times = (it.st_mtime, it.st_mtime_nsec, it.st_ctime, it.st_ctime_nsec);
            Stamp::mix(&(it.st_size, it.st_ino, times))
        })
    }

    #[cfg(not(unix))]
    fn stamp(&self, path: &Path) -> Stamp {
        let facts = |it: std::fs::Metadata| (it.len(), it.modified().ok(), it.created().ok());
        path.metadata().map_or(Stamp(0), |it| Stamp::mix(&facts(it)))
    }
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
    let mut watched = Vec::with_capacity(CHUNK);
    while !chunk.is_empty() {
        let (stamp, rest) = chunk.split_first_chunk()?;
        let (listing, rest) = rest.split_first_chunk()?;
        let text = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
        watched.push((text, [stamp, listing].map(|bytes| Stamp(i64::from_le_bytes(*bytes)))));
        chunk = &rest[text.len() + 1..];
    }
    let folder = Folder::above(watched.iter().map(|(text, _)| *text));
    Some(watched.iter().all(|&(text, [stamp, listing])| {
        let path = Path::new(text);
        let same_names = || Listing::read(path).is_ok_and(|now| Stamp::of_listing(&now) == listing);
        folder.stamp(path) == stamp || listing != Stamp::default() && same_names()
    }))
}

#[test]
fn a_stamp_is_the_same_from_an_open_folder() {
    let root = tempfile::tempdir().unwrap();
    let paths = ["é/a", "é/ab", "è/c", "missing"].map(|name| root.path().join(name));
    paths[..3].iter().for_each(|path| skillspec_parser::files::write_derived(path, b"x").unwrap());
    for some in [&paths[..1], &paths[..2], &paths[1..3], &paths[..]] {
        let folder = Folder::above(some.iter().map(|path| path.to_str().unwrap()));
        assert_eq!(folder.0.is_some(), cfg!(unix) && some.len() > 1);
        paths.iter().for_each(|path| assert_eq!(folder.stamp(path), Stamp::of(path)));
    }
    assert!(Stamp::of(&paths[0]) != Stamp::default() && Stamp::of(&paths[3]) == Stamp::default());
}
