//! Finds out whether a search of a folder would print lines of a guarded file.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use regex::bytes::RegexBuilder;
use skillspec_contract::boundary::{Files, Guarded, Printed, Search};
use skillspec_parser::files;

use super::Disk;

/// The most folders that are entered for one search.
const MAX_FOLDERS: usize = 50_000;
/// The most bytes of guarded files that are read for one search.
const MAX_BYTES: u64 = 32 << 20;

pub(super) fn printed(search: &Search, guarded: &Guarded) -> Printed {
    let reaches = |folder: &&PathBuf| guarded.may_lie_below(folder) && folder.is_dir();
    // A pathspec may lead out of the working directory.
    let folders: Vec<&PathBuf> =
        search.folders.iter().filter(|it| search.tracked.is_some() || reaches(it)).collect();
    if folders.is_empty() || !guarded.starts().any(|start| start.exists()) {
        return Printed::Nothing;
    }
    if let Some(pathspecs) = &search.tracked {
        let args = ["ls-files", "-z", "--"].into_iter().chain(pathspecs.iter().map(String::as_str));
        let names = Disk.ask_git(&search.cwd, &args.collect::<Vec<_>>()).unwrap_or_default();
        let paths =
            names.split_terminator('\0').map(|name| files::normalize(&search.cwd.join(name)));
        return first_printed(search, paths.filter(|path| guarded.holds(path)));
    }
    let mut entered = 0;
    let entries = walk(search, &folders, guarded.clone()).flatten().take_while(|entry| {
        entered += usize::from(is_folder(entry));
        entered <= MAX_FOLDERS
    });
    let regular = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    match first_printed(search, regular.map(ignore::DirEntry::into_path)) {
        Printed::Nothing if entered > MAX_FOLDERS => Printed::Perhaps(folders[0].clone()),
        printed => printed,
    }
}

/// The guarded files that the search opens, and the folders on the way to them.
fn walk(search: &Search, folders: &[&PathBuf], guarded: Guarded) -> ignore::Walk {
    let mut walk = WalkBuilder::new(folders[0]);
    for folder in &folders[1..] {
        walk.add(folder);
    }
    let git = search.skips_git_ignored;
    walk.current_dir(&search.cwd).hidden(search.skips_hidden).max_depth(search.max_depth);
    walk.git_ignore(git).git_exclude(git).git_global(git);
    walk.ignore(false).parents(git || !search.ignore_files.is_empty());
    for name in &search.ignore_files {
        walk.add_custom_ignore_filename(name);
    }
    // A glob or a type that cannot be read is left out, so that more files count and not fewer.
    let mut globs = OverrideBuilder::new(&search.cwd);
    if search.globs.iter().all(|glob| globs.add(glob).is_ok())
        && let Ok(globs) = globs.build()
    {
        walk.overrides(globs);
    }
    if !search.types.is_empty() {
        let mut types = TypesBuilder::new();
        types.add_defaults();
        for (name, is_wanted) in &search.types {
            if *is_wanted {
                types.select(name)
            } else {
                types.negate(name)
            };
        }
        if let Ok(types) = types.build() {
            walk.types(types);
        }
    }
    walk.filter_entry(move |entry| match is_folder(entry) {
        true => guarded.may_lie_below(entry.path()),
        false => guarded.holds(entry.path()),
    });
    walk.build()
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The first of `paths` that has a line which the search prints.
fn first_printed(search: &Search, paths: impl Iterator<Item = PathBuf>) -> Printed {
    let lines = LazyCell::new(|| {
        RegexBuilder::new(search.lines.as_ref()?).multi_line(true).crlf(true).build().ok()
    });
    let mut left = MAX_BYTES;
    for path in paths {
        let size = size_of_file(&path);
        let (Some(lines), true) = (&*lines, size <= left) else { return Printed::Perhaps(path) };
        left -= size;
        if size > 0 && files::read(&path, MAX_BYTES).is_ok_and(|bytes| lines.is_match(&bytes)) {
            return Printed::Surely(path);
        }
    }
    Printed::Nothing
}

fn size_of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
