//! An installed skill without the changes of `library compile`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::recovery::Search;
use super::{ChangeError, Manifest, content, restore_file};
use crate::disk::resolve;

/// The files of the skill in `folder` that a compile changed or made, by their path inside it. Each
/// comes with the bytes that it would have without the compile, the user's later edits included,
/// or with `None` if it would not exist, as is true of every restore file.
///
/// `stored` is [`Manifest::stored`], which is read once for all folders. A call lists the skill's
/// folders, and opens only the files that have a record.
#[doc(hidden)]
pub fn as_authored(
    stored: &Manifest,
    folder: &Path,
) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>, ChangeError> {
    let (folder, mut search, mut own) = (resolve(folder), Search::default(), Manifest::default());
    let known = stored.files.range(folder.clone()..).take_while(|(f, _)| f.starts_with(&folder));
    own.files = known.map(|(file, records)| (file.clone(), records.clone())).collect();
    own.pending = stored.pending;
    search.walk(folder.clone(), 0, true);
    search.recorded.extend(own.files.keys().cloned());
    let mut files = BTreeMap::new();
    for file in &search.recorded {
        let Ok(inside) = file.strip_prefix(&folder) else { continue };
        // A restore file that cannot be used explains no change, so its file counts as it is.
        let _ = own.recover(file, None);
        let current = content(file)?;
        let authored = own.undo(file, current.as_deref())?;
        files.extend((authored != current).then(|| (inside.to_owned(), authored)));
        files.extend(restore_file(file).exists().then(|| (restore_file(inside), None)));
    }
    Ok(files)
}
