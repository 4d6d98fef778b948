//! The file operations that every crate shares: bounded reads, atomic writes, hashes and paths.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

/// Why [`read`] gave no bytes.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The system refused, as when the file is missing or not readable.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The path as it was given.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The path leads to a folder, a pipe or a device.
    #[error("{} is not a regular file", path.display())]
    NotAFile {
        /// The path as it was given.
        path: PathBuf,
    },
    /// The file holds more than the caller allowed.
    #[error("{} is larger than the limit of {limit} bytes", path.display())]
    TooLarge {
        /// The path as it was given.
        path: PathBuf,
        /// The most bytes that were allowed.
        limit: u64,
    },
}

impl ReadError {
    /// Whether the file does not exist, which callers often treat as an empty file.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }
}

/// Reads a regular file. A pipe, a device or a file over `limit` is refused without being opened.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let io = |cause| ReadError::Io { path: path.to_owned(), cause };
    let too_large = || ReadError::TooLarge { path: path.to_owned(), limit };
    let metadata = fs::metadata(path).map_err(io)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile { path: path.to_owned() });
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let expected = usize::try_from(metadata.len()).unwrap_or(0);
    let bytes = File::open(path).and_then(|file| read_limited(file, limit, expected));
    bytes.map_err(io)?.ok_or_else(too_large)
}

/// Reads a stream such as standard input to its end. Returns `None`, and leaves the rest unread,
/// if it holds more than `limit` bytes.
#[doc(hidden)]
pub fn read_stream(stream: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    read_limited(stream, limit, 8 << 10)
}

fn read_limited(stream: impl Read, limit: u64, expected: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    stream.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// Replaces `path` whole or not at all, and flushes it to disk first. Missing folders are
/// made, an existing file keeps its permissions, and a link is written through.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, true)
}

/// Like [`write_atomic`] without the flush, for a file that can be rebuilt after a power cut.
pub fn write_derived(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, false)
}

/// The start of the name of the temporary file that [`write_atomic`] uses. A killed process can
/// leave one behind.
pub const STAGING_PREFIX: &str = ".skillspec-tmp-";

fn replace(path: &Path, bytes: &[u8], flush: bool) -> io::Result<()> {
    let path = if path.is_symlink() { path.canonical()? } else { path.to_owned() };
    let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `make_in` rather than `tempfile_in`, so that a new file's mode follows the umask.
    let mut staged =
        tempfile::Builder::new().prefix(STAGING_PREFIX).make_in(folder, |p| File::create_new(p))?;
    if let Ok(existing) = fs::metadata(&path) {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.write_all(bytes)?;
    if flush {
        staged.as_file().sync_all()?;
    }
    staged.persist(&path).map(drop).map_err(|error| error.error)
}

/// Gives `folder` a `.gitignore` that ignores everything, unless it has one.
#[doc(hidden)]
pub fn hide_from_git(folder: &Path) {
    let ignore = folder.join(".gitignore");
    if ignore.symlink_metadata().is_err() {
        let _ = write_derived(&ignore, b"*\n");
    }
}

/// The SHA-256 of `bytes` in lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// The SHA-256 of a regular file of any size, in lower-case hex. A pipe or a device is refused
/// without being opened.
#[doc(hidden)]
pub fn hash_file(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(&hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}

/// Two lower-case hex digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(2 * bytes.len()), |mut out, byte| {
        let _ = write!(out, "{byte:02x}");
        out
    })
}

/// Replaces [`Path::canonicalize`], whose result on Windows starts with `\\?\`. No pattern matches
/// such a path, and other programs do not accept it.
#[doc(hidden)]
pub trait Canonical {
    /// The absolute path, with its links followed.
    fn canonical(&self) -> io::Result<PathBuf>;
}

impl Canonical for Path {
    fn canonical(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// `path` with its links followed. One that cannot be resolved stays as it is.
#[doc(hidden)]
pub fn real_path(path: &Path) -> PathBuf {
    path.canonical().unwrap_or_else(|_| path.to_owned())
}

/// Resolves `.` and `..` without looking at the disk. A relative path may keep leading `..`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut out = PathBuf::new();
    for component in path.components() {
        match (component, out.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(out.pop()),
            _ => out.push(component),
        }
    }
    out
}

/// The relative path from the folder `base` to `path`. Both are absolute, or both relative to one
/// folder.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let (path, base) = (normalize(path), normalize(base));
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// A path as reports and stored files spell it: with `/` on every system, and `.` if empty.
pub fn slashed(path: &Path) -> String {
    match path.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text if cfg!(windows) => text.replace('\\', "/"),
        text => text.into_owned(),
    }
}

/// Whether anyone may run the file. Always true where there is no such bit.
pub fn is_executable(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    return metadata.is_file();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_without_the_disk() {
        assert_eq!(normalize(Path::new("a/./b/../../../c")), Path::new("../c"));
        assert_eq!(normalize(Path::new("/../a")), Path::new("/a"));
        assert_eq!(relative(Path::new("/a/b/c"), Path::new("/a/d")), Path::new("../b/c"));
    }

    #[test]
    fn reads_are_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        write_atomic(&path, b"12345").unwrap();
        assert_eq!(read(&path, 5).unwrap(), b"12345");
        assert!(matches!(read(&path, 4), Err(ReadError::TooLarge { .. })));
        assert!(matches!(read(folder.path(), 4), Err(ReadError::NotAFile { .. })));
        assert_eq!(read_stream(&b"12345"[..], 5).unwrap().unwrap(), b"12345");
        assert_eq!(read_stream(io::repeat(0), 5).unwrap(), None);
    }

    #[test]
    fn a_file_hashes_like_its_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let (path, bytes) = (folder.path().join("file"), vec![7; 200_000]);
        fs::write(&path, &bytes).unwrap();
        assert_eq!(hash_file(&path).unwrap(), sha256(&bytes));
        assert!(hash_file(folder.path()).is_err());
    }

    #[cfg(unix)]
    #[test]
    fn a_write_keeps_the_link_and_the_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
        symlink("file", &link).unwrap();
        write_atomic(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o750);
    }
}
