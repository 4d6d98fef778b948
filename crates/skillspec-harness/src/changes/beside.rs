//! The copy of a file's records that is kept beside the file, and so moves with it.
//!
//! It holds no path. `SKILL.md` has its copy in `.SKILL.md.skillspec`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::manifest::parse_versioned;
use super::{ChangeError, Manifest, Record, content};
use crate::disk::file_name;

const SCHEMA: &str = "skillspec.restore/v1";
const SUFFIX: &str = ".skillspec";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RestoreFile {
    schema: String,
    /// How many of the folders above the file were created for it.
    pub(super) folders: usize,
    pub(super) records: Vec<Record>,
}

impl RestoreFile {
    /// The restore file beside `file`, if there is one.
    pub(super) fn read(file: &Path) -> Result<Option<Self>, ChangeError> {
        let path = restore_file(file);
        let parse =
            |bytes: Vec<u8>| parse_versioned(&path, &bytes, SCHEMA, |own: &Self| &own.schema);
        content(&path)?.map(parse).transpose()
    }
}

/// Where the records of `file` are kept beside it.
#[doc(hidden)]
pub fn restore_file(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}{SUFFIX}", file_name(file)))
}

/// The file whose records `path` holds; `None` if `path` is not a restore file.
#[doc(hidden)]
pub fn recorded_file(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(SUFFIX)?;
    Some(path.with_file_name(name))
}

impl Manifest {
    /// What the restore file of `file` should hold; `None` if there should be none.
    #[doc(hidden)]
    pub fn restore_bytes(&self, file: &Path) -> Option<Vec<u8>> {
        let records = self.files.get(file)?.iter().map(Record::portable).collect();
        let folders = file.ancestors().skip(1).take_while(|f| self.folders.contains(*f)).count();
        let copy = RestoreFile { schema: SCHEMA.to_owned(), folders, records };
        serde_json::to_vec(&copy).ok()
    }
}
