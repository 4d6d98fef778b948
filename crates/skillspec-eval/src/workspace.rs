//! The folder that an agent works in: filling it, and seeing what the agent made of it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use skillspec_harness::Machine;
use skillspec_harness::loader::{Content, Folder};
use skillspec_parser::files::Canonical;
use skillspec_parser::git::{self, Git};
use skillspec_parser::text::{one_line, truncate};
use skillspec_parser::{Source, cleanup, files};
use walkdir::WalkDir;

use crate::cases::pattern::inside;
use crate::cases::{Case, Input};
use crate::error::in_words;

/// A larger file is not searched, shown to the judge or kept.
const MAX_BYTES: u64 = 16 << 20;
const MAX_KEPT_FILES: usize = 200;

/// What the user's own git settings must not change.
const GIT_SETTINGS: &str = "[user]\nname = Sam Doe\nemail = sam@example.com\n\
    [commit]\ngpgsign = false\n[tag]\ngpgsign = false\n[core]\nhooksPath = .git/hooks\n";

/// The folders at the top of a workspace that are not the agent's work.
const TOOL_FOLDERS: [&str; 5] = [".git", ".skillspec", ".claude", ".agents", ".codex"];

/// `text` as the name of a folder.
pub(crate) fn slug(text: &str) -> String {
    let plain =
        text.chars().map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '-' });
    let plain: String = plain.collect();
    plain[..plain.floor_char_boundary(80)].to_owned()
}

pub(crate) fn copy(files: &Folder, to: &Path) -> Result<(), String> {
    files.write(to, &files.changes(to)).map_err(in_words)
}

/// A hash of the names and contents of the files at or below `root`.
pub(crate) fn hash(root: &Path) -> String {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten();
    let line = |entry: walkdir::DirEntry| {
        let content = files::hash_file(entry.path()).ok()?;
        Some(format!("{content} {}\n", files::slashed(&files::relative(entry.path(), root))))
    };
    files::sha256(entries.filter_map(line).collect::<String>().as_bytes())
}

/// A case's input files, ready to be written.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    parts: Vec<Folder>,
    /// Their paths in the workspace.
    pub(crate) paths: Vec<String>,
    pub(crate) fingerprint: String,
}

impl Inputs {
    /// Finds the inputs of `case`. They must lie in `owner`, the folder of its skill or plugin.
    pub(crate) fn of(case: &Case, owner: &Path) -> Result<Self, String> {
        let mut inputs = Self::default();
        for input in &case.inputs {
            let (Input::Bundled(path) | Input::Text { path, .. }) = input;
            let (path, mut part) = (inside(path)?, Folder::default());
            if let Input::Text { content, .. } = input {
                part.insert(&path, content.clone());
            } else {
                let bases = [owner, case.file.parent().unwrap_or(owner)];
                let found = bases.iter().find_map(|base| base.join(&path).canonical().ok());
                let found = found.ok_or_else(|| format!("its file `{path}` does not exist"))?;
                if !owner.canonical().is_ok_and(|owner| found.starts_with(owner)) {
                    return Err(format!("its file `{path}` is a link out of the skill"));
                }
                inputs.fingerprint.push_str(&hash(&found));
                match found.is_dir() {
                    true => {
                        part = Folder::read(&found, &|_| false)
                            .map_err(in_words)?
                            .below(Path::new(&path))
                    }
                    false => part.insert(&path, Content::Copy(found)),
                }
            }
            inputs.parts.push(part);
            inputs.paths.push(path);
        }
        Ok(inputs)
    }

    /// Whether they have settings that can make a client or git run commands.
    pub(crate) fn bring_commands(&self) -> bool {
        let nowhere = Path::new("\0");
        let mut all = self.parts.iter().flat_map(|part| part.changes(nowhere));
        all.any(|file| skillspec_harness::headless::brings_commands(&file.path))
    }

    /// Makes `work` a git repository whose one commit has these files.
    pub(crate) fn commit_in(&self, work: &Path) -> Result<(), String> {
        fs::create_dir_all(work).map_err(in_words)?;
        let git = Git::new(work, git::DEFAULT_LIMIT);
        let run =
            |args: &[&str]| git.run(args).map_err(in_words)?.map_err(|said| format!("git: {said}"));
        run(&["init", "-q", "--template=", "-b", "main"])?;
        let config = fs::read_to_string(work.join(".git/config")).map_err(in_words)?;
        let ignored: String = TOOL_FOLDERS.iter().map(|name| format!("/{name}/\n")).collect();
        for (name, text) in [("config", config + GIT_SETTINGS), ("info/exclude", ignored)] {
            files::write_derived(&work.join(".git").join(name), text.as_bytes())
                .map_err(in_words)?;
        }
        fs::create_dir_all(work.join(".git/hooks")).map_err(in_words)?;
        self.parts.iter().try_for_each(|part| copy(part, work))?;
        run(&["add", "-A"])?;
        run(&["commit", "-q", "--allow-empty", "-m", "Start"]).map(drop)
    }
}

