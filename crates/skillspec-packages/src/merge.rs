//! Merges a new version of a skill with the user's edits to the old one.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::FILE_NAME;
use skillspec_harness::Machine;
use skillspec_harness::loader::{Content, Digest, Digests, Folder};
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::files;

use crate::Error;
use crate::git::git_in;
use crate::installed::Installed;

/// A larger file is not merged line by line.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;
/// The ending of the file that has the source's side of a conflict that is not one of lines.
pub const UPSTREAM_ENDING: &str = "upstream";
const LABELS: [&str; 6] = ["-L", "yours", "-L", "pinned", "-L", "upstream"];

/// Gives the bytes that a file had in the old version, from its path and its SHA-256.
pub type Original<'a> = &'a mut dyn FnMut(&str, &str) -> Option<Vec<u8>>;

/// A merged skill.
#[derive(Debug)]
pub struct Merged {
    pub files: Folder,
    /// The files in which both sides' changes are now.
    pub merged: Vec<PathBuf>,
    /// The files that the user has to decide on, each with how both sides were kept.
    pub conflicts: Vec<(PathBuf, String)>,
    /// Holds the merged files.
    scratch: Option<TempFolder>,
}

impl From<Folder> for Merged {
    fn from(files: Folder) -> Self {
        Self { files, merged: Vec::new(), conflicts: Vec::new(), scratch: None }
    }
}

/// Applies the edits of `ours`, which were made to the version `base`, to the version `theirs`. A file
/// that the user has deleted comes back.
pub fn merge(
    base: &Digests,
    ours: &Installed,
    theirs: &Folder,
    original: Original,
    machine: &Machine,
) -> Result<Merged, Error> {
    let mut result = Merged::from(theirs.clone());
    // The source's own contract takes the place of a guard that was drafted for lack of one.
    let guard =
        (ours.has_drafted_guard && theirs.get(FILE_NAME).is_none()).then_some(Path::new(FILE_NAME));
    for path in ours.edits.iter().map(|edit| &*edit.path).chain(guard) {
        let Some(mine) = ours.files.get(path) else { continue };
        let was = base.0.get(&files::slashed(path));
        match (was, theirs.get(path)) {
            (None, None) => result.files.insert(path, mine.clone()),
            (Some(_), None) => {
                result.files.insert(path, mine.clone());
                result
                    .conflicts
                    .push((path.to_owned(), "the source deleted it, and yours is kept".to_owned()));
            }
            (Some(was), Some(new)) if was.matches(new) => result.files.insert(path, mine.clone()),
            (_, Some(new)) if is_same_content(mine, new) => {}
            (_, Some(new)) => {
                let old = match was {
                    Some(Digest::File { sha256, .. }) => original(&files::slashed(path), sha256),
                    _ => None,
                };
                result.merge_file(path, mine, &old.unwrap_or_default(), new, machine)?;
            }
        }
    }
    Ok(result)
}

impl Merged {
    fn merge_file(
        &mut self,
        path: &Path,
        mine: &Content,
        old: &[u8],
        new: &Content,
        machine: &Machine,
    ) -> Result<(), Error> {
        let (Some(mut ours), Some(theirs), Content::Copy(upstream)) =
            (text_of(mine), text_of(new), new)
        else {
            self.keep_both(path, mine, new);
            return Ok(());
        };
        // A checkout may have changed every line end, and every line would then conflict.
        if !old.contains(&b'\r') && !theirs.contains(&b'\r') {
            let lines =
                ours.split(|byte| *byte == b'\n').map(|it| it.strip_suffix(b"\r").unwrap_or(it));
            ours = lines.collect::<Vec<_>>().join(&b'\n');
        }
        let scratch = match self.scratch.take() {
            Some(folder) => folder,
            None => TempFolder::new().map_err(Error::TempFolder)?,
        };
        let folder = self
            .scratch
            .insert(scratch)
            .path()
            .join((self.merged.len() + self.conflicts.len()).to_string());
        let write = || {
            fs::create_dir(&folder)?;
            [("ours", &*ours), ("old", old), ("theirs", &theirs)]
                .iter()
                .try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
        };
        write().map_err(Error::TempFolder)?;
        let outcome = git_in(&folder, machine)?
            .run(&[&["merge-file"], &LABELS[..], &["ours", "old", "theirs"]].concat())?;
        let merged = folder.join("ours");
        upstream
            .metadata()
            .and_then(|it| fs::set_permissions(&merged, it.permissions()))
            .map_err(Error::TempFolder)?;
        let merged = Content::Copy(merged);
        match outcome {
            Ok(_) => self.merged.push(path.to_owned()),
            Err(_) if has_markers(&merged) => {
                self.conflicts.push((
                    path.to_owned(),
                    "both sides are in it, between conflict markers".to_owned(),
                ));
            }
            Err(_) => {
                self.keep_both(path, mine, new);
                return Ok(());
            }
        }
        self.files.insert(path, merged);
        Ok(())
    }

    fn keep_both(&mut self, path: &Path, mine: &Content, new: &Content) {
        let beside = path.with_added_extension(UPSTREAM_ENDING);
        let how = format!("yours is kept, and the source's is {}", files::slashed(&beside));
        self.conflicts.push((path.to_owned(), how));
        self.files.insert(path, mine.clone());
        self.files.insert(beside, new.clone());
    }
}

fn is_same_content(mine: &Content, new: &Content) -> bool {
    match Digest::of(new) {
        Digest::File { sha256, .. } => Digest::File { sha256, executable: false }.matches(mine),
        link => link.matches(mine),
    }
}

/// The bytes of a file that git can merge.
pub fn text_of(content: &Content) -> Option<Vec<u8>> {
    let bytes = content.bytes(MAX_TEXT_BYTES).ok()?;
    (!matches!(content, Content::Link(_)) && !bytes.contains(&0)).then_some(bytes)
}

pub(crate) fn has_markers(content: &Content) -> bool {
    let start = format!("<<<<<<< {}", LABELS[1]);
    text_of(content)
        .is_some_and(|bytes| String::from_utf8_lossy(&bytes).lines().any(|line| line == start))
}
