//! The files that a folder should have, how a folder on disk differs from that, and the writes that
//! make it match.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::FILE_NAME;
use skillspec_parser::files::{self, Canonical, STAGING_PREFIX};
use skillspec_parser::{MAX_WALK_DEPTH, SKILL_FILE, Source, skip};

use super::Error;

/// What a file is to hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// These bytes.
    Bytes(Vec<u8>),
    /// The bytes and permissions of this file.
    Copy(PathBuf),
    /// A symbolic link with this target.
    Link(PathBuf),
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Bytes(text.into_bytes())
    }
}

/// What happens to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// It does not exist yet, and is written.
    Create,
    /// It exists with other content, and is replaced.
    Update,
    /// It should not exist, and is deleted.
    Remove,
}

/// One difference between a [`Folder`] and the disk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FileChange {
    /// The file's path, relative to the folder.
    pub path: PathBuf,
    /// What must be done to the file.
    pub action: Action,
}

/// A set of files, by their relative paths. Nothing is written until [`Self::write`].
#[derive(Debug, Clone, Default)]
pub struct Folder {
    files: BTreeMap<PathBuf, Content>,
    /// The links that [`Self::of_skill`] left out.
    outward_links: Vec<PathBuf>,
}

impl Folder {
    /// The most entries that [`Self::read`] accepts.
    pub const MAX_FILES: usize = 20_000;
    /// The largest total size that [`Self::read`] accepts.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Lists the files below `root`, except in the subfolders for which `skip` is true.
    ///
    /// A link to something inside the folder stays a link. A link to a nearby file would break in a
    /// copy, so it is replaced by its target's content. Any other link is not followed, and keeps
    /// pointing to the same place.
    pub fn read(root: &Path, skip: &dyn Fn(&Path) -> bool) -> Result<Self, Error> {
        Self::read_within(root, None, skip)
    }

    /// Lists someone else's skill as it is to be installed. A link is replaced by its target only if
    /// that lies in `source`, the repository or folder that the skill came in. Any other link that
    /// leads out of the skill, or could once it is installed, is left out.
    #[doc(hidden)]
    pub fn of_skill(root: &Path, source: &Path) -> Result<Self, Error> {
        let mut folder = Self::read_within(root, Some(&files::real_path(source)), &holds_skills)?;
        folder.outward_links.sort();
        // The records of someone else's `library compile` would be taken for this machine's own.
        folder.files.retain(|path, _| crate::changes::recorded_file(path).is_none());
        Ok(folder)
    }

    pub(super) fn read_within(
        root: &Path,
        source: Option<&Path>,
        skip: &dyn Fn(&Path) -> bool,
    ) -> Result<Self, Error> {
        let real = root.canonical().map_err(Error::reading(root))?;
        let folder = Self::default();
        let mut reader = FolderReader { root: &real, source, skip, folder, bytes: 0, entries: 0 };
        reader.enter(&real, Path::new(""))?;
        Ok(reader.folder)
    }

