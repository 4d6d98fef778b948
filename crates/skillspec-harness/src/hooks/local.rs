//! Claude Code's local settings. They lie at the top of a repository's main checkout, and are the
//! only project settings that it also reads in subfolders and in the repository's worktrees.

use std::path::{Path, PathBuf};

use skillspec_parser::{files, git};

use crate::Machine;

/// The lines that keep the file out of commits, and out of reach of `git stash -u` and `git clean`.
const IGNORED: &str = "# Added by `skillspec hook install`.\n/.claude/settings.local.json\n";

/// The local settings for `project`. `None` outside a repository.
pub(crate) fn settings_file(machine: &Machine, project: &Path) -> Option<PathBuf> {
    let checkout = git::repository_of(project)?;
    let shared = shared_git_folder(checkout);
    // A submodule or a bare repository has no main checkout.
    let top = shared.as_deref().filter(|git| git.ends_with(".git")).and_then(Path::parent);
    let top = top.unwrap_or(checkout);
    (Some(top) != machine.home.as_deref()).then(|| top.join(".claude/settings.local.json"))
}

/// The repository's private ignore list.
pub(super) fn ignore_list(project: &Path) -> Option<PathBuf> {
    let info = shared_git_folder(git::repository_of(project)?)?.join("info");
    info.is_dir().then(|| info.join("exclude"))
}

/// The content of the ignore list `list` with the local settings added, or taken off. `None` stands
/// for no file.
pub(super) fn ignoring(list: Option<&[u8]>, ignored: bool) -> Option<Vec<u8>> {
    let (old, lines) = (list.unwrap_or_default(), IGNORED.as_bytes());
    match (memchr::memmem::find(old, lines), ignored) {
        (None, true) => Some([lines, old].concat()),
        (Some(at), false) => {
            Some([&old[..at], &old[at + lines.len()..]].concat()).filter(|new| !new.is_empty())
        }
        _ => list.map(<[u8]>::to_vec),
    }
}

/// The git folder that all worktrees of `checkout` share. This runs in the hook, where starting git
/// would take too long.
fn shared_git_folder(checkout: &Path) -> Option<PathBuf> {
    let line = |file: &Path| String::from_utf8(files::read(file, 1 << 16).ok()?).ok();
    let entry = checkout.join(".git");
    if entry.is_dir() {
        return Some(entry);
    }
    let own = checkout.join(line(&entry)?.strip_prefix("gitdir:")?.trim());
    Some(files::normalize(&own.join(line(&own.join("commondir")).unwrap_or_default().trim())))
}
