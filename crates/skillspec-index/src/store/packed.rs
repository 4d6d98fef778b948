//! A tantivy directory in one read-only file, so that one `mmap` opens it and one rename publishes
//! it.
//!
//! The file is the length of its table, the table (names and lengths, as JSON), and the contents.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::Directory;
use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{FileHandle, OwnedBytes, WatchCallback, WatchHandle, WritePtr};

use crate::Error;
use crate::error::Stored;

#[derive(Debug, Clone)]
pub(super) struct PackedDirectory(Arc<HashMap<PathBuf, OwnedBytes>>);

pub(super) fn pack(from: &dyn Directory, names: Vec<PathBuf>) -> Result<Vec<u8>, Error> {
    let mut files = Vec::new();
    for name in names {
        if let Ok(file) = from.open_read(&name) {
            files.push((name, file.read_bytes().stored()?));
        }
    }
    let table: Vec<_> = files.iter().map(|(name, bytes)| (name, bytes.len())).collect();
    let table = serde_json::to_vec(&table).stored()?;
    let mut packed = (table.len() as u32).to_le_bytes().to_vec();
    packed.extend(table);
    files.iter().for_each(|(_, bytes)| packed.extend_from_slice(bytes));
    Ok(packed)
}

impl PackedDirectory {
    pub(super) fn open(bytes: &OwnedBytes) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk::<4>()?;
        let table = rest.get(..u32::from_le_bytes(*length) as usize)?;
        let mut start = length.len() + table.len();
        let mut files = HashMap::new();
        for (name, length) in serde_json::from_slice::<Vec<(PathBuf, usize)>>(table).ok()? {
            let end = start.checked_add(length).filter(|end| *end <= bytes.len())?;
            files.insert(name, bytes.slice(start..end));
            start = end;
        }
        Some(Self(Arc::new(files)))
    }

    fn file(&self, path: &Path) -> Result<&OwnedBytes, OpenReadError> {
        self.0.get(path).ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}

impl Directory for PackedDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.file(path)?.clone()))
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self.file(path)?.to_vec())
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.to_owned() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.to_owned()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