/// The size and time of each file of a workspace by its path, and `None` for each folder.
#[derive(Debug, Default)]
pub(crate) struct Listing(BTreeMap<String, Option<(u64, Option<SystemTime>)>>);

impl Listing {
    pub(crate) fn of(work: &Path) -> Self {
        let is_tools = |entry: &walkdir::DirEntry| {
            let is_skills = entry.depth() == 2 && entry.file_name() == "skills";
            let top = entry.path().iter().nth_back(entry.depth() - 1).unwrap_or_default();
            // Of the clients' folders, only the skills are skillspec's doing.
            TOOL_FOLDERS[..2].iter().any(|it| top == *it)
                || (is_skills && TOOL_FOLDERS.iter().any(|it| top == *it))
        };
        let walk =
            WalkDir::new(work).min_depth(1).into_iter().filter_entry(|entry| !is_tools(entry));
        let entries = walk.flatten().filter_map(|entry| {
            let about = entry.metadata().ok()?;
            let stamp = (!about.is_dir()).then(|| (about.len(), about.modified().ok()));
            Some((files::slashed(entry.path().strip_prefix(work).ok()?), stamp))
        });
        Self(entries.collect())
    }
}

/// A workspace after the agent has stopped.
#[derive(Debug)]
pub(crate) struct Worked {
    root: PathBuf,
    before: Listing,
    after: Listing,
}

impl Worked {
    /// `root` has no links in its path.
    pub(crate) fn new(root: &Path, before: Listing) -> Self {
        Self { root: root.to_owned(), before, after: Listing::of(root) }
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.after.0.iter().filter(|(_, stamp)| stamp.is_none()).map(|(path, _)| &**path)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.after.0.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| &**path)
    }

    pub(crate) fn new_files(&self) -> impl Iterator<Item = &str> {
        self.files().filter(|path| !self.before.0.contains_key(*path))
    }

    /// The files that the agent made or changed.
    pub(crate) fn changed_files(&self) -> impl Iterator<Item = &str> {
        self.files().filter(|path| self.before.0.get(*path) != self.after.0.get(*path))
    }

    /// The regular file at `path`, unless a link leads out of the workspace.
    pub(crate) fn file(&self, path: &str) -> Option<PathBuf> {
        self.root
            .join(path)
            .canonical()
            .ok()
            .filter(|it| it.starts_with(&self.root) && it.is_file())
    }

    pub(crate) fn text(&self, path: &str) -> Option<String> {
        Source::read(&self.file(path)?, MAX_BYTES).ok().map(Source::into_text)
    }

    /// Copies the changed files to `to`, for people to look at.
    pub(crate) fn keep(&self, to: &Path) {
        for path in self.changed_files().take(MAX_KEPT_FILES) {
            let bytes = self.file(path).and_then(|file| files::read(&file, MAX_BYTES).ok());
            let _ = bytes.map(|bytes| files::write_derived(&to.join(path), &bytes));
        }
    }
}

/// Runs an eval file's shell line in the working directory of `machine`. The inner result says how it
/// failed. `log` gets its output.
pub(crate) fn shell(
    line: &str,
    machine: &Machine,
    limit: Duration,
    log: &Path,
) -> Result<Result<(), String>, String> {
    let output = File::create(log).map_err(in_words)?;
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(&machine.cwd).env_clear().envs(&machine.vars);
    command.stdin(Stdio::null()).stdout(output.try_clone().map_err(in_words)?).stderr(output);
    let ended = cleanup::run_to_end(&mut command, limit)
        .map_err(|error| format!("cannot run sh: {error}"))?;
    let how = match ended {
        Some(status) if status.success() => return Ok(Ok(())),
        Some(status) => status.to_string(),
        None => format!("stopped after {} s", limit.as_secs()),
    };
    let said = Source::read(log, MAX_BYTES).map(Source::into_text).unwrap_or_default();
    let last = said.lines().rfind(|line| !line.trim().is_empty());
    Ok(Err(last
        .map(|last| format!("{how}: {}", truncate(&one_line(last), 200, "…")))
        .unwrap_or(how)))
}
