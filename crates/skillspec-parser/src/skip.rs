//! Which folders are left out when skillspec looks through a tree.

use std::ffi::OsStr;
use std::path::Path;

use crate::SKILL_FILE;

/// The records of version control and of skillspec itself.
const RECORDS: &[&str] = &[".git", ".hg", ".svn", ".skillspec"];
/// What tools leave behind, and make again when it is missing.
const CACHES: &[&str] = &["__pycache__", ".pytest_cache", ".tox", ".venv"];
/// Other people's code, which a skill may need but which holds none of the project's skills.
const DEPENDENCIES: &[&str] = &["node_modules", ".next"];

/// The usual names of build output. A category of skills may also have one of them.
const BUILD_OUTPUT: &[&str] = &["target", "dist", "build", "out", "venv"];
/// The files with which Cargo and Python mark a folder as their own.
const GENERATED_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether a folder of this name holds records that change without anyone working on the files.
pub fn is_records(name: &OsStr) -> bool {
    is_among(RECORDS, name)
}

/// Whether a folder of this name is no part of a skill, so that a copy of the skill can omit it.
pub fn is_disposable(name: &OsStr) -> bool {
    is_records(name) || is_among(CACHES, name)
}

/// Whether every walk passes over a folder of this name.
pub fn is_never_entered(name: &OsStr) -> bool {
    is_disposable(name) || is_among(DEPENDENCIES, name)
}

/// Whether `folder` is named like build output, and is neither a skill nor directly in `skills`.
pub(crate) fn may_be_build_output(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| is_among(BUILD_OUTPUT, name))
        && !folder.parent().is_some_and(|parent| parent.ends_with("skills"))
        && !folder.join(SKILL_FILE).exists()
}

/// Whether `folder` is surely a build cache or a virtual environment. The name alone is not
/// enough: clients list the skills in a `dist` folder, and compiled skills are often kept there.
pub fn is_generated(folder: &Path) -> bool {
    may_be_build_output(folder) && GENERATED_MARKERS.iter().any(|file| folder.join(file).exists())
}

fn is_among(names: &[&str], name: &OsStr) -> bool {
    names.iter().any(|listed| name == *listed)
}