    /// Each file's path and content, in the order of the paths.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = (&Path, &Content)> {
        self.files.iter().map(|(path, content)| (path.as_path(), content))
    }

    /// The content of the file at `path`.
    #[doc(hidden)]
    pub fn get(&self, path: impl AsRef<Path>) -> Option<&Content> {
        self.files.get(path.as_ref())
    }

    /// The links that [`Self::of_skill`] left out.
    #[doc(hidden)]
    pub fn outward_links(&self) -> &[PathBuf] {
        &self.outward_links
    }

    /// Adds a file, replacing any with the same path.
    pub fn insert(&mut self, path: impl Into<PathBuf>, content: impl Into<Content>) {
        self.files.insert(path.into(), content.into());
    }

    /// Takes a file out of the set, and returns its content.
    pub fn remove(&mut self, path: impl AsRef<Path>) -> Option<Content> {
        self.files.remove(path.as_ref())
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains_key(path))
    }

    /// The same files, in a subfolder.
    pub fn below(self, folder: &Path) -> Self {
        let files = self.files.into_iter().map(|(path, file)| (folder.join(path), file));
        Self { files: files.collect(), ..Self::default() }
    }

    /// The files that are missing from `to` or differ there, in the order to write them: the
    /// contract and the entry file come last, so that neither ever names a file that is not there.
    pub fn changes(&self, to: &Path) -> Vec<FileChange> {
        let change = |(path, content): (&PathBuf, &Content)| {
            let action = match to.join(path).symlink_metadata() {
                Ok(_) if content.is_at(&to.join(path)) => return None,
                Ok(_) => Action::Update,
                Err(_) => Action::Create,
            };
            Some(FileChange { path: path.clone(), action })
        };
        let mut changes: Vec<_> = self.files.iter().filter_map(change).collect();
        changes.sort_by_key(|c| (c.path == Path::new(SKILL_FILE), c.path == Path::new(FILE_NAME)));
        changes
    }

    /// The removal of each file in `to` that this folder does not have.
    pub fn extras(&self, to: &Path) -> Vec<FileChange> {
        let walk = walkdir::WalkDir::new(to).min_depth(1).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| !is_tool_file(entry.path())).flatten();
        let paths = entries.filter(|entry| !entry.file_type().is_dir());
        let paths = paths.filter_map(|entry| Some(entry.path().strip_prefix(to).ok()?.to_owned()));
        let extra = paths.filter(|path| !self.contains(path));
        extra.map(|path| FileChange { path, action: Action::Remove }).collect()
    }

    /// Makes `changes` in `to`. Each file is replaced whole or not at all.
    pub fn write(&self, to: &Path, changes: &[FileChange]) -> Result<(), Error> {
        // What takes the place of a user's file must be on the disk before that file is gone.
        let flush = changes.iter().any(|change| change.action != Action::Create);
        for FileChange { path, .. } in changes {
            let file = to.join(path);
            let done = match self.files.get(path) {
                Some(content) => content.write(&file, flush),
                None => fs::remove_file(&file),
            };
            done.map_err(Error::writing(&file))?;
        }
        Ok(())
    }
}

impl Content {
    /// The file's bytes, if there are at most `limit`. A link has none.
    #[doc(hidden)]
    pub fn bytes(&self, limit: u64) -> Result<Vec<u8>, files::ReadError> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::Copy(path) => files::read(path, limit),
            Self::Link(_) => Ok(Vec::new()),
        }
    }

    fn is_at(&self, path: &Path) -> bool {
        let read = |path: &Path| files::read(path, Folder::MAX_BYTES).ok();
        let shape =
            |path: &Path| fs::metadata(path).ok().map(|m| (m.len(), files::is_executable(&m)));
        match self {
            Self::Link(target) => fs::read_link(path).is_ok_and(|found| found == *target),
            Self::Copy(from) => shape(from) == shape(path) && read(from) == read(path),
            // A checkout may have changed the line ends.
            Self::Bytes(bytes) => read(path).is_some_and(|found| {
                found == *bytes || Source::decode(found).text().as_bytes() == bytes
            }),
        }
    }

    fn write(&self, path: &Path, flush: bool) -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(STAGING_PREFIX);
        let (mut bytes, mode): (Box<dyn io::Read>, _) = match self {
            Self::Link(target) => {
                let staged = builder.make_in(folder, |staged| symlink(target, staged))?;
                return staged.persist(path).map_err(|error| error.error);
            }
            Self::Copy(from) => (Box::new(File::open(from)?), fs::metadata(from).ok()),
            Self::Bytes(bytes) => (Box::new(bytes.as_slice()), fs::metadata(path).ok()),
        };
        let mut staged = builder.make_in(folder, |staged| File::create_new(staged))?;
        io::copy(&mut bytes, &mut staged)?;
        staged.flush()?;
        keep_mode(staged.as_file(), mode)?;
        if flush {
            staged.as_file().sync_all()?;
        }
        staged.persist(path).map(drop).map_err(|error| error.error)
    }
}

/// The copy of a read-only file is writable, so that it can be edited and replaced.
#[cfg(unix)]
fn keep_mode(file: &File, like: Option<fs::Metadata>) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = like.map(|like| like.permissions().mode() & 0o777 | 0o200);
    mode.map_or(Ok(()), |mode| file.set_permissions(fs::Permissions::from_mode(mode)))
}

#[cfg(not(unix))]
fn keep_mode(_file: &File, _like: Option<fs::Metadata>) -> io::Result<()> {
    Ok(())
}

