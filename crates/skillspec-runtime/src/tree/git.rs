//! Asks git which files differ from a commit. Nothing in the repository is written, not even its
//! index.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use skillspec_parser::git::{DEFAULT_LIMIT, Git, repository_of};
use skillspec_parser::text::number;
use skillspec_parser::{cleanup, files};

use super::{Files, is_own_record};
use crate::digest::digest;

/// The most files that may differ from the last commit, since each is hashed at every record.
const MAX_UNCOMMITTED: usize = 20_000;
/// How many paths go on one command line. Windows allows it 32,000 characters.
const PATHS_AT_ONCE: usize = 100;

/// Runs git in `folder`, and returns what it printed or why it failed.
pub(crate) fn run(folder: &Path, args: &[&str]) -> Result<String, String> {
    let args = [&["--no-optional-locks", "-c", "core.quotePath=false"], args].concat();
    Git::new(folder, DEFAULT_LIMIT).run(&args).map_err(|error| error.to_string())?
}

/// Whether `root` is in a repository that git can read and that does not ignore it.
pub(super) fn tracks(root: &Path) -> bool {
    repository_of(root).is_some_and(|top| match top == root {
        true => run(root, &["rev-parse", "--git-dir"]).is_ok(),
        false => run(root, &["rev-parse", "--git-dir"]).is_ok() && ignored(root, &["x"]).is_empty(),
    })
}

/// Those of `paths` that git would ignore. They need not exist.
pub(super) fn ignored(root: &Path, paths: &[&str]) -> BTreeSet<String> {
    let ask = |paths: &[&str]| run(root, &[&["check-ignore", "--no-index", "--"], paths].concat());
    // Git fails when it ignores none of them.
    let answers = paths.chunks(PATHS_AT_ONCE).filter_map(|paths| ask(paths).ok());
    answers.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect()
}

/// The files in `root` that differ from the commit `base`, by default the current one. Returns
/// that commit too.
pub(super) fn differences(root: &Path, base: Option<&str>) -> Result<(String, Files), String> {
    let Status { head, uncommitted } = status(root)?;
    let base = base.map_or_else(|| head.clone(), str::to_owned);
    let mut changes = if head == base { BTreeMap::new() } else { committed(root, &base, &head)? };
    let now = ids_on_disk(root, uncommitted.keys())?;
    for ((path, at_head), id) in uncommitted.into_iter().zip(now) {
        changes.entry(path).or_insert(Change { before: at_head, after: None }).after = id;
    }
    Ok((base, files_of(changes)))
}

/// How the last commit that `base` shares with the current one differs from `base`.
pub(super) fn at_merge_base(root: &Path, base: &str) -> Result<Files, String> {
    let shared = run(root, &["merge-base", base, "HEAD"]).unwrap_or_else(|_| base.to_owned());
    committed(root, base, shared.trim()).map(files_of)
}

/// A file's id at two times. `None` stands for no file.
struct Change {
    before: Option<String>,
    after: Option<String>,
}

fn files_of(changes: BTreeMap<String, Change>) -> Files {
    let real = changes.into_iter().filter(|(_, change)| change.before != change.after);
    real.map(|(path, change)| (path, change.after)).collect()
}

struct Status {
    head: String,
    /// The paths that may differ from `head`, each with its id there.
    uncommitted: Files,
}

