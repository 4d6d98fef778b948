//! A finished run as one file, which can be graded again elsewhere and held against a commit.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::Source;
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::files::{self, ReadError};
use skillspec_parser::git::repository_of;

use crate::digest::digest;
use crate::tree::{self, Tree, git};
use crate::{Context, Ending, Error, Record, ledger};

/// The folders of a run directory that grading needs, beside its ledger.
const FOLDERS: [&str; 3] = ["events", "contracts", tree::FOLDER];
const MAX_BYTES: u64 = 256 << 20;

/// A finished run, with a hash of the files that it ended on.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
// A file that is a receipt is left out of that hash, so it must not be able to be anything else too.
#[serde(deny_unknown_fields)]
pub struct Receipt {
    /// The version of the format.
    schema: String,
    /// The id of the run.
    run_id: String,
    /// The verdict where the run was made, which also covered its logs and evidence files.
    status: String,
    /// The project's folder, from the top of its repository. Empty if it is the top.
    folder: String,
    /// A hash of the path and git object id of each file that the run ended on, receipts aside.
    files_sha256: String,
    /// The run's ledger, decision trace, contract and trees, by their paths in the run directory.
    run: BTreeMap<String, String>,
}

/// Why a receipt could not be made, read or compared with a commit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the variants and fields are")]
pub enum ReceiptError {
    #[error("the run {0} has not finished")]
    Unfinished(String),
    #[error("the run has no git record of the files that it ended on")]
    NoFiles,
    #[error("{}:{line}: this is not a receipt: {why}", path.display())]
    Malformed { path: PathBuf, line: usize, why: String },
    #[error("{} is in the format {schema}, which this version cannot read", path.display())]
    Newer { path: PathBuf, schema: String },
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("the repository has no commit `{0}`")]
    NoCommit(String),
    #[error("git failed: {0}")]
    Git(String),
    #[error("cannot unpack the receipt")]
    Unpack(#[source] io::Error),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Run(#[from] Error),
}

/// A receipt's run, in a temporary folder that is removed when this is dropped.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unpacked {
    /// The run. Its logs and evidence files count as not checked.
    pub record: Record,
    _folder: TempFolder,
}

/// How a commit differs from the files that a run ended on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The full hash of the commit.
    pub commit: String,
    /// Whether it holds exactly those files.
    pub same: bool,
    /// The paths that differ. This is empty if the repository lacks the commit that the run
    /// started on, as only that can tell.
    pub differing: Vec<String>,
}

/// The object id of each file, by its path.
type Listing = BTreeMap<String, String>;

impl Receipt {
    /// The value of `schema` in the receipts that this version writes.
    pub const SCHEMA: &str = "skillspec.receipt/v1";