pub(super) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return match link.with_file_name(target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, link),
        false => std::os::windows::fs::symlink_file(target, link),
    };
}

/// Whether `folder` is a client's root, such as `.claude/skills` in a project that is a skill.
pub(super) fn holds_skills(folder: &Path) -> bool {
    let client = folder.parent().and_then(Path::file_name).unwrap_or_default();
    folder.ends_with("skills") && client.as_encoded_bytes().starts_with(b".")
}

/// Whether a tool made this file or folder, so that it is not part of the skill.
fn is_tool_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    skip::is_disposable(name)
        || name == ".DS_Store"
        || name.to_string_lossy().starts_with(STAGING_PREFIX)
}

/// Whether `file` is near enough to `folder` to be copied with it. Both paths have their links
/// resolved. They must share an ancestor other than the file system's root, and the path from there
/// to `file` must have no hidden name.
///
/// This keeps an untrusted skill from pulling `~/.ssh` or `/etc` into a copy that may be committed
/// or published.
pub(super) fn is_neighbour(file: &Path, folder: &Path) -> bool {
    let shared = folder.ancestors().find_map(|above| Some((above, file.strip_prefix(above).ok()?)));
    shared.is_some_and(|(above, way)| {
        let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let is_parent = way.as_os_str().is_empty();
        above.parent().is_some() && !is_parent && !way.components().any(is_hidden)
    })
}

struct FolderReader<'a> {
    root: &'a Path,
    /// If set, the only folder in which links are followed.
    source: Option<&'a Path>,
    skip: &'a dyn Fn(&Path) -> bool,
    folder: Folder,
    bytes: u64,
    entries: usize,
}

impl FolderReader<'_> {
    /// Adds the contents of the folder `from`, whose path in the copy is `to`.
    fn enter(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        for entry in fs::read_dir(from).map_err(Error::reading(from))? {
            let entry = entry.map_err(Error::reading(from))?;
            self.entries += 1;
            if self.entries > Folder::MAX_FILES
                || self.bytes > Folder::MAX_BYTES
                || to.components().count() > MAX_WALK_DEPTH
            {
                return Err(Error::TooLarge(self.root.to_owned()));
            }
            if !is_tool_file(&entry.path()) {
                self.take(entry.path(), to.join(entry.file_name()))?;
            }
        }
        Ok(())
    }

    fn take(&mut self, path: PathBuf, to: PathBuf) -> Result<(), Error> {
        let metadata = path.symlink_metadata().map_err(Error::reading(&path))?;
        if metadata.is_symlink() {
            return self.take_link(&path, to);
        }
        if metadata.is_dir() && !(self.skip)(&path) {
            return self.enter(&path, &to);
        }
        if metadata.is_file() {
            self.bytes += metadata.len();
            self.folder.insert(to, Content::Copy(path));
        }
        Ok(())
    }

    fn take_link(&mut self, path: &Path, to: PathBuf) -> Result<(), Error> {
        let written = fs::read_link(path).map_err(Error::reading(path))?;
        let may_follow = |real: &Path| {
            real.starts_with(self.root) || self.source.is_none_or(|it| real.starts_with(it))
        };
        let (target, leads_out) = match path.canonical() {
            // A link that dangles here may find a file in the place that the skill is installed to.
            Err(_) => {
                let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
                let leads_out = !written.components().all(descends);
                (written, leads_out)
            }
            Ok(real) if !may_follow(&real) => (real, true),
            // Not every client follows a link in the place of the entry file.
            Ok(real) if to == Path::new(SKILL_FILE) => return self.take(real, to),
            Ok(real) if real.starts_with(self.root) => {
                let here = self.root.join(&to);
                let way = files::relative(&real, here.parent().unwrap_or(self.root));
                (if way.as_os_str().is_empty() { ".".into() } else { way }, false)
            }
            Ok(real) if is_neighbour(&real, self.root) && !path.starts_with(&real) => {
                return self.take(real, to);
            }
            Ok(real) => (real, true),
        };
        if leads_out && self.source.is_some() {
            self.folder.outward_links.push(to);
        } else {
            self.folder.insert(to, Content::Link(target));
        }
        Ok(())
    }
}