fn status(root: &Path) -> Result<Status, String> {
    let options = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
        --untracked-files=all --ignore-submodules=none -- .";
    let output = run(root, &options.split(' ').collect::<Vec<_>>())?;
    // These paths start from the top of the repository, wherever git is run.
    let prefix =
        repository_of(root).and_then(|top| root.strip_prefix(top).ok()).unwrap_or("".as_ref());
    let (mut head, mut uncommitted) = (String::new(), Files::new());
    for entry in output.split_terminator('\0') {
        let (at_head, path) = match entry.split_once(' ') {
            Some(("1", rest)) => (rest.split(' ').nth(5), rest.splitn(8, ' ').last()),
            Some(("u", rest)) => (rest.split(' ').nth(7), rest.splitn(10, ' ').last()),
            // A folder here is a repository or a worktree of its own.
            Some(("?", path)) if !path.ends_with('/') => (None, Some(path)),
            _ => {
                head.extend(entry.strip_prefix("# branch.oid "));
                continue;
            }
        };
        let path =
            path.and_then(|path| Path::new(path).strip_prefix(prefix).ok()).map(files::slashed);
        if let Some(path) = path.filter(|path| !is_own_record(path)) {
            uncommitted.entry(path).or_insert(at_head.and_then(object_id));
        }
    }
    if uncommitted.len() > MAX_UNCOMMITTED {
        return Err(format!(
            "more than {} files are neither committed nor ignored",
            number(MAX_UNCOMMITTED)
        ));
    }
    if head == "(initial)" {
        // Before the first commit, the empty tree takes its place.
        head = run(root, &["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned();
    }
    Ok(Status { head, uncommitted })
}

/// What changed in `root` from one commit to another.
fn committed(root: &Path, from: &str, to: &str) -> Result<BTreeMap<String, Change>, String> {
    let output = run(root, &["diff-tree", "-r", "-z", "--no-renames", "--relative", from, to])?;
    let (mut fields, mut changes) = (output.split_terminator('\0'), BTreeMap::new());
    while let Some((about, path)) = fields.next().zip(fields.next()) {
        let [before, after] = [2, 3].map(|at| about.split(' ').nth(at).and_then(object_id));
        if !is_own_record(path) {
            changes.insert(path.to_owned(), Change { before, after });
        }
    }
    Ok(changes)
}

/// Git writes an id of zeros for no file.
fn object_id(id: &str) -> Option<String> {
    id.contains(|c| c != '0').then(|| id.to_owned())
}

/// The id that each of `paths` would have if it were committed now.
fn ids_on_disk<'a>(
    root: &Path,
    paths: impl Iterator<Item = &'a String>,
) -> Result<Vec<Option<String>>, String> {
    let (mut ids, mut regular) = (Vec::new(), Vec::new());
    for (index, path) in paths.enumerate() {
        let on_disk = root.join(path);
        ids.push(match on_disk.symlink_metadata() {
            Ok(found) if found.is_file() => {
                regular.push((index, path.as_str()));
                None
            }
            Ok(found) if found.is_symlink() => Some(id_of_link(root, &on_disk)?),
            Ok(_) if on_disk.join(".git").exists() => Some(id_of_submodule(&on_disk)?),
            _ => None,
        });
    }
    for chunk in regular.chunks(PATHS_AT_ONCE) {
        let args = ["hash-object", "--"].into_iter().chain(chunk.iter().map(|(_, path)| *path));
        let output = run(root, &args.collect::<Vec<_>>())?;
        for ((index, _), id) in chunk.iter().zip(output.lines()) {
            ids[*index] = Some(id.to_owned());
        }
    }
    Ok(ids)
}

/// Git stores a link as a file that holds its target, but `hash-object` would follow it.
fn id_of_link(root: &Path, link: &Path) -> Result<String, String> {
    let scratch = cleanup::TempFolder::new().map_err(|error| error.to_string())?;
    let file = scratch.path().join("target");
    let target =
        fs::read_link(link).and_then(|to| fs::write(&file, to.as_os_str().as_encoded_bytes()));
    target.map_err(|error| format!("cannot read {}: {error}", link.display()))?;
    Ok(run(root, &["hash-object", "--no-filters", "--", &file.to_string_lossy()])?
        .trim()
        .to_owned())
}

/// Its commit, or a hash of that and of its uncommitted files.
fn id_of_submodule(folder: &Path) -> Result<String, String> {
    let (commit, files) = differences(folder, None)?;
    Ok(if files.is_empty() {
        commit
    } else {
        digest(serde_json::json!([commit, files]).to_string().as_bytes())
    })
}
