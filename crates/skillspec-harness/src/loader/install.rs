//! Puts a skill folder into a client's root, and keeps what was there.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use skillspec_contract::author::yaml_scalar;
use skillspec_parser::files::{Canonical, STAGING_PREFIX};
use skillspec_parser::signed::is_signed;
use skillspec_parser::{SKILL_FILE, Skill};

use super::folder::{holds_skills, symlink};
use super::{Content, Error, Folder, is_same};

/// Where replaced skills are kept, from the user folder.
#[doc(hidden)]
pub const BACKUPS: &str = "backups/retired-skills";

/// The installation of one skill, planned but not yet carried out.
#[derive(Debug, Clone)]
pub struct Installation {
    folder: Folder,
    root: PathBuf,
    path: PathBuf,
    existed: bool,
    is_current: bool,
    is_source: bool,
}

impl Installation {
    /// Plans to install the skill in the folder `source` as `root/name`. If `name` is neither the
    /// skill's declared name nor its folder's, it is written into the copy's frontmatter.
    pub fn plan(source: &Path, root: &Path, name: &str) -> Result<Self, Error> {
        let is_root = |folder: &Path| is_same(folder, root) || holds_skills(folder);
        Self::plan_files(source, Folder::read(source, &is_root)?, root, name)
    }

    /// As [`Self::plan`], for the files `folder` that were read from `source`.
    #[doc(hidden)]
    pub fn plan_files(
        source: &Path,
        mut folder: Folder,
        root: &Path,
        name: &str,
    ) -> Result<Self, Error> {
        if !is_folder_name(name) {
            return Err(Error::BadName(name.to_owned()));
        }
        let path = root.join(name);
        let (inner, outer) =
            (source.canonical().map_err(Error::reading(source))?, path.canonical());
        if outer.as_ref().is_ok_and(|outer| inner != *outer && inner.starts_with(outer)) {
            return Err(Error::Nested { inner, outer: path });
        }
        if let Some(bytes) = renamed(&Skill::read(&source.join(SKILL_FILE))?, name) {
            if is_signed(source) {
                return Err(Error::Signed(source.to_owned()));
            }
            folder.insert(SKILL_FILE, Content::Bytes(bytes));
        }
        let existed = path.symlink_metadata().is_ok();
        let is_source = is_same(source, &path);
        let is_current = is_source
            || (existed && folder.changes(&path).is_empty() && folder.extras(&path).is_empty());
        Ok(Self { folder, root: root.to_owned(), path, existed, is_current, is_source })
    }

    /// Makes the installation replace, and back up, even an identical copy.
    pub fn even_if_current(self) -> Self {
        Self { is_current: self.is_source, ..self }
    }

    /// The installed skill's folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether something is at [`Self::path`] already.
    pub fn existed(&self) -> bool {
        self.existed
    }

    /// Whether the same skill is already installed there, so that there is nothing to do.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Installs the skill with a rename, so that a client never sees part of it. Whatever it
    /// replaces is first copied to `backup`, which must not exist yet. Returns `backup` if it was
    /// used.
    pub fn apply(&self, backup: &Path) -> Result<Option<PathBuf>, Error> {
        if self.is_current {
            return Ok(None);
        }
        fs::create_dir_all(&self.root).map_err(Error::writing(&self.root))?;
        let stage = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(&self.root);
        let stage = stage.map_err(Error::writing(&self.root))?;
        let (new, old) = (stage.path().join("new"), stage.path().join("old"));
        self.folder.write(&new, &self.folder.changes(&new))?;
        if self.existed {
            // Copied, not moved: the backup may be on another disk, and the old skill stays in
            // place until the backup is whole.
            copy_exactly(&self.path, backup).map_err(Error::writing(backup))?;
            fs::rename(&self.path, &old).map_err(Error::writing(&self.path))?;
        }
        let put_back = |_: &io::Error| drop(fs::rename(&old, &self.path));
        fs::rename(&new, &self.path).inspect_err(put_back).map_err(Error::writing(&self.path))?;
        Ok(self.existed.then(|| backup.to_owned()))
    }
}

/// A new folder among `backups`, for `name`, which is taken out of the destination `id`.
#[doc(hidden)]
pub fn backup_path(backups: &Path, now_ms: u64, id: &str, name: &str) -> PathBuf {
    let path = |ms: u64| backups.join(ms.to_string()).join(id).join(name);
    let free = (now_ms..u64::MAX).map(path).find(|path| path.symlink_metadata().is_err());
    free.unwrap_or_else(|| path(0))
}

/// The name of the folder that `skill` is installed in: its own name if a folder can have that, or else
/// that of the folder that it came in.
#[doc(hidden)]
pub fn installed_name(skill: &Skill) -> &str {
    if is_folder_name(skill.name()) { skill.name() } else { skill.folder_name() }
}

/// Whether `name` can be that of an installed skill's folder: one visible part of a path.
#[doc(hidden)]
pub fn is_folder_name(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    matches!((parts.next(), parts.next()), (Some(Component::Normal(_)), None))
        && !name.starts_with('.')
        && !name.contains(|c: char| c.is_control() || "/\\".contains(c))
}

/// The entry file with `name` in its frontmatter, if it has another.
fn renamed(skill: &Skill, name: &str) -> Option<Vec<u8>> {
    let field = skill
        .frontmatter()
        .get("name")
        .filter(|_| skill.name() != name && skill.folder_name() != name)?;
    let source = skill.source();
    Some(source.encode(&source.edited(&[(field.value.span, yaml_scalar(name).into_owned())])))
}

/// Copies a file, a link or a folder with all that is in it.
#[doc(hidden)]
pub fn copy_exactly(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_symlink() {
        return symlink(&fs::read_link(from)?, to);
    }
    if kind.is_file() {
        return fs::copy(from, to).map(drop);
    }
    if kind.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy_exactly(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