    /// Packs a run that has finished, or a guard run as it stands, with the verdict `status` on it.
    pub fn of(record: &Record, status: &str) -> Result<Self, ReceiptError> {
        let run = &record.run;
        let is_open_guard = run.state().is_guard() && run.state().is_open();
        if run.state().ending() != Some(Ending::Sealed) && !is_open_guard {
            return Err(ReceiptError::Unfinished(run.id().to_owned()));
        }
        let top = repository_of(run.root()).ok_or(ReceiptError::NoFiles)?;
        let folder = run.root().strip_prefix(top).ok().filter(|path| *path != Path::new(""));
        let folder = folder.map(files::slashed).unwrap_or_default();
        let mut listing = final_files(record, top, &folder)?;
        let root = run.latest_root();
        let new_receipts: Vec<_> = last_tree(record)?
            .files
            .into_keys()
            .filter(|path| Self::read(&root.join(path)).is_ok())
            .collect();
        listing.retain(|path, _| !new_receipts.contains(path));

        let mut paths = vec![run.dir().join(ledger::FILE)];
        for name in FOLDERS {
            paths.extend(
                fs::read_dir(run.dir().join(name))
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path()),
            );
        }
        let packed = |path: &PathBuf| {
            let text = String::from_utf8_lossy(&files::read(path, MAX_BYTES)?).into_owned();
            Ok((files::slashed(&files::relative(path, run.dir())), text))
        };
        Ok(Self {
            schema: Self::SCHEMA.to_owned(),
            run_id: run.id().to_owned(),
            status: status.to_owned(),
            folder,
            files_sha256: hash(&listing),
            run: paths.iter().map(packed).collect::<Result<_, ReadError>>()?,
        })
    }

    /// Reads a receipt's file.
    pub fn read(path: &Path) -> Result<Self, ReceiptError> {
        Self::parse(path, Source::read(path, MAX_BYTES)?.text())
    }

    fn parse(path: &Path, text: &str) -> Result<Self, ReceiptError> {
        #[derive(Deserialize)]
        struct Version {
            schema: String,
        }
        let path = path.to_owned();
        let malformed = |error: serde_json::Error| {
            let why = error.to_string();
            let why = why.rsplit_once(" at line ").map_or(&*why, |(why, _)| why).to_owned();
            ReceiptError::Malformed { path: path.clone(), line: error.line().max(1), why }
        };
        match serde_json::from_str::<Version>(text).map_err(malformed)?.schema {
            schema if schema == Self::SCHEMA => serde_json::from_str(text).map_err(malformed),
            schema if schema.starts_with("skillspec.receipt/") => {
                Err(ReceiptError::Newer { path, schema })
            }
            schema => Err(ReceiptError::Malformed {
                path,
                line: 1,
                why: format!("its schema is `{schema}`"),
            }),
        }
    }

    /// The verdict where the run was made: `pass`, `unproven` or `fail`.
    pub fn status(&self) -> &str {
        &self.status
    }

    /// Replays the run that the receipt holds.
    pub fn unpack(&self) -> Result<Unpacked, ReceiptError> {
        let folder = TempFolder::new().map_err(ReceiptError::Unpack)?;
        for (name, text) in &self.run {
            let descends =
                Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            let written = match descends {
                true => files::write_derived(&folder.path().join(name), text.as_bytes()),
                false => Err(io::Error::other(format!("`{name}` leads out of the run directory"))),
            };
            written.map_err(ReceiptError::Unpack)?;
        }
        let mut record = Record::read(folder.path(), None, &Context::new(folder.path(), 0))?;
        record.run.mark_as_receipt();
        Ok(Unpacked { record, _folder: folder })
    }

    /// Compares the files that the run ended on with those of `revision`, in the repository that
    /// holds the folder `within`.
    pub fn compare(
        &self,
        unpacked: &Unpacked,
        within: &Path,
        revision: &str,
    ) -> Result<Comparison, ReceiptError> {
        let top =
            repository_of(within).ok_or_else(|| ReceiptError::NoRepository(within.to_owned()))?;
        let commit = resolve(top, &format!("{revision}^{{commit}}"))
            .ok_or_else(|| ReceiptError::NoCommit(revision.to_owned()))?;
        let found = listing(top, &commit, &self.folder)?;
        let same = hash(&found) == self.files_sha256;
        let ended_on = final_files(&unpacked.record, top, &self.folder).ok().filter(|_| !same);
        let mut differing = Vec::new();
        if let Some(ended_on) = &ended_on {
            let paths =
                ended_on.keys().chain(found.keys().filter(|path| !ended_on.contains_key(*path)));
            differing.extend(paths.filter(|path| ended_on.get(*path) != found.get(*path)).cloned());
        }
        Ok(Comparison { commit, same, differing })
    }
}

fn last_tree(record: &Record) -> Result<Tree, ReceiptError> {
    let (run, files) = (&record.run, &record.run.state.files);
    let hash = files.latest().filter(|_| files.gap.is_none()).ok_or(ReceiptError::NoFiles)?;
    Ok(Tree::load(run.dir(), hash).map_err(|why| Error::damaged(run.dir(), why))?)
}

/// The files of the commit that the run started on, with the changes of its last tree.
fn final_files(record: &Record, top: &Path, folder: &str) -> Result<Listing, ReceiptError> {
    let tree = last_tree(record)?;
    let base = tree.base.ok_or(ReceiptError::NoFiles)?;
    let base = resolve(top, &format!("{base}^{{tree}}")).ok_or(ReceiptError::NoCommit(base))?;
    let mut files = listing(top, &base, folder)?;
    for (path, id) in tree.files {
        match id {
            Some(id) => files.insert(path, id),
            None => files.remove(&path),
        };
    }
    Ok(files)
}

fn resolve(top: &Path, name: &str) -> Option<String> {
    let id = git::run(top, &["rev-parse", "--verify", "--end-of-options", name]).ok()?;
    Some(id.trim().to_owned())
}

/// The files below `folder` in a commit, without receipts and run directories.
fn listing(top: &Path, commit: &str, folder: &str) -> Result<Listing, ReceiptError> {
    let Some(tree) = resolve(top, &format!("{commit}:{folder}")) else { return Ok(Listing::new()) };
    let output = git::run(top, &["ls-tree", "-r", "-z", &tree]).map_err(ReceiptError::Git)?;
    let entries = output.split_terminator('\0').filter_map(|entry| {
        let (about, path) =
            entry.split_once('\t').filter(|(_, path)| !tree::is_own_record(path))?;
        Some((path.to_owned(), about.rsplit(' ').next()?.to_owned()))
    });
    let mut files: Listing = entries.collect();
    // Git fails when nothing matches.
    let mentions = git::run(top, &["grep", "-l", "-z", "-F", "-e", Receipt::SCHEMA, &tree]);
    for found in mentions.unwrap_or_default().split_terminator('\0') {
        let text = git::run(top, &["cat-file", "blob", found]).map_err(ReceiptError::Git)?;
        if Receipt::parse(found.as_ref(), Source::decode(text.into_bytes()).text()).is_ok() {
            files.remove(found.split_once(':').map_or(found, |(_, path)| path));
        }
    }
    Ok(files)
}

fn hash(listing: &Listing) -> String {
    let lines: String = listing.iter().flat_map(|(path, id)| [path, "\0", id, "\n"]).collect();
    digest(lines.as_bytes())
}
